//! Points that scattered ones would miss: at the zeros, poles, kinks and peaks of a claim's own parts, beside them, and
//! where an exponent is whole.

use super::draws::Spread;
use super::newton::FEW_TRIALS;
use super::region::{Guess, Region};
use super::sample::Sample;
use super::survey::{Care, Progress, Survey};
use crate::algebra::{Graph, Id, Node, Symbol, Uses};
use crate::claims::premises::{Row, lateness, rows};
use lagrange_tape::Random;

const MOST_POWERS: usize = 4;
const STARTS: usize = 5;
const COMBINATIONS: usize = 24;
/// How far beside a zero the sides are compared too, as shares of a symbol's size.
const OFFSETS: [f64; 8] = [1e-2, -1e-2, 1e-5, -1e-5, 1e-8, -1e-8, 1e-11, -1e-11];

/// Expressions to be made zero together, or as small as they get.
pub struct Probe {
    goals: Vec<Id>,
    looks_beside: bool,
}

impl Probe {
    pub fn zero_of(part: Id) -> Probe {
        Probe { goals: vec![part], looks_beside: false }
    }
}

/// All that may tell the sides apart, the likeliest first. `edges` are where the region ends.
pub fn probes(graph: &mut Graph, roots: &[Id], edges: &[Id]) -> Vec<Probe> {
    let operands = graph.sharp_operands(roots);
    let inner = graph.inner_parts(&operands);
    let zeros: Vec<Id> = operands.iter().chain(inner.iter().filter(|id| !operands.contains(id))).copied().collect();
    let beside = zeros.iter().chain(edges.iter().filter(|_| !zeros.is_empty()));
    let mut probes: Vec<Probe> = beside.map(|&zero| Probe { goals: vec![zero], looks_beside: true }).collect();
    probes.extend(whole_exponents(graph, roots));
    // Within a function's central branch, and beyond a whole turn.
    for (top, bottom) in [(1, 2), (-1, 2), (7, 1), (-7, 1)] {
        let value = graph.fraction(top, bottom);
        probes.extend(operands.iter().map(|&operand| Probe::zero_of(graph.sub(operand, value))));
    }
    // A product of narrow factors shows only where they meet.
    let sums: Vec<Id> = zeros.into_iter().filter(|&id| graph.as_symbol(id).is_none()).collect();
    let mut random = Random::new(0);
    if sums.len() > 1 {
        let innermost =
            sums.iter().filter(|&&id| graph.inner_parts(&[id]).iter().filter(|part| sums.contains(part)).count() <= 1);
        probes.push(Probe { goals: innermost.copied().collect(), looks_beside: true });
        for count in (0..COMBINATIONS.min(sums.len().pow(2))).map(|k| 2 + k % 3) {
            probes.push(Probe { goals: (0..count).map(|_| *random.choose(&sums)).collect(), looks_beside: false });
        }
    }
    probes
}

/// A negative base has a power only where the exponent is whole, and its sign then depends on whether that is even.
fn whole_exponents(graph: &mut Graph, roots: &[Id]) -> Vec<Probe> {
    let symbolic = |id: Id| match graph.node(id) {
        Node::Pow(base, exponent) if graph.uses(exponent, Uses::ANYTHING) => Some((base, exponent)),
        _ => None,
    };
    let powers: Vec<(Id, Id)> =
        graph.reach(roots, |_| true).into_iter().filter_map(symbolic).take(MOST_POWERS).collect();
    let mut probes = Vec::new();
    for (&(base, exponent), &(_, other)) in
        powers.iter().flat_map(|power| powers.iter().map(move |other| (power, other)))
    {
        for values in [[-2, 2, 1], [-2, 3, 2], [-2, 2, 2], [-2, 3, 1]] {
            let parts = [base, exponent, other].into_iter().zip(values).take(if other == exponent { 2 } else { 3 });
            let goals = parts.map(|(part, value)| {
                let value = graph.fraction(value, 1);
                graph.sub(part, value)
            });
            probes.push(Probe { goals: goals.collect(), looks_beside: false });
        }
    }
    probes
}

impl Survey<'_> {
    /// Each probe starts from another point. Those points are certified too while fewer than `wanted` agree.
    pub fn probe(&mut self, graph: &mut Graph, sample: &mut Sample, probes: &[Probe], wanted: usize) -> Progress {
        for (number, probe) in probes.iter().enumerate().take(sample.region.affordable(400)) {
            let goals = rows(graph, &probe.goals, |symbol| !sample.region.premises.is_fixed(symbol));
            let Some((goals, (start, there))) = goals.and_then(|goals| {
                let way = reach(graph, sample, &goals, number, if probe.looks_beside { STARTS } else { 1 })?;
                Some((goals, way))
            }) else {
                continue;
            };
            let region = &mut sample.region;
            let moved = there.moved_from(&start);
            let beside = if probe.looks_beside { beside(graph, region, &there, &goals, &moved) } else { Vec::new() };
            for (k, guess) in [there].into_iter().chain(beside).enumerate() {
                let care = match k {
                    0 if probe.looks_beside => Care::Peak,
                    _ if self.agreeing < wanted && self.defined < 4 * wanted => Care::Close,
                    _ => Care::Glance,
                };
                if let Some(mut point) = region.complete(graph, guess) {
                    self.visit(graph, region, &mut point, care, false)?;
                }
            }
        }
        Ok(())
    }
}

/// A point of the sample, and where the goals lead from it: to a zero within the region if one is found, and else as
/// near to one as they get without the inequalities.
fn reach(
    graph: &mut Graph,
    sample: &mut Sample,
    goals: &[Row],
    number: usize,
    starts: usize,
) -> Option<(Guess, Guess)> {
    let goals: Vec<&Row> = goals.iter().collect();
    let positions = [3 * (number % 7), 0, 2, 9, 1, 6, 5, 4, 12].into_iter();
    let starts: Vec<Guess> =
        positions.filter_map(|k| Some(sample.any_point(graph, k)?.1.rough.clone())).take(starts).collect();
    // In a sum of terms much larger than its constant, `f64` cannot place a zero.
    let roots: Vec<Id> = goals.iter().map(|goal| goal.value).collect();
    let suited = (starts.len() > 1).then(|| sample.region.point_to_suit(graph, &roots)).flatten();
    // All points so far may lie on a branch of the conditions that the zero is not on.
    let fresh = (0..starts.len().saturating_sub(1)).map(|attempt| sample.region.draw(Spread::Ordinary, attempt));
    let starts: Vec<Guess> = suited.map(|point| point.rough).into_iter().chain(starts).chain(fresh).collect();
    let mut led = |start: &Guess, bounded: bool| {
        let mut there = start.clone();
        there.trials /= if starts.len() > 1 { 1 } else { 4 };
        (sample.region.solve_jointly(graph, &mut there, &goals, bounded), (start.clone(), there))
    };
    let inside = starts.iter().map(|start| led(start, true)).find(|way| way.0);
    Some(inside.or_else(|| Some(led(starts.first()?, false)))?.1)
}

/// On both sides of a zero, by the symbol that went there.
fn beside(graph: &Graph, region: &Region, there: &Guess, goals: &[Row], moved: &[Symbol]) -> Vec<Guess> {
    let own = goals.iter().flat_map(|goal| &goal.slopes).map(|slope| slope.0);
    let symbol =
        own.filter(|symbol| moved.contains(symbol)).chain(moved.iter().copied()).find(|&symbol| lateness(symbol) == 0);
    let Some(symbol) = symbol else { return Vec::new() };
    let value = there.value(symbol);
    let size = if value == 0.0 { there.size(symbol) } else { value.abs() };
    let shifted = |offset: &f64| {
        let mut guess = there.clone();
        guess.pin(graph, symbol, value + offset * size);
        guess.trials = FEW_TRIALS;
        guess
    };
    OFFSETS.iter().take(region.affordable(OFFSETS.len())).map(shifted).collect()
}
