//! Many runs at once: each thread takes them from one queue, for its batch of SIMD lanes or to run them itself.

use super::lanes::LaneBatch;
use super::{Integrator, Settings};
use crate::backend::has_lanes;
use crate::fault::{Fault, Result};
use crate::methods::Method;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A run that could be begun, and why it ended early if it did.
pub type Outcome<'a> = Result<(Integrator<'a>, Result<()>)>;

/// Runs `count` variations of the settings, and gives what `keep` makes of each, in order.
pub fn ensemble<'a, R: Send>(
    settings: &Settings<'a>,
    count: usize,
    vary: impl Fn(usize, &mut Settings<'a>) -> Result<()> + Sync,
    until: f64,
    keep: impl Fn(Outcome<'a>) -> R + Sync,
) -> Vec<R> {
    let on_lanes = has_lanes()
        && matches!(settings.method, Method::Auto | Method::Dop853)
        && !settings.lyapunov
        && settings.varied.is_empty();
    let until = settings.sense() * until;
    let (first, next) = (if on_lanes { Method::Dop853 } else { settings.method }, AtomicUsize::new(0));
    let work = |_| {
        // Threads that shared the parameters' reference count would contend for it.
        let own = Settings { instance: settings.instance.with_values(settings.instance.values()), ..settings.clone() };
        let mut begin = || {
            let (index, mut varied) =
                (Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count)?, own.clone());
            let goes_on =
                if own.cancel.as_ref().is_some_and(|cancel| cancel()) { Err(Fault::cancelled()) } else { Ok(()) };
            let run = goes_on
                .and_then(|()| vary(index, &mut varied))
                .and_then(|()| Integrator::beginning_with(&varied, first));
            Some((index, run.and_then(|run| run.check_end(until).map(|()| run))))
        };
        let mut done = Vec::new();
        let mut queue =
            Queue { until, begin: &mut begin, end: &mut |index, outcome| done.push((index, keep(outcome))) };
        if on_lanes && own.instance.description().functions.is_empty() {
            LaneBatch::new(&own).work(&mut queue);
        }
        while let Some((index, run)) = queue.next_run() {
            queue.finish(index, run);
        }
        done
    };
    let mut done: Vec<(usize, R)> =
        (0..rayon::current_num_threads().min(count)).into_par_iter().flat_map_iter(work).collect();
    done.sort_by_key(|entry| entry.0);
    done.into_iter().map(|entry| entry.1).collect()
}

pub struct Queue<'q, 'a> {
    pub until: f64,
    begin: &'q mut dyn FnMut() -> Option<(usize, Result<Integrator<'a>>)>,
    end: &'q mut dyn FnMut(usize, Outcome<'a>),
}

impl<'a> Queue<'_, 'a> {
    /// The next run that can be begun.
    pub fn next_run(&mut self) -> Option<(usize, Integrator<'a>)> {
        loop {
            match (self.begin)()? {
                (index, Ok(run)) => return Some((index, run)),
                (index, Err(fault)) => (self.end)(index, Err(fault)),
            }
        }
    }

    /// Takes a run to its end without lanes.
    pub fn finish(&mut self, index: usize, mut run: Integrator<'a>) {
        let ended = run.finish(self.until);
        (self.end)(index, Ok((run, ended)));
    }
}
