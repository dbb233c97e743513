//! The largest Lyapunov exponent: each step is taken again in dual numbers, which solves the tangent equations.

use crate::backend::{Kernel, accelerated};
use crate::dynamics::Dynamics;
use crate::fault::{Fault, Result};
use crate::methods::dop853::Stages;
use crate::methods::{Method, Step};
use crate::scale::Scale;
use lagrange_tape::{Dual, Entry, Quantity, Random, Real};

/// The run is cut into this many equal parts. The first lets the tangent turn into its direction, and the scatter of the
/// others is the uncertainty.
const PARTS: usize = 8;
const MOST_RECORDS: usize = 512;
const TOLERANCE: f64 = 1e-7;

/// An estimate of the largest Lyapunov exponent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lyapunov {
    /// In reciprocal units of time.
    pub exponent: f64,
    /// From how much parts of the run disagree.
    pub uncertainty: f64,
    /// Whether it is known to a tenth of itself, or known to be 0 beside the motion's own rates.
    pub has_converged: bool,
}

#[derive(Clone)]
pub struct Tangent {
    /// Of length 1, with each entry over its size.
    direction: Vec<f64>,
    /// The time since the start and the logarithm of the tangent's growth: now, and at every `stride`-th step so far.
    latest: [f64; 2],
    records: Vec<[f64; 2]>,
    stride: u64,
    steps: u64,
    kernel: Kernel<Dual>,
    stages: Stages<Dual>,
}

impl Tangent {
    /// Refuses what the tangent cannot follow.
    pub fn check(dynamics: &Dynamics, method: Method) -> Result<()> {
        let is_regular = !dynamics.has_control() && !dynamics.mode().pivots();
        if let Some(friction) = dynamics.description().frictions.first() {
            return Err(
                Fault::input("a Lyapunov exponent cannot follow friction as it sticks and slips").at(&friction.place)
            );
        }
        if let Some(action) = dynamics.description().events.iter().flat_map(|event| &event.actions).next() {
            return Err(Fault::input("a Lyapunov exponent cannot follow an event that sets values").at(&action.place));
        }
        if !matches!(method, Method::Auto | Method::Dop853) || !dynamics.one_sided().is_empty() || !is_regular {
            return Err(Fault::input(
                "a Lyapunov exponent needs the method DOP853, a regular mass matrix, and no one-sided constraints or inputs from a closure",
            ));
        }
        Ok(())
    }

    pub fn new(dynamics: &mut Dynamics, method: Method, scale: &Scale) -> Result<Tangent> {
        Tangent::check(dynamics, method)?;
        let (kernel, stages) = (dynamics.instance().kernel(Quantity::Accelerations), Stages::new(dynamics.layout()));
        let mut tangent = Tangent {
            direction: Vec::new(),
            latest: [0.0; 2],
            records: vec![[0.0; 2]],
            stride: 1,
            steps: 0,
            kernel,
            stages,
        };
        let (sizes, mut random) = (tangent.sizes(dynamics, scale), Random::new(11));
        tangent.direction = sizes.iter().map(|size| size * random.between(-1.0, 1.0)).collect();
        tangent.normalize(dynamics, &sizes);
        Ok(tangent)
    }

    pub fn follow_parameters(&mut self, dynamics: &Dynamics) {
        self.kernel = dynamics.instance().kernel(Quantity::Accelerations);
    }

    /// An entry that has never moved has no size. Any will do for it, as that changes the growth by a bounded factor.
    fn sizes(&self, dynamics: &Dynamics, scale: &Scale) -> Vec<f64> {
        let own = |entry: usize| Some(scale.size(entry)).filter(|&size| size > 0.0);
        let pace = if self.latest[0] > 0.0 { self.steps as f64 / self.latest[0] } else { 1.0 };
        let size = |entry: usize| match dynamics.layout().entry(entry) {
            Entry::Velocity(i) => own(entry).unwrap_or(own(i).unwrap_or(1.0) * pace),
            _ => own(entry).unwrap_or(1.0),
        };
        dynamics.layout().state().map(size).collect()
    }

    /// Brings the direction onto the constraints at the frame and to length 1. Gives the length that it had.
    fn normalize(&mut self, dynamics: &mut Dynamics, sizes: &[f64]) -> f64 {
        // The first round mends the positions, and the second the velocities that depend on them.
        for _ in 0..if dynamics.layout().rows > 0 { 2 } else { 0 } {
            let change = dynamics.slope(Quantity::Projection, self.direction.iter().copied().enumerate());
            (0..dynamics.layout().velocities().end).for_each(|entry| self.direction[entry] += change[entry]);
        }
        let length = self.direction.iter().zip(sizes).map(|(entry, size)| (entry / size).powi(2)).sum::<f64>().sqrt();
        self.direction.iter_mut().for_each(|entry| *entry /= length);
        length
    }

    /// Gives the longest next step that the tangent allows, which matters where the motion itself is at rest.
    pub fn advance(&mut self, dynamics: &mut Dynamics, step: &Step, fraction: f64, scale: &Scale) -> f64 {
        let mut frame = dynamics.frame().map(Dual::constant);
        let state: Vec<Dual> =
            step.from.iter().zip(&self.direction).map(|(&value, &slope)| Dual { value, slope }).collect();
        let (time, length, mut field) =
            (Dual::splat(step.time), fraction * step.length, (&mut self.kernel, &mut frame[..]));
        accelerated(
            #[inline(always)]
            || {
                self.stages.begin(&mut field, time, &state);
                self.stages.advance(&mut field, time, Dual::splat(length), &state);
            },
        );
        dynamics.place(frame.time().value, &frame.state().iter().map(|end| end.value).collect::<Vec<_>>());
        self.direction = frame.state().iter().map(|end| end.slope).collect();
        (self.latest[0], self.steps) = (self.latest[0] + length, self.steps + 1);
        let (sizes, slopes) = (self.sizes(dynamics, scale), self.stages.map(|dual| dual.slope));
        let growth = slopes.judge(length, &self.direction, &self.direction, &Scale::new(&sizes, TOLERANCE, None)).1;
        self.latest[1] += self.normalize(dynamics, &sizes).ln();
        self.records.extend(self.steps.is_multiple_of(self.stride).then_some(self.latest));
        if self.records.len() > MOST_RECORDS {
            (self.records, self.stride) = (self.records.iter().step_by(2).copied().collect(), 2 * self.stride);
        }
        step.length * growth
    }

    pub fn estimate(&self) -> Lyapunov {
        let (records, elapsed) = ([&self.records[..], &[self.latest]].concat(), self.latest[0]);
        if !(elapsed > 0.0) {
            return Lyapunov { exponent: 0.0, uncertainty: f64::INFINITY, has_converged: false };
        }
        let growth = |part: usize| {
            let time = elapsed * part as f64 / PARTS as f64;
            let after = records.partition_point(|record| record[0] < time).clamp(1, records.len() - 1);
            let ([t0, g0], [t1, g1]) = (records[after - 1], records[after]);
            g0 + (g1 - g0) * (time - t0) / (t1 - t0)
        };
        let rate = |from: usize, to: usize| (growth(to) - growth(from)) * PARTS as f64 / (elapsed * (to - from) as f64);
        let (exponent, count) = (rate(1, PARTS), (PARTS - 1) as f64);
        let variance = (1..PARTS).map(|part| (rate(part, part + 1) - exponent).powi(2)).sum::<f64>() / (count - 1.0);
        // Growth as a power of the time shows as a trend, and all of the estimate may be due to it.
        let uncertainty = (variance / count).sqrt().max((rate(1, PARTS / 2) - rate(PARTS / 2, PARTS)).abs());
        let has_converged =
            uncertainty <= 0.1 * exponent.abs() || (exponent.abs() + uncertainty) * elapsed <= 1e-3 * self.steps as f64;
        Lyapunov { exponent, uncertainty, has_converged }
    }
}
