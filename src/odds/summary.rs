//! Works out what one call of a function can give, on a graph of its own.

use super::explorer::Explorer;
use super::rounds::Stage;
use super::search::Search;
use crate::compile::Value;
use crate::diagnostic::{Cause, Result};
use crate::machine::{Outcomes, Run, Wanted};

/// Leaves the machine knowing the call's outcomes, or that it has to be run each time. `action` is the
/// command that makes the call.
pub(super) fn summarise(explorer: &mut Explorer<'_>, action: usize, wanted: Wanted) -> Result<()> {
    let reads = explorer.machine.watch_reads();
    let outcomes = explorer.apart(|explorer| match outcomes(explorer, action, wanted.run.clone()) {
        Err(problem) if matches!(problem.cause(), Cause::OverBudget | Cause::Cancelled) => Err(problem),
        // Any other failure is met again when the call is run, with the calls that led to it.
        outcomes => Ok(outcomes.ok()),
    })?;
    explorer.machine.remember(wanted, outcomes, reads);
    Ok(())
}

fn outcomes(explorer: &mut Explorer<'_>, action: usize, run: Run) -> Result<Outcomes> {
    let mut search = Search::new(false);
    let start = search.start(explorer, Stage::Call(action), run)?;
    let mut outcomes = Outcomes::default();
    for (node, chance) in search.settle(explorer, &start)? {
        let (mut run, _) = search.graph.together(&[node], std::iter::once(1.0), &mut explorer.enumerator().budget)?;
        outcomes.has_thrown = run.held.pop() == Some(Value::Flag(true));
        outcomes.results.push((run.held.pop().unwrap_or_default(), chance));
    }
    Ok(Outcomes { left_out: search.left_out, ..outcomes })
}
