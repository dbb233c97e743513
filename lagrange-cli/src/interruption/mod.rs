//! Ends the process within a second of Ctrl-C, SIGTERM or SIGHUP, whatever it is doing.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod signals;

use crate::answer::{Answer, Form, say};
use crate::table::Table;
use crate::{files, locked, progress};
use lagrangian::Error;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

/// How long a command has to end by itself.
const GRACE: Duration = Duration::from_millis(600);
/// How long a pipe then has to take the last rows, and again to take the error.
const PATIENCE: Duration = Duration::from_millis(75);

/// To be called before any other thread starts.
pub fn watch(form: Form) {
    signals::on_first(move || {
        progress::interrupt();
        if progress::has_results() {
            thread::sleep(GRACE);
            end_in_place_of_the_command(form);
        }
        files::abandon_drafts();
    });
}

/// Makes any later caller wait for the end of the process, so that only one answer is printed.
pub fn claim_the_answer() {
    static ANSWER: Mutex<()> = Mutex::new(());
    std::mem::forget(locked(&ANSWER));
}

/// The command is stuck in a long computation or on a full pipe.
fn end_in_place_of_the_command(form: Form) -> ! {
    let [in_files, in_streams] = Table::all();
    let failure = in_files.into_iter().map(Table::finish).fold(None, |failure, finished| failure.or(finished.err()));
    attempt(in_streams.into_iter().map(|table| move || drop(table.finish())));
    files::abandon_drafts();
    attempt([move || {
        claim_the_answer();
        let error = failure.unwrap_or_else(|| Error::failed("interrupted"));
        // In the other forms, a blocked table may hold the lock on standard output.
        if form == Form::Json {
            Answer::refused(error).deliver(form);
        } else {
            say(format_args!("error: {error}"));
        }
    }]);
    std::process::exit(1)
}

/// Runs jobs that may block for ever, and waits only briefly for them.
fn attempt(jobs: impl IntoIterator<Item = impl FnOnce() + Send + 'static>) {
    let (running, all_done) = mpsc::channel::<()>();
    for job in jobs {
        let running = running.clone();
        let job = move || {
            job();
            drop(running);
        };
        thread::Builder::new().spawn(job).ok();
    }
    drop(running);
    all_done.recv_timeout(PATIENCE).ok();
}
