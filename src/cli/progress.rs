//! Shows how long work is going, and lets Ctrl-C end it.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Watcher;

const QUIET_FOR: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Progress {
    pub is_cancelled: AtomicBool,
    /// When the work began, and the percentage on the screen if there is one.
    shown: Mutex<Option<(Instant, Option<u32>)>>,
}

impl Watcher for Progress {
    fn carry_on(&self, done: f64) -> bool {
        if let Ok(mut shown) = self.shown.try_lock() {
            let (start, last) = shown.get_or_insert_with(|| (Instant::now(), None));
            let percent = (done * 100.0) as u32;
            if done > 0.0 && start.elapsed() > QUIET_FOR && *last != Some(percent) && std::io::stderr().is_terminal() {
                *last = Some(percent);
                _ = write!(std::io::stderr(), "\rWorking… {percent:>2}% (Ctrl-C stops)");
            }
        }
        !self.is_cancelled.load(Ordering::Relaxed)
    }

    fn finished(&self) {
        if self.shown.lock().is_ok_and(|mut shown| matches!(shown.take(), Some((_, Some(_))))) {
            _ = write!(std::io::stderr(), "\r{:32}\r", "");
        }
    }
}
