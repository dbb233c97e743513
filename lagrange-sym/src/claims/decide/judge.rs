//! Decides one claim after another.

use super::cases::{Conditions, cases, whole};
use super::form;
use super::region::Region;
use super::sample::Sample;
use super::trial::Finding;
use crate::Equations;
use crate::algebra::{Graph, Id, Simplifier, Symbol, Values};
use crate::claims::premises::lateness;
use crate::claims::{Needs, Outcome};
use crate::mechanism::{Claim, Link, Scope};
use std::collections::BTreeMap;

/// Terms for one proof, and what each claim adds to the allowance of a whole sheet.
pub const PROOF_BUDGET: usize = 300_000;
const BUDGET_PER_CLAIM: usize = 30_000;
pub const TOO_LARGE: &str = "the model is too large to sample in high precision";

pub struct Judge {
    pub equations: Equations,
    /// States of the motion on which the last claim about one was wrong.
    pub(super) motion: Vec<Values<f64>>,
    pub positive: Vec<Id>,
    /// How many derivatives beyond the accelerations the claims use.
    derivatives: u8,
    pub(super) budget: usize,
    wholes: BTreeMap<Needs, Option<Region>>,
    /// The cases of all claims without conditions, and of the last one with some.
    known: Vec<(Needs, Conditions, Vec<Sample>)>,
}

impl Judge {
    pub fn new(mut equations: Equations) -> Judge {
        let (positive, mechanism) = (equations.mechanism.positive(), &equations.mechanism);
        let mut roots: Vec<Id> = mechanism.assumptions.iter().map(|bound| bound.value).collect();
        for claim in &mechanism.claims {
            roots.extend(claim.links.iter().flat_map(Link::all_sides));
            if let Scope::Given(zero, bounds) = &claim.scope {
                roots.extend(zero.iter().copied().chain(bounds.iter().map(|bound| bound.value)));
            }
        }
        let beyond = |symbol| match symbol {
            Symbol::Input(_, order) => order.saturating_sub(2),
            _ => lateness(symbol).div_ceil(2).saturating_sub(2),
        };
        let derivatives = mechanism.graph.symbols(&roots).into_iter().map(beyond).max().unwrap_or(0).min(4);
        let (motion, wholes, known) = Default::default();
        Judge { equations, motion, positive, derivatives, budget: 2 * PROOF_BUDGET, wholes, known }
    }

    pub fn graph(&self) -> &Graph {
        &self.equations.mechanism.graph
    }

    pub fn claim(&mut self, claim: &Claim) -> Outcome {
        self.budget += BUDGET_PER_CLAIM;
        match &claim.scope {
            Scope::Solution(solution) => return self.solution(claim, solution),
            Scope::Frequencies(items, claimed) => return self.frequencies(claim, items, claimed),
            _ => {}
        }
        let order = matches!(claim.scope, Scope::Near(_)).then(|| form::order(&self.equations, claim));
        let mut whole = Outcome::Proved(Needs::Nothing);
        for (position, link) in claim.links.iter().enumerate() {
            let outcome = match self.link(claim, link) {
                (needs, Finding::Proved) => Outcome::Proved(needs),
                (needs, Finding::Agrees { points, gap }) => Outcome::Agrees { needs, points, gap, order, note: None },
                (needs, Finding::Fails(failure)) => return self.refute(claim, position, needs, *failure),
                (_, Finding::Unclear(reason)) => Outcome::Undecided(reason),
            };
            whole = whole.and(outcome);
        }
        self.unless_it_jumps(claim, whole)
    }

    /// `A = const` is judged by the rate of A, which does not see a jump.
    pub(super) fn unless_it_jumps(&mut self, claim: &Claim, outcome: Outcome) -> Outcome {
        let constant = claim.links.last().filter(|_| form::says_constant(claim));
        let mut simplifier =
            Simplifier { graph: self.equations.graph(), positive: self.positive.clone(), budget: BUDGET_PER_CLAIM };
        let may_jump = |link: &Link| link.roots.iter().any(|&root| !simplifier.jumps(root).is_empty());
        match outcome.holds() && constant.is_some_and(may_jump) {
            true => {
                Outcome::Undecided("its rate is 0, but it may jump at a switch, such as a `sign` or an `if`".into())
            }
            false => outcome,
        }
    }

    /// With the least that the link needs, or else with all that its claim may use.
    pub(super) fn link(&mut self, claim: &Claim, link: &Link) -> (Needs, Finding) {
        let (lesser, all): (&[Needs], Needs) = match claim.scope {
            Scope::Identically => (&[], Needs::Nothing),
            Scope::Always if self.equations.constraint_rates.is_empty() => (&[Needs::Nothing], Needs::Motion),
            Scope::Always => (&[Needs::Nothing, Needs::Constraints], Needs::Motion),
            _ => (&[], Needs::Motion),
        };
        let mut finding = |needs: Needs| {
            let decide = |judge: &mut Judge, cases: &mut [Sample]| judge.decide(claim, link, cases, needs == all);
            (needs, self.in_cases(claim, link, needs, decide).unwrap_or(Finding::Unclear(TOO_LARGE.into())))
        };
        let holds = |found: &(Needs, Finding)| matches!(found.1, Finding::Proved | Finding::Agrees { .. });
        lesser.iter().map(|&needs| finding(needs)).find(holds).unwrap_or_else(|| finding(all))
    }

    /// Works on the cases that a link is about, unless they are too large.
    pub(super) fn in_cases<T>(
        &mut self,
        claim: &Claim,
        link: &Link,
        needs: Needs,
        work: impl FnOnce(&mut Judge, &mut [Sample]) -> T,
    ) -> Option<T> {
        let mut conditions = Conditions { at_defaults: link.rounding.is_some(), ..Conditions::default() };
        if let Scope::Given(zero, bounds) = &claim.scope {
            (conditions.zero, conditions.bounds) = (zero.clone(), bounds.clone());
        }
        let mut samples = match self.known.iter().position(|known| known.0 == needs && known.1 == conditions) {
            Some(position) => self.known.swap_remove(position).2,
            None => {
                self.known.retain(|known| known.1.zero.is_empty() && known.1.bounds.is_empty());
                let whole =
                    self.wholes.entry(needs).or_insert_with(|| whole(&mut self.equations, needs, self.derivatives));
                cases(&mut self.equations.mechanism, whole.as_ref()?, &conditions)?
            }
        };
        let result = work(self, &mut samples);
        self.known.push((needs, conditions, samples));
        Some(result)
    }
}
