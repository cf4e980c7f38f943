//! Writes results as a Markdown table.

use crate::contest::Outcome;
use crate::rows::{Group, Row};

pub const HEADER: &str = "\
| Work | Case | Spellwright | Peers | Ratio | Target |
|---|---|--:|---|--:|---|";

pub const NOTE: &str = "\
Each time is the fastest of repeated runs, and a ratio is the fastest peer's time over ours.
The odds peers keep big-integer weights, while Spellwright keeps doubles.";

pub fn row(group: &Group, row: &Row, outcome: &Outcome) -> String {
    let ours = outcome.ours.map(duration).unwrap_or_default();
    let peers: Vec<_> = outcome.peers.iter().map(|&(name, seconds)| format!("{name} {}", duration(seconds))).collect();
    line(group, [&row.name, &ours, &peers.join(", ")], outcome.ratio(), row.target)
}

pub fn mean(group: &Group, ratios: &[f64]) -> String {
    let logarithm = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    line(group, ["**geometric mean**", "", ""], Some(logarithm.exp()), group.mean_target)
}

fn line(group: &Group, cells: [&str; 3], ratio: Option<f64>, target: Option<f64>) -> String {
    let verdict = match (ratio, target) {
        (Some(ratio), Some(target)) if ratio >= target => format!("{target}x met"),
        (Some(_), Some(target)) => format!("{target}x **missed**"),
        (None, Some(target)) => format!("{target}x"),
        (_, None) => String::new(),
    };
    let ratio = ratio.map_or("**failed**".into(), |ratio| format!("{}x", figures(ratio)));
    format!("| {} | {} | {ratio} | {verdict} |", group.name, cells.join(" | "))
}

fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", figures(seconds / size))
}

/// About three significant figures.
fn figures(number: f64) -> String {
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}")
}
