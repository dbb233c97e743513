//! Follows a run, or a motion that was kept, into curves and into states at even times.

use crate::curve::{Curve, Sample};
use lagrangian::{Error, Event, Integration, Motion, Simulation, State};
use std::collections::HashSet;

/// More than any picture marks or lists.
const MOST_EVENTS: usize = 100;
/// A curve that varies by less than this share of the largest value beside it may be all error.
const SUSPECT: f64 = 1e-6;
/// At how many times two runs are compared.
const COMPARED: usize = 48;

pub struct Trace {
    pub start: f64,
    pub curves: Vec<Curve>,
    /// The first of so many.
    pub events: Vec<Event>,
    pub event_count: usize,
    /// The largest entry of the state.
    extent: f64,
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

    /// Flattens what varies so little that a run at another tolerance does not repeat it. `is_known` curves are left alone.
    pub fn without_noise(
        &mut self,
        simulation: &Simulation,
        integration: &Integration,
        pairs: impl Fn(&State) -> Vec<[f64; 2]>,
        is_known: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        let span = |&(k, axis): &(usize, usize)| self.curves[k].bounds(axis)[1] - self.curves[k].bounds(axis)[0];
        let is_suspect = |own: &(usize, usize)| {
            let size = self.curves[own.0].bounds(own.1)[1].abs().max(self.extent);
            !is_known(own.0) && span(own) > 0.0 && span(own) < SUSPECT.max(1e3 * integration.tolerance).min(1e-2) * size
        };
        let all = (0..self.curves.len()).flat_map(|k| [(k, 0), (k, 1)]);
        let mut suspects: Vec<(usize, usize)> = all.filter(is_suspect).collect();
        if suspects.is_empty() || self.interruption.is_some() {
            return Ok(());
        }
        let times: Vec<f64> = even_times([self.start, self.summary.last().time()], COMPARED).collect();
        let other = integration.tolerance * if integration.tolerance < 1e-14 { 3.0 } else { 0.1 };
        let sampled = |run: Simulation| -> Result<Vec<_>, Error> {
            Ok(states(&run, integration.until, &times, |_| Ok(()))?.iter().map(&pairs).collect())
        };
        let (first, second) = (sampled(simulation.clone())?, sampled(simulation.clone().tolerance(other))?);
        suspects.retain(|own @ &(k, axis)| {
            first.iter().zip(&second).any(|(a, b)| (a[k][axis] - b[k][axis]).abs() > 0.1 * span(own))
        });
        suspects.into_iter().for_each(|(k, axis)| self.curves[k].flatten(axis));
        Ok(())
    }
}

/// `points` has the x and y of each curve.
fn extend(curves: &mut Vec<Curve>, time: f64, points: Vec<[f64; 2]>) {
    curves.resize(points.len(), Curve::default());
    for (curve, [x, y]) in curves.iter_mut().zip(points) {
        curve.push(Sample { time, x, y });
    }
}

/// A step is too long to be drawn as a straight line. `step` counts from 1. One that ends at an event may end in a jump, and
/// gets both sides of that.
fn times_within(step: usize, from: f64, to: f64, has_event: bool) -> impl Iterator<Item = f64> {
    let pieces = match step {
        ..60 => 16,
        60..20_000 => 6,
        _ => 2,
    };
    let shares =
        (1..pieces).map(move |piece| f64::from(piece) / f64::from(pieces)).chain(has_event.then_some(1.0 - 1e-6));
    shares.map(move |share| (from + (to - from) * share).clamp(from.min(to), from.max(to))).chain([to])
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
    let (mut steps, mut event_count, mut extent) = (0, 0, 0.0f64);
    let mut interruption = None;
    let failure = loop {
        let before = run.time();
        match run.step(until) {
            Ok(true) => steps += 1,
            other => break other.err(),
        }
        let new = run.take_events();
        for time in times_within(steps, before, run.time(), !new.is_empty()) {
            let state = run.sample(time)?;
            extent = state.values().iter().fold(extent, |most, value| most.max(value.abs()));
            extend(&mut curves, state.time(), pairs(&state));
        }
        let room = MOST_EVENTS - events.len();
        event_count += new.len();
        events.extend(new.into_iter().take(room));
        interruption = progress((run.time() - start) / (until - start)).err();
        if interruption.is_some() {
            break None;
        }
    };
    Ok(Trace { start, curves, events, event_count, extent, summary: run.summary(), failure, interruption })
}

/// The curves of a motion that was kept whole.
pub fn curves(motion: &Motion, pairs: impl Fn(&State) -> Vec<[f64; 2]>) -> Result<Vec<Curve>, Error> {
    let first = &motion.states()[0];
    let mut curves = Vec::new();
    extend(&mut curves, first.time(), pairs(first));
    let eventful: HashSet<u64> = motion.events().iter().map(|event| event.time().to_bits()).collect();
    for (step, ends) in (1..).zip(motion.states().windows(2)) {
        for time in times_within(step, ends[0].time(), ends[1].time(), eventful.contains(&ends[1].time().to_bits())) {
            extend(&mut curves, time, pairs(&motion.sample(time)?));
        }
    }
    Ok(curves)
}

pub fn even_times([start, end]: [f64; 2], count: usize) -> impl Iterator<Item = f64> {
    (0..count)
        .map(move |k| (start + (end - start) * k as f64 / (count - 1) as f64).clamp(start.min(end), start.max(end)))
}

/// The states at these times, which are in the run's order.
pub fn states(
    simulation: &Simulation,
    until: f64,
    times: &[f64],
    mut progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<Vec<State>, Error> {
    let mut run = simulation.run()?;
    let (start, mut states) = (run.time(), Vec::new());
    for &time in times {
        while (run.time() - start).abs() < (time - start).abs() && run.step(until).unwrap_or(false) {
            run.take_events();
            progress(((run.time() - start) / (times[times.len() - 1] - start)).min(1.0))?;
        }
        states.push(run.sample(time).unwrap_or_else(|_| run.state()));
    }
    Ok(states)
}

/// The first and the last time of what a motion has kept.
pub fn span(motion: &Motion) -> [f64; 2] {
    [motion.states()[0].time(), motion.last().time()]
}

/// Those of a motion that was kept whole.
pub fn samples(motion: &Motion, times: &[f64]) -> Result<Vec<State>, Error> {
    times.iter().map(|&time| motion.sample(time)).collect()
}
