//! Newton's method in any precision and any units. It moves only as many symbols as there are equations, so that the
//! others keep their round values.

use crate::algebra::{Bounds, Graph, Symbol, Values};
use crate::claims::premises::{Row, lateness};
use std::collections::{BTreeMap, BTreeSet};

/// The most multiplications in one elimination.
const MOST_WORK: usize = 4_000_000;
/// How often a step may be halved. Far from a root, it can be too long by many orders.
const HALVINGS: [i32; 16] = [0, 1, 2, 4, 6, 9, 12, 16, 20, 26, 32, 40, 50, 64, 80, 100];

/// Enough from close by, and from far away.
pub const FEW_TRIALS: usize = 12;
pub const MANY_TRIALS: usize = 100;

pub struct Inequality {
    pub row: Row,
    pub is_strict: bool,
}

impl Inequality {
    pub fn is_met<T: Bounds>(&self, graph: &Graph, values: &mut Values<T>) -> bool {
        let value = values.get(graph, self.row.value);
        value.is_positive() || !self.is_strict && value.may_be_zero()
    }
}

pub struct Newton<'a> {
    pub graph: &'a Graph,
    pub equations: Vec<&'a Row>,
    pub inequalities: &'a [Inequality],
    /// A broken inequality is sent inside by this share of the distance by which it is outside.
    pub overshoot: f64,
    /// The most steps, those that are taken back included.
    pub trials: usize,
    /// Log₂ of how far a symbol may move, given log₂ of its value.
    pub freedom: &'a dyn Fn(Symbol, f64) -> f64,
}

impl<'a> Newton<'a> {
    pub fn new(graph: &'a Graph, rows: &'a [Row], freedom: &'a dyn Fn(Symbol, f64) -> f64) -> Newton<'a> {
        Newton {
            graph,
            equations: rows.iter().collect(),
            inequalities: &[],
            overshoot: 0.0,
            trials: FEW_TRIALS,
            freedom,
        }
    }

    /// Moves the values until all holds to their rounding. If it does not come to that, they are left where it is nearest.
    pub fn solve<T: Bounds>(&self, values: &mut Values<T>) -> bool {
        let is_rough = values.bits <= 53;
        let mut trials = self.trials;
        loop {
            let mut goals: Vec<(&Row, T)> = self.equations.iter().map(|&row| (row, values.constant(0.0))).collect();
            for inequality in self.inequalities {
                if !inequality.is_met(self.graph, values) {
                    let outside = values.get(self.graph, inequality.row.value).centre();
                    goals.push((&inequality.row, outside.times(&values.constant(-self.overshoot))));
                }
            }
            let Some(misses) = self.misses(&goals, values) else { return false };
            if misses.iter().all(T::is_zero) {
                return goals.len() == self.equations.len();
            }
            let Some(factors) = self.factors(goals.iter().map(|goal| goal.0), values) else { return false };
            let step = factors.solve(misses);
            let from: Vec<T> = step.keys().map(|&symbol| values.symbol(symbol)).collect();
            if step.values().all(T::is_zero) || !step.values().all(T::is_bounded) {
                return false;
            }
            // Accelerations follow the state linearly, so only its part of a step can be too long.
            let length = |step: &BTreeMap<Symbol, T>| {
                let parts = step.iter().zip(&from).filter(|((symbol, _), _)| lateness(**symbol) == 0);
                let relative = parts.map(|((&symbol, by), from)| by.scale() - (self.freedom)(symbol, from.scale()));
                relative.fold(f64::NEG_INFINITY, f64::max)
            };
            let is_safe = !is_rough || length(&step) < -30.0;
            let improved = HALVINGS.iter().take(trials).position(|&halvings| {
                let share = values.constant(0.5f64.powi(halvings));
                let moved = step.iter().zip(&from).filter(|((_, by), _)| !by.is_zero());
                let moved = moved.map(|((&symbol, by), from)| (symbol, less(from, &by.times(&share), values.bits)));
                values.set(self.graph, moved.collect::<Vec<_>>());
                // Deuflhard's test, which no scaling of the equations changes.
                is_safe || self.misses(&goals, values).is_some_and(|left| length(&factors.solve(left)) < length(&step))
            });
            let Some(failed) = improved else {
                values.set(self.graph, step.into_keys().zip(from));
                return false;
            };
            trials -= failed + 1;
        }
    }

    /// How many of the equations are independent.
    pub fn rank<T: Bounds>(&self, values: &mut Values<T>) -> Option<usize> {
        Some(self.factors(self.equations.iter().copied(), values)?.pivots.len())
    }

    fn misses<T: Bounds>(&self, goals: &[(&Row, T)], values: &mut Values<T>) -> Option<Vec<T>> {
        let miss = |(row, goal): &(&Row, T)| {
            let miss = Some(values.get(self.graph, row.value).minus(goal)).filter(T::is_bounded)?;
            Some(if miss.may_be_zero() { values.constant(0.0) } else { miss.centre() })
        };
        goals.iter().map(miss).collect()
    }

    /// Sparse elimination, row by row. A row that earlier ones imply is passed over.
    fn factors<'r, T: Bounds>(
        &self,
        rows: impl Iterator<Item = &'r Row>,
        values: &mut Values<T>,
    ) -> Option<Factors<T>> {
        let (mut pivots, mut position, mut work) = (Vec::<Pivot<T>>::new(), BTreeMap::<Symbol, usize>::new(), 0);
        let (zero, cancelled) = (values.constant(0.0), 0.72 * values.bits as f64);
        for (row, Row { slopes, .. }) in rows.enumerate() {
            let slopes = slopes.iter().map(|&(symbol, slope)| (symbol, values.get(self.graph, slope)));
            // Each entry, with the scale of the largest term that went into it.
            let mut entries: BTreeMap<Symbol, (T, f64)> = slopes
                .filter(|(_, slope)| slope.is_clear_of_zero() && slope.is_bounded())
                .map(|(symbol, slope)| (symbol, (slope.centre(), slope.scale())))
                .collect();
            let is_real = |(entry, largest): &(T, f64)| entry.scale() > largest - cancelled;
            let mut waiting: BTreeSet<usize> = entries.keys().filter_map(|key| position.get(key).copied()).collect();
            let mut earlier = Vec::new();
            while let Some(k) = waiting.pop_first() {
                let Some((entry, _)) = entries.remove(&pivots[k].symbol).filter(is_real) else { continue };
                let factor = entry.over(&pivots[k].entry).centre();
                for (symbol, other) in &pivots[k].others {
                    let (term, own) = (factor.times(other), entries.entry(*symbol).or_insert((zero.clone(), f64::MIN)));
                    *own = (own.0.minus(&term).centre(), own.1.max(term.scale()));
                    waiting.extend(position.get(symbol));
                }
                work += pivots[k].others.len();
                earlier.push((k, factor));
            }
            (work <= MOST_WORK).then_some(())?;
            entries.retain(|_, entry| is_real(entry));
            let fitness = |(&symbol, (entry, _)): (&Symbol, &(T, f64))| {
                let freedom =
                    if lateness(symbol) > 0 { 0.0 } else { (self.freedom)(symbol, values.symbol(symbol).scale()) };
                (symbol, 1e6 * f64::from(lateness(symbol)) + entry.scale() + freedom)
            };
            let Some((symbol, _)) = entries.iter().map(fitness).max_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
            let (entry, _) = entries.remove(&symbol)?;
            let others = entries.into_iter().map(|(symbol, (entry, _))| (symbol, entry)).collect();
            position.insert(symbol, pivots.len());
            pivots.push(Pivot { row, symbol, entry, others, earlier });
        }
        Some(Factors { pivots })
    }
}

/// A difference that is only rounding is zero, which no relative test would ever accept otherwise.
fn less<T: Bounds>(from: &T, by: &T, bits: usize) -> T {
    let rest = from.centre().minus(by).blurred();
    if rest.scale() < from.scale() + 8.0 - bits as f64 { T::from_f64(0.0, bits) } else { rest }
}

struct Pivot<T> {
    row: usize,
    symbol: Symbol,
    entry: T,
    others: Vec<(Symbol, T)>,
    /// The multiples of earlier pivots' rows that were taken off.
    earlier: Vec<(usize, T)>,
}

struct Factors<T> {
    pivots: Vec<Pivot<T>>,
}

impl<T: Bounds> Factors<T> {
    fn solve(&self, right: Vec<T>) -> BTreeMap<Symbol, T> {
        let mut reduced: Vec<T> = Vec::new();
        for pivot in &self.pivots {
            let terms = pivot.earlier.iter().map(|(k, factor)| factor.times(&reduced[*k]));
            reduced.push(terms.fold(right[pivot.row].clone(), |rest, term| rest.minus(&term)).centre());
        }
        let mut solution: BTreeMap<Symbol, T> = BTreeMap::new();
        for (pivot, right) in self.pivots.iter().zip(reduced).rev() {
            let terms = pivot.others.iter().filter_map(|(symbol, entry)| Some(entry.times(solution.get(symbol)?)));
            let value = terms.fold(right, |rest, term| rest.minus(&term)).over(&pivot.entry);
            solution.insert(pivot.symbol, value.centre());
        }
        solution
    }
}
