//! Collects the errors of all statements, so that one mistake hides no other and gives one message.
//!
//! What fails because of an earlier mistake fails with that same error, and each place is reported once.

use super::resolver::Resolver;
use crate::limits;
use crate::source::{Diagnostic, DiagnosticKind, Result, Span};
use rustc_hash::FxHashMap;

/// What keeps a tree from being resolved.
pub struct Screening {
    /// By the statement's place.
    pub statements: FxHashMap<Span, Diagnostic>,
    pub others: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct Errors {
    found: Vec<Diagnostic>,
    /// The statements that failed, and why. Their further passes of a loop are left out.
    statements: FxHashMap<Span, Diagnostic>,
    /// Whether each statement is to have an error of its own, however many there are.
    pub is_screening: bool,
    by_name: FxHashMap<String, Diagnostic>,
    /// That of a constraint, without which the multipliers cannot be counted.
    pub of_constraint: Option<Diagnostic>,
    pub of_event: Option<Diagnostic>,
}

impl Errors {
    pub fn push(&mut self, error: Diagnostic) {
        if !self.found.iter().any(|known| known.span == error.span) {
            self.found.push(error);
        }
    }

    /// Keeps the error, if there is one. It is passed on only if there is no going on after it.
    pub fn keep<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.kind == DiagnosticKind::Limit || self.found.len() + 1 >= limits::ERRORS => Err(error),
            Err(error) => {
                self.push(error);
                Ok(None)
            }
        }
    }

    /// The first error about this name, which is this one if there was none.
    pub fn about(&mut self, name: &str, error: impl FnOnce() -> Diagnostic) -> Diagnostic {
        if self.is_screening {
            return error();
        }
        self.by_name.entry(name.into()).or_insert_with(error).clone()
    }

    /// Fails with all errors so far. Those `first` take the place of others at the same spot.
    pub fn finish(&mut self, first: impl IntoIterator<Item = Diagnostic>) -> Result<()> {
        Diagnostic::gather(first.into_iter().chain(self.found.drain(..)))
    }

    pub fn screening(self, first: impl IntoIterator<Item = Diagnostic>) -> Screening {
        let is_told = |error: &Diagnostic| self.statements.values().any(|told| told.span == error.span);
        let others = first.into_iter().chain(self.found).filter(|error| !is_told(error)).collect();
        Screening { statements: self.statements, others }
    }
}

impl Resolver {
    /// Does the work for one statement, and keeps its error.
    pub fn attempt(&mut self, statement: Span, work: impl FnOnce(&mut Resolver) -> Result<()>) -> Result<()> {
        if self.errors.statements.contains_key(&statement) {
            return Ok(());
        }
        let Err(error) = work(self) else { return Ok(()) };
        self.errors.statements.insert(statement, error.clone());
        if self.errors.is_screening && self.work <= limits::EXPANSION {
            return Ok(());
        }
        self.errors.keep::<()>(Err(error)).map(drop)
    }
}
