//! A campaign keeps the text of its layers.

use serde_json::{Value, json};

use super::{failure, file, play, run_sql, unwrapped};
use crate::support::{Program, root};

const CAST: &str = "cast frog chronomancy as Mossy rolled 6 4 2";

/// Puts the layer's files in, and gives the path of its rules.
fn write_pond(program: &Program) -> String {
    program.copy_in("tests/fixtures/pond");
    program.folder.path().join("tests/fixtures/pond/pond.rules").canonicalize().unwrap().display().to_string()
}

fn remove_pond(program: &Program) {
    std::fs::remove_dir_all(program.folder.path().join("tests")).unwrap();
}

fn with_mossy() -> (Program, String) {
    let program = Program::new();
    let path = write_pond(&program);
    play(&program, &format!("load \"{path}\""));
    play(&program, "new frog Mossy arcana=chronomancy,evocation path=fool flies=40");
    (program, path)
}

fn moved(from: &Program) -> Program {
    let program = Program::new();
    program.write("moved.json", from.run(&["export"]).output);
    play(&program, "restore moved.json");
    program
}

/// The layer's script adds 100 to the dice.
#[track_caller]
fn assert_plays_quietly(program: &Program) {
    assert_eq!(play(program, CAST)["facts"]["potency"], 112);
    assert_eq!(program.run(&["sheet Mossy"]).errors, "");
}

#[test]
fn an_export_plays_with_no_other_file_and_names_no_folder() {
    let (program, path) = with_mossy();
    for line in [&format!("unload \"{path}\""), "undo", "redo", "undo"] {
        play(&program, line);
    }
    let export = program.run(&["export"]).output;
    assert!(!export.contains("fixtures"), "{export}");
    let other = moved(&program);
    remove_pond(&program);
    // A file that happens to have the layer's name is not loaded unasked.
    other.write("pond.rules", "extends frog\nfn potency(dice) { 0 }");
    assert_plays_quietly(&other);
    assert_plays_quietly(&moved(&other));
}

#[test]
fn a_layer_that_only_undo_can_bring_back_travels_too() {
    let (program, _) = with_mossy();
    play(&program, "unload pond");
    let other = moved(&program);
    play(&other, "undo");
    assert_plays_quietly(&other);
}

#[test]
fn the_database_alone_plays_on_another_computer() {
    let ((program, _), other) = (with_mossy(), Program::new());
    other.write("home/campaigns/default.db", std::fs::read(file(&program)).unwrap());
    remove_pond(&program);
    assert_plays_quietly(&other);
}

#[test]
fn a_broken_layer_plays_as_it_last_worked_after_a_restart() {
    for mistake in ["arcanum {", "fn potancy(dice) { previous(dice) }", "script \"missing.rhai\""] {
        let (program, path) = with_mossy();
        let sound = std::fs::read_to_string(&path).unwrap();
        program.write(&path, sound.replace("0..50", "0..60"));
        play(&program, "sheet");
        program.write(&path, format!("{}{mistake}\n", sound.replace("0..50", "0..10")));
        let ran = program.run(&["edit Mossy +15flies"]);
        assert_eq!(ran.output, "Mossy: flies 40 → 55\n", "{mistake}");
        assert!(
            ran.errors.contains("pond.rules:5") && ran.errors.contains("stays as it last worked"),
            "{}",
            ran.errors
        );
        program.write(&path, sound.replace("0..50", "0..70"));
        assert_eq!(play(&program, "edit Mossy +15flies")["changes"][0]["to"], 70);
    }
}

#[test]
fn layers_that_changed_together_are_checked_together() {
    let program = Program::new();
    let write = |name: &str| {
        program.write("a.rules", format!("extends frog\narcanum {name} {{ magnitude: size }}"));
        program.write("b.rules", format!("extends frog\nchange arcanum {name} {{ curse: yes }}"));
    };
    write("Frost");
    play(&program, "load a.rules; load b.rules");
    write("Rime");
    assert_eq!(play(&program, "show frog rime")["facts"]["curse"], true);
}

#[test]
fn loading_replaces_the_layer_whose_file_is_gone() {
    let (program, _) = with_mossy();
    let other = moved(&program);
    remove_pond(&program);
    for program in [program, other] {
        play(&program, "eject pond mine");
        program.write("mine/pond.rhai", "fn potency(dice) { previous(dice) + 200 }");
        play(&program, "load mine/pond.rules");
        assert_eq!(play(&program, "list layers")["facts"]["names"], json!(["pond"]));
        assert_eq!(play(&program, CAST)["facts"]["potency"], 212);
    }
}

#[test]
fn two_layers_of_one_name_a_folder_and_imported_tables_all_travel() {
    let program = Program::new();
    program.write("a/loot.rules", "table gems {\n- opal\n}");
    program.write("b/loot.rules", "table coins {\n- groat\n}");
    program.write("weather.csv", "d2,Sky\n1-2,fog\n");
    play(&program, "init game knights; load a/loot.rules; load b/loot.rules; load weather.csv; load knights");
    let other = moved(&program);
    let texts = ["gems", "coins", "weather"].map(|name| play(&other, &format!("table {name}"))["facts"]["text"].take());
    assert_eq!(texts, ["opal", "groat", "fog"]);
    play(&other, "attempt knights skill=2");
}

/// The fixture as the first release wrote it, with its layer at `path`.
fn first_format(program: &Program, ending: &str, path: &str) {
    let fixture = |ending| std::fs::read(root().join(format!("tests/fixtures/campaign-1-layer.{ending}"))).unwrap();
    let mut export: Value = serde_json::from_slice(&fixture("json")).unwrap();
    let (old, new) = (export["setup"]["layers"][0].take().to_string(), json!(path).to_string());
    if ending == "json" {
        program.write("old.json", String::from_utf8(fixture("json")).unwrap().replace(&old, &new));
        play(program, "restore old.json");
    } else {
        program.write("home/campaigns/default.db", fixture("db"));
        let moved = |column: &str| format!("SET {column} = replace({column}, '{old}', '{new}')");
        run_sql(program, &format!("UPDATE campaign {}; UPDATE steps {}", moved("setup"), moved("step")));
    }
}

#[test]
fn the_first_format_takes_its_layers_in_when_first_opened() {
    for ending in ["db", "json"] {
        let program = Program::new();
        first_format(&program, ending, &write_pond(&program));
        assert_eq!(play(&program, "sheet")["facts"]["flies"], 40);
        remove_pond(&program);
        assert_plays_quietly(&program);
        assert_plays_quietly(&moved(&program));
        assert!(program.run(&["journal"]).output.contains("The pond has frozen."));
        assert_eq!(play(&program, "undo")["changes"][0], json!({"who": "Mossy", "field": "power", "from": 2, "to": 3}));
    }
}

#[test]
fn a_layer_that_was_never_read_cannot_cut_a_number_down() {
    let program = Program::new();
    program.write("tiny.rules", "game tiny\nsheet hero { hp: 0..10 = 1, luck: 0.. = 1 }");
    let cap = program.write("cap.rules", "extends tiny\nchange sheet hero { hp: 0..50 = 1 }");
    play(&program, "load tiny.rules; load cap.rules; new tiny Ada hp=40");
    run_sql(&program, "DELETE FROM layers");
    let sound = std::fs::read(&cap).unwrap();
    program.write("cap.rules", "extends tiny\nchange {");
    assert!(failure(&program, &["edit -1hp"]).contains("Ada's `hp` does not fit the rules while `cap` cannot be read"));
    assert!(unwrapped(&program.run(&["edit +1luck"]).errors).contains("playing without `cap`"));
    program.write("cap.rules", sound);
    assert_eq!(play(&program, "edit -1hp")["changes"][0]["to"], 39);
}

#[test]
fn a_migration_that_fails_leaves_the_first_format() {
    let program = Program::new();
    first_format(&program, "db", "gone.rules");
    run_sql(&program, "ALTER TABLE journal ADD COLUMN undoable");
    let before = std::fs::read(file(&program)).unwrap();
    assert!(failure(&program, &["party"]).contains("is damaged"));
    run_sql(&program, "");
    assert!(std::fs::read(file(&program)).unwrap() == before);
}

#[test]
fn an_export_cannot_name_a_file_outside_its_layer() {
    let (program, _) = with_mossy();
    let other = Program::new();
    other.write("bad.json", program.run(&["export"]).output.replace("\"pond.rhai\":", "\"../pond.rhai\":"));
    assert!(failure(&other, &["restore bad.json"]).contains("`../pond.rhai` is not the name of a file within"));
}
