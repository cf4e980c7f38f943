//! Completion, hints and highlighting, as the library gives them.

use spellwright::{Hint, Interpreter, Part};

use crate::support::{Program, interpreter, json};

fn with_hob() -> Interpreter {
    let mut interpreter = interpreter();
    interpreter.load_text("bog", "table \"Wild Magic\" {\n- sparks\n}\ntable \"Wyrm's, Nest\" {\n- eggs\n}").unwrap();
    interpreter.load_text("swamp", "extends frog\narcanum Chronomancy { magnitude: size }").unwrap();
    interpreter.run("new frog npc \"Old Heron\"; new frog Hob arcana=conjuration,evocation path=fool").unwrap();
    interpreter
}

/// Each line that Tab could make.
fn completed(interpreter: &Interpreter, typed: &str) -> Vec<String> {
    let completions = interpreter.complete(typed);
    let kept = &typed[..completions.start];
    completions.candidates.iter().map(|candidate| format!("{kept}{}", candidate.replacement)).collect()
}

#[test]
fn each_kind_of_name_is_completed() {
    let interpreter = with_hob();
    for (typed, expected) in [
        ("simu", "simulate "),
        ("next-s", "next-scene "),
        ("use fr", "use frog "),
        ("cast CHR", "cast chronomancy "),
        ("cast frog chr", "cast frog chronomancy "),
        ("cast evocation hatl", "cast evocation hatless "),
        ("cast evocation siz", "cast evocation size="),
        ("cast evocation size= ho", "cast evocation size= horse "),
        ("cast evocation hors", "cast evocation horse "),
        ("cast evocation +2p", "cast evocation +2pd "),
        ("cast evocation target=", "cast evocation target=Hob "),
        ("cast evocation \"a; b\" rol", "cast evocation \"a; b\" rolled "),
        ("cast evocation as o", "cast evocation as Old-Heron "),
        ("new Pip arcana=evocation,chr", "new Pip arcana=evocation,chronomancy"),
        ("new Pip rand", "new Pip random "),
        ("new np", "new npc "),
        ("edit Hob +1pow", "edit Hob +1power "),
        ("edit scene spot", "edit scene spotlight="),
        ("sheet old h", "sheet Old-Heron "),
        ("delete \"Ol", "delete \"Old Heron\" "),
        ("set cantrips=w", "set cantrips=words "),
        ("table wildm", "table wild-magic "),
        ("table wild ma", "table wild-magic "),
        ("table wyrm", "table \"Wyrm's, Nest\" "),
        ("table wild magic dr", "table wild magic draws="),
        ("export table wild-m", "export table wild-magic "),
        ("export table wild-magic fo", "export table wild-magic foundry "),
        ("show arcanum chr", "show arcanum chronomancy "),
        ("list arc", "list arcanum "),
        ("help coop", "help cooperate "),
        ("dice m", "dice manual "),
        ("unload sw", "unload swamp "),
        ("d6;\u{3000}cast chr", "d6;\u{3000}cast chronomancy "),
        ("use none; use frog; cast chr", "use none; use frog; cast chronomancy "),
        ("odds trigger; cast chr", "odds trigger; cast chronomancy "),
        ("odds cast evocation|chr", "odds cast evocation|chronomancy "),
        ("odds cast evocation +0..3p", "odds cast evocation +0..3pd "),
        ("simulate 100 cast chr", "simulate 100 cast chronomancy "),
        ("odds 2d6 ti", "odds 2d6 times "),
        ("odds cast evocation for met, pote", "odds cast evocation for met, potency"),
        ("odds cast evocation until who.po", "odds cast evocation until who.power"),
        ("compare cast evocation for met without sw", "compare cast evocation for met without swamp "),
        ("Ho", "Hob "),
        ("Hob cast chr", "Hob cast chronomancy "),
        ("Old Heron misf", "Old Heron misfortune "),
        ("trigger Ho", "trigger Hob "),
        ("rest every", "rest everyone "),
        ("roll wild-m", "roll wild-magic "),
        ("rename Ol", "rename Old-Heron "),
        ("secret cast chr", "secret cast chronomancy "),
        ("alias zap = cast chr", "alias zap = cast chronomancy "),
    ] {
        assert_eq!(completed(&interpreter, typed), [expected], "{typed}");
    }
}

#[test]
fn nothing_is_offered_where_it_would_be_wrong() {
    let interpreter = with_hob();
    for typed in
        ["cast evocation hatless hatl", "cast evocation \"a hatl", "d6 # cas", "odds unloa", "2d6 fo", "odds d6 rol"]
    {
        assert_eq!(completed(&interpreter, typed), [""; 0], "{typed}");
    }
}

#[test]
fn paths_are_completed_and_quoted() {
    let (program, interpreter) = (Program::new(), interpreter());
    for name in ["bog.rules", "big bog/deep.rules", ".hidden", "bad\x1b[2Jname"] {
        _ = std::fs::create_dir(program.folder.path().join("big bog"));
        _ = std::fs::write(program.folder.path().join(name), "");
    }
    let folder = program.folder.path().display();
    assert_eq!(
        completed(&interpreter, &format!("load {folder}/")),
        [format!("load \"{folder}/big bog/"), format!("load {folder}/bog.rules ")]
    );
    assert_eq!(
        completed(&interpreter, &format!("odds d6 -o \"{folder}/big bog/")),
        [format!("odds d6 -o \"{folder}/big bog/deep.rules\" ")]
    );
    assert_eq!(completed(&Interpreter::builder().build(), &format!("load {folder}/")), [""; 0]);
}

#[test]
fn hints_say_what_is_left() {
    let interpreter = with_hob();
    for (typed, expected) in [
        ("counter ", "ARCANUM AGAINST [pd=N] [silent] [still] [hatless] [as NAME] [rolled FACE…]"),
        ("counter evocation 9 still +1pd", "[silent] [hatless] [as NAME] [rolled FACE…]"),
        ("cast evocation pd=", "a whole number, 0 or more: Power Dice to spend"),
        ("cast evocation size=h", "horse | human"),
        ("table wild magic repeats ", "[+N] [draws=N] [flip] [at=KEY] [rolled FACE…]"),
        ("simulate ", "N COMMAND"),
        ("odds 2d6 times 3 ", "[for EXPR, …] [-o FILE]"),
        ("d6; load ", "PATH"),
        ("use none; disrupt ", "frog [as NAME] [rolled FACE…]"),
    ] {
        assert_eq!(interpreter.hint(typed), Some(Hint::Advice(expected.to_owned())), "{typed}");
    }
    assert_eq!(interpreter.hint("cast Chrono"), Some(Hint::Ending("mancy ".to_owned())));
    assert_eq!([interpreter.hint(""), interpreter.hint("cast evocation \"a go")], [None, None]);
}

#[test]
fn each_word_is_highlighted_by_what_it_does() {
    use Part::*;
    let interpreter = with_hob();
    let parts = |line: &'static str| -> Vec<_> {
        interpreter.highlight(line).into_iter().map(|highlight| (&line[highlight.range], highlight.part)).collect()
    };
    assert_eq!(
        parts("odds cast evocation size=dog +0..3pd for met # why"),
        [
            ("odds", Verb),
            ("cast", Verb),
            ("evocation", Name),
            ("size", Parameter),
            ("dog", Name),
            ("+0..3", Number),
            ("pd", Parameter),
            ("for", Keyword),
            ("# why", Comment),
        ]
    );
    assert_eq!(
        parts("2d6 + 1; cats; d4 as Hbo "),
        [("2d6 + 1", Number), ("cats", Mistake), ("d4", Number), ("as", Keyword), ("Hbo", Mistake)]
    );
    assert_eq!(parts("cast evoc"), [("cast", Verb)]);
    assert_eq!(parts("cast \"a go"), [("cast", Verb), ("\"a go", Text)]);
    assert!(parts("new Pip random; trigger as Pip ").iter().all(|(_, part)| *part != Mistake));
}

#[test]
fn no_part_of_any_line_panics_rolls_or_changes_anything() {
    let (mut assisted, mut untouched) = (with_hob(), with_hob());
    for line in [
        "odds cast frog “a 蛙” arcanum = evocation|conjuration +0..99999999999999999999pd for sum(met), who.power",
        "new frog npc \"Ä\\\"b\" slots+=1,, |=\u{a0}as as rolled 6 / ... # \u{1b}[2J;",
        "alias é=table wild magic at=\"x,y\" -o -o \"; edit ; edit İ\u{200b}=; sheet a\tb\nc",
        "simulate simulate odds compare \"cast evocation\" times until for without",
    ] {
        for (end, _) in line.char_indices().chain([(line.len(), ' ')]) {
            let typed = &line[..end];
            assert!(typed.is_char_boundary(assisted.complete(typed).start));
            assisted.hint(typed);
            let mut done = 0;
            for highlight in assisted.highlight(typed) {
                assert!(done <= highlight.range.start && typed.get(highlight.range.clone()).is_some(), "{typed}");
                done = highlight.range.end;
            }
        }
    }
    for line in ["20d100", "sheet", "party"] {
        assert_eq!(json(&mut assisted, line), json(&mut untouched, line));
    }
}

#[test]
fn a_broken_file_keeps_its_last_names_and_is_reported_by_the_next_line_only() {
    let (program, mut interpreter) = (Program::new(), interpreter());
    interpreter.load(program.write("bog.rules", "table quagmire {\n- mud\n}")).unwrap();
    program.write("bog.rules", "table {");
    assert_eq!(completed(&interpreter, "table quag"), ["table quagmire "]);
    assert!(interpreter.take_notices().is_empty());
    interpreter.run("d6").unwrap();
    assert_eq!(interpreter.take_notices().len(), 2);
    program.write("bog.rules", "table quaggy {\n- mud\n}");
    assert_eq!(completed(&interpreter, "table quag"), ["table quaggy "]);
}

#[test]
fn large_homebrew_is_completed() {
    let mut interpreter = interpreter();
    let tables: String = (0..10_000).map(|number| format!("table zone{number} {{\n- mud\n}}\n")).collect();
    let entries: String = (0..1_000).map(|number| format!("arcanum Zap{number} {{ magnitude: size }}\n")).collect();
    interpreter.load_text("zones", &tables).unwrap();
    interpreter.load_text("zaps", &format!("extends frog\n{entries}")).unwrap();
    assert_eq!(interpreter.complete("table zone").candidates.len(), 10_000);
    assert_eq!(completed(&interpreter, "table zone9999"), ["table zone9999 "]);
    assert_eq!(interpreter.complete("cast frog zap99").candidates.len(), 11);
}

#[test]
fn the_actors_own_entries_come_first() {
    let mut interpreter = with_hob();
    interpreter.run("new Pip arcana=simulation,domination").unwrap();
    let labels =
        |typed| interpreter.complete(typed).candidates.into_iter().map(|candidate| candidate.label).collect::<Vec<_>>();
    assert_eq!(labels("cast ")[..3], ["domination", "simulation", "abjuration"]);
    assert_eq!(labels("Hob cast ")[..3], ["conjuration", "evocation", "abjuration"]);
}

#[test]
fn assistance_reads_a_line_as_running_does() {
    let mut interpreter = with_hob();
    interpreter.run("alias a0 = cast evocation as Hob").unwrap();
    (1..40).for_each(|depth| drop(interpreter.run(&format!("alias a{depth} = a{}", depth - 1)).unwrap()));
    assert_eq!(completed(&interpreter, "a39 hatl"), ["a39 hatless "]);
    let parts = |line: &'static str| -> Vec<_> {
        interpreter.highlight(line).into_iter().map(|highlight| (&line[highlight.range], highlight.part)).collect()
    };
    assert_eq!(parts("a39 goose slient "), [("a39", Part::Verb), ("goose", Part::Text), ("slient", Part::Mistake)]);
    assert_eq!(
        parts("Hob misfortune singed "),
        [("Hob", Part::Name), ("misfortune", Part::Verb), ("singed", Part::Text)]
    );
    assert!(parts("trigger rolled AS 10H ").iter().all(|(word, part)| *part != Part::Mistake && *word != "AS"));
}
