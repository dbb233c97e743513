//! From the syntax tree to a model whose names are resolved into expressions.
//!
//! `declare` writes out loops and introduces the names, `context` gives each expression its `value` (with the help of
//! `functions`), `resolve` goes through the statements and their `chains`, `states` works out the rates of
//! first-order states, and `settings` applies `--set` and `--at`.

mod chains;
mod context;
mod declare;
mod functions;
mod infer;
mod resolve;
mod settings;
mod states;
mod value;

pub use context::{Context, Locals};
pub use functions::{IN_GRAPH, parse_number};
pub use settings::Settings;
pub(crate) use settings::resolve_with;

use crate::algebra::{Graph, Id, Symbol, Values};
use crate::syntax::Syntax;
use crate::syntax::ast::{Chain, Expr};
use crate::{Diagnostic, Result, Sources, Span};
use lagrange_tape::{Layout, Shape, StartKind};

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// Where it is declared, or else first used.
    pub span: Span,
    /// Its default, or what it was set to.
    pub default: Option<Id>,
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
pub struct Event {
    pub name: String,
    pub stops: bool,
    pub function: Id,
    /// Positive where they are met.
    pub conditions: Vec<Id>,
}

#[derive(Clone)]
pub struct StartItem {
    pub kind: StartKind,
    pub span: Span,
    pub value: Id,
}

impl StartItem {
    /// The entry of the state that this gives or guesses.
    pub fn entry(&self) -> Option<usize> {
        match self.kind {
            StartKind::Given(entry) | StartKind::Guess(entry) => Some(entry),
            StartKind::Equation(_) => None,
        }
    }
}

#[derive(Clone)]
pub enum Scope {
    Always,
    Identically,
    /// What must vanish, and what must be positive.
    Given(Vec<Id>, Vec<Id>),
    Near(Vec<StartItem>),
    Along,
    At(String),
}

#[derive(Clone, Default)]
pub struct Link {
    /// The left and right side of each component.
    pub sides: Vec<(Id, Id)>,
    /// For `≈`, half a unit of the last digit given.
    pub rounding: Option<f64>,
    /// What must be defined for the sides to be, though it may have cancelled in them.
    pub roots: Vec<Id>,
}

#[derive(Clone)]
pub struct Claim {
    pub span: Span,
    pub scope: Scope,
    pub chain: Chain,
    pub locals: Locals,
    pub links: Vec<Link>,
}

#[derive(Clone)]
pub struct Drawing {
    pub shape: Shape,
    pub values: Vec<Id>,
    pub spatial: bool,
}

#[derive(Clone, Default)]
pub struct Model {
    pub syntax: Syntax,
    /// The constants that were set from outside.
    pub constants: Vec<(String, Expr)>,
    pub context: Context,
    pub lagrangian: Option<(Id, Span)>,
    /// The virtual work: each point's component or coordinate, and the force on it.
    pub forces: Vec<(Id, Id)>,
    pub dissipation: Vec<Id>,
    pub constraints: Vec<Constraint>,
    /// The rate of each first-order state. It may use accelerations and multipliers.
    pub state_rates: Vec<Id>,
    pub input_defaults: Vec<f64>,
    /// What each input is set to, beside what a run gives it.
    pub feedback: Vec<Id>,
    /// Expressions that are positive.
    pub assumptions: Vec<Id>,
    pub start: Vec<StartItem>,
    pub start_time: f64,
    pub events: Vec<Event>,
    pub outputs: Vec<(String, Id)>,
    pub claims: Vec<Claim>,
    pub drawings: Vec<Drawing>,
    /// How many parameters a run needs; the others stand only in claims.
    pub run_parameters: usize,
    pub warnings: Vec<Diagnostic>,
}

/// The value of a constant expression that belongs to no model.
pub fn constant(text: &str) -> Result<f64> {
    let expr = Syntax::default().expression("the value", text, &mut Sources::default())?;
    Ok(Context::default().constant(&expr, &Locals::new())?.1)
}

impl Model {
    pub fn graph(&mut self) -> &mut Graph {
        &mut self.context.graph
    }

    pub fn size(&self) -> usize {
        self.context.coordinates.len()
    }

    /// That of a frame without kinks.
    pub fn layout(&self) -> Layout {
        Layout { rows: self.constraints.len(), ..self.context.layout() }
    }

    pub fn lagrangian(&self) -> Id {
        self.lagrangian.map_or(Id::ZERO, |(lagrangian, _)| lagrangian)
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.context.parameters[..self.run_parameters]
    }

    /// A parameter's set value or default.
    pub fn value(&self, parameter: &Parameter) -> Option<f64> {
        parameter.default.map(|id| Values::<f64>::new(53, []).get(&self.context.graph, id))
    }

    /// The assumptions, and each parameter or its negative where the sign is known.
    pub fn positive(&mut self) -> Vec<Id> {
        let mut positive = self.assumptions.clone();
        for i in 0..self.context.parameters.len() {
            let value = self.value(&self.context.parameters[i]).unwrap_or(1.0);
            let symbol = self.graph().symbol(Symbol::Parameter(i));
            let opposite = self.graph().neg(symbol);
            if value != 0.0 && !self.assumptions.contains(&symbol) && !self.assumptions.contains(&opposite) {
                positive.push(if value > 0.0 { symbol } else { opposite });
            }
        }
        positive
    }
}
