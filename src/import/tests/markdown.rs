use super::{check, convert};

const TREES: &str = "table Trees d4 {\n  1: Ash\n  2: Elm\n  3: Oak\n  4: Yew\n}\n";

#[test]
fn every_layout_gives_the_same_table() {
    for layout in [
        "| d4 | Tree |\n|--|--|\n| **1** | *Ash* |\n| 2 | [Elm](elm.md) |\n| 3 | [[Quercus\\|Oak]] |\n| 4 | Yew |",
        "Tree | d4\n--|--\nAsh | 1\nElm | 2\nOak | 3\nYew | 4",
        "|d4|Tree|d4|Tree|\n|-|-|-|-|\n|1|Ash|3|Oak|\n|2|Elm|4|Yew|",
        "|d4|Tree|d4|Tree|\n|-|-|-|-|\n|1|Ash|2|Elm|\n|3|Oak|4|Yew|",
        "|d4|1|2|3|4|\n|-|-|-|-|-|\n|Tree|Ash|Elm|Oak|Yew|",
        "|1|2|3|4|\n|-|-|-|-|\n|Ash|Elm|Oak|Yew|",
        "|1|Ash|\n|-|-|\n|2|Elm|\n|3|Oak|\n|4|Yew|",
        "|d4|Tree|\n|-|\n|1|Ash|\n|2|Elm|\n\n|3|Oak|\n|4|Yew|",
        "> |d4|Tree|\n> |-|-|\n> |1|Ash|\n> |2|Elm|\n> |3|Oak|\n> |4|Yew|",
        "|d4|\n|-|\n|Ash|\n|Elm|\n|Oak|\n|Yew|",
        "1. Ash\n2. Elm\n3. Oak\n4. Yew",
        "1. Ash\n1. Elm\n1. Oak\n1. Yew",
        "- **1:** Ash\n- **2:** Elm\n- **3:** Oak\n- **4:** Yew",
    ] {
        check("a.md", &format!("# Trees\n\n{layout}\n"), TREES, &[]);
    }
    check("a.md", "**Trees (d4)**\n\n- Ash\n- Elm\n- Oak\n- Yew\n", TREES, &[]);
}

#[test]
fn a_list_may_have_ranges_and_wrapped_items() {
    check(
        "a.md",
        "## 1d6 Skies\n1. Clear\n   and cold\n2-5. Grey\n6. Hail\n",
        "table Skies d6 {\n  1: Clear and cold\n  2-5: Grey\n  6: Hail\n}\n",
        &[],
    );
}

#[test]
fn pipes_braces_and_stars_stay_text() {
    check(
        "a.md",
        "|d4|Sign|\n|-|-|\n|1|left\\|right|\n|2|{red|blue} flag|\n|3|up|down|\n|4|d6*10<br>d4*5 <who>|\n",
        "table a d4 {\n  1: left\\|right\n  2: \\{red\\|blue\\} flag\n  3: up\\|down\n  4: d6*10\\nd4*5 <who>\n}\n",
        &["line 5: this row has more cells than the header; the rest were joined to its last cell"],
    );
}

#[test]
fn several_results_become_columns() {
    check(
        "a.md",
        "|d2|Job|Day's pay|job|\n|-|-|-|-|\n|1|Cook|d6p|x|\n|2|Page|\n",
        "table a d2 columns Job, \"Day's pay\", \"job 2\" {\n  1: Cook | d6p | x\n  2: Page |  |\n}\n",
        &[],
    );
}

#[test]
fn tables_that_share_a_heading_get_fuller_names() {
    let list = "1. a\n2. b\n";
    let pair = "|d2|Given|d2|Family|\n|-|-|-|-|\n|1|a|1|b|\n|2|c|2|d|\n";
    let text = format!("# Coast\n## Wind\n{list}# Hills\n## Wind\n{list}# Names\n{pair}");
    assert_eq!(convert("a.md", &text).unwrap().tables, ["Coast Wind", "Hills Wind", "Names Given", "Names Family"]);
}

#[test]
fn block_ids_name_tables_and_link_them() {
    check(
        "Zoo.md",
        "|dice: 1d2|Pen|\n|-|-|\n|1|`dice: 1d4` `dice: [[Zoo#^beast]]`|\n|2|`dice: [[Farm#^beast]]`|\n^pen\n\n- yak\n\n^beast\n",
        "table pen d2 {\n  1: {d4} {table beast}\n  2: [[Farm#^beast]]\n}\n\ntable beast {\n  - yak\n}\n",
        &["line 4: `[[Farm#^beast]]` refers to a table that is not in this file, so it stays as text"],
    );
}

#[test]
fn tables_without_rolls_are_listed() {
    check(
        "a.md",
        "# Gear\n|Item|Cost|\n|-|-|\n|Rope|2|\n# Ranks\n|Level|Title|\n|-|-|\n|1|Page|\n# Coin\n1. Heads\n2. Tails\n",
        "table Coin d2 {\n  1: Heads\n  2: Tails\n}\n",
        &[
            "line 2: passed over `Gear`: it has no rolls, such as `1` or `2-3`",
            "line 6: passed over `Ranks`: it has no rolls, such as `1` or `2-3`",
        ],
    );
}
