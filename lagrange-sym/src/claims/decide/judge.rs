//! Decides one claim after another.

use super::proof::prove;
use super::sampler::{Domain, Point, Sample, Spread};
use super::survey::{BITS, CROSS_CHECKS, Finding, POINTS, survey};
use crate::Equations;
use crate::algebra::{Fun, Graph, Id, Node, Number, Symbol, Uses, Values};
use crate::builtin::Function;
use crate::claims::{Needs, Outcome};
use crate::mechanism::{Claim, Link, Scope};
use crate::syntax::ast::Kind;
use std::collections::{BTreeMap, BTreeSet};

/// Terms for one proof, and what each claim adds to the allowance of a whole sheet.
const PROOF_BUDGET: usize = 300_000;
const BUDGET_PER_CLAIM: usize = 30_000;

pub struct Judge {
    pub equations: Equations,
    /// States of the motion on which the last claim about one was wrong.
    pub(super) motion: Vec<Values<f64>>,
    pub positive: Vec<Id>,
    highest: u8,
    budget: usize,
    /// The points that unconditional claims share.
    shared: BTreeMap<Needs, Sample>,
}

const MOST_KINKS: usize = 16;
pub const TOO_LARGE: &str = "the model is too large to sample in high precision";

impl Judge {
    pub fn new(mut equations: Equations) -> Judge {
        let (positive, mechanism) = (equations.mechanism.positive(), &equations.mechanism);
        let given = mechanism
            .claims
            .iter()
            .flat_map(|claim| if let Scope::Given(zero, _) = &claim.scope { &zero[..] } else { &[] })
            .copied();
        let sides = mechanism
            .claims
            .iter()
            .flat_map(|claim| &claim.links)
            .flat_map(|link| &link.sides)
            .flat_map(|&(left, right)| [left, right]);
        let beyond = |symbol| match symbol {
            Symbol::Coordinate(_, order) | Symbol::Input(_, order) => order.saturating_sub(2),
            Symbol::FirstOrder(_, order) => order.saturating_sub(1),
            Symbol::Multiplier(_, order) => order,
            _ => 0,
        };
        let highest = mechanism
            .graph
            .symbols(&sides.chain(given).collect::<Vec<_>>())
            .into_iter()
            .map(beyond)
            .max()
            .unwrap_or(0)
            .min(4);
        Judge { equations, motion: Vec::new(), positive, highest, budget: 2 * PROOF_BUDGET, shared: BTreeMap::new() }
    }

    pub fn graph(&self) -> &Graph {
        &self.equations.mechanism.graph
    }

    pub fn claim(&mut self, claim: &Claim) -> Outcome {
        self.budget += BUDGET_PER_CLAIM;
        let mut whole = Outcome::Proved(Needs::Nothing);
        for (position, link) in claim.links.iter().enumerate() {
            whole = match (whole, self.link(claim, position, link)) {
                (_, wrong @ Outcome::Wrong(_)) => return wrong,
                (undecided @ Outcome::Undecided(_), _) | (_, undecided @ Outcome::Undecided(_)) => undecided,
                (Outcome::Proved(a), Outcome::Proved(b)) => Outcome::Proved(a.max(b)),
                (Outcome::Agrees { needs, points, gap }, Outcome::Proved(other))
                | (Outcome::Proved(other), Outcome::Agrees { needs, points, gap }) => {
                    Outcome::Agrees { needs: needs.max(other), points, gap }
                }
                (
                    Outcome::Agrees { needs, points, gap },
                    Outcome::Agrees { needs: more, points: others, gap: other },
                ) => Outcome::Agrees { needs: needs.max(more), points: points.min(others), gap: gap.max(other) },
                (wrong, _) => wrong,
            };
        }
        whole
    }

    /// The points of a claim that has conditions of its own, or that rounds.
    pub(super) fn own_sample(&mut self, claim: &Claim, link: &Link, needs: Needs) -> Result<Sample, String> {
        let mut domain = Domain::new(&mut self.equations, needs, self.highest).ok_or(TOO_LARGE)?;
        if link.rounding.is_some() {
            let parameters = self.equations.mechanism.parameters.iter().enumerate();
            let used = self.graph().symbols(
                &link.sides.iter().map(|sides| sides.0).chain(domain.relations.iter().copied()).collect::<Vec<_>>(),
            );
            let lacking = parameters
                .clone()
                .find(|(i, parameter)| parameter.default.is_none() && used.contains(&Symbol::Parameter(*i)));
            if let (Some((_, parameter)), Needs::Motion) = (lacking, needs) {
                return Err(format!("`≈` uses the parameters' defaults, and `{}` has none", parameter.name));
            }
            domain.pin(
                parameters.filter_map(|(i, parameter)| Some((Symbol::Parameter(i), parameter.default?))).collect(),
            );
        }
        if let Scope::Given(zero, positive) = &claim.scope {
            domain.restrict(self.equations.graph(), zero, positive).ok_or(TOO_LARGE)?;
        }
        Ok(Sample::new(domain, Spread::Wide))
    }

    pub fn link(&mut self, claim: &Claim, position: usize, link: &Link) -> Outcome {
        let levels: &[Needs] = match claim.scope {
            Scope::Identically => &[Needs::Nothing],
            Scope::Always if self.equations.constraint_rates.is_empty() => &[Needs::Nothing, Needs::Motion],
            Scope::Always => &[Needs::Nothing, Needs::Constraints, Needs::Motion],
            _ => &[Needs::Motion],
        };
        let mut outcome = Outcome::Undecided(TOO_LARGE.into());
        for (k, &needs) in levels.iter().enumerate() {
            let is_shared = link.rounding.is_none() && !matches!(claim.scope, Scope::Given(..));
            let known = if is_shared { self.shared.remove(&needs) } else { None };
            let mut sample = match known.map_or_else(|| self.own_sample(claim, link, needs), Ok) {
                Ok(sample) => sample,
                Err(reason) => return Outcome::Undecided(reason),
            };
            let (finding, proved) = self.decide(claim, link, &mut sample);
            outcome = match finding {
                Finding::Holds { .. } if proved => Outcome::Proved(needs),
                Finding::Holds { points, gap } => Outcome::Agrees { needs, points, gap },
                Finding::Fails(failure) if k + 1 == levels.len() => {
                    self.refute(claim, position, link, failure, &mut sample)
                }
                Finding::Fails(_) => outcome,
                Finding::Unclear(reason) => Outcome::Undecided(reason.into()),
            };
            self.shared.extend(is_shared.then_some((needs, sample)));
            if outcome.holds() {
                break;
            }
        }
        outcome
    }

    /// Also says whether the link is proved.
    fn decide(&mut self, claim: &Claim, link: &Link, sample: &mut Sample) -> (Finding, bool) {
        if let Scope::Near(items) = &claim.scope {
            return (self.near(items, link, &sample.domain).0, false);
        }
        // Conditions may be met on several branches, and a proof must hold on each.
        let checks = if matches!(claim.scope, Scope::Given(..)) { POINTS } else { CROSS_CHECKS };
        let first = survey(self.graph(), sample, link, checks);
        if !matches!(first, Finding::Holds { .. }) {
            return (first, false);
        }
        if let Some(fails) = self.survey_at_zeros(claim, link, &sample.domain) {
            return (fails, false);
        }
        let (allowed, Sample { domain, points, .. }) = (self.budget.min(PROOF_BUDGET), &mut *sample);
        let mut budget = allowed;
        let mut non_zero = |graph: &Graph, id: Id| {
            let clear = |point: &mut Point| {
                domain.exact(graph, point, BITS).is_none_or(|values| !(values.get(graph, id).scale() < -120.0))
            };
            id != Id::ZERO && (graph.as_number(id).is_some() || points.iter_mut().take(checks).all(clear))
        };
        let graph = &mut self.equations.mechanism.graph;
        let proved = link.rounding.is_none()
            && link
                .sides
                .iter()
                .all(|&sides| prove(graph, sides, &domain.relations, &self.positive, &mut non_zero, &mut budget));
        self.budget -= allowed - budget;
        (if proved { first } else { self.survey_in_full(sample, link) }, proved)
    }

    /// At scattered points, and then on both sides of each kink, where scattered points may never fall.
    pub fn survey_in_full(&mut self, sample: &mut Sample, link: &Link) -> Finding {
        let finding = survey(self.graph(), sample, link, POINTS);
        let graph = &mut self.equations.mechanism.graph;
        let roots: Vec<Id> = link
            .sides
            .iter()
            .flat_map(|&(left, right)| [left, right])
            .chain(sample.domain.relations.iter().copied())
            .collect();
        let nodes = graph.reach(&roots, |_| matches!(finding, Finding::Holds { .. }));
        let conditions: BTreeSet<Id> = nodes.into_iter().filter_map(|id| graph.node(id).kink()).collect();
        let beside = conditions.into_iter().take(MOST_KINKS).flat_map(|id| [-1000, -1, 1, 1000].map(|top| (id, top)));
        self.survey_at(&sample.domain, link, beside.collect()).unwrap_or(finding)
    }

    /// The first failure where one of these expressions has its value, in thousandths.
    fn survey_at(&mut self, domain: &Domain, link: &Link, places: Vec<(Id, i64)>) -> Option<Finding> {
        let graph = &mut self.equations.mechanism.graph;
        places.into_iter().find_map(|(expression, thousandths)| {
            let (mut domain, value) = (domain.clone(), graph.fraction(thousandths, 1000));
            let there = graph.sub(expression, value);
            domain.restrict(graph, &[there], &[])?;
            let finding = survey(graph, &mut Sample::new(domain, Spread::Moderate), link, CROSS_CHECKS);
            matches!(finding, Finding::Fails(_)).then_some(finding)
        })
    }

    /// The algebra takes `sign` to be ±1. So its zero is tried too, unless it may come from a derivative, which does not
    /// exist there.
    fn survey_at_zeros(&mut self, claim: &Claim, link: &Link, domain: &Domain) -> Option<Finding> {
        let mut derivatives = false;
        for side in &claim.chain.sides {
            side.walk(&mut |part| {
                derivatives |= matches!(&part.kind, Kind::Call(function, arguments) if *function == Function::Diff || *function == Function::Dot && arguments[0].as_name().is_none())
            });
        }
        let (graph, roots) =
            (self.graph(), link.sides.iter().flat_map(|&(left, right)| [left, right]).collect::<Vec<_>>());
        let plain = !derivatives && !roots.iter().any(|&root| graph.uses(root, Uses::FORCE));
        let zero = |id: Id| if let Node::Apply(Fun::Sign, a) = graph.node(id) { Some((a, 0)) } else { None };
        let zeros = graph
            .reach(&roots, |id| plain && graph.uses(id, Uses::KINK))
            .into_iter()
            .filter_map(zero)
            .take(MOST_KINKS)
            .collect();
        self.survey_at(domain, link, zeros)
    }
}
