//! Follows a run, or a motion that was kept, into curves and into states at even times.

use crate::curve::{Curve, Sample};
use lagrangian::{Error, Event, Motion, Simulation, State};

/// More than any picture marks or lists.
const MOST_EVENTS: usize = 100;

pub struct Trace {
    pub start: f64,
    pub curves: Vec<Curve>,
    pub events: Vec<Event>,
    /// The last state and the figures.
    pub summary: Motion,
    /// Why the run could not go on.
    pub failure: Option<Error>,
    /// The error with which the caller ended it.
    pub interruption: Option<Error>,
}

impl Trace {
    /// Those of a run that failed would only distract from its failure.
    pub fn warnings(&self) -> Vec<String> {
        if self.failure.is_none() { self.summary.warnings().into() } else { Vec::new() }
    }
}

/// `points` has the x and y of each curve.
fn extend(curves: &mut Vec<Curve>, time: f64, points: Vec<[f64; 2]>) {
    curves.resize(points.len(), Curve::default());
    for (curve, [x, y]) in curves.iter_mut().zip(points) {
        curve.push(Sample { time, x, y });
    }
}

/// A step is too long to be drawn as a straight line. `step` counts from 1.
fn times_within(step: usize, from: f64, to: f64) -> impl Iterator<Item = f64> {
    let pieces = match step {
        ..60 => 16,
        60..20_000 => 6,
        _ => 2,
    };
    (1..=pieces)
        .map(move |piece| (from + (to - from) * f64::from(piece) / f64::from(pieces)).clamp(from.min(to), from.max(to)))
}

/// `pairs` gives the x and y of each curve at a state.
pub fn trace(
    simulation: &Simulation,
    until: f64,
    pairs: impl Fn(&State) -> Vec<[f64; 2]>,
    mut progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<Trace, Error> {
    let mut run = simulation.run()?;
    run.check_end(until)?;
    let start = run.time();
    let mut curves = Vec::new();
    let mut events = Vec::new();
    extend(&mut curves, start, pairs(&run.state()));
    let mut steps = 0;
    let mut interruption = None;
    let failure = loop {
        let before = run.time();
        match run.step(until) {
            Ok(true) => steps += 1,
            other => break other.err(),
        }
        for time in times_within(steps, before, run.time()) {
            let state = run.sample(time)?;
            extend(&mut curves, state.time(), pairs(&state));
        }
        let room = MOST_EVENTS - events.len();
        events.extend(run.take_events().into_iter().take(room));
        interruption = progress((run.time() - start) / (until - start)).err();
        if interruption.is_some() {
            break None;
        }
    };
    Ok(Trace { start, curves, events, summary: run.summary(), failure, interruption })
}

/// The curves of a motion that was kept whole.
pub fn curves(motion: &Motion, pairs: impl Fn(&State) -> Vec<[f64; 2]>) -> Result<Vec<Curve>, Error> {
    let first = &motion.states()[0];
    let mut curves = Vec::new();
    extend(&mut curves, first.time(), pairs(first));
    for (step, ends) in (1..).zip(motion.states().windows(2)) {
        for time in times_within(step, ends[0].time(), ends[1].time()) {
            extend(&mut curves, time, pairs(&motion.sample(time)?));
        }
    }
    Ok(curves)
}

fn even_times(start: f64, end: f64, count: usize) -> impl Iterator<Item = f64> {
    (0..count)
        .map(move |k| (start + (end - start) * k as f64 / (count - 1) as f64).clamp(start.min(end), start.max(end)))
}

fn check_forward(start: f64, end: f64) -> Result<(), Error> {
    if end < start {
        Err(Error::input("an animation goes forward in time, but this run ends before its start"))
    } else {
        Ok(())
    }
}

/// The states at `count` even times of a run that is known to end at `end`.
pub fn states(
    simulation: &Simulation,
    until: f64,
    end: f64,
    count: usize,
    mut progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<Vec<State>, Error> {
    let mut run = simulation.run()?;
    let start = run.time();
    check_forward(start, until)?;
    let mut states = Vec::new();
    for time in even_times(start, end, count) {
        while run.time() < time && run.step(until).unwrap_or(false) {
            run.take_events();
            progress((run.time() - start) / (end - start))?;
        }
        states.push(run.sample(time).unwrap_or_else(|_| run.state()));
    }
    Ok(states)
}

/// The first and the last time of what a motion has kept.
pub fn span(motion: &Motion) -> [f64; 2] {
    [motion.states()[0].time(), motion.last().time()]
}

/// The states at `count` even times of a motion that was kept whole.
pub fn samples(motion: &Motion, count: usize) -> Result<Vec<State>, Error> {
    let [start, end] = span(motion);
    check_forward(start, end)?;
    even_times(start, end, count).map(|time| motion.sample(time)).collect()
}
