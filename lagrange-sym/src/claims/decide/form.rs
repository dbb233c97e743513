//! What the way a claim is written says of its meaning.

use crate::Equations;
use crate::algebra::Uses;
use crate::builtin::{Function, Name};
use crate::mechanism::{Claim, Link};
use crate::syntax::ast::{Expr, Item, Kind, Scope};
use rustc_hash::FxHashSet;

/// The parts of an expression and of the definitions that it names, without those within a part that `is_whole`.
fn parts<'a>(equations: &'a Equations, root: &'a Expr, is_whole: impl Fn(&Expr) -> bool) -> Vec<&'a Expr> {
    let definition = |name: &str| {
        equations.reading.syntax.statements.iter().find_map(|statement| match &statement.item {
            Item::Let(label, _, value) | Item::Output(label, value) | Item::Conserved { label, value, .. }
                if label.name == name =>
            {
                Some(value)
            }
            _ => None,
        })
    };
    let (mut waiting, mut seen, mut parts) = (vec![root], FxHashSet::default(), Vec::new());
    while let Some(part) = waiting.pop() {
        if let Kind::Name(name) | Kind::Apply(name, ..) | Kind::Member(name, _) = &part.kind
            && let Some(value) = definition(name)
        {
            waiting.extend(seen.insert(name).then_some(value));
            if matches!(part.kind, Kind::Name(_)) {
                continue;
            }
        }
        parts.push(part);
        waiting.extend(part.children().into_iter().filter(|_| !is_whole(part)));
    }
    parts
}

fn is_derivative(part: &Expr) -> bool {
    match &part.kind {
        Kind::Call(function, _) => matches!(function, Function::Diff | Function::Poisson) || part.rate_of().is_some(),
        Kind::Apply(_, primes, _) => *primes > 0,
        _ => false,
    }
}

/// Whether it takes a derivative of more than a symbol, which does not exist at a kink.
pub fn differentiates(equations: &Equations, claim: &Claim) -> bool {
    let mechanism = &equations.mechanism;
    let is_symbol = |name: &str| mechanism.coordinates.iter().chain(&mechanism.states).any(|own| own == name);
    let mut all = claim.chain.sides.iter().flat_map(|side| parts(equations, side, |_| false));
    all.any(|part| {
        part.is(Name::Const) || is_derivative(part) && !part.rate_of().and_then(Expr::as_name).is_some_and(is_symbol)
    })
}

/// Whether a side has an energy itself, rather than a derivative of one.
pub fn has_energy(equations: &Equations, claim: &Claim) -> bool {
    let is_energy = |part: &Expr| {
        let is_hamiltonian =
            part.as_name() == Some(Name::H.text()) && !equations.mechanism.names.contains(Name::H.text());
        is_hamiltonian || part.as_builtin().is_some_and(|name| name.energy().is_some())
    };
    claim.chain.sides.iter().flat_map(|side| parts(equations, side, is_derivative)).any(is_energy)
}

pub fn written_order(claim: &Claim) -> Option<usize> {
    if let Scope::Near(_, order) = claim.written_scope { order } else { None }
}

/// To which order `near` compares. Unless that is written, it is the second for an energy.
pub fn order(equations: &Equations, claim: &Claim) -> usize {
    // Beside an acceleration, as in `m*ddot(x) = -2*V/x`, an energy is part of a force.
    let is_of_forces = !says_constant(claim)
        && claim.links.iter().flat_map(Link::all_sides).any(|side| equations.mechanism.graph.uses(side, Uses::FORCE));
    written_order(claim).unwrap_or_else(|| 1 + usize::from(has_energy(equations, claim) && !is_of_forces))
}

pub fn says_constant(claim: &Claim) -> bool {
    claim.chain.sides.last().is_some_and(|side| side.is(Name::Const))
}
