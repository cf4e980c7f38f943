//! What a program that embeds the library can do: pause a line, read the table, and place a problem.

use spellwright::{FieldType, Interpreter, Pause, Reply, Report, Value, Viewer, Waiting};

use crate::support::{Program, facts, interpreter, with_rules};

const DUEL: &str = r#"
game duel "A Duel"
kind weapon { reach: 1..3 }
weapon Long Spear { reach: 3 }
sheet hero { power: 0.. = 3, dice: 1..20 = 9, arms: list of weapon, secret plan: text = "" }
scene { round: number, secret trap: flag }
command strike "Hit hard" { keep: list of flag, foe: hero?, style: high | low = low }
fn strike(who, args) {
  let total = pool(who.dice, 6).sum();
  if ask("keep", "Keep?", [true, false], true) { who.power -= 1; }
  let bonus = roll("d1000");
  if ask("keep", "Again?", [true, false], true) { who.power -= 1; }
  #{ total: total, bonus: bonus }
}
"#;

fn duel() -> Interpreter {
    let mut table = with_rules(DUEL);
    table.run("new duel Ada plan=flee; new duel Hob").unwrap();
    table
}

fn paused(table: &mut Interpreter, line: &str) -> Pause {
    table.start(line, &mut |report| panic!("{report:?} came early")).unwrap().expect("a pause")
}

/// Gives every question the same answer.
fn finish(table: &mut Interpreter, mut pause: Pause, choice: usize) -> Vec<Report> {
    let mut reports = Vec::new();
    loop {
        match table.resume(pause, Reply::Choice(choice), &mut |report| reports.push(report)).unwrap() {
            Some(next) => pause = next,
            None => return reports,
        }
    }
}

fn power(table: &mut Interpreter) -> serde_json::Value {
    facts(table, "sheet Hob")["power"].take()
}

#[test]
fn a_paused_line_plays_as_one_that_is_answered_at_once() {
    let (mut table, mut plain) = (duel(), duel());
    let pause = paused(&mut table, "strike");
    assert!(
        matches!(pause.waiting(), Waiting::Choice(question) if question.prompt == "Keep?" && question.dice.len() == 1)
    );
    assert_eq!(power(&mut table), 3);
    let mut table = std::thread::spawn(move || (finish(&mut table, pause, 0), table)).join().unwrap();
    assert_eq!(table.0, plain.run("strike keep=yes,yes").unwrap());
    assert_eq!(table.1.run("20d6").unwrap(), plain.run("20d6").unwrap());
    assert_eq!(power(&mut table.1), 1);
}

#[test]
fn others_play_during_a_pause_and_never_get_its_dice() {
    let mut table = duel();
    let pause = paused(&mut table, "strike");
    let Waiting::Choice(question) = pause.waiting() else { panic!("no question") };
    let shown = question.dice[0].faces.clone();
    let faces = |reports: Vec<Report>| match &reports[..] {
        [.., Report::Played(outcome)] => outcome.dice[0].faces.clone(),
        other => panic!("{other:?}"),
    };
    let meanwhile = faces(table.run("edit Hob +10power; 9d6").unwrap());
    assert_eq!(faces(finish(&mut table, pause, 0)), shown);
    assert_eq!(power(&mut table), 11);
    let afterwards = faces(table.run("9d6").unwrap());
    assert!(meanwhile != shown && afterwards != shown && afterwards != meanwhile);
}

#[test]
fn a_pause_that_is_overtaken_or_dropped_changes_nothing() {
    for meanwhile in ["edit Hob +1dice", "as Ada"] {
        let mut table = duel();
        let pause = paused(&mut table, "strike");
        table.run(meanwhile).unwrap();
        let problem = table.resume(pause, Reply::Choice(0), &mut drop).err().expect("a failure");
        assert!(problem.to_string().contains("while you were answering"), "{problem}");
        assert_eq!((power(&mut table), facts(&mut table, "sheet Ada")["power"].take()), (3.into(), 3.into()));
    }
    let mut table = duel();
    drop(paused(&mut table, "edit Hob power=9; strike"));
    assert_eq!(power(&mut table), 3);
}

#[test]
fn a_reply_that_does_not_fit_keeps_the_pause() {
    let mut table = duel();
    let mut pause = paused(&mut table, "strike");
    for reply in [Reply::Choice(2), Reply::Faces("6".to_owned())] {
        pause = table.resume(pause, reply, &mut drop).unwrap().unwrap();
    }
    finish(&mut table, pause, 1);
    assert_eq!(power(&mut table), 3);
}

#[test]
fn real_dice_and_files_pause_too() {
    let mut table = duel();
    table.run("dice manual").unwrap();
    let pause = paused(&mut table, "2d6");
    let pause = table.resume(pause, Reply::Faces("7 1".to_owned()), &mut drop).unwrap().unwrap();
    assert!(matches!(pause.waiting(), Waiting::Faces(throw) if throw.contains('\n') && throw.ends_with("2d6")));
    let mut reports = Vec::new();
    assert!(table.resume(pause, Reply::Faces("6 1".to_owned()), &mut |report| reports.push(report)).unwrap().is_none());
    assert!(matches!(&reports[..], [Report::Played(outcome)] if outcome.facts["total"] == Value::Number(7)));

    let (mut table, program) = (duel(), Program::new());
    let file = program.write("night.txt", "edit Hob power=9\nstrike\nedit Hob +10power");
    let pause = table.start(&format!("run {}", file.display()), &mut drop).unwrap().unwrap();
    assert_eq!(power(&mut table), 9);
    finish(&mut table, pause, 0);
    assert_eq!(power(&mut table), 17);
}

#[test]
fn a_game_is_typed_data() {
    let mut table = duel();
    assert!(table.games().unwrap().contains(&"duel".to_owned()));
    let game = table.game("DUEL").unwrap();
    let strike = &game.commands[0];
    assert_eq!((&*game.title, &*strike.name, &*strike.help), ("A Duel", "strike", "Hit hard"));
    let expected = [
        FieldType::List(Box::new(FieldType::Flag)),
        FieldType::Optional(Box::new(FieldType::Sheet("hero".to_owned()))),
        FieldType::Choice(vec!["high".to_owned(), "low".to_owned()]),
    ];
    assert!(strike.fields.iter().map(|field| &field.takes).eq(&expected));
    let power = &game.sheets[0].fields[0];
    assert_eq!(
        (&power.takes, &power.default),
        (&FieldType::Number { least: Some(0), most: None }, &Some(Value::Number(3)))
    );
    assert_eq!(game.kinds[0].entries, [("Long Spear".to_owned(), [("reach".into(), Value::Number(3))].into())]);
    assert!(table.game("dual").unwrap_err().to_string().contains("did you mean `duel`"));
}

#[test]
fn a_player_sees_no_secret_value() {
    let mut table = duel();
    let [gm, player] = [Viewer::Gm, Viewer::Player].map(|viewer| table.characters(viewer).unwrap());
    assert_eq!(gm[0].values["plan"], Value::Text("flee".into()));
    assert!(!format!("{player:?}").contains("flee") && player[0].values["power"] == Value::Number(3));
    assert_eq!(
        player.iter().map(|one| (&*one.name, one.is_acting)).collect::<Vec<_>>(),
        [("Ada", false), ("Hob", true)]
    );
    assert_eq!([Viewer::Gm, Viewer::Player].map(|viewer| table.scene("duel", viewer).unwrap().len()), [2, 1]);
}

#[test]
fn a_problem_has_its_bytes_in_the_text_as_given() {
    let rules = "\u{feff}game g\r\n# café\u{a0}\u{7}\r\n\r\nsheet s {\tn: nmber }\r\n";
    let place = interpreter().load_text("g.rules", rules).unwrap_err().location().unwrap();
    assert_eq!((&rules[place.range], place.line, place.file.as_deref()), ("nmber", 4, Some("g.rules")));
    let mut table = duel();
    let line = "edit\u{a0}Hob powr=1";
    assert_eq!(&line[table.run(line).unwrap_err().location().unwrap().range], "powr");
    table.run("alias hit = strike").unwrap();
    assert_eq!(table.run("hit style=hgih").unwrap_err().location().unwrap().range, 0..14);
}
