//! No rules file panics, whether it is loaded, played or printed.
#![no_main]

use spellwright_fuzz::{render, run, table};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut table = table();
    if table.load_text("a.rules", text).inspect_err(render).is_ok() {
        let game = text.lines().find_map(|line| line.strip_prefix("game ")?.split(' ').next()).unwrap_or("none");
        run(&mut table, &format!("use {game}"));
        let tests = text.lines().filter_map(|line| line.trim().strip_prefix("> "));
        let tables = text.lines().filter_map(|line| line.strip_prefix("table ")?.split(' ').next());
        let rolls = tables.flat_map(|name| ["table", "show", "odds table"].map(|verb| format!("{verb} {name}")));
        for line in tests.map(str::to_owned).chain(rolls).take(8) {
            run(&mut table, &line);
        }
    }
});
