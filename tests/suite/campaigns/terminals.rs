use std::process::Stdio;
use std::sync::Arc;
use std::sync::Mutex;

use spellwright::{Interpreter, Player, Question, Throw};

use super::{folder, play, power, with_hob};
use crate::support::{Program, json};

fn run_in_parallel(program: &Program, runs: usize, line: &str) {
    let children: Vec<_> = (0..runs).map(|_| program.command(&[line]).stdout(Stdio::null()).spawn().unwrap()).collect();
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
}

#[test]
fn forty_parallel_edits_lose_no_update() {
    let program = with_hob();
    run_in_parallel(&program, 40, "edit Hob +1power");
    assert_eq!(power(&program), 43);
    run_in_parallel(&program, 10, "undo");
    assert_eq!(power(&program), 33);
}

#[test]
fn parallel_runs_start_one_campaign() {
    let program = Program::new();
    run_in_parallel(&program, 20, "d6");
    assert_eq!(play(&program, "journal all")["facts"]["entries"].as_array().unwrap().len(), 20);
}

#[test]
fn parallel_pipes_print_each_value_once() {
    let program = with_hob();
    let run = || program.pipe(&[], "edit Hob +1power\nedit Hob nonsense=1\n".repeat(300)).output;
    let printed =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(run)).map(|run| run.join().unwrap()).concat());
    let mut values: Vec<i64> = printed.lines().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect();
    values.sort_unstable();
    assert_eq!((values, power(&program)), ((4..=903).collect(), 903));
}

/// Lets another terminal play a line while each question is open.
struct Interrupted {
    program: Program,
    meanwhile: &'static str,
    seen: Mutex<Vec<Vec<Throw>>>,
}

impl Player for Interrupted {
    fn choose(&self, question: &Question<'_>) -> Option<usize> {
        self.seen.lock().unwrap().push(question.dice.to_vec());
        play(&self.program, self.meanwhile);
        Some(question.default)
    }
}

fn interrupted_by(meanwhile: &'static str) -> (Arc<Interrupted>, Interpreter) {
    let program = Program::new();
    program.write("duel.rules", "game duel \"Duel\"\nsheet hero { power: 0.. = 3\n dice: 1.. = 9 }\ncommand strike { keep: flag }\n\
        fn strike(who, args) { let total = pool(who.dice, 6).sum(); if ask(\"keep\", \"Keep?\", [true, false], true) { who.power -= 1; } #{total: total} }");
    play(&program, "load duel.rules; new duel Hob");
    let builder = Interpreter::builder().files(spellwright::Disk).campaign(folder(&program), "default").unwrap();
    let player = Arc::new(Interrupted { program, meanwhile, seen: Mutex::default() });
    (player.clone(), builder.player(player).build())
}

#[test]
fn an_open_question_blocks_nobody_and_is_not_asked_again() {
    let (player, mut table) = interrupted_by("edit Hob +10power");
    let struck = json(&mut table, "strike");
    assert_eq!(serde_json::to_value(&*player.seen.lock().unwrap()).unwrap(), serde_json::json!([struck["dice"]]));
    assert_eq!(power(&player.program), 12);
}

#[test]
fn dice_that_were_seen_are_never_swapped_for_others() {
    let (player, mut table) = interrupted_by("edit Hob +1dice");
    assert!(table.run("strike").unwrap_err().to_string().contains("another terminal changed"));
    assert_eq!((player.seen.lock().unwrap().len(), power(&player.program)), (1, 3));
    play(&player.program, "edit Hob +1power");
}

#[test]
fn dice_that_were_shown_before_a_cancel_never_come_again() {
    struct Cancelling(Mutex<Vec<Throw>>);
    impl Player for Cancelling {
        fn choose(&self, question: &Question<'_>) -> Option<usize> {
            self.0.lock().unwrap().extend_from_slice(question.dice);
            None
        }
    }
    let player = Arc::new(Cancelling(Mutex::default()));
    let mut table = Interpreter::builder().seed(1).player(player.clone()).build();
    json(&mut table, "edit frog power=20");
    (0..2).for_each(|_| assert!(table.run("cast frog conjuration +17pd").is_err()));
    let (shown, next) = (player.0.lock().unwrap(), json(&mut table, "20d6")["dice"][0]["faces"].take());
    assert_ne!(shown[0].faces, shown[1].faces);
    assert!(shown.iter().all(|throw| serde_json::to_value(&throw.faces).unwrap() != next));
}
