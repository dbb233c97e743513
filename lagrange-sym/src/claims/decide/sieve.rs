//! Quick tests in `f64`, for those who try many variants of a claim.

use super::Judge;
use super::sampler::{Domain, Sample, Spread};
use crate::Equations;
use crate::algebra::{Graph, Values};
use crate::claims::{Needs, Outcome};
use crate::mechanism::{Claim, Link, Scope};

/// Points in a claim's scope at which `f64` is accurate. A link that holds agrees there within `tolerance`.
pub struct Sieve {
    pub points: Vec<Values<f64>>,
    pub tolerance: f64,
}

pub fn agrees(graph: &Graph, values: &mut Values<f64>, link: &Link, tolerance: f64) -> bool {
    link.sides.iter().all(|&(left, right)| {
        let (left, right) = (values.get(graph, left), values.get(graph, right));
        (left - right).abs() <= link.rounding.unwrap_or(tolerance * (1.0 + left.abs().max(right.abs())))
    })
}

/// One point of ordinary size, on the constraints or the motion if `needs` says so.
pub fn ordinary_point(equations: &mut Equations, needs: Needs) -> Option<Values<f64>> {
    let domain = Domain::new(equations, needs, 0)?;
    Some((0..4).find_map(|attempt| domain.point(&equations.mechanism.graph, Spread::Moderate, attempt))?.rough)
}

impl Judge {
    /// For a claim about a motion, these are states of the last one that was found wrong.
    pub fn sieve(&mut self, claim: &Claim, link: &Link) -> Sieve {
        let needs = if matches!(claim.scope, Scope::Identically) { Needs::Nothing } else { Needs::Motion };
        match (&claim.scope, self.own_sample(claim, link, needs)) {
            (Scope::Along | Scope::At(_), _) => Sieve { points: self.motion.clone(), tolerance: 1e-7 },
            (Scope::Near(items), Ok(sample)) => {
                Sieve { points: self.near(items, &Link::default(), &sample.domain).1, tolerance: 1e-8 }
            }
            (_, Ok(sample)) => {
                let mut moderate = Sample::new(sample.domain, Spread::Moderate);
                moderate.reach(self.graph(), moderate.domain.affordable(140));
                Sieve { points: moderate.points.into_iter().map(|point| point.rough).collect(), tolerance: 1e-9 }
            }
            (_, Err(_)) => Sieve { points: Vec::new(), tolerance: 0.0 },
        }
    }

    /// What another link needs to hold in this claim's scope, or `None` if it is not confirmed.
    pub fn holds(&mut self, claim: &Claim, link: &Link) -> Option<Needs> {
        if matches!(claim.scope, Scope::Along | Scope::At(_)) {
            let graph = &self.equations.mechanism.graph;
            return self.motion.iter_mut().all(|values| agrees(graph, values, link, 1e-7)).then_some(Needs::Motion);
        }
        match self.link(claim, 0, link) {
            Outcome::Proved(needs) | Outcome::Agrees { needs, .. } => Some(needs),
            _ => None,
        }
    }
}
