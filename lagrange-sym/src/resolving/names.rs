//! What the names of a model mean.

use super::letters::Letters;
use super::momenta::Momenta;
use super::resolver::Locals;
use super::value::Value;
use crate::algebra::Id;
use crate::builtin::Energy;
use crate::source::Diagnostic;
use crate::syntax::ast::Expr;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// What can be defined. An energy is apart from its letter, since `T` itself may be declared as something else.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Name(String),
    Energy(Energy),
}

#[derive(Clone)]
pub struct Definition {
    pub expr: Expr,
    pub locals: Locals,
    pub arguments: Vec<String>,
}

#[derive(Clone)]
pub enum Meaning {
    Known(Value),
    /// A `let` or an energy that has not been needed yet.
    Waiting(Arc<Definition>),
    /// One whose value is being worked out.
    Open,
    /// One that has no value, and why.
    Failed(Diagnostic),
    Function(Arc<Definition>),
    Arbitrary(u32),
    Table(u16),
    /// With its formula, once that is known.
    Measure(Option<Id>),
}

#[derive(Clone, Default)]
pub struct Names {
    meanings: FxHashMap<String, Meaning>,
    energies: FxHashMap<Energy, Meaning>,
    pub momenta: Momenta,
    /// The conserved names that have no symbol yet.
    pub conserved: FxHashSet<String>,
    pub letters: Letters,
}

impl Names {
    pub fn get(&self, name: &str) -> Option<&Meaning> {
        self.meanings.get(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.meanings.contains_key(name)
    }

    pub fn gives(&self, energy: Energy) -> bool {
        self.energies.contains_key(&energy)
    }

    pub fn meaning(&self, key: &Key) -> Option<&Meaning> {
        match key {
            Key::Name(name) => self.meanings.get(name),
            Key::Energy(energy) => self.energies.get(energy),
        }
    }

    pub fn define(&mut self, key: Key, meaning: Meaning) {
        match key {
            Key::Name(name) => self.meanings.insert(name, meaning),
            Key::Energy(energy) => self.energies.insert(energy, meaning),
        };
    }
}

/// `theta[3]` is `theta3`.
pub fn member(family: &str, index: i64) -> String {
    if index < 0 { format!("{family}_minus{}", -index) } else { format!("{family}{index}") }
}
