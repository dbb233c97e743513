//! Equilibria, their stability and their frequencies, in closed form and for readers only.
//!
//! `solving` follows the `cases` of the equations at rest. Each solution gets its `linear` equations, and from them its
//! `stability` and `frequencies`. The `reckoner` does the algebra and finds `factors` under one budget, and nothing is given that has not
//! passed a `trial` in numbers. A Hamiltonian that is not quadratic in the momenta is replaced by its `slow` form.

mod cases;
mod factors;
mod frequencies;
mod linear;
mod reckoner;
mod slow;
mod solving;
mod stability;
mod trial;

pub use stability::Stability;

use crate::algebra::{Bounds, Id, Number, Symbol, Uses};
use crate::mechanics::Equations;
use crate::mechanism::Bound;
use linear::{Linear, is_null};
use reckoner::Reckoner;
use solving::{Branch, Solver};
use stability::Work;
use trial::{Point, Symbols, characteristic, holds, is_characteristic};

/// The most coordinates and constraints together, and nodes of the forces, of a model that is tried.
const MOST_UNKNOWNS: usize = 16;
const MOST_NODES: usize = 1_500;
/// Terms for finding the equilibria, and as many again for all that is said of them.
const BUDGET: usize = 100_000;

#[derive(Default)]
pub struct Equilibrium {
    /// Of coordinates and multipliers, in those that are free. Where a parameter or an input has one, that is a condition.
    pub values: Vec<(Symbol, Id)>,
    /// The coordinates that may have any value.
    pub free: Vec<Symbol>,
    /// It exists where these hold.
    pub bounds: Vec<Bound>,
    /// With what must be above 0 for that.
    pub stability: Option<(Stability, Vec<Id>)>,
    /// Of the frequencies: all or none.
    pub squares: Vec<Id>,
    /// Whether there is friction, which the frequencies leave out.
    pub is_damped: bool,
}

pub struct Equilibria {
    pub found: Vec<Equilibrium>,
    /// Whether there are no others, but for whole turns.
    pub is_complete: bool,
    pub has_angles: bool,
}

/// What all equilibria of a model share.
struct Statics<'a> {
    reckoner: Reckoner<'a>,
    symbols: Symbols,
    /// The forces and the constraints.
    residuals: Vec<Id>,
    linear: Linear,
    work: Work,
    /// Each velocity, with 0.
    at_rest: Vec<(Symbol, Id)>,
}

impl Equations {
    /// `None` where nothing can be said: the model is large or driven, or has kinks, friction, first-order states,
    /// arbitrary functions or constraints on velocities.
    pub fn equilibria(&mut self) -> Option<Equilibria> {
        let (mechanism, n) = (&self.mechanism, self.mechanism.size());
        let is_plain = mechanism.independent.is_none()
            && mechanism.states.is_empty()
            && mechanism.frictions.is_empty()
            && !mechanism.is_coupled()
            && mechanism.constraints.iter().all(|row| row.holonomic);
        (is_plain && n + mechanism.constraints.len() <= MOST_UNKNOWNS).then_some(())?;
        let (reactions, multipliers, applied) = (self.reactions(), self.multipliers(), self.applied());
        let graph = &mut self.mechanism.graph;
        let forces: Vec<Id> = self.forcing.iter().zip(reactions).map(|(&force, held)| graph.add(force, held)).collect();
        let rows = self.mechanism.constraints.clone();
        let residuals: Vec<Id> = forces.iter().copied().chain(rows.iter().map(|row| row.function)).collect();
        let roots = [&residuals[..], &self.momenta].concat();
        let is_smooth = roots.iter().all(|&id| !graph.uses(id, Uses::KINK | Uses::ARBITRARY));
        (is_smooth && graph.reach(&roots, |_| true).len() <= MOST_NODES).then_some(())?;

        let (linear, symbols, mut bounds) = (Linear::new(self, &forces), self.symbols(), self.mechanism.bounds());
        let (lagrangian, graph) = (self.mechanism.lagrangian, &mut self.mechanism.graph);
        bounds.retain(|bound| !graph.uses(bound.value, Uses::VELOCITY | Uses::TIME | Uses::FORCE));
        let facts = bounds.iter().filter(|bound| bound.is_strict).map(|bound| bound.value).collect();
        bounds.retain(|bound| graph.uses(bound.value, Uses::POSITION));
        let pushing = rows.iter().zip(multipliers).filter(|(row, _)| row.one_sided);
        bounds.extend(pushing.map(|(_, value)| Bound { value, is_strict: true }));

        let mut reckoner = Reckoner { graph, budget: BUDGET, facts };
        let at_rest: Vec<(Symbol, Id)> = (0..n).map(|i| (Symbol::Coordinate(i, 1), Id::ZERO)).collect();
        let mut still = residuals.clone();
        for id in &mut still {
            let value = reckoner.at(*id, &at_rest);
            *id = Some(reckoner.simple(value)).filter(|&simple| !reckoner.graph.uses(simple, Uses::TIME))?;
        }
        let Solver { solutions, is_complete, angles, .. } = Solver::solve(&mut reckoner, still, bounds);
        reckoner.budget = BUDGET;
        let work = reckoner.work(lagrangian, &applied, &at_rest);
        let (count, mut statics) = (solutions.len(), Statics { reckoner, symbols, residuals, linear, work, at_rest });
        let found: Vec<Equilibrium> = solutions.into_iter().filter_map(|it| statics.equilibrium(it)).collect();
        let is_complete = is_complete && found.len() == count && rows.iter().all(|row| !row.one_sided);
        (is_complete || !found.is_empty()).then_some(Equilibria { found, is_complete, has_angles: !angles.is_empty() })
    }

    fn symbols(&self) -> Symbols {
        let mechanism = &self.mechanism;
        let defaults = mechanism.parameters.iter().map(|parameter| mechanism.value(parameter).unwrap_or(1.0));
        let parameters = defaults.enumerate().map(|(i, it)| (Symbol::Parameter(i), (it != 0.0).then_some(it)));
        let others = (0..mechanism.size()).map(|i| Symbol::Coordinate(i, 0));
        let others = others.chain((0..mechanism.inputs.len()).map(|i| Symbol::Input(i, 0)));
        let others = others.chain((0..mechanism.constraints.len()).map(|i| Symbol::Multiplier(i, 0)));
        Symbols(parameters.chain(others.chain([Symbol::Time]).map(|symbol| (symbol, None))).collect())
    }
}

impl Statics<'_> {
    /// `None` if the solution fails its trial, or the coordinates are singular there.
    fn equilibrium(&mut self, Branch { values, bounds, .. }: Branch) -> Option<Equilibrium> {
        let state = [&values[..], &self.at_rest].concat();
        let known = self.reckoner.facts.len();
        self.reckoner.facts.extend(bounds.iter().map(|bound| bound.value));
        let mut points = self.symbols.points(self.reckoner.graph, &state, &self.reckoner.facts);
        let graph = &*self.reckoner.graph;
        let is_balanced = |point: &mut Point| self.residuals.iter().all(|&id| point.get(graph, id).may_be_zero());
        // At r = 0 in polar coordinates, a force is balanced only if it is so for every angle.
        let is_solved = |&i: &usize| values.iter().any(|entry| entry.0 == Symbol::Coordinate(i, 0));
        let (solved, free): (Vec<usize>, Vec<usize>) = (0..self.at_rest.len()).partition(is_solved);
        let masses = || solved.iter().map(|&i| self.linear.mass[i][i]).filter(|&mass| mass != Id::ZERO);
        let is_regular = |point: &mut Point| masses().all(|mass| point.get(graph, mass).is_clear_of_zero());
        let mut equilibrium = None;
        if holds(&mut points, is_balanced) && holds(&mut points, is_regular) {
            let free = free.into_iter().map(|i| Symbol::Coordinate(i, 0)).collect();
            let found = equilibrium.insert(Equilibrium { values, free, bounds, ..Equilibrium::default() });
            self.small_motions(found, &state, &mut points);
        }
        self.reckoner.facts.truncate(known);
        equilibrium
    }

    /// Adds what can be told of the stability and the frequencies.
    fn small_motions(&mut self, found: &mut Equilibrium, state: &[(Symbol, Id)], points: &mut [Point]) -> Option<()> {
        let reckoner = &mut self.reckoner;
        let mut linear = self.linear.at(reckoner, state)?.reduced(reckoner)?;
        let graph = &*reckoner.graph;
        let is_same = |point: &mut Point| {
            is_characteristic(graph, point, &self.linear, |point, s| characteristic(graph, point, &linear, s))
        };
        (holds(points, is_same) && is_null(&reckoner.part(&linear.stiffness, Id::ONE))).then_some(())?;

        let finding = reckoner.stability(&linear, self.work, found.free.len()).filter(|finding| {
            let (graph, positive) = (&*reckoner.graph, [&reckoner.facts[..], &finding.conditions].concat());
            let has_grounds = |point: &mut Point| finding.grounds.iter().all(|&id| point.get(graph, id).is_positive());
            holds(&mut self.symbols.points(graph, state, &positive), has_grounds)
        });
        // It was found within the bounds, and need not hold on them.
        let edges = found.bounds.iter().filter(|bound| !bound.is_strict).map(|bound| bound.value);
        found.stability = finding.map(|finding| (finding.stability, edges.chain(finding.conditions).collect()));
        matches!(found.stability, Some((Stability::Stable | Stability::Neutral, _))).then_some(())?;

        let gyroscopic = reckoner.part(&linear.damping, Id::ONE);
        found.is_damped = !is_null(&reckoner.part(&linear.damping, Id::MINUS_ONE));
        linear.damping = gyroscopic;
        let squares = reckoner.squares(&linear, &mut points[0])?;
        let graph = &*reckoner.graph;
        let product = |point: &mut Point, s: &_| {
            let factors: Vec<_> =
                squares.iter().map(|&square| point.get(graph, square).plus(&Number::times(s, s))).collect();
            factors.iter().fold(point.constant(1.0), |product, factor| product.times(factor))
        };
        found.squares =
            holds(points, |point| is_characteristic(graph, point, &linear, product)).then(|| squares.clone())?;
        Some(())
    }
}
