use serde_json::json;

use super::{NEW_HOB, failure, folder, play, power, with_hob};
use crate::support::{Program, interpreter, json};

#[test]
fn a_cast_is_saved_undone_and_redone_across_runs() {
    let program = with_hob();
    play(&program, "cast frog conjuration +2pd as Hob");
    assert_eq!(power(&program), 1);
    play(&program, "roll d6");
    assert_eq!(play(&program, "undo")["changes"][0], json!({"who": "Hob", "field": "power", "from": 1, "to": 3}));
    assert_eq!(power(&program), 3);
    play(&program, "redo");
    assert_eq!(power(&program), 1);
    play(&program, "undo; edit Hob power=7");
    assert!(failure(&program, &["redo"]).contains("nothing to redo"));
    assert!(failure(&program, &["edit Hob power=8; undo"]).contains("cannot follow a change"));
    assert_eq!(power(&program), 7);
    assert_eq!(play(&program, "undo; undo")["text"][1], "Hob is gone.");
    assert!(failure(&program, &["undo"]).contains("nothing to undo"));
}

#[test]
fn a_deleted_character_comes_back_whole_and_in_place() {
    let program = with_hob();
    play(&program, "new npc Ash; new npc Zed; edit Ash slots=4");
    play(&program, "delete Ash");
    play(&program, "undo");
    assert_eq!(play(&program, "party")["facts"]["names"], json!(["Hob", "Ash", "Zed"]));
    assert_eq!(play(&program, "sheet Ash")["facts"]["slots"], 4);
}

#[test]
fn the_stand_in_is_undone_in_its_own_run_and_never_saved() {
    let program = with_hob();
    let lines = "as nobody\nedit power=9; edit scene misfortunes=2\nedit power=5\nundo\nundo\nredo\nredo\n";
    let output = program.pipe(&[], lines).output;
    let changes: Vec<_> = output.lines().filter(|line| line.contains('→')).skip(3).collect();
    let (undone, redone) = ("scene: misfortunes 2 → 0", "scene: misfortunes 0 → 2");
    assert_eq!(changes, ["power 5 → 9", undone, "power 9 → 3", redone, "power 3 → 9", "power 9 → 5"]);
    assert_eq!(play(&program, "sheet")["facts"]["power"], 3);
    assert_eq!(
        play(&program, "undo")["changes"],
        json!([{"who": "scene", "field": "misfortunes", "from": 2, "to": 0}])
    );
}

#[test]
fn lines_that_only_read_write_nothing() {
    let program = Program::new();
    let ran = program.pipe(&[], "help\nodds cast frog conjuration\nsheet frog scene\njournal\ncampaigns\n");
    assert_eq!((ran.status, folder(&program).exists()), (0, false));
}

#[test]
fn the_journal_has_each_line_with_its_dice_and_becomes_markdown() {
    let program = Program::new();
    program.pipe(&[], "2d6 rolled 3 4\nnonsense\nhelp\nnote A *heron*; tall # and grey\n");
    let entries = &play(&program, "journal")["facts"]["entries"];
    assert_eq!(entries.as_array().unwrap().len(), 2);
    assert_eq!(entries[0]["results"][0]["dice"][0]["faces"], json!([3, 4]));
    assert!(entries[0]["time"].as_str().unwrap().ends_with('Z'));
    assert_eq!(play(&program, "journal 1")["facts"]["entries"][0]["note"], "A *heron*; tall # and grey");
    play(&program, "journal -o log.md");
    let markdown = std::fs::read_to_string(program.folder.path().join("log.md")).unwrap();
    assert!(markdown.contains("2d6: 3 4 = 7") && markdown.contains(r"A \*heron\*; tall \# and grey"), "{markdown}");
}

#[test]
fn without_a_file_the_latest_lines_are_kept_in_memory() {
    let table = &mut interpreter();
    json(table, NEW_HOB);
    (0..3_500).for_each(|_| _ = table.run("edit Hob +1power").unwrap());
    assert_eq!((0..2_000).take_while(|_| table.run("undo").is_ok()).count(), 1_000);
    json(table, "redo");
    assert_eq!(json(table, "sheet")["facts"]["power"], 2_504);
    let entries = json(table, "journal all lines")["facts"]["entries"].as_array().unwrap().clone();
    assert!(entries.len() < 4_000 && entries.last().unwrap()["line"] == "redo");
}

#[test]
fn campaigns_are_apart_and_stay_in_their_folder() {
    let program = with_hob();
    assert_eq!(program.run(&["--campaign", "Monday Night", "new frog npc Ash"]).status, 0);
    assert!(program.run(&["--campaign", "monday-night", "party"]).output.contains("Ash"));
    assert_eq!(play(&program, "party")["facts"]["names"], json!(["Hob"]));
    assert_eq!(play(&program, "campaigns")["facts"]["names"], json!(["default", "Monday Night"]));
    for name in ["../out", "a/b", "a\\b", "..", "", "c:"] {
        assert_eq!(program.run(&["--campaign", name, "d6"]).status, 2, "{name}");
    }
}

#[test]
fn a_line_goes_to_another_campaign_and_later_runs_stay_there() {
    let program = with_hob();
    program.write("bog.rules", "table bog {\n- mud\n}");
    play(&program, "load bog.rules");
    let ran =
        program.pipe(&[], "campaign Monday Night\nnew frog npc Ash\ntable bog\ncampaign a/b\nd6; campaign default\n");
    assert!(ran.output.starts_with("Campaign: Monday Night, which is new.\n"), "{}", ran.output);
    for error in ["no table called `bog`", "cannot be a campaign's name", "a line of its own"] {
        assert!(ran.errors.contains(error), "{}", ran.errors);
    }
    assert_eq!(play(&program, "party")["facts"]["names"], json!(["Ash"]));
    assert!(program.run(&["--campaign", "default", "party"]).output.contains("Hob"));
    assert_eq!(play(&program, "campaign")["facts"], json!({"name": "Monday Night", "new": false}));
    assert!(program.run(&["campaign mondy-night"]).output.contains("Did you mean `campaign Monday Night`?"));
    assert_eq!(program.run(&["campaign", "default"]).output, "Campaign: default, with 1 character.\n");
    assert_eq!(play(&program, "table bog")["facts"]["text"], "mud");
}

#[test]
fn a_campaign_that_cannot_be_opened_is_not_gone_to() {
    let program = with_hob();
    program.write("home/campaigns/torn.db", "x".repeat(5_000));
    assert!(failure(&program, &["campaign torn"]).contains("is damaged"));
    assert_eq!(power(&program), 3);
}
