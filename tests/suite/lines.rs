//! Lines through the real program: the shell, a pipe and files.

use serde_json::{Value, json as value};
use spellwright::Limit;

use crate::support::{Program, facts, failure, interpreter, json};

fn objects(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn json_has_facts_dice_text_and_changes() {
    let ran = Program::new().run(&["--json", "cast", "frog", "conjuration", "+2pd", "rolled", "6", "4", "2", "2", "1"]);
    let cast = &objects(&ran.output)[0];
    assert_eq!(["magnitude", "range", "control", "potency"].map(|fact| cast["facts"][fact].clone()), [6, 4, 2, 12]);
    assert_eq!(
        (&cast["ok"], &cast["dice"][0]["notation"], &cast["dice"][0]["faces"]),
        (&value!(true), &value!("5d6"), &value!([6, 4, 2, 2, 1]))
    );
    assert_eq!(cast["changes"], value!([{ "who": "Stand-in", "field": "power", "from": 3, "to": 1 }]));
    assert_eq!(cast["text"][0], "Magnitude 6  up to a horse");
}

#[test]
fn the_shell_gives_back_the_quotes_that_it_took() {
    let cases: [(&[&str], &str); 8] = [
        (
            &["new", "frog", "Hob", "random", "cantrip_words=top hat,cap", "title=the Great, Really"],
            r#""cantrip_words":["top hat","cap"]"#,
        ),
        (
            &["cast", "frog", "conjuration", "a large angry goose", "size=dog", "range=2", "rolled", "2", "3", "4"],
            "\"met\":true",
        ),
        (&["cast", "frog", "conjuration", "words=say \"when\"; ok", "rolled", "1 1 1"], "say \\\"when\\\"; ok"),
        (&["odds", "2d6 >= 8"], "[1,0.41666666666666"),
        (&["odds", "d4", "for", "total >= 3, total == 1"], "\"total == 1\":"),
        (&["odds", "cast frog evocation; disrupt frog", "for", "wild"], "\"wild\":"),
        (&["roll", "d6 + 2", "-1", "rolled", "3"], "\"total\":4"),
        (&["roll d6 rolled 3; roll d6 rolled 5"], "\"total\":5"),
    ];
    for (words, expected) in cases {
        let ran = Program::new().run(&[words, &["--json"]].concat());
        assert!(ran.status == 0 && ran.output.contains(expected), "{words:?} gave {}", ran.output);
    }
}

#[test]
fn the_status_tells_failure_from_wrong_usage() {
    let program = Program::new();
    let status = |words: &[&str]| program.run(words).status;
    assert_eq!(
        [
            status(&["d6"]),
            status(&["cast frog conjuration +4pd"]),
            status(&["cats"]),
            status(&["--sed", "1"]),
            status(&["--seed", "x"])
        ],
        [0, 1, 1, 2, 2]
    );
    assert_eq!(program.run(&["--version"]).output, format!("spellwright {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_stand_in_starts_afresh_each_run() {
    let program = Program::new();
    assert_eq!([0, 1].map(|_| program.run(&["cast frog conjuration +2pd"]).status), [0, 0]);
    assert_eq!(program.pipe(&[], "cast frog conjuration +2pd\ncast frog conjuration +2pd\n").status, 1);
}

#[test]
fn a_pipe_carries_on_after_a_failure() {
    let ran = Program::new().pipe(&["--json"], "\u{feff}d1\r\n\r\n# nothing\r\n5d0\r\nd1+1; d1+2");
    let totals: Vec<_> = objects(&ran.output).iter().map(|object| object["facts"]["total"].as_i64()).collect();
    assert_eq!((ran.status, totals), (1, vec![Some(1), None, Some(2), Some(3)]));
}

#[test]
fn a_pipe_takes_any_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let ran = Program::new().pipe(&["--json"], ["2d1", "+3", ""].join(ending));
        let totals: Vec<_> = objects(&ran.output).iter().map(|object| object["facts"]["total"].clone()).collect();
        assert_eq!(totals, [2, 3], "{ending:?}");
    }
    let endless = objects(&Program::new().pipe(&["--json"], "2d1\r".repeat(Limit::LineLength.most())).output);
    assert_eq!(endless.iter().map(|object| &object["ok"]).collect::<Vec<_>>(), [false]);
}

#[test]
fn a_file_stops_at_its_first_failure_and_says_where() {
    let program = Program::new();
    program.write("night.txt", "d1\ncast frog conjuraton\nd1+5\n");
    let ran = program.run(&["run", "night.txt"]);
    assert!(
        ran.status == 1
            && ran.errors.contains("night.txt:2:11")
            && ran.output.contains("1d1: 1")
            && !ran.output.contains("d1+5"),
        "{}",
        ran.errors
    );
}

#[test]
fn sheets_are_made_edited_and_chosen() {
    let mut interpreter = interpreter();
    interpreter
        .run("new frog \"Old Newt\" arcana=animation,domination; new frog Żaba arcana=conjuration,evocation")
        .unwrap();
    assert_eq!(
        json(&mut interpreter, "edit ŻABA power = 5; edit +1power")["changes"],
        value!([{ "who": "Żaba", "field": "power", "from": 5, "to": 6 }])
    );
    assert_eq!(
        facts(&mut interpreter, "edit old-newt arcana-=domination arcana+=simulation; sheet Old Newt")["arcana"],
        value!(["Animation", "Simulation"])
    );
    assert_eq!(json(&mut interpreter, "cast simulation +1pd as old_newt")["changes"][0]["who"], "Old Newt");
    assert_eq!(interpreter.prompt(), "frog:Żaba");
    assert!(failure(&mut interpreter, "edit Żaba +3").contains("which field"));
    assert!(failure(&mut interpreter, "edit -7power").contains("0 or more"));
    assert!(failure(&mut interpreter, "new frog żaba random").contains("already"));
    assert_eq!(facts(&mut interpreter, "delete Żaba; party")["names"], value!(["Old Newt"]));
}

#[test]
fn a_games_verb_wins_when_the_game_is_written() {
    let mut interpreter = crate::support::with_rules(
        "game g\ncommand roll {}\ncommand odds {}\nfn roll(who, args) { #{ own: roll(\"d1\") } }\nfn odds(who, args) { #{ own: 2 } }",
    );
    assert_eq!(facts(&mut interpreter, "use g; roll g")["own"], 1);
    assert_eq!(facts(&mut interpreter, "odds g")["own"], 2);
    assert_eq!(facts(&mut interpreter, "roll d1")["total"], 1);
}

#[test]
fn cards_are_given_by_name_and_leave_the_deck() {
    let mut interpreter = crate::support::with_rules(
        "game g\nscene { cards: deck = 54 }\ncommand turn {}\nfn turn(who, args) { #{ card: scene.cards.draw(), left: scene.cards.left() } }",
    );
    assert_eq!(facts(&mut interpreter, "turn g rolled QS"), value!({ "card": "queen of spades", "left": 53 }));
    assert!(failure(&mut interpreter, "turn g rolled qs").contains("not in the deck"));
    assert_eq!(facts(&mut interpreter, "turn g rolled joker; turn g rolled joker; turn g rolled AS")["left"], 50);
}

#[test]
fn completions_and_the_manual_page_name_the_verbs_and_options() {
    for words in [&["--completions", "bash"][..], &["--manual"]] {
        let ran = Program::new().run(words);
        assert!(
            ran.status == 0 && ["simulate", "frog", "campaign"].iter().all(|word| ran.output.contains(word)),
            "{words:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_path_from_the_shell_keeps_its_backslashes() {
    let (program, path) = (Program::new(), r"C:\My Games\new=1.rules");
    program.write(path, "table omen {\n- a heron\n}");
    for verb in ["load", "check", "unload"] {
        assert_eq!(program.run(&[verb, path]).errors, "", "{verb}");
    }
    program.run(&["export", "-o", r"My Games\new.json"]);
    assert!(program.folder.path().join(r"My Games\new.json").exists());
    assert!(program.run(&["load", r"My Games\"]).errors.contains(r"cannot read `My Games\`"));
}
