use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::Duration;

use super::{failure, file, folder, play, power, run_sql, unwrapped, with_hob};
use crate::support::{Program, json, root};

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
        (&|program| run_sql(program, "PRAGMA user_version = 3"), "a newer Spellwright"),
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

#[test]
fn the_file_alone_is_whole_after_a_run_even_while_another_terminal_is_open() {
    let power_in_copy = |program: &Program| {
        let other = Program::new();
        other.write("home/campaigns/default.db", std::fs::read(file(program)).unwrap());
        power(&other)
    };
    let program = with_hob();
    assert_eq!(power_in_copy(&program), 3);
    assert!(!folder(&program).join("default.db-wal").exists());
    let mut open = spellwright::Interpreter::builder().campaign(folder(&program), "default").unwrap().build();
    json(&mut open, "edit Hob +1power");
    program.pipe(&[], "edit Hob +1power\n");
    assert_eq!(power_in_copy(&program), 5);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file() {
    let program = Program::new();
    let path = program.write("frog.html", "mine");
    let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" book frog -o frog.html overwrite";
    let ran = (std::process::Command::new("sh"))
        .args(["-c", script, env!("CARGO_BIN_EXE_spellwright")])
        .current_dir(program.folder.path())
        .env("SPELLWRIGHT_HOME", program.folder.path().join("home"))
        .output()
        .unwrap();
    assert_eq!((ran.status.code(), std::fs::read_to_string(path).unwrap()), (Some(1), "mine".to_owned()));
    assert_eq!(program.folder.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn replacing_a_link_writes_to_its_target() {
    let program = with_hob();
    let target = program.write("drive/backup.json", "old");
    std::os::unix::fs::symlink(&target, program.folder.path().join("backup.json")).unwrap();
    play(&program, "export -o backup.json overwrite");
    assert!(std::fs::read_to_string(target).unwrap().contains("Hob"));
}

#[test]
fn a_campaign_may_be_named_like_a_device() {
    let program = Program::new();
    assert_eq!(program.run(&["--campaign", "Con", "new frog npc Ash"]).status, 0);
    assert!(folder(&program).join("Con_.db").exists());
    assert!(program.run(&["--campaign", "con", "party"]).output.contains("Ash"));
    assert_eq!(play(&program, "campaigns")["facts"]["names"][0], "Con");
}

#[cfg(unix)]
#[test]
fn a_read_only_campaign_can_be_read_and_is_saved_again_once_it_is_writable() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    let first_format = |program: &Program| {
        std::fs::copy(root().join("tests/fixtures/campaign-1.db"), file(program)).unwrap();
    };
    // As a killed run leaves it, with Hob's last change only in the log.
    let with_log = |program: &Program| {
        let connection = rusqlite::Connection::open(file(program)).unwrap();
        connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        connection.execute_batch("UPDATE sheets SET sheet = json_set(sheet, '$.fields.power', 7)").unwrap();
    };
    type Preparation<'case> = &'case dyn Fn(&Program);
    let cases: [(Preparation<'_>, &str, i64); 7] = [
        (&|_| {}, "chmod -R a-w home", 3),
        (&|_| {}, "chmod a-w home/campaigns", 3),
        (&|_| {}, "chmod a-w home/campaigns/default.db", 3),
        (&first_format, "chmod -R a-w home", 1),
        (&with_log, "chmod -R a-w home", 7),
        (&with_log, "rm home/campaigns/*-shm; chmod a-w home/campaigns", 7),
        (&with_log, "chmod a-w home/campaigns/default.db*", 7),
    ];
    let holder = Program::new();
    let shell = |folder: &std::path::Path, script: &str| {
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_spellwright")];
        assert!(Command::new("sh").args(arguments).current_dir(folder).status().unwrap().success());
    };
    shell(holder.folder.path(), "cp \"$0\" program && chmod -R a+rX .");
    for (prepare, lock, saved) in cases {
        let program = with_hob();
        let root = program.folder.path();
        prepare(&program);
        // Permissions do not bind the superuser.
        let is_superuser = root.metadata().unwrap().uid() == 0;
        shell(root, if is_superuser { "chown -R 65534 ." } else { ":" });
        shell(root, lock);
        let run = |line| {
            let mut command = Command::new(holder.folder.path().join("program"));
            if is_superuser {
                command.uid(65534);
            }
            command.arg(line).current_dir(root).env("SPELLWRIGHT_HOME", root.join("home")).output().unwrap()
        };
        let (read, written) = (run("sheet Hob; journal; odds d6"), run("edit Hob +1power"));
        shell(root, "chmod u+w home home/campaigns home/campaigns/default.db");
        assert!(read.status.success() && read.stderr.is_empty(), "{lock}: {read:?}");
        assert!(written.stdout.is_empty() && String::from_utf8_lossy(&written.stderr).contains("read-only"), "{lock}");
        let later = run("edit Hob +1power");
        assert_eq!(power(&program), saved + 1, "{lock}: {later:?}");
    }
}
