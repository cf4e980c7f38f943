//! Whole conversions of small files, a module to a format.

mod delimited;
mod json;
mod markdown;
mod pasted;
mod rolls;

use super::{ImportError, convert, understands};

/// Checks the rules, and that the notes are exactly these.
#[track_caller]
fn check(file_name: &str, text: &str, rules: &str, notes: &[&str]) {
    let imported = convert(file_name, text).unwrap();
    assert_eq!(imported.rules, rules);
    let written: Vec<_> = imported.notes.iter().map(ToString::to_string).collect();
    assert_eq!(written, notes);
    let windows = convert(file_name, &text.replace('\n', "\r\n"));
    assert_eq!(windows, Ok(imported));
}

#[test]
fn the_extension_gives_the_format() {
    assert!(understands("notes/Loot.CSV"));
    assert!(!understands("loot.rules"));
    assert!(matches!(convert("loot.xlsx", ""), Err(ImportError::UnknownFormat { .. })));
}

#[test]
fn an_empty_file_has_no_tables() {
    for name in ["a.md", "a.csv", "a.txt", "a.json"] {
        assert_eq!(convert(name, " \n"), Err(ImportError::NoTables { notes: Vec::new() }));
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    assert!(convert("a.json", &"[".repeat(100_000)).is_err());
    assert!(convert("a.md", &">".repeat(100_000)).is_err());
    let chain: String = (0..20_000).map(|link| format!(r##""s{link}": "#s{}#", "##, link + 1)).collect();
    let imported = convert("a.json", &format!(r#"{{{chain} "s20000": ["end"]}}"#)).unwrap();
    assert_eq!(imported.tables.len(), 20_001);
}
