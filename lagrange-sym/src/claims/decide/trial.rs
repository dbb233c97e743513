//! Tries one link in its cases: a first look, then a proof, and where that fails a search for a counterexample.

use super::cases::{Conditions, cases};
use super::draws::Spread;
use super::form;
use super::judge::{Judge, PROOF_BUDGET};
use super::probes::{self, Probe, probes, unseen};
use super::proof::{Proof, prove, prove_order};
use super::region::Region;
use super::sample::Sample;
use super::survey::{FIRST_LOOKS, Failure, Progress, Survey, jumps};
use crate::algebra::{Bounds, Graph, Id, Symbol, Uses};
use crate::mechanism::{Claim, Link, Scope};

/// How many points are looked at where there is no proof.
const LOOKS: usize = 180;
/// How many are certified beside a proof, without one, and at the least.
const CROSS_CHECKS: usize = 2;
const POINTS: usize = 33;
const FEWEST_POINTS: usize = 8;
const MOST_JUMPS: usize = 16;
const FEW_EQUATIONS: usize = 8;

const NOTHING_MEETS: &str = "no state was found that meets its conditions, the model's equations and the assumptions; a parameter keeps the sign of its default, or is positive, unless the default is 0";
const TOO_FEW: &str = "too few states were found at which its sides are defined and can be worked out precisely";
const TOO_MANY: &str = "its sides have more kinks and narrow peaks than can be searched; split it into smaller claims";
const TOO_CLOSE: &str = "its sides come so close that interval arithmetic cannot tell whether they meet or cross";
const UNCONFIRMED: &str = "its sides seem to differ, but no counterexample could be confirmed in interval arithmetic";

pub enum Finding {
    Proved,
    Agrees { points: usize, gap: f64 },
    Fails(Box<Failure>),
    Unclear(String),
}

impl Judge {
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
        survey.takes_edges = !cases.iter_mut().any(|sample| survey.counts_any(graph, sample));
        survey
    }

    pub(super) fn decide(&mut self, claim: &Claim, link: &Link, cases: &mut [Sample], is_last: bool) -> Finding {
        if let Some(lacking) = self.lacking_default(link, cases).filter(|_| is_last) {
            return Finding::Unclear(format!("`≈` uses the parameters' defaults, and `{lacking}` has none"));
        }
        if let (Scope::Near(items), [sample]) = (&claim.scope, &mut *cases) {
            return self.near(items, link, form::order(&self.equations, claim), &sample.region);
        }
        let (mut survey, mut is_proved) = (self.survey(claim, link, cases), link.rounding.is_none());
        let wanted = cases.iter().map(|sample| sample.region.affordable(FEWEST_POINTS)).min().unwrap_or(1);
        for (case, sample) in cases.iter_mut().enumerate() {
            survey.case = case;
            let progress = self.decide_case(link, &mut survey, sample, &mut is_proved, is_last);
            if let Err(failure) = progress.and_then(|()| self.visit_jumps(link, &mut survey, &sample.region)) {
                return Finding::Fails(failure);
            }
            // Another case may show more.
            if survey.faint.as_ref().is_some_and(|failure| !is_last || failure.is_evident()) {
                break;
            }
        }
        match survey {
            Survey { faint: Some(failure), .. } => Finding::Fails(failure),
            Survey { defined: 1.., .. } if is_proved => Finding::Proved,
            Survey { has_points: false, .. } if !self.equations.mechanism.frictions.is_empty() => Finding::Unclear(
                format!("{NOTHING_MEETS}; and friction is taken as slipping, so claim what sticks `along motion`"),
            ),
            Survey { has_points: false, .. } => Finding::Unclear(NOTHING_MEETS.into()),
            Survey { is_doubtful: true, .. } if link.inequality.is_some() => Finding::Unclear(TOO_CLOSE.into()),
            Survey { is_doubtful: true, .. } => Finding::Unclear(UNCONFIRMED.into()),
            Survey { is_unfinished: true, .. } => Finding::Unclear(TOO_MANY.into()),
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
        let mut unseen = unseen(graph, sample, &sides, looks);
        survey.is_unfinished |= unseen.len() > probes::affordable(&sample.region);
        unseen.truncate(probes::affordable(&sample.region));
        let probes = probes(graph, &unseen, &[&sides[..], &link.roots, &bearing.equations].concat(), &edges);
        survey.probe(graph, sample, &probes, 0)?;
        if let Some(demand) = link.inequality {
            self.press(link, demand, survey, sample)?;
        }
        let graph = self.equations.graph();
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
            let is_all_edge = sample.any_point(graph, 0).is_some() && !survey.counts_any(graph, sample);
            return if is_all_edge { Proof::Complete } else { Proof::Failed(None) };
        };
        let bounds = sample.region.premises.bounds.clone();
        let positive: Vec<Id> = bounds.iter().map(|bound| bound.value).collect();
        let mut non_zero = |graph: &mut Graph, id: Id| {
            let may_vanish =
                graph.uses(id, Uses::ANYTHING) && !positive.iter().any(|&own| graph.split(own).1 == graph.split(id).1);
            let clear = |&k: &usize| {
                sample.point(graph, spread, k).is_none_or(|(_, point)| !point.rough.values.get(graph, id).may_be_zero())
            };
            let is_clear = positions.iter().all(clear);
            assumed.extend((is_clear && may_vanish && !assumed.contains(&id)).then_some(id));
            is_clear
        };
        let allowed = self.budget.min(PROOF_BUDGET);
        let mut budget = allowed;
        let goals = goals(graph, link);
        let mut proofs = goals.into_iter().map(|sides| match link.inequality {
            None => prove(graph, sides, relations, &positive, &mut non_zero, &mut budget),
            Some(demand) => prove_order(graph, demand, sides, relations, &bounds, &mut non_zero, &mut budget),
        });
        let proof = proofs.find(|proof| !matches!(proof, Proof::Complete)).unwrap_or(Proof::Complete);
        self.budget -= allowed - budget;
        proof
    }
}

/// The sides to prove. One of two equations holds just where the product of their gaps vanishes.
fn goals(graph: &mut Graph, link: &Link) -> Vec<(Id, Id)> {
    let ([upper, lower], None) = (&link.choices[..], link.inequality) else { return link.sides.clone() };
    let product = |(a, b): (&(Id, Id), &(Id, Id))| {
        let gaps = [a, b].map(|&(left, right)| graph.sub(left, right));
        if gaps[0] == graph.neg(gaps[1]) { *a } else { (graph.mul(gaps[0], gaps[1]), Id::ZERO) }
    };
    upper.iter().flat_map(|a| lower.iter().map(move |b| (a, b))).map(product).collect()
}
