//! No lines of commands panic.
#![no_main]

use std::cell::RefCell;

use spellwright_fuzz::{run, table};

thread_local! {
    // Kept from one input to the next, since compiling a game takes longer than many lines.
    static TABLE: RefCell<(spellwright::Interpreter, usize)> = RefCell::new((table(), 0));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    TABLE.with_borrow_mut(|(interpreter, inputs)| {
        *inputs += 1;
        if *inputs % 200 == 0 {
            *interpreter = table();
        }
        for line in text.lines().take(4).filter(|line| !line.to_lowercase().contains("check")) {
            run(interpreter, line);
        }
    });
});
