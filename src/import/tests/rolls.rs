use super::{check, convert};
use crate::import::{dice::Dice, rolls::Rolls};

#[test]
fn rolls_are_read_as_printed() {
    for (printed, read) in [
        ("01–60", "1-60"),
        ("98-00", "98-100"),
        ("9-0", "9-10"),
        ("12+", "12+"),
        ("-2 - -1", "-2--1"),
        ("−2–−1", "-2--1"),
        ("1--3", "1-3"),
        ("4 to 6", "4-6"),
        ("3 or less", "<=3"),
        ("6-", "<=6"),
        ("≥ 9", "9+"),
        ("1, 3, 5-6", "1,3,5-6"),
        ("7.", "7"),
    ] {
        assert_eq!(Rolls::parse(printed).unwrap().to_string(), read);
    }
    for other in ["6-3", "2-Jan", "1d6", "1,000", "50%", "1.5", "99999999999", ""] {
        assert_eq!(Rolls::parse(other), None, "{other}");
    }
}

#[test]
fn dice_are_found_in_phrases() {
    for (phrase, notation) in [
        ("Mood (2D6)", "2d6"),
        ("dice: 1d7", "d7"),
        ("d%", "d100"),
        ("1d8 + 1d12 beasts", "1d8+1d12"),
        ("d6 2nd floor", "d6"),
        ("4dF", "4dF"),
        ("1d66", "d66"),
        ("d20 - Finds", "d20"),
    ] {
        assert_eq!(Dice::named_in(phrase).unwrap().notation, notation);
    }
    for phrase in ["d6p", "d0", "Dwarves", "3D maps", "Road20"] {
        assert_eq!(Dice::named_in(phrase), None, "{phrase}");
    }
}

#[test]
fn dice_suit_the_rows() {
    for (header, rolls, dice) in [
        ("Roll", "1-3 4-6", "d6"),
        ("Roll", "2-6 7-12", "2d6"),
        ("Roll", "11-36 41-66", "d66"),
        ("Roll", "1-30 31-66", "d(66)"),
        ("d66", "1-30 31-66", "d(66)"),
        ("d66", "11-26 31-66", "d66"),
        ("d88", "11-48 51-88", "d8*10+d8"),
        ("d100", "00 01-99", "d100-1"),
        ("d100", "00-49 50-99", "d100-1"),
        ("d100", "01-99 00", "d100"),
        ("d10", "1-8 9 0", "d10"),
        ("Roll", "-2--1 0-2", "d5-3"),
    ] {
        let rows: String = rolls.split(' ').map(|roll| format!("{roll},x\n")).collect();
        let rules = convert("t.csv", &format!("{header},Result\n{rows}")).unwrap().rules;
        assert_eq!(rules.lines().next().unwrap(), format!("table t {dice} {{"));
    }
}

#[test]
fn flaws_are_kept_and_named() {
    check(
        "t.csv",
        "d8,Place\n,Gate\n1-3,Yard\n3-4,Keep\n6-7,Moat\n9,Sky\n",
        "table t d8 overlapping gaps {\n  never: Gate\n  1-3: Yard\n  3-4: Keep\n  6-7: Moat\n  9: Sky\n}\n",
        &[
            "line 2: `Gate` in `t` has no readable roll, so it is listed but never rolled",
            "line 4: `t` has an overlap: rolling 3 gives both `Yard` and `Keep`",
            "line 5: `t` has a gap: no row covers 5, so rolling that is an error",
            "line 6: row 9 of `t` is never rolled on d8",
            "line 6: `t` has a gap: no row covers 8, so rolling that is an error",
        ],
    );
}
