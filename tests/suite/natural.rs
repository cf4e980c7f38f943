//! Lines as they come naturally: who acts, short names and bare words. A slip is still an error.

use serde_json::{Value, json as value};
use spellwright::Interpreter;

use crate::support::{facts, failure, interpreter, json, with_rules};

const FROGS: &str = "new frog Mossy arcana=conjuration,evocation path=fool; new frog npc \"Old Heron\"; \
    new frog Reginald arcana=animation,evocation path=fool; new frog Tad arcana=animation,domination path=fool";
const LIZARDS: &str = "new lizards Brand might=1 agility=1 will=-1; new lizards Isa might=1 agility=1 will=-1";

fn after(lines: &str) -> Interpreter {
    let mut interpreter = interpreter();
    json(&mut interpreter, lines);
    interpreter
}

fn all(interpreter: &mut Interpreter, line: &str) -> Vec<Value> {
    let reports = interpreter.run(line).unwrap_or_else(|problem| panic!("`{line}` failed: {problem}"));
    reports.iter().map(|report| serde_json::from_str(&report.to_json()).unwrap()).collect()
}

/// Each natural line has to do what the line that spells everything out does, with the same dice.
#[track_caller]
fn assert_same(setup: &str, pairs: &[(&str, &str)]) {
    for (natural, spelled) in pairs {
        assert_eq!(all(&mut after(setup), natural), all(&mut after(setup), spelled), "{natural}");
    }
}

#[test]
fn a_name_says_who_acts() {
    assert_same(
        &format!("{LIZARDS}; {FROGS}; alias zap = trigger; cast evocation +1pd"),
        &[
            ("Mossy cast conjuration +1pd", "cast conjuration +1pd as Mossy"),
            ("mos cast frog conjuration", "cast conjuration as Mossy"),
            ("trigger Mossy", "trigger as Mossy"),
            ("trigger reg", "trigger as Reginald"),
            ("misfortune Mossy \"singed\"", "misfortune what=singed as Mossy"),
            ("misfortune singed Mossy", "misfortune what=singed as Mossy"),
            ("Old Heron misfortune soaked", "misfortune what=soaked as \"Old Heron\""),
            ("Mossy edit +1power", "edit Mossy +1power"),
            ("harm Brand 2", "harm lizards steps=2 as Brand"),
            ("rest Brand", "rest lizards as Brand"),
            ("use none; trigger Mossy", "use none; trigger frog as Mossy"),
            ("odds Mossy cast conjuration for potency", "odds cast conjuration as Mossy for potency"),
            ("Mossy zap silent", "trigger as Mossy; cast evocation +1pd silent as Mossy"),
            (
                "new Pip random arcana=evocation; Pip zap",
                "new Pip random arcana=evocation; trigger; cast evocation +1pd",
            ),
        ],
    );
    let table = &mut after(FROGS);
    assert_eq!(json(table, "misfortune Mossy singed")["changes"][0]["who"], "Mossy");
    assert_eq!(table.prompt(), "frog:Tad");
}

#[test]
fn the_start_of_a_name_will_do_if_only_one_starts_so() {
    let table = &mut after(&format!("{FROGS}; new npc Moss; new npc Regan"));
    assert_eq!(facts(table, "as regi; sheet")["name"], "Reginald");
    assert_eq!(facts(table, "sheet moss")["name"], "Moss");
    assert_eq!(json(table, "edit old +1slots")["changes"][0]["who"], "Old Heron");
    assert_eq!(json(table, "edit scene spotlight=reg")["changes"][0]["to"], "Reginald");
    assert!(failure(table, "as reg").contains("`reg` could be Reginald or Regan"));
    assert!(failure(table, "delete regi").contains("did you mean `delete Reginald`?"));
}

#[test]
fn a_bare_word_fills_text() {
    assert_same(
        FROGS,
        &[
            ("misfortune squashed", "misfortune what=squashed"),
            ("cast animation goose silent", "cast animation words=goose silent"),
        ],
    );
    assert_same(
        &format!("{LIZARDS}; as Brand; carry what=rope"),
        &[
            ("clock flood 6", "clock what=flood segments=6"),
            ("give rope Isa", "give what=rope to=Isa"),
            ("give rope is", "give what=rope to=Isa"),
        ],
    );
    assert_same(
        "new asmythe Ash",
        &[("trait locks 2", "trait name=locks level=2"), ("stack vault 4", "stack name=vault cards=4")],
    );
}

#[test]
fn one_list_may_name_two_kinds_of_sheet() {
    let spelled = "cast fear at=Grik,Snag on=Wargar";
    assert_same(
        "new coolname Wargar; new npc Grik; new npc Snag; new Aria casts_with=intellect intellect=12",
        &[("cast fear Wargar,Grik,Snag", spelled), ("cast fear Grik Wargar Snag", spelled)],
    );
}

#[test]
fn roll_takes_a_table() {
    assert_same("use frog", &[("roll title", "table title"), ("odds roll frog disruption", "odds table disruption")]);
    let table = &mut with_rules("table dfloot d4 {\n1-4: gold\n}");
    assert_eq!(facts(table, "roll dfloot +1 rolled 2")["text"], "gold");
}

#[test]
fn everyone_acts_in_turn() {
    assert_same(
        &format!("{FROGS}; misfortune Mossy singed"),
        &[
            ("rest everyone", "rest as Mossy; rest as Reginald; rest as Tad"),
            ("everyone trigger", "trigger as Mossy; trigger as Reginald; trigger as Tad"),
            ("edit everyone +1power", "edit Mossy +1power; edit Reginald +1power; edit Tad +1power"),
        ],
    );
    assert_same("new asmythe Ash stress=2; new Bo stress=1", &[("rest everyone", "rest as Ash; rest as Bo")]);
    assert_same("new supermen Cy ep=2; new Di ep=1", &[("rest everyone", "rest as Cy; rest as Di")]);
    // This game has an `everyone` of its own.
    assert_same(
        LIZARDS,
        &[("everyone rest fed", "rest everyone=yes fed"), ("rest everyone fed", "rest everyone=yes fed")],
    );
    let rested = all(&mut after("new coolname Ann state=dead; new Bo body=1"), "rest everyone");
    assert_eq!([&rested[0]["text"][0], &rested[1]["text"][0]], ["Ann is left out: Ann is dead.", "Bo is rested."]);
    let rolled = all(&mut after(LIZARDS), "everyone d20");
    assert_eq!(rolled.iter().map(|roll| &roll["dice"][0]["label"]).collect::<Vec<_>>(), ["Brand", "Isa"]);
}

#[test]
fn a_slip_is_an_error_with_a_way_out() {
    let table = &mut after(&format!("{LIZARDS}; {FROGS}; as Mossy"));
    let before = [facts(table, "sheet Mossy"), facts(table, "sheet Tad")];
    for (line, error) in [
        ("cast frog conjuration slient", "did you mean `silent`?"),
        ("cast conjuration evocation", "does not know what to do with `evocation`"),
        ("cast conjuration rnage", "did you mean `range`?"),
        ("cast conjuration roled", "did you mean `rolled`?"),
        ("cast xyzzy", "no arcanum called `xyzzy`"),
        ("misfortune Mosy singed", "did you mean `Mossy`?"),
        ("misfortune reg", "did you mean `Reginald`?"),
        ("misfortune stepped on", "goes in quotes: `\"stepped on\"`"),
        ("misfortune -3", "does not know what to do with `-3`"),
        ("misfortune Brand", "does not know what to do with `Brand`"),
        ("rest evryone", "did you mean `everyone`?"),
        ("give lizards rope Isa Brand", "does not know what to do with `Brand`"),
        ("Mosy trigger", "did you mean `Mossy`?"),
        ("Mossy triger", "did you mean `trigger`?"),
        ("Mossy", "write `Mossy COMMAND`"),
        ("Mossy party", "not something that a character does"),
        ("Mossy edit Tad +1power", "not something that a character does"),
        ("mos", "did you mean `Mossy`?"),
        ("Mossy trigger as Tad", "both `Mossy` and `Tad` are named to act"),
        ("Brand trigger frog", "Brand plays lizards, not frog"),
        ("new frog Old Newt random", "does not know what to do with `Newt`"),
        ("roll titel", "did you mean `title`?"),
        ("everyone d6 rolled 3", "is for one character"),
        ("odds rest everyone", "odds are of what one character does"),
    ] {
        let message = failure(table, line);
        assert!(message.contains(error), "`{line}` gave {message}");
    }
    assert_eq!([facts(table, "sheet Mossy"), facts(table, "sheet Tad")], before);
}

#[test]
fn a_games_own_word_or_an_alias_wins_over_a_new_one() {
    for verb in ["rename", "campaign", "secret"] {
        let rules = format!(
            "game g\nsheet hero {{ hp: 0.. = 1 }}\ncommand {verb} {{}}\nfn {verb}(who, args) {{ #{{ own: 1 }} }}"
        );
        assert_eq!(facts(&mut with_rules(&rules), &format!("use g; {verb}"))["own"], 1);
        assert_eq!(facts(&mut after(&format!("alias {verb} = roll 7")), verb)["total"], 7);
    }
    let table = &mut after(&format!("{FROGS}; new npc Trigger; new npc Silent; new npc Dfoe"));
    assert_eq!(json(table, "trigger prompted")["changes"][0]["who"], "Tad");
    assert_eq!(json(table, "cast animation silent +1pd")["changes"][0]["who"], "Tad");
    assert_eq!(json(table, "Dfoe misfortune soaked")["changes"][0]["who"], "Dfoe");
}

#[test]
fn aliases_that_call_each_other_through_new_names_come_to_an_end() {
    let table = &mut after("new frog npc Ann");
    json(table, "alias ping = d1; rename ann bo; bo pong");
    json(table, "alias pong = d1; rename bo ann; ann ping");
    assert!(table.run("ping").is_err());
    assert_eq!(facts(table, "party")["names"], value!(["Ann"]));
}

const CLUB: &str = "game club\nkind drink {}\ndrink Mo {}\nrecord debt { to: member, note: text = \"\" }\n\
    sheet member { friend: member?, debts: list of debt, usual: drink?, rival: text = \"\", motto: text = \"\" }\n\
    scene { queue: list of member }\ncommand owe { to: member }\n\
    fn owe(who, args) { who.debts.push(#{ to: args.to }); scene.queue.push(args.to); }";

#[test]
fn a_new_name_follows_the_character_everywhere_and_is_undone() {
    let table = &mut with_rules(CLUB);
    json(table, "new club Al; new Mo; edit Al friend=Mo usual=Mo rival=Mo motto=\"Mo money\"; Al owe Mo");
    json(table, "alias pay = owe to=Mo as Al; d6 as mo");
    let seen = |table: &mut Interpreter| ["sheet Al", "sheet scene", "party", "alias"].map(|line| facts(table, line));
    let before = seen(table);
    json(table, "rename mo to \"Big Moe\"");
    let renamed = seen(table);
    let al = value!({ "name": "Al", "friend": "Big Moe", "debts": [{ "to": "Big Moe", "note": "" }], "usual": "Mo", "rival": "Big Moe", "motto": "Mo money" });
    assert_eq!(
        [&renamed[0], &renamed[1]["queue"], &renamed[2]["names"]],
        [&al, &value!(["Big Moe"]), &value!(["Al", "Big Moe"])]
    );
    assert_eq!(renamed[3]["pay"], "owe to=Big-Moe as Al; d6 as Big-Moe");
    assert_eq!(table.prompt(), "club:Big Moe");
    assert_eq!(json(table, "undo")["text"][1], "Big Moe is Mo again.");
    assert_eq!((seen(table), table.prompt()), (before, "club:Mo".to_owned()));
    json(table, "redo");
    assert_eq!(seen(table), renamed);
    assert_eq!(facts(table, "rename Al AL; sheet al")["name"], "AL");
    for (line, error) in
        [("rename Al big-moe", "already"), ("rename Al scene", "cannot be"), ("rename Al", "a new name")]
    {
        assert!(failure(table, line).contains(error), "{line}");
    }
}

#[test]
fn undo_takes_back_several_lines_or_none() {
    let table = &mut after(FROGS);
    (0..3).for_each(|_| drop(json(table, "edit +2power")));
    assert!(failure(table, "undo 5").contains("can go only 4 lines, not 5"));
    assert!(failure(table, "undo 0").contains("1 or more"));
    assert_eq!(json(table, "undo 3")["changes"], value!([{ "who": "Tad", "field": "power", "from": 9, "to": 3 }]));
    assert_eq!(facts(table, "redo 2; sheet")["power"], 7);
}
