//! Typing a line: Tab, hints, colour and history.

use vt100::Color;

use super::terminal::*;
use crate::support::Program;

#[test]
fn the_first_screen_teaches_three_commands_that_work() {
    let program = Program::new();
    let mut terminal = Terminal::with(&program, 60, r#"exec "$0" --seed 1"#);
    let screen = terminal.text();
    let taught: Vec<_> = screen.lines().filter_map(|line| Some(line.strip_prefix("  ")?.split_once("  ")?.0)).collect();
    assert_eq!(taught.len(), 3);
    assert!((0..10).all(|row| !terminal.screen().row_wrapped(row)), "{screen}");
    terminal.submit(taught[0]).await_cursor("[Y/n] ");
    terminal.end_line("\r").await_prompt();
    assert!(terminal.text().contains("power 3 → 1"));
    assert!(terminal.run(taught[1]).contains("potency"));
    terminal.submit(taught[2]).await_text("Dice and odds");
    assert!(!terminal.text().contains("error"));
}

#[test]
fn tab_finishes_a_word_or_lists_the_choices() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    terminal
        .press("odds cast fr\tconj\thatl\tsiz\tho\t")
        .await_cursor("> odds cast frog conjuration hatless size=horse ");
    terminal
        .press(CONTROL_U)
        .press("cast frog conjuration size=\t")
        .await_text("cat    dog    frog   horse  human  rat");
    terminal.press(CONTROL_U).press("qui\t").await_cursor("> quit");
}

#[test]
fn tab_works_in_the_middle_of_a_line() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    terminal.press("cast frog conj +2pd").press(&LEFT.repeat(5)).press("\t").await_row("> cast frog conjuration +2pd");
}

#[test]
fn a_grey_hint_shows_what_comes_next_and_is_not_part_of_the_line() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    terminal
        .press("counter frog ")
        .await_row("> counter frog ARCANUM AGAINST [pd=N] [silent] [still] [hatless] [rolled FACE…]");
    assert!(terminal.cell_of("ARCANUM").dim() && !terminal.cell_of("frog").dim());
    terminal.press(RIGHT).press("conj").await_row("> counter frog conjuration");
    assert!(terminal.cell_of("uration").dim());
    terminal.press(RIGHT).await_cursor("> counter frog conjuration ");
    terminal.press("7 rolled 6 6 6").await_cursor("6 6 6");
    terminal.end_line("\r").await_prompt();
    assert!(terminal.text().contains("> counter frog conjuration 7 rolled 6 6 6\n"), "{}", terminal.text());
}

#[test]
fn input_is_highlighted_and_a_mistake_is_red() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    let line = r#"> cast frog conjuration "goose" hatles +2pd rolled 6"#;
    terminal.press(&line[2..]).await_cursor(line);
    let colours = ["cast", "frog", "\"goose", "hatles", "+2", "pd"].map(|word| terminal.cell_of(word).fgcolor());
    assert_eq!(colours, [6, 2, 3, 1, 5, 6].map(Color::Idx));
}

#[test]
fn history_is_kept_searchable_and_shared_by_two_terminals() {
    let program = Program::new();
    let (mut first, mut second) = (Terminal::open(&program), Terminal::open(&program));
    first.run("roll 3d8 rolled 1 2 3");
    second.run("roll 2d4");
    first.run("roll d20");
    // Neither leaves properly.
    drop((first, second));
    let mut terminal = Terminal::open(&program);
    terminal.press(UP).await_cursor("> roll d20");
    terminal.press(UP).await_cursor("> roll 2d4");
    terminal.press(CONTROL_U).press(CONTROL_R).press("3d8").await_text("roll 3d8 rolled 1 2 3");
    terminal.press("\r").await_text("= 6");
}

#[test]
fn history_that_cannot_be_kept_is_one_warning() {
    let program = Program::new();
    program.write("home/history/in-the-way", "");
    let mut terminal = Terminal::open(&program);
    assert_eq!(terminal.run("d6 rolled 4"), "1d6: 4\n");
    assert_eq!(terminal.text().matches("warning: cannot read").count(), 1);
    terminal.press(UP).await_cursor("> d6 rolled 4");
}

#[test]
fn a_saved_file_is_seen_by_tab_and_by_the_next_line() {
    let program = Program::new();
    program.write("my bog.rules", "table omen {\n- a heron\n}\n");
    let mut terminal = Terminal::open(&program);
    terminal.press("load my\t").await_cursor("> load \"my bog.rules\" ");
    terminal.end_line("\r").await_prompt();
    terminal.press("table ").await_cursor("> table ");
    program.write("my bog.rules", "table quagmire {\n- knee deep\n}\n");
    terminal.press("quag\t").await_cursor("> table quagmire ");
    terminal.end_line("\r").await_text("knee deep");
}

#[test]
fn no_color_means_no_styles_at_all() {
    let program = Program::new();
    let mut terminal = Terminal::with(&program, 80, r#"NO_COLOR=1 exec "$0""#);
    terminal.press("use ").await_row("> use   # GAME");
    terminal.press(CONTROL_U);
    terminal.run("odds 2d4");
    terminal.run("cats");
    terminal.submit("cast frog conjuration").await_cursor("[Y/n] ");
    let written = String::from_utf8_lossy(&terminal.written);
    let is_style =
        |code: &&str| code.trim_start_matches(|next: char| next.is_ascii_digit() || next == ';').starts_with('m');
    assert_eq!(written.split("\x1b[").skip(1).find(is_style), None);
}

#[test]
fn wide_characters_line_up_in_sixty_columns() {
    let program = Program::new();
    let long = "沼の上に濃い霧が立ちこめて、誰も帰り道を見つけられないまま夜になる";
    program.write("bog.rules", format!("table 天気 d4 {{\n1: 雨\n2-3: {long}\n4: sun\n}}\n"));
    let mut terminal = Terminal::with(&program, 60, r#"exec "$0" --with bog.rules"#);
    terminal.press("show 天\t").await_cursor("> show 天気 ");
    terminal.end_line("\r").await_prompt();
    terminal.run("new frog 蛙の王 arcana=conjuration,evocation path=fool");
    terminal.press("cast conjuration ").await_row("frog:蛙の王> cast conjuration [words=…] [pd=N] [size=…] …");
    let screen = terminal.screen();
    let is_percent = |row: u16, column: &u16| screen.cell(row, *column).unwrap().contents() == "%";
    let columns: Vec<_> = (0..40).filter_map(|row| (0..60).find(|column| is_percent(row, column))).collect();
    assert_eq!(columns, [columns[0]; 3]);
    assert!((0..40).all(|row| !screen.row_wrapped(row)), "{}", terminal.text());
}

#[test]
fn pasted_lines_run_in_turn_until_one_fails() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    terminal.press("\x1b[200~d6 rolled 4\rd8 rolled 9\rd10 rolled 7\x1b[201~\r").await_text("was not run");
    assert!(terminal.text().contains("1d6: 4") && !terminal.text().contains("1d10: 7"));
}

#[test]
fn lines_typed_ahead_are_kept_and_an_alias_completes() {
    let program = Program::new();
    let mut terminal = Terminal::open(&program);
    terminal.press("alias zapper = roll 40+2\rzap\t\r");
    terminal.await_text("= 42");
}
