//! Running lines at the prompt: questions, real dice, errors, Ctrl-C and leaving.

use super::terminal::*;
use crate::support::Program;

const INN: &str = r#"game inn "The Inn"
scene { coins: 0.. = 5 }
command order "Order a meal" { dish: text = "", tip: flag }
fn order(who, args) {
  scene.coins -= 1;
  roll("2d6");
  say("The cook looks up.");
  let dish = ask("dish", "What will it be?", ["stew", "fly pie", "fly soup"], "fly pie");
  say("The pot bubbles.");
  let tip = ask("tip", "Leave a tip?", [true, false], false);
  say(`Served ${dish}, tip ${tip}.`);
  #{ dish: dish }
}
"#;

fn at_the_inn(program: &Program) -> Terminal {
    program.write("inn.rules", INN);
    let mut terminal = Terminal::with(program, 80, r#"exec "$0" --with inn.rules"#);
    terminal.run("use inn");
    terminal
}

#[test]
fn a_question_is_a_menu_and_the_story_is_not_repeated_for_the_next() {
    let program = Program::new();
    let mut terminal = at_the_inn(&program);
    terminal.submit("order rolled 3 4").await_cursor("Choose [2] ");
    terminal.submit("fly").await_text("Type a number from 1 to 3");
    terminal.await_cursor("Choose [2] ");
    terminal.submit("3").await_cursor("Leave a tip? [y/N] ");
    let expected = "inn> order rolled 3 4\n2d6: 3 4 = 7\n  The cook looks up.\nWhat will it be?\n  1  stew\n  2  fly pie\n  \
        3  fly soup\nChoose [2] fly\nType a number from 1 to 3, or the start of one name. Ctrl-C cancels.\n\
        Choose [2] 3\n  The pot bubbles.\nLeave a tip? [y/N] ";
    assert!(terminal.text().ends_with(expected), "{}", terminal.text());
    terminal.submit("Y").await_text("Served fly soup, tip true.");
}

#[test]
fn enter_takes_the_default_and_the_next_line_shows_its_own_story() {
    let program = Program::new();
    let mut terminal = at_the_inn(&program);
    for shown in [1, 3] {
        terminal.submit("order rolled 3 4").await_cursor("Choose [2] ");
        assert_eq!(terminal.text().matches("The cook looks up.").count(), shown);
        terminal.end_line("\r").await_cursor("[y/N] ");
        terminal.end_line("\r").await_prompt();
    }
    assert_eq!(terminal.text().matches("Served fly pie, tip false.").count(), 2);
}

#[test]
fn control_c_at_a_question_cancels_the_whole_line() {
    let program = Program::new();
    let mut terminal = at_the_inn(&program);
    terminal.submit("edit scene +9coins; order").await_cursor("Choose [2] ");
    terminal.submit("st").await_cursor("[y/N] ");
    terminal.end_line(CONTROL_C).await_prompt();
    assert!(terminal.text().contains("cancelled"), "{}", terminal.text());
    assert!(terminal.run("sheet scene").contains("coins  5"));
}

#[test]
fn numbers_are_chosen_by_their_value() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    terminal.submit("cast frog conjuration rolled 6 4 2").await_cursor("[Y/n] ");
    terminal.submit("n").await_cursor("Which die for Magnitude? (6, 4 or 2) [6] ");
    terminal.submit("2").await_cursor("Which die for Range? (6 or 4) [4] ");
    assert_eq!(terminal.text().matches("3d6").count(), 1);
    terminal.submit("6").await_prompt();
    assert!(terminal.text().contains("Magnitude 2") && terminal.text().contains("Range     6"), "{}", terminal.text());
}

#[test]
fn a_question_in_a_file_comes_after_the_lines_before_it() {
    let program = Program::new();
    program.write("evening.txt", "d6 rolled 4\norder\n");
    let mut terminal = at_the_inn(&program);
    terminal.submit("run evening.txt").await_cursor("Choose [2] ");
    assert!(terminal.text().contains("1d6: 4\n> order\n2d6"), "{}", terminal.text());
}

#[test]
fn manual_dice_ask_for_each_throw_and_again_after_a_wrong_face() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    terminal.run("dice manual");
    terminal.submit("2d6+1; d1").await_cursor("Your roll for 2d6+1: ");
    terminal.submit("3 7").await_text("a face of a d6");
    terminal.await_cursor("2d6+1: ");
    terminal.submit("3 6").await_cursor("Your roll for 1d1: ");
    terminal.end_line("\r").await_prompt();
    assert!(terminal.text().contains("= 10\n1d1: 1\n"), "{}", terminal.text());
    terminal.submit("d20").await_cursor("1d20: ");
    terminal.end_line(CONTROL_C).await_prompt();
    assert!(terminal.text().contains("cancelled"));
    assert_eq!(terminal.run("d20 rolled 17"), "1d20: 17\n");
}

#[test]
fn control_c_ends_long_work_and_the_next_line_runs() {
    let program = Program::new();
    let mut terminal = Terminal::with(&program, 120, r#"exec "$0""#);
    terminal.run("set odds_budget=600");
    let slow =
        ["simulate 10000000 cast frog conjuration times 50", "odds cast frog conjuration times 1000 for sum(potency)"];
    for (done, line) in slow.into_iter().enumerate() {
        terminal.submit(line).await_text("% (Ctrl-C stops)");
        terminal.press(CONTROL_C).await_prompt();
        let text = terminal.text();
        assert!(
            text.matches("cancelled").count() == done + 1 && !text.contains("Working") && !text.contains("^C"),
            "{text}"
        );
    }
    assert!(terminal.run("simulate 1000 d1").contains("100"));
}

#[test]
fn an_error_or_control_c_leaves_the_prompt_open() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    assert!(terminal.run("cast frog conjuraton").contains("did you mean `Conjuration`?"));
    terminal.press("roll 9").await_cursor("roll 9");
    terminal.end_line(CONTROL_C).await_prompt();
    assert_eq!(terminal.run("d6 rolled 4"), "1d6: 4\n");
}

#[test]
fn there_are_three_ways_to_leave() {
    for keys in ["quit\r", " EXIT \r", CONTROL_D] {
        let program = Program::new();
        let mut terminal = Terminal::open(&program);
        terminal.run("nonsense");
        terminal.end_line(keys);
        assert_eq!(terminal.status(), 0);
    }
}

#[test]
fn a_closed_pipe_ends_the_prompt_quietly() {
    let program = Program::new();
    let mut terminal =
        Terminal::with(&program, 80, r#"mkfifo pipe; : <pipe & exec >pipe; wait; "$0"; echo "status $?" >&2"#);
    terminal.submit("d6").await_text("status");
    terminal.await_text("> d6\nstatus 0");
}

#[test]
fn two_prompts_have_a_seat_each() {
    let program = Program::new();
    program.run(&["new frog Tadworth random; new frog Mossy random"]);
    let (mut first, mut second) = (Terminal::open(&program), Terminal::open(&program));
    second.run("as Tadworth");
    assert!(first.run("misfortune \"stepped on\"").contains("Mossy suffers"));
    second.end_line(CONTROL_D);
    assert_eq!(second.status(), 0);
    assert_eq!(Terminal::open(&program).row(), "frog:Tadworth>");
}

#[test]
fn the_prompt_names_its_campaign_and_offers_the_nearest_to_a_new_one() {
    let program = Program::new();
    program.run(&["--campaign", "monday", "new frog Hob arcana=transmutation,evocation"]);
    let mut terminal = Terminal::with(&program, 120, r#"exec "$0" --campaign mondya"#);
    assert!(terminal.text().ends_with("Campaign: mondya, which is new. Did you mean `campaign monday`?\nmondya> "));
    assert_eq!(terminal.run("campaign monday"), "Campaign: monday, with 1 character.\n");
    assert_eq!(terminal.row(), "monday/frog:Hob>");
    terminal.press("cast \t").await_text("imprecation");
    assert!(terminal.text().contains("\nevocation "), "{}", terminal.text());
}
