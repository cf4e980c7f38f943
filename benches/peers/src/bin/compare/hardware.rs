//! Names the machine that the figures come from.

use std::env::consts::{ARCH, OS};
use std::process::Command;
use std::{fs, thread};

use crate::process;

pub fn describe() -> String {
    let processor = processor().unwrap_or_else(|| "unknown processor".into());
    let cores = thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {cores} cores, {OS} on {ARCH}", processor.trim())
}

fn processor() -> Option<String> {
    if OS == "macos" {
        return process::output(Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]), "").ok();
    }
    let details = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = details.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.into())
}
