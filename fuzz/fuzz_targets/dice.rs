//! Notation never panics, and its canonical spelling rolls the same dice.
#![no_main]

use spellwright::Report;
use spellwright_fuzz::{run, table};

libfuzzer_sys::fuzz_target!(|text: &str| {
    run(&mut table(), &format!("odds roll {text}"));
    let throw = |text: &str| match table().run(&format!("roll {text}")).ok()?.remove(0) {
        Report::Played(mut outcome) => Some(outcome.dice.remove(0)),
        _ => None,
    };
    if let Some(first) = throw(text).filter(|_| !text.contains(['[', ';']) && !text.to_lowercase().contains("rolled")) {
        let again = throw(&first.notation).expect("the canonical spelling is refused");
        assert_eq!((first.notation, first.faces, first.total), (again.notation, again.faces, again.total));
    }
});
