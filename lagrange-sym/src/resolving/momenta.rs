//! Momenta stay symbols while an expression is worked out, so that a partial derivative can hold them fixed.
//!
//! A momentum is an undeclared `p_x`, a `let` of that name, or a `let` that comes to ∂L/∂ẋ and whose name begins with p.

use super::names::{Key, Meaning};
use super::resolver::{Attempt, Resolver};
use super::value::Value;
use crate::algebra::{Graph, Id, Symbol, Uses, Values};
use crate::builtin::Name;
use crate::mechanism::Mechanism;
use crate::source::{Diagnostic, Result, Span, refuse};
use lagrange_tape::Random;
use rustc_hash::FxHashMap;

#[derive(Clone)]
struct Momentum {
    name: String,
    coordinate: usize,
    /// In velocities.
    value: Id,
}

#[derive(Clone, Default)]
pub struct Momenta {
    /// While a model is resolved, [`Symbol::Momentum`] indexes this list: a coordinate's momentum may have several names.
    named: Vec<Momentum>,
    /// For each name that was looked at, its place in that list if it has one.
    places: FxHashMap<String, Option<usize>>,
    sample: Option<Sample>,
    /// Whether some derivative is by a momentum.
    is_hamiltonian: bool,
    /// The first derivative of a lone momentum that would be 0 if momenta were variables.
    doubt: Option<Diagnostic>,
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
    fn named_for_coordinate(&self, name: &str) -> Option<usize> {
        let coordinate = name.strip_prefix("p_")?;
        self.builder.coordinates.iter().position(|other| other == coordinate)
    }

    fn add_momentum(&mut self, name: &str, coordinate: usize, value: Id) -> Value {
        let momenta = &mut self.names.momenta;
        let place = momenta.named.len();
        momenta.named.push(Momentum { name: name.into(), coordinate, value });
        momenta.places.insert(name.into(), Some(place));
        Value::Scalar(self.graph().symbol(Symbol::Momentum(place)))
    }

    /// An undeclared `p_x`, once the Lagrangian is known.
    pub fn canonical_momentum(&mut self, name: &str, span: Span) -> Attempt<Option<Value>> {
        if let Some(&Some(place)) = self.names.momenta.places.get(name) {
            return Ok(Some(Value::Scalar(self.graph().symbol(Symbol::Momentum(place)))));
        }
        let Some((coordinate, _)) = self.named_for_coordinate(name).zip(self.multipliers) else { return Ok(None) };
        let lagrangian = self.energy(Name::L, span)?.scalar(span)?;
        let value = self.graph().partial(lagrangian, Symbol::Coordinate(coordinate, 1));
        Ok(Some(self.add_momentum(name, coordinate, value)))
    }

    /// The value of a `let`, or from now on its symbol if it is a momentum.
    pub fn as_momentum(&mut self, name: &str, value: Value) -> Value {
        let (Value::Scalar(id), graph) = (&value, &self.builder.graph) else { return value };
        let is_candidate = name.starts_with(['p', 'P'])
            && graph.uses(*id, Uses::VELOCITY)
            && !graph.uses(*id, Uses::UNSOLVED | Uses::MOMENTUM)
            && graph.as_symbol(*id).is_none();
        if !is_candidate || self.multipliers.is_none() || self.names.momenta.places.contains_key(name) {
            return value;
        }
        self.names.momenta.places.insert(name.into(), None);
        let coordinate = self.named_for_coordinate(name).or_else(|| {
            self.names.momenta.sample.get_or_insert_with(|| Sample::of(&self.builder)).coordinate(graph, *id)
        });
        let Some(coordinate) = coordinate else { return value };
        let symbol = self.add_momentum(name, coordinate, *id);
        self.names.define(Key::Name(name.into()), Meaning::Known(symbol.clone()));
        symbol
    }

    fn momenta_in(&self, id: Id) -> Vec<(Id, Momentum)> {
        let graph = &self.builder.graph;
        let momentum = |id: Id| match graph.as_symbol(id)? {
            Symbol::Momentum(place) => Some((id, self.names.momenta.named[place].clone())),
            _ => None,
        };
        graph.reach(&[id], |id| graph.uses(id, Uses::MOMENTUM)).into_iter().filter_map(momentum).collect()
    }

    /// The expression with each momentum written out.
    pub fn in_velocities(&mut self, id: Id) -> Id {
        let values = self.momenta_in(id).into_iter().map(|(symbol, momentum)| (symbol, momentum.value)).collect();
        self.graph().substitute(&[id], Uses::MOMENTUM, &values)[0]
    }

    pub fn all_in_velocities(&mut self, value: Value) -> Value {
        let has_momenta = value.components().into_iter().any(|part| self.builder.graph.uses(part, Uses::MOMENTUM));
        if has_momenta { value.map(|part| self.in_velocities(part)) } else { value }
    }

    /// Whether it has a velocity or a higher derivative outside its momenta.
    fn has_velocities(&self, id: Id) -> bool {
        let symbols = self.builder.graph.symbols(&[id]);
        symbols.iter().any(|symbol| matches!(symbol, Symbol::Coordinate(_, 1..) | Symbol::Multiplier(..)))
    }

    /// The expression in the variables that are held while it is differentiated by this one.
    pub fn in_held_variables(&mut self, id: Id, by: Symbol, span: Span) -> Result<Id> {
        if let Symbol::Momentum(place) = by {
            return self.in_momenta(id, place, span);
        }
        let momenta = self.momenta_in(id);
        let is_lone = momenta.iter().any(|momentum| momentum.0 == self.builder.graph.split(id).1);
        let changes = |(_, momentum): &(Id, Momentum)| self.graph().partial(momentum.value, by) != Id::ZERO;
        let Some((_, Momentum { name, coordinate, .. })) = momenta.into_iter().find(changes) else {
            return Ok(if is_lone { self.in_velocities(id) } else { id });
        };
        let written_out = format!("`diff(L, dot({}))` for `{name}`", self.builder.coordinates[coordinate]);
        if self.has_velocities(id) {
            refuse!(
                span,
                "this derivative is ambiguous, as the expression has both momenta and velocities: to hold the momenta fixed, write it in momenta alone; to hold the velocities, write {written_out}"
            );
        }
        if matches!(by, Symbol::Coordinate(_, 1)) {
            return Ok(self.in_velocities(id));
        }
        if !is_lone {
            return Ok(id);
        }
        let message = format!(
            "this derivative is ambiguous, as the model also differentiates by a momentum: with the momenta held fixed it is 0; to hold the velocities, write {written_out}"
        );
        self.names.momenta.doubt.get_or_insert(Diagnostic::at(span, message));
        Ok(self.in_velocities(id))
    }

    /// With one symbol for all names of the momentum at this place.
    fn in_momenta(&mut self, id: Id, place: usize, span: Span) -> Result<Id> {
        let Momentum { name, coordinate, .. } = self.names.momenta.named[place].clone();
        if self.has_velocities(id) {
            refuse!(
                span,
                "a derivative by `{name}` needs an expression in momenta, but this one has velocities: write it in momenta alone, or differentiate by `dot({})`",
                self.builder.coordinates[coordinate]
            );
        }
        self.names.momenta.is_hamiltonian = true;
        let symbol = self.graph().symbol(Symbol::Momentum(place));
        let aliases = self.momenta_in(id).into_iter().filter(|(_, other)| other.coordinate == coordinate);
        let aliases = aliases.map(|(alias, _)| (alias, symbol)).collect();
        Ok(self.graph().substitute(&[id], Uses::MOMENTUM, &aliases)[0])
    }
}
