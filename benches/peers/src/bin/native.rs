//! Times a peer written in Rust and prints the measurement as JSON.
//!
//! This is a program of its own so that each run starts with a fresh heap and none of a peer's
//! global tables. It has the same allocator as `compare`.

use std::env;

use anyhow::{Result, anyhow, bail};
use spellwright_peers::{Answer, Measurement, Sample, fastest, timed};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TYCHE_ROLLS: usize = 100_000;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let measurement = match arguments.as_slice() {
        [engine, program] if engine == "xdy" => fastest(|| xdy(program))?,
        [engine, program] if engine == "tyche" => fastest(|| tyche(program))?,
        // Its table of binomials is global and cannot be emptied, so a process times one run.
        [engine, program] if engine == "eurydice" => eurydice(program)?,
        _ => bail!("usage: native xdy|tyche|eurydice PROGRAM"),
    };
    println!("{}", serde_json::to_string(&measurement)?);
    Ok(())
}

fn xdy(program: &str) -> Result<Measurement> {
    let (seconds, distribution) = timed(|| {
        let function = xdy::compile(program).map_err(|error| anyhow!("{error}"))?;
        let evaluator = xdy::Evaluator::new(function);
        let plan = evaluator.plan_distribution([]).map_err(|error| anyhow!("{error}"))?;
        plan.build(xdy::Budget::UNLIMITED, &xdy::Unobserved).map_err(|error| anyhow!("{error}"))
    })?;
    let odds = distribution.to_f64().into_iter().map(|(total, chance)| (total.into(), chance));
    Ok(Measurement { seconds, answer: Answer::Exact(vec![odds.collect()]) })
}

fn tyche(program: &str) -> Result<Measurement> {
    let expression: tyche::Expr = program.parse()?;
    let mut roller = tyche::dice::roller::FastRand::with_seed(1);
    // Not zeros, so that the pages are touched before the clock starts.
    let mut totals = vec![-1; TYCHE_ROLLS];
    let (seconds, ()) = timed(|| {
        for total in &mut totals {
            *total = expression.eval(&mut roller)?.calc()?;
        }
        Ok(())
    })?;
    let sample = Sample::from_totals(totals.into_iter().map(i64::from));
    Ok(Measurement { seconds: seconds / TYCHE_ROLLS as f64, answer: Answer::Sampled(vec![sample]) })
}

fn eurydice(program: &str) -> Result<Measurement> {
    // Warms the code and the heap on pools too small to fill the table of binomials.
    for _ in 0..3 {
        let _ = eurydice_engine::Program::compile(program);
        let _ = eurydice_engine::Engine::new()
            .run_source("function: test N:n { result: N > 2 } output [test [highest 1 of 2d[explode d6]] + 2d6]");
    }
    let mut engine = eurydice_engine::Engine::new();
    let (seconds, report) = timed(|| Ok(engine.run_source(program)))?;
    if let Some(error) = report.diagnostics.first_error() {
        bail!("{}", error.summary);
    }
    let odds = report.outputs.iter().map(|output| {
        let entries = output.distribution.entries();
        entries.map(|(fields, chance)| (fields[0].into(), chance)).collect()
    });
    Ok(Measurement { seconds, answer: Answer::Exact(odds.collect()) })
}
