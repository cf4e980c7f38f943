use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::Duration;

use super::{failure, file, play, power, run_sql, unwrapped, with_hob};
use crate::support::Program;

#[test]
fn every_printed_result_survives_a_kill() {
    let (program, mut saved) = (with_hob(), 3);
    for round in 0..40 {
        let mut child = program.command(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let writer = std::thread::spawn(move || {
            while input.write_all("edit Hob +1power\n".repeat(1 + round % 7).as_bytes()).is_ok() {
                std::thread::sleep(Duration::from_micros(300));
            }
        });
        let mut printed = String::new();
        // Most rounds are killed in full flow, and the others while they start.
        if round % 4 != 0 {
            output.read_line(&mut printed).unwrap();
        }
        std::thread::sleep(Duration::from_micros(RandomState::new().hash_one(round) % 25_000));
        child.kill().unwrap();
        output.read_to_string(&mut printed).unwrap();
        child.wait().unwrap();
        writer.join().unwrap();
        let now = power(&program);
        assert!(now >= saved + printed.lines().count() as i64, "round {round}");
        saved = now;
    }
    let connection = rusqlite::Connection::open(file(&program)).unwrap();
    let count = |table| connection.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, i64>(0));
    assert_eq!((count("journal").unwrap(), count("steps").unwrap()), (saved - 2, saved - 2));
    assert_eq!(connection.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
}

#[test]
fn a_damaged_or_newer_file_is_refused_and_left_untouched() {
    let edit = |program: &Program, edit: fn(&mut Vec<u8>)| {
        run_sql(program, "");
        let mut bytes = std::fs::read(file(program)).unwrap();
        edit(&mut bytes);
        std::fs::write(file(program), bytes).unwrap();
    };
    type Damage<'edit> = &'edit dyn Fn(&Program);
    let cases: [(Damage<'_>, &str); 7] = [
        (&|program| edit(program, |bytes| bytes.fill(b'x')), "is damaged"),
        (&|program| edit(program, |bytes| bytes[4096..].fill(0xFF)), "is damaged"),
        (&|program| edit(program, |bytes| bytes.truncate(9000)), "is damaged"),
        (&|program| edit(program, Vec::clear), "is damaged"),
        (&|program| run_sql(program, "UPDATE sheets SET sheet = '{'"), "is damaged"),
        (&|program| run_sql(program, "PRAGMA application_id = 5"), "is not a campaign"),
        (&|program| run_sql(program, "PRAGMA user_version = 2"), "a newer Spellwright"),
    ];
    for (damage, error) in cases {
        let program = with_hob();
        damage(&program);
        let bytes = std::fs::read(file(&program)).unwrap();
        assert!(failure(&program, &["d6"]).contains(error));
        assert!(std::fs::read(file(&program)).unwrap() == bytes);
        assert_eq!(program.run(&["--campaign", "other", "d6"]).status, 0);
    }
}

#[test]
fn deleting_the_file_starts_the_campaign_afresh() {
    let program = with_hob();
    std::fs::remove_file(file(&program)).unwrap();
    play(&program, "d6");
    assert!(failure(&program, &["sheet Hob"]).contains("no character called"));
}

#[cfg(unix)]
#[test]
fn a_full_disk_fails_the_line_and_prints_no_unsaved_result() {
    let program = with_hob();
    program.write("lines", "edit Hob +1power\n".repeat(1_500));
    let ran = (std::process::Command::new("sh"))
        .args(["-c", "trap '' XFSZ; ulimit -f 200; exec \"$0\" < lines", env!("CARGO_BIN_EXE_spellwright")])
        .current_dir(program.folder.path())
        .env("SPELLWRIGHT_HOME", program.folder.path().join("home"))
        .output()
        .unwrap();
    assert_eq!(ran.status.code(), Some(1));
    assert!(unwrapped(&String::from_utf8_lossy(&ran.stderr)).contains("the disk is full"));
    assert_eq!(power(&program), 3 + ran.stdout.lines().count() as i64);
}

#[cfg(unix)]
#[test]
fn a_read_only_campaign_can_be_read() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    for has_log in [true, false] {
        let program = with_hob();
        let root = program.folder.path();
        if !has_log {
            run_sql(&program, "");
        }
        let shell = |script| {
            let arguments = ["-c", script, env!("CARGO_BIN_EXE_spellwright")];
            assert!(Command::new("sh").args(arguments).current_dir(root).status().unwrap().success());
        };
        shell("cp \"$0\" program && chmod -R a+rX . && chmod -R a-w home");
        let run = |line| {
            let mut command = Command::new(root.join("program"));
            // Permissions do not bind the superuser.
            if root.metadata().unwrap().uid() == 0 {
                command.uid(65534);
            }
            command.arg(line).current_dir(root).env("SPELLWRIGHT_HOME", root.join("home")).output().unwrap()
        };
        let (read, written) = (run("sheet Hob; journal; odds d6"), run("edit Hob +1power"));
        shell("chmod -R u+w home");
        assert!(read.status.success(), "{read:?}");
        assert!(written.stdout.is_empty() && String::from_utf8_lossy(&written.stderr).contains("read-only"));
        assert_eq!(power(&program), 3);
    }
}
