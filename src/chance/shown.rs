//! The record of a throw, with each die and what became of it.

use std::cmp::Reverse;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Roller;
use super::marks::{MarkedDie, Standing};
use crate::syntax::dice::{Dice, End, Modifier, Node, Operator, Term};

/// One throw of dice, or one card or row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Throw {
    /// What was thrown, in its canonical spelling.
    pub notation: String,
    /// The faces in the order that `rolled` takes them.
    pub faces: Vec<Face>,
    /// What the throw was for; it may be empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// The dice for a reader: `(1)` was dropped, `6!` exploded and `(2r)` was rerolled.
    pub shown: String,
    /// The total, unless the dice were not added up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<i64>,
    /// How the conditions were read, such as `counts 4-6`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<String>,
    /// The item that was picked from a list, where it has a name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picked: Option<String>,
}

/// What one die or card showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Face {
    /// A die's face or a row's number.
    Number(i64),
    /// A card, such as `QS`.
    Card(String),
}

impl Roller {
    /// The last roll of `node`, with its dice in place of its terms.
    pub(super) fn show(&self, node: &Node) -> String {
        let mut shown = String::with_capacity(32);
        match node {
            Node::Term(term) if matches!(term.dice, Dice::Rolled { .. }) => self.show_dice(term, &mut shown),
            _ => self.show_node(node, &mut shown),
        }
        shown
    }

    fn show_node(&self, node: &Node, shown: &mut String) {
        let mut wrap = |before: &str, inner: &Node, after: &str| {
            shown.push_str(before);
            self.show_node(inner, shown);
            shown.push_str(after);
        };
        match node {
            Node::Negated(inner) => wrap("-", inner, ""),
            Node::Bracket(inner) => wrap("(", inner, ")"),
            Node::Absolute(inner) => wrap("abs(", inner, ")"),
            Node::Rounded(rounding, inner) => wrap(&format!("{rounding}("), inner, ")"),
            Node::Labelled(inner, label) => wrap("", inner, &format!(" {label}")),
            Node::Number(number) => _ = write!(shown, "{number}"),
            Node::Chain(first, rest) => {
                self.show_node(first, shown);
                for (operator, node) in rest {
                    let space = if matches!(operator, Operator::Compare(_)) { "" } else { " " };
                    _ = write!(shown, "{space}{operator}{space}");
                    self.show_node(node, shown);
                }
            }
            Node::Term(term) => {
                let Dice::Group(members) = &term.dice else {
                    shown.push('[');
                    self.show_dice(term, shown);
                    return shown.push(']');
                };
                for (index, (member, die)) in
                    members.iter().zip(&self.terms[term.index].kept_dice.marked.all).enumerate()
                {
                    let kept = die.standing == Standing::Kept;
                    wrap(
                        &format!("{}{}", if index == 0 { "{" } else { ", " }, if kept { "" } else { "(" }),
                        member,
                        if kept { "" } else { ")" },
                    );
                }
                shown.push('}');
            }
        }
    }

    fn show_dice(&self, term: &Term, shown: &mut String) {
        let (start, kept_dice) = (shown.len(), &self.terms[term.index].kept_dice);
        if term.is_plain() {
            kept_dice.values().iter().for_each(|value| _ = write!(shown, "{value} "));
        } else {
            show_marked(&kept_dice.marked.all, &term.modifiers, shown);
        }
        if shown.len() == start {
            shown.push_str("no dice");
        } else {
            shown.pop();
        }
    }
}

/// Writes a space after each die.
fn show_marked(marked: &[MarkedDie], modifiers: &[Modifier], shown: &mut String) {
    let mut chains: FxHashMap<usize, Vec<&MarkedDie>> = FxHashMap::default();
    let mut order = Vec::with_capacity(marked.len());
    for (index, die) in marked.iter().enumerate() {
        match die.standing {
            Standing::Merged(head) => chains.entry(head).or_default().push(die),
            _ => order.push((index, die)),
        }
    }
    for modifier in modifiers {
        match modifier {
            Modifier::Sort(End::Lowest) => order.sort_by_key(|(_, die)| die.value),
            Modifier::Sort(End::Highest) => order.sort_by_key(|(_, die)| Reverse(die.value)),
            _ => {}
        }
    }
    for (index, die) in order {
        shown.push_str(if die.standing == Standing::Kept { "" } else { "(" });
        for (link, die) in std::iter::once(&die).chain(chains.get(&index).into_iter().flatten()).enumerate() {
            shown.extend((link > 0).then_some('+'));
            _ = write!(shown, "{}", die.face);
            shown.extend(die.exploded.then_some('!'));
        }
        if die.value != die.face {
            _ = write!(shown, "→{}", die.value);
        }
        shown.push_str(match die.standing {
            Standing::Kept => " ",
            Standing::Rerolled => "r) ",
            _ => ") ",
        });
    }
}

impl Throw {
    /// Whether this picked a row of a table without dice, or an item of a list.
    pub(crate) fn is_row(&self) -> bool {
        self.notation.starts_with("1 of ")
    }

    /// Shows `kept` first and the other faces in brackets, highest first.
    pub(crate) fn mark(&mut self, kept: &[i64]) {
        let mut others: Vec<i64> = self
            .faces
            .iter()
            .filter_map(|face| if let Face::Number(number) = face { Some(*number) } else { None })
            .collect();
        others.sort_unstable_by_key(|&face| Reverse(face));
        for face in kept {
            let Some(position) = others.iter().position(|other| other == face) else { return };
            others.remove(position);
        }
        let spaced = |faces: &[i64]| faces.iter().map(i64::to_string).collect::<Vec<_>>().join(" ");
        self.shown = if others.is_empty() {
            spaced(kept)
        } else {
            format!("{} ({})", spaced(kept), spaced(&others)).trim_start().to_owned()
        };
    }
}
