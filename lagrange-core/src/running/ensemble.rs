//! Many runs at once: each thread takes them from one queue, for its `crew` of SIMD lanes or to run them itself.

use super::crew::Crew;
use super::{Motion, Run, Simulation};
use crate::simd;
use crate::{Method, Result};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How one run of an [ensemble](Simulation::ensemble) differs from its simulation.
///
/// ```
/// use lagrangian::{System, Variation, lagrangian};
///
/// let spring = lagrangian! { params { k = 1 }, T = dot(x)^2/2, V = k/2*x^2, initial { x = 1 } };
/// let stiffer = [1.0, 4.0, 9.0].map(|k| Variation::new().with("k", k));
/// let ends = spring.simulate().ensemble(&stiffer, 1.0).into_iter().collect::<Result<Vec<_>, _>>()?;
/// assert!((ends[2].last().q()[0] - 3f64.cos()).abs() < 1e-8);
/// # Ok::<(), lagrangian::Error>(())
/// ```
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

    /// Changes a parameter, an input or one entry of the start, as [`Simulation::with`] does.
    #[must_use]
    pub fn with(mut self, name: &str, value: f64) -> Self {
        self.values.push((name.into(), value));
        self
    }

    pub(super) fn apply<'a>(&self, mut simulation: Simulation<'a>) -> Simulation<'a> {
        if let Some((q, v)) = &self.start {
            simulation = simulation.start(q, v);
        }
        self.values.iter().fold(simulation, |simulation, (name, value)| simulation.with(name, *value))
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
