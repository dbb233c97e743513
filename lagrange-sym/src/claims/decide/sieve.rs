//! Quick tests in `f64`, for those who try many variants of a claim.

use super::cases::region_of;
use super::draws::Spread;
use super::form;
use super::judge::Judge;
use super::region::Guess;
use super::sample::Sample;
use super::trial::Finding;
use crate::Equations;
use crate::algebra::{Graph, Id, Node, Values};
use crate::claims::Needs;
use crate::claims::premises::Extent;
use crate::mechanism::{Claim, Link, Scope};

const POINTS: usize = 140;
const POINTS_NEAR: usize = 40;
const ON_A_MOTION: f64 = 1e-7;

/// Points in a claim's scope at which `f64` is accurate. A link that holds agrees there within `tolerance`.
#[derive(Default)]
pub struct Sieve {
    pub points: Vec<Values<f64>>,
    pub tolerance: f64,
}

/// `tolerance` is a share of the largest term.
pub fn agrees(graph: &Graph, values: &mut Values<f64>, link: &Link, tolerance: f64) -> bool {
    link.sides.iter().all(|&(left, right)| {
        let gap = (values.get(graph, left) - values.get(graph, right)).abs();
        let mut largest = || largest_term(graph, values, left).max(largest_term(graph, values, right));
        gap.is_finite() && gap <= link.rounding.unwrap_or_else(|| tolerance * largest())
    })
}

fn largest_term(graph: &Graph, values: &mut Values<f64>, sum: Id) -> f64 {
    let (mut largest, mut waiting) = (0.0f64, vec![(1.0, sum)]);
    // Shared sums could be met many times over.
    for _ in 0..1_000 {
        let Some((factor, term)) = waiting.pop() else { break };
        let (number, rest) = graph.split(term);
        let factor = factor * values.get(graph, number).abs();
        largest = largest.max(factor * values.get(graph, rest).abs());
        if let Node::Add(a, b) = graph.node(rest) {
            waiting.extend([(factor, a), (factor, b)]);
        }
    }
    largest
}

fn in_f64(guess: &Guess) -> Values<f64> {
    Values::new(53, guess.values.symbols().keys().map(|&symbol| (symbol, guess.value(symbol))))
}

/// One point of ordinary size, on the constraints or the motion if `needs` says so. The mass matrix must be regular.
pub fn ordinary_point(equations: &mut Equations, needs: Needs) -> Option<Values<f64>> {
    let extent = Extent { needs, derivatives: 0, least_multipliers: false };
    let (mut region, graph) = (region_of(equations, extent, false)?, equations.graph());
    (0..4).find_map(|attempt| {
        let mut guess = region.draw(Spread::Ordinary, attempt);
        region.settle(graph, &mut guess).then_some(())?;
        Some(in_f64(&region.complete(graph, guess)?.rough))
    })
}

impl Judge {
    /// For a claim about a motion, these are states of the last one that was found wrong.
    pub fn sieve(&mut self, claim: &Claim, link: &Link) -> Sieve {
        let needs = match claim.scope {
            Scope::Along | Scope::At(_) => return Sieve { points: self.motion.clone(), tolerance: ON_A_MOTION },
            Scope::Identically => Needs::Nothing,
            _ => Needs::Motion,
        };
        let sieve = |judge: &mut Judge, cases: &mut [Sample]| {
            if let (Scope::Near(items), [sample]) = (&claim.scope, &*cases) {
                let (depth, tolerance) =
                    if form::order(&judge.equations, claim) == 1 { (24, 1e-6) } else { (12, 1e-9) };
                return Sieve { points: judge.points_near(items, &sample.region, depth, POINTS_NEAR), tolerance };
            }
            let (survey, mut points) = (judge.survey(claim, link, cases), Vec::new());
            let (graph, count) =
                (judge.equations.graph(), cases.first().map_or(0, |case| case.region.affordable(POINTS)));
            for position in 0..count {
                let found = cases[position % cases.len()].point(graph, Spread::Ordinary, position / cases.len());
                points.extend(found.and_then(|(_, point)| survey.counts(graph, point).then(|| in_f64(&point.rough))));
            }
            Sieve { points, tolerance: 1e-9 }
        };
        self.in_cases(claim, link, needs, sieve).unwrap_or_default()
    }

    /// What another link needs to hold in this claim's scope, or `None` if it is not confirmed.
    pub fn holds(&mut self, claim: &Claim, link: &Link) -> Option<Needs> {
        if matches!(claim.scope, Scope::Along | Scope::At(_)) {
            let graph = &self.equations.mechanism.graph;
            // At the start all terms may vanish, and what is left of them is the run's error.
            let sides = link.all_sides();
            let sizes = self
                .motion
                .iter_mut()
                .flat_map(|values| sides.iter().map(|&side| largest_term(graph, values, side)).collect::<Vec<_>>());
            let allowed = Link {
                rounding: link.rounding.or(sizes.reduce(f64::max).map(|size| ON_A_MOTION * size)),
                ..link.clone()
            };
            return self.motion.iter_mut().all(|values| agrees(graph, values, &allowed, 0.0)).then_some(Needs::Motion);
        }
        let (needs, finding) = self.link(claim, link);
        matches!(finding, Finding::Proved | Finding::Agrees { .. }).then_some(needs)
    }
}
