//! Books, charts and exported tables.

use spellwright::{Interpreter, Report};

use crate::support::{Program, facts, interpreter, with_rules};

const SMALL: &str = r#"game small "A <b>Small</b> Game"
credit "By *nobody* & co."
setting luck: 0..3 = 1 "Extra pips"
kind charm { cost: 0.., text: text }
charm Spark { cost: 2, text: "<script>alert(1)</script> [a](b) lights a fire." }
command flick "Flick a spark" { boost: 0..2 = 0 "More pips" }
fn flick(who, args) { #{ total: roll("d2") + args.boost } }
table loot d4 {
  1-3: =SUM(A1) | <i>copper</i>
  4: [[1d6]] @UUID[x]
}
chart "Flicks": odds flick boost=0..1 for total
"#;

fn contents(interpreter: &mut Interpreter, line: &str) -> String {
    let Report::Export(export) = interpreter.run(line).unwrap().remove(0) else { panic!("`{line}` exports nothing") };
    export.contents()
}

#[test]
fn a_book_has_every_part() {
    let mut interpreter = with_rules(SMALL);
    interpreter.load_text("house.rules", "extends small\nset luck = 2").unwrap();
    let book = contents(&mut interpreter, "book small -o small.md");
    let (before, picture) = book.split_once("data:image/svg+xml,").unwrap();
    insta::assert_snapshot!(format!("{before}…{}", &picture[picture.find(')').unwrap()..]));
}

#[test]
fn users_text_stays_text() {
    let mut interpreter = with_rules(SMALL);
    let html = contents(&mut interpreter, "book small -o small.html");
    assert!(
        html.contains("&lt;script&gt;")
            && html.contains("<svg")
            && ["<script", "<b>", "<i>", "src=", "<link"].iter().all(|markup| !html.contains(markup))
    );
    let events: Vec<_> =
        pulldown_cmark::Parser::new_ext(&contents(&mut interpreter, "book small"), pulldown_cmark::Options::all())
            .map(|event| format!("{event:?}"))
            .collect();
    assert!(!events.iter().any(|event| {
        ["Html", "InlineHtml", "Start(Link", "Start(Emphasis"].iter().any(|markup| event.starts_with(markup))
    }));
    assert_eq!(
        contents(&mut interpreter, "export table small loot csv"),
        "1d4,Result\n1-3,'=SUM(A1) | <i>copper</i>\n4,[[1d6]] @UUID[x]\n"
    );
    let foundry = contents(&mut interpreter, "export table small loot foundry");
    assert!(["<i>", "[[1", "@UUID"].iter().all(|markup| !foundry.contains(markup)), "{foundry}");
    assert!(contents(&mut interpreter, "odds table small loot for text -o a.svg").contains("&lt;i&gt;"));
}

#[test]
fn every_game_makes_a_book_with_charts() {
    for game in facts(&mut interpreter(), "list games")["names"].as_array().unwrap() {
        let mut interpreter = interpreter();
        assert!(
            contents(&mut interpreter, &format!("book {} -o a.html", game.as_str().unwrap())).contains("<svg"),
            "{game}"
        );
        assert!(interpreter.take_notices().is_empty(), "{game}");
    }
}

#[test]
fn a_file_is_replaced_only_when_asked() {
    let program = Program::new();
    let path = program.write("dice.svg", "mine");
    assert_eq!(
        (program.run(&["odds 2d6 -o dice.svg"]).status, std::fs::read_to_string(&path).unwrap()),
        (1, "mine".to_owned())
    );
    assert_eq!(program.run(&["odds", "2d6", "-o", "dice.svg", "overwrite"]).output, "Wrote dice.svg.\n");
    assert_eq!(std::fs::read_to_string(&path).unwrap().matches("rx=").count(), 11);
}

#[test]
fn a_book_has_the_tables_of_no_game_and_is_printed_without_pictures() {
    let mut interpreter = with_rules(SMALL);
    interpreter.load_text("bog.rules", "table quagmire {\n- knee deep\n}").unwrap();
    let printed = contents(&mut interpreter, "book small");
    assert!(printed.contains("knee deep") && printed.contains("### Flicks") && !printed.contains("data:"), "{printed}");
    assert!(contents(&mut interpreter, "book").starts_with("# Tables\n\n## Your tables\n\n### quagmire"));
}
