use super::{check, convert};

#[test]
fn foundry_ranges_may_overlap() {
    check(
        "a.json",
        r#"{"name": "Lunch", "formula": "1d10", "results": [
            {"type": 0, "text": "bread", "weight": 1, "range": [1, 10]},
            {"type": 2, "text": "cheese", "rangeL": 8, "rangeH": 10}]}"#,
        "table Lunch d10 overlapping {\n  1-10: bread\n  8-10: cheese\n}\n",
        &["line 3: `Lunch` has an overlap: rolling 8-10 gives both `bread` and `cheese`"],
    );
}

#[test]
fn foundry_rich_text_becomes_plain() {
    check(
        "a.json",
        r#"{"name": "Pot", "formula": "1d66", "results": [{"name": "Stew", "range": [1, 66],
            "description": "<p>[[1d4]] @UUID[Item.x]{Eels} &amp; {salt}</p><p>[[/r 1d6]]</p>"}]}"#,
        "table Pot d(66) {\n  1-66: Stew\\n{d4} Eels & \\{salt\\}\\n1d6\n}\n",
        &[],
    );
}

#[test]
fn foundry_tables_roll_on_one_another() {
    check(
        "a.json",
        r#"[{"name": "Bag", "results": [{"name": "Gem", "documentUuid": "RollTable.g", "range": [1, 2]}]},
            {"_id": "g", "name": "Gems", "results": [{"text": "jet", "weight": 2}]},
            {"name": "Luck", "formula": "1d6+@luck", "results": [{"range": [1, 6]}]}]"#,
        "table Bag d2 {\n  1-2: {table Gems}\n}\n\ntable Gems {\n  2x: jet\n}\n",
        &["line 3: passed over `Luck`: its formula `1d6+@luck` is not a plain sum of dice"],
    );
}

#[test]
fn tracery_symbols_become_tables() {
    check(
        "a.json",
        r##"{"origin": "#gem.a.capitalize# \\#1 #Gem#ish #lost#", "gem": ["opal"], "Gem": ["big "]}"##,
        "table origin {\n  - {table gem | a | capitalize} #1 {table \"Gem 2\"}ish #lost#\n}\n\n\
         table gem {\n  - opal\n}\n\ntable \"Gem 2\" {\n  - big {table nothing}\n}\n\ntable nothing {\n  -\n}\n",
        &["line 1: `#lost#` refers to a table that is not in this file, so it stays as text"],
    );
}

#[test]
fn what_tables_cannot_do_is_refused() {
    for (rule, message) in [
        ("#[hero:#b#]b#", "`a` uses the Tracery action `[hero:#b#]`, but tables cannot remember a result"),
        ("#b.shout#", "`a` uses the unknown Tracery modifier `.shout`"),
        ("#b# and #a#", "a roll on `a` would never finish"),
    ] {
        let error = convert("a.json", &format!("{{\"b\": [\"x\", \"#b#\"],\n\"a\": [\"{rule}\"]}}")).unwrap_err();
        assert_eq!((error.to_string().as_str(), error.line()), (message, Some(2)));
    }
}
