//! A mechanical system as expressions on one graph. It needs no text: a [`Builder`] makes it and refuses what is not valid.
//!
//! `builder` introduces the names, `terms` adds what is made of them, `observing` what watches a run, and `rules` says what each part may depend on.
//! `friction` adds dry friction, and `legendre` turns a Hamiltonian into a Lagrangian.
//! `defaults` lets parameters follow others, and `claims` has the parts of a solution in closed form.

mod builder;
mod claims;
mod defaults;
mod friction;
mod legendre;
mod observing;
mod rules;
mod terms;

pub use builder::Builder;
pub use claims::{Motion, Remark, Solution, inequality};
pub use friction::{Friction, multipliers_in, sizes_in};
pub use legendre::Hamiltonian;
pub use observing::{Action, Event, Reduced};
pub use rules::Role;
pub use terms::Relation;

use crate::algebra::{Graph, Id, Symbol, Values};
use crate::builtin::Name;
use crate::source::Span;
use crate::syntax::ast::{self, Chain};
use lagrange_tape::{Inequality, Layout, Shape, StartKind};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// Where it is declared, or else first used.
    pub span: Span,
    /// The constant that is its default, or that it was set to.
    pub default: Option<Id>,
    /// What that follows from, in other parameters.
    pub formula: Option<Id>,
    /// Whether it is a constant of solutions alone, which has no name in the model.
    pub is_arbitrary: bool,
}

/// One scalar constraint: `function` is 0, or at least 0.
#[derive(Clone)]
pub struct Constraint {
    pub name: String,
    pub span: Span,
    pub function: Id,
    pub holonomic: bool,
    pub one_sided: bool,
    pub restitution: Id,
}

#[derive(Clone)]
pub struct StartItem {
    pub kind: StartKind,
    /// The coordinate whose momentum it gives, in a mechanism that has a Hamiltonian.
    pub momentum: Option<usize>,
    pub span: Span,
    pub value: Id,
}

impl StartItem {
    /// The entry of the state that this gives or guesses.
    pub fn entry(&self) -> Option<usize> {
        match self.kind {
            StartKind::Given(entry) | StartKind::Guess(entry) => Some(entry),
            StartKind::Equation(_) | StartKind::Balance => None,
        }
    }
}

/// An inequality: `value` is positive or, unless it is strict, zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Bound {
    pub value: Id,
    pub is_strict: bool,
}

#[derive(Clone)]
pub enum Scope {
    Always,
    Identically,
    /// What must vanish, and the inequalities.
    Given(Vec<Id>, Vec<Bound>),
    Near(Vec<StartItem>),
    /// A claim of these two kinds has no links.
    Solution(Solution),
    Frequencies(Vec<StartItem>, Vec<Id>),
    Along,
    At(String),
}

impl Scope {
    /// Whether it is about the motion from the model's start.
    pub fn is_one_motion(&self) -> bool {
        matches!(self, Scope::Along | Scope::At(_))
    }
}

#[derive(Clone, Default)]
pub struct Link {
    /// The left and right side of each component.
    pub sides: Vec<(Id, Id)>,
    /// For `≈`, half a unit of the last digit given.
    pub rounding: Option<f64>,
    /// What must be defined for the sides to be, though it may have cancelled in them.
    pub roots: Vec<Id>,
    pub inequality: Option<Inequality>,
    /// With `±`, the sides for each sign. At each state, `sides` are then those that come nearer to holding.
    pub choices: Vec<Vec<(Id, Id)>>,
}

impl Link {
    /// Whether it is an equation with one choice of signs.
    pub fn is_plain(&self) -> bool {
        self.inequality.is_none() && self.choices.is_empty()
    }

    pub fn all_sides(&self) -> Vec<Id> {
        self.sides.iter().flat_map(|&(left, right)| [left, right]).collect()
    }
}

#[derive(Clone)]
pub struct Claim {
    pub span: Span,
    pub scope: Scope,
    pub links: Vec<Link>,
    /// As it was written.
    pub chain: Chain,
    pub written_scope: ast::Scope,
    /// The indices of the loops around it.
    pub indices: Vec<(String, i64)>,
}

#[derive(Clone)]
pub struct Drawing {
    pub shape: Shape,
    pub values: Vec<Id>,
    pub spatial: bool,
}

/// How the Lagrangian was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Energies {
    Parts {
        kinetic: Id,
        potential: Id,
    },
    Lagrangian(Id),
    /// In [`Symbol::Momentum`].
    Hamiltonian(Id),
}

/// A [`Symbol`]'s index points into the list of its kind here.
#[derive(Clone, Default)]
pub struct Mechanism {
    pub graph: Graph,
    /// The variable that takes the place of the time.
    pub independent: Option<String>,
    pub coordinates: Vec<String>,
    pub states: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// How many of the parameters a run needs; the others stand only in claims.
    pub run_parameters: usize,
    pub inputs: Vec<String>,
    /// Those that are left arbitrary.
    pub functions: Vec<String>,
    /// All of these, and the other names that a derivation must not use for something of its own.
    pub names: FxHashSet<String>,
    /// `None` only while the mechanism is being built.
    pub energies: Option<Energies>,
    pub lagrangian: Id,
    /// If the mechanism is given by one.
    pub hamiltonian: Option<Hamiltonian>,
    /// Where the Lagrangian or the kinetic energy is written.
    pub span: Span,
    /// The virtual work: each point's component or coordinate, and the force on it.
    pub forces: Vec<(Id, Id)>,
    pub dissipation: Vec<Id>,
    pub constraints: Vec<Constraint>,
    pub frictions: Vec<Friction>,
    /// How many of the last constraints are the frictions' slips: none, unless this is one of its regimes.
    pub slip_rows: usize,
    /// The rate of each first-order state. It may use accelerations and multipliers.
    pub state_rates: Vec<Id>,
    /// Each input's default in the parameters, and its value for theirs.
    pub input_formulas: Vec<Id>,
    pub input_defaults: Vec<f64>,
    /// What each input is set to, beside what a run gives it.
    pub feedback: Vec<Id>,
    pub assumptions: Vec<Bound>,
    pub start: Vec<StartItem>,
    pub start_time: f64,
    pub events: Vec<Event>,
    pub outputs: Vec<(String, Id)>,
    pub forms: Vec<Reduced>,
    pub measures: Vec<(String, Id)>,
    pub claims: Vec<Claim>,
    pub drawings: Vec<Drawing>,
    /// Where each kink is written, by its condition.
    pub kinks: FxHashMap<Id, Span>,
}

/// What forces on functions of position, and dissipation functions, do to each of the `n` coordinates.
pub fn generalized(graph: &mut Graph, forces: &[(Id, Id)], dissipation: &[Id], n: usize) -> Vec<Id> {
    let driving = graph.gradient(forces, 0, n);
    let friction = graph.gradient(&dissipation.iter().map(|&function| (function, Id::ONE)).collect::<Vec<_>>(), 1, n);
    driving.into_iter().zip(friction).map(|(driving, friction)| graph.sub(driving, friction)).collect()
}

impl Mechanism {
    pub fn size(&self) -> usize {
        self.coordinates.len()
    }

    /// What derivatives are taken by: `t`, or the independent variable.
    pub fn time(&self) -> &str {
        self.independent.as_deref().unwrap_or(Name::Time.text())
    }

    /// That of a frame without kinks.
    pub fn layout(&self) -> Layout {
        let (states, inputs, rows) = (self.states.len(), self.inputs.len(), self.constraints.len());
        Layout { n: self.size(), states, inputs, rows, frictions: 0, kinks: 0, stairs: 0 }
    }

    /// The same for a run, whose rows have the slips.
    pub fn run_layout(&self) -> Layout {
        let slips: usize = self.frictions.iter().map(|friction| friction.slip.len()).sum();
        let rows = self.constraints.len() - self.slip_rows + slips;
        Layout { rows, frictions: self.frictions.len(), ..self.layout() }
    }

    /// The parameters that a run needs.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters[..self.run_parameters]
    }

    /// A parameter's set value or default.
    pub fn value(&self, parameter: &Parameter) -> Option<f64> {
        parameter.default.map(|id| Values::<f64>::new(53, []).get(&self.graph, id))
    }

    /// The assumptions, and each parameter or its negative where the sign is known.
    pub fn bounds(&mut self) -> Vec<Bound> {
        let mut bounds = self.assumptions.clone();
        let assumed: FxHashSet<Id> = bounds.iter().map(|bound| self.graph.split(bound.value).1).collect();
        for i in 0..self.parameters.len() {
            let default = self.value(&self.parameters[i]).unwrap_or(1.0);
            let symbol = self.graph.symbol(Symbol::Parameter(i));
            if default != 0.0 && !assumed.contains(&symbol) {
                let value = if default > 0.0 { symbol } else { self.graph.neg(symbol) };
                bounds.push(Bound { value, is_strict: true });
            }
        }
        bounds
    }

    /// What simplification may take to be positive.
    pub fn positive(&mut self) -> Vec<Id> {
        self.bounds().into_iter().map(|bound| bound.value).collect()
    }
}
