//! Shows how long work is going, and lets Ctrl-C end it.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::Watcher;

const QUIET_FOR: Duration = Duration::from_millis(500);
const BETWEEN_DRAWINGS: Duration = Duration::from_millis(100);
/// Enough to cover the message, and the `^C` that a terminal echoes after it.
const COLUMNS_USED: usize = 32;

#[derive(Default)]
pub(super) struct Progress {
    is_cancelled: AtomicBool,
    work: Mutex<Option<Work>>,
}

struct Work {
    next_drawing: Instant,
    done: f64,
    is_drawn: bool,
}

impl Progress {
    /// From now on Ctrl-C ends the work in hand, and not the program.
    pub fn cancel_on_interrupt(self: &Arc<Self>) {
        let progress = self.clone();
        _ = ctrlc::set_handler(move || progress.is_cancelled.store(true, Ordering::Relaxed));
    }

    /// Forgets a Ctrl-C that was meant for an earlier line.
    pub fn begin_line(&self) {
        self.is_cancelled.store(false, Ordering::Relaxed);
    }
}

impl Watcher for Progress {
    fn carry_on(&self, done: f64) -> bool {
        // No thread waits for another to draw.
        if let Ok(mut work) = self.work.try_lock() {
            let now = Instant::now();
            let work = work.get_or_insert(Work { next_drawing: now + QUIET_FOR, done, is_drawn: false });
            // Zero comes from work that only wants to know whether to stop.
            if done > 0.0 {
                work.done = done;
            }
            if now >= work.next_drawing {
                (work.next_drawing, work.is_drawn) = (now + BETWEEN_DRAWINGS, stderr().is_terminal());
                if work.is_drawn {
                    draw(&format!("Working… {:>2}% (Ctrl-C stops)", ((work.done * 100.0) as u32).min(99)));
                }
            }
        }
        !self.is_cancelled.load(Ordering::Relaxed)
    }

    fn finished(&self) {
        let Some(work) = self.work.lock().ok().and_then(|mut work| work.take()) else { return };
        if work.is_drawn || self.is_cancelled.load(Ordering::Relaxed) && stderr().is_terminal() {
            draw(&format!("{:COLUMNS_USED$}\r", ""));
        }
    }
}

fn draw(text: &str) {
    _ = stderr().write_all(format!("\r{text}").as_bytes());
}
