use serde_json::{Value, json};

use super::{failure, file, play, power, with_hob};
use crate::support::{Program, root};

fn exported(program: &Program) -> Value {
    serde_json::from_str(&program.run(&["export"]).output).unwrap()
}

fn fixture(ending: &str) -> Vec<u8> {
    std::fs::read(root().join(format!("tests/fixtures/campaign-1.{ending}"))).unwrap()
}

/// The fixtures were written by the first release, and are never to be written again.
#[test]
fn the_first_format_still_opens_from_a_file_and_from_an_export() {
    let (from_file, from_export) = (Program::new(), Program::new());
    from_file.write(file(&from_file).to_str().unwrap(), fixture("db"));
    from_export.write("old.json", fixture("json"));
    play(&from_export, "restore old.json");
    for program in [from_file, from_export] {
        let mut expected: Value = serde_json::from_slice(&fixture("json")).unwrap();
        expected["spellwright_campaign"] = json!(2);
        assert_eq!(exported(&program), expected);
        assert_eq!(power(&program), 1);
        assert_eq!(play(&program, "fireball")["dice"][0]["notation"], "8d6");
        assert_eq!(play(&program, "redo")["changes"][0]["to"], 9);
        assert_eq!(play(&program, "undo; undo")["changes"][0]["to"], 3);
    }
}

#[test]
fn a_restore_never_overwrites_unasked() {
    let program = with_hob();
    play(&program, "export -o hob.json");
    let before = exported(&program);
    play(&program, "edit Hob power=9; new npc Ash");
    assert!(failure(&program, &["export -o hob.json"]).contains("it is there already"));
    assert!(failure(&program, &["restore hob.json"]).contains("would replace all of it"));
    assert!(failure(&program, &["d6; restore hob.json overwrite"]).contains("a line of its own"));
    assert_eq!(power(&program), 9);
    play(&program, "restore hob.json overwrite");
    assert_eq!(exported(&program), before);
}

#[test]
fn a_bad_export_is_refused() {
    let program = Program::new();
    let sheet = json!({"name": "Hob", "game": "frog", "holder": {"character": "wizard"}, "fields": {}});
    let twins = json!({"spellwright_campaign": 1, "setup": {}, "journal": [], "sheets": [sheet, sheet]}).to_string();
    for (text, error) in [
        ("hello", "it is not JSON at line 1"),
        ("{\"setup\": {", "it is cut short"),
        ("{}", "it is not a campaign"),
        ("{\"spellwright_campaign\": 1}", "something is missing"),
        ("{\"spellwright_campaign\": 3}", "a newer Spellwright"),
        (&twins, "two sheets called Hob"),
    ] {
        program.write("bad.json", text);
        assert!(failure(&program, &["restore bad.json"]).contains(error), "{text}");
    }
    assert!(!file(&program).exists());
}

#[test]
fn a_deck_saved_in_the_first_format_keeps_its_drawn_cards() {
    let program = Program::new();
    program.write("cards.rules", "game cards\nscene { pack: deck = 54 }\ncommand turn {}\nfn turn(who, args) { #{ card: scene.pack.draw(), left: scene.pack.left() } }");
    program.write("saved.json", std::fs::read(root().join("tests/fixtures/campaign-1-deck.json")).unwrap());
    assert_eq!(program.run(&["restore saved.json"]).status, 0);
    let turn = |card: &str| program.run(&["--json", "--with", "cards.rules", "turn cards rolled", card]).output;
    assert!(turn("QS").contains("not in the deck"));
    assert!(turn("joker").contains("\"left\":51"));
    assert!(turn("joker").contains("not in the deck"));
}

#[test]
fn an_export_is_restored_however_a_shell_saved_it() {
    let text = format!("\u{feff}{}", with_hob().run(&["export"]).output.replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let program = Program::new();
        program.write("saved.json", bytes);
        play(&program, "restore saved.json");
        assert_eq!(power(&program), 3);
    }
}
