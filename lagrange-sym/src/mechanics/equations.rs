//! The equations of motion, on the graph.

use super::inertia::{Inertia, inertial_forces};
use crate::algebra::{Factors, Graph, Id, Node, Sparse, Symbol, Uses};
use crate::limits;
use crate::mechanism::{Constraint, Mechanism, generalized};
use crate::resolving::{Reading, Settings, resolve_with};
use crate::source::{Result, Sources, Span, exceed, refuse};
use crate::syntax::{self, Origin, Syntax};
use lagrange_tape::{Place, Row};
use rustc_hash::FxHashMap;

/// A mechanism with its equations M q̈ = f + Aᵀλ and A q̈ + bias = 0, where M = ∂momenta/∂q̇ and A = ∂rates/∂q̇.
#[derive(Clone)]
pub struct Equations {
    pub mechanism: Mechanism,
    pub reading: Reading,
    /// Where the momenta are carried, these are the velocities: M is then 1, and f the rate of ∂H/∂p.
    pub momenta: Vec<Id>,
    /// f, with friction as slipping. It may depend on the multipliers.
    pub forcing: Vec<Id>,
    /// Each constraint as a condition on velocities.
    pub constraint_rates: Vec<Id>,
    /// The rows of A.
    pub gradients: Vec<Sparse>,
    pub biases: Vec<Id>,
}

fn velocity_column(symbol: Symbol) -> Option<usize> {
    if let Symbol::Coordinate(i, 1) = symbol { Some(i) } else { None }
}

impl Equations {
    /// Reads and derives a model. Its texts are added to `sources`, which an error's span points into.
    pub fn read(origin: &Origin, settings: &Settings, sources: &mut Sources) -> Result<Equations> {
        Equations::resolve(syntax::read(origin, sources)?, settings, sources)
    }

    /// Derives a model that has been read, with these settings.
    pub fn resolve(syntax: Syntax, settings: &Settings, sources: &mut Sources) -> Result<Equations> {
        let (mechanism, reading) = resolve_with(syntax, settings, sources)?;
        Ok(Equations { reading, ..Equations::new(mechanism)? })
    }

    pub fn new(mechanism: Mechanism) -> Result<Equations> {
        let equations = Equations::derive(mechanism)?;
        match equations.mechanism.frictions[..] {
            [] => equations.limit_coupling()?,
            _ => equations.for_runs()?.limit_coupling()?,
        }
        Ok(equations)
    }

    /// As [`Equations::new`], without the trial of whether the constraints can be compiled.
    pub fn derive(mut mechanism: Mechanism) -> Result<Equations> {
        if mechanism.carries_momenta() {
            return Equations::of_carried_momenta(mechanism);
        }
        let (n, lagrangian, span) = (mechanism.size(), mechanism.lagrangian, mechanism.span);
        let graph = &mut mechanism.graph;
        let momenta = graph.gradient(&[(lagrangian, Id::ONE)], 1, n);
        if momenta.iter().any(|&momentum| graph.uses(momentum, Uses::INPUT)) {
            refuse!(
                span,
                "a momentum depends on an input here, so the input's rate would be needed; write a function of `t` instead"
            );
        }
        if momenta.iter().any(|&momentum| graph.uses(momentum, Uses::FIRST_ORDER)) {
            refuse!(
                span,
                "a momentum depends on a first-order state here, so the state's rate would act as a force; a state may stand only in terms without velocities"
            );
        }
        let Inertia { mut on_positions, on_velocities } = inertial_forces(graph, lagrangian);
        on_positions.extend(&mechanism.forces);
        let (first, second) =
            (generalized(graph, &on_positions, &mechanism.dissipation, n), graph.gradient(&on_velocities, 1, n));
        let forcing = first.into_iter().zip(second).map(|(a, b)| graph.add(a, b)).collect();
        let (forcing, graph) = (mechanism.with_friction(forcing), &mut mechanism.graph);
        let rates: Vec<Id> = mechanism
            .constraints
            .iter()
            .map(|row| if row.holonomic { graph.rate(row.function) } else { row.function })
            .collect();
        let biases = graph.rate_without_accelerations(&rates);
        let Some(gradients) = graph
            .jacobian(&rates, Uses::VELOCITY, velocity_column, limits::NODES)
            .filter(|_| graph.size() <= limits::NODES)
        else {
            exceed!(span, "the equations pass the limit of {} parts", limits::NODES)
        };
        Ok(Equations {
            mechanism,
            reading: Reading::default(),
            momenta,
            forcing,
            constraint_rates: rates,
            gradients,
            biases,
        })
    }

    /// q̈ = d/dt ∂H/∂p, so that q̇ − ∂H/∂p stays at the 0 that it starts with.
    fn of_carried_momenta(mechanism: Mechanism) -> Result<Equations> {
        let (reading, momenta, forcing, constraint_rates, gradients, biases) = Default::default();
        let mut equations = Equations { mechanism, reading, momenta, forcing, constraint_rates, gradients, biases };
        let rates = equations.states(1).into_iter().zip(equations.mechanism.state_rates.clone()).collect();
        let (velocities, graph) = (equations.mechanism.carried_velocities(), equations.graph());
        let changes: Vec<Id> = velocities.into_iter().map(|velocity| graph.rate(velocity)).collect();
        equations.forcing = graph.substitute(&changes, Uses::RATE, &rates);
        equations.momenta = equations.coordinates(1);
        if equations.graph().size() > limits::NODES {
            exceed!(equations.mechanism.span, "the equations pass the limit of {} parts", limits::NODES)
        }
        Ok(equations)
    }

    /// ∂L/∂q̇, also where the momenta are carried.
    pub fn canonical_momenta(&self) -> Vec<Id> {
        if self.mechanism.carries_momenta() { self.mechanism.carried_momenta() } else { &self.momenta }.into()
    }

    /// Constraints that share coordinates are solved together, at a cost of the cube of their number.
    fn limit_coupling(&self) -> Result<()> {
        let Some(last) = self.mechanism.constraints.last() else { return Ok(()) };
        let mut trial = self.working_copy();
        let masks = trial.masks();
        if Factors::of_projection(trial.graph(), self.mechanism.size(), &self.gradients, &masks).is_none() {
            exceed!(
                last.span,
                "so many constraints share coordinates that solving them passes the limit of {} parts",
                limits::NODES
            );
        }
        Ok(())
    }

    /// A copy to make new expressions on. It has no `reading`, which would cost more to copy than most graphs do.
    pub fn working_copy(&self) -> Equations {
        Equations {
            mechanism: self.mechanism.clone(),
            reading: Reading::default(),
            momenta: self.momenta.clone(),
            forcing: self.forcing.clone(),
            constraint_rates: self.constraint_rates.clone(),
            gradients: self.gradients.clone(),
            biases: self.biases.clone(),
        }
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.mechanism.graph
    }

    /// The coordinates, or their derivatives of this order.
    pub fn coordinates(&mut self, order: u8) -> Vec<Id> {
        (0..self.mechanism.size()).map(|i| self.graph().symbol(Symbol::Coordinate(i, order))).collect()
    }

    /// The constraints as the numerics know them.
    pub fn rows(&self, place: impl Fn(Span) -> Place) -> Vec<Row> {
        let velocities = self.mechanism.layout().velocities();
        let described = |(row, gradient): (&Constraint, &Sparse)| Row {
            tied: gradient.keys().flat_map(|&i| [i, velocities.start + i]).collect(),
            name: row.name.clone(),
            place: place(row.span),
            holonomic: row.holonomic,
            one_sided: row.one_sided,
        };
        let count = self.mechanism.constraints.len() - self.mechanism.slip_rows;
        self.mechanism.constraints[..count].iter().zip(&self.gradients).map(described).collect()
    }

    /// The first-order states, or their derivatives of this order.
    pub fn states(&mut self, order: u8) -> Vec<Id> {
        (0..self.mechanism.state_rates.len()).map(|i| self.graph().symbol(Symbol::FirstOrder(i, order))).collect()
    }

    /// The first-order states' rates where the accelerations, and then the multipliers, have these values.
    pub fn state_rates_at(&mut self, solved: &[Id]) -> Vec<Id> {
        if self.mechanism.state_rates.is_empty() {
            return Vec::new();
        }
        let unknowns = [self.coordinates(2), self.multipliers()].concat();
        let values = unknowns.into_iter().zip(solved.iter().copied()).collect();
        self.mechanism.graph.substitute(&self.mechanism.state_rates, Uses::FORCE, &values)
    }

    pub fn multipliers(&mut self) -> Vec<Id> {
        (0..self.constraint_rates.len()).map(|i| self.graph().symbol(Symbol::Multiplier(i, 0))).collect()
    }

    /// For each constraint, the symbol that says whether it is active.
    pub fn masks(&mut self) -> Vec<Id> {
        (0..self.constraint_rates.len()).map(|row| self.graph().symbol(Symbol::Mask(row))).collect()
    }

    /// The rows of M, unless they would take more than this many further nodes.
    pub fn mass_matrix(&mut self, budget: usize) -> Option<Vec<Sparse>> {
        let graph = &mut self.mechanism.graph;
        graph.jacobian(&self.momenta, Uses::VELOCITY, velocity_column, graph.size().saturating_add(budget))
    }

    /// Aᵀλ
    pub fn reactions(&mut self) -> Vec<Id> {
        let seeds: Vec<(Id, Id)> = self.constraint_rates.clone().into_iter().zip(self.multipliers()).collect();
        let n = self.mechanism.size();
        self.graph().gradient(&seeds, 1, n)
    }

    /// The generalized forces, less those of the dissipation and of friction.
    pub fn applied(&mut self) -> Vec<Id> {
        let n = self.mechanism.size();
        let forces = generalized(&mut self.mechanism.graph, &self.mechanism.forces, &self.mechanism.dissipation, n);
        self.mechanism.with_friction(forces)
    }

    /// ∂L/∂q
    pub fn by_coordinates(&mut self) -> Vec<Id> {
        let (n, lagrangian) = (self.mechanism.size(), self.mechanism.lagrangian);
        self.graph().gradient(&[(lagrangian, Id::ONE)], 0, n)
    }

    /// The terms of the roots' time derivatives that have an acceleration.
    pub fn acceleration_terms(&mut self, roots: &[Id]) -> Vec<Id> {
        let seed = |graph: &mut Graph, symbol| {
            velocity_column(symbol).map_or(Id::ZERO, |i| graph.symbol(Symbol::Coordinate(i, 2)))
        };
        self.graph().forward(roots, Uses::VELOCITY, &mut FxHashMap::default(), seed)
    }

    /// M q̈ − f − Aᵀλ, then A q̈ + bias.
    pub fn residuals(&mut self) -> Vec<Id> {
        let mut residuals = self.acceleration_terms(&[self.momenta.clone(), self.constraint_rates.clone()].concat());
        let (reactions, n, graph) = (self.reactions(), self.mechanism.size(), &mut self.mechanism.graph);
        for (i, residual) in residuals.iter_mut().enumerate() {
            *residual = match i.checked_sub(n) {
                Some(row) => graph.add(*residual, self.biases[row]),
                None => {
                    let forces = graph.add(self.forcing[i], reactions[i]);
                    graph.sub(*residual, forces)
                }
            };
        }
        residuals
    }

    /// Each first-order state's derivative, less its rate.
    pub fn state_residuals(&mut self) -> Vec<Id> {
        let sides = self.states(1).into_iter().zip(&self.mechanism.state_rates);
        sides.map(|(derivative, &rate)| self.mechanism.graph.sub(derivative, rate)).collect()
    }

    /// Σ q̇ ∂L/∂q̇ − L
    pub fn energy(&mut self) -> Id {
        if let Some(hamiltonian) = self.mechanism.carried_hamiltonian() {
            return hamiltonian;
        }
        let (velocities, lagrangian, graph) =
            (self.coordinates(1), self.mechanism.lagrangian, &mut self.mechanism.graph);
        let action = graph.dot(&velocities, &self.momenta);
        graph.sub(action, lagrangian)
    }

    /// L without the terms that depend on no entry of the state, which have no part in the motion.
    fn moving_lagrangian(&mut self) -> Id {
        let (lagrangian, graph) = (self.mechanism.lagrangian, self.graph());
        let moves = |graph: &Graph, id: Id| graph.uses(id, Uses::STATE);
        let is_linear = |id: Id| match graph.node(id) {
            Node::Mul(a, b) => moves(graph, a) != moves(graph, b),
            node => matches!(node, Node::Add(..)) && moves(graph, id),
        };
        let mut kept = FxHashMap::default();
        let part = |graph: &Graph, kept: &FxHashMap<Id, Id>, id: Id| {
            if moves(graph, id) { *kept.get(&id).unwrap_or(&id) } else { Id::ZERO }
        };
        for id in graph.reach(&[lagrangian], is_linear) {
            let rest = match graph.node(id) {
                Node::Add(a, b) => graph.add(part(graph, &kept, a), part(graph, &kept, b)),
                Node::Mul(a, b) if moves(graph, a) => graph.mul(part(graph, &kept, a), b),
                Node::Mul(a, b) => graph.mul(a, part(graph, &kept, b)),
                _ => id,
            };
            kept.insert(id, rest);
        }
        part(graph, &kept, lagrangian)
    }

    /// The energy that takes part in the motion, and Σ q̇ ∂L/∂q̇ / 2, which is T for most systems.
    pub fn balance(&mut self) -> [Id; 2] {
        let (velocities, momenta, lagrangian) =
            (self.coordinates(1), self.canonical_momenta(), self.moving_lagrangian());
        let graph = self.graph();
        let action = graph.dot(&velocities, &momenta);
        [graph.sub(action, lagrangian), graph.mul(Id::HALF, action)]
    }

    /// That energy's rate of change: the work of the forces, of moving constraints and of what changes `L` in time.
    pub fn power(&mut self) -> Id {
        let (velocities, multipliers, applied) = (self.coordinates(1), self.multipliers(), self.applied());
        // L is stationary in a carried momentum.
        let own_states = self.mechanism.states.len() - self.mechanism.carried_momenta().len();
        let (lagrangian, graph) = (self.moving_lagrangian(), &mut self.mechanism.graph);
        let at_rest = velocities.iter().map(|&velocity| (velocity, Id::ZERO)).collect();
        let carried = graph.substitute(&self.constraint_rates, Uses::VELOCITY, &at_rest);
        let (work, by_constraints) = (graph.dot(&applied, &velocities), graph.dot(&multipliers, &carried));
        let explicit = graph.partial(lagrangian, Symbol::Time);
        let mut lost = graph.add(by_constraints, explicit);
        for (i, &feedback) in self.mechanism.feedback.iter().enumerate() {
            let (slope, rate) = (graph.partial(lagrangian, Symbol::Input(i, 0)), graph.rate(feedback));
            lost = graph.add_product(lost, slope, rate);
        }
        let slopes = graph.backward(&[(lagrangian, Id::ONE)], Uses::FIRST_ORDER, |_| false);
        for (i, &rate) in self.mechanism.state_rates[..own_states].iter().enumerate() {
            let slope = slopes.get(&graph.symbol(Symbol::FirstOrder(i, 0))).copied().unwrap_or(Id::ZERO);
            lost = graph.add_product(lost, slope, rate);
        }
        graph.sub(work, lost)
    }
}
