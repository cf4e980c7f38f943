use serde_json::json;

use super::{failure, play};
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
fn a_part_of_a_record_that_the_rules_hide_outlasts_changes_to_the_rest() {
    let program = Program::new();
    program.write(
        "mage.rules",
        "game mage\nrecord spell { what: text, uses: 0.. = 0 }\nsheet hero { spells: list of spell, best: spell? }\n\
         command learn { what: text }\ncommand spend {}\ncommand swap {}\n\
         fn learn(who, args) { who.spells.push(#{ what: args.what }); who.best = #{ what: args.what }; }\n\
         fn spend(who, args) { who.spells.remove(0); who.spells[0].uses += 1; who.spells[1].uses += 2; who.best.uses += 1; }\n\
         fn swap(who, args) { who.spells.pop(); who.spells.insert(0, #{ what: \"new\" }); }",
    );
    program.write(
        "tags.rules",
        "extends mage\nchange record spell { tag: text = \"\" }\ncommand mark {}\n\
         fn mark(who, args) { for i in 0..3 { who.spells[i].tag = `t${i}`; } who.best.tag = \"top\"; }",
    );
    play(&program, "load mage.rules; load tags.rules; new mage Ada; learn \"a\"; learn \"b\"; learn \"c\"; mark");
    let sheet = play(&program, "unload tags; spend; load tags.rules; sheet")["facts"].take();
    assert_eq!(sheet["spells"], json!([{"what": "b", "uses": 1, "tag": "t1"}, {"what": "c", "uses": 2, "tag": "t2"}]));
    assert_eq!(sheet["best"], json!({"what": "c", "uses": 1, "tag": "top"}));
    let sheet = play(&program, "unload tags; swap; load tags.rules; sheet")["facts"].take();
    assert_eq!(sheet["spells"], json!([{"what": "new", "uses": 0, "tag": ""}, {"what": "b", "uses": 1, "tag": "t1"}]));
}

#[test]
fn a_layer_given_for_one_run_is_not_saved() {
    let program = Program::new();
    program.write("tiny.rules", RULES);
    assert_eq!(program.run(&["--with", "tiny.rules", "new tiny Ada"]).status, 0);
    assert!(failure(&program, &["sheet Ada"]).contains("no game called `tiny`"));
    assert_eq!(program.run(&["--with", "tiny.rules", "sheet Ada"]).status, 0);
}
