//! The bundled games and the examples: their own `test` blocks, and their scenes.

use crate::support::{Program, files_in, interpreter, json};

#[test]
fn every_game_passes_its_tests() {
    for game in files_in("rulesets", "") {
        let checked = json(&mut interpreter(), &format!("check {}", game.file_name().unwrap().display()));
        assert!(checked["facts"]["tests"].as_i64() > Some(0), "{} has no tests", game.display());
    }
}

#[test]
fn every_example_passes_its_tests() {
    for example in ["examples/homebrew", "examples/games"].into_iter().flat_map(|folder| files_in(folder, "rules")) {
        let checked = json(&mut interpreter(), &format!("check \"{}\"", example.display()));
        assert!(checked["facts"]["tests"].as_i64() > Some(0), "{} has no tests", example.display());
    }
}

#[test]
fn every_scene_plays_as_its_snapshot_has_it() {
    for scene in files_in("examples/play", "txt") {
        let (program, name) = (Program::new(), scene.file_stem().unwrap().to_str().unwrap());
        program.copy_in("examples");
        let ran = program.run(&["--seed", "1", "run", &format!("examples/play/{name}.txt")]);
        assert_eq!((ran.status, ran.errors.as_str()), (0, ""), "{name}");
        insta::assert_snapshot!(name, ran.output);
    }
}
