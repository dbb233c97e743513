//! Shows how far a long job has come, on a terminal, and notices Ctrl-C.

use indicatif::{ProgressBar, ProgressStyle};
use lagrangian::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
const TICKS: u64 = 100_000;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Progress {
        // A second Ctrl-C ends the program at once. Without a handler the first would, so failing to set one is no error.
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        })
        .ok();
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Progress(ProgressBar::new(TICKS).with_style(style))
    }

    /// An error after Ctrl-C.
    pub fn reach(&self, share: f64) -> Result<(), Error> {
        if self.0.elapsed() > Duration::from_millis(500) {
            self.0.set_position((share * TICKS as f64) as u64);
        }
        if INTERRUPTED.load(Ordering::Relaxed) {
            Err(Error::failed("interrupted; what was computed so far is kept"))
        } else {
            Ok(())
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
