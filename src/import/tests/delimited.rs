use super::{ImportError, check, convert};

#[test]
fn every_dialect_gives_the_same_table() {
    for text in [
        "d6,Find\n1-5,\"Rope, wet\"\n6,'+1 sword\n",
        "d6;Find\n1–5;Rope, wet\n6;+1 sword",
        "Min;Max;Find\n1;5;Rope, wet\n6;;+1 sword",
        "sep=;\nd6;Find\n1-5;Rope, wet\n6;+1 sword",
        "1-5\tRope, wet\n6\t+1 sword\n",
        "01-05|Rope, wet\n06|+1 sword\n",
        "Loot;;\n;;\nRoll;Find;\n1-5;Rope, wet;\n;;\n6;+1 sword;\n",
        ";Find;d6\n;Rope, wet;1-5\n;+1 sword;6\n",
        "d6;1-5;6\nFind;Rope, wet;+1 sword\n",
        "d6;Find\n1-5;Rope, wet\nd6;Find\n6;+1 sword\n",
    ] {
        check("Loot.csv", text, "table Loot d6 {\n  1-5: Rope, wet\n  6: +1 sword\n}\n", &[]);
    }
}

#[test]
fn stacked_tables_keep_their_titles() {
    let text = "Birds,\nd2,Kind\n1,Owl\n2,Jay\n,\nFish,\nd2,Kind\n1,Eel\n2,Cod\n";
    assert_eq!(convert("a.csv", text).unwrap().tables, ["Birds", "Fish"]);
}

#[test]
fn rows_without_rolls_are_even_or_weighted() {
    check("a.csv", "Name\nAsh\nElm, old\nOak\n", "table a {\n  - Ash\n  - Elm, old\n  - Oak\n}\n", &[]);
    check(
        "a.csv",
        "Tree,Weight\nAsh,3\nElm,1\n",
        "table a {\n  3x: Ash\n  - Elm\n}\n",
        &["line 1: the column `Weight` was read as how likely each row is"],
    );
}

#[test]
fn a_first_row_that_may_be_a_header_is_noted() {
    check(
        "a.csv",
        "Ash\nElm\n",
        "table a {\n  - Ash\n  - Elm\n}\n",
        &["line 1: `Ash` was read as a row; if it is a header, change it to `Result`"],
    );
}

#[test]
fn a_list_may_have_a_title_over_its_header() {
    check("a.csv", "# Saved: today\nTrees\nName\nAsh\n", "table Trees \"# Saved: today\" {\n  - Ash\n}\n", &[]);
}

#[test]
fn a_range_that_became_a_date_is_noted() {
    check(
        "a.csv",
        "d3,Tree\n2-Jan,Ash\n3,Elm\n",
        "table a d3 gaps {\n  never: 2-Jan Ash\n  3: Elm\n}\n",
        &[
            "line 2: `2-Jan Ash` in `a` has no readable roll, so it is listed but never rolled",
            "line 3: `a` has a gap: no row covers 1-2, so rolling that is an error",
        ],
    );
}

#[test]
fn an_unclosed_quote_does_not_swallow_rows() {
    let error = convert("a.csv", "d2,Cry\n\n1,\"Help\n2,Run\n");
    assert_eq!(error, Err(ImportError::UnclosedQuote { line: 3 }));
}
