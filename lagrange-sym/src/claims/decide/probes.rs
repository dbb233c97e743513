//! Points that scattered ones would miss: at the zeros, poles, kinks and peaks of a claim's own parts, beside them, and
//! where an exponent is whole.

use super::newton::FEW_TRIALS;
use super::reach::{Way, reach, start_among, starts};
use super::region::{Guess, Region};
use super::sample::Sample;
use super::survey::{Care, FIRST_LOOKS, Failure, Progress, Survey};
use crate::algebra::{Bounds, Graph, Id, Node, Uses};
use crate::claims::premises::{Row, is_saturated_at, lateness, rows};
use lagrange_tape::Random;
use rustc_hash::FxHashSet;

const MOST_PROBES: usize = 400;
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
        Probe::common_zero_of(vec![part])
    }

    pub fn common_zero_of(goals: Vec<Id>) -> Probe {
        Probe { goals, looks_beside: false }
    }
}

/// The operands in the sides behind which something may hide from this many of the sample's points: those of the kinks
/// that they all see from one side, and of the exponentials that they see only far out.
pub fn unseen(graph: &mut Graph, sample: &mut Sample, sides: &[Id], count: usize) -> Vec<Id> {
    let nodes = graph.reach(sides, |id| graph.uses(id, Uses::ANYTHING));
    let is_sharp = |&id: &Id| matches!(graph.node(id), Node::Apply(..) | Node::Pick(..));
    let mut operands = Vec::new();
    for id in nodes.into_iter().rev().filter(is_sharp).collect::<Vec<_>>() {
        let (kink, mut signs) = (graph.node(id).kink(), FxHashSet::default());
        let is_seen = (0..count).any(|k| {
            sample.any_point(graph, k).is_some_and(|(_, point)| match kink {
                Some(operand) => {
                    signs.extend(point.rough.values.get(graph, operand).sign().filter(|sign| sign.is_ne()));
                    signs.len() == 2
                }
                None => !is_saturated_at(graph, id, &mut point.rough.values),
            })
        });
        let operand = graph.node(id).operands().next().filter(|&operand| graph.may_hide(operand));
        operands.extend(operand.filter(|_| !is_seen));
    }
    distinct(&[&operands])
}

/// All that may tell the sides apart, the likeliest first, which are the `unseen` operands. `edges` are where the region ends.
pub fn probes(graph: &mut Graph, unseen: &[Id], roots: &[Id], edges: &[Id]) -> Vec<Probe> {
    let sharp = graph.sharp_operands(roots);
    let operands = distinct(&[unseen, &sharp]);
    let zeros = distinct(&[unseen, &graph.inner_parts(unseen), &sharp, &graph.inner_parts(&sharp)]);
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

fn distinct(lists: &[&[Id]]) -> Vec<Id> {
    let mut listed = FxHashSet::default();
    lists.concat().into_iter().filter(|&id| listed.insert(id)).collect()
}

/// How many probes are tried.
pub fn affordable(region: &Region) -> usize {
    region.affordable(MOST_PROBES)
}

impl Survey<'_> {
    /// Each probe starts from another point. Those points are certified too while fewer than `wanted` agree.
    pub fn probe(&mut self, graph: &mut Graph, sample: &mut Sample, probes: &[Probe], wanted: usize) -> Progress {
        let (mut visited, mut missed) = (Vec::new(), Vec::new());
        for (number, probe) in probes.iter().enumerate().take(affordable(&sample.region)) {
            let Some(goals) = rows(graph, &probe.goals, |symbol| !sample.region.premises.is_fixed(symbol)) else {
                continue;
            };
            let starts = starts(graph, sample, &goals, number, if probe.looks_beside { STARTS } else { 1 });
            let ways = reach(graph, &mut sample.region, &goals, &starts);
            let is_missed = probe.looks_beside && goals.len() == 1 && !ways.iter().any(Way::arrives_nearby);
            let feature = probe.looks_beside.then_some(&goals[..]);
            visited.extend(self.follow(graph, &mut sample.region, ways, feature, wanted)?);
            missed.extend(is_missed.then_some(goals));
        }
        if !missed.is_empty() {
            let scattered = (0..FIRST_LOOKS).filter_map(|k| Some(sample.any_point(graph, k)?.1.rough.clone()));
            visited.splice(..0, scattered);
        }
        // A part may be flat but for where its own parts vanish, so inner ones go first.
        missed.sort_by_key(|goals| goals[0].value);
        for goals in missed {
            let start = start_among(graph, &mut sample.region, &mut visited, goals[0].value);
            let ways = reach(graph, &mut sample.region, &goals, start.as_slice());
            visited.extend(self.follow(graph, &mut sample.region, ways, Some(&goals), wanted)?);
        }
        Ok(())
    }

    /// Compares the sides where the ways end. If they lead to the goals of a `feature`, the sides are settled at the
    /// first end, which is returned, and compared beside it too.
    fn follow(
        &mut self,
        graph: &mut Graph,
        region: &mut Region,
        ways: Vec<Way>,
        feature: Option<&[Row]>,
        wanted: usize,
    ) -> Result<Option<Guess>, Box<Failure>> {
        let beside = ways.first().zip(feature).map(|(way, goals)| beside(graph, region, way, goals));
        let mut peak = None;
        for (k, guess) in ways.into_iter().map(|way| way.end).chain(beside.unwrap_or_default()).enumerate() {
            let care = match k {
                0 if feature.is_some() => Care::Peak,
                _ if self.agreeing < wanted && self.defined < 4 * wanted => Care::Close,
                _ => Care::Glance,
            };
            if let Some(mut point) = region.complete(graph, guess) {
                self.visit(graph, region, &mut point, care, care == Care::Peak)?;
                peak = peak.or((care == Care::Peak).then_some(point.rough));
            }
        }
        Ok(peak)
    }
}

/// On both sides of a zero, by the symbol that went there.
fn beside(graph: &Graph, region: &Region, way: &Way, goals: &[Row]) -> Vec<Guess> {
    let (there, moved) = (&way.end, way.end.moved_from(&way.start));
    let own = goals.iter().flat_map(|goal| &goal.slopes).map(|slope| slope.0);
    let candidates = own.clone().filter(|symbol| moved.contains(symbol)).chain(moved.iter().copied());
    let symbol = candidates.chain(own.rev()).find(|&symbol| lateness(symbol) == 0);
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
