//! Follows a run into curves of bounded size.

use crate::answer::warn;
use lagrangian::{Error, Event, Motion, Simulation, State};

const MOST_POINTS: usize = 4_000;
const BUCKETS: f64 = 400.0;
/// More than any picture marks or lists.
const MOST_EVENTS: usize = 100;

/// Points `[t, x, y]`. A long curve is thinned to the extremes of x and of y in each stretch of time, so no peak is lost.
#[derive(Clone, Default)]
pub struct Curve {
    pub points: Vec<[f64; 3]>,
    pub thinned: bool,
}

impl Curve {
    pub fn push(&mut self, point: [f64; 3]) {
        if point.iter().all(|value| value.is_finite()) {
            self.points.push(point);
        }
        if self.points.len() > MOST_POINTS {
            let (first, last) = (self.points[0][0], self.points[self.points.len() - 1][0]);
            let bucket = |point: &[f64; 3]| ((point[0] - first) / (last - first) * BUCKETS) as usize;
            let extremes = |run: &[[f64; 3]]| {
                let by = |axis: usize, sign: f64| {
                    (0..run.len()).max_by(|&a, &b| (sign * run[a][axis]).total_cmp(&(sign * run[b][axis])))
                };
                let kept: std::collections::BTreeSet<usize> =
                    [by(1, 1.0), by(1, -1.0), by(2, 1.0), by(2, -1.0)].into_iter().flatten().collect();
                kept.into_iter().map(|k| run[k]).collect::<Vec<_>>()
            };
            (self.points, self.thinned) =
                (self.points.chunk_by(|a, b| bucket(a) == bucket(b)).flat_map(extremes).collect(), true);
        }
    }
}

pub struct Trace {
    pub start: f64,
    pub curves: Vec<Curve>,
    pub events: Vec<Event>,
    pub motion: Motion,
    /// Why the run ended early, if it did.
    pub failure: Option<Error>,
}

/// `pairs` gives the x and y of each curve at a state.
pub fn trace(simulation: &Simulation, until: f64, pairs: impl Fn(&State) -> Vec<[f64; 2]>) -> Result<Trace, Error> {
    let mut run = simulation.run()?;
    run.check_end(until)?;
    let (start, mut curves, mut events) = (run.time(), Vec::<Curve>::new(), Vec::new());
    let mut add = |state: State| {
        let points = pairs(&state);
        curves.resize(points.len(), Curve::default());
        curves.iter_mut().zip(points).for_each(|(curve, [x, y])| curve.push([state.time(), x, y]));
    };
    add(run.state());
    let mut steps = 0;
    let failure = loop {
        let before = run.time();
        match run.step(until) {
            Ok(true) => steps += 1,
            other => break other.err(),
        }
        // A step is too long to be drawn as a straight line.
        let pieces = if steps < 60 {
            16
        } else if steps < 20_000 {
            6
        } else {
            2
        };
        for piece in 1..=pieces {
            add(run.sample((before + (run.time() - before) * f64::from(piece) / f64::from(pieces)).min(run.time()))?);
        }
        let room = MOST_EVENTS - events.len();
        events.extend(run.take_events().into_iter().take(room));
    };
    let motion = run.summary();
    motion.warnings().iter().filter(|_| failure.is_none()).for_each(warn);
    Ok(Trace { start, curves, events, motion, failure })
}

/// The states at `count` even times of a run that is known to end at `end`.
pub fn states(simulation: &Simulation, until: f64, end: f64, count: usize) -> Result<Vec<State>, Error> {
    let mut run = simulation.run()?;
    let start = run.time();
    let at = |k: usize| {
        let time = (start + (end - start) * k as f64 / (count - 1) as f64).min(end);
        while run.time() < time && run.step(until).unwrap_or(false) {
            run.take_events();
        }
        run.sample(time).unwrap_or_else(|_| run.state())
    };
    Ok((0..count).map(at).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_points_are_thinned_without_losing_a_peak() {
        let mut curve = Curve::default();
        (0..1_000_000).for_each(|k| {
            curve.push([
                f64::from(k),
                f64::from(k),
                if k == 123_457 {
                    9.0
                } else if k == 900_001 {
                    -7.0
                } else {
                    f64::from(k).sin()
                },
            ])
        });
        assert!(curve.points.len() <= MOST_POINTS);
        assert!(
            curve.points.contains(&[123_457.0, 123_457.0, 9.0]) && curve.points.contains(&[900_001.0, 900_001.0, -7.0])
        );
    }
}
