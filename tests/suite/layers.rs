//! Homebrew: stacking, overriding, reloading, and the verbs that start a file.

use serde_json::json as value;

use crate::support::{Program, facts, failure, interpreter, json, root, with_rules};

const PLUS_ONE: &str = "extends frog\nfn potency(dice) { previous(dice) + 1 }";
const CAST: &str = "cast frog conjuration rolled 6 4 2";

#[test]
fn overrides_stack_in_order_and_loading_again_replaces() {
    let mut interpreter = with_rules(PLUS_ONE);
    assert_eq!(facts(&mut interpreter, CAST)["potency"], 13);
    let compared = json(&mut interpreter, "compare cast frog conjuration for potency");
    let mean = |compared: &serde_json::Value, side: &str| {
        (compared[side]["summary"]["potency"]["mean"].as_f64().unwrap() * 1e9).round() / 1e9
    };
    assert_eq!((mean(&compared, "without"), mean(&compared, "with")), (10.5, 11.5));
    interpreter.load_text("double.rules", "extends frog\nfn potency(dice) { 2 * previous(dice) }").unwrap();
    assert_eq!(facts(&mut interpreter, CAST)["potency"], 26);
    assert_eq!(
        mean(&json(&mut interpreter, "compare cast frog conjuration for potency without test"), "without"),
        21.0
    );
    interpreter.load_text("test.rules", &PLUS_ONE.replace('1', "3")).unwrap();
    assert_eq!(facts(&mut interpreter, CAST)["potency"], 30);
    assert_eq!(facts(&mut interpreter, &format!("unload double; {CAST}"))["potency"], 15);
}

#[test]
fn fifty_layers_all_apply() {
    let mut interpreter = interpreter();
    (0..50).for_each(|layer| interpreter.load_text(&format!("{layer}.rules"), PLUS_ONE).unwrap());
    assert_eq!(facts(&mut interpreter, CAST)["potency"], 62);
}

#[test]
fn an_entrys_function_applies_only_while_it_is_named_or_passive() {
    let mut interpreter = with_rules(
        "extends frog
        change arcanum Conjuration { fn potency(dice) { previous(dice) + 100 }  fn after_cast(who, spell) { say(\"pop\"); } }
        change path Fool { fn potency(dice) { previous(dice) + 1000 }  fn after_cast(who, spell) { say(\"oops\"); } }",
    );
    assert_eq!(facts(&mut interpreter, "cast frog imprecation rolled 1 1 1")["potency"], 3);
    assert_eq!(facts(&mut interpreter, CAST)["potency"], 112);
    let cast = json(&mut interpreter, &format!("new frog Hob arcana=conjuration,imprecation path=fool; {CAST}"));
    assert_eq!(
        (&cast["facts"]["potency"], &cast["text"][4], &cast["text"][5]),
        (&value!(1112), &value!("pop"), &value!("oops"))
    );
    assert_eq!(facts(&mut interpreter, "cast imprecation rolled 1 1 1")["potency"], 1003);
}

#[test]
fn a_removal_names_the_entries_that_go_with_it() {
    let loaded = json(
        &mut interpreter(),
        &format!("load \"{}\"", root().join("examples/homebrew/swamp.rules").display()),
    )["text"]
        .to_string();
    assert!(
        loaded.contains("Phantasmagoria, which needs Domination")
            && loaded.contains("Ultimatum, which needs Domination"),
        "{loaded}"
    );
}

#[test]
fn a_layer_changes_sheets_commands_and_rows() {
    let mut interpreter = with_rules(
        "extends frog
        change sheet wizard { flies: 0..9 = 2 }
        change command cast { snack: flag }
        fn cast(who, args) { if args.snack { who.flies -= 1; args.pd += 1; who.power += 1; } previous(who, args) }
        change table disruption {
          2-3: Nothing
        }
        remove command oppose",
    );
    let cast = json(&mut interpreter, "cast frog conjuration snack rolled 1 2 3 4");
    assert_eq!(
        (&cast["facts"]["potency"], &cast["changes"]),
        (&value!(9), &value!([{ "who": "Stand-in", "field": "flies", "from": 2, "to": 1 }]))
    );
    assert_eq!(facts(&mut interpreter, "table frog disruption rolled 3")["text"], "Nothing");
    assert!(failure(&mut interpreter, "oppose frog 1 2").contains("no command"));
}

#[test]
fn a_saved_file_takes_effect_and_a_broken_one_loses_nothing() {
    let (program, mut interpreter) = (Program::new(), interpreter());
    let path = program.write("house.rules", PLUS_ONE);
    interpreter
        .run(&format!("load \"{}\"; new frog Hob arcana=conjuration,evocation power=7", path.display()))
        .unwrap();
    program.write("house.rules", PLUS_ONE.replace('1', "20"));
    assert_eq!(facts(&mut interpreter, CAST)["potency"], 32);
    for broken in ["extends frog\nfn potency(dice) {", "extends frog\nfn potancy(dice) { 1 }"] {
        program.write("house.rules", broken);
        assert_eq!(facts(&mut interpreter, CAST)["potency"], 32);
        assert!(interpreter.take_notices()[0].to_string().contains("house.rules:2:"));
    }
    assert_eq!(facts(&mut interpreter, "sheet Hob")["power"], 7);
    assert!(interpreter.take_notices().is_empty());
    program.write("house.rules", PLUS_ONE.replace('1', "300"));
    assert_eq!(facts(&mut interpreter, CAST)["potency"], 312);
}

#[test]
fn a_file_works_however_it_was_saved_or_pasted() {
    let clean = "extends frog\narcanum Frost {\n  magnitude: size\n  text: \"Brr, café\"\n}\ntable chill d4 {\n  1-4: cold\n}\nfn potency(dice) { say(\"icy\"); previous(dice) - 1 }\n";
    let pasted = clean
        .replace(" \"", " “")
        .replace("(\"", "(“")
        .replace('"', "”")
        .replace('-', "–")
        .replace(' ', "\u{a0}")
        .replace("extends", "Extends");
    let variants: [(&str, Vec<u8>); 6] = [
        ("a.rules", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()),
        ("a.rules", pasted.into()),
        ("a.rules", format!("```\n{clean}```\n").into()),
        ("a.rules", format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.rules", clean.chars().map(|character| character as u8).collect()),
        ("a.rules.txt", clean.into()),
    ];
    for (name, bytes) in variants {
        let (program, mut interpreter) = (Program::new(), interpreter());
        interpreter.load(program.write(name, bytes)).unwrap_or_else(|problem| panic!("{problem}"));
        let cast = json(&mut interpreter, "cast frog frost rolled 6 4 2");
        assert_eq!((&cast["facts"]["potency"], &cast["text"][0]), (&value!(11), &value!("icy")));
        assert_eq!(facts(&mut interpreter, "show frog frost")["text"], "Brr, café");
    }
}

#[test]
fn a_script_has_to_be_inside_its_folder() {
    let program = Program::new();
    let outside = program.write("outside.rhai", "fn potency(dice) { 1 }");
    program.write("pack/keep", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, program.folder.path().join("pack/link.rhai")).unwrap();
    for script in
        ["../outside.rhai", outside.to_str().unwrap(), "link.rhai"].into_iter().take(if cfg!(unix) { 3 } else { 2 })
    {
        let path = program.write("pack/a.rules", format!("extends frog\nscript {script:?}"));
        assert!(interpreter().load(path).unwrap_err().to_string().contains("within its own folder"), "{script}");
    }
}

#[test]
fn nothing_loads_unasked() {
    let program = Program::new();
    program.write("frog.rules", PLUS_ONE);
    assert!(program.run(&["--json", CAST]).output.contains("\"potency\":12"));
}

#[test]
fn starters_and_ejected_games_pass_check_and_are_never_overwritten() {
    let program = Program::new();
    for (line, path) in [
        ("init frog", "homebrew.rules"),
        ("init frog swamp", "swamp.rules"),
        ("init game knights", "knights"),
        ("eject frog copy", "copy"),
    ] {
        assert_eq!((program.run(&[line]).status, program.run(&["check", path]).status), (0, 0), "{line}");
        assert!(program.run(&[line]).errors.contains("there already"), "{line}");
    }
    let rules = std::fs::read_to_string(program.folder.path().join("copy/frog.rules")).unwrap();
    program.write("copy/frog.rules", rules.replace("starting_power: 0..20 = 3", "starting_power: 0..20 = 9"));
    assert_eq!(program.run(&["--with", "copy", "cast frog conjuration +9pd"]).status, 0);
}

#[test]
fn every_function_of_every_game_has_help() {
    for game in facts(&mut interpreter(), "list games")["names"].as_array().unwrap() {
        for topic in ["functions", "settings", "commands"] {
            let reports = interpreter().run(&format!("list {} {topic}", game.as_str().unwrap())).unwrap();
            let spellwright::Report::Page(page) = &reports[0] else { panic!() };
            let spellwright::Block::Grid { rows, .. } = &page.blocks[0] else { panic!() };
            assert_eq!(rows.iter().find(|row| row.last().unwrap().is_empty()), None, "{game}");
        }
    }
}

#[test]
fn init_typed_for_initiative_writes_nothing() {
    let program = Program::new();
    program.run(&["new frog npc Ash"]);
    for line in ["init", "init Ash", "init d20+2", "init 15"] {
        assert!(program.run(&[line]).errors.contains("write `init GAME FILE`"), "{line}");
    }
    assert_eq!(program.folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_books_charts_are_of_the_loaded_homebrew() {
    let program = Program::new();
    program.write("tiny.rules", "game tiny\nsetting bonus: 0.. = 0\ncommand leap {}\nfn leap(who, args) { #{ total: base() + settings.bonus } }\nfn base() { 1 }\nchart \"Go\": odds leap");
    program.write("more.rules", "extends tiny\nfn base() { 700 }");
    let book = program.run(&["load tiny.rules; load more.rules; set tiny bonus=42; book tiny"]).output;
    assert!(book.split_once("## Odds").unwrap().1.contains("742"), "{book}");
}
