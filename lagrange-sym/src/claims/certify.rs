//! Shows in interval arithmetic that a point meets a claim's premises, and compares the claim's sides there.
//!
//! It trusts nothing of how the point was found. The interval form of Newton's method (Moore, 1966) shows that the
//! equations have a true solution within a box about the point, and all else is evaluated over that box.

use super::premises::{Premises, Row, is_saturated, lateness};
use crate::algebra::{Ball, Bounds, Fun, Graph, Id, Number, Symbol, Values};
use crate::mechanism::Link;
use std::collections::{BTreeMap, BTreeSet};

/// An equation that only repeats others, or has a multiple root, cannot be enclosed. Unless it is exact, it must hold in this precision.
pub const BITS_OF_A_REPEAT: usize = 768;

/// Bounds on each symbol, within which lies a point that meets all premises.
#[derive(Clone)]
pub struct Certificate(Values<Ball>);

pub enum Comparison {
    /// In this component.
    Differs(usize),
    /// With the largest gap that `≈` allowed.
    Agrees(f64),
    /// This precision does not tell.
    Blurred,
    Undefined,
}

pub fn certify(graph: &Graph, premises: &Premises, mut guess: Values<Ball>) -> Option<Certificate> {
    let fixed: Vec<(Symbol, Ball)> =
        premises.fixed.iter().map(|&(symbol, id)| (symbol, guess.get(graph, id))).collect();
    guess.set(graph, fixed);
    premises.blocks().iter().try_for_each(|block| enclose(graph, block, &mut guess))?;
    premises.flat.iter().all(|&id| holds_too(graph, id, &premises.flat, &mut guess)).then_some(())?;
    // At the true solution these are exactly zero, which a `sign` or a root of them can tell.
    let zero = guess.constant(0.0);
    premises
        .given
        .iter()
        .chain(&premises.flat)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .for_each(|&id| guess.fix(id, zero.clone()));
    let is_met = premises.defined.iter().all(|&id| guess.get(graph, id).is_bounded())
        && premises.bounds.iter().all(|bound| {
            let value = guess.get(graph, bound.value);
            value.is_positive() || !bound.is_strict && value.is_zero()
        });
    is_met.then_some(Certificate(guess))
}

impl Certificate {
    pub fn get(&mut self, graph: &Graph, id: Id) -> Ball {
        self.0.get(graph, id)
    }

    pub fn values(&self) -> &Values<Ball> {
        &self.0
    }

    /// Sides agree if they do in `digits` binary digits, and may do so in all.
    pub fn compare(&mut self, graph: &Graph, link: &Link, digits: usize) -> Comparison {
        let sides = link.sides.iter().flat_map(|&(left, right)| [left, right]);
        let parts: Vec<Ball> = sides.chain(link.roots.iter().copied()).map(|id| self.get(graph, id)).collect();
        if parts.iter().any(Ball::is_undefined) {
            return Comparison::Undefined;
        }
        if !parts.iter().all(Ball::is_bounded) {
            return Comparison::Blurred;
        }
        let (mut largest, mut is_sharp) = (0.0f64, true);
        for (component, sides) in parts.chunks(2).take(link.sides.len()).enumerate() {
            let gap = sides[0].minus(&sides[1]).apply(Fun::Abs);
            // The allowance is rounded to binary, and a gap of just half a digit is within it.
            let excess = gap.minus(&self.0.constant(link.rounding.unwrap_or(0.0) * (1.0 + 1e-12)));
            let demand = link.inequality.map(|order| (order.ordered((&sides[0], &sides[1])), order.is_strict));
            if demand.is_some_and(|((greater, lesser), _)| greater.minus(lesser).is_positive()) {
                continue;
            }
            let is_strict = demand.is_some_and(|demand| demand.1);
            if excess.is_positive() || is_strict && gap.is_zero() {
                return Comparison::Differs(component);
            }
            let size = sides.iter().filter(|side| side.is_clear_of_zero()).map(Ball::scale).reduce(f64::max);
            is_sharp &= match link.rounding {
                Some(_) => excess.is_clear_of_zero(),
                None => !is_strict && size.is_none_or(|size| gap.scale() < size - digits as f64),
            };
            largest = largest.max(if gap.is_clear_of_zero() { gap.to_f64() } else { 0.0 });
        }
        if is_sharp { Comparison::Agrees(largest) } else { Comparison::Blurred }
    }
}

/// Widens the values until they hold a solution of the rows.
fn enclose(graph: &Graph, rows: &[Row], values: &mut Values<Ball>) -> Option<()> {
    if rows.iter().all(|row| values.get(graph, row.value).is_zero()) {
        return Some(());
    }
    let (bits, unknowns) = (values.bits, rows.iter().flat_map(|row| &row.slopes).map(|slope| slope.0));
    let centre: BTreeMap<Symbol, Ball> = unknowns.map(|symbol| (symbol, values.symbol(symbol).centre())).collect();
    values.set(graph, centre.clone());
    let residuals: Vec<Ball> = rows.iter().map(|row| values.get(graph, row.value)).collect();
    let inexact = centre.iter().filter(|entry| !entry.1.is_exact());
    let mut radii: BTreeMap<Symbol, f64> =
        inexact.map(|(&symbol, value)| (symbol, value.scale() - bits as f64 / 2.0)).collect();
    for _ in 0..4 {
        values.set(
            graph,
            radii.iter().map(|(&symbol, &radius)| (symbol, centre[&symbol].plus(&Ball::within(radius, bits)))),
        );
        // A jump within the box leaves a row without bounds.
        rows.iter().all(|row| values.get(graph, row.value).is_bounded()).then_some(())?;
        let Step { changes, repeats } = step(graph, rows, &residuals, values)?;
        let outside = |(symbol, change): &(&Symbol, &Ball)| {
            !change.is_zero() && radii.get(symbol).is_none_or(|&radius| change.scale() >= radius)
        };
        let wider: Vec<(Symbol, f64)> =
            changes.iter().filter(outside).map(|(&symbol, change)| (symbol, change.scale() + 16.0)).collect();
        if wider.is_empty() {
            let moved =
                |&symbol: &Symbol| changes.get(&symbol).map_or(centre[&symbol].clone(), |by| centre[&symbol].minus(by));
            values.set(graph, radii.keys().map(|symbol| (*symbol, moved(symbol))));
            let all: Vec<Id> = rows.iter().map(|row| row.value).collect();
            return repeats.into_iter().all(|row| holds_too(graph, row.value, &all, values)).then_some(());
        }
        radii.extend(wider);
    }
    None
}

/// For one of the equations `all` that gave no pivot. A mere tail, such as `1 - tanh(x)` far out, does not count as zero.
fn holds_too(graph: &Graph, equation: Id, all: &[Id], values: &mut Values<Ball>) -> bool {
    let value = values.get(graph, equation);
    value.is_zero() || values.bits >= BITS_OF_A_REPEAT && value.may_be_zero() && !is_saturated(graph, all, values)
}

struct Step<'a> {
    /// Bounds on Newton's step, for every matrix of slopes within the box.
    changes: BTreeMap<Symbol, Ball>,
    /// The rows that gave no pivot.
    repeats: Vec<&'a Row>,
}

/// One unknown in terms of later ones: `symbol + Σ others = right`.
struct Solved {
    symbol: Symbol,
    others: BTreeMap<Symbol, Ball>,
    right: Ball,
}

/// Gaussian elimination on intervals.
fn step<'a>(graph: &Graph, rows: &'a [Row], residuals: &[Ball], values: &mut Values<Ball>) -> Option<Step<'a>> {
    let (mut solved, mut position, mut repeats) = (Vec::<Solved>::new(), BTreeMap::<Symbol, usize>::new(), Vec::new());
    let zero = values.constant(0.0);
    for (row, residual) in rows.iter().zip(residuals) {
        let mut entries: BTreeMap<Symbol, Ball> =
            row.slopes.iter().map(|&(symbol, slope)| (symbol, values.get(graph, slope))).collect();
        let mut right = residual.clone();
        let mut waiting: BTreeSet<usize> = entries.keys().filter_map(|symbol| position.get(symbol).copied()).collect();
        while let Some(earlier) = waiting.pop_first().map(|k| &solved[k]) {
            let factor = entries.remove(&earlier.symbol)?;
            right = right.minus(&factor.times(&earlier.right));
            for (&symbol, entry) in &earlier.others {
                entries.insert(symbol, entries.get(&symbol).unwrap_or(&zero).minus(&factor.times(entry)));
                waiting.extend(position.get(&symbol));
            }
        }
        // What is exact stays so where it can, as a kink or a double root would tell the difference.
        let fitness = |(&symbol, entry): (&Symbol, &Ball)| {
            let value = values.symbol(symbol);
            (symbol, (lateness(symbol), !value.is_exact(), (entry.scale() + value.scale().max(-1e4)) as i64))
        };
        let sharp = entries.iter().filter(|(_, entry)| entry.error_scale() < entry.scale() - 16.0);
        let Some((symbol, _)) = sharp.map(fitness).max_by_key(|choice| choice.1) else {
            repeats.push(row);
            continue;
        };
        let pivot = entries.remove(&symbol)?;
        let others = entries.into_iter().filter(|entry| !entry.1.is_zero());
        position.insert(symbol, solved.len());
        solved.push(Solved {
            symbol,
            others: others.map(|(other, entry)| (other, entry.over(&pivot))).collect(),
            right: right.over(&pivot),
        });
    }
    let mut changes: BTreeMap<Symbol, Ball> = BTreeMap::new();
    for Solved { symbol, others, right } in solved.into_iter().rev() {
        let known = others.iter().filter_map(|(other, entry)| Some(entry.times(changes.get(other)?)));
        let change = known.fold(right, |rest, term| rest.minus(&term));
        changes.insert(symbol, Some(change).filter(Ball::is_bounded)?);
    }
    Some(Step { changes, repeats })
}
