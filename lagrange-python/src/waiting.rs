//! Does a long job in a thread of its own, while the caller's thread leaves the GIL, shows progress and heeds Ctrl-C.

use crate::errors::raised;
use lagrangian::{Error, ErrorKind};
use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const GLANCE: Duration = Duration::from_millis(50);
/// How long a cancelled job has to hand over its results so far. After that it is left to end by itself.
const GRACE: Duration = Duration::from_millis(500);
/// That of a program's main thread, on which the limits of nesting rest.
const STACK: usize = 8 << 20;

/// What a job and its caller share.
pub struct Link {
    is_cancelled: AtomicBool,
    /// The bits of the share that is done, which is not a number while it is unknown.
    share: AtomicU64,
    /// The exception that cancelled the job.
    cause: Mutex<Option<PyErr>>,
}

impl Link {
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    /// Only the first cause is kept.
    pub fn cancel(&self, cause: PyErr) {
        self.cause.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(cause);
        self.is_cancelled.store(true, Relaxed);
    }

    /// The library's progress callback.
    pub fn reach(&self, share: f64) -> Result<(), Error> {
        self.share.store(share.to_bits(), Relaxed);
        if self.is_cancelled() { Err(Error::new(ErrorKind::Cancelled, "interrupted")) } else { Ok(()) }
    }
}

pub struct Ending<T> {
    /// `None` only if there is a cause.
    result: Option<Result<T, Error>>,
    /// The exception that ended the job early: Ctrl-C, or one of a callback.
    cause: Option<PyErr>,
}

impl<T> Ending<T> {
    /// For a job that is of no use in part.
    pub fn whole(self, py: Python) -> PyResult<T> {
        match self.so_far(py)? {
            (result, None) => Ok(result),
            (_, Some(cause)) => Err(cause),
        }
    }

    /// What there is, with the exception that the caller is to raise once it has kept that.
    pub fn so_far(self, py: Python) -> PyResult<(T, Option<PyErr>)> {
        match (self.result, self.cause) {
            (Some(Ok(result)), cause) => Ok((result, cause)),
            (_, Some(cause)) => Err(cause),
            (Some(Err(error)), None) => Err(raised(py, &error)),
            (None, None) => Err(raised(py, &Error::failed("the work ended on a fault in lagrange itself"))),
        }
    }
}

/// `progress` is called with the share that is done, and an exception of it cancels the job.
pub fn wait<T: Send + 'static>(
    py: Python,
    progress: Option<&Bound<PyAny>>,
    job: impl FnOnce(&Arc<Link>) -> Result<T, Error> + Send + 'static,
) -> PyResult<Ending<T>> {
    let share = AtomicU64::new(f64::NAN.to_bits());
    let link = Arc::new(Link { is_cancelled: AtomicBool::new(false), share, cause: Mutex::new(None) });
    let (sender, mut receiver) = mpsc::channel();
    let for_the_job = link.clone();
    std::thread::Builder::new().stack_size(STACK).spawn(move || drop(sender.send(job(&for_the_job))))?;
    let result = loop {
        let (is_last_chance, receiver) = (link.is_cancelled(), &mut receiver);
        match py.detach(move || receiver.recv_timeout(if is_last_chance { GRACE } else { GLANCE })) {
            Err(RecvTimeoutError::Timeout) if !is_last_chance => {}
            received => break received.ok(),
        }
        let share = f64::from_bits(link.share.load(Relaxed));
        if let Err(cause) = py.check_signals().and_then(|()| progress.map(|show| show.call1((share,))).transpose()) {
            link.cancel(cause);
        }
    };
    let cause = link.cause.lock().unwrap_or_else(PoisonError::into_inner).take();
    Ok(Ending { result, cause })
}

/// Does work on a pool of its own, with one thread for each core if `threads` is 0. Rayon's global pool would hang in
/// a forked process.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::failed(format!("cannot start the threads: {cause}")))?.install(work)
}
