//! Runs the examples in the manual. Each page gets a folder of its own, with `examples` in it.
//!
//! - A block marked `rules NAME` or `file NAME` is saved under that name.
//! - A block marked `console` is one seeded run of the program. Its `> ` lines go in, and the
//!   other lines must come out; a line of `…` stands for any number of lines.
//! - In a block marked `sh`, each line that starts with `spellwright` has to succeed.

use std::io::Read;
use std::path::Path;

use crate::support::{Program, files_in, root};

fn matches(expected: &[&str], found: &[&str]) -> bool {
    match expected.split_first() {
        None => found.is_empty(),
        Some((&"…", rest)) => (0..=found.len()).any(|skipped| matches(rest, &found[skipped..])),
        Some((line, rest)) => found.first() == Some(line) && matches(rest, &found[1..]),
    }
}

fn run_console(program: &Program, block: &str, page: &Path) {
    let (lines, expected): (Vec<_>, Vec<_>) = block.lines().partition(|line| line.starts_with("> "));
    let input = program.write("input", lines.iter().map(|line| format!("{}\n", &line[2..])).collect::<String>());
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = (program
        .command(&["--seed", "1"])
        .stdin(std::fs::File::open(input).unwrap())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer))
    .spawn()
    .unwrap();
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    child.wait().unwrap();
    let is_failure = |line: &&str| line.starts_with("error") || line.starts_with("refused");
    let found: Vec<_> = output.lines().collect();
    let hides_failure = found.iter().copied().filter(is_failure).any(|line| !expected.contains(&line));
    assert!(matches(&expected, &found) && !hides_failure, "in {}:\n{block}\ngave:\n{output}", page.display());
}

fn run_shell(program: &Program, block: &str, page: &Path) {
    for line in block.lines().filter(|line| line.starts_with("spellwright")) {
        let script = format!("spellwright() {{ \"$0\" \"$@\"; }}; {line}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_spellwright")]).current_dir(program.folder.path());
        let ran = shell.env("SPELLWRIGHT_HOME", program.folder.path().join("home")).output().unwrap();
        assert!(ran.status.success(), "in {}: `{line}` gave {}", page.display(), String::from_utf8_lossy(&ran.stderr));
    }
}

#[test]
fn every_example_in_the_manual_works() {
    let readmes = files_in("rulesets", "")
        .into_iter()
        .chain([root().to_owned(), root().join("examples")])
        .map(|folder| folder.join("README.md"));
    let mut blocks_run = 0;
    for page in files_in("docs", "md").into_iter().chain(readmes.filter(|page| page.exists())) {
        let program = Program::new();
        program.copy_in("examples");
        for block in std::fs::read_to_string(&page).unwrap().split("\n```").skip(1).step_by(2) {
            let (mark, block) = block.split_once('\n').unwrap();
            match mark.split_once(' ').unwrap_or((mark, "")) {
                ("rules" | "file", name) => drop(program.write(name, format!("{block}\n"))),
                ("console", _) => run_console(&program, block, &page),
                ("sh", _) => run_shell(&program, block, &page),
                _ => continue,
            }
            blocks_run += 1;
        }
    }
    assert!(blocks_run > 0);
}
