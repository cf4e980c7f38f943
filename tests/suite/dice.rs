//! Dice notation, with given dice.

use serde_json::json as value;

use crate::support::{Choices, facts, failure, interpreter, json};

#[test]
fn given_dice_make_these_totals() {
    let cases = [
        ("4d6kh3+2 rolled 6 5 3 1", 16),
        ("0d8+2", 2),
        ("2d8+-3 rolled 4 6", 7),
        ("1d4+200 rolled 3", 203),
        ("4d8kh3dl1 rolled 7 5 3 3", 12),
        ("4d8kh3dl1 rolled 3 3 5 7", 12),
        ("2d8!!kh1 rolled 8 5 3", 11),
        ("2d8!kh1 rolled 8 5 3", 8),
        ("1d8ro<=2 rolled 2 1", 1),
        ("+d20 - 2 rolled 9", 7),
        ("-d20 rolled 9", -9),
        ("3d4!!cs>=6 rolled 4 2 1 3", 1),
        ("1d8+2 dagger rolled 5", 7),
        ("1d66 rolled 2 5", 25),
        ("d666 rolled 2 5 1", 251),
        ("d(66) rolled 48", 48),
        ("d% rolled 00", 100),
        ("d00 rolled 7", 7),
        ("4dF rolled + - 0 1", 1),
        ("2D6 rolled 1 2", 3),
        ("1d4 × 10 rolled 3", 30),
        ("d6 x 10 rolled 3", 30),
        ("d6x10 rolled 3", 30),
        ("d10 x 10 rolled 10", 100),
        ("d6 − 1 rolled 3", 2),
        ("(1+2)d6 rolled 1 2 3", 6),
        ("2d(4+2) rolled 6 6", 12),
        ("(1d4)d6 rolled 2 5 6", 11),
        ("4d6K3 rolled 1 2 3 4", 9),
        ("4d6 kh3 rolled 1 2 3 4", 9),
        ("4d6d1 rolled 1 2 3 4", 9),
        ("4d6dh1 rolled 1 2 3 4", 6),
        ("2d20kh rolled 3 17", 17),
        ("2d20kl1 rolled 3 17", 3),
        ("d6x rolled 6 6 1", 13),
        ("d6xo rolled 6 6", 12),
        ("d6!o rolled 6 6", 12),
        ("d6!p rolled 6 6 1", 11),
        ("d6!5 rolled 5 6", 11),
        ("d6!=3 rolled 3 4", 7),
        ("d6 != 3 rolled 3", 0),
        ("2d6!>4 rolled 5 1 2", 8),
        ("2d6!cs>4 rolled 5 6 5", 3),
        ("3d6x1>4 rolled 5 6 1 6", 18),
        ("3d6r1=1 rolled 1 1 2 4", 7),
        ("d6r rolled 1 1", 1),
        ("d6r2 rolled 1", 1),
        ("d6r1r2 rolled 2 1", 1),
        ("d6rr1 rolled 1 1 4", 4),
        ("3d6>=5 rolled 4 5 6", 2),
        ("3d6>4 rolled 4 5 6", 2),
        ("3d6 >= 5 rolled 1 1 3", 1),
        ("d20+5>=15 rolled 9", 0),
        ("3d10t8f1 rolled 8 1 10", 1),
        ("3d10cs>=8df<=2 rolled 8 1 2", -1),
        ("3d6cf rolled 1 1 2", 2),
        ("2d6min2 rolled 1 5", 7),
        ("2d6mi2max4 rolled 1 5", 6),
        ("3d6u rolled 2 2 5 5 1", 8),
        ("3d6sd rolled 1 3 2", 6),
        ("2d6kh1! rolled 6 6 2", 8),
        ("{d8,d6}kh1 rolled 2 5", 5),
        ("min(d8, d6+1) rolled 7 5", 6),
        ("d{3..7} rolled 7", 7),
        ("{9000000000000000000,9000000000000000000,-9000000000000000000}kh3", 9_000_000_000_000_000_000),
        ("7/2", 3),
        ("-7/2", -4),
        ("ceil(7/2)", 4),
        ("ceil(7/2 + 1/2)", 4),
        ("round(d6/4) rolled 6", 2),
        ("2d6[fire] + d4[cold] rolled 1 2 3 # ouch", 6),
        ("2d6! + d8! rolled 6 1 8 2 3", 20),
        ("2x 2d6 rolled 1 2 / 3 4", 10),
    ];
    for (line, total) in cases {
        let found = facts(&mut interpreter(), line)["total"].as_i64().unwrap();
        assert_eq!(found, total, "{line}");
    }
}

#[test]
fn doubtful_notation_is_refused_with_a_way_out() {
    let cases = [
        ("3d1!!", "never stop"),
        ("d6rr<7", "never stop"),
        ("5d0", "at least one side"),
        ("(0-1)d6", "negative"),
        ("3d4!!>=6", "`cs>=6`"),
        ("2d6>=7", "`2d6 >= 7`"),
        ("d6e6", "`!o`"),
        ("d10x10", "`1d10 x 10`"),
        ("3d", "`3d6`"),
        ("2d6 d8", "`+ d8`"),
        ("3d6 drop lowest", "not a part of dice notation"),
        ("2d6 plus 3", "not a part of dice notation"),
        ("1d8+2 kh", "not a part of dice notation"),
        ("2^3", "`6x 4d6kh3`"),
        ("7//2", "already rounds down"),
        ("6 4d6k3", "`6x 4d6kh3`"),
        ("6#4d6d1", "`6x 4d6kh3`"),
        ("6x4d6", "`6x 4d6`"),
        ("d[3,9]", "`d{3..9}`"),
        ("(d8,d6)kh1", "`{d8,d6}kh1`"),
        ("4d6pl1", "`dl1`"),
        ("10d10r1>=8", "`ro1cs>=8`"),
        ("7d6u", "cannot all differ"),
        ("d6/0", "divides by zero"),
        ("9223372036854775807+d6", "too large"),
        ("2d6 rolled 1", "still needs 1d6"),
        ("d6! rolled 6", "too few faces"),
        ("2d6 rolled 1 2 3", "too many"),
        ("2d6 rolled 1 2 / 3", "too many"),
        ("2d6 rolled 1 7", "a face of a d6 (1-6)"),
        ("d66 rolled 25", "a face of a d6"),
    ];
    for (line, words) in cases {
        let message = failure(&mut interpreter(), line);
        assert!(message.contains(words), "`{line}` gave: {message}");
    }
}

#[test]
fn a_roll_shows_its_dice_and_how_it_was_read() {
    let thrown = json(&mut interpreter(), "4D6r!d1>4 fire rolled 1 6 2 5 3 4")["dice"][0].take();
    let expected = value!({
        "notation": "4d6ro!dl1>4",
        "faces": [1, 6, 2, 5, 3, 4],
        "label": "fire",
        "shown": "(1r) 6! (2) 5 3 4",
        "total": 2,
        "readings": ["rerolls 1", "explodes on 6", "counts 5-6"],
    });
    assert_eq!(thrown, expected);
}

#[test]
fn three_dots_roll_the_rest() {
    let faces = json(&mut interpreter(), "5d6 rolled 6 6 ...")["dice"][0]["faces"].take();
    assert_eq!((faces.as_array().unwrap().len(), &faces[0], &faces[1]), (5, &value!(6), &value!(6)));
}

#[test]
fn any_number_of_dice_are_dropped_as_a_sort_would_drop_them() {
    let (mut interpreter, mut choices) = (interpreter(), Choices::new(4));
    for _ in 0..600 {
        let faces: Vec<i64> = (0..choices.between(2, 24)).map(|_| choices.between(1, 6)).collect();
        let (count, (end, sign)) = (choices.between(1, faces.len() as i64), choices.among(&[("l", 1), ("h", -1)]));
        // Of equal dice the last thrown goes first, and the sort is stable.
        let mut order: Vec<usize> = (0..faces.len()).rev().collect();
        order.sort_by_key(|&place| sign * faces[place]);
        let (dropped, kept) = order.split_at(count as usize);
        let spelled = |spell: &dyn Fn(usize) -> String| (0..faces.len()).map(spell).collect::<Vec<_>>().join(" ");

        let line = format!("{}d6d{end}{count} rolled {}", faces.len(), spelled(&|place| faces[place].to_string()));
        let shown = spelled(&|place| {
            if dropped.contains(&place) { format!("({})", faces[place]) } else { faces[place].to_string() }
        });
        let total: i64 = kept.iter().map(|&place| faces[place]).sum();
        let throw = &json(&mut interpreter, &line)["dice"][0];
        assert_eq!((&throw["shown"], &throw["total"]), (&value!(shown), &value!(total)), "{line}");

        let (scale, shift) = (choices.among(&[1, 1 << 42, 1 << 55]), choices.between(0, 6));
        let totals: Vec<_> = faces.iter().map(|face| ((face - shift) * scale).to_string()).collect();
        let line = format!("{{{}}}d{end}{count}", totals.join(","));
        assert_eq!(facts(&mut interpreter, &line)["total"], (total - shift * kept.len() as i64) * scale, "{line}");
    }
}
