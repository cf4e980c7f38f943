use serde_json::json;

use super::{failure, play, unwrapped};
use crate::support::Program;

const RULES: &str = "game tiny \"Tiny\"\nkind tool { }\ntool Rope { }\ntool Lamp { }\n\
    sheet hero {\n hp: 0..20 = 1\n luck: 0.. = 2\n gear: list of tool\n cards: deck\n}\n";

fn with_ada() -> Program {
    let program = Program::new();
    program.write("tiny.rules", RULES);
    play(&program, "load tiny.rules");
    play(&program, "new tiny Ada hp=15 luck=7 gear=rope,lamp cards=54");
    program
}

#[test]
fn values_that_no_longer_fit_are_named_and_kept() {
    let program = with_ada();
    let before = play(&program, "sheet Ada")["facts"].clone();
    assert_eq!(before["cards"], json!({"$deck": 54, "drawn": []}));
    let changed = RULES.replace("0..20", "0..10").replace("luck: 0.. = 2", "wit: 0.. = 4").replace("tool Lamp { }", "");
    program.write("tiny.rules", changed);
    let ran = program.pipe(&[], "sheet Ada\nedit Ada gear-=rope\nedit Ada gear+=rope\n");
    let warnings: Vec<_> = ran.errors.lines().filter_map(|line| line.strip_prefix("warning: ")).collect();
    let expected = [
        "Ada's `gear` has the tool Lamp, which is no longer in the rules",
        "Ada's `hp` has 15, which now counts as 10",
        "Ada's `luck` is no longer in the rules",
    ];
    assert_eq!((ran.status, warnings), (0, expected.to_vec()));
    assert_eq!(play(&program, "sheet Ada")["facts"]["wit"], 4);
    program.write("tiny.rules", RULES);
    assert_eq!(play(&program, "sheet Ada")["facts"], before);
    assert_eq!(program.run(&["sheet Ada"]).errors, "");
}

#[test]
fn a_campaign_opens_without_a_layers_file() {
    let program = with_ada();
    std::fs::remove_file(program.folder.path().join("tiny.rules")).unwrap();
    let ran = program.run(&["d6"]);
    assert!(ran.status == 0 && unwrapped(&ran.errors).contains("the game tiny is not loaded"), "{}", ran.errors);
    program.write("tiny.rules", RULES);
    assert_eq!(play(&program, "sheet")["facts"]["hp"], 15);
}

#[test]
fn a_layer_given_for_one_run_is_not_saved() {
    let program = Program::new();
    program.write("tiny.rules", RULES);
    assert_eq!(program.run(&["--with", "tiny.rules", "new tiny Ada"]).status, 0);
    assert!(failure(&program, &["sheet Ada"]).contains("no game called `tiny`"));
    assert_eq!(program.run(&["--with", "tiny.rules", "sheet Ada"]).status, 0);
}
