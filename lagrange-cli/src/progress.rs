//! Shows how far a long job has come, on a terminal, and tells it when to stop.

use indicatif::{ProgressBar, ProgressStyle};
use lagrangian::{Error, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static IS_UNWANTED: AtomicBool = AtomicBool::new(false);
static HAS_RESULTS: AtomicBool = AtomicBool::new(false);
const TICKS: u64 = 100_000;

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
    error.is_cancelled() && !is_interrupted()
}

/// An error if the job is to stop.
fn go_on() -> Result<(), Error> {
    if is_interrupted() {
        Err(Error::new(ErrorKind::Cancelled, "interrupted; what was computed so far is kept"))
    } else if IS_UNWANTED.load(Ordering::Relaxed) {
        Err(Error::new(ErrorKind::Cancelled, "nobody reads the rows any more"))
    } else {
        Ok(())
    }
}

pub struct Progress {
    bar: ProgressBar,
    steps: u64,
}

impl Progress {
    pub fn start() -> Progress {
        expect_results();
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Progress { bar: ProgressBar::new(TICKS).with_style(style), steps: 0 }
    }

    /// An error if the job is to stop.
    pub fn reach(&self, share: f64) -> Result<(), Error> {
        if self.bar.elapsed() > Duration::from_millis(500) {
            self.bar.set_position((share * TICKS as f64) as u64);
        }
        go_on()
    }

    /// The same after a step of a run, which may take less time than a look at the clock.
    pub fn step(&mut self, share: f64) -> Result<(), Error> {
        self.steps += 1;
        if self.steps.is_multiple_of(32) { self.reach(share) } else { go_on() }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Times a computation, apart from the writing of its results.
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch(Instant::now())
    }

    pub fn apart<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (paused, result) = (Instant::now(), work());
        self.0 += paused.elapsed();
        result
    }

    pub fn seconds(&self) -> f64 {
        self.0.elapsed().as_secs_f64()
    }
}
