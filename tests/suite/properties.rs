//! Seeded searches for faults.

use std::collections::BTreeSet;

use spellwright::{Block, Cause, Fields, Interpreter, Problem, Report, Value};

use crate::oracles::random_notation;
use crate::support::{Choices, answers, exact, facts, files_in, interpreter, json};

fn games() -> Vec<String> {
    facts(&mut interpreter(), "list games")["names"]
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap().to_owned())
        .collect()
}

fn rules_of(game: &str) -> String {
    files_in(&format!("rulesets/{game}"), "rules").iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Cuts, copies and swaps bits of a valid text.
fn mangled(text: &str, choices: &mut Choices) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..choices.between(1, 3) {
        let at = choices.between(0, characters.len() as i64) as usize;
        let end = (at + choices.between(0, 3) as usize).min(characters.len());
        let piece = choices.among(&[
            "",
            "{",
            "}",
            "(",
            "\"",
            "“",
            "\\",
            "`",
            "-",
            "0",
            "99999999999999999999",
            "d",
            "!",
            "|",
            ",",
            "\n",
            " ",
            "é",
            "..",
            ";",
            "=",
            "#",
            "/",
            "x",
        ]);
        characters.splice(at..end, piece.chars());
    }
    characters.into_iter().collect()
}

#[test]
fn no_line_panics_and_one_that_fails_changes_nothing() {
    let scene = std::fs::read_to_string(crate::support::root().join("examples/play/frog.txt")).unwrap();
    let others = [
        "4d6kh3+2[x] rolled 1 2 3 4",
        "{d8,2d6!}kh1 >= ceil(7/2)",
        "table hat colour draws=2",
        "odds d4 times 2 for sum(total), steps",
        "edit Hob +1power; set cantrips=none; 3d6",
    ];
    let lines: Vec<&str> = scene.lines().chain(others).collect();
    let (mut choices, mut played, mut mirror) = (Choices::new(4), interpreter(), interpreter());
    let mut failures = 0;
    for _ in 0..2_000 {
        let line = format!("{}; {}", choices.among(&lines), mangled(choices.among(&lines), &mut choices));
        // The mirror sees only the lines that work, so any trace of a failure sets the two apart.
        match played.run(&line) {
            Ok(reports) => assert_eq!(reports, mirror.run(&line).unwrap(), "{line}"),
            Err(problem) => failures += usize::from(!problem.to_text(Default::default()).is_empty()),
        }
    }
    assert!((500..1_900).contains(&failures), "{failures}");
}

#[test]
fn undo_and_redo_restore_every_state_exactly() {
    let lines = [
        "new frog random",
        "new frog npc Heron",
        "delete Heron",
        "cast frog evocation +1pd",
        "drop frog all",
        "misfortune frog",
        "rest frog",
        "edit +2power",
        "as nobody",
        "spotlight frog",
        "next-scene frog",
        "set frog starting_power=5",
        "unset frog starting_power",
        "trigger frog; trigger frog prompted",
    ];
    let state = |table: &mut Interpreter| {
        let names: Vec<String> = serde_json::from_value(facts(table, "party")["names"].take()).unwrap();
        let sheets = names
            .iter()
            .map(|name| format!("sheet {name}"))
            .chain(["sheet frog", "sheet frog scene", "show frog starting_power"].map(str::to_owned));
        (sheets.map(|line| facts(table, &line)).collect::<Vec<_>>(), table.prompt())
    };
    let (mut choices, mut table) = (Choices::new(8), interpreter());
    let mut changes = 0;
    for _ in 0..200 {
        let (before, line) = (state(&mut table), choices.among(&lines));
        _ = table.run(line);
        let after = state(&mut table);
        if after != before {
            changes += 1;
            for (verb, expected) in [("undo", before), ("redo", after)] {
                table.run(verb).unwrap();
                assert_eq!(state(&mut table), expected, "{verb} of `{line}`");
            }
        }
    }
    assert!(changes > 80, "{changes}");
}

#[test]
fn no_rules_file_panics() {
    let samples: Vec<String> = [files_in("examples/games", "rules"), files_in("tests/mistakes", "rules")]
        .concat()
        .iter()
        .map(|path| std::fs::read_to_string(path).unwrap().replace("extends frog", "game g"))
        .collect();
    let (mut choices, mut interpreter) = (Choices::new(5), interpreter());
    let mut messages = 0;
    for _ in 0..600 {
        let rules = mangled(&choices.among(&samples), &mut choices);
        messages += interpreter
            .load_text("a.rules", &rules)
            .err()
            .map_or(0, |problem| problem.to_text(Default::default()).matches("error").count());
    }
    assert!(messages > 300);
}

#[test]
fn printed_notation_reads_back_as_itself() {
    let mut choices = Choices::new(6);
    let spellings = [
        "4D6k3",
        "d6x",
        "2d6xo",
        "d6r",
        "d6r1r2cs>4",
        "3d6x2<3",
        "3d6r1=1",
        "5d6!cs>4f1",
        "d(66)",
        "d66",
        "d6x10",
        "4dFsd",
        "4d6s dl1",
        "d{1,1,2}u",
        "max(d8,-d6)[a]",
        "3d6cf",
        "3d6<>2",
        "(d2)d(d4)",
    ];
    let random = (0..60).map(|round| random_notation(&mut choices, round % 2).0);
    for text in spellings.into_iter().map(str::to_owned).chain(random) {
        let first = json(&mut interpreter(), &format!("roll {text}"));
        assert_eq!(
            json(&mut interpreter(), &format!("roll {}", first["dice"][0]["notation"].as_str().unwrap())),
            first,
            "{text}"
        );
    }
}

/// The faces come from a separate implementation of xoshiro256++, seeded by SplitMix64.
#[test]
fn a_seed_gives_the_same_dice_in_every_release() {
    let mut interpreter = Interpreter::builder().seed(42).build();
    assert_eq!(
        json(&mut interpreter, "8d6 + 2d20 + d1000000")["dice"][0]["faces"],
        serde_json::json!([3, 2, 2, 5, 2, 3, 2, 2, 19, 1, 701136])
    );
}

#[test]
fn the_dice_pass_a_chi_squared_test() {
    // Each limit is the 99.9th percentile for the number of outcomes, less one.
    for (dice, outcomes, limit) in
        [("d6", 6, 20.5), ("d20", 20, 43.8), ("d66", 36, 66.6), ("d6*10+d6", 36, 66.6), ("(d2000+99)/100", 20, 43.8)]
    {
        let sampled =
            answers(&mut interpreter(), &format!("simulate 100000 {dice}")).remove(0).tallies.remove(0).outcomes;
        let statistic: f64 =
            sampled.iter().map(|(_, share)| 1e5 * outcomes as f64 * (share - 1.0 / outcomes as f64).powi(2)).sum();
        assert!(sampled.len() == outcomes && statistic < limit, "{dice}: {statistic}");
    }
}

/// Replays each game's own tests, and at the first use of each command that throws dice holds its
/// exact odds against narrated play.
#[test]
fn exact_odds_agree_with_play_for_every_command() {
    const PLAYS: u32 = 300;
    for game in games() {
        let mut untried: Vec<String> =
            serde_json::from_value(facts(&mut interpreter(), &format!("list {game} commands"))["names"].take())
                .unwrap();
        let mut diceless = Vec::new();
        for test in rules_of(&game).split("\ntest ").skip(1) {
            let (mut table, mut before) = (interpreter(), vec![format!("use {game}")]);
            table.run(&before[0]).unwrap();
            for line in test
                .lines()
                .filter_map(|line| line.trim().strip_prefix("> "))
                .map(|line| line.trim_start_matches("odds "))
                .flat_map(|line| line.split("; "))
            {
                let Ok(reports) = table.run(line) else { continue };
                let verb = untried.iter().position(|verb| line.split(' ').next() == Some(verb));
                match (verb, &reports[0]) {
                    (Some(verb), Report::Played(outcome)) if outcome.dice.is_empty() => {
                        diceless.push(untried[verb].clone())
                    }
                    (Some(verb), _) => {
                        let mut fresh = interpreter();
                        before.iter().for_each(|line| drop(fresh.run(line).unwrap()));
                        let command = line.split(" rolled").next().unwrap();
                        match play_often(&mut fresh, command, PLAYS) {
                            Ok(plays) => {
                                untried.remove(verb);
                                assert_odds_match_play(&mut fresh, command, &plays);
                            }
                            // A line that answers a question with a face makes sense only for its own dice.
                            Err(problem) => {
                                assert!(problem.to_string().contains("does not answer"), "{command}: {problem}")
                            }
                        }
                    }
                    _ => {}
                }
                before.push(line.to_owned());
            }
        }
        untried.retain(|verb| !diceless.contains(verb));
        assert_eq!(untried, [""; 0], "{game} has commands that no test plays");
    }
}

/// The facts of so many plays from the same state, with `None` for a refusal.
fn play_often(table: &mut Interpreter, command: &str, plays: u32) -> Result<Vec<Option<Fields>>, Problem> {
    // With no player, `dice manual` only makes sure that there is a change to undo.
    let line = format!("dice manual; {command}");
    let mut play = || match table.run(&line) {
        Ok(mut reports) => {
            let Some(Report::Played(outcome)) = reports.pop() else { panic!("`{command}` played nothing") };
            table.run("undo").unwrap();
            Ok(Some(outcome.facts))
        }
        Err(problem) if matches!(problem.cause(), Cause::Refused(_)) => Ok(None),
        Err(problem) => Err(problem),
    };
    (0..plays).map(|_| play()).collect()
}

/// By Chernoff's bound, right odds fail this less than twice in ten million times.
fn is_plausible(chance: f64, seen: usize, plays: usize) -> bool {
    let (chance, share) = (chance.clamp(0.0, 1.0), seen as f64 / plays as f64);
    let term = |share: f64, chance: f64| if share == 0.0 { 0.0 } else { share * (share / chance).ln() };
    plays as f64 * (term(share, chance) + term(1.0 - share, 1.0 - chance)) < 1e7_f64.ln()
}

fn assert_odds_match_play(interpreter: &mut Interpreter, command: &str, plays: &[Option<Fields>]) {
    let finished: Vec<&Fields> = plays.iter().flatten().collect();
    let values = |name: &str| -> Vec<Value> {
        finished.iter().map(|facts| facts.get(name).cloned().unwrap_or_default()).collect()
    };
    // Four rolls on d66 tables have too many outcomes together, so text is left aside.
    let is_figure = |name: &&str| {
        let seen = BTreeSet::from_iter(values(name));
        seen.len() < 8 || seen.iter().all(|value| !matches!(value, Value::Text(_) | Value::List(_)))
    };
    let names: BTreeSet<&str> = finished.iter().flat_map(|facts| facts.keys()).map(|name| &**name).collect();
    let names: Vec<&str> = names.into_iter().filter(is_figure).collect();
    if names.is_empty() {
        return;
    }
    let odds = exact(interpreter, &format!("odds {command} for {}", names.join(", ")));
    let check = |what: String, chance: f64, seen: usize| {
        let count = plays.len();
        assert!(is_plausible(chance, seen, count), "{command}: {what} with {chance}, and in {seen} of {count} plays");
    };
    check("it is refused".to_owned(), odds.refused, plays.len() - finished.len());
    for name in names {
        let (tally, played) = (odds.tally(name).unwrap(), values(name));
        let mut at_most = (0.0, 0);
        for value in tally.outcomes.iter().map(|(value, _)| value).chain(&played).collect::<BTreeSet<_>>() {
            let (chance, seen) = (tally.chance_of(value), played.iter().filter(|other| *other == value).count());
            check(format!("{name} is {value}"), chance, seen);
            // A shift of a wide spread shows in the running total long before it does in one value.
            at_most = (at_most.0 + chance, at_most.1 + seen);
            check(format!("{name} is at most {value}"), at_most.0, at_most.1);
        }
    }
}

/// A random value for a parameter, going by what its help says that it takes.
fn random_argument(name: &str, help: &str, names: &[String], table: &mut Interpreter, choices: &mut Choices) -> String {
    let takes = help
        .strip_suffix(')')
        .and_then(|help| help.rsplit_once('('))
        .map_or("", |(_, takes)| takes.split("; ").next().unwrap());
    let numbers: Vec<i64> = takes.split([' ', ',']).filter_map(|word| word.parse().ok()).collect();
    let mut value = || match &numbers[..] {
        _ if takes.contains("name of any") => {
            let entries = table
                .run(&format!("list {}", takes.rsplit(' ').next().unwrap()))
                .ok()
                .map(|reports| reports[0].to_json());
            let entries = entries.and_then(|listed| {
                serde_json::from_value(
                    serde_json::from_str::<serde_json::Value>(&listed).ok()?["facts"]["names"].take(),
                )
                .ok()
            });
            format!("\"{}\"", choices.among(&entries.unwrap_or_else(|| names.to_vec())))
        }
        [least, most] if takes.contains("whole number") => if choices.one_in(8) {
            *most
        } else {
            choices.between(*least.max(&-3).min(most), *most.min(&(least.max(&0) + 6)))
        }
        .to_string(),
        _ if takes.contains("number") => {
            choices.between(numbers.first().copied().unwrap_or(-2), numbers.first().unwrap_or(&0) + 8).to_string()
        }
        _ if takes.contains("dice such") => "2d6".to_owned(),
        _ if takes.contains(" or ") => format!(
            "\"{}\"",
            choices.among(
                &takes
                    .trim_start_matches("any of ")
                    .trim_start_matches("a list, each item ")
                    .replace(" or ", ", ")
                    .split(", ")
                    .collect::<Vec<_>>()
            )
        ),
        _ => format!("\"{}\"", choices.among(&["a goose", "rope", ""])),
    };
    match takes {
        _ if takes.starts_with("any of") || takes.starts_with("a list") => format!("{name}={},{}", value(), value()),
        _ if takes.is_empty() || takes.ends_with("unless given") => name.to_owned(),
        _ => format!("{name}={}", value()),
    }
}

/// Each game's scene sets the table, and random commands follow. Writes are checked against their
/// types, so a sheet that left its bounds would be a script error too.
#[test]
fn random_play_meets_no_script_error() {
    for game in games() {
        let (mut table, mut choices) = (interpreter(), Choices::new(7));
        let scene = std::fs::read_to_string(crate::support::root().join(format!("examples/play/{game}.txt"))).unwrap();
        let commands: Vec<String> =
            serde_json::from_value(facts(&mut table, &format!("list {game} commands"))["names"].take()).unwrap();
        let (mut names, mut played) = (Vec::new(), 0);
        for turn in 0..2_000 {
            if turn % 250 == 0 {
                table = Interpreter::builder().seed(turn).files(spellwright::Disk).build();
                scene
                    .lines()
                    .filter(|line| line.starts_with("new") || line.starts_with("load"))
                    .for_each(|line| drop(table.run(line).unwrap()));
                table.run(&format!("use {game}; as nobody")).unwrap();
                names = serde_json::from_value(facts(&mut table, "party")["names"].take()).unwrap();
            }
            let command = choices.among(&commands);
            let Report::Page(help) = table.run(&format!("help {game} {command}")).unwrap().remove(0) else { panic!() };
            let usage = help
                .blocks
                .iter()
                .find_map(|block| if let Block::Code(usage) = block { Some(usage.clone()) } else { None })
                .unwrap();
            let mut line = format!("{command} {game}");
            for row in
                help.blocks.iter().flat_map(|block| if let Block::Grid { rows, .. } = block { &rows[..] } else { &[] })
            {
                if usage.split(' ').any(|word| word == row[0].to_uppercase()) || choices.one_in(6) {
                    line = format!("{line} {}", random_argument(&row[0], &row[1], &names, &mut table, &mut choices));
                }
            }
            if !choices.one_in(5) {
                line = format!("{line} as {}", choices.among(&names));
            }
            match table.run(&line) {
                Ok(_) => played += 1,
                Err(problem) => {
                    assert!(!problem.to_string().starts_with(&format!("{game}/")), "`{line}` gave {problem}")
                }
            }
        }
        assert!(played > 400, "only {played} lines of {game} were legal");
    }
}
