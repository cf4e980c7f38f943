//! Changes to sheets, in words.

use crate::rulebook::Value;
use crate::state::Change;

impl Change {
    /// Such as `Hob: power 3 → 1`. Of a list, only what came and went.
    pub fn to_text(&self) -> String {
        let who = if self.who == "Stand-in" { String::new() } else { format!("{}: ", self.who) };
        let what = match (&self.from, &self.to) {
            (Value::List(from), Value::List(to)) => {
                let (mut lost, mut gained) = (from.clone(), to.clone());
                gained.retain(|item| {
                    lost.iter().position(|other| other == item).map(|index| lost.remove(index)).is_none()
                });
                let parts = [("loses", lost), ("gains", gained)].into_iter().filter(|(_, items)| !items.is_empty());
                let parts: Vec<String> = parts.map(|(verb, items)| format!("{verb} {}", Value::List(items))).collect();
                if parts.is_empty() { format!("→ {}", self.to) } else { parts.join(", ") }
            }
            (Value::Deck(from), Value::Deck(to)) => format!("{} → {} cards", from.left(), to.left()),
            (Value::Text(from), to) if from.is_empty() => format!("→ {to}"),
            (from, to) => format!("{from} → {to}"),
        };
        format!("{who}{} {what}", self.field)
    }
}
