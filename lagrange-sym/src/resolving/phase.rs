//! Derivatives in phase space, and Poisson brackets.
//!
//! No Legendre transform is carried out for them. What has no formula in the variables that are held is differentiated
//! implicitly: the velocities of a Lagrangian by the mass matrix, and carried momenta by ∂²H/∂p².

use super::momenta::{Held, Role};
use super::resolver::Resolver;
use super::value::Value;
use crate::algebra::{Graph, Id, Sparse, Symbol, Uses};
use crate::limits;
use crate::source::{Diagnostic, Result, Span, refuse};
use rustc_hash::FxHashMap;

impl Resolver {
    fn coordinate_symbols(&mut self, order: u8) -> Vec<Id> {
        (0..self.builder.size()).map(|i| self.graph().symbol(Symbol::Coordinate(i, order))).collect()
    }

    /// The partial derivative of an expression that is in the variables to be held.
    pub(super) fn held_slope(&mut self, id: Id, by: Symbol, span: Span) -> Result<Id> {
        let mut seeds: FxHashMap<Id, Id> = FxHashMap::default();
        for (symbol, held) in self.held_in(id) {
            match held.role {
                Role::Hamiltonian => seeds.insert(symbol, self.slope_of_hamiltonian(by, span)?),
                Role::OfMomenta => seeds.insert(symbol, self.slope_at_fixed_momenta(held.value, by, span)?),
                Role::Momentum(_) | Role::Conserved(_) => continue,
            };
        }
        if self.has_carried_momenta(id) {
            let slopes = self.implicit_slopes(by, span)?;
            seeds.extend(self.builder.carried_momenta().iter().copied().zip(slopes));
        }
        if seeds.is_empty() {
            return Ok(self.graph().partial(id, by));
        }
        seeds.insert(self.graph().symbol(by), Id::ONE);
        Ok(along(self.graph(), id, &seeds))
    }

    /// ∂H/∂p = q̇, and by anything else ∂H = −∂L.
    fn slope_of_hamiltonian(&mut self, by: Symbol, span: Span) -> Result<Id> {
        // Neither holds unless the mass matrix is regular.
        self.implicit_slopes(Symbol::Time, span)?;
        let lagrangian = self.builder.lagrangian;
        let value = match self.conjugate_coordinate(by) {
            Some(i) => self.graph().symbol(Symbol::Coordinate(i, 1)),
            None => {
                let slope = self.graph().partial(lagrangian, by);
                self.graph().neg(slope)
            }
        };
        Ok(self.of_momenta(value))
    }

    fn slope_at_fixed_momenta(&mut self, value: Id, by: Symbol, span: Span) -> Result<Id> {
        let slopes = self.implicit_slopes(by, span)?;
        let mut seeds: FxHashMap<Id, Id> = self.coordinate_symbols(1).into_iter().zip(slopes).collect();
        seeds.insert(self.graph().symbol(by), Id::ONE);
        let slope = along(self.graph(), value, &seeds);
        Ok(self.of_momenta(slope))
    }

    /// How the velocities of a Lagrangian change at fixed momenta, or carried momenta at fixed velocities.
    fn implicit_slopes(&mut self, by: Symbol, span: Span) -> Result<Vec<Id>> {
        if let Some(known) = self.names.momenta.slopes.get(&by) {
            return Ok(known.clone());
        }
        let is_carried = self.builder.carries_momenta();
        let (fixed, unknowns, own) = if is_carried {
            let own = if let Symbol::Coordinate(i, 1) = by { Some(i) } else { None };
            let velocities = self.builder.with_mechanism(|mechanism| mechanism.carried_velocities());
            (velocities, self.builder.carried_momenta().to_vec(), own)
        } else {
            (self.all_momenta(), self.coordinate_symbols(1), self.conjugate_coordinate(by))
        };
        let graph = self.graph();
        let change = |(i, &function): (usize, &Id)| {
            let slope = graph.partial(function, by);
            graph.sub(if own == Some(i) { Id::ONE } else { Id::ZERO }, slope)
        };
        let right: Vec<Id> = fixed.iter().enumerate().map(change).collect();
        let columns: FxHashMap<Symbol, usize> =
            unknowns.iter().filter_map(|&id| graph.as_symbol(id)).zip(0..).collect();
        let within = if is_carried { Uses::FIRST_ORDER } else { Uses::VELOCITY };
        let matrix: Option<Vec<Sparse>> = graph.jacobian(&fixed, within, |by| columns.get(&by).copied(), limits::NODES);
        self.spend(matrix.iter().flatten().map(Sparse::len).sum(), span)?;
        let solved =
            matrix.and_then(|matrix| self.builder.with_mechanism(|mechanism| mechanism.solve(&matrix, &right)));
        let cause = if is_carried {
            "this derivative holds the velocities fixed, but they do not determine the momenta in this model"
        } else {
            "this derivative holds the momenta fixed, but they do not determine the velocities in this model"
        };
        let slopes = solved.ok_or_else(|| Diagnostic::at(span, cause))?;
        self.names.momenta.slopes.insert(by, slopes.clone());
        Ok(slopes)
    }

    /// As a function of the coordinates and the canonical momenta alone.
    pub(super) fn in_phase_space(&mut self, id: Id, span: Span) -> Result<Id> {
        let mut id = self.written_out(id, |this, symbol, held| match held.role {
            Role::Momentum(i) => this.names.momenta.canonical.get(&i) != Some(&symbol),
            Role::Conserved(_) => true,
            Role::Hamiltonian | Role::OfMomenta => false,
        });
        let n = self.builder.size();
        let mut values: FxHashMap<Id, Id> = FxHashMap::default();
        if let Some(hamiltonian) = self.builder.hamiltonian.clone() {
            let momenta: Vec<Id> = (0..n).map(|i| self.momentum_symbol(i)).collect();
            values.extend(self.coordinate_symbols(1).into_iter().zip(hamiltonian.velocities));
            values.extend(self.builder.carried_momenta().iter().copied().zip(momenta));
        } else {
            for symbol in self.builder.graph.symbols(&[id]) {
                if let Symbol::Coordinate(_, 1) = symbol {
                    let velocity = self.graph().symbol(symbol);
                    values.insert(velocity, self.of_momenta(velocity));
                }
            }
        }
        if self.builder.graph.uses(id, Uses::FORCE) {
            id = self.by_hamiltons_equations(id, span)?;
        }
        Ok(self.graph().substitute(&[id], Uses::STATE, &values)[0])
    }

    /// With a formula for a Lagrangian's H and its kin, which exists where the momenta are linear in the velocities.
    pub(super) fn explicit(&mut self, id: Id, span: Span) -> Result<Id> {
        let mut implicit = self.held_in(id);
        implicit.retain(|(_, held)| matches!(held.role, Role::Hamiltonian | Role::OfMomenta));
        if implicit.is_empty() && !self.has_carried_momenta(id) {
            return Ok(id);
        }
        let (velocities, mut formulas) = (self.coordinate_symbols(1), vec![Id::ZERO; self.builder.size()]);
        let (momenta, at_rest) = (self.all_momenta(), velocities.iter().map(|&id| (id, Id::ZERO)).collect());
        for (i, offset) in self.graph().substitute(&momenta, Uses::VELOCITY, &at_rest).into_iter().enumerate() {
            let momentum = self.momentum_symbol(i);
            let (column, graph) = (self.implicit_slopes(self.symbol_of(momentum), span)?, self.graph());
            if implicit.is_empty() || column.iter().any(|&entry| graph.uses(entry, Uses::VELOCITY)) {
                refuse!(span, "this has no formula in which to put a value; claim it under `given {{ … }}`");
            }
            let kinetic = graph.sub(momentum, offset);
            formulas.iter_mut().zip(column).for_each(|(sum, entry)| *sum = graph.add_product(*sum, entry, kinetic));
        }
        let (formulas, graph) = (velocities.into_iter().zip(formulas).collect(), self.graph());
        let formula =
            |(symbol, held): (Id, Held)| (symbol, graph.substitute(&[held.value], Uses::VELOCITY, &formulas)[0]);
        let formulas = implicit.into_iter().map(formula).collect();
        Ok(self.graph().substitute(&[id], Uses::MOMENTUM, &formulas)[0])
    }

    fn symbol_of(&self, momentum: Id) -> Symbol {
        self.builder.graph.as_symbol(momentum).expect("a canonical momentum is a symbol")
    }

    /// Without accelerations and rates of momenta, where H alone gives them.
    fn by_hamiltons_equations(&mut self, mut id: Id, span: Span) -> Result<Id> {
        let builder = &self.builder;
        let is_free = builder.forces.is_empty() && builder.dissipation.is_empty() && builder.constraints.is_empty();
        let is_free = is_free && builder.frictions.is_empty();
        if let Some(hamiltonian) = builder.hamiltonian.clone().filter(|_| is_free) {
            let (n, mut flow, mut values) = (builder.size(), FxHashMap::default(), FxHashMap::default());
            let slopes = self.graph().gradient(&[(hamiltonian.value, Id::MINUS_ONE)], 0, n);
            let momenta: Vec<Id> = (0..n).map(|i| self.momentum_symbol(i)).collect();
            flow.extend(momenta.into_iter().zip(slopes.iter().copied()));
            flow.extend(self.coordinate_symbols(0).into_iter().zip(hamiltonian.velocities.iter().copied()));
            flow.insert(self.graph().symbol(Symbol::Time), Id::ONE);
            for (acceleration, velocity) in self.coordinate_symbols(2).into_iter().zip(hamiltonian.velocities) {
                values.insert(acceleration, along(self.graph(), velocity, &flow));
            }
            for (momentum, slope) in self.builder.carried_momenta().to_vec().into_iter().zip(slopes) {
                values.insert(self.graph().rate(momentum), slope);
            }
            id = self.graph().substitute(&[id], Uses::FORCE, &values)[0];
        }
        if self.builder.graph.uses(id, Uses::FORCE) {
            refuse!(
                span,
                "this needs a function of coordinates, velocities and momenta, but is given an acceleration, a multiplier or the rate of a momentum"
            );
        }
        Ok(id)
    }

    /// Σ ∂A/∂q ∂B/∂p − ∂A/∂p ∂B/∂q. One of the two may be a vector.
    pub(super) fn poisson(&mut self, first: &Value, second: &Value, span: Span) -> Result<Value> {
        if self.builder.energies.is_none() && self.names.momenta.canonical.is_empty() {
            refuse!(span, "a Poisson bracket needs the momenta, so the equations of motion cannot be built from one");
        }
        match (first, second) {
            (_, Value::Scalar(b)) => first.try_map(|a| self.bracket(a, *b, span)),
            _ => {
                let a = first.scalar(span)?;
                second.try_map(|b| self.bracket(a, b, span))
            }
        }
    }

    fn bracket(&mut self, a: Id, b: Id, span: Span) -> Result<Id> {
        let (a, b) = (self.in_phase_space(a, span)?, self.in_phase_space(b, span)?);
        let (size, mut total) = (self.builder.graph.reach(&[a, b], |_| true).len(), Id::ZERO);
        for i in 0..self.builder.size() {
            let momentum = self.momentum_symbol(i);
            let (q, p) = (Symbol::Coordinate(i, 0), self.symbol_of(momentum));
            for (first, second, sign) in [(q, p, Id::ONE), (p, q, Id::MINUS_ONE)] {
                let of_a = self.held_slope(a, first, span)?;
                if of_a != Id::ZERO {
                    let (of_b, signed) = (self.held_slope(b, second, span)?, self.graph().mul(sign, of_a));
                    total = self.graph().add_product(total, signed, of_b);
                }
            }
            self.spend(size / 4, span)?;
        }
        Ok(total)
    }
}

/// The derivative in the direction in which these symbols have these slopes.
fn along(graph: &mut Graph, id: Id, seeds: &FxHashMap<Id, Id>) -> Id {
    let seed = |graph: &mut Graph, symbol: Symbol| seeds.get(&graph.symbol(symbol)).copied().unwrap_or(Id::ZERO);
    graph.forward(&[id], Uses::ANYTHING, &mut FxHashMap::default(), seed)[0]
}
