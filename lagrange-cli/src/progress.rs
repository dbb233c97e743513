//! Shows how far a long job has come, on a terminal, and tells it when to stop.

use indicatif::{ProgressBar, ProgressStyle};
use lagrangian::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static IS_UNWANTED: AtomicBool = AtomicBool::new(false);
static HAS_RESULTS: AtomicBool = AtomicBool::new(false);
const TICKS: u64 = 100_000;
const UNWANTED: &str = "nobody reads the rows any more";

/// Whether Ctrl-C, SIGTERM or SIGHUP has come. It is cheap enough to ask at every step.
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

/// From now on a signal leaves the command a moment to keep what it has.
pub fn expect_results() {
    HAS_RESULTS.store(true, Ordering::Relaxed);
}

pub fn has_results() -> bool {
    HAS_RESULTS.load(Ordering::Relaxed)
}

/// Stops the job with an error that is not to be reported, since the pipe for its rows is closed.
pub fn stop_quietly() {
    IS_UNWANTED.store(true, Ordering::Relaxed);
}

pub fn is_quiet_stop(error: &Error) -> bool {
    error.message() == UNWANTED
}

pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Progress {
        expect_results();
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Progress(ProgressBar::new(TICKS).with_style(style))
    }

    /// An error if the job is to stop.
    pub fn reach(&self, share: f64) -> Result<(), Error> {
        if self.0.elapsed() > Duration::from_millis(500) {
            self.0.set_position((share * TICKS as f64) as u64);
        }
        if is_interrupted() {
            Err(Error::failed("interrupted; what was computed so far is kept"))
        } else if IS_UNWANTED.load(Ordering::Relaxed) {
            Err(Error::failed(UNWANTED))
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
