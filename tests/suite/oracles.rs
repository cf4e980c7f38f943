//! Exact odds against brute force, which shares no code with them.

use std::collections::BTreeMap;

use spellwright::{Answer, Value};

use crate::support::{Choices, exact, interpreter, with_rules};

type Chances<T> = BTreeMap<T, f64>;

fn bind<T, U: Ord>(chances: &Chances<T>, next: impl Fn(&T) -> Chances<U>) -> Chances<U> {
    let mut all = Chances::new();
    for (value, chance) in chances {
        next(value).into_iter().for_each(|(value, share)| *all.entry(value).or_default() += chance * share);
    }
    all.retain(|_, chance| *chance > 1e-19);
    all
}

fn certain<T: Ord>(value: T) -> Chances<T> {
    [(value, 1.0)].into()
}

fn die(sides: i64) -> Chances<i64> {
    (1..=sides).map(|face| (face, 1.0 / sides as f64)).collect()
}

/// Replaces each die with the dice that `becomes` gives for it. Rolls are kept highest first.
fn each_die(rolls: &Chances<Vec<i64>>, becomes: impl Fn(i64) -> Chances<Vec<i64>>) -> Chances<Vec<i64>> {
    let add = |so_far: Chances<Vec<i64>>, &face: &i64| {
        let options = becomes(face);
        bind(&so_far, |dice| {
            bind(&options, |more| {
                let mut dice = [&dice[..], more].concat();
                dice.sort_by_key(|face| -face);
                certain(dice)
            })
        })
    };
    bind(rolls, |dice| dice.iter().fold(certain(Vec::new()), add))
}

/// The extra dice after a top face.
fn chain(sides: i64, less: i64, depth: usize) -> Chances<Vec<i64>> {
    bind(&die(sides), |&face| match face == sides && depth > 1 {
        true => bind(&chain(sides, less, depth - 1), |rest| certain([&[face - less], &rest[..]].concat())),
        false => certain(vec![face - less]),
    })
}

/// Random dice with modifiers: their notation, and every roll that they can end as.
fn random_dice(choices: &mut Choices) -> (String, Chances<Vec<i64>>) {
    let (count, sides) = (choices.between(1, 3), choices.between(4, 6));
    let fresh = |_| bind(&die(sides), |&face| certain(vec![face]));
    let (mut text, mut rolls) = (format!("{count}d{sides}"), each_die(&certain(vec![0; count as usize]), fresh));
    let (mut has_exploded, mut has_rerolled) = (false, false);
    for _ in 0..choices.between(0, 3) {
        let (number, kind) = (choices.between(1, 2), choices.between(0, 12));
        let size = number as usize;
        let select = |range: &dyn Fn(usize) -> std::ops::Range<usize>| {
            bind(&rolls, |dice| certain(dice[range(dice.len())].to_vec()))
        };
        let explode = |less, depth, merge: bool| {
            let extra = bind(&chain(sides, less, depth), |extra| {
                certain(if merge { vec![sides + extra.iter().sum::<i64>()] } else { [&[sides], &extra[..]].concat() })
            });
            each_die(&rolls, |face| if face == sides { extra.clone() } else { certain(vec![face]) })
        };
        let unless_low = |again: Chances<Vec<i64>>| {
            each_die(&rolls, |face| if face <= number { again.clone() } else { certain(vec![face]) })
        };
        let (modifier, changed) = match kind {
            0 => (format!("kh{size}"), select(&|all| 0..size.min(all))),
            1 => (format!("kl{size}"), select(&|all| all.saturating_sub(size)..all)),
            2 => (format!("dh{size}"), select(&|all| size.min(all)..all)),
            3 => (format!("dl{size}"), select(&|all| 0..all.saturating_sub(size))),
            4 => ("min2".to_owned(), each_die(&rolls, |face| certain(vec![face.max(2)]))),
            5 => ("max4".to_owned(), each_die(&rolls, |face| certain(vec![face.min(4)]))),
            6 | 7 if has_rerolled || has_exploded => continue,
            6 => (format!("ro<={number}"), unless_low(fresh(0))),
            7 => (format!("rr<={number}"), unless_low(bind(&die(sides - number), |face| certain(vec![face + number])))),
            _ if has_exploded => continue,
            8 => ("!".to_owned(), explode(0, 32, false)),
            9 => ("!o".to_owned(), explode(0, 1, false)),
            10 if count < 3 => ("!!".to_owned(), explode(0, 32, true)),
            11 if count < 3 => ("!p".to_owned(), explode(1, 32, false)),
            _ => continue,
        };
        (has_exploded, has_rerolled) = (has_exploded || kind >= 8, has_rerolled || kind == 6 || kind == 7);
        (text, rolls) = (text + modifier.as_str(), changed);
    }
    (text, rolls)
}

pub fn random_notation(choices: &mut Choices, depth: usize) -> (String, Chances<i64>) {
    if depth == 0 {
        let (text, rolls) = random_dice(choices);
        let count =
            |dice: &Vec<i64>| certain(dice.iter().map(|&face| i64::from(face >= 3) - i64::from(face == 1)).sum());
        return if choices.one_in(4) {
            (format!("{text}cs>=3f1"), bind(&rolls, count))
        } else {
            (text, bind(&rolls, |dice| certain(dice.iter().sum())))
        };
    }
    let ((left, lefts), (right, rights)) = (random_notation(choices, depth - 1), random_notation(choices, 0));
    type Operation = fn(i64, i64) -> i64;
    let operations: [(&str, Operation); 7] = [
        ("(L + R)", |left, right| left + right),
        ("(L - R)", |left, right| left - right),
        ("(L * R)", |left, right| left * right),
        ("((L - R) / 3)", |left, right| ((left - right) as f64 / 3.0).floor() as i64),
        ("ceil(L / 2 + R / 4)", |left, right| (left as f64 / 2.0 + right as f64 / 4.0).ceil() as i64),
        ("(L >= R)", |left, right| (left >= right).into()),
        ("{L, R}kl1", i64::min),
    ];
    let (form, operation) = choices.among(&operations);
    (
        form.replace('L', &left).replace('R', &right),
        bind(&lefts, |&left| bind(&rights, |&right| certain(operation(left, right)))),
    )
}

#[track_caller]
fn assert_agrees(answer: &Answer, expected: Chances<Value>, what: &str) {
    let found: Chances<_> = answer.tallies[0].outcomes.iter().cloned().collect();
    for value in expected.keys().chain(found.keys()) {
        let [found, expected] = [&found, &expected].map(|chances| chances.get(value).copied().unwrap_or(0.0));
        assert!((found - expected).abs() < 1e-12, "{what}: {value} has {found}, not {expected}");
    }
    assert!((found.values().sum::<f64>() + answer.left_out - 1.0).abs() < 1e-12 && answer.left_out < 1e-10, "{what}");
}

fn list(numbers: impl IntoIterator<Item = i64>) -> Chances<Value> {
    certain(Value::List(numbers.into_iter().map(Value::Number).collect()))
}

#[test]
fn notation_agrees_with_brute_force() {
    let mut choices = Choices::new(1);
    for round in 0..240 {
        let (text, expected) = random_notation(&mut choices, usize::from(round % 4 == 0));
        assert_agrees(
            &exact(&mut interpreter(), &format!("odds {text}")),
            bind(&expected, |&total| certain(Value::Number(total))),
            &text,
        );
    }
}

#[test]
fn unique_capped_and_computed_dice_agree_with_brute_force() {
    let pairs = bind(&die(4), |&first| bind(&die(4), |&second| certain([first, second])));
    let one_more = |sum: i64| bind(&die(4), |face| certain(sum + face));
    let cases = [
        (
            "2d4u",
            bind(&die(4), |&first| {
                (1..=4).filter(|&second| second != first).map(|second| (first + second, 1.0 / 3.0)).collect()
            }),
        ),
        (
            "2d4x1=4",
            bind(
                &pairs,
                |dice| if dice.contains(&4) { one_more(dice[0] + dice[1]) } else { certain(dice[0] + dice[1]) },
            ),
        ),
        (
            "2d4r1=1",
            bind(
                &pairs,
                |dice| if dice.contains(&1) { one_more(dice[0] + dice[1] - 1) } else { certain(dice[0] + dice[1]) },
            ),
        ),
        (
            "(d2)d(d3+1)",
            bind(&die(3), |sides| {
                bind(&die(2), |&count| {
                    (0..count)
                        .fold(certain(0), |sum, _| bind(&sum, |sum| bind(&die(sides + 1), |face| certain(sum + face))))
                })
            }),
        ),
    ];
    for (text, expected) in cases {
        assert_agrees(
            &exact(&mut interpreter(), &format!("odds {text}")),
            bind(&expected, |&total| certain(Value::Number(total))),
            text,
        );
    }
}

#[test]
fn questions_about_pools_agree_with_brute_force() {
    fn count(dice: &[i64], least: i64) -> i64 {
        dice.iter().filter(|&&face| face >= least).count() as i64
    }
    fn top(dice: &[i64], count: usize) -> i64 {
        dice.iter().take(count).sum()
    }
    type Question = (&'static str, fn(&[i64], &[i64]) -> i64);
    let questions: [Question; 12] = [
        ("a.sum()", |a, _| a.iter().sum()),
        ("a.len()", |a, _| a.len() as i64),
        ("a.count(3..)", |a, _| count(a, 3)),
        ("a.highest(2).sum()", |a, _| top(a, 2)),
        ("a.lowest(2).count(2..)", |a, _| count(&a[a.len().saturating_sub(2)..], 2)),
        ("a.drop_highest(1).highest(1).sum()", |a, _| top(a, 2) - top(a, 1)),
        ("a.sum_within(4, 7)", |a, _| a.iter().sum::<i64>().clamp(4, 7)),
        ("a.without(4..).highest(1).sum()", |a, _| a.iter().copied().find(|&face| face < 4).unwrap_or(0)),
        ("b.nth(1)", |_, b| b[1]),
        ("(a - b).count_within(3.., 0, 9)", |a, b| (count(a, 3) - count(b, 3)).clamp(0, 9)),
        ("(a + b).count(1)", |a, b| a.iter().chain(b).filter(|&&face| face == 1).count() as i64),
        ("(a + b).highest()", |a, b| top(a, 1).max(b[0])),
    ];
    let mut choices = Choices::new(2);
    let second = each_die(&certain(vec![0; 2]), |_| bind(&die(3), |&face| certain(vec![face])));
    for _ in 0..60 {
        let (dice, first) = random_dice(&mut choices);
        let asked: Vec<_> = (0..choices.between(1, 4)).map(|_| choices.among(&questions)).collect();
        let script = format!(
            "let a = pool(\"{dice}\"); let b = pool(2, 3); #{{ answers: [{}] }}",
            asked.iter().map(|(text, _)| *text).collect::<Vec<_>>().join(", ")
        );
        let mut interpreter = with_rules(&format!("game g\ncommand play {{}}\nfn play(who, args) {{ {script} }}"));
        let expected = bind(&first, |a| bind(&second, |b| list(asked.iter().map(|(_, answer)| answer(a, b)))));
        assert_agrees(&exact(&mut interpreter, "odds play g"), expected, &script);
    }
}

#[test]
fn rerolled_pools_agree_with_brute_force() {
    let fresh = |_| bind(&die(6), |&face| certain(vec![face]));
    let rolls = each_die(&certain(vec![0; 3]), fresh);
    let by_face = |dice: &Vec<i64>| {
        each_die(&certain(dice.clone()), |face| if face <= 2 { fresh(0) } else { certain(vec![face]) })
    };
    let lowest = |dice: &Vec<i64>| {
        each_die(&certain(vec![dice[0], dice[1], 0]), |face| if face == 0 { fresh(0) } else { certain(vec![face]) })
    };
    for (method, reroll) in [("reroll(1..=2)", &by_face as &dyn Fn(&Vec<i64>) -> _), ("reroll_lowest(1)", &lowest)] {
        let script = format!(
            "let a = pool(3, 6); let before = a.sum(); let b = a.{method}; #{{ answers: [before, b.highest(2).sum(), b.count(6)] }}"
        );
        let mut interpreter = with_rules(&format!("game g\ncommand play {{}}\nfn play(who, args) {{ {script} }}"));
        let expected = bind(&rolls, |dice| {
            bind(&reroll(dice), |after| {
                list([dice.iter().sum(), after[0] + after[1], after.iter().filter(|&&face| face == 6).count() as i64])
            })
        });
        assert_agrees(&exact(&mut interpreter, "odds play g"), expected, method);
    }
}

/// One card is drawn in a first command and two in a second, so what is known of the deck has to
/// carry from one to the other.
#[test]
fn questions_about_cards_agree_with_brute_force() {
    type Question = (&'static str, fn(i64) -> bool);
    let questions: [Question; 5] = [
        ("\"hearts\"", |card| card / 13 == 1),
        ("\"red\"", |card| card / 13 == 1 || card / 13 == 2),
        ("[\"ace\", \"joker\"]", |card| card % 13 == 0 || card >= 52),
        ("\"face\"", |card| card % 13 >= 10 && card < 52),
        ("\"QS\"", |card| card == 11),
    ];
    let mut choices = Choices::new(3);
    for _ in 0..12 {
        let mut asked: Vec<(usize, Question)> =
            (0..5).map(|_| (choices.between(0, 2) as usize, choices.among(&questions))).collect();
        asked.sort_by_key(|(card, _)| *card > 0);
        let ask = |first: bool| {
            asked
                .iter()
                .filter(|(card, _)| (*card == 0) == first)
                .map(|(card, (text, _))| format!("scene.seen.push(if card{card}.is_any({text}) {{ 1 }} else {{ 0 }});"))
                .collect::<String>()
        };
        let rules = format!(
            "game g\nscene {{ cards: deck = 54, seen: list of number }}\ncommand one {{}}\ncommand two {{}}\n\
             fn one(who, args) {{ let card0 = scene.cards.draw(); {} }}\n\
             fn two(who, args) {{ let card1 = scene.cards.draw(); let card2 = scene.cards.draw(); {} }}",
            ask(true),
            ask(false),
        );
        let mut ways = [0.0; 32];
        for cards in (0..54 * 54 * 54)
            .map(|deal| [deal % 54, deal / 54 % 54, deal / 54 / 54])
            .filter(|[a, b, c]| a != b && b != c && a != c)
        {
            ways[asked.iter().rev().fold(0, |bits, (card, (_, holds))| bits * 2 + usize::from(holds(cards[*card])))] +=
                1.0;
        }
        let chances: Chances<i64> = (0..).zip(ways.map(|ways| ways / (54.0 * 53.0 * 52.0))).collect();
        assert_agrees(
            &exact(&mut with_rules(&rules), "odds one g; two g for scene.seen"),
            bind(&chances, |bits| list((0..5).map(|bit| bits >> bit & 1))),
            &rules,
        );
    }
}
