//! The journal as a recap.

use super::{NEW_HOB, failure, play, run_sql};
use crate::support::{Program, root};

fn after(lines: &[&str]) -> Program {
    let program = Program::new();
    let ran = program.pipe(&[], lines.join("\n"));
    assert_eq!(ran.errors, "");
    program
}

/// What follows the time in each heading.
fn headings(program: &Program, line: &str) -> Vec<String> {
    let output = program.run(&[line]).output;
    let is_time = |word: &str| word.len() == 5 && word.as_bytes()[2] == b':' && word.starts_with(char::is_numeric);
    let headings = output.lines().filter_map(|line| line.split_once(' ').filter(|(first, _)| is_time(first)));
    headings.map(|(_, title)| title.to_owned()).collect()
}

fn evening() -> Program {
    after(&[
        "use frog",
        NEW_HOB,
        "new npc Heron",
        "alias zap = cast conjuration \"a goose\" +1pd",
        "zap",
        "note We owe the HERON a favour.",
        "as Heron; misfortune soaked; as Hob",
        "roll title",
        "Hob d20",
    ])
}

#[test]
fn the_recap_says_who_did_what_and_leaves_out_the_bookkeeping() {
    let program = evening();
    let expected = [
        "Hob: new",
        "Heron: new",
        "Hob: cast Conjuration, “a goose”",
        "note",
        "Heron: misfortune “soaked”",
        "table title",
        "Hob: roll",
    ];
    assert_eq!(headings(&program, "journal"), expected);
    assert_eq!(headings(&program, "journal 2"), expected[5..]);
    assert!(!program.run(&["journal"]).output.contains("Assumed"));
    assert_eq!(headings(&program, "journal lines")[..2], ["use frog", NEW_HOB]);
}

#[test]
fn it_is_narrowed_to_today_to_notes_or_to_words() {
    let program = evening();
    run_sql(&program, "UPDATE journal SET time = time - 200000 WHERE number <= 6");
    assert_eq!(headings(&program, "journal today"), ["Heron: misfortune “soaked”", "table title", "Hob: roll"]);
    assert_eq!(headings(&program, "journal notes"), ["note"]);
    assert_eq!(headings(&program, "journal heron owe"), ["note"]);
    assert_eq!(headings(&program, "journal SOAKED today"), ["Heron: misfortune “soaked”"]);
    assert_eq!(headings(&program, "journal \"a goose\""), ["Hob: cast Conjuration, “a goose”"]);
    assert_eq!(program.run(&["journal notes today"]).output, "Nothing in the journal matches.\n");
    for (line, error) in
        [("journal 0", "1 or more"), ("journal 2 all", "does not go with"), ("journal log.md", "-o FILE")]
    {
        assert!(failure(&program, &[line]).contains(error), "{line}");
    }
}

#[test]
fn what_was_undone_is_not_told() {
    let program = after(&[NEW_HOB, "edit +1power", "edit +1power", "trigger", "d6", "undo 3", "redo"]);
    assert_eq!(headings(&program, "journal"), ["Hob: new", "Hob: edit", "roll"]);
    let recap = program.run(&["journal"]).output;
    assert!(recap.contains("3 → 4") && !recap.contains("4 → 5"), "{recap}");
}

#[test]
fn the_players_recap_leaves_out_what_is_secret() {
    let program = after(&[
        NEW_HOB,
        "note The pond is calm.",
        "secret note The heron lies; # truly",
        "secret d1000 rolled 777",
        "alias peek = secret roll 888",
        "peek",
        "secret edit title=Traitor",
        "undo",
        "redo",
    ]);
    let other = Program::new();
    other.write("moved.json", program.run(&["export"]).output);
    play(&other, "restore moved.json");
    for program in [program, other] {
        let told = |line: &str| {
            let output = program.run(&[line]).output + &program.run(&["--json", line]).output;
            ["pond is calm", "heron lies", "777", "888", "Traitor"].map(|words| output.contains(words))
        };
        for line in ["journal", "journal lines", "export journal gm", "secret export journal"] {
            assert_eq!(told(line), [true; 5], "{line}");
        }
        for line in ["journal players", "journal players lines", "export journal"] {
            assert_eq!(told(line), [true, false, false, false, false], "{line}");
        }
        assert!(headings(&program, "journal notes").ends_with(&["note (secret)".to_owned()]));
        play(&program, "journal -o recap.html");
        assert!(!std::fs::read_to_string(program.folder.path().join("recap.html")).unwrap().contains("heron"));
    }
}

#[test]
fn the_first_formats_journal_is_a_recap_too() {
    let program = Program::new();
    program.write("old.json", std::fs::read(root().join("tests/fixtures/campaign-1-layer.json")).unwrap());
    play(&program, "restore old.json");
    let expected = [
        "new frog Mossy arcana=chronomancy,evocation path=fool flies=40",
        "cast chronomancy +1pd rolled 6 4 2 1",
        "note",
    ];
    assert_eq!(headings(&program, "journal"), expected);
}

#[test]
fn a_mistyped_campaign_is_not_opened_in_silence() {
    let program = Program::new();
    assert_eq!(program.run(&["--campaign", "monday", NEW_HOB]).errors, "");
    let errors = |name: &str, line: &str| program.run(&["--campaign", name, line]).errors;
    assert!(errors("mondya", "d6").contains("did you mean `monday`?"));
    assert!(errors("friday", "party").contains("`friday` is a new campaign"));
    assert_eq!(errors("monday", "party"), "");
}
