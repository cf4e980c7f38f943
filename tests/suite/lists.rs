//! Searching a list in a script.

use serde_json::{Value, json};

use crate::support::{assert_near, exact, facts, with_rules};

const GAME: &str = r#"game g
kind colour {}
colour Red {}
colour Blue {}
sheet player {}
command seek {}
fn helper(item) { true }
fn red() { entry("colour", "Red") }
fn blue() { entry("colour", "Blue") }
"#;

fn found(search: &str) -> Value {
    let rules = format!("{GAME}fn seek(who, args) {{ helper([red(), blue()]); #{{ found: {search} }} }}");
    facts(&mut with_rules(&rules), "seek g")["found"].clone()
}

#[test]
fn text_is_sought_as_text_even_if_it_names_a_function() {
    for word in ["helper", "seek", "say", "is_empty", "two words"] {
        assert_eq!(found(&format!(r#"["", "a", "{word}"].index_of("{word}")"#)), 2, "{word}");
        assert_eq!(found(&format!(r#"["{word}", "a", "{word}"].index_of("{word}", 1)"#)), 2, "{word}");
        assert_eq!(found(&format!(r#"["", "a"].index_of("{word}")"#)), -1, "{word}");
    }
}

#[test]
fn a_search_finds_what_an_equals_sign_would() {
    let cases = [
        ("3 in [1, 2, 3]", json!(true)),
        ("3 in []", json!(false)),
        (r#"3 in ["3", true, (), [3], who]"#, json!(false)),
        ("[1.5, 2.0].index_of(2)", json!(1)),
        ("[7, 8, 7].index_of(7, -1)", json!(2)),
        ("[7, 8, 7].index_of(7, -9)", json!(0)),
        ("[7, 8, 7].index_of(7, 9)", json!(-1)),
        ("[7, 8, 9].index_of(|item| item > 7)", json!(1)),
        ("[(), red(), blue()].index_of(blue())", json!(2)),
        (r#"[red(), blue()].index_of("BLUE")"#, json!(1)),
        (r#"["green", "red"].index_of(red())"#, json!(1)),
        (r#""RED" in ["red"]"#, json!(false)),
        ("[scene, who].index_of(who)", json!(1)),
        ("{ const FACES = [1, 2]; FACES.contains(2) }", json!(true)),
    ];
    for (search, expected) in cases {
        assert_eq!(found(search), expected, "{search}");
    }
}

#[test]
fn a_search_among_rolls_has_exact_odds() {
    let rules = format!(
        r#"{GAME}fn seek(who, args) {{ helper([red(), blue()]); #{{ found: 6 in [1, roll("d6"), roll("d6")] }} }}"#
    );
    let answer = exact(&mut with_rules(&rules), "odds seek g for found");
    let (_, chance) = answer.tallies[0].outcomes.iter().find(|(value, _)| value.to_string() == "yes").unwrap();
    assert_near(*chance, 11.0 / 36.0, 1e-12);
}
