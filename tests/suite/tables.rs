//! Tables, our own and other tools'.

use spellwright::Value;

use crate::support::{Program, assert_near, exact, facts, failure, interpreter, with_rules};

const TABLES: &str = "
table mood 2d6-7 {
  <=-2: grim; # really
  -1–1: level
  2+: bright \\{sic\\}
}
table tree {
  - ash
  2x: elm
  - oak
}
table monk {
  - {table who} hides {table what.thing | capitalize} in the well for {1d4} days
}
table who {
  - a monk
}
table what d1 columns thing, cost {
  1: tea | 3 \\| 4
}
table lunch d10 overlapping {
  1-10: bread
  8-10: cheese
}
table fate d100 {
  01-97: nothing
  98-00: doom
}
table keep d4 {
  never: Gate
  1-2: Yard
  3-4: Keep
}
table gems {
  - {table tree} or {table tree}
}
";

#[test]
fn given_dice_give_these_rows() {
    let cases = [
        ("mood rolled 1 2", "grim; # really"),
        ("mood rolled 3 3", "level"),
        ("mood +3 rolled 3 3", "bright {sic}"),
        ("keep +9 rolled 1", "Keep"),
        ("keep -9 rolled 4", "Yard"),
        ("keep rolled 3", "Keep"),
        ("keep +3 -1 rolled 1", "Keep"),
        ("keep at=2", "Yard"),
        ("tree rolled 3", "oak"),
        ("tree draws=3 rolled 2 2 1 3", "elm\nash\noak"),
        ("tree draws=2 repeats rolled 2 2", "elm\nelm"),
        ("keep draws=2 rolled 1 2 4", "Yard\nKeep"),
        ("monk rolled 1 / 1 / 1 / 3", "a monk hides Tea in the well for 3 days"),
        ("what cost", "3 | 4"),
        ("lunch rolled 9", "bread\ncheese"),
        ("fate rolled 00", "doom"),
    ];
    for (line, text) in cases {
        assert_eq!(facts(&mut with_rules(TABLES), &format!("table {line}"))["text"], text, "{line}");
    }
    assert!(failure(&mut with_rules(TABLES), "table tree draws=4").contains("only 3 different rows"));
}

#[test]
fn odds_follow_weights_nesting_and_draws() {
    let chance = |query: &str| {
        exact(&mut with_rules(TABLES), &format!("odds table {query}")).tallies[0].chance_of(&Value::Flag(true))
    };
    assert_near(chance("tree for text == \"elm\""), 0.5, 1e-12);
    assert_near(chance("gems for text == \"ash or oak\""), 1.0 / 16.0, 1e-12);
    assert_near(chance("tree draws=2 for texts == [\"elm\", \"oak\"]"), 0.25, 1e-12);
    assert_near(chance("mood draws=2 for rolls[0] > 1 && rolls[1] < -1"), 10.0 / 36.0 * 10.0 / 26.0, 1e-12);
}

#[test]
fn a_table_that_may_run_away_finishes_or_is_named() {
    let mut interpreter = with_rules("table mob {\n- rat\n- {table mob}, {table mob}, {table mob}\n}");
    let results: Vec<_> = (0..10).map(|seed| interpreter.run(&format!("roll {seed}d6; table mob"))).collect();
    assert!(results.iter().any(Result::is_ok));
    assert!(results.into_iter().filter_map(Result::err).all(|problem| problem.to_string().contains("`mob`")));
    assert!(failure(&mut interpreter, &format!("table mob rolled {}", "2 ".repeat(70))).contains("`mob`"));
}

const FORMATS: [(&str, &str); 5] = [
    ("loot.tsv", "Loot of the swamp\n\nd6\tResult\n1-3\tcopper {x}\n4-5\tleft | right\n6\tgold\n"),
    ("loot.md", "# Loot\n\n| d6 | Result |\n|---|---|\n| 1–3 | copper {x} |\n| 4-5 | left \\| right |\n| 6 | gold |\n"),
    ("loot.csv", "\u{feff}d6;Result\r\n1-3;copper {x}\r\n\r\n4-5;left | right\r\n6;gold\r\n"),
    ("loot.txt", "d6 Loot\n1-3 copper {x}\n4-5 left |\nright\n6 gold"),
    (
        "loot.json",
        r#"{"name":"Loot","formula":"1d6","results":[{"text":"copper {x}","range":[1,3]},{"text":"left | right","range":[4,5]},{"text":"gold","range":[6,6]}]}"#,
    ),
];

#[track_caller]
fn assert_is_the_loot(path: &std::path::Path) {
    let mut interpreter = interpreter();
    interpreter.load(path).unwrap_or_else(|problem| panic!("{problem}"));
    let outcomes = exact(&mut interpreter, "odds table loot for text").tallies.remove(0).outcomes;
    let sixths: Vec<_> =
        outcomes.iter().map(|(text, chance)| (text.to_string(), (chance * 6e6).round() / 1e6)).collect();
    assert_eq!(
        sixths,
        [("copper {x}".to_owned(), 3.0), ("gold".to_owned(), 1.0), ("left | right".to_owned(), 2.0)],
        "{}",
        path.display()
    );
}

#[test]
fn every_format_gives_the_same_odds_loaded_imported_or_exported() {
    let program = Program::new();
    for (name, contents) in FORMATS {
        assert_is_the_loot(&program.write(name, contents));
        assert_eq!(program.run(&["import", name, "-o", "loot.rules", "overwrite"]).status, 0);
        assert_is_the_loot(&program.folder.path().join("loot.rules"));
    }
    assert!(program.run(&["import", "loot.md", "-o", "loot.rules"]).errors.contains("there already"));
    for name in ["out/loot.md", "out/loot.csv", "out/loot.json"] {
        assert_eq!(program.run(&["--with", "loot.rules", "export", "table", "loot", "-o", name]).status, 0);
        assert_is_the_loot(&program.folder.path().join(name));
    }
}

#[test]
fn an_imported_gap_is_named_and_cannot_be_rolled() {
    let program = Program::new();
    program.write("holes.md", "| d6 | Holes |\n|---|---|\n| 1-2 | a |\n| 2-3 | b |\n| 5-6 | c |\n");
    let ran = program.pipe(&["--with", "holes.md"], "table holes rolled 2\ntable holes rolled 4\n");
    assert!(ran.output.ends_with("  a\n  b\n"), "{}", ran.output);
    assert!(["line 4", "line 5", "has no row for 4"].iter().all(|words| ran.errors.contains(words)), "{}", ran.errors);
}

#[test]
fn imported_weights_may_be_fractions_or_nothing() {
    let (program, mut interpreter) = (Program::new(), interpreter());
    interpreter.load(program.write("finds.csv", "Weight,Item\n0,a\n1.5,b\n0.5,c\n")).unwrap();
    let outcomes = exact(&mut interpreter, "odds table finds for text").tallies.remove(0).outcomes;
    assert_eq!(outcomes, [(Value::Text("b".into()), 0.75), (Value::Text("c".into()), 0.25)]);
}
