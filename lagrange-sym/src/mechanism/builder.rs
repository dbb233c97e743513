//! The builder: a mechanism's names, and the checks of the whole.

use super::{Mechanism, Parameter, Role};
use crate::algebra::{Fun, Graph, Id, Node, Symbol, Uses, Values};
use crate::builtin::Name;
use crate::limits;
use crate::source::{Diagnostic, DiagnosticKind, Result, Span};
use crate::syntax::names::Names;
use lagrange_tape::Table;
use std::sync::Arc;

/// Returns an error at the builder's place, worded as by `format!`.
macro_rules! reject {
    ($builder:expr, $($message:tt)+) => {
        return Err($builder.error(format!($($message)+)))
    };
}
pub(super) use reject;

/// Makes a [`Mechanism`] part by part, and refuses a part that is not valid. What is there so far can be read through it.
#[derive(Clone, Default)]
pub struct Builder {
    pub(super) mechanism: Mechanism,
    pub(super) place: Option<Span>,
    /// For each first-order state, whether it has its rate.
    pub(super) has_rate: Vec<bool>,
    claims_only: bool,
}

impl std::ops::Deref for Builder {
    type Target = Mechanism;
    fn deref(&self) -> &Mechanism {
        &self.mechanism
    }
}

impl Builder {
    /// Lends a finished mechanism to a builder, for further expressions.
    pub fn reopen<T>(mechanism: &mut Mechanism, work: impl FnOnce(Builder) -> (Builder, T)) -> T {
        let has_rate = vec![true; mechanism.states.len()];
        let (builder, result) =
            work(Builder { mechanism: std::mem::take(mechanism), place: None, has_rate, claims_only: true });
        *mechanism = builder.mechanism;
        result
    }

    /// Where the expressions are built.
    pub fn graph(&mut self) -> &mut Graph {
        &mut self.mechanism.graph
    }

    /// Says where in a text the next parts are written, for the errors about them now and in a run.
    pub fn at(&mut self, span: Span) -> &mut Builder {
        self.place = Some(span);
        self
    }

    pub(super) fn span(&self) -> Span {
        self.place.unwrap_or_default()
    }

    pub(super) fn error(&self, message: String) -> Diagnostic {
        match self.place {
            Some(span) => Diagnostic::at(span, message),
            None => Diagnostic::new(message),
        }
    }

    /// Refuses one more of these things, if there are as many as the limit.
    pub(super) fn check_count(&self, count: usize, limit: usize, things: &str) -> Result<()> {
        if count >= limit {
            return Err(self
                .error(format!("the model passes the limit of {limit} {things}"))
                .of_kind(DiagnosticKind::Limit));
        }
        Ok(())
    }

    /// Refuses expressions that depend on what their role may not.
    pub fn check(&self, role: Role, ids: &[Id]) -> Result<()> {
        match ids.iter().find_map(|&id| role.objection(&self.graph, id)) {
            Some(objection) => Err(self.error(objection)),
            None => Ok(()),
        }
    }

    /// The value of an expression without symbols.
    pub fn constant(&self, id: Id) -> Result<f64> {
        if self.graph.uses(id, Uses::ANYTHING) {
            reject!(self, "this must be a constant expression");
        }
        match Values::<f64>::new(53, []).get(&self.graph, id) {
            value if value.is_finite() => Ok(value),
            _ => reject!(self, "this is not a finite number"),
        }
    }

    pub fn check_free(&self, name: &str) -> Result<()> {
        match name {
            "" => reject!(self, "a name cannot be empty"),
            // Names go into generated code and LaTeX.
            _ if name
                .contains(|c: char| c.is_control() || c.is_whitespace() || c.is_ascii_punctuation() && c != '_') =>
            {
                reject!(self, "a name is made of letters, digits and `_`, but this is {name:?}")
            }
            _ if self.independent.as_deref() == Some(name) => {
                reject!(self, "`{name}` is the independent variable, and cannot be declared")
            }
            _ if name == self.time() => reject!(self, "`t` is the time, and cannot be declared"),
            _ if name == Name::Pi.text() => reject!(self, "`pi` is a constant of the language, and cannot be declared"),
            _ if self.names.contains(name) => reject!(self, "`{name}` is already defined"),
            _ => Ok(()),
        }
    }

    /// Takes a name for something that is no symbol, such as a `let`.
    pub fn reserve(&mut self, name: &str) -> Result<()> {
        self.check_free(name)?;
        self.mechanism.names.insert(name.into());
        Ok(())
    }

    /// Puts a variable in the place of the time. It must come before any name that could be `t`.
    pub fn independent(&mut self, name: &str) -> Result<Id> {
        if name != Name::Time.text() {
            self.reserve(name)?;
            self.mechanism.independent = Some(name.into());
        }
        Ok(self.graph().symbol(Symbol::Time))
    }

    pub fn coordinate(&mut self, name: &str) -> Result<Id> {
        let index = self.size();
        self.check_count(index, limits::COORDINATES, "coordinates")?;
        self.reserve(name)?;
        self.mechanism.coordinates.push(name.into());
        Ok(self.graph().symbol(Symbol::Coordinate(index, 0)))
    }

    /// A first-order state, which must be given a [`Builder::rate`].
    pub fn state(&mut self, name: &str) -> Result<Id> {
        let index = self.states.len();
        self.check_count(index, limits::STATES, "first-order states")?;
        self.reserve(name)?;
        self.mechanism.states.push(name.into());
        self.mechanism.state_rates.push(Id::ZERO);
        self.has_rate.push(false);
        Ok(self.graph().symbol(Symbol::FirstOrder(index, 0)))
    }

    pub fn parameter(&mut self, name: &str, default: Option<Id>) -> Result<Id> {
        default.map(|default| self.constant(default)).transpose()?;
        self.reserve(name)?;
        let (index, span) = (self.parameters.len(), self.span());
        self.mechanism.parameters.push(Parameter {
            name: name.into(),
            span,
            default,
            formula: None,
            is_arbitrary: false,
        });
        if !self.claims_only {
            self.mechanism.run_parameters = index + 1;
        }
        Ok(self.graph().symbol(Symbol::Parameter(index)))
    }

    /// A constant of a solution, of either sign. It takes no name from the model.
    pub fn arbitrary_constant(&mut self, name: &str) -> Id {
        let known = self.parameters.iter().position(|other| other.is_arbitrary && other.name == name);
        let (index, span) = (known.unwrap_or(self.parameters.len()), self.span());
        let new = Parameter { name: name.into(), span, default: Some(Id::ZERO), formula: None, is_arbitrary: true };
        self.mechanism.parameters.extend(known.is_none().then_some(new));
        self.graph().symbol(Symbol::Parameter(index))
    }

    /// A run will not need the parameters that follow, unless a claim about the motion uses them.
    pub fn begin_claims(&mut self) {
        self.claims_only = true;
    }

    pub fn has_begun_claims(&self) -> bool {
        self.claims_only
    }

    /// An input, which is 0 until it is set.
    pub fn input(&mut self, name: &str) -> Result<Id> {
        let index = self.inputs.len();
        self.reserve(name)?;
        self.mechanism.inputs.push(name.into());
        self.mechanism.input_formulas.push(Id::ZERO);
        self.mechanism.feedback.push(Id::ZERO);
        Ok(self.graph().symbol(Symbol::Input(index, 0)))
    }

    /// A function of one argument that is left arbitrary.
    pub fn function(&mut self, name: &str) -> Result<u32> {
        self.reserve(name)?;
        self.mechanism.functions.push(name.into());
        Ok(self.functions.len() as u32 - 1)
    }

    pub fn table(&mut self, table: Arc<Table>) -> Result<u16> {
        self.reserve(&table.name)?;
        self.graph().tables.0.push(table);
        Ok(self.graph.tables.0.len() as u16 - 1)
    }

    /// What the parser must know to read statements about this mechanism, as if a text had declared all of it.
    pub fn declared_names(&self) -> Names {
        Names {
            independent: self.independent.clone(),
            declared: self.names.iter().filter(|name| *name != self.time()).cloned().collect(),
            in_model: self.names.clone(),
            coordinates: self.coordinates.iter().cloned().collect(),
            moving: self.inputs.iter().cloned().collect(),
            has_coords: true,
            has_params: true,
            has_constraints: !self.constraints.is_empty(),
            ..Names::default()
        }
    }

    /// Notes where the kink with this condition is written.
    pub fn place_kink(&mut self, condition: Id, span: Span) {
        self.mechanism.kinks.entry(condition).or_insert(span);
    }

    pub fn finish(mut self) -> Result<Mechanism> {
        self.place = self.place.map(|_| self.mechanism.span);
        if self.energies.is_none() {
            reject!(self, "the model has no kinetic energy and no Lagrangian");
        }
        if self.size() == 0 {
            reject!(self, "the model has no coordinates");
        }
        if let Some(state) = self.has_rate.iter().position(|has_rate| !has_rate) {
            reject!(self, "the state `{}` has no rate", self.states[state]);
        }
        if !self.graph.reach(&self.roots(), |_| true).into_iter().all(|id| self.is_introduced(self.graph.node(id))) {
            reject!(self, "the model uses a symbol or a multiplier that it does not have");
        }
        self.settle_defaults()?;
        Ok(self.mechanism)
    }

    /// All that a run evaluates.
    fn roots(&self) -> Vec<Id> {
        let mut roots = [&[self.lagrangian][..], &self.dissipation, &self.state_rates, &self.feedback].concat();
        roots.extend(self.forces.iter().flat_map(|&(point, force)| [point, force]));
        roots.extend(self.frictions.iter().flat_map(|friction| friction.forces.iter().chain([&friction.holding])));
        roots.extend(self.constraints.iter().flat_map(|row| [row.function, row.restitution]));
        roots.extend(self.events.iter().flat_map(|event| [event.condition, event.function]));
        roots.extend(self.events.iter().flat_map(|event| &event.actions).map(|action| action.value));
        roots.extend(self.forms.iter().flat_map(|form| [form.value, form.condition]));
        roots.extend(self.drawings.iter().flat_map(|drawing| &drawing.values));
        roots.extend(self.start.iter().map(|item| item.value));
        roots.extend(self.outputs.iter().map(|output| output.1));
        roots.extend(self.assumptions.iter().map(|bound| bound.value));
        roots
    }

    fn is_introduced(&self, node: Node) -> bool {
        match node {
            Node::Symbol(Symbol::Pi | Symbol::Time) => true,
            Node::Symbol(Symbol::Parameter(i)) => i < self.parameters.len(),
            Node::Symbol(Symbol::Input(i, _)) => i < self.inputs.len(),
            Node::Symbol(Symbol::Coordinate(i, _)) => i < self.size(),
            Node::Symbol(Symbol::FirstOrder(i, _)) => i < self.states.len(),
            Node::Symbol(Symbol::Multiplier(i, _)) => i < self.constraints.len(),
            Node::Symbol(_) => false,
            Node::Apply(Fun::Arbitrary(i, _), _) => (i as usize) < self.functions.len(),
            _ => true,
        }
    }
}
