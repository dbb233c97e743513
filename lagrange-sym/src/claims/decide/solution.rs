//! Whether a motion in closed form obeys the constraints and the equations of motion, and what is said along it.

use super::cases::{Conditions, cases};
use super::draws::Spread;
use super::judge::{Judge, TOO_LARGE};
use super::plain::plainer;
use super::region::Region;
use super::sample::Sample;
use super::signs::{Sign, sign};
use super::survey::Failure;
use super::trial::Finding;
use crate::algebra::{Id, Symbol, Uses};
use crate::builtin::{Function, Name};
use crate::claims::premises::{Extent, Premises, lateness, rows};
use crate::claims::{Needs, Outcome, Refutation};
use crate::mechanism::{Bound, Claim, Link, Motion, Remark, Scope, Solution};
use crate::syntax::ast::{Chain, Expr};
use lagrange_tape::short;
use rustc_hash::FxHashMap;

pub const SHARED_FORCE: &str = "the constraints are redundant, so the motion does not determine their multipliers";
const EITHER_SIGN: &str = "neither sign makes it a solution everywhere, but each may where the other does not; claim them apart, with `given { … }`";
const STICKS: &str =
    "friction sticks in this motion, and a solution is held against the equations of slipping; claim it `along motion`";
const CORNER: &str = "it may have a corner or a jump, where no equation can be checked; give one smooth piece, with its times in `given { … }`";

/// What a solution has to meet.
#[derive(Clone, Copy)]
pub enum Duty<'a> {
    Constraint(usize),
    Equation(usize),
    Rate(usize),
    Remark(&'a Remark),
}

/// The states along a motion, as values of the time and the constants.
struct Course<'a> {
    claim: &'a Claim,
    motion: &'a Motion,
    conditions: Conditions,
    roots: Vec<Id>,
    /// The multipliers of the one-sided constraints that it keeps clear of, and the rates of the momenta that it omits.
    known: FxHashMap<Id, Id>,
}

impl Judge {
    pub(super) fn solution(&mut self, claim: &Claim, solution: &Solution) -> Outcome {
        let mut outcomes = solution.choices.iter().map(|motion| {
            let outcome = match &*solution.scope {
                Scope::Near(items) => self.small_motion(claim, items, motion),
                scope => self.exact_motion(claim, scope, motion).unwrap_or(Outcome::Undecided(TOO_LARGE.into())),
            };
            let (graph, path) = (self.graph(), motion.path.iter().map(|entry| entry.1).collect::<Vec<Id>>());
            let mut kinks = graph.reach(&path, |_| true).into_iter().filter_map(|id| graph.node(id).kink());
            match outcome.holds() && kinks.any(|operand| graph.uses(operand, Uses::TIME)) {
                true => Outcome::Undecided(CORNER.into()),
                false => outcome,
            }
        });
        let Some(first) = outcomes.next() else { return Outcome::Proved(Needs::Nothing) };
        let Some(second) = outcomes.next().filter(|_| !first.holds()) else { return first };
        match (&first, &second) {
            (Outcome::Wrong(one), Outcome::Wrong(other)) if self.is_same_point(one, other) => first,
            (Outcome::Wrong(_), Outcome::Wrong(_)) => Outcome::Undecided(EITHER_SIGN.into()),
            (Outcome::Undecided(_), Outcome::Wrong(_)) => first,
            _ => second,
        }
    }

    /// A value that one of them leaves out is free, or a parameter's default.
    fn is_same_point(&self, one: &Refutation, other: &Refutation) -> bool {
        let is_free =
            |name: &str| self.equations.mechanism.parameters.iter().all(|own| own.is_arbitrary || own.name != name);
        let fits = |point: &Refutation, (name, value): &(String, f64)| {
            point.counterexample.iter().find(|entry| entry.0 == *name).map_or(is_free(name), |entry| entry.1 == *value)
        };
        [(one, other), (other, one)].iter().all(|(a, b)| a.counterexample.iter().all(|entry| fits(b, entry)))
    }

    /// `None` if the model is too large.
    fn exact_motion(&mut self, claim: &Claim, scope: &Scope, motion: &Motion) -> Option<Outcome> {
        let mut course = self.course(claim, scope, motion);
        let (mut whole, mut samples) = (Outcome::Proved(Needs::Motion), self.cases_along(&course, &[])?);
        let (multipliers, mut held) = (self.equations.multipliers(), Vec::new());
        for (row, constraint) in self.equations.mechanism.constraints.clone().into_iter().enumerate() {
            match self.duty(&course, Duty::Constraint(row), (constraint.function, Id::ZERO), &mut samples) {
                Outcome::Wrong(_) if constraint.one_sided => {
                    let value = motion.along(self.equations.graph(), &[constraint.function])[0];
                    course.conditions.bounds.push(Bound { value, is_strict: true });
                    course.known.insert(multipliers[row], Id::ZERO);
                }
                wrong @ Outcome::Wrong(_) => return Some(wrong),
                outcome => {
                    whole = whole.and(outcome);
                    held.push(row);
                }
            }
        }
        let mut duties = self.laws(motion);
        // The multipliers are those that leave the least of the equations unmet.
        let graph = &mut self.equations.mechanism.graph;
        let misses: Vec<Id> = duties.iter().map(|&(_, (inertia, forces))| graph.sub(inertia, forces)).collect();
        let normal = |&row: &usize| {
            let slopes = self.equations.gradients[row].iter();
            slopes.fold(Id::ZERO, |total, (&i, &slope)| graph.add_product(total, slope, misses[i]))
        };
        let normal: Vec<Id> = held.iter().map(normal).collect();
        if !multipliers.is_empty() {
            let normal = self.on_course(&course, &normal);
            samples = self.cases_along(&course, &normal)?;
        }
        let is_redundant = samples.iter().any(|sample| sample.region.usual_rank < held.len());
        duties.extend(motion.remarks.iter().map(|remark| (Duty::Remark(remark), remark.sides)));
        for (duty, sides) in duties {
            let outcome = match self.duty(&course, duty, sides, &mut samples) {
                Outcome::Wrong(_) if is_redundant && self.is_about_multipliers(duty) => {
                    Outcome::Undecided(SHARED_FORCE.into())
                }
                Outcome::Wrong(_) if !matches!(duty, Duty::Remark(_)) && self.sticks(&course, duty, &mut samples) => {
                    Outcome::Undecided(STICKS.into())
                }
                wrong @ Outcome::Wrong(_) => return Some(wrong),
                outcome => outcome,
            };
            whole = whole.and(outcome);
        }
        Some(whole)
    }

    /// Whether dry friction has no slip along the motion, so that the equations do not give its force.
    fn sticks(&mut self, course: &Course, duty: Duty, samples: &mut [Sample]) -> bool {
        let mechanism = &mut self.equations.mechanism;
        let (graph, frictions) = (&mut mechanism.graph, &mechanism.frictions);
        let mut slips: Vec<Id> = frictions.iter().map(|friction| graph.dot(&friction.slip, &friction.slip)).collect();
        slips.extend(
            super::survey::jumps(graph, &self.equations.forcing)
                .into_iter()
                .filter(|&of| graph.uses(of, Uses::VELOCITY)),
        );
        slips.into_iter().any(|slip| self.duty(course, duty, (slip, Id::ZERO), samples).holds())
    }

    /// Both sides of Lagrange's equations, and then of the rates of the states that the motion gives.
    pub(super) fn laws<'a>(&mut self, motion: &Motion) -> Vec<(Duty<'a>, (Id, Id))> {
        let equations = &mut self.equations;
        let (inertia, reactions) = (equations.acceleration_terms(&equations.momenta.clone()), equations.reactions());
        let velocities = equations.mechanism.carried_velocities();
        let (graph, mut laws) = (&mut equations.mechanism.graph, Vec::new());
        for (i, inertia) in inertia.into_iter().enumerate() {
            laws.push((Duty::Equation(i), (inertia, graph.add(equations.forcing[i], reactions[i]))));
        }
        // Beside carried momenta, an acceleration says less than q̇ = ∂H/∂p does.
        let first = equations.mechanism.states.len() - velocities.len();
        for (i, (law, value)) in laws.iter_mut().zip(velocities).enumerate() {
            if motion.gives(Symbol::FirstOrder(first + i, 0)) {
                law.1 = (graph.symbol(Symbol::Coordinate(i, 1)), value);
            }
        }
        for &(symbol, _) in &motion.path {
            if let Symbol::FirstOrder(i, _) = symbol {
                laws.push((
                    Duty::Rate(i),
                    (graph.symbol(Symbol::FirstOrder(i, 1)), equations.mechanism.state_rates[i]),
                ));
            }
        }
        laws
    }

    pub(super) fn is_about_multipliers(&self, duty: Duty) -> bool {
        let roots = match duty {
            Duty::Remark(remark) => vec![remark.sides.0, remark.sides.1],
            Duty::Rate(i) => vec![self.equations.mechanism.state_rates[i]],
            _ => Vec::new(),
        };
        self.graph().symbols(&roots).iter().any(|symbol| matches!(symbol, Symbol::Multiplier(..)))
    }

    fn course<'a>(&mut self, claim: &'a Claim, scope: &Scope, motion: &'a Motion) -> Course<'a> {
        let (mechanism, mut conditions) = (&mut self.equations.mechanism, Conditions::default());
        if let Scope::Given(zero, bounds) = scope {
            (conditions.zero, conditions.bounds) = (zero.clone(), bounds.clone());
        }
        let (ties, assumed, mut known) = (mechanism.ties(), mechanism.bounds(), FxHashMap::default());
        let graph = &mut mechanism.graph;
        // The velocities give the carried momenta that the motion leaves out.
        for (state, &tie) in (mechanism.states.len() - ties.len()..).zip(&ties) {
            if !motion.gives(Symbol::FirstOrder(state, 0)) {
                conditions.zero.push(tie);
                known.insert(graph.symbol(Symbol::FirstOrder(state, 1)), mechanism.state_rates[state]);
            }
        }
        for &(value, constant) in &motion.conserved {
            let own = sign(graph, value, &assumed);
            let bound = |Sign { is_negative, is_strict }| Bound {
                value: if is_negative { graph.neg(constant) } else { constant },
                is_strict,
            };
            conditions.bounds.extend(own.map(bound));
        }
        conditions.zero = motion.along(graph, &[&conditions.zero[..], &motion.definitions].concat());
        // An input that is given is so at all times.
        for condition in
            conditions.zero.clone().into_iter().filter(|&id| graph.uses(id, Uses::INPUT)).collect::<Vec<_>>()
        {
            let rate = graph.rate(condition);
            conditions.zero.extend([rate, graph.rate(rate)]);
        }
        conditions.bounds.iter_mut().for_each(|bound| bound.value = motion.along(graph, &[bound.value])[0]);
        let path: Vec<Id> = motion.path.iter().map(|entry| entry.1).collect();
        let roots = motion.along(graph, &[&path[..], &motion.roots, &[mechanism.lagrangian]].concat());
        Course { claim, motion, conditions, roots, known }
    }

    fn on_course(&mut self, course: &Course, roots: &[Id]) -> Vec<Id> {
        let graph = self.equations.graph();
        let roots = graph.substitute(roots, Uses::FORCE, &course.known);
        course.motion.along(graph, &roots)
    }

    /// `normal` are the equations that give the multipliers.
    fn cases_along(&mut self, course: &Course, normal: &[Id]) -> Option<Vec<Sample>> {
        let extent = Extent { needs: Needs::Nothing, derivatives: 0, least_multipliers: false };
        let mut premises = Premises::new(&mut self.equations, extent)?;
        for bound in &mut premises.bounds {
            bound.value = self.on_course(course, &[bound.value])[0];
        }
        premises.stages = vec![rows(self.equations.graph(), normal, |symbol| lateness(symbol) > 0)?];
        let mut region = Region::new(&mut self.equations.mechanism, premises, 0)?;
        let ranks = (0..24).map(|attempt| region.rank(self.graph(), &mut region.draw(Spread::Ordinary, attempt)));
        region.usual_rank = ranks.max()?;
        cases(&mut self.equations.mechanism, &region, &course.conditions)
    }

    fn duty(&mut self, course: &Course, duty: Duty, sides: (Id, Id), samples: &mut [Sample]) -> Outcome {
        let sides = self.on_course(course, &[sides.0, sides.1]);
        let link = Link { sides: vec![(sides[0], sides[1])], roots: course.roots.clone(), ..Link::default() };
        let claim = self.stand_in(course.claim, duty, link);
        let link = &claim.links[0];
        match self.decide(&claim, link, samples, true) {
            Finding::Proved => Outcome::Proved(Needs::Motion),
            Finding::Agrees { points, gap } => {
                Outcome::Agrees { needs: Needs::Motion, points, gap, order: None, note: None }
            }
            Finding::Unclear(reason) => Outcome::Undecided(reason),
            Finding::Fails(mut failure) => {
                let (mut survey, sample) = (self.survey(&claim, link, samples), &mut samples[failure.case]);
                let bounds = course.conditions.bounds.iter().map(|bound| bound.value);
                let bearing = sample.bearing(self.graph(), &bounds.chain(sides).collect::<Vec<Id>>());
                let shown: Vec<Symbol> = bearing.symbols.into_iter().filter(|&symbol| lateness(symbol) == 0).collect();
                plainer(self.equations.graph(), &mut survey, sample, &shown, &mut failure);
                Outcome::Wrong(Box::new(self.missed(&claim, duty, *failure, shown)))
            }
        }
    }

    /// The plain claim that a duty comes to.
    pub(super) fn stand_in(&self, claim: &Claim, duty: Duty, link: Link) -> Claim {
        let sides = match duty {
            Duty::Remark(remark) => remark.written.to_vec(),
            Duty::Equation(i) => {
                let velocity = Expr::name(&self.equations.mechanism.coordinates[i]).dotted(1);
                let momentum = Expr::call(Function::Diff, vec![Expr::builtin(Name::L), velocity]);
                vec![momentum.dotted(1).at(claim.chain.span), Expr::name("forces").at(claim.chain.span)]
            }
            _ => ["left", "right"].map(|side| Expr::name(side).at(claim.chain.span)).into(),
        };
        Claim {
            scope: Scope::Identically,
            links: vec![link],
            chain: Chain { sides, ..claim.chain.clone() },
            ..claim.clone()
        }
    }

    /// `claim` is the duty's stand-in.
    pub(super) fn missed(&mut self, claim: &Claim, duty: Duty, failure: Failure, shown: Vec<Symbol>) -> Refutation {
        let mut refutation = self.refutation(claim, 0, failure, shown, &[]);
        let mechanism = &self.equations.mechanism;
        let law = match duty {
            Duty::Constraint(_) if mechanism.constraints.len() == 1 => "the constraint".into(),
            Duty::Constraint(row) => format!("constraint {}", row + 1),
            Duty::Equation(i) => format!("the equation of motion for `{}`", mechanism.coordinates[i]),
            Duty::Rate(i) => format!("the rate of `{}`", mechanism.states[i]),
            Duty::Remark(remark) => {
                let left = self.equations.reading.syntax.names.plain(&remark.written[0]);
                let note = format!("the motion is a solution, but `{left}` has another value along it");
                return Refutation { link: remark.position, note: Some(note), ..refutation };
            }
        };
        refutation.note = Some(format!("this motion does not obey {law}"));
        refutation.finding = Some(format!("it misses {law} by {}", short(refutation.gap.abs(), 6)));
        refutation
    }
}
