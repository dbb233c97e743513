//! Quick tests in `f64`, for those who try many variants of a claim.

use super::cases::region_of;
use super::draws::Spread;
use super::form;
use super::judge::Judge;
use super::region::Guess;
use super::sample::Sample;
use super::trial::Finding;
use crate::Equations;
use crate::algebra::{Fun, Graph, Id, Node, Values};
use crate::claims::Needs;
use crate::claims::premises::Extent;
use crate::mechanism::{Claim, Link, Scope};
use rustc_hash::FxHashMap;

const POINTS: usize = 140;
const POINTS_NEAR: usize = 40;
const ON_A_MOTION: f64 = 1e-7;

/// Points in a claim's scope at which `f64` is accurate. A link that holds agrees there within `tolerance`.
#[derive(Default)]
pub struct Sieve {
    pub points: Vec<Values<f64>>,
    pub tolerance: f64,
}

/// Values at one point, and for each node how large it would be if nothing in it cancelled.
#[derive(Clone)]
pub struct SizedPoint {
    pub values: Values<f64>,
    sizes: FxHashMap<Id, f64>,
}

impl SizedPoint {
    pub fn new(values: Values<f64>) -> SizedPoint {
        SizedPoint { values, sizes: FxHashMap::default() }
    }

    pub fn defines(&mut self, graph: &Graph, link: &Link) -> bool {
        link.sides.iter().flat_map(|&(left, right)| [left, right]).all(|id| self.values.get(graph, id).is_finite())
    }

    /// `tolerance` is a share of the size of each component, or of `least` if that is larger.
    pub fn agrees(&mut self, graph: &Graph, link: &Link, tolerance: f64, least: f64) -> bool {
        link.sides.iter().all(|&(left, right)| {
            let value = self.values.get(graph, left);
            let gap = (value - self.values.get(graph, right)).abs();
            let surely_allowed = link.rounding.unwrap_or(0.0).max(tolerance * value.abs().max(least));
            gap.is_finite()
                && (gap <= surely_allowed || gap <= tolerance * self.size(graph, left).max(self.size(graph, right)))
        })
    }

    pub fn size(&mut self, graph: &Graph, root: Id) -> f64 {
        for id in graph.reach(&[root], |id| !self.sizes.contains_key(&id)) {
            let mut value = |id: Id| self.values.get(graph, id).abs();
            let (own, size) = (value(id), |id: Id| self.sizes[&id]);
            let size = match graph.node(id) {
                Node::Add(a, b) => size(a).max(size(b)),
                Node::Mul(a, b) => (size(a) * value(b)).max(value(a) * size(b)),
                Node::Pow(base, exponent) if !graph.has_minus(exponent) && own > 0.0 => own / value(base) * size(base),
                Node::Apply(Fun::Abs, a) => size(a),
                // These have zeros of slope 1, and arguments without units.
                Node::Apply(Fun::Sin | Fun::Cos | Fun::Tan | Fun::Ln | Fun::Sinh | Fun::Tanh, a) => size(a).min(1.0),
                _ => own,
            };
            self.sizes.insert(id, size.max(own));
        }
        self.sizes[&root]
    }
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
                let (depth, tolerance) = match form::order(&judge.equations, claim) {
                    0 | 1 => (24, 1e-6),
                    order => (36 / (order as i32 + 1), 1e-9),
                };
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
            let mut points: Vec<SizedPoint> = self.motion.iter().cloned().map(SizedPoint::new).collect();
            let sides = link.all_sides();
            let size = |point: &mut SizedPoint| sides.iter().map(|&side| point.size(graph, side)).fold(0.0, f64::max);
            let least = points.iter_mut().map(size).fold(0.0, f64::max);
            return points
                .iter_mut()
                .all(|point| point.agrees(graph, link, ON_A_MOTION, least))
                .then_some(Needs::Motion);
        }
        let (needs, finding) = self.link(claim, link);
        matches!(finding, Finding::Proved | Finding::Agrees { .. }).then_some(needs)
    }
}
