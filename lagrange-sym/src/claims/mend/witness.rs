//! A motion on which a mend is tried, apart from the points at which it was found.
//!
//! On one motion the parameters are mere numbers, so that `m/2` passes for 1. A second motion, with other values, tells
//! a law from such a coincidence.

use super::edits::Rank;
use super::sizes::Sample;
use crate::Equations;
use crate::algebra::{Graph, Symbol, Values};
use crate::claims::decide::{Judge, SizedPoint};
use crate::claims::{Integrator, Outcome};
use crate::mechanism::{Claim, Link, Scope};
use dashu_ratio::RBig;
use lagrange_tape::Evidence;

/// What it costs that a mend holds only for these values of the parameters.
const COINCIDENCE: u32 = 100;
/// The same, where it names none of them.
const NUMERIC: u32 = 20;
/// The most that a parameter changes by, as a share of itself. With much more, an event might no longer happen.
const CHANGE: f64 = 0.05;

pub enum Witness {
    /// The claim's own motion, for a mend that is sought on every motion. That leaves out those which leave a constraint.
    Own(Sample),
    /// The second motion, unless its run has failed.
    Second(Option<Sample>),
}

impl Witness {
    /// What it adds to the cost of an edit that gives this link. `None` if it rules the edit out.
    pub fn surcharge(&mut self, graph: &Graph, claim: &Claim, link: &Link, rank: Rank) -> Option<u32> {
        let second = match self {
            Witness::Own(motion) => return motion.holds_throughout(graph, link).then_some(0),
            Witness::Second(motion) => motion,
        };
        if second.as_mut().is_some_and(|motion| motion.holds_throughout(graph, link)) {
            return Some(0);
        }
        // A solution with all values put in is meant for them alone, and has no name that could pass for a number.
        let is_numeric = matches!(claim.scope, Scope::Along)
            && !graph.symbols(&link.all_sides()).iter().any(|symbol| matches!(symbol, Symbol::Parameter(_)));
        if is_numeric {
            return Some(NUMERIC);
        }
        // A number that is not written, and that changes with the parameters, stands for some of them.
        matches!(rank, Rank::Sign | Rank::Number).then_some(COINCIDENCE)
    }
}

/// A run of the model with each parameter changed a little.
pub struct SecondRun {
    judge: Judge,
    /// For each claim about a motion, until it is used.
    evidence: Vec<Option<Evidence>>,
}

impl SecondRun {
    pub fn new(equations: &Equations, integrate: Integrator) -> SecondRun {
        let mut changed = equations.clone();
        let mechanism = &mut changed.mechanism;
        for i in 0..mechanism.parameters.len() {
            let factor = 1.0 + CHANGE / (i as f64 + 1.3).sqrt();
            let value = mechanism.value(&mechanism.parameters[i]).map(|value| value * factor);
            if let Some(value) = value.and_then(RBig::simplest_from_f64) {
                mechanism.parameters[i].default = Some(mechanism.graph.number(value));
            }
        }
        SecondRun { evidence: integrate(&changed).into_iter().map(Some).collect(), judge: Judge::new(changed) }
    }

    /// The states that a claim is about. `number` counts the claims about a motion before it.
    pub fn motion(&mut self, claim: &Claim, number: usize) -> Option<Sample> {
        let outcome = self.judge.on_motion(claim, self.evidence.get_mut(number)?.take()?);
        let Outcome::Wrong(refutation) = outcome else { return None };
        let Sample { points, tolerance } = Sample::new(&mut self.judge, claim, &claim.links[refutation.link]);
        // Only the symbols mean the same in the graph of the first run.
        let afresh = |point: &SizedPoint| SizedPoint::new(Values::new(53, point.values.symbols().clone()));
        Some(Sample { points: points.iter().map(afresh).collect(), tolerance })
    }
}
