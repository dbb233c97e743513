//! A mechanism that is given by its Hamiltonian.
//!
//! Where H is quadratic in the momenta, they are linear in the velocities, and the Legendre transform is a Lagrangian like
//! any other. Elsewhere the momenta need have no formula, so they are *carried*: they are the last first-order states,
//! with Hamilton's ṗ as their rates, and q̇ = ∂H/∂p *ties* the velocities to them.

use super::builder::{Builder, reject};
use super::{Mechanism, Role, StartItem, generalized};
use crate::algebra::{Ball, Bounds, Factors, Fun, Id, Node, Number, Simplifier, Sparse, Symbol, Uses, Values};
use crate::limits;
use crate::source::{Result, exceed};
use lagrange_tape::{Level, Momenta, Random, StartKind};

/// The budget and the longest result of Cramer's rule, for a matrix that needs pivoting.
const TERMS: usize = 100_000;
const LONGEST: usize = 2_000;

#[derive(Clone)]
pub struct Hamiltonian {
    /// In [`Symbol::Momentum`], as are the `velocities`.
    pub value: Id,
    /// ∂H/∂p
    pub velocities: Vec<Id>,
    /// As functions of the state.
    pub momenta: Vec<Id>,
    pub kind: Momenta,
}

fn momentum_column(symbol: Symbol) -> Option<usize> {
    if let Symbol::Momentum(i) = symbol { Some(i) } else { None }
}

impl Mechanism {
    pub fn kind_of_momenta(&self) -> Momenta {
        self.hamiltonian.as_ref().map_or(Momenta::OfVelocities, |hamiltonian| hamiltonian.kind)
    }

    /// The first-order states that are momenta.
    pub fn carried_momenta(&self) -> &[Id] {
        let carried = self.hamiltonian.as_ref().filter(|hamiltonian| hamiltonian.kind != Momenta::OfVelocities);
        carried.map_or(&[], |hamiltonian| &hamiltonian.momenta)
    }

    pub fn carries_momenta(&self) -> bool {
        !self.carried_momenta().is_empty()
    }

    /// ∂H/∂p as a function of the carried momenta, if there are any.
    pub fn carried_velocities(&mut self) -> Vec<Id> {
        let carried = self.hamiltonian.clone().filter(|_| self.carries_momenta());
        carried.map_or(Vec::new(), |hamiltonian| self.with_momenta(&hamiltonian.velocities, &hamiltonian.momenta))
    }

    /// With those in the place of the velocities.
    pub fn in_carried_momenta(&mut self, id: Id) -> Id {
        let velocities = self.carried_velocities().into_iter().enumerate();
        let values = velocities.map(|(i, value)| (self.graph.symbol(Symbol::Coordinate(i, 1)), value)).collect();
        if self.carries_momenta() { self.graph.substitute(&[id], Uses::VELOCITY, &values)[0] } else { id }
    }

    /// H as a function of the carried momenta, if there are any.
    pub fn carried_hamiltonian(&mut self) -> Option<Id> {
        let carried = self.hamiltonian.clone().filter(|_| self.carries_momenta())?;
        self.with_momenta(&[carried.value], &carried.momenta).pop()
    }

    /// q̇ − ∂H/∂p for each carried momentum.
    pub fn ties(&mut self) -> Vec<Id> {
        let velocities = self.carried_velocities();
        self.velocities_less(&velocities)
    }

    /// The ties, as equations of a start.
    pub fn tying_items(&mut self) -> Vec<StartItem> {
        let (kind, span) = (StartKind::Equation(Level::Velocity), self.span);
        self.ties().into_iter().map(|value| StartItem { kind, momentum: None, span, value }).collect()
    }

    fn velocities_less(&mut self, values: &[Id]) -> Vec<Id> {
        let difference = |(i, &value): (usize, &Id)| {
            let velocity = self.graph.symbol(Symbol::Coordinate(i, 1));
            self.graph.sub(velocity, value)
        };
        values.iter().enumerate().map(difference).collect()
    }

    fn with_momenta(&mut self, roots: &[Id], values: &[Id]) -> Vec<Id> {
        let symbols = (0..values.len()).map(|i| self.graph.symbol(Symbol::Momentum(i)));
        let values = symbols.zip(values.iter().copied()).collect();
        self.graph.substitute(roots, Uses::MOMENTUM, &values)
    }

    /// Where the momenta are carried, the equations are in accelerations. This multiplies each row by the mass matrix.
    pub fn as_forces(&mut self, rows: Vec<Id>) -> Option<Vec<Id>> {
        let Some(carried) = self.hamiltonian.clone().filter(|_| self.carries_momenta()) else { return Some(rows) };
        let curvature = self.graph.jacobian(&carried.velocities, Uses::MOMENTUM, momentum_column, limits::NODES)?;
        let forces: Option<Vec<Vec<Id>>> = rows.chunks(self.size()).map(|row| self.solve(&curvature, row)).collect();
        Some(self.with_momenta(&forces?.concat(), &carried.momenta))
    }

    /// The solution of a symmetric system, unless that is singular everywhere or too large.
    pub fn solve(&mut self, matrix: &[Sparse], right: &[Id]) -> Option<Vec<Id>> {
        let factors = Factors::new(&mut self.graph, matrix, &[], &[], limits::NODES)?;
        let health = factors.health(&mut self.graph);
        if self.is_ever_clear_of_zero(health) {
            return Some(factors.solve(&mut self.graph, right.into()));
        }
        Simplifier { graph: &mut self.graph, positive: Vec::new(), budget: TERMS }.solve(matrix, right, LONGEST)
    }

    /// Tries small and large states, as a formula may be defined for only one of them.
    fn is_ever_clear_of_zero(&self, id: Id) -> bool {
        let shapes = (0..self.functions.len())
            .flat_map(|function| (0..Values::<f64>::COEFFICIENTS).map(move |k| Symbol::SampleCoefficient(function, k)));
        let (symbols, mut random) = (self.graph.symbols(&[id]).into_iter().chain(shapes), Random::new(1));
        [0.1, 10.0, -0.1, -10.0, 1.0, 1.0].into_iter().any(|size| {
            let valued = |symbol: Symbol| {
                let size = if matches!(symbol, Symbol::Parameter(_)) { 1.0 } else { size };
                (symbol, Ball::from_f64(size * random.between(0.5, 2.0), 128))
            };
            Values::new(128, symbols.clone().map(valued)).get(&self.graph, id).is_clear_of_zero()
        })
    }

    /// The conditions of the kinks and jumps in the roots.
    fn kinks_in(&self, roots: &[Id], counts: impl Fn(Node) -> bool) -> Vec<Id> {
        let nodes = self.graph.reach(roots, |id| self.graph.uses(id, Uses::KINK)).into_iter();
        nodes.map(|id| self.graph.node(id)).filter(|&node| counts(node)).filter_map(Node::switch).collect()
    }
}

impl Builder {
    /// Notes the Hamiltonian, and gives its Legendre transform.
    pub(super) fn legendre(&mut self, value: Id) -> Result<Id> {
        self.check(Role::Energy, &[value])?;
        let (n, span) = (self.size(), self.span());
        let graph = self.graph();
        let slopes = graph.backward(&[(value, Id::ONE)], Uses::MOMENTUM, |_| false);
        let slope = |i: usize| slopes.get(&graph.symbol(Symbol::Momentum(i))).copied().unwrap_or(Id::ZERO);
        let velocities: Vec<Id> = (0..n).map(slope).collect();
        if velocities.iter().any(|&velocity| graph.uses(velocity, Uses::INPUT | Uses::FIRST_ORDER)) {
            reject!(
                self,
                "a velocity depends on an input or a first-order state here, whose rate would be needed; these may stand only in terms without momenta"
            );
        }
        let Some(curvature) = graph.jacobian(&velocities, Uses::MOMENTUM, momentum_column, limits::NODES) else {
            exceed!(span, "the equations pass the limit of {} parts", limits::NODES)
        };
        let mut hamiltonian = Hamiltonian { value, velocities, momenta: Vec::new(), kind: Momenta::OfVelocities };
        let lagrangian = match self.solved(&mut hamiltonian, &curvature) {
            Some(lagrangian) => lagrangian,
            None => self.carried(&mut hamiltonian, &curvature)?,
        };
        self.mechanism.hamiltonian = Some(hamiltonian);
        Ok(lagrangian)
    }

    /// ½ p·(q̇ − b) − H₀, for H = ½ pᵀW p + b·p + H₀ with a regular W.
    fn solved(&mut self, hamiltonian: &mut Hamiltonian, curvature: &[Sparse]) -> Option<Id> {
        let mechanism = &mut self.mechanism;
        let kinks = mechanism.kinks_in(&[hamiltonian.value], |_| true);
        if curvature.iter().flat_map(Sparse::values).chain(&kinks).any(|&id| mechanism.graph.uses(id, Uses::MOMENTUM)) {
            return None;
        }
        let zeros = vec![Id::ZERO; mechanism.size()];
        let offsets = mechanism.with_momenta(&hamiltonian.velocities, &zeros);
        let rest = mechanism.with_momenta(&[hamiltonian.value], &zeros)[0];
        let relative = mechanism.velocities_less(&offsets);
        hamiltonian.momenta = mechanism.solve(curvature, &relative)?;
        let graph = &mut mechanism.graph;
        let twice = graph.dot(&hamiltonian.momenta, &relative);
        let kinetic = graph.mul(Id::HALF, twice);
        Some(graph.sub(kinetic, rest))
    }

    /// p·q̇ − H, with a state for each momentum.
    fn carried(&mut self, hamiltonian: &mut Hamiltonian, curvature: &[Sparse]) -> Result<Id> {
        let names: Vec<String> = self.coordinates.iter().map(|name| format!("p_{name}")).collect();
        hamiltonian.momenta = names.iter().map(|name| self.state(name)).collect::<Result<_>>()?;
        let mechanism = &mut self.mechanism;
        let zeros = vec![Id::ZERO; names.len()];
        let may_jump = |node: Node| !matches!(node, Node::Apply(Fun::Abs, _));
        hamiltonian.kind = match mechanism.solve(curvature, &zeros) {
            None => Momenta::Undetermined,
            Some(_) if mechanism.kinks_in(&hamiltonian.velocities, may_jump).is_empty() => Momenta::Carried,
            Some(_) => Momenta::Kinked,
        };
        let (value, velocities) =
            (mechanism.with_momenta(&[hamiltonian.value], &hamiltonian.momenta)[0], mechanism.velocities_less(&zeros));
        let action = mechanism.graph.dot(&hamiltonian.momenta, &velocities);
        Ok(mechanism.graph.sub(action, value))
    }

    /// Gives each carried momentum its rate, −∂H/∂q and the forces, once those are all known.
    pub fn drive_momenta(&mut self) -> Result<()> {
        if !self.carries_momenta() {
            return Ok(());
        }
        let (n, first) = (self.size(), self.states.len() - self.size());
        let Mechanism { graph, forces, dissipation, lagrangian, .. } = &mut self.mechanism;
        let (own, applied) =
            (graph.gradient(&[(*lagrangian, Id::ONE)], 0, n), generalized(graph, forces, dissipation, n));
        for i in 0..n {
            let rate = self.graph().add(own[i], applied[i]);
            self.rate(first + i, rate)?;
        }
        Ok(())
    }

    /// For what a [`Mechanism`] works out on its own graph.
    pub fn with_mechanism<T>(&mut self, work: impl FnOnce(&mut Mechanism) -> T) -> T {
        work(&mut self.mechanism)
    }
}
