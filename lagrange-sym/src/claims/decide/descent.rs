//! Walks down a function within a region, by the method of Broyden, Fletcher, Goldfarb and Shanno.

use super::newton::FEW_TRIALS;
use super::region::{Guess, Region};
use crate::algebra::{Bounds, Graph, Number, Symbol};
use crate::claims::premises::{Row, lateness};
use lagrange_tape::Interval;

const STEPS: usize = 30;
const HALVINGS: i32 = 10;
/// In the symbols' units.
const LONGEST_STEP: f64 = 2.0;

/// Which symbols move, and the units in which they do.
#[derive(Clone, Copy)]
pub enum Gait {
    /// The state, in the sizes that it was drawn with.
    State,
    /// The state in its present sizes, which may be far smaller.
    Fine,
    /// The parameters too.
    Everything,
}

/// The symbols that bear on a function, and the equations that tie them.
pub struct Terrain {
    pub symbols: Vec<Symbol>,
    pub equations: Vec<Row>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn length(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |length, &entry| entry.hypot(length))
}

fn add(to: &mut [f64], factor: f64, other: &[f64]) {
    to.iter_mut().zip(other).for_each(|(entry, other)| *entry += factor * other);
}

impl Terrain {
    pub fn units(&self, guess: &Guess, gait: Gait) -> Vec<f64> {
        let unit = |&symbol: &Symbol| {
            let (own, drawn) = (guess.value(symbol).abs(), guess.size(symbol));
            match (symbol, gait) {
                (Symbol::Parameter(_) | Symbol::SampleCoefficient(..), Gait::State | Gait::Fine) => 0.0,
                // An acceleration follows the state, however far that takes it.
                _ if lateness(symbol) > 0 => 1e3 * own.max(drawn),
                (Symbol::Parameter(_), _) | (_, Gait::Fine) if own > 0.0 => own / 4.0,
                _ => own.max(drawn),
            }
        };
        self.symbols.iter().map(unit).collect()
    }

    fn slopes(&self, graph: &Graph, row: &Row, guess: &mut Guess, units: &[f64]) -> Vec<f64> {
        let mut slopes = vec![0.0; units.len()];
        for &(symbol, slope) in &row.slopes {
            if let Ok(k) = self.symbols.binary_search(&symbol) {
                let value = guess.values.get(graph, slope).to_f64() * units[k];
                slopes[k] = if value.is_finite() { value } else { 0.0 };
            }
        }
        slopes
    }

    /// The part of the gradient that the equations allow a point to follow.
    pub fn gradient(&self, graph: &Graph, height: &Row, guess: &mut Guess, units: &[f64]) -> Vec<f64> {
        let mut normals: Vec<Vec<f64>> = Vec::new();
        let without = |normals: &[Vec<f64>], mut vector: Vec<f64>| {
            for normal in normals {
                let share = dot(normal, &vector);
                add(&mut vector, -share, normal);
            }
            vector
        };
        for row in &self.equations {
            let slopes = self.slopes(graph, row, guess, units);
            let (before, rest) = (length(&slopes), without(&normals, slopes));
            let after = length(&rest);
            normals.extend((after > 1e-10 * before).then(|| rest.iter().map(|entry| entry / after).collect()));
        }
        without(&normals, self.slopes(graph, height, guess, units))
    }

    /// Ends at a minimum, or once the height is plainly negative.
    pub fn descend(&self, graph: &mut Graph, region: &mut Region, height: &Row, mut here: Guess, gait: Gait) -> Guess {
        let units = self.units(&here, gait);
        let mut gradient = self.gradient(graph, height, &mut here, &units);
        let mut memory = Memory { pairs: Vec::new(), stride: 0.25 / length(&gradient) };
        for _ in 0..region.affordable(STEPS) {
            let (level, direction) = (here.values.get(graph, height.value), memory.direction(&gradient));
            let whole = (LONGEST_STEP / length(&direction)).min(1.0);
            if level.high < -1e3 * level.width() || !length(&direction).is_normal() {
                break;
            }
            let lower = (0..HALVINGS).find_map(|halvings| {
                let (share, mut trial) = (whole * 0.3f64.powi(halvings), here.clone());
                let moves = self.symbols.iter().zip(&units).zip(&direction).filter(|((_, unit), _)| **unit > 0.0);
                let moved = moves.map(|((&symbol, unit), by)| (symbol, here.value(symbol) + share * unit * by));
                trial.values.set(graph, moved.map(|(symbol, value)| (symbol, Interval::point(value).blurred())));
                trial.trials = FEW_TRIALS;
                let mut point = region.complete(graph, trial).filter(|point| !point.is_unusual)?;
                let reached = point.rough.values.get(graph, height.value);
                (reached.is_bounded() && reached.to_f64() < level.to_f64()).then_some((point.rough, share))
            });
            let Some((mut there, share)) = lower else { break };
            let next = self.gradient(graph, height, &mut there, &units);
            let mut change = next.clone();
            add(&mut change, -1.0, &gradient);
            memory.learn(direction.iter().map(|by| share * by).collect(), change);
            (here, gradient) = (there, next);
        }
        here
    }
}

/// What the steps so far tell of the curvature.
struct Memory {
    /// Each step, and the change of the gradient over it.
    pairs: Vec<(Vec<f64>, Vec<f64>)>,
    /// The inverse curvature in the directions that they tell nothing of.
    stride: f64,
}

impl Memory {
    fn learn(&mut self, step: Vec<f64>, change: Vec<f64>) {
        let curvature = dot(&step, &change);
        if curvature > 1e-10 * length(&step) * length(&change) {
            self.stride = curvature / dot(&change, &change);
            self.pairs.push((step, change));
        } else {
            self.pairs.clear();
            self.stride *= 4.0;
        }
    }

    /// Nocedal's two loops.
    fn direction(&self, gradient: &[f64]) -> Vec<f64> {
        let (mut direction, mut shares) = (gradient.to_vec(), Vec::new());
        for (step, change) in self.pairs.iter().rev() {
            let share = dot(step, &direction) / dot(step, change);
            add(&mut direction, -share, change);
            shares.push(share);
        }
        direction.iter_mut().for_each(|entry| *entry *= self.stride);
        for ((step, change), share) in self.pairs.iter().zip(shares.into_iter().rev()) {
            let back = dot(change, &direction) / dot(step, change);
            add(&mut direction, share - back, step);
        }
        direction.into_iter().map(|entry| -entry).collect()
    }
}
