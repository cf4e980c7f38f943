//! Plays a house rule and asks for its odds, with no terminal, files or database.

use spellwright::{Interpreter, Layout, Problem, Report};

fn main() -> Result<(), Problem> {
    let mut table = Interpreter::builder().seed(7).build();
    table.load_text("house.rules", "extends frog\nfn potency(dice) { previous(dice) + 1 }")?;

    for report in table.run("cast frog conjuration +1pd; odds cast frog conjuration for potency")? {
        match &report {
            Report::Played(outcome) => println!("Potency {}", outcome.facts["potency"]),
            Report::Odds(odds) => println!("Mean {:?}", odds.cases[0].answer.tallies[0].mean()),
            _ => {}
        }
        print!("{}", report.to_text(Layout::default()));
    }
    Ok(())
}
