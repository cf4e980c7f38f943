//! Odds leave the numbers from dice undecided, and merge runs that are equal. Whatever a script does,
//! the odds have to be those of playing it with each roll in turn.

use std::collections::BTreeMap;

use spellwright::{Interpreter, Report, Tally, Value};

use crate::support::{answers, exact, with_rules};

/// Each is the end of a script in which `a` is 1 to 4 and `b` is -1 to 1.
const USES: &str = r#"
a + b * 2 - -a
[a / 2, b / 2, a % 3, b % 2, a ** 2, a << 1, a & 1, a | 4, a ^ 1]
a / b
a * 4000000000000000000
[min(a, 2), max(b, a - 2), a.min(b), abs(b), b.abs(), sign(b), clamp(a, 2, 3), clamp(2, b, a)]
[divide_down(b, 2), divide_up(a, 3), divide_nearest(7, a), flip(a * 10 + 2), signed(b), counted(a, "hit")]
[a == 2, 2 != a, a < b + 3, a <= 2, b > 0, b >= a - 2]
[a == (), () != a, a != #{}, a == who, a in ["2", 2], [a] == ["2"]]
a == "2"
a == true
a > ()
[a == 2.0, 2.5 > a, a * 1.5, 1.0 / a, a.to_float(), max(a, 2.5)]
let x = 1.5; x += a; x
let x = 1; x += a; x *= b; x -= a; x
let x = "n"; x += a; x + b + (a + "m")
`${a} and ${[b, a]} and ${#{ b: b }}` + a.to_string() + b.to_debug() + to_hex(a)
[type_of(a), a.type_of(), a ?? 9, a.is_even, is_odd(b), a.is_zero()]
switch a { 1 => "one", 2 | 3 => b, _ => "more" }
switch a + b { 0..2 => "low", 2..=3 => "middle" }
switch [a, b] { [1, 0] => 1, [2, 1] => 2, _ => 0 }
switch #{ a: a } { #{ a: 2 } => 1, _ => 0 }
switch if b > 0 { a } else { 2 } { 2 => switch b { 0 => 1, _ => 2 }, _ => 3 }
switch switch a { 1 => b, _ => a } { 0 => "none", 2 if b == 1 => "two", _ => "other" }
`${switch a { 1 => "x", _ => "y" }}`
let pick_one = |n| switch n { 2 => 1, _ => 0 }; pick_one.call(a)
[5, 6, 7, 8, 9][a]
let list = [0, 0, 0, 0, 0]; list[a] = b; list
let n = 0; for i in 0..a { n += i + b; } for i in range(b, a) { n += 1; } n
let n = 0; while n < a { n += 1; } n
[a in [1, 2], 2 in [a, b], a in 2..4, a !in 2..=3, [a, b].index_of(1), [a, b] == [1, 1], #{ a: a } == #{ a: 2 }]
let list = [a, b, 1, 1]; list.dedup(); list
let list = [a, b, 2]; list.sort(); list
let list = [a, b, 2]; list.sort_desc(); list
let list = [a, b, 2]; list.sort(|x, y| y - x); list
let list = [a, b, 2]; list.sort_by(|x, y| x - y); list
let list = [1, 2, 3]; list.sort(|x, y| (x - y) * b); list
let list = [a, b, 2]; list.order_by(|x, y| x < y); list
let list = [a, b, 2]; list.order(); list
let list = [1, 2, 3, 4, 5]; list.remove(a); list.truncate(a); list.insert(b, a); list.pad(5, b); list
[[a, b].sum(), [a, b].map(|x| x * a), [a, b, 2].filter(|x| x > 1), [a, b].reduce(|s, x| s + x, a), [5, 6, 7].get(a)]
["abcdef".sub_string(a), [1, 2, 3].extract(0, a), join([a, b], "-"), listed([a, b])]
scene.marks = [1, 2, 3, 4, 5]; scene.marks.remove(a); scene.marks.push(b); scene.marks
scene.count += a; scene.count -= b; scene.count
scene.count = a * 4; 0
[lookup("chart", a), pool([a, b, 2]).highest(2).sum(), pool([1, 2, 3]).count(1..=a), pool([1, 2]).count([a, b])]
ask("take", `Take ${a} or ${if b > 0 { "more" } else { b }}?`, [a, 9], a) + b
say(`${a}`); if a > 3 { throw a; } 0
a[0]
"#;

/// Each is a command that throws a d3 and then a d2, and calls `FUNCTIONS` before, between and after.
const COMMANDS: &str = r#"
let a = roll("d3"); let b = roll("d2"); bump(a); bump(b); level() * 10 + bump(0)
let before = level(); bump(1); let a = roll("d3"); if a == 2 { reset(); } [before, level(), roll("d2") + level()]
let a = roll("d3"); let high = is_high(); if roll("d2") == 1 { bump(a); } [high, is_high(), record()]
let a = roll("d3"); if a > 1 { reset(); } bump(1); if roll("d2") == 2 { keep(a); } record()
let n = 0; let add = || n += 1; twice(add); let a = roll("d3"); twice(add); if a + roll("d2") > 3 { twice(add); } n
let list = [1, 2, 3]; bump(list.pop()); if roll("d3") == 1 { bump(list.pop()); } if roll("d2") == 1 { reset(); } list
let list = [1, 2]; clear(list); if roll("d3") + roll("d2") > 3 { bump(1); } list
let first = choose(); let a = roll("d3"); if a == 1 { choose(); } if roll("d2") == 1 { bump(choose()); } [first, choose()]
let dice = pool(1, 3); let many = is_many(dice); bump(roll("d2")); [many, is_many(dice), dice.sum(), level()]
let a = same(roll("d3")); bump(1); let b = same(roll("d2")); if is_high() { a } else { a * b }
for i in 0..roll("d3") { bump(i); } let next = counter(); next.call(); if roll("d2") == 1 { next.call(); } next.call()
"#;

const FUNCTIONS: &str = "
fn bump(by) { scene.count = (scene.count + by) % 5; scene.count = scene.count + 0; scene.count > 2; by }
fn level() { let level = scene.count; if scene.marks.len() > 1 { level + 1 } else { level } }
fn reset() { scene.count = 4; scene.count = 2; scene.marks = []; if false { 0 } }
fn is_high() { if scene.count > 2 { true } else { level() > 2 && scene.count > 0 } }
fn record() { #{ count: scene.count, marks: scene.marks, level: level() } }
fn keep(mark) { if scene.marks.len() < 2 { scene.marks.push(mark); } }
fn twice(action) { for turn in 0..2 { action.call(); } if false { 0 } }
fn choose() { let options = [1, 2, 3]; ask(\"take\", \"Which?\", options, options[0]) }
fn is_many(dice) { if dice.sum() > 1 { true } else { 1 > 2 } }
fn same(number) { let kept = [number, 0, 0, 0, 0]; kept[0] }
fn counter() { let count = 0; count += level(); || { count += 1; count } }
fn clear(who, args) { [bump(0), reset(), is_high(), record(), keep(0), twice(0), choose(), is_many(0), same(0), counter()] }
";

type Chances = Result<BTreeMap<Value, f64>, String>;

fn game(body: &str) -> Interpreter {
    with_rules(&format!(
        "game g\nscene {{ count: 0..12 = 2, marks: list of number }}\ntable chart d4 {{\n1-2: low\n3-4: high\n}}\n\
         command play {{ take: list of number }}\ncommand clear {{ take: number? }}\n{FUNCTIONS}\n\
         fn play(who, args) {{ #{{ answer: {{ {body} }} }} }}"
    ))
}

/// The last answer of so many plays, by playing with each pair of faces in turn.
fn played(table: &mut Interpreter, line: &str, sides: [i64; 2], plays: usize) -> Chances {
    let mut chances = BTreeMap::new();
    for (a, b) in (1..=sides[0]).flat_map(|a| (1..=sides[1]).map(move |b| (a, b))) {
        let reports = table.run(&format!("{line} rolled {a} / {b}")).map_err(|problem| problem.to_string())?;
        let [Report::Played(outcome)] = &reports[..] else { panic!("{reports:?}") };
        let rest = if plays == 1 {
            [(outcome.facts["answer"].clone(), 1.0)].into()
        } else {
            played(table, line, sides, plays - 1)?
        };
        for (value, chance) in rest {
            *chances.entry(value).or_default() += chance / (sides[0] * sides[1]) as f64;
        }
        if !outcome.changes.is_empty() {
            table.run("undo").unwrap();
        }
    }
    Ok(chances)
}

#[track_caller]
fn assert_close(found: &Tally, expected: &BTreeMap<Value, f64>, margin: f64, script: &str) {
    for value in expected.keys().chain(found.outcomes.iter().map(|(value, _)| value)) {
        let is_close = expected.get(value).is_some_and(|chance| (found.chance_of(value) - chance).abs() < margin);
        assert!(is_close, "{script}: {value}");
    }
}

#[test]
fn whatever_is_done_with_a_roll_has_the_odds_of_playing_it() {
    for script in USES.trim().lines() {
        let mut table = game(&format!("let a = roll(\"d4\"); let b = pool(1, 3).sum() - 2; {script}"));
        match played(&mut table, "play g", [4, 3], 1) {
            Ok(expected) => assert_close(&exact(&mut table, "odds play g").tallies[0], &expected, 1e-12, script),
            Err(message) => {
                assert!(
                    ["a / b", "4000", "a * 4;", "throw", "a == \"", "a == t", "a > ()"]
                        .iter()
                        .any(|sign| script.contains(sign)),
                    "{message}"
                );
                assert_eq!(table.run("odds play g").unwrap_err().to_string(), message);
            }
        }
    }
}

#[test]
fn commands_that_are_repeated_have_the_odds_of_playing_them() {
    for script in COMMANDS.trim().lines() {
        let (mut table, line) = (game(script), "play g take=2,3,1,2");
        let expected = played(&mut table, line, [3, 2], 3).unwrap();
        assert_close(&exact(&mut table, &format!("odds {line} times 3")).tallies[0], &expected, 1e-12, script);
        let sampled = answers(&mut table, &format!("simulate 2000 {line} times 3")).remove(0);
        assert_close(&sampled.tallies[0], &expected, 0.05, script);
    }
}

/// The script takes some 30,000 steps, and each of the 100,000 totals would need a run of its own.
#[test]
fn a_script_runs_once_for_each_way_through_it() {
    let mut table = game("for step in 0..10000 { step; } roll(\"d1000\") + roll(\"d100\") * 1000 > 25500");
    let found = exact(&mut table, "odds play g").tallies[0].chance_of(&Value::Flag(true));
    assert!((found - 0.755).abs() < 1e-10, "{found}");
}

/// The expected chances come from adding one die at a time.
#[test]
fn a_loop_that_adds_rolls_up_stays_exact() {
    let mut chances = vec![1.0];
    for _ in 0..40 {
        let before = |total: usize| (1..=6).filter_map(|face| chances.get(total.checked_sub(face)?)).sum::<f64>() / 6.0;
        chances = (0..chances.len() + 6).map(before).collect();
    }
    let expected = (0..).map(Value::Number).zip(chances).filter(|(_, chance)| *chance > 0.0).collect();
    for throw in ["roll(\"2d6\")", "pool(2, 6).sum()", "{ let dice = pool(2, 6); dice.highest() + dice.lowest() }"] {
        let mut table = game(&format!("let total = 0; for turn in 0..20 {{ total += {throw}; }} total"));
        assert_close(&exact(&mut table, "odds play g").tallies[0], &expected, 1e-12, throw);
    }
}

/// The first pool is gone before the last question, but ties the second to the total.
#[test]
fn an_answer_about_dice_that_are_gone_still_tells_of_those_that_are_not() {
    let script = "let b = pool(1, 8); let both = { let a = pool(1, 8); a.sum() * 100 + (a + b).sum() }; \
                  let spare = b.count(1..=4); both * 10 + b.sum() + spare";
    let mut table = game(script);
    let expected = played(&mut table, "play g", [8, 8], 1).unwrap();
    assert_close(&exact(&mut table, "odds play g").tallies[0], &expected, 1e-12, script);
}
