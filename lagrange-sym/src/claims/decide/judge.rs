//! Decides one claim after another.

use super::cases::{Conditions, cases, whole};
use super::draws::Spread;
use super::form;
use super::probes::{Probe, probes};
use super::proof::{Proof, prove};
use super::region::Region;
use super::sample::Sample;
use super::survey::{Failure, Progress, Survey, jumps};
use crate::Equations;
use crate::algebra::{Bounds, Graph, Id, Symbol, Uses, Values};
use crate::claims::premises::lateness;
use crate::claims::{Needs, Outcome};
use crate::mechanism::{Claim, Link, Scope};
use std::collections::BTreeMap;

/// Terms for one proof, and what each claim adds to the allowance of a whole sheet.
const PROOF_BUDGET: usize = 300_000;
const BUDGET_PER_CLAIM: usize = 30_000;
/// How many points are looked at before a proof is tried, and after it has failed.
const FIRST_LOOKS: usize = 9;
const LOOKS: usize = 180;
/// How many are certified beside a proof, without one, and at the least.
const CROSS_CHECKS: usize = 2;
const POINTS: usize = 33;
const FEWEST_POINTS: usize = 8;
const MOST_JUMPS: usize = 16;
const FEW_EQUATIONS: usize = 8;

pub const TOO_LARGE: &str = "the model is too large to sample in high precision";
const NOTHING_MEETS: &str = "no state was found that meets its conditions, the model's equations and the assumptions; a parameter keeps the sign of its default, or is positive, unless the default is 0";
const TOO_FEW: &str = "too few states were found at which its sides are defined and can be worked out precisely";
const UNCONFIRMED: &str = "its sides seem to differ, but no counterexample could be confirmed in interval arithmetic";

pub enum Finding {
    Proved,
    Agrees { points: usize, gap: f64 },
    Fails(Box<Failure>),
    Unclear(String),
}

pub struct Judge {
    pub equations: Equations,
    /// States of the motion on which the last claim about one was wrong.
    pub(super) motion: Vec<Values<f64>>,
    pub positive: Vec<Id>,
    /// How many derivatives beyond the accelerations the claims use.
    derivatives: u8,
    budget: usize,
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
    pub(super) fn unless_it_jumps(&self, claim: &Claim, outcome: Outcome) -> Outcome {
        let constant = claim.links.last().filter(|_| form::says_constant(claim));
        match outcome.holds() && constant.is_some_and(|link| !jumps(self.graph(), &link.roots).is_empty()) {
            true => Outcome::Undecided("its rate is 0, but it may jump where a `sign` does".into()),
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

    /// A survey that knows which points count for this link.
    pub(super) fn survey<'a>(&mut self, claim: &Claim, link: &'a Link, cases: &mut [Sample]) -> Survey<'a> {
        let (graph, sides) = (self.graph(), link.all_sides());
        let mut survey = Survey::new(graph, link);
        let own = jumps(graph, &sides);
        if sides.iter().any(|&side| graph.uses(side, Uses::FORCE)) {
            survey.jumps = jumps(graph, &[&self.equations.forcing[..], &self.equations.biases, &sides].concat());
        } else if !own.is_empty() && form::differentiates(&self.equations, claim) {
            survey.jumps = own;
        }
        let graph = self.equations.graph();
        let has_usual = |sample: &mut Sample| {
            (0..FIRST_LOOKS).any(|k| sample.any_point(graph, k).is_some_and(|(_, point)| survey.counts(graph, point)))
        };
        survey.takes_edges = !cases.iter_mut().any(has_usual);
        survey
    }

    fn decide(&mut self, claim: &Claim, link: &Link, cases: &mut [Sample], is_last: bool) -> Finding {
        if let Some(lacking) = self.lacking_default(link, cases).filter(|_| is_last) {
            return Finding::Unclear(format!("`≈` uses the parameters' defaults, and `{lacking}` has none"));
        }
        if let (Scope::Near(items), [sample]) = (&claim.scope, &mut *cases) {
            return self.near(items, link, form::order(&self.equations, claim), &sample.region);
        }
        let (mut survey, mut is_proved) = (self.survey(claim, link, cases), link.rounding.is_none());
        let wanted = cases.iter().map(|sample| sample.region.affordable(FEWEST_POINTS)).min().unwrap_or(1);
        for (case, sample) in cases.iter_mut().enumerate() {
            let progress = self.decide_case(link, &mut survey, sample, &mut is_proved, is_last);
            let progress = progress.and_then(|()| self.visit_jumps(link, &mut survey, &sample.region));
            if let Some(failure) = progress.err().or(survey.faint.take()) {
                return Finding::Fails(Box::new(Failure { case, ..*failure }));
            }
        }
        match survey {
            Survey { defined: 1.., .. } if is_proved => Finding::Proved,
            Survey { has_points: false, .. } => Finding::Unclear(NOTHING_MEETS.into()),
            Survey { is_doubtful: true, .. } => Finding::Unclear(UNCONFIRMED.into()),
            Survey { agreeing, gap, .. } if agreeing >= wanted => Finding::Agrees { points: agreeing, gap },
            _ => Finding::Unclear(TOO_FEW.into()),
        }
    }

    /// A parameter without a default that a rounded value may depend on.
    fn lacking_default(&self, link: &Link, cases: &[Sample]) -> Option<&str> {
        let bearing = cases.first().filter(|_| link.rounding.is_some())?.bearing(self.graph(), &link.all_sides());
        let parameters = self.equations.mechanism.parameters.iter().enumerate();
        let given = &cases[0].region.premises.given;
        let is_given = |symbol: Symbol| given.iter().any(|&id| self.graph().symbols(&[id]) == [symbol]);
        let mut used = parameters
            .filter(|&(i, _)| bearing.symbols.contains(&Symbol::Parameter(i)) && !is_given(Symbol::Parameter(i)));
        used.find(|(_, parameter)| parameter.default.is_none()).map(|(_, parameter)| &*parameter.name)
    }

    fn decide_case(
        &mut self,
        link: &Link,
        survey: &mut Survey,
        sample: &mut Sample,
        is_proved: &mut bool,
        is_last: bool,
    ) -> Progress {
        let (sides, given) = (link.all_sides(), sample.region.premises.given.clone());
        // Conditions may be met on several branches, and a proof must hold on each.
        let looks = sample.region.affordable(if given.is_empty() { FIRST_LOOKS } else { 4 * FIRST_LOOKS });
        survey.remainder = None;
        survey.scatter(self.equations.graph(), sample, looks, CROSS_CHECKS)?;
        if let Some(failure) = survey.faint.take_if(|_| !is_last) {
            return Err(failure);
        }
        let bearing = sample.bearing(self.graph(), &sides);
        let mut assumed = Vec::new();
        // In a long chain, all equations bear on each claim, but one or two mostly prove it.
        let closest = (bearing.equations.len() > FEW_EQUATIONS)
            .then(|| [sample.closest(self.graph(), &sides), given.clone()].concat());
        let mut proof = Proof::Failed(None);
        for relations in closest.iter().chain([&bearing.equations]) {
            if !matches!(proof, Proof::Complete) && link.rounding.is_none() && survey.faint.is_none() {
                proof = self.prove(link, relations, survey, sample, looks, &mut assumed);
            }
        }
        let graph = self.equations.graph();
        // A proof divides by what may vanish on a branch of the conditions.
        assumed.retain(|_| !given.is_empty());
        let unproved = [assumed, graph.inner_parts(&given)].concat();
        survey.probe(graph, sample, &unproved.into_iter().map(Probe::zero_of).collect::<Vec<_>>(), 0)?;
        match proof {
            Proof::Failed(remainder) => (*is_proved, survey.remainder) = (false, remainder),
            Proof::Contradicted => (*is_proved, survey.is_doubtful) = (false, true),
            Proof::Complete if survey.defined > 0 => return Ok(()),
            // A proof says nothing until the sides are found defined somewhere.
            Proof::Complete => {}
        }
        let region = &sample.region;
        let edges = region.premises.bounds.iter().map(|bound| bound.value);
        let edges: Vec<Id> =
            edges.filter(|&id| !matches!(graph.as_symbol(graph.split(id).1), Some(Symbol::Parameter(_)))).collect();
        let (looks, wanted) = (region.affordable(LOOKS), region.affordable(POINTS));
        survey.scatter(graph, sample, looks, 0)?;
        let probes = probes(graph, &[&sides[..], &link.roots, &bearing.equations].concat(), &edges);
        survey.probe(graph, sample, &probes, 0)?;
        survey.scatter(graph, sample, looks, wanted - CROSS_CHECKS)?;
        if survey.agreeing < FEWEST_POINTS && survey.faint.is_none() {
            survey.probe(graph, sample, &probes, FEWEST_POINTS)?;
        }
        Ok(())
    }

    /// The algebra takes `sign` to be ±1, so its zero is tried as one more condition.
    fn visit_jumps(&mut self, link: &Link, survey: &mut Survey, region: &Region) -> Progress {
        for jump in jumps(self.graph(), &link.all_sides()).into_iter().take(MOST_JUMPS) {
            let conditions = Conditions { zero: vec![jump], ..Conditions::default() };
            for mut sample in cases(&mut self.equations.mechanism, region, &conditions).unwrap_or_default() {
                let progress = survey.scatter(self.equations.graph(), &mut sample, FIRST_LOOKS, CROSS_CHECKS);
                progress.map_err(|failure| Box::new(Failure { guess: None, ..*failure }))?;
            }
        }
        Ok(())
    }

    /// `assumed` gets what the proof has divided by.
    fn prove(
        &mut self,
        link: &Link,
        relations: &[Id],
        survey: &Survey,
        sample: &mut Sample,
        looks: usize,
        assumed: &mut Vec<Id>,
    ) -> Proof {
        let graph = self.equations.graph();
        let mut usual = |spread: Spread| {
            let counts =
                |&k: &usize| sample.point(graph, spread, k).is_some_and(|(_, point)| survey.counts(graph, point));
            Some((spread, (0..looks.div_ceil(3)).filter(counts).collect::<Vec<usize>>()))
                .filter(|found| !found.1.is_empty())
        };
        let Some((spread, positions)) = usual(Spread::Ordinary).or_else(|| usual(Spread::Wide)) else {
            // A case that has only points that do not count needs no proof.
            return if sample.any_point(graph, 0).is_some() { Proof::Complete } else { Proof::Failed(None) };
        };
        let own = sample.region.premises.bounds.iter().map(|bound| bound.value);
        let positive: Vec<Id> = own.collect();
        let mut non_zero = |graph: &mut Graph, id: Id| {
            let clear = |&k: &usize| {
                sample.point(graph, spread, k).is_none_or(|(_, point)| !point.rough.values.get(graph, id).may_be_zero())
            };
            let is_clear = positions.iter().all(clear);
            assumed.extend((is_clear && graph.uses(id, Uses::VARYING) && !assumed.contains(&id)).then_some(id));
            is_clear
        };
        let allowed = self.budget.min(PROOF_BUDGET);
        let mut budget = allowed;
        let mut proofs =
            link.sides.iter().map(|&sides| prove(graph, sides, relations, &positive, &mut non_zero, &mut budget));
        let proof = proofs.find(|proof| !matches!(proof, Proof::Complete)).unwrap_or(Proof::Complete);
        self.budget -= allowed - budget;
        proof
    }
}
