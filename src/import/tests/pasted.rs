use super::{check, convert};

#[test]
fn a_wrapped_line_may_begin_with_a_number() {
    for (die, wrapped) in [("d2", "10 feet long"), ("d2", "2 feet long"), ("", "1 yard long")] {
        check(
            "a.txt",
            &format!("{die} Find\n1 A ladder about\n{wrapped}\n2 A bell\n"),
            &format!("table Find d2 {{\n  1: A ladder about {wrapped}\n  2: A bell\n}}\n"),
            &[&format!("line 3: `{wrapped}` was read as part of the row above it")],
        );
    }
}

#[test]
fn a_title_and_description_come_first() {
    check(
        "a.txt",
        "d100 The door is...\n### Ask twice\n01-50 Shut and\nbarred.\n50-99 Ajar.\n00 Gone.",
        "table \"The door is\" d100 overlapping \"Ask twice\" {\n  1-50: Shut and barred.\n  50-99: Ajar.\n  100: Gone.\n}\n",
        &["line 5: `The door is` has an overlap: rolling 50 gives both `Shut and barred.` and `Ajar.`"],
    );
}

#[test]
fn a_new_count_begins_a_new_table() {
    let text = "Birds\nd2 Kind\n1. Owl\n2. Jay\nFish\nd2 Kind\n1. Eel\n2. Cod\n\nBugs\n1) Ant\n2) Bee\n";
    let imported = convert("a.txt", text).unwrap();
    assert_eq!(imported.tables, ["Birds", "Fish", "Bugs"]);
    assert_eq!(imported.notes, []);
}

#[test]
fn a_number_in_a_result_is_not_part_of_its_roll() {
    check(
        "a.txt",
        "d4 Foes\n1 - 3 wolves\n2 -2 to hit\n3 +1 sword\n4 2d6 rats\n",
        "table Foes d4 {\n  1: 3 wolves\n  2: -2 to hit\n  3: +1 sword\n  4: 2d6 rats\n}\n",
        &[],
    );
}

#[test]
fn two_columns_of_a_page_are_parted() {
    check(
        "a.txt",
        "d4 Trees\n1 Ash 3 Oak\n2 Elm 4 Yew\n",
        "table Trees d4 {\n  1: Ash\n  2: Elm\n  3: Oak\n  4: Yew\n}\n",
        &[],
    );
}

#[test]
fn rows_may_be_out_of_order() {
    check(
        "a.txt",
        "d4 Trees\n1 Ash\n3 Oak\n2 Elm\n4 Yew\n",
        "table Trees d4 {\n  1: Ash\n  2: Elm\n  3: Oak\n  4: Yew\n}\n",
        &[],
    );
}

#[test]
fn lines_without_numbers_are_equally_likely() {
    check("a.txt", "Ash\n10 elms\nOak\n", "table a {\n  - Ash\n  - 10 elms\n  - Oak\n}\n", &[]);
}
