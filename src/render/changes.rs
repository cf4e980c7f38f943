//! Changes to sheets, in words.

use crate::rulebook::Value;
use crate::state::Change;

impl Change {
    /// Such as `Hob: power 3 → 1`. Of a list, only what came and went.
    pub fn to_text(&self) -> String {
        let who = if self.who == "Stand-in" { String::new() } else { format!("{}: ", self.who) };
        let what = self.words.clone().unwrap_or_else(|| match (&self.from, &self.to) {
            (Value::List(from), Value::List(to)) => {
                let [from, to] = [from, to].map(|items| items.iter().map(Value::to_string).collect::<Vec<_>>());
                Self::words_for(&from, &to, true)
            }
            (Value::Deck(from), Value::Deck(to)) => format!("{} → {} cards", from.left(), to.left()),
            (Value::Text(from), to) if from.is_empty() => format!("→ {to}"),
            (from, to) => format!("{from} → {to}"),
        });
        format!("{who}{} {what}{}", self.field, if self.secret { " (secret)" } else { "" })
    }
}
