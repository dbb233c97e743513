//! Momenta stay symbols while an expression is worked out, so that a partial derivative can hold them fixed. So do
//! conserved names, and the Hamiltonian of a Lagrangian.
//!
//! A momentum is an undeclared `p_x`, `p` or `p1`, a `let` named `p_x`, or a `let` that comes to ∂L/∂ẋ and whose name
//! begins with p.

use super::names::{Key, Meaning};
use super::resolver::{Attempt, Resolver};
use super::value::Value;
use crate::algebra::{Graph, Id, Symbol, Uses, Values};
use crate::builtin::{Energy, Name};
use crate::mechanism::Mechanism;
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::conjugates::{by_full_name, by_short_name};
use lagrange_tape::Random;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Of this coordinate.
    Momentum(usize),
    /// With the coordinate whose momentum it is, if there is one.
    Conserved(Option<usize>),
    /// That of a Lagrangian.
    Hamiltonian,
    /// Any other function of coordinates and momenta that is known only in velocities.
    OfMomenta,
}

impl Role {
    pub fn coordinate(self) -> Option<usize> {
        match self {
            Role::Momentum(i) | Role::Conserved(Some(i)) => Some(i),
            _ => None,
        }
    }
}

/// What a [`Symbol::Momentum`] stands for while a model is resolved.
#[derive(Clone)]
pub struct Held {
    pub name: String,
    pub role: Role,
    /// As a function of the state.
    pub value: Id,
}

#[derive(Clone, Default)]
pub struct Momenta {
    /// [`Symbol::Momentum`] indexes this list. In a model that gives H, it begins with the momenta in their order.
    held: Vec<Held>,
    /// The `let`s that were compared with the momenta.
    tried: FxHashSet<String>,
    /// The symbols of ∂L/∂q̇, by coordinate.
    pub(super) canonical: FxHashMap<usize, Id>,
    hamiltonian: Option<Id>,
    /// The symbols with [`Role::OfMomenta`], by value.
    functions: FxHashMap<Id, Id>,
    /// The implicit derivatives that were needed so far.
    pub(super) slopes: FxHashMap<Symbol, Vec<Id>>,
    sample: Option<Sample>,
    /// Whether some derivative is by a momentum.
    pub(super) is_hamiltonian: bool,
    /// The first derivative of a lone momentum that would be 0 if momenta were variables.
    pub(super) doubt: Option<Diagnostic>,
}

/// All the momenta at one point, by which a `let` is known for one of them.
#[derive(Clone)]
struct Sample {
    point: Values<f64>,
    momenta: Vec<f64>,
}

impl Sample {
    fn of(mechanism: &Mechanism) -> Sample {
        // On a copy, since the order of a graph's nodes shows in what is printed and compiled.
        let mut graph = mechanism.graph.clone();
        let momenta = graph.gradient(&[(mechanism.lagrangian, Id::ONE)], 1, mechanism.size());
        let shapes = (0..mechanism.functions.len())
            .flat_map(|function| (0..Values::<f64>::COEFFICIENTS).map(move |k| Symbol::SampleCoefficient(function, k)));
        let mut random = Random::new(1);
        // Speeds stay below any parameter that may be their limit.
        let valued = |symbol: Symbol| match symbol {
            Symbol::Coordinate(_, 1) => (symbol, random.between(0.05, 0.2)),
            Symbol::Parameter(_) => (symbol, random.between(1.0, 2.0)),
            _ => (symbol, random.between(0.3, 0.6)),
        };
        let point = Values::new(53, graph.symbols(&[mechanism.lagrangian]).into_iter().chain(shapes).map(valued));
        let mut on_copy = point.clone();
        Sample { momenta: momenta.into_iter().map(|momentum| on_copy.get(&graph, momentum)).collect(), point }
    }

    /// The coordinate whose momentum this is.
    fn coordinate(&mut self, graph: &Graph, id: Id) -> Option<usize> {
        let value = self.point.get(graph, id);
        self.momenta.iter().position(|momentum| (momentum - value).abs() < 1e-11 * momentum.abs())
    }
}

impl Momenta {
    /// The error for a model that reads momenta both as variables and as functions of the velocities.
    pub fn conflict(&self) -> Option<Diagnostic> {
        self.doubt.clone().filter(|_| self.is_hamiltonian)
    }
}

impl Resolver {
    /// A new symbol.
    pub(super) fn hold(&mut self, name: &str, role: Role, value: Id) -> Id {
        let place = self.names.momenta.held.len();
        self.names.momenta.held.push(Held { name: name.into(), role, value });
        self.graph().symbol(Symbol::Momentum(place))
    }

    pub(super) fn held_at(&self, place: usize) -> Held {
        self.names.momenta.held[place].clone()
    }

    /// Gives each coordinate a momentum, before the Hamiltonian tells its value.
    pub(super) fn begin_momenta(&mut self) {
        for i in 0..self.builder.size() {
            let stand_in = self.graph().symbol(Symbol::Coordinate(i, 1));
            self.add_canonical(i, stand_in);
        }
    }

    pub(super) fn set_momenta(&mut self) {
        let values = self.builder.hamiltonian.iter().flat_map(|hamiltonian| &hamiltonian.momenta);
        self.names.momenta.held.iter_mut().zip(values).for_each(|(held, &value)| held.value = value);
    }

    fn add_canonical(&mut self, coordinate: usize, value: Id) -> Id {
        let name = format!("p_{}", self.builder.coordinates[coordinate]);
        let symbol = self.hold(&name, Role::Momentum(coordinate), value);
        self.names.momenta.canonical.insert(coordinate, symbol);
        symbol
    }

    pub(super) fn momentum_symbol(&mut self, coordinate: usize) -> Id {
        if let Some(&symbol) = self.names.momenta.canonical.get(&coordinate) {
            return symbol;
        }
        let lagrangian = self.builder.lagrangian;
        let value = self.graph().partial(lagrangian, Symbol::Coordinate(coordinate, 1));
        self.add_canonical(coordinate, value)
    }

    /// As functions of the state.
    pub(super) fn all_momenta(&mut self) -> Vec<Id> {
        let (n, lagrangian) = (self.builder.size(), self.builder.lagrangian);
        match &self.builder.hamiltonian {
            Some(hamiltonian) => hamiltonian.momenta.clone(),
            None => self.graph().gradient(&[(lagrangian, Id::ONE)], 1, n),
        }
    }

    /// An undeclared momentum or `H`. In a model with L, `p` and `H` may be parameters until the claims begin.
    pub fn canonical_name(&mut self, name: &str, span: Span) -> Attempt<Option<Value>> {
        let is_given = self.names.gives(Energy::Hamiltonian);
        let is_early = if is_given { self.names.momenta.canonical.is_empty() } else { self.multipliers.is_none() };
        if is_early {
            return Ok(None);
        }
        let is_free = is_given || !self.infers_parameters || self.builder.has_begun_claims();
        if is_free && name == Name::H.text() {
            return self.energy(Name::H, span).map(Some);
        }
        let coordinates = &self.builder.coordinates;
        let coordinate =
            by_full_name(name, coordinates).or_else(|| by_short_name(name, coordinates).filter(|_| is_free));
        let Some(coordinate) = coordinate else { return Ok(None) };
        if !is_given {
            // A mistake in the Lagrangian is that of its momenta too.
            self.energy(Name::L, span)?;
        }
        Ok(Some(Value::Scalar(self.momentum_symbol(coordinate))))
    }

    /// Σ p q̇ − L
    pub(super) fn hamiltonian_of_lagrangian(&mut self, span: Span) -> Attempt<Id> {
        if let Some(symbol) = self.names.momenta.hamiltonian {
            return Ok(symbol);
        }
        let (lagrangian, n) = (self.energy(Name::L, span)?.scalar(span)?, self.builder.size());
        let graph = self.graph();
        let momenta = graph.gradient(&[(lagrangian, Id::ONE)], 1, n);
        let velocities: Vec<Id> = (0..n).map(|i| graph.symbol(Symbol::Coordinate(i, 1))).collect();
        let action = graph.dot(&velocities, &momenta);
        let value = graph.sub(action, lagrangian);
        let symbol = self.hold(Name::H.text(), Role::Hamiltonian, value);
        Ok(*self.names.momenta.hamiltonian.insert(symbol))
    }

    /// An expression in velocities, taken as a function of the momenta.
    pub(super) fn of_momenta(&mut self, value: Id) -> Id {
        if !self.builder.graph.uses(value, Uses::VELOCITY) {
            return value;
        }
        let known = self.names.momenta.functions.get(&value).copied();
        let symbol = known.unwrap_or_else(|| self.hold(Name::H.text(), Role::OfMomenta, value));
        *self.names.momenta.functions.entry(value).or_insert(symbol)
    }

    /// The coordinate whose momentum has this value.
    pub(super) fn coordinate_with_momentum(&mut self, value: Id) -> Option<usize> {
        let sample = self.names.momenta.sample.get_or_insert_with(|| Sample::of(&self.builder));
        sample.coordinate(&self.builder.graph, value)
    }

    /// The coordinate whose momentum this symbol is.
    pub(super) fn conjugate_coordinate(&self, symbol: Symbol) -> Option<usize> {
        let Symbol::Momentum(place) = symbol else { return None };
        self.names.momenta.held[place].role.coordinate()
    }

    pub(super) fn coordinate_of_momentum(&self, id: Id) -> Option<usize> {
        self.conjugate_coordinate(self.builder.graph.as_symbol(id)?)
    }

    /// The value of a `let`, or from now on its symbol if it is a momentum or conserved.
    pub fn as_held(&mut self, name: &str, value: Value, span: Span) -> Result<Value> {
        let held = if self.names.conserved.contains(name) {
            let held = self.as_conserved(name, &value, span)?;
            self.names.conserved.remove(name);
            held
        } else {
            let Some(symbol) = self.as_momentum(name, &value) else { return Ok(value) };
            Value::Scalar(symbol)
        };
        self.names.define(Key::Name(name.into()), Meaning::Known(held.clone()));
        Ok(held)
    }

    fn as_momentum(&mut self, name: &str, value: &Value) -> Option<Id> {
        let (&Value::Scalar(id), graph) = (value, &self.builder.graph) else { return None };
        let is_candidate = name.starts_with(['p', 'P'])
            && graph.uses(id, Uses::VELOCITY)
            && !graph.uses(id, Uses::UNSOLVED | Uses::MOMENTUM)
            && graph.as_symbol(id).is_none();
        if !is_candidate || self.multipliers.is_none() || !self.names.momenta.tried.insert(name.into()) {
            return None;
        }
        let coordinate = by_full_name(name, &self.builder.coordinates).or_else(|| self.coordinate_with_momentum(id))?;
        Some(self.hold(name, Role::Momentum(coordinate), id))
    }

    /// Its symbols that are still to be written out.
    pub(super) fn held_in(&self, id: Id) -> Vec<(Id, Held)> {
        let graph = &self.builder.graph;
        let held = |id: Id| match graph.as_symbol(id)? {
            Symbol::Momentum(place) => Some((id, self.held_at(place))),
            _ => None,
        };
        graph.reach(&[id], |id| graph.uses(id, Uses::MOMENTUM)).into_iter().filter_map(held).collect()
    }

    /// The expression with some of those symbols written out.
    pub(super) fn written_out(&mut self, id: Id, is_chosen: impl Fn(&Resolver, Id, &Held) -> bool) -> Id {
        let chosen = self.held_in(id).into_iter().filter(|(symbol, held)| is_chosen(self, *symbol, held));
        let values = chosen.map(|(symbol, held)| (symbol, held.value)).collect();
        self.graph().substitute(&[id], Uses::MOMENTUM, &values)[0]
    }

    /// The expression as a function of the state.
    pub fn in_velocities(&mut self, id: Id) -> Id {
        self.written_out(id, |_, _, _| true)
    }

    pub fn all_in_velocities(&mut self, value: Value) -> Value {
        let has_momenta = value.components().into_iter().any(|part| self.builder.graph.uses(part, Uses::MOMENTUM));
        if has_momenta { value.map(|part| self.in_velocities(part)) } else { value }
    }

    /// Carried momenta that are written out are functions of the velocities, as in L.
    pub(super) fn has_carried_momenta(&self, id: Id) -> bool {
        let (graph, carried) = (&self.builder.graph, self.builder.carried_momenta());
        let is_carried = |id: &Id| carried.binary_search(id).is_ok();
        !carried.is_empty() && graph.reach(&[id], |id| graph.uses(id, Uses::FIRST_ORDER)).iter().any(is_carried)
    }

    /// Whether it has a velocity or a higher derivative outside its momenta.
    pub(super) fn has_velocities(&self, id: Id) -> bool {
        let symbols = self.builder.graph.symbols(&[id]);
        symbols.iter().any(|symbol| matches!(symbol, Symbol::Coordinate(_, 1..) | Symbol::Multiplier(..)))
            || self.has_carried_momenta(id)
            || self.builder.carries_momenta() && self.builder.graph.uses(id, Uses::RATE)
    }
}
