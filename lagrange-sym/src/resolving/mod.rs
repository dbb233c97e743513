//! From a syntax tree to a [`Mechanism`], through its builder.
//!
//! `declare` writes out loops and introduces the `names`, and `infer` finds those that are not declared. The `resolver`
//! gives each expression its `value`, with the help of `functions`, `switches`, `matrices`, `places`, `momenta` and `letters`. `statements` goes through the
//! model with its `chains`, `forces`, `events` and `measures`, and collects the `errors`, `states` works out the rates of first-order states, and
//! `settings` applies values and a start from outside. `claims` and `solution` resolve what follows `expect`, and `shown`
//! writes that back as it was read.
//!
//! `holding` decides what a partial derivative holds fixed, `conserved` adds names to that, and `phase` differentiates
//! in phase space. `hamiltonian` reads a model that is given by H.

mod chains;
mod claims;
mod conserved;
mod declare;
mod errors;
mod events;
mod forces;
mod functions;
mod hamiltonian;
mod holding;
mod infer;
mod letters;
mod matrices;
mod measures;
mod momenta;
mod names;
mod phase;
mod places;
mod records;
mod resolver;
mod settings;
mod shown;
mod solution;
mod statements;
mod states;
mod switches;
mod value;

pub use errors::Screening;
pub use functions::{IN_GRAPH, parse_number, scalar_function};
pub use records::{read_record, recorded_names};
pub use settings::{Naming, Settings, resolve_with};

use crate::mechanism::{Builder, Claim, Link, Mechanism};
use crate::source::{Diagnostic, Result, Sources};
use crate::syntax::Syntax;
use crate::syntax::ast::{Chain, Expr};
use names::Names;
use resolver::{Locals, Resolver};
use settings::Outside;
use value::Value;

/// The text that a mechanism was made from, and what its names mean.
#[derive(Clone, Default)]
pub struct Reading {
    pub syntax: Syntax,
    outside: Outside,
    pub warnings: Vec<Diagnostic>,
    /// Parts of expressions that [`Reading::link`] has visited. It fails once they pass the limit on a model.
    pub work: usize,
    names: Names,
}

/// The value of a constant expression that belongs to no model.
pub fn constant(text: &str, sources: &mut Sources) -> Result<f64> {
    constant_value(&Syntax::default().expression("the value", text, sources)?)
}

/// The same for a tree.
pub fn constant_value(expr: &Expr) -> Result<f64> {
    Ok(Resolver::default().constant(expr, &Locals::new())?.1)
}

impl Reading {
    /// What an edited tree comes to in the place of this one.
    pub fn resolve(&self, syntax: &Syntax) -> Result<(Mechanism, Reading)> {
        Resolver::of_model(syntax, &self.outside)?.finish(syntax.clone())
    }

    /// What would keep such a tree from being resolved, statement by statement.
    pub fn screen(&self, syntax: &Syntax) -> Screening {
        let (resolver, conflicts) = Resolver::with_errors(syntax, &self.outside, true);
        resolver.errors.screening(conflicts)
    }

    /// The first link of a chain that stands in the place of this claim's own.
    pub fn link(&mut self, mechanism: &mut Mechanism, claim: &Claim, chain: &Chain) -> Result<Link> {
        Builder::reopen(mechanism, |builder| {
            let mut resolver = Resolver::in_claim(builder, std::mem::take(&mut self.names), self.work);
            let index =
                |(name, index): &(String, i64)| (name.clone(), Value::Scalar(resolver.graph().fraction(*index, 1)));
            let locals = claim.indices.iter().map(index).collect();
            let link = resolver.link(chain, 0, &locals);
            (self.names, self.work) = (resolver.names, resolver.work);
            (resolver.builder, link)
        })
    }
}
