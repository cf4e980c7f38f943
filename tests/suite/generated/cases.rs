//! Runs seeded cases, and checks that together they were a fair trial.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::grammar::Grammar;
use super::writer::Writer;

/// How a case went, when the interpreter and the oracle did not disagree.
#[derive(Clone, Copy, PartialEq)]
pub enum Agreed {
    OnValue,
    OnFailure,
    /// The oracle could not judge it.
    Skipped,
}

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} should be a whole number")))
}

/// Judges `usual` cases, and then any that try a line of the grammar which those missed. Every line has
/// to be in a case that gave a value, except those of the kind `risky`, which are there to fail.
pub fn run<Case: std::fmt::Display>(
    grammar: &Grammar,
    usual: u64,
    write: impl Fn(&mut Writer) -> Case,
    mut judge: impl FnMut(&Case) -> Result<Agreed, String>,
) {
    let only = variable("SPELLWRIGHT_SEED");
    let count = usual.max(variable("SPELLWRIGHT_CASES").unwrap_or(0));
    let mut untried: BTreeSet<_> = (0..grammar.rules.len()).filter(|&index| !grammar.rules[index].is_word).collect();
    let (mut verdicts, mut faults) = (Vec::new(), Vec::new());
    for seed in only.map_or(0..count + 10_000, |seed| seed..seed + 1) {
        let is_extra = seed >= count && only.is_none();
        if is_extra && (untried.is_empty() || !faults.is_empty()) {
            break;
        }
        let mut writer = Writer::new(grammar, seed);
        let case = write(&mut writer);
        if is_extra && writer.used.is_disjoint(&untried) {
            continue;
        }
        match catch_unwind(AssertUnwindSafe(|| judge(&case))).unwrap_or_else(|_| Err("it panicked".to_owned())) {
            Ok(verdict) => {
                let counts = |index: usize| match verdict {
                    Agreed::OnValue => true,
                    Agreed::OnFailure => grammar.rules[index].kind == "risky",
                    Agreed::Skipped => false,
                };
                untried.retain(|&index| !(writer.used.contains(&index) && counts(index)));
                verdicts.push(verdict);
            }
            Err(fault) => {
                println!("SPELLWRIGHT_SEED={seed}: {fault}");
                faults.push((seed, format!("SPELLWRIGHT_SEED={seed}: {fault}\n\n{case}")));
            }
        }
    }
    let share = |wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count() as f64 / verdicts.len() as f64;
    let (valued, failed) = (share(Agreed::OnValue), share(Agreed::OnFailure));
    let summary = format!("of {} cases, {valued:.2} gave a value and {failed:.2} failed", verdicts.len());
    println!("{summary}");
    if let Some((_, shortest)) = faults.iter().min_by_key(|(_, report)| report.len()) {
        let seeds: Vec<_> = faults.iter().map(|(seed, _)| seed).take(50).collect();
        panic!("{} cases disagree, starting with {seeds:?}. The shortest is\n\n{shortest}", faults.len());
    }
    if only.is_none() {
        assert!(valued >= 0.6 && failed >= 0.02, "{summary}");
        let lines: Vec<_> = untried.into_iter().map(|index| &*grammar.rules[index].line).collect();
        assert!(lines.is_empty(), "no case tried these:\n{}", lines.join("\n"));
    }
}
