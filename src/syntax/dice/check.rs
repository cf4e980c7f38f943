//! Refuses modifiers that would never stop or never apply, and says how the others were read.

use super::{Condition, Die, FaceSet, Modifier, Term};
use crate::diagnostic::{DiceMistake, Problem, Result};

impl Term {
    /// Fails if an explosion or reroll of `die` would go on for ever.
    pub fn check_ends(&self, die: &Die) -> Result<()> {
        for modifier in &self.modifiers {
            let (on, verb) = match modifier {
                Modifier::Explode(explosion) if !explosion.once && explosion.cap.is_none() => {
                    (std::slice::from_ref(&explosion.on), "explodes")
                }
                Modifier::Reroll(reroll) if !reroll.once && reroll.cap.is_none() => (&reroll.on[..], "is rerolled"),
                _ => continue,
            };
            if die.faces().without(&Condition::faces(on, Some(die))).is_empty() {
                return Err(Problem::from(DiceMistake::EndlessRoll { die: die.to_string(), verb: verb.to_string() })
                    .helped("`!o` explodes and `ro` rerolls only once"));
            }
        }
        Ok(())
    }

    /// How each condition was read, such as `counts 4-6`. Fails on one that no face can meet.
    pub fn readings(&self, die: &Die) -> Result<Vec<String>> {
        let has_condition = |modifier: &Modifier| matches!(modifier, Modifier::Explode(_) | Modifier::Reroll(_));
        if self.counting.is_none() && !self.modifiers.iter().any(has_condition) {
            return Ok(Vec::new());
        }
        let mut possible = die.faces();
        let mut readings = Vec::new();
        let mut read = |verb: &str, on: &[Condition], possible: &FaceSet| {
            let faces = possible.intersection(&Condition::faces(on, Some(die)));
            if !faces.is_empty() {
                readings.push(format!("{verb} {faces}"));
            }
            !faces.is_empty() || on.is_empty()
        };
        let never = |on: &Condition| {
            Problem::from(DiceMistake::NoSuchFace { die: die.to_string(), condition: on.spelled().to_string() })
        };
        for modifier in &self.modifiers {
            let mut more = Vec::new();
            match modifier {
                Modifier::Explode(explosion) => {
                    if !read("explodes on", &[explosion.on], &possible) {
                        let test = explosion.on.spelled();
                        return Err(never(&explosion.on).helped(format!(
                            "a comparison straight after `!` says when to explode; to count dice write `cs{test}` there, and to compare the total put a space before it"
                        )));
                    }
                    more.extend(die.faces().ranges());
                    if explosion.penetrate {
                        more.extend(die.faces().ranges().iter().map(|(low, high)| (low - 1, high - 1)));
                    }
                    if explosion.compound {
                        more.push((if die.lowest() > 0 { 1 } else { i64::MIN }, i64::MAX));
                    }
                }
                Modifier::Reroll(reroll) => {
                    if !read("rerolls", &reroll.on, &possible) {
                        return Err(never(&reroll.on[0]).helped("nothing would be rerolled"));
                    }
                    more.extend(die.faces().ranges());
                }
                Modifier::AtLeast(face) | Modifier::AtMost(face) => more.push((*face, *face)),
                Modifier::Unique => more.extend(die.faces().ranges()),
                _ => {}
            }
            possible = possible.ranges().iter().copied().chain(more).collect();
        }
        if let Some(counting) = &self.counting {
            if !read("counts", &counting.successes, &possible) {
                let on = counting.successes[0];
                let total = Term { counting: None, ..self.clone() };
                let help = match on {
                    Condition::Test(comparison, value) => {
                        format!("to compare the total, add spaces: `{total} {comparison} {value}`")
                    }
                    Condition::Face(_) => "nothing would be counted".to_owned(),
                };
                return Err(never(&on).helped(help));
            }
            if !read("subtracts", &counting.failures, &possible) {
                return Err(never(&counting.failures[0]).helped("nothing would be subtracted"));
            }
        }
        Ok(readings)
    }
}
