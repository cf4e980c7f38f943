//! Scripts as people write them: their odds are exact and right, and what is wrong in them is an error.

use serde_json::json;
use spellwright::{Answer, Interpreter, Value};

use crate::support::{assert_near, exact, facts, failure, interpreter, root, with_rules};

/// A game whose command `try-it` runs `body`, beside some other declarations.
#[track_caller]
fn game(declarations: &str, body: &str) -> Interpreter {
    let mut interpreter = with_rules(&rules(declarations, body));
    interpreter.run("use g").unwrap();
    interpreter
}

fn rules(declarations: &str, body: &str) -> String {
    format!(
        "game g\nscene {{ n: number, m: number, cards: deck }}\n{declarations}\n\
         command try-it {{ dc: number?, push: flag }}\nfn try_it(who, args) {{\n{body}\n}}\n"
    )
}

#[track_caller]
fn mean(answer: &Answer) -> f64 {
    let weighted = |(value, chance): &(Value, f64)| match value {
        Value::Number(number) => *number as f64 * chance,
        Value::Flag(flag) => f64::from(u8::from(*flag)) * chance,
        other => panic!("{other} has no mean"),
    };
    answer.tallies[0].outcomes.iter().map(weighted).sum()
}

/// The mean of the fact `v`.
#[track_caller]
fn mean_of(declarations: &str, body: &str) -> f64 {
    mean(&exact(&mut game(declarations, body), "odds try-it for v"))
}

#[track_caller]
fn value_of(declarations: &str, expression: &str) -> serde_json::Value {
    facts(&mut game(declarations, &format!("let v = {{\n{expression}\n}};\n#{{ v: v }}")), "try-it")["v"].take()
}

#[test]
fn loops_as_people_write_them_are_exact() {
    let mut loops = with_rules(&std::fs::read_to_string(root().join("tests/fixtures/loops.rules")).unwrap());
    loops.run("use loops").unwrap();
    // Each is from a separate program in exact fractions, or from the formula beside it.
    let cases = [
        ("duel until over for won", 0.575_315_975),
        ("volley", 20.0 * 0.55 * 4.5),
        ("siege", 8.501_839_427),
        ("symbols for successes > 0 && advantages >= 3", 0.125_025_918),
        ("hand for most >= 2", 1.0 - (48.0 * 44.0 * 40.0 * 36.0) / (51.0 * 50.0 * 49.0 * 48.0)),
        ("opening for lands >= 2 && lands <= 4", 0.774_567_043),
        ("five-alike for made", 347_897.0 / 7_558_272.0),
    ];
    for (query, expected) in cases {
        assert_near(mean(&exact(&mut loops, &format!("odds {query}"))), expected, 1e-9);
    }
}

#[test]
fn narration_that_changes_something_is_not_skipped() {
    let closure = "let shoot = |n| { let r = roll(\"d6\"); if r >= 5 { hits += 1; } r };";
    let twice = [
        "say(listed([1, 2].map(shoot)));",
        "say(`${shoot.call(1)} ${shoot.call(2)}`);",
        "let all = [shoot]; say(`${all[0].call(1)} ${all[0].call(2)}`);",
        "let kit = #{ bow: shoot }; say(`${kit.bow(1)} ${kit.bow(2)}`);",
        "ask(\"push\", listed([1, 2].map(shoot)), [true, false], false);",
        "roll(\"d4\", listed([1, 2].map(shoot)));",
    ];
    for narration in twice {
        let body = format!("let hits = 0; {closure} {narration} #{{ v: hits }}");
        assert_near(mean_of("", &body), 2.0 / 3.0, 1e-12);
    }
    let function = "fn shoot(n) { let r = roll(\"d6\"); if r >= 5 { scene.n += 1; } r }";
    for narration in ["[1, 2].map(\"shoot\")", "[1, 2].map(shoot)", "[1, 2].map(Fn(\"sh\" + \"oot\"))"] {
        let body = format!("if false {{ shoot(0); }} say(listed({narration})); #{{ v: scene.n }}");
        assert_near(mean_of(function, &body), 2.0 / 3.0, 1e-12);
    }
}

#[test]
fn a_card_drawn_only_to_be_read_out_is_gone() {
    let mut game = game("", "say(scene.cards.draw().name); #{ v: scene.cards.left() }");
    assert_eq!(mean(&exact(&mut game, "odds try-it times 2 for v")), 50.0);
}

#[test]
fn an_error_in_narration_fails_the_odds() {
    let mut game = game("", "let r = roll(\"d3\"); say([\"miss\", \"hit\", \"crit\"][r]); #{ v: r }");
    let in_play = failure(&mut game, "try-it rolled 3");
    assert_eq!(failure(&mut game, "odds try-it"), in_play);
    assert_eq!(failure(&mut game, "simulate 100 try-it"), in_play);
}

#[test]
fn a_comparer_named_by_text_sorts_undecided_rolls() {
    let body = "down(0, 0); let l = [roll(\"d6\"), roll(\"d6\")]; l.sort(\"down\"); #{ v: l[0] }";
    assert_near(mean_of("fn down(x, y) { y - x }", body), 161.0 / 36.0, 1e-12);
}

#[test]
fn a_character_joins_the_party_when_it_is_made() {
    let mut game = game("sheet hero { hp: number = 5 }", "for p in party { p.hp -= 1; } #{ v: party.len() }");
    assert_eq!(mean(&exact(&mut game, "odds new g Al; try-it; new g Bo for Bo.hp")), 5.0);
    assert_eq!(mean(&exact(&mut game, "odds new g Al; try-it; new g Bo for Al.hp")), 4.0);
    assert_eq!(mean(&exact(&mut game, "odds new g Al; new g Bo; try-it for v")), 2.0);
}

#[test]
fn an_override_may_capture_a_parameter_that_is_named_like_a_function() {
    let mut frog = with_rules("extends frog\nfn counters(total, potency) { [total].some(|t| t > potency) }");
    assert_eq!(facts(&mut frog, "counter frog evocation against=5 rolled 6 6 6")["countered"], json!(true));
}

#[test]
fn a_bundled_game_plays_as_it_checks() {
    let mut asmythe = interpreter();
    asmythe.run("use asmythe").unwrap();
    let played = asmythe.run("stack \"Vault\" 4; investigate dice=2 rolled 5 5 / QH; mitigate wit rolled 5 5 5");
    assert_eq!(played.unwrap_or_else(|problem| panic!("{problem}")).len(), 3);
}

#[test]
fn text_and_comments_are_read_as_in_rhai() {
    assert_eq!(value_of("", "let s = #\"a \"} b\"#;\ns"), json!("a \"} b"));
    assert_eq!(value_of("", "/* a /* b */ } */ 3"), json!(3));
    assert_eq!(value_of("", "`\\${x}`"), json!("${x}"));
}

#[test]
fn a_long_wait_is_solved_and_sampled_to_its_end() {
    let query = "roll d10000 until total == 1 for steps";
    assert_near(mean(&exact(&mut interpreter(), &format!("odds {query}"))), 10_000.0, 1e-3);
    // Four standard errors of a geometric wait.
    let sampled = crate::support::answers(&mut interpreter(), &format!("simulate 400 {query}")).remove(0);
    assert_near(mean(&sampled), 10_000.0, 4.0 * 10_000.0 / 20.0);
    assert!(failure(&mut interpreter(), "simulate 2 roll d6 until total == 7").contains("cut short"));
}

#[test]
fn cycles_are_solved() {
    // The gambler's ruin: from 7, a fair walk reaches 200 before 0 with chance 7 / 200.
    let walk = "let at = 7; while at > 0 && at < 200 { at += if roll(\"d2\") == 1 { 1 } else { -1 }; } #{ v: at > 0 }";
    assert_near(mean_of("", walk), 7.0 / 200.0, 1e-12);
    // With two chances in three of going up, it is (1 - 2^-3) / (1 - 2^-10) from 3 to 10.
    let mut biased = game("", "scene.n += if roll(\"d3\") > 1 { 1 } else { -1 }; #{ v: scene.n }");
    let answer = exact(&mut biased, "odds try-it until v == 7 || v == -3 for v == 7");
    assert_near(mean(&answer), (1.0 - 0.125) / (1.0 - 1.0 / 1024.0), 1e-12);
    // A walk on a square leaves its middle by each side equally often.
    let square = "let x = 0; let y = 0; while abs(x) < 12 && abs(y) < 12 { \
        switch roll(\"d4\") { 1 => x += 1, 2 => x -= 1, 3 => y += 1, _ => y -= 1 } } #{ v: x == 12 }";
    assert_near(mean_of("", square), 0.25, 1e-12);
}

#[test]
fn what_can_never_end_is_told_apart() {
    let mut trap = game("", "if scene.n == 0 { scene.n = roll(\"d4\"); } #{ v: scene.n }");
    assert_near(exact(&mut trap, "odds try-it until v == 1 for v").left_out, 0.75, 1e-12);
    let mut endless = game("", "if roll(\"d4\") == 1 { while roll(\"d6\") < 7 {} } #{ v: 1 }");
    assert!(failure(&mut endless, "odds try-it").contains("limit"));
}

#[test]
fn a_function_is_worked_out_again_when_what_it_reads_has_changed() {
    let harm = "fn harm() { if roll(\"d2\") == 1 { scene.n } else { 0 } }";
    let body = "let total = 0; for n in 1..=12 { scene.n = n; total += harm() + harm(); } #{ v: total }";
    assert_near(mean_of(harm, body), 78.0, 1e-10);
    // It reads a field on only one of its branches, and through another function.
    let nested = "fn inner() { roll(\"d2\") * scene.m }\nfn outer() { if roll(\"d2\") == 1 { inner() } else { 0 } }";
    let body = "let total = 0; for m in 1..=4 { scene.m = m; total += outer() + outer(); } #{ v: total }";
    assert_near(mean_of(nested, body), 2.0 * 0.5 * 1.5 * 10.0, 1e-10);
}

#[test]
fn a_function_that_changes_or_refuses_does_so_each_time() {
    let tick = "fn tick() { if roll(\"d4\") == 1 { scene.n += 1; } }";
    assert_near(mean_of(tick, "for i in 0..8 { tick(); } #{ v: scene.n }"), 2.0, 1e-12);
    let ace = "fn ace() { roll(\"d1\"); if scene.cards.draw().number == 1 { 1 } else { 0 } }";
    assert_near(mean_of(ace, "#{ v: ace() + ace() + ace() == 3 }"), 4.0 * 3.0 * 2.0 / (52.0 * 51.0 * 50.0), 1e-12);
}

#[test]
fn calls_of_one_function_are_independent() {
    let dice = "fn die() { pool(1, 6) }\nfn pair() { [roll(\"d6\"), \"x\"] }";
    let body = "let a = die(); let b = die(); let c = die(); let p = pair(); let q = pair(); let r = pair(); \
        #{ v: b.sum() == c.sum() && q[0] == r[0] }";
    assert_near(mean_of(dice, body), 1.0 / 36.0, 1e-12);
}

#[test]
fn unlike_types_are_errors() {
    let cases = [
        ("5 <= roll(\"d20\") <= 15", "&&"),
        ("scene.cards.draw().rank == 5", "compares"),
        ("roll(\"d20\") >= args.dc", "compares"),
        ("[1, 2] == roll(\"d2\")", "compares"),
        ("args.push == roll(\"d2\")", "compares"),
        ("roll(\"d2\") + \"1d4\"", "roll(\"1d4\")"),
        ("let l = [#{ speed: 1 }, #{ speed: 3 }]; l.sort(|x, y| y.speed - x.sped); l", "sped"),
        ("let l = [1, 3, 2]; l.sort(|x, y| (y - x) / 0); l", "divides by zero"),
    ];
    for (expression, words) in cases {
        let mut interpreter = interpreter();
        let rules = rules("", &format!("let v = {{ {expression} }}; #{{ v: v }}"));
        let problems = match interpreter.load_text("g.rules", &rules) {
            Err(problem) => vec![problem],
            Ok(_) => ["try-it g", "odds try-it g", "simulate 9 try-it g"]
                .map(|line| interpreter.run(line).unwrap_err())
                .into(),
        };
        for problem in problems {
            let text = format!("{problem} {}", problem.help().unwrap_or_default());
            assert!(text.contains(words), "{expression}: {text}");
        }
    }
}

#[test]
fn like_types_compare() {
    assert_eq!(value_of("", "[args.dc == (), 3 != (), 2 < 2.5, 2 == 2.0]"), json!([true, true, true, true]));
    assert_eq!(value_of("", "let l = [1.5, 3.25, 3.5]; l.sort(|x, y| y - x); l"), json!([3.5, 3.25, 1.5]));
    let declarations = "setting mood: calm | stormy = stormy\nkind beast {}\nbeast Dire Wolf {}";
    let tests = "[settings.mood == \"STORMY\", \"Calm\" == settings.mood, entries(\"beast\")[0] == \"dire wolf\"]";
    assert_eq!(value_of(declarations, tests), json!([true, false, true]));
}

#[test]
fn a_question_that_could_only_mislead_is_an_error() {
    let cases = [
        ("odds 2d6 for total == 7..9", "7..=9"),
        ("odds 2d6 for total in 7..9", "7..=9"),
        ("odds 6x 4d6kh3 for totals >= 15", "list"),
    ];
    for (line, words) in cases {
        let problem = interpreter().run(line).unwrap_err();
        let text = format!("{problem} {}", problem.help().unwrap_or_default());
        assert!(text.contains(words), "{line}: {text}");
    }
}

#[test]
fn a_variable_is_unknown_outside_its_braces() {
    let problem = interpreter().load_text("g.rules", &rules("", "if false { let z = 1; } #{ v: z }")).unwrap_err();
    assert!(problem.to_string().contains("`z`"), "{problem}");
}

#[test]
fn deep_calls_need_no_large_stack() {
    let deep = || {
        let declarations = "fn down(n) { if n == 0 { roll(\"d2\") } else { [n - 1].map(down)[0] + down(0) } }";
        let mut game = game(declarations, "#{ v: down(60) }");
        assert!(facts(&mut game, "try-it")["v"].as_i64().is_some_and(|total| (61..=122).contains(&total)));
        assert_near(mean(&exact(&mut game, "odds try-it")), 61.0 * 1.5, 1e-9);
    };
    std::thread::Builder::new().stack_size(512 * 1024).spawn(deep).unwrap().join().unwrap();
}

#[test]
fn a_default_may_draw_on_what_is_declared_after_it() {
    let declarations = "setting kit: bag = {}\nsetting motto: text = cry\nsetting cry: text = \"Onward\"\n\
        record bag { coin: purse = {} }\nrecord purse { gold: number = stipend }\nsetting stipend: number = 7";
    assert_eq!(value_of(declarations, "[settings.kit.coin.gold, settings.motto]"), json!([7, "Onward"]));
}

#[test]
fn the_guard_of_a_range_in_a_switch_rolls_once() {
    let body = "let v = switch roll(\"d4\") { 1 => 0, 2..=4 if roll(\"d2\") == 1 => 1, _ => 0 }; #{ v: v }";
    assert_near(mean_of("", body), 0.75 * 0.5, 1e-12);
}

#[test]
fn a_simulated_call_sees_every_change_to_what_it_reads() {
    let rules = "game g\nsheet s { hp: number = 2, side: a | b }\nscene { wrong: number }\ncommand turn {}\n\
        fn up(side) { party.filter(|c| c.side == side && c.hp > 0) }\n\
        fn all_up() { sheets(\"s\").filter(|c| c.hp > 0 && c.hp < 99).len() }\n\
        fn standing(side) { sheets(\"s\").filter(|c| c.side == side && c.hp > 0) }\n\
        fn both() { let n = 0; for i in 0..20 { n = standing(\"a\").len() + standing(\"b\").len(); } n }\n\
        fn turn(who, args) {\n\
          let c = pick(party); c.hp += roll(\"d3\") - 2;\n\
          if roll(\"d20\") == 1 { c.side = pick([\"a\", \"b\"]); }\n\
          let mine = standing(\"a\"); mine.push(c);\n\
          let count = 0; for one in party { if one.hp > 0 { count += 1; } }\n\
          if both() != count || all_up() != count || standing(\"a\") != up(\"a\") { scene.wrong += 1; }\n\
          #{ count: count }\n}";
    let mut table = with_rules(rules);
    (0..8).for_each(|number| drop(table.run(&format!("new g P{number} side={}", ["a", "b"][number % 2])).unwrap()));
    let answer = crate::support::answers(&mut table, "simulate 2000 turn times 40 for scene.wrong, count").remove(0);
    assert_eq!(answer.tallies[0].outcomes, [(Value::Number(0), 1.0)]);
    assert!(answer.tallies[1].outcomes.len() > 4);
}
