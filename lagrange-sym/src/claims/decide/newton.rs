//! Newton's method with shortest steps, in any precision.

use crate::algebra::{Graph, Id, Number, Sparse, Symbol, Uses, Values};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most multiplications in one linear solution, and the most nodes of one Jacobian.
const MOST_WORK: usize = 4_000_000;
const MOST_NODES: usize = 600_000;

/// Equations that are solved together for some symbols.
#[derive(Clone)]
pub struct Stage {
    equations: Vec<Id>,
    unknowns: Vec<Symbol>,
    jacobian: Vec<Sparse>,
}

type Row<T> = BTreeMap<usize, T>;

impl Stage {
    /// `None` if it is too large.
    pub fn new(graph: &mut Graph, equations: Vec<Id>, unknowns: Vec<Symbol>) -> Option<Stage> {
        let columns: FxHashMap<Symbol, usize> = unknowns.iter().copied().zip(0..).collect();
        let within = unknowns.iter().fold(Uses::of(Symbol::Pi), |uses, &symbol| uses | Uses::of(symbol));
        let jacobian =
            graph.jacobian(&equations, within, |symbol| columns.get(&symbol).copied(), graph.size() + MOST_NODES)?;
        let entries: usize = jacobian.iter().map(Sparse::len).sum();
        (entries * equations.len() <= MOST_WORK).then_some(Stage { equations, unknowns, jacobian })
    }

    pub fn size(&self) -> usize {
        self.jacobian.iter().map(Sparse::len).sum()
    }

    /// Moves the unknowns until the equations hold in the values' precision. False if they do not come to.
    pub fn solve<T: Number>(&self, graph: &Graph, values: &mut Values<T>) -> bool {
        let (bits, rough) = (values.bits as f64, values.bits <= 53);
        let mut rows: Vec<Row<T>> = Vec::new();
        for round in 0..if rough { 60 } else { 10 } {
            let residuals: Vec<T> = self.equations.iter().map(|&id| values.get(graph, id)).collect();
            let worst = |residuals: &[T]| {
                residuals.iter().map(T::scale).fold(f64::NEG_INFINITY, |a, b| if b > a || b.is_nan() { b } else { a })
            };
            if worst(&residuals) == f64::NEG_INFINITY {
                return true;
            }
            let reach = self.unknowns.iter().map(|&symbol| values.symbol(symbol).scale()).fold(0.0, f64::max);
            // Each residual against what rounding of the unknowns would make of it.
            let noise = |rows: &[Row<T>], k: usize| {
                rows[k]
                    .iter()
                    .map(|(&j, slope)| slope.scale() + values.symbol(self.unknowns[j]).scale().max(0.0))
                    .fold(0.0, f64::max)
                    - bits
            };
            if round > 0
                && residuals
                    .iter()
                    .enumerate()
                    .all(|(k, residual)| residual.scale() < noise(&rows, k) + if rough { 10.0 } else { 40.0 })
            {
                return true;
            }
            rows = self
                .jacobian
                .iter()
                .map(|row| row.iter().map(|(&j, &id)| (j, values.get(graph, id))).collect())
                .collect();
            let Some(step) = shortest(&rows, &residuals, values) else { return false };
            let from: Vec<T> = step.keys().map(|&j| values.symbol(self.unknowns[j])).collect();
            // Only far from a solution can a full step do harm.
            let improved = (0..if rough { 12 } else { 1 }).any(|halved| {
                let share = values.constant(0.5f64.powi(halved));
                values.set(
                    graph,
                    step.iter()
                        .zip(&from)
                        .map(|((&j, change), from)| (self.unknowns[j], from.minus(&change.times(&share)))),
                );
                !rough
                    || worst(&self.equations.iter().map(|&id| values.get(graph, id)).collect::<Vec<T>>())
                        < worst(&residuals).max(reach - 40.0)
            });
            if !improved {
                return false;
            }
        }
        false
    }
}

fn dot<T: Number>(a: &Row<T>, b: &Row<T>) -> Option<T> {
    a.iter().filter_map(|(j, x)| Some(x.times(b.get(j)?))).reduce(|total, term| total.plus(&term))
}

fn subtract<T: Number>(target: &mut Row<T>, factor: &T, row: &Row<T>, zero: &T) {
    for (&j, entry) in row {
        let value = target.get(&j).unwrap_or(zero).minus(&factor.times(entry));
        target.insert(j, value);
    }
}

/// The shortest x with rows·x = right, by Gram–Schmidt. A row that earlier ones imply is passed over.
fn shortest<T: Number>(rows: &[Row<T>], right: &[T], like: &Values<T>) -> Option<Row<T>> {
    let (zero, mut work) = (like.constant(0.0), 0);
    // Each direction, its squared length, and its share in the solution.
    let mut basis: Vec<(Row<T>, T, T)> = Vec::new();
    for (row, right) in rows.iter().zip(right) {
        let (mut rest, mut target) = (row.clone(), right.clone());
        for (direction, square, share) in &basis {
            let Some(along) = dot(&rest, direction) else { continue };
            target = target.minus(&along.times(share));
            subtract(&mut rest, &along.over(square), direction, &zero);
            work += direction.len();
        }
        if work > MOST_WORK || !target.is_defined() {
            return None;
        }
        let negligible = if like.bits <= 53 { 70.0 } else { like.bits as f64 / 2.0 };
        if let Some(square) = dot(&rest, &rest).filter(|square| {
            dot(row, row).is_some_and(|whole| square.scale() > whole.scale().max(-negligible) - negligible)
        }) {
            basis.push((rest, square.clone(), target.over(&square)));
        }
    }
    let mut solution = Row::new();
    basis.iter().for_each(|(direction, _, share)| subtract(&mut solution, &zero.minus(share), direction, &zero));
    solution.values().all(T::is_defined).then_some(solution)
}
