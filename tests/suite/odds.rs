//! Queries: known values, repeats, sweeps, refusals and sampling.

use spellwright::{Interpreter, Method, Value};

use crate::support::{Program, answers, assert_near, exact, facts, failure, interpreter, json, with_rules};

fn mean(line: &str) -> f64 {
    exact(&mut interpreter(), line).tallies[0].mean().unwrap()
}

fn chance(interpreter: &mut Interpreter, line: &str) -> f64 {
    exact(interpreter, line).tallies[0].chance_of(&Value::Flag(true))
}

#[test]
fn notation_has_its_known_means() {
    let cases = [
        ("4d6kh3", 15869.0 / 1296.0),
        ("4d6k3", 15869.0 / 1296.0),
        ("1d6>4", 1.0 / 3.0),
        ("1d6r1", 47.0 / 12.0),
        ("1d8ro<=2", 21.0 / 4.0),
        ("1d6!", 4.2),
        ("1d6!o", 49.0 / 12.0),
        ("1d6!p", 4.0),
        ("d66", 38.5),
        ("d%", 50.5),
        ("d{3..7}", 5.0),
        ("1000d6", 3500.0),
        ("10d6!", 42.0),
        ("6x 3d6", 63.0),
        ("roll 3d6 times 50 for sum(total)", 525.0),
        ("d6 until total == 6 for steps", 6.0),
        ("d6 until total == 6 for sum(total)", 21.0),
    ];
    for (query, expected) in cases {
        assert_near(mean(&format!("odds {query}")), expected, 1e-9);
    }
    // The highest and the lowest half mirror each other.
    assert_near(mean("odds 100d20kh50") + mean("odds 100d20kl50"), 1050.0, 1e-9);
}

#[test]
fn the_readings_are_told_apart() {
    let cases = [
        ("1d6! for total % 6 == 0", 0.0),
        ("1d6!p for total == 6", 1.0 / 36.0),
        ("2d6!kh1 for total > 6", 0.0),
        ("2d6!!kh1 for total >= 7", 11.0 / 36.0),
        ("4dF for total == 0", 19.0 / 81.0),
    ];
    for (query, expected) in cases {
        assert_near(chance(&mut interpreter(), &format!("odds {query}")), expected, 1e-12);
    }
    assert_eq!(exact(&mut interpreter(), "odds d66").tallies[0].outcomes.len(), 36);
    assert!(exact(&mut interpreter(), "odds 1d6!").left_out < 1e-9);
}

#[test]
fn a_sweep_answers_each_case() {
    let swept = answers(
        &mut interpreter(),
        "odds cast frog conjuration \"a large angry goose\" size=dog range=2 +0..3pd for met",
    );
    let percentages: Vec<_> =
        swept.iter().map(|answer| format!("{:.1}", 100.0 * answer.tallies[0].chance_of(&Value::Flag(true)))).collect();
    assert_eq!(percentages, ["50.0", "79.4", "91.9", "96.7"]);
    let swept = json(&mut interpreter(), "odds cast frog arcanum=evocation|conjuration pd=0..1 for who.holding.len()");
    let held: Vec<_> = swept["sweep"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case["odds"]["who.holding.len()"][0][0].as_i64().unwrap())
        .collect();
    assert_eq!(held, [1, 1, 0, 0]);
    assert_eq!(swept["sweep"][3]["arguments"], serde_json::json!({ "arcanum": "conjuration", "pd": 1 }));
}

#[test]
fn state_carries_from_one_command_to_the_next() {
    // A spell goes wild unless 3d6 beats another 3d6, which it does 21162 times in 46656.
    assert_near(
        chance(&mut interpreter(), "odds cast frog evocation; disrupt frog for wild == 0"),
        21162.0 / 46656.0,
        1e-12,
    );
}

#[test]
fn refusals_and_endless_plays_are_not_renormalised() {
    let rules = "game g\nsheet s { stuck: flag }\ncommand try-it {}\n\
        fn try_it(who, args) { let die = if who.stuck { 2 } else { roll(\"d4\") }; who.stuck = die == 2; #{ die: die } }\n\
        command go-on {}\nfn go_on(who, args) { if who.stuck { refuse(\"Stuck.\"); } #{ on: true } }";
    let refused = exact(&mut with_rules(rules), "odds try-it g; go-on g");
    assert_eq!((refused.refused, refused.tallies[0].chance_of(&Value::Flag(true))), (0.25, 0.75));
    let endless = exact(&mut with_rules(rules), "odds try-it g until die == 1 for die");
    assert_near(endless.left_out, 0.5, 1e-12);
    assert_near(endless.tallies[0].outcomes[0].1, 0.5, 1e-12);
}

#[test]
fn a_loop_in_a_script_is_followed_until_it_is_negligible() {
    let rules =
        "game g\ncommand spin {}\nfn spin(who, args) { let n = 1; while roll(\"d2\") == 2 { n += 1; } #{ n: n } }";
    let answer = exact(&mut with_rules(rules), "odds spin g");
    assert_near(answer.tallies[0].mean().unwrap(), 2.0, 1e-9);
    assert!(answer.left_out > 0.0 && answer.left_out < 1e-12);
}

#[test]
fn narration_that_changes_something_still_runs() {
    let rules = "game g\nsheet s { n: number }\ncommand go-on {}\nfn bump(who) { who.n += roll(\"d2\"); \"bumped\" }\nfn outer() { bump(who) }\n\
        fn go_on(who, args) { let own = [1]; say(outer()); say(own.pop()); say(`${roll(\"1000d1000\")}`); #{ n: who.n + own.len() } }";
    assert_eq!(
        exact(&mut with_rules(rules), "odds go-on g").tallies[0].outcomes,
        [(Value::Number(1), 0.5), (Value::Number(2), 0.5)]
    );
}

#[test]
fn odds_change_nothing_and_use_no_dice() {
    let (mut asked, mut plain) = (interpreter(), interpreter());
    asked.run("odds cast frog conjuration +1pd").unwrap();
    asked.run("simulate 100 new frog random; cast conjuration +1pd").unwrap();
    for line in ["cast frog conjuration +3pd", "party"] {
        assert_eq!(json(&mut asked, line), json(&mut plain, line));
    }
}

#[test]
fn the_defaults_taken_are_stated() {
    assert_eq!(exact(&mut interpreter(), "odds cast frog conjuration").assumed[0].name, "keep");
    assert!(exact(&mut interpreter(), "odds cast frog conjuration keep").assumed.is_empty());
}

#[test]
fn one_seed_gives_one_answer_on_any_number_of_threads() {
    for line in ["simulate 5000 4d6kh3", "simulate 600 cast frog evocation; disrupt frog times 2 for sum(wild), total"]
    {
        let [one, three] =
            [1, 3].map(|threads| json(&mut Interpreter::builder().seed(5).threads(threads).build(), line));
        assert_eq!(one, three);
        assert_ne!(one, json(&mut Interpreter::builder().seed(6).build(), line));
    }
}

#[test]
fn past_its_budget_odds_samples_and_says_so() {
    let mut interpreter = interpreter();
    interpreter.run("set odds_budget=0").unwrap();
    let answer = answers(&mut interpreter, "odds 3d6").remove(0);
    assert!(matches!(answer.method, Method::Sampled(_)));
    assert_near(answer.tallies[0].mean().unwrap(), 10.5, 3.0 * answer.method.margin(8.75));
    assert!(interpreter.run("odds 3d6").unwrap()[0].to_text(Default::default()).contains("sampled"));
}

#[test]
fn an_unknown_name_in_an_expression_is_an_error() {
    assert!(
        failure(&mut interpreter(), "odds cast frog conjuration for potancy > 3").contains("did you mean `potency`?")
    );
    assert!(failure(&mut interpreter(), "odds d6 until totl == 6").contains("did you mean `total`?"));
    assert!(failure(&mut interpreter(), "simulate 10 d6 for sum(totl)").contains("did you mean `total`?"));
    assert!(failure(&mut interpreter(), "odds d6 for roll(\"d6\")").contains("cannot roll"));
    assert_eq!(facts(&mut interpreter(), "d1")["total"], 1);
}

#[test]
fn csv_has_full_precision() {
    assert_eq!(
        Program::new().run(&["odds", "d3", "--csv"]).output,
        "fact,value,chance\ntotal,1,0.3333333333333333\ntotal,2,0.3333333333333333\ntotal,3,0.3333333333333333\n"
    );
}

#[test]
fn odds_fit_a_narrow_terminal() {
    let text = |line| interpreter().run(line).unwrap()[0].to_text(spellwright::Layout { width: 44, colour: false });
    insta::assert_snapshot!(
        [text("odds 2d4"), text("odds counter frog conjuration against=9..12 for countered, total")].join("\n")
    );
}

#[test]
fn unlike_values_cannot_be_compared() {
    for expression in ["3 <= total <= 5", "total == \"3\"", "(total > 1) == 1"] {
        assert!(
            failure(&mut interpreter(), &format!("odds d6 for {expression}")).contains("this compares"),
            "{expression}"
        );
    }
}

#[test]
fn a_character_made_in_a_query_is_made_once() {
    let query =
        "new frog Hob arcana=conjuration,evocation path=fool power=0; trigger prompted until Hob.power == 3 for steps";
    for verb in ["odds", "simulate 20"] {
        assert_eq!(
            answers(&mut interpreter(), &format!("{verb} {query}"))[0].tallies[0].outcomes,
            [(Value::Number(3), 1.0)]
        );
    }
}
