//! Who acts at one terminal is no business of another.

use spellwright::Interpreter;

use super::{NEW_HOB, folder, play, with_hob};
use crate::support::{Program, failure, json};

fn prompt(program: &Program) -> Interpreter {
    let mut interpreter = Interpreter::builder().own_seat().campaign(folder(program), "default").unwrap().build();
    interpreter.open().unwrap();
    interpreter
}

fn with_hob_and_tad() -> Program {
    let program = with_hob();
    play(&program, &format!("{}; as Hob", NEW_HOB.replace("Hob", "Tad")));
    program
}

fn at_the_shell(program: &Program) -> serde_json::Value {
    play(program, "sheet")["facts"]["name"].take()
}

#[test]
fn a_prompt_and_the_shell_each_keep_their_own_seat() {
    let program = with_hob_and_tad();
    let (mut first, mut second) = (prompt(&program), prompt(&program));
    json(&mut second, "as Tad");
    assert_eq!(json(&mut first, "misfortune \"stepped on\"")["changes"][0]["who"], "Hob");
    assert_eq!(at_the_shell(&program), "Hob");
    play(&program, "use lizards");
    json(&mut second, "alias zap = d6");
    assert_eq!(json(&mut first, "edit +1power")["changes"][0]["who"], "Hob");
    assert_eq!([first.prompt(), second.prompt(), prompt(&program).prompt()], ["frog:Hob", "frog:Tad", "lizards"]);
}

#[test]
fn a_prompt_leaves_its_seat_for_next_time_unless_the_shell_has_chosen() {
    let program = with_hob_and_tad();
    let mut table = prompt(&program);
    json(&mut table, "as Tad");
    table.close().unwrap();
    assert_eq!(at_the_shell(&program), "Tad");
    let mut table = prompt(&program);
    json(&mut table, "as nobody");
    play(&program, "as Hob");
    table.close().unwrap();
    assert_eq!(at_the_shell(&program), "Hob");
}

#[test]
fn undo_takes_back_a_prompts_own_choice_and_never_leaves_it_a_ghost() {
    let program = with_hob_and_tad();
    let mut table = prompt(&program);
    json(&mut table, "as Tad");
    assert_eq!(json(&mut table, "undo")["text"][1], "acting Tad → Hob");
    json(&mut table, "new Pip random");
    json(&mut table, "undo");
    assert_eq!(table.prompt(), "frog:Hob");
    json(&mut table, "undo; undo");
    assert_eq!(table.prompt(), "frog");
}

#[test]
fn the_stand_in_never_quietly_takes_the_place_of_someone_who_was_removed() {
    let program = with_hob_and_tad();
    let mut table = prompt(&program);
    play(&program, "delete Hob");
    assert!(failure(&mut table, "trigger").contains("Hob was acting here"));
    assert_eq!(json(&mut table, "as Tad; trigger")["changes"][0]["who"], "Tad");
}
