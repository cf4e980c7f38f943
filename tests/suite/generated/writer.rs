//! Writes random text from a grammar, keeping track of the variables in scope.

use std::collections::BTreeSet;

use super::grammar::{Grammar, Piece, Rule};
use crate::support::Choices;

/// Few enough that shadowing is common. No function has one of these names.
const NAMES: [&str; 12] = ["a", "b", "c", "e", "f", "h", "j", "k", "m", "p", "q", "w"];

/// A variable, or a flag whose name is its kind. A later binding hides an earlier one of its name.
type Binding<'grammar> = (&'grammar str, &'grammar str);

pub struct Writer<'grammar> {
    grammar: &'grammar Grammar,
    pub choices: Choices,
    /// The indexes of the rules written so far.
    pub used: BTreeSet<usize>,
    /// How many more rules that need the flag `throw` may be written.
    pub throws: usize,
    /// Each seed takes one rule at its first chance, so that a short run still meets them all.
    favourite: usize,
    scope: Vec<Binding<'grammar>>,
}

impl<'grammar> Writer<'grammar> {
    pub fn new(grammar: &'grammar Grammar, seed: u64) -> Self {
        let favourite = seed as usize % grammar.rules.len();
        Self { grammar, choices: Choices::new(seed), used: BTreeSet::new(), throws: 0, favourite, scope: Vec::new() }
    }

    /// The variables and flags in scope.
    pub fn visible(&self) -> Vec<Binding<'grammar>> {
        let mut visible: Vec<Binding> = Vec::new();
        for binding in self.scope.iter().rev() {
            if visible.iter().all(|(name, _)| *name != binding.0) {
                visible.push(*binding);
            }
        }
        visible
    }

    /// Empties the scope, and sets these flags.
    pub fn start(&mut self, flags: &[&'grammar str]) {
        self.scope = flags.iter().map(|flag| (*flag, *flag)).collect();
    }

    pub fn write(&mut self, kind: &str, depth: usize) -> String {
        let index = self.choose(kind, depth);
        self.used.insert(index);
        let rule = &self.grammar.rules[index];
        let passes_on = rule.passes_on();
        let outer = self.scope.len();
        let text = self.fill(rule, if passes_on { depth } else { depth.saturating_sub(1) });
        if !passes_on && !rule.line.starts_with("let ") {
            self.scope.truncate(outer);
        }
        if text.ends_with(';') { text + "\n" } else { text }
    }

    /// With no depth left it takes a leaf, or else the kind's first rule.
    fn choose(&mut self, kind: &str, depth: usize) -> usize {
        let (grammar, visible) = (self.grammar, self.visible());
        let fits = |rule: &Rule| {
            rule.pieces.iter().all(|piece| match piece {
                Piece::Need(flag) if flag == "throw" => self.throws > 0,
                Piece::Variable(wanted) | Piece::Need(wanted) => visible.iter().any(|(_, kind)| kind == wanted),
                _ => true,
            })
        };
        let mut options = grammar.of_kind(kind).to_vec();
        options.retain(|&index| fits(&grammar.rules[index]) && (depth > 0 || grammar.is_leaf(&grammar.rules[index])));
        if options.contains(&self.favourite) && !self.used.contains(&self.favourite) {
            return self.favourite;
        }
        let total: i64 = options.iter().map(|&index| grammar.rules[index].weight).sum();
        let mut point = self.choices.between(1, total.max(1));
        let chosen = options.into_iter().find(|&index| {
            point -= grammar.rules[index].weight;
            point <= 0
        });
        chosen.unwrap_or(grammar.of_kind(kind)[0])
    }

    /// The names of a rule's `$` and `%` variables, in order. A new one hides none of the others.
    fn name_variables(&mut self, rule: &Rule) -> Vec<&'grammar str> {
        let (visible, mut names) = (self.visible(), Vec::new());
        for piece in &rule.pieces {
            match piece {
                Piece::Variable(wanted) => {
                    let options: Vec<_> = visible.iter().filter(|(_, kind)| kind == wanted).collect();
                    names.push(self.choices.among(&options).0);
                }
                Piece::Declare(_) => names.push(""),
                _ => {}
            }
        }
        while let Some(place) = names.iter().position(|name| name.is_empty()) {
            let free: Vec<_> = NAMES.into_iter().filter(|name| !names.contains(name)).collect();
            names[place] = self.choices.among(&free);
        }
        names
    }

    fn fill(&mut self, rule: &'grammar Rule, depth: usize) -> String {
        self.throws -= usize::from(rule.line.contains("?throw"));
        let names = self.name_variables(rule);
        let (mut text, mut unwritten, mut declared) = (String::new(), names.iter(), Vec::new());
        for piece in &rule.pieces {
            match piece {
                Piece::Text(plain) => text += plain,
                Piece::Kind(kind) => text += &self.write(kind, depth),
                Piece::Variable(_) => text += unwritten.next().unwrap(),
                Piece::Declare(kind) => {
                    let name = *unwritten.next().unwrap();
                    text += name;
                    declared.push((name, kind.as_str()));
                }
                Piece::Reveal => self.scope.append(&mut declared),
                Piece::Again(place) => text += names[*place],
                Piece::Set(flag) => self.scope.push((flag, flag)),
                Piece::Need(_) => {}
                Piece::Hide(group) => self.hide(group),
            }
        }
        text
    }

    fn hide(&mut self, group: &str) {
        let kinds: Vec<_> = self.grammar.of_kind(group).iter().map(|&index| &*self.grammar.rules[index].line).collect();
        let hidden = self.visible().into_iter().filter(|(_, kind)| kinds.contains(kind));
        self.scope.extend(hidden.map(|(name, _)| (name, "hidden")));
    }
}
