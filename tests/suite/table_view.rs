//! What `sheet` and `party` show, and how records, changes and secrets are put into words.

use serde_json::json;
use spellwright::{Interpreter, Layout, Report};

use crate::support::{Program, facts, failure, interpreter, with_rules};

const RULES: &str = r#"
game g
record effect { what: blessed | asleep, rounds: 0.., stamp: number = 0
  fn summary() { `${this.what} for ${counted(this.rounds, "round")}` } }
record item { what: text, slots: 0..9 = 1, cursed: flag }
sheet creature {
  hp: 0..20 = 10
  effects: list of effect
  secret plan: text = ""
  fn summary() { `${this.hp} hp` + if this.plan == "" { "" } else { `, means to ${this.plan}` } }
}
sheet mule { load: 0..9 = 0, tired: flag, colour: text = "", bags: list of item = [], secret debt: number = 0 }
command bless {}
fn bless(who, args) { who.effects.push(#{ what: "blessed", rounds: 2 }); }
command scheme { what: text }
fn scheme(who, args) { who.plan = args.what; #{ plan: who.plan } }
command stamp {}
fn stamp(who, args) { who.effects[0].stamp += 1; }
command pack {}
fn pack(who, args) { who.bags += [#{ what: "rope" }, #{ what: pick(["axe", "idol"]), slots: 2, cursed: true }]; }
"#;

/// The line's text, with each run of spaces as one.
#[track_caller]
fn text(interpreter: &mut Interpreter, line: &str) -> String {
    let reports = interpreter.run(line).unwrap_or_else(|problem| panic!("`{line}` failed: {problem}"));
    let text: String = reports.iter().map(|report| report.to_text(Layout::default())).collect();
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("\n")
}

fn table() -> Interpreter {
    let mut table = with_rules(RULES);
    table.run("new g mule Ned colour=grey debt=7; new g creature Mo").unwrap();
    table
}

#[test]
fn party_shows_each_summary_or_else_what_has_changed() {
    let mut table = table();
    table.run("edit Mo hp=4; edit Ned load=3 tired; Ned pack rolled 1").unwrap();
    let expected = json!(["load 3; tired; bags rope, axe (slots 2, cursed)", "4 hp"]);
    assert_eq!(facts(&mut table, "party")["summaries"], expected);
    assert!(text(&mut table, "party").ends_with("Mo (acting) g creature 4 hp"));
}

#[test]
fn a_sheet_shows_bounds_and_records_in_words() {
    let mut table = table();
    table.run("bless; bless").unwrap();
    let expected = "Mo, g creature\nhp 10 (0 to 20)\neffects blessed for 2 rounds\nblessed for 2 rounds\nplan (secret)";
    assert_eq!(text(&mut table, "sheet"), expected);
}

#[test]
fn changes_are_in_words_and_bookkeeping_is_left_out() {
    let mut table = table();
    assert_eq!(text(&mut table, "bless"), "Mo: effects gains blessed for 2 rounds");
    assert_eq!(text(&mut table, "stamp"), "");
    assert_eq!(facts(&mut table, "sheet")["effects"][0]["stamp"], json!(1));
    assert!(text(&mut table, "undo 2").ends_with("\nMo: effects loses blessed for 2 rounds"));
    assert_eq!(text(&mut table, "Ned pack rolled 2"), "idol (2 of 2)\nNed: bags gains rope, idol (slots 2, cursed)");
}

#[test]
fn a_layer_builds_on_a_summary() {
    let mut table = table();
    let layer =
        "extends g\nchange sheet creature { mana: number = 3\n fn summary() { `${previous()}, ${this.mana} mana` } }";
    table.load_text("more.rules", layer).unwrap();
    assert_eq!(facts(&mut table, "party")["summaries"][1], json!("10 hp, 3 mana"));
}

#[test]
fn a_summary_that_fails_loses_no_line() {
    for (body, words) in [
        ("`${this.hp / 0}`", "divides by zero"),
        ("`${roll(\"d6\")}`", "a summary can only look"),
        ("this.hp -= 1; \"\"", "a summary can only look"),
        ("let hp = this.hp;", "to give text"),
    ] {
        let mut table = with_rules(&format!("game g\nsheet s {{ hp: number = 5\n fn summary() {{ {body} }} }}"));
        table.run("new g Al hp=4; new g Bo").unwrap();
        let summaries = facts(&mut table, "party")["summaries"].take();
        let notices = table.take_notices();
        assert_eq!(summaries, json!(["hp 4", ""]), "{body}");
        assert!(matches!(&notices[..], [notice] if notice.to_string().contains(words)), "{body}: {notices:?}");
    }
}

#[test]
fn a_misplaced_summary_or_secret_is_refused() {
    let cases = [
        ("sheet s { hp: number = 1\n fn summary() { this.hpp } }", "did you mean `hp`"),
        ("sheet s { fn summary(who) { 1 } }", "takes no parameters"),
        ("sheet s { fn sumary() { 1 } }", "`fn summary()`"),
        ("kind k { fn summary() { 1 } }", "cannot be inside a kind"),
        ("record r { secret n: number }", "can be secret"),
    ];
    for (declaration, words) in cases {
        let problem = interpreter().load_text("g.rules", &format!("game g\n{declaration}")).unwrap_err();
        assert!(problem.to_string().contains(words), "{problem}");
    }
    let mut named = with_rules("game g\nsheet s { secret: text = \"plain\" }");
    assert_eq!(facts(&mut named, "new g Al")["secret"], json!("plain"));
}

#[test]
fn secrets_reach_the_gm_and_no_file_for_players() {
    let program = Program::new();
    program.write("g.rules", RULES);
    program.write("h.rules", "extends g\nchange sheet creature { plan: text = \"\" \"Kept secret\" }");
    let lines = "load g.rules\nload h.rules\nnew g creature Mo plan=sulk\nedit Mo plan=betray\nscheme sulk; scheme betray\nbless\nparty\n\
        sheet Mo -o mo.md\nparty -o party.html\nexport journal -o recap.md\nparty gm -o gm.md";
    let ran = program.pipe(&[], lines);
    assert!(ran.output.contains("sulk → betray (secret)") && ran.output.contains("means to betray"), "{}", ran.errors);
    let read = |name: &str| std::fs::read_to_string(program.folder.path().join(name)).unwrap();
    for name in ["mo.md", "party.html", "recap.md"] {
        let page = read(name);
        assert!(page.contains("blessed for 2 rounds"), "{page}");
        assert!(!page.contains("betray") && !page.contains("sulk"), "{page}");
    }
    assert!(read("gm.md").contains("means to betray"));
    assert!(!program.run(&["--json", "sheet", "Mo", "players"]).output.contains("betray"));
}

#[test]
fn any_character_has_notes() {
    let mut table = interpreter();
    table.run("new frog Mossy arcana=conjuration,evocation").unwrap();
    assert!(facts(&mut table, "sheet").get("notes").is_none());
    table.run("edit Mossy notes=\"owes Hob 5 flies, or 6\"; edit notes+=\"fears herons\"").unwrap();
    assert!(text(&mut table, "sheet").ends_with("notes owes Hob 5 flies, or 6\nfears herons"));
    table.run("edit notes-=\"fears herons\"").unwrap();
    assert_eq!(facts(&mut table, "sheet")["notes"], json!(["owes Hob 5 flies, or 6"]));
    // Stray text is a slip, and no note.
    assert!(failure(&mut with_rules("game g\nsheet s {}"), "new g Al \"oops\"").contains("oops"));
    let mut own = with_rules("game g\nsheet s { notes: 0..7 = 3 }");
    assert_eq!(facts(&mut own, "new g Al")["notes"], json!(3));
}

#[test]
fn a_misfortune_shows_in_the_party() {
    let mut table = interpreter();
    let lines = "new frog Mossy arcana=conjuration,evocation path=fool; misfortune Mossy singed; party";
    let Some(party @ Report::Page(_)) = table.run(lines).unwrap().pop() else { panic!("no page") };
    assert!(party.to_text(Layout::default()).contains("singed, in 1 of 3 slots"));
    assert!(!text(&mut table, "next-scene").contains("misfortunes loses"));
}
