//! Radau IIA of order 5, after Hairer and Wanner, *Solving Ordinary Differential Equations II*, section IV.8. The unknowns
//! of Newton's method are the three stages' accelerations and first-order rates.

mod newton;
mod weights;

use super::{Attempt, Step};
use crate::dynamics::Dynamics;
use crate::scale::{ROUNDING, Scale};
use newton::Newton;
use weights::{GAMMA, POINTS, Weights, weighted};

/// A new matrix costs many rounds of Newton's method. So one serves on while each round leaves less than this share.
const SLOWEST: f64 = 0.2;
/// The factor by which a step may differ from the one that its matrix was made for.
const MISFIT: f64 = 1.4;
/// In steps.
const OLDEST: u32 = 20;
/// Where a cubic through the start and the stages strays most.
const INSIDE: f64 = 0.86;

/// A value at each stage, for each entry.
type Stages = Vec<[f64; 3]>;

#[derive(Clone)]
pub struct Radau {
    weights: Weights,
    /// The last attempt's change of the state.
    changes: Stages,
    /// The last attempt's unknowns, if they converged, with its time and length.
    solved: Option<(Stages, f64, f64)>,
    newton: Option<Newton>,
    /// The share of each correction that was left for the next, in the last attempt.
    contraction: f64,
    /// The length that the last accepted step should have had.
    last_ideal: f64,
    evaluations: u64,
}

impl Radau {
    pub fn new() -> Radau {
        let (changes, solved, newton) = Default::default();
        Radau { weights: Weights::new(), changes, solved, newton, contraction: 1.0, last_ideal: 0.0, evaluations: 0 }
    }

    /// The unknowns where the state has changed by so much.
    fn slopes<'d>(
        &mut self,
        dynamics: &'d mut Dynamics,
        step: &Step,
        fraction: f64,
        change: impl Fn(&Radau, usize) -> f64,
    ) -> &'d [f64] {
        self.evaluations += 1;
        let state: Vec<f64> = step.from.iter().enumerate().map(|(i, from)| from + change(self, i)).collect();
        dynamics.place(step.time + fraction * step.length, &state);
        let count = state.len() - dynamics.layout().n;
        &dynamics.accelerate()[..count]
    }

    /// The change of the state that these unknowns make, if the `n` coordinates start at rest.
    fn integrated(&self, unknowns: &Stages, n: usize, length: f64) -> Stages {
        let once = |stages: [f64; 3]| self.weights.rows.map(|row| length * weighted(row, stages));
        let gained = unknowns.iter().copied().map(once);
        gained.clone().take(n).map(once).chain(gained).collect()
    }

    fn set_changes(&mut self, unknowns: &Stages, n: usize, step: &Step) {
        self.changes = self.integrated(unknowns, n, step.length);
        for (changes, velocity) in self.changes[..n].iter_mut().zip(&step.from[n..]) {
            *changes = [0, 1, 2].map(|k| changes[k] + POINTS[k] * step.length * velocity);
        }
    }

    /// The largest absolute value of each entry within the step.
    fn reached(&self, step: &Step) -> Vec<f64> {
        let most =
            |(from, changes): (&f64, &[f64; 3])| changes.iter().fold(from.abs(), |most, x| (from + x).abs().max(most));
        step.from.iter().zip(&self.changes).map(most).collect()
    }

    /// Carries the parabolas of the last attempt's unknowns on into this step.
    fn guess(&mut self, step: &Step) -> Option<Stages> {
        let (unknowns, time, length) = self.solved.take()?;
        let places = POINTS.map(|point| (step.time - time + point * step.length) / length);
        (places[0] > 0.0 && places[2] < 4.0 && step.time <= time + length + ROUNDING * step.time.abs()).then_some(())?;
        let factor = |x: f64, j: usize, k: usize| (x - POINTS[k % 3]) / (POINTS[j] - POINTS[k % 3]);
        let rows = places.map(|x| [0, 1, 2].map(|j| factor(x, j, j + 1) * factor(x, j, j + 2)));
        Some(unknowns.into_iter().map(|stages| rows.map(|row| weighted(row, stages))).collect())
    }

    /// With the last matrix if it still serves, and else with a new one.
    fn error(&mut self, dynamics: &mut Dynamics, step: &Step, scale: &Scale) -> Option<f64> {
        let unknowns = step.from.len() - dynamics.layout().n;
        let (guess, mut old) = (self.guess(step).unwrap_or_else(|| vec![[0.0; 3]; unknowns]), self.newton.take());
        let serves = |old: &&mut Newton| {
            let fits = (1.0 / MISFIT..MISFIT).contains(&(step.length / old.length)) && old.mode == *dynamics.mode();
            fits && self.contraction < SLOWEST && old.age < OLDEST
        };
        if let Some(kept) = old.as_mut().filter(serves) {
            kept.age += 1;
            if self.converges(dynamics, step, scale, kept, guess.clone()) {
                let error = self.estimate(dynamics, step, scale, kept);
                self.newton = old;
                return error;
            }
        }
        let newton = Newton::new(dynamics, step, scale, &self.weights, old.as_ref())?;
        let converges = self.converges(dynamics, step, scale, &newton, guess);
        let error = converges.then(|| self.estimate(dynamics, step, scale, &newton)).flatten();
        self.newton = Some(newton);
        error
    }

    /// Solves for the stages, from a guess of the unknowns.
    fn converges(
        &mut self,
        dynamics: &mut Dynamics,
        step: &Step,
        scale: &Scale,
        newton: &Newton,
        mut unknowns: Stages,
    ) -> bool {
        let (n, is_old, mut before) = (dynamics.layout().n, newton.age > 0, f64::INFINITY);
        let wanted = (10.0 * f64::EPSILON / scale.tolerance()).max(scale.tolerance().sqrt().min(0.03));
        self.contraction = 0.0;
        self.set_changes(&unknowns, n, step);
        for round in 0..13 {
            let mut corrections = unknowns.clone();
            for (k, point) in POINTS.into_iter().enumerate() {
                let slopes = self.slopes(dynamics, step, point, |own, i| own.changes[i][k]);
                corrections.iter_mut().zip(slopes).for_each(|(misfit, slope)| misfit[k] = slope - misfit[k]);
            }
            newton.correct(&self.weights, &mut corrections);
            unknowns.as_flattened_mut().iter_mut().zip(corrections.as_flattened()).for_each(|(own, x)| *own += x);
            self.set_changes(&unknowns, n, step);
            let (moved, sizes) = (self.integrated(&corrections, n, step.length), self.reached(step));
            let size = (0..3).map(|k| scale.norm(moved.iter().map(|stages| stages[k]), &sizes)).sum::<f64>() / 3.0;
            let share = size / std::mem::replace(&mut before, size);
            self.contraction = self.contraction.max(share);
            // Corrections that stall well within the tolerance are the rounding of stiff forces.
            let stalled = round > 1 && share > 0.7;
            if size.is_nan() || stalled && size > 0.3 || is_old && share > 0.6 {
                return false;
            }
            let left = if round > 0 && share < 0.5 { size * share / (1.0 - share) } else { size };
            // An old matrix may be far too stiff, so its first correction can be small without being right.
            if stalled || size == 0.0 || left <= wanted && !(is_old && round == 0) {
                self.solved = Some((unknowns, step.time, step.length));
                return true;
            }
        }
        false
    }

    /// By how much the cubic misses the equations at this fraction of the step, if it is moved by a `shift`.
    fn defect(&mut self, dynamics: &mut Dynamics, step: &Step, fraction: f64, shift: &[f64]) -> Vec<f64> {
        let (n, g, [value, slope]) = (dynamics.layout().n, GAMMA * step.length, self.weights.at(fraction));
        let change = |own: &Radau, i: usize| weighted(value, own.changes[i]) + shift.get(i).unwrap_or(&0.0);
        let mut rates: Vec<f64> = (n..2 * n).map(|i| step.from[i] + change(self, i)).collect();
        rates.extend(self.slopes(dynamics, step, fraction, change));
        rates.iter_mut().zip(&self.changes).for_each(|(rate, &own)| *rate = g * *rate - GAMMA * weighted(slope, own));
        rates
    }

    /// The error over what is allowed: that of the step, or that of the cubic within it.
    fn estimate(&mut self, dynamics: &mut Dynamics, step: &Step, scale: &Scale, newton: &Newton) -> Option<f64> {
        let (n, g, sizes) = (dynamics.layout().n, GAMMA * step.length, self.reached(step));
        let effect = |defect: &[f64]| -> Vec<f64> {
            let rates = newton.damped(&defect[n..], &defect[..n].iter().map(|own| g * own).collect::<Vec<_>>());
            defect[..n].iter().zip(&rates).map(|(own, rate)| own + g * rate).chain(rates.iter().copied()).collect()
        };
        let norm = |errors: &[f64]| Some(scale.norm(errors.iter().copied(), &sizes)).filter(|norm| !norm.is_nan());
        let mut errors = effect(&self.defect(dynamics, step, 0.0, &[]));
        // A second round damps the estimate of stiff entries.
        if norm(&errors)? >= 1.0 {
            errors = effect(&self.defect(dynamics, step, 0.0, &errors));
        }
        // Those are exact at the stages, however far the cubic strays between them.
        Some(norm(&errors)?.max(norm(&effect(&self.defect(dynamics, step, INSIDE, &[])))?))
    }

    pub fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, scale: &Scale) -> Attempt {
        (self.evaluations, self.changes) = (0, vec![[f64::NAN; 3]; step.from.len()]);
        let error = self.error(dynamics, step, scale);
        step.to.iter_mut().enumerate().for_each(|(i, end)| *end = step.from[i] + self.changes[i][2]);
        let Some(error) = error else { return Attempt::rejected(step.length / 2.0, self.evaluations) };
        let factor = (0.85 / error.sqrt().sqrt()).clamp(0.2, 8.0);
        let mut next_length = step.length * factor;
        if error < 1.0 {
            // Where the ideal length is falling, it is taken to go on falling, which saves rejections.
            let trend = next_length / std::mem::replace(&mut self.last_ideal, next_length);
            next_length *= trend.clamp(0.75, 1.0);
        }
        Attempt { is_accepted: error < 1.0, next_length, evaluations: self.evaluations }
    }

    /// Before there is a matrix, it may damp them to nothing.
    pub fn damped(&self, errors: Vec<f64>) -> Vec<f64> {
        self.newton.as_ref().map_or_else(|| vec![0.0; errors.len()], |newton| newton.damped(&errors, &[]))
    }

    pub fn polynomial(&self, step: &Step) -> Vec<f64> {
        let terms = |power: [f64; 3]| self.changes.iter().map(move |&changes| weighted(power, changes));
        step.from.iter().copied().chain(self.weights.powers.into_iter().flat_map(terms)).collect()
    }
}
