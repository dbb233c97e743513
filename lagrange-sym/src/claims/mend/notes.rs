//! Remarks on wrong claims that a book would print, and mean in another way.

use crate::Equations;
use crate::algebra::Uses;
use crate::builtin::{Function, Name};
use crate::mechanism::{Claim, Scope};
use crate::syntax::ast::{Expr, Item, Kind};
use rustc_hash::FxHashSet;

/// A name within `diff(e, x)` that stands for something with a velocity, such as an angular momentum.
fn moving_name<'a>(equations: &'a Equations, side: &'a Expr) -> Option<&'a str> {
    let definition = |name: &str| {
        equations.reading.syntax.statements.iter().find_map(|statement| match &statement.item {
            Item::Let(label, None, value) if label.name == name => Some(value),
            _ => None,
        })
    };
    let (mut stack, mut seen) = (Vec::new(), FxHashSet::default());
    side.walk(&mut |part| {
        if let Kind::Call(Function::Diff, arguments) = &part.kind
            && arguments[1].rate_of().is_none()
        {
            stack.push(arguments[0].as_name().and_then(definition).unwrap_or(&arguments[0]));
        }
    });
    while let Some(expr) = stack.pop() {
        stack.extend(expr.children());
        let Some(name) = expr.as_name().filter(|name| seen.insert(*name)) else { continue };
        let mut has_rate = name.starts_with("p_") && !equations.mechanism.names.contains(name);
        if let Some(value) = definition(name) {
            value.walk(&mut |part| has_rate |= part.rate_of().is_some());
            stack.push(value);
        }
        if has_rate {
            return Some(name);
        }
    }
    None
}

pub fn note(equations: &Equations, claim: &Claim, position: usize, has_slip: bool) -> Option<String> {
    let (sides, graph) = (&claim.chain.sides[position..position + 2], &equations.mechanism.graph);
    let uses =
        |what: Uses| claim.links[position].sides.iter().any(|&(a, b)| graph.uses(a, what) || graph.uses(b, what));
    if sides[1].is(Name::Const) {
        return Some("the sides that are compared are the rate of change and 0".into());
    }
    if let Some(name) = sides.iter().find_map(|side| moving_name(equations, side)) {
        return Some(format!(
            "a partial derivative holds the velocities fixed, not `{name}`; to hold that, make it a parameter and write `expect given {{ {name} = … }}:`"
        ));
    }
    let is_solution = matches!(claim.scope, Scope::Always)
        && !has_slip
        && !uses(Uses::FORCE)
        && uses(Uses::STATE)
        && uses(Uses::TIME);
    is_solution
        .then(|| "a claim is about every motion; for the one from `initial`, write `expect along motion:`".into())
}
