//! Many runs at once: each thread takes them from one queue, for its `crew` of SIMD lanes or to run them itself.

use super::crew::Crew;
use super::{Motion, Run, Simulation};
use crate::simd;
use crate::{Error, Method, Result};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How one run of an [ensemble](Simulation::ensemble) differs from its simulation.
#[derive(Clone, Debug, Default)]
pub struct Variation {
    start: Option<(Vec<f64>, Vec<f64>)>,
    values: Vec<(String, f64)>,
}

impl Variation {
    /// No difference yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from these coordinates and velocities.
    #[must_use]
    pub fn start(mut self, q: &[f64], v: &[f64]) -> Self {
        self.start = Some((q.into(), v.into()));
        self
    }

    /// Changes a parameter, or one entry of the start such as `"theta"` or `"dot(theta)"`, by its ASCII name.
    #[must_use]
    pub fn with(mut self, name: &str, value: f64) -> Self {
        self.values.push((name.into(), value));
        self
    }

    pub(super) fn apply<'a>(&self, mut simulation: Simulation<'a>) -> Simulation<'a> {
        if let Some((q, v)) = &self.start {
            simulation = simulation.start(q, v);
        }
        for (name, value) in &self.values {
            let description = simulation.instance.description();
            match description.parameters.iter().position(|other| other == name) {
                Some(i) => std::sync::Arc::make_mut(&mut simulation.instance.parameters)[i] = *value,
                None if description.state_entry(name).is_some() => simulation = simulation.start_with(name, *value),
                None => {
                    simulation = simulation
                        .checked(Err(Error::input(format!("`{name}` is not a parameter, a coordinate or a velocity"))))
                }
            }
        }
        simulation
    }
}

pub fn run(simulation: &Simulation, variations: &[Variation], until: f64) -> Vec<Result<Motion>> {
    let on_lanes =
        simd::available() && matches!(simulation.method, Method::Auto | Method::Dop853) && !simulation.lyapunov;
    let runnable = simulation.instance.description().functions.is_empty();
    let next = AtomicUsize::new(0);
    let work = |_| {
        // Threads that shared the parameters' reference count would contend for it.
        let mut own = simulation.clone();
        own.instance.parameters = own.instance.parameters[..].into();
        let mut queue = Queue { simulation: &own, variations, until, on_lanes, next: &next, done: Vec::new() };
        if on_lanes && runnable {
            Crew::new(&own, until).work(&mut queue);
        }
        while let Some((index, mut run)) = queue.begin() {
            queue.done.push((index, run.until(until)));
        }
        queue.done
    };
    let mut done: Vec<(usize, Result<Motion>)> =
        (0..rayon::current_num_threads().min(variations.len())).into_par_iter().flat_map_iter(work).collect();
    done.sort_by_key(|entry| entry.0);
    done.into_iter().map(|entry| entry.1).collect()
}

pub struct Queue<'q, 'a> {
    simulation: &'q Simulation<'a>,
    variations: &'q [Variation],
    pub until: f64,
    on_lanes: bool,
    next: &'q AtomicUsize,
    pub done: Vec<(usize, Result<Motion>)>,
}

impl<'a> Queue<'_, 'a> {
    /// The next run that can be started.
    pub fn begin(&mut self) -> Option<(usize, Run<'a>)> {
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let mut simulation = self.variations.get(index)?.apply(self.simulation.clone());
            simulation.explicit_first = self.on_lanes;
            match simulation.run().and_then(|run| run.check_end(self.until).map(|()| run)) {
                Ok(run) => return Some((index, run)),
                Err(error) => self.done.push((index, Err(error))),
            }
        }
    }
}
