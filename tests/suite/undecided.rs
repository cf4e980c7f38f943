//! Odds leave the numbers from dice undecided for as long as they can. Whatever a script does with
//! one, the odds have to be those of playing it with each roll in turn.

use std::collections::BTreeMap;

use spellwright::{Report, Value};

use crate::support::{exact, with_rules};

/// Each is the end of a script in which `a` is 1 to 4 and `b` is -1 to 1.
const USES: &str = r#"
a + b * 2 - -a
[a / 2, b / 2, a % 3, b % 2, a ** 2, a << 1, a & 1, a | 4, a ^ 1]
a / b
a * 4000000000000000000
[min(a, 2), max(b, a - 2), a.min(b), abs(b), b.abs(), sign(b), clamp(a, 2, 3), clamp(2, b, a)]
[divide_down(b, 2), divide_up(a, 3), divide_nearest(7, a), flip(a * 10 + 2), signed(b), counted(a, "hit")]
[a == 2, 2 != a, a < b + 3, a <= 2, b > 0, b >= a - 2]
[a == (), () != a, a == "2", "2" < a, a == true, a == [2], a != #{}, a == who, a == 'a']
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

#[test]
fn whatever_is_done_with_a_roll_has_the_odds_of_playing_it() {
    for script in USES.trim().lines() {
        let mut table = with_rules(&format!(
            "game g\nscene {{ count: 0..12 = 2, marks: list of number }}\ncommand play {{ take: number? }}\n\
             table chart d4 {{\n1-2: low\n3-4: high\n}}\n\
             fn play(who, args) {{ let a = roll(\"d4\"); let b = pool(1, 3).sum() - 2; #{{ answer: {{ {script} }} }} }}"
        ));
        let mut expected = Ok(BTreeMap::<Value, f64>::new());
        for (a, b) in (1..=4).flat_map(|a| (1..=3).map(move |b| (a, b))) {
            match (table.run(&format!("play g rolled {a} / {b}")).as_deref(), &mut expected) {
                (Ok([Report::Played(outcome)]), Ok(chances)) => {
                    *chances.entry(outcome.facts["answer"].clone()).or_default() += 1.0 / 12.0;
                    (!outcome.changes.is_empty()).then(|| table.run("undo").unwrap());
                }
                (Err(problem), Ok(_)) => expected = Err(problem.to_string()),
                _ => {}
            }
        }
        let expected = match expected {
            Ok(expected) => expected,
            Err(message) => {
                assert!(["a / b", "4000", "a * 4;", "throw"].iter().any(|sign| script.contains(sign)), "{message}");
                assert_eq!(table.run("odds play g").unwrap_err().to_string(), message);
                continue;
            }
        };
        let found = exact(&mut table, "odds play g").tallies.remove(0);
        assert_eq!(found.outcomes.len(), expected.len(), "{script}");
        for (value, chance) in expected {
            assert!((found.chance_of(&value) - chance).abs() < 1e-12, "{script}: {value}");
        }
    }
}
