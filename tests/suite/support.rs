//! Running lines through the library, and through the real program.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use spellwright::{Answer, Disk, Interpreter, Method, Report};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files in a folder of the project that end in `extension`, in order.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.extension().unwrap_or_default() == extension).collect();
    files.sort();
    files
}

pub fn interpreter() -> Interpreter {
    Interpreter::builder().seed(1).files(Disk).build()
}

/// The JSON of the line's last command.
#[track_caller]
pub fn json(interpreter: &mut Interpreter, line: &str) -> Value {
    match interpreter.run(line) {
        Ok(reports) => serde_json::from_str(&reports.last().unwrap().to_json()).unwrap(),
        Err(problem) => panic!("`{line}` failed: {problem}"),
    }
}

/// The program, in an empty folder with a home of its own.
pub struct Program {
    pub folder: tempfile::TempDir,
}

pub struct Ran {
    pub status: i32,
    pub output: String,
    pub errors: String,
}

impl Program {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Copies a folder of the project in, under the same name.
    pub fn copy_in(&self, folder: &str) {
        for entry in root().join(folder).read_dir().unwrap().map(Result::unwrap) {
            let name = format!("{folder}/{}", entry.file_name().to_str().unwrap());
            if entry.path().is_dir() {
                self.copy_in(&name)
            } else {
                drop(self.write(&name, std::fs::read(entry.path()).unwrap()))
            }
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spellwright"));
        command
            .args(arguments)
            .current_dir(self.folder.path())
            .env("SPELLWRIGHT_HOME", self.folder.path().join("home"))
            .env("NO_COLOR", "1")
            .env_remove("COLUMNS");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_owned());
        let writer = std::thread::spawn(move || _ = stdin.write_all(&input));
        let ran = child.wait_with_output().unwrap();
        writer.join().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Ran {
            status: ran.status.code().expect("the program crashed"),
            output: text(ran.stdout),
            errors: text(ran.stderr),
        }
    }
}

#[track_caller]
pub fn facts(interpreter: &mut Interpreter, line: &str) -> Value {
    json(interpreter, line)["facts"].take()
}

/// The message of a line that has to fail.
#[track_caller]
pub fn failure(interpreter: &mut Interpreter, line: &str) -> String {
    interpreter.run(line).map_or_else(|problem| problem.to_string(), |_| panic!("`{line}` worked"))
}

#[track_caller]
pub fn with_rules(rules: &str) -> Interpreter {
    let mut interpreter = interpreter();
    interpreter.load_text("test.rules", rules).unwrap_or_else(|problem| panic!("{problem}"));
    interpreter
}

/// The answer for each case of a query.
#[track_caller]
pub fn answers(interpreter: &mut Interpreter, line: &str) -> Vec<Answer> {
    match interpreter.run(line).unwrap_or_else(|problem| panic!("`{line}` failed: {problem}")).pop() {
        Some(Report::Odds(odds)) => odds.cases.into_iter().map(|case| case.answer).collect(),
        other => panic!("`{line}` gave {other:?}"),
    }
}

/// The answer to a query that has to be exact.
#[track_caller]
pub fn exact(interpreter: &mut Interpreter, line: &str) -> Answer {
    let answer = answers(interpreter, line).remove(0);
    assert_eq!(answer.method, Method::Exact, "{line}");
    answer
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "expected {expected}, found {found}");
}

/// Seeded choices for property tests.
pub struct Choices(Xoshiro256PlusPlus);

impl Choices {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn between(&mut self, least: i64, most: i64) -> i64 {
        self.0.random_range(least..=most)
    }

    pub fn one_in(&mut self, odds: i64) -> bool {
        self.between(1, odds) == 1
    }

    pub fn among<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.0.random_range(0..options.len())].clone()
    }
}
