//! Runs the rows of `rows.toml` and prints their table. `benches/peers/run` starts it in the
//! package's folder, which every path here is relative to.

mod binary;
mod contest;
mod hardware;
mod library;
mod peers;
mod pipe;
mod process;
mod rows;
mod table;

use std::env;

use anyhow::{Result, ensure};

/// The allocator of the `spellwright` program, and of the peers in `native`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let word = env::args().nth(1).unwrap_or_default();
    let groups = rows::load()?;
    ensure!(groups.iter().any(|group| group.matching(&word).next().is_some()), "no row or group matches `{word}`");

    let mut problems = Vec::new();
    println!("{}", table::HEADER);
    for group in &groups {
        let mut ratios = Vec::new();
        for row in group.matching(&word) {
            let outcome = contest::hold(row);
            println!("{}", table::row(group, row, &outcome));
            ratios.extend(outcome.ratio());
            for problem in &outcome.problems {
                problems.push(format!("{}, {}: {problem:#}", group.name, row.name));
            }
        }
        // A mean of only some rows would not be the figure that the target is set for.
        if ratios.len() == group.rows.len() && ratios.len() > 1 {
            println!("{}", table::mean(group, &ratios));
        }
    }
    println!("\n{}\n\nHardware: {}.", table::NOTE, hardware::describe());
    ensure!(problems.is_empty(), "some rows have no ratio\n{}", problems.join("\n"));
    Ok(())
}
