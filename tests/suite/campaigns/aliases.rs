use serde_json::json;

use super::{NEW_HOB, failure, play};
use crate::support::{Program, interpreter, json};

#[test]
fn an_alias_is_saved_listed_and_removed() {
    let program = Program::new();
    assert_eq!(program.run(&["alias", "fireball", "=", "roll 8d6"]).status, 0);
    assert_eq!(play(&program, "Fire-ball +2 rolled 1 1 1 1 1 1 1 6")["facts"]["total"], 15);
    assert_eq!(play(&program, "odds fireball")["odds"]["total"][0][0], 8);
    assert_eq!(play(&program, "alias")["facts"], json!({"fireball": "roll 8d6"}));
    assert!(failure(&program, &["firebal"]).contains("did you mean `fireball`?"));
    play(&program, "unalias fireball");
    assert!(failure(&program, &["fireball"]).contains("no command called"));
}

#[test]
fn added_arguments_go_before_an_aliases_clauses_and_comment() {
    let table = &mut interpreter();
    json(table, &format!("{NEW_HOB}; as nobody"));
    json(table, "alias zap = roll d4; cast evocation as Hob");
    assert_eq!(json(table, "zap +2pd rolled 6 5 4 1 1")["changes"][0]["who"], "Hob");
    json(table, "alias bite = d6 # teeth");
    json(table, "alias maul = bite +1");
    let mauled = json(table, "maul +2 rolled 3");
    assert_eq!((&mauled["facts"]["total"], &mauled["dice"][0]["label"]), (&json!(6), &json!("teeth")));
    assert_eq!(json(table, "note bite; bite")["facts"]["note"], "bite; bite");
}

#[test]
fn a_bonus_to_an_alias_helps_the_roll_and_leaves_its_target_alone() {
    let table = &mut interpreter();
    for meaning in ["d20+5 >= 15", "roll d20+5>=15 sword", "d4; roll 1d20 + 5 >= 15 # sword"] {
        json(table, &format!("alias hit = {meaning}"));
        assert_eq!(json(table, "hit +2 rolled 8")["facts"]["total"], 1, "{meaning}");
        assert_eq!(json(table, "hit -1 rolled 10")["dice"][0]["notation"], "1d20+5-1 >= 15");
    }
}

#[test]
fn an_alias_cannot_loop_or_hide_a_command() {
    let table = &mut interpreter();
    json(table, "use frog; alias ping = pong");
    for (line, error) in [
        ("alias pong = ping", "leads back to itself"),
        ("alias twice = twice; twice", "leads back to itself"),
        ("alias undo = roll d6", "means something already"),
        ("alias cast = roll d6", "means something already"),
        ("alias d20 = roll d6", "dice notation"),
        ("alias big one = roll d6", "one word"),
        ("alias empty =", "needs a name and a line"),
    ] {
        assert!(table.run(line).unwrap_err().to_string().contains(error), "{line}");
    }
    assert_eq!(json(table, "alias")["facts"], json!({"ping": "pong"}));
}
