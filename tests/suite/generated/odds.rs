//! The odds of a game are those of playing it, narration and all, once for each fall of the dice.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use spellwright::{Answer, Cause, Fields, Interpreter, Method, Report, Value};

use super::cases::{self, Agreed};
use super::grammar::Grammar;
use super::walker::{CARDS, WEIGHTS, Walker};
use super::writer::Writer;

/// A query with more plays than this is skipped.
const MOST_PLAYS: usize = 150;

const DECLARATIONS: &str = r#"game g
setting edge: 0..3 = 1
record wound { depth: number, fresh: flag }
passive kind knack { power: number = 1 }
kind tool { power: number, damage: dice }
tool Rope { power: 0, damage: 1 }
sheet hero {
  hp: 0..9 = 4
  guarded: flag
  stance: calm | wary | wild
  bag: list of number = [2]
  scar: wound = { depth: 1 }
  wounds: list of wound = [{ depth: 2, fresh: yes }]
  knacks: list of knack
}
scene { tension: number = 1, alarm: flag, marks: list of number, cards: deck }
command first { target: hero, tool: tool, choice: number? }
command second { target: hero, tool: tool, choice: number? }
command burn {}
fn burn(who, args) { for turn in 0..48 { scene.cards.draw(); } }
command look {}
fn look(who, args) {
  let bo = sheet("Bo");
  #{ hp: who.hp, guarded: who.guarded, stance: who.stance, bag: who.bag, scar: who.scar, wounds: who.wounds,
     bo_hp: bo.hp, bo_bag: bo.bag, tension: scene.tension, alarm: scene.alarm, marks: scene.marks }
}
command spare {}
table loot d3 {
  1: 0
  2-3: 5
}
table weather 2d2 {
  2: fog
  3: rain for {1d2} hours
  4: hail
}
table arms d2 columns reach, title {
  1: 1 | knife
  2: 3 | spear
}
"#;

/// Each is a kind in the grammar, with the flags of the functions that it may call.
const FUNCTIONS: [(&str, &str, &[&str]); 5] = [
    ("attempt", "0", &["low"]),
    ("react", "0", &[]),
    ("bonus", "0", &[]),
    ("holds", "0", &[]),
    ("rank_of", "0, 0", &[]),
];

/// What a play left: the facts of each repeat, and those of a last `look` at the sheets.
struct Play {
    repeats: Vec<Fields>,
    fields: Fields,
}

impl Play {
    fn fact(&self, name: &str) -> Value {
        self.repeats.last().unwrap().get(name).cloned().unwrap_or_default()
    }

    fn sum(&self, name: &str) -> Value {
        Value::Number(self.repeats.iter().map(|facts| whole(&facts[name])).sum())
    }

    fn field(&self, name: &str) -> Value {
        self.fields[name].clone()
    }
}

fn whole(value: &Value) -> i64 {
    match value {
        Value::Number(number) => *number,
        Value::Flag(flag) => i64::from(*flag),
        other => panic!("{other:?} is not a whole number"),
    }
}

/// An expression for `odds`, and the same thing worked out from a play.
type Measure = (&'static str, fn(&Play) -> Value);

const MEASURES: [Measure; 19] = [
    ("total", |play| play.fact("total")),
    ("hit", |play| play.fact("hit")),
    ("note", |play| play.fact("note")),
    ("total >= 3", |play| Value::Flag(whole(&play.fact("total")) >= 3)),
    ("total * 10 + who.hp", |play| Value::Number(whole(&play.fact("total")) * 10 + whole(&play.field("hp")))),
    ("hit && Bo.hp < 4", |play| Value::Flag(whole(&play.fact("hit")) == 1 && whole(&play.field("bo_hp")) < 4)),
    ("sum(total)", |play| play.sum("total")),
    ("sum(hit)", |play| play.sum("hit")),
    ("who.hp", |play| play.field("hp")),
    ("who.guarded", |play| play.field("guarded")),
    ("who.stance", |play| play.field("stance")),
    ("Al.bag", |play| play.field("bag")),
    ("Al.scar", |play| play.field("scar")),
    ("who.wounds", |play| play.field("wounds")),
    ("Bo.hp", |play| play.field("bo_hp")),
    ("Bo.bag", |play| play.field("bo_bag")),
    ("scene.tension", |play| play.field("tension")),
    ("scene.alarm", |play| play.field("alarm")),
    ("scene.marks", |play| play.field("marks")),
];

struct Case {
    game: String,
    layers: Vec<String>,
    setup: String,
    commands: Vec<String>,
    times: usize,
    /// With none, the query counts every fact.
    measures: Vec<Measure>,
}

impl Case {
    fn query(&self) -> String {
        let mut query = format!("odds {}", self.commands.join("; "));
        if self.times > 1 {
            query += &format!(" times {}", self.times);
        }
        if !self.measures.is_empty() {
            query += &format!(" for {}", self.measures.iter().map(|(text, _)| *text).collect::<Vec<_>>().join(", "));
        }
        query
    }

    fn counted(&self) -> &[Measure] {
        if self.measures.is_empty() { &MEASURES[..3] } else { &self.measures }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n{}\n> {}\n> {}", self.game, self.layers.join("\n"), self.setup, self.query())
    }
}

fn write_case(writer: &mut Writer) -> Case {
    let (verbs, times) = writer.choices.among(&[
        (&["first"][..], 1),
        (&["first"], 1),
        (&["first"], 1),
        (&["first", "second"], 1),
        (&["first", "second"], 1),
        (&["first"], 2),
        (&["first"], 2),
        (&["first", "second"], 2),
    ]);
    let mut game = DECLARATIONS.to_owned();
    for (table, rows) in [("omen", ["owl", "moth", "toad"]), ("relic", ["1", "2", "6"])] {
        let rows: Vec<_> = WEIGHTS.iter().zip(rows).map(|(weight, row)| format!("  {weight}x: {row}\n")).collect();
        game += &format!("table {table} {{\n{}}}\n", rows.concat());
    }
    for verb in ["first", "second"] {
        writer.start(&["high", "low", "command"]);
        writer.throws = (3 / (verbs.len() * times)).max(1);
        let body = if verbs.contains(&verb) { writer.write("command", 5) } else { String::new() };
        game += &format!("fn {verb}(who, args) {{\n{body}\n}}\n");
    }
    let mut piece = |kind: &str, flags: &[&'static str]| {
        writer.start(flags);
        writer.throws = usize::from(writer.choices.one_in(3));
        writer.write(kind, 3) + "\n"
    };
    let mut calls = String::new();
    for (name, arguments, flags) in FUNCTIONS {
        game += &piece(name, flags);
        calls += &format!("{name}({arguments}); ");
    }
    // Every function has to be called somewhere.
    game += &format!("fn spare(who, args) {{ {calls}}}\n");
    for entry in ["lucky", "stubborn", "axe"] {
        game += &piece(entry, &[]);
    }
    let mut layers = vec![format!("extends g\n{}", piece("layer", &[])), format!("extends g\n{}", piece("layer", &[]))];
    layers.truncate(writer.choices.between(0, 2) as usize);
    let knacks = writer.choices.among(&["none", "lucky", "lucky,stubborn"]);
    let count = writer.choices.between(0, 5);
    let measures: BTreeMap<_, _> = (0..count).map(|_| writer.choices.among(&MEASURES)).collect();
    let mut measures: Vec<Measure> = measures.into_iter().collect();
    if count > 0 && writer.choices.one_in(2) && measures.iter().all(|(text, _)| *text != "total") {
        measures.push(MEASURES[0]);
    }
    let commands = verbs.iter().map(|verb| format!("{verb} {}", writer.write("arguments", 1))).collect();
    let setup = format!("use g; new Bo; new Al knacks={knacks}; burn rolled {}", burnt_cards());
    Case { game, layers, setup, commands, times, measures }
}

/// Every card but the few that keep the branching small.
fn burnt_cards() -> String {
    let ranks = "A 2 3 4 5 6 7 8 9 10 J Q K".split(' ');
    let cards = ranks.flat_map(|rank| ["S", "H", "D", "C"].map(|suit| format!("{rank}{suit}")));
    cards.filter(|card| !CARDS.contains(&card.as_str())).collect::<Vec<_>>().join(" / ")
}

/// What all the plays came to.
#[derive(Default)]
struct Plays {
    finished: Vec<(Play, f64)>,
    refused: f64,
    error: Option<String>,
}

/// Stops at the first error. `None` if there are too many plays.
fn play_every_way(case: &Case, table: &mut Interpreter, walker: &Walker) -> Option<Plays> {
    // Choosing the dice is a change, so there is always a line to undo.
    let commands = vec![case.commands.join("; "); case.times].join("; ");
    let line = format!("dice manual; {commands}; look");
    let mut plays = Plays::default();
    for _ in 0..MOST_PLAYS {
        walker.start_play();
        match table.run(&line) {
            Ok(reports) => {
                let facts = |report: &Report| match report {
                    Report::Played(outcome) => outcome.facts.clone(),
                    other => panic!("{other:?}"),
                };
                let [_, played @ .., look] = &reports[..] else { panic!("{reports:?}") };
                let repeats = played.chunks(case.commands.len()).map(|repeat| facts(repeat.last().unwrap()));
                plays.finished.push((Play { repeats: repeats.collect(), fields: facts(look) }, walker.chance()));
                table.run("undo").unwrap();
            }
            Err(problem) if matches!(problem.cause(), Cause::Refused(_)) => plays.refused += walker.chance(),
            Err(problem) => return Some(Plays { error: Some(problem.to_string()), ..plays }),
        }
        if walker.breadth() > MOST_PLAYS {
            break;
        }
        if !walker.advance() {
            let whole = plays.refused + plays.finished.iter().map(|(_, chance)| chance).sum::<f64>();
            assert!((whole - 1.0).abs() < 1e-12, "the plays add up to {whole}");
            return Some(plays);
        }
    }
    None
}

fn compare(case: &Case, plays: &Plays, answer: &Answer) -> Result<(), String> {
    let near = |what: &str, found: f64, expected: f64| {
        let is_near = (found - expected).abs() <= 1e-12;
        if is_near { Ok(()) } else { Err(format!("{what} with {expected} in play, and with {found} in the odds")) }
    };
    if answer.method != Method::Exact {
        return Err("the odds were sampled".to_owned());
    }
    near("it is refused", answer.refused, plays.refused)?;
    near("it is left out", answer.left_out, 0.0)?;
    for (text, measure) in case.counted() {
        let mut chances = BTreeMap::<Value, (f64, f64)>::new();
        for (play, chance) in &plays.finished {
            chances.entry(measure(play)).or_default().1 += chance;
        }
        for (value, chance) in answer.tally(text).iter().flat_map(|tally| &tally.outcomes) {
            chances.entry(value.clone()).or_default().0 += chance;
        }
        for (value, (found, expected)) in chances {
            near(&format!("`{text}` is {value:?}"), found, expected)?;
        }
    }
    Ok(())
}

fn judge(case: &Case) -> Result<Agreed, String> {
    let walker = Arc::new(Walker::default());
    let mut table = Interpreter::builder().seed(1).threads(1).player(walker.clone()).build();
    for (index, rules) in [&case.game].into_iter().chain(&case.layers).enumerate() {
        table.load_text(&format!("{index}.rules"), rules).map_err(|problem| format!("it does not load: {problem}"))?;
    }
    table.run(&case.setup).map_err(|problem| format!("it cannot be set up: {problem}"))?;
    let Some(plays) = play_every_way(case, &mut table, &walker) else { return Ok(Agreed::Skipped) };
    match (&plays.error, table.run(&case.query()).as_deref()) {
        (Some(_), Err(_)) => Ok(Agreed::OnFailure),
        (Some(error), Ok(_)) => Err(format!("the odds hide an error that a play meets: {error}")),
        (None, Err(problem)) => Err(format!("no play fails, and the odds do: {problem}")),
        (None, Ok([Report::Odds(odds)])) => compare(case, &plays, &odds.cases[0].answer).map(|()| Agreed::OnValue),
        (None, Ok(other)) => panic!("{other:?}"),
    }
}

#[test]
fn odds_are_those_of_playing_every_way() {
    cases::run(&Grammar::read(&[include_str!("games.grammar")]), 150, write_case, judge);
}
