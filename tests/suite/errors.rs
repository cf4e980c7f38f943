//! What a mistake looks like to the one who made it.

use crate::support::{Program, files_in, interpreter};

/// Each file of `tests/mistakes` is checked, and every message about it is kept.
#[test]
fn check_reports_every_mistake_in_a_file() {
    let program = Program::new();
    for path in files_in("tests/mistakes", "rules") {
        let name = path.file_name().unwrap().to_str().unwrap();
        program.write(name, std::fs::read(&path).unwrap());
        let ran = program.run(&["check", name]);
        assert_eq!(ran.status, 1, "{name}");
        insta::assert_snapshot!(name, ran.errors);
    }
}

#[test]
fn a_mistake_in_a_line_points_at_its_word() {
    let lines = [
        "cast frog conjuraton",
        "cats frog conjuration",
        "cast forg conjuration",
        "cast conjuration",
        "cast frog",
        "cast frog conjuration angry goose",
        "cast frog conjuration silnet",
        "cast frog conjuration \"a goose",
        "cast frog conjuration size=dgo",
        "cast frog conjuration rnage=2",
        "cast frog conjuration -1pd",
        "cast frog conjuration +0..2pd",
        "cast frog conjuration +4pd",
        "cast frog conjuration as Hob",
        "cast frog conjuration rolled 6 4",
        "table frog titel",
        "2d6+",
        "odds",
        "odds d6 for total = 3",
        "odds d6 for total >",
        "load nowhere.rules",
    ];
    let message = |line: &&str| interpreter().run(line).unwrap_err().to_text(Default::default());
    insta::assert_snapshot!(lines.iter().map(message).collect::<Vec<_>>().join("\n"));
}
