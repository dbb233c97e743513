//! Remarks on wrong claims that a book would print, and mean in another way.

use crate::Equations;
use crate::algebra::{Id, Uses};
use crate::builtin::{Function, Name};
use crate::mechanism::{Claim, Scope};
use crate::syntax::ast::{Chain, Comparison, Expr, Item, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most derivatives of one side, and names in one derivative, that are looked at.
const MOST_PROBES: usize = 4;

/// A name within `diff(e, x)` that stands for something with a velocity, such as an angular momentum, and that the
/// derivative does not hold fixed.
fn moving_name(equations: &mut Equations, claim: &Claim, side: &Expr) -> Option<String> {
    let mut derivatives = Vec::new();
    side.walk(&mut |part| {
        if let Kind::Call(Function::Diff, arguments) = &part.kind
            && arguments[1].rate_of().is_none()
        {
            derivatives.push((&arguments[0], &arguments[1]));
        }
    });
    derivatives.into_iter().take(MOST_PROBES).find_map(|(inner, by)| {
        let mut names = names_with_rates(equations, inner).into_iter().take(MOST_PROBES);
        names.find(|name| changes(equations, claim, name, by))
    })
}

fn names_with_rates(equations: &Equations, inner: &Expr) -> Vec<String> {
    let definitions = equations.reading.syntax.statements.iter().filter_map(|statement| match &statement.item {
        Item::Let(label, None, value) => Some((label.name.as_str(), value)),
        _ => None,
    });
    let definitions: FxHashMap<&str, &Expr> = definitions.collect();
    let definition = |expr: &Expr| definitions.get(expr.as_name()?).copied();
    let (mut stack, mut seen, mut names) = (vec![definition(inner).unwrap_or(inner)], FxHashSet::default(), Vec::new());
    while let Some(expr) = stack.pop() {
        stack.extend(expr.children());
        let Some((name, value)) = expr.as_name().filter(|name| seen.insert(*name)).zip(definition(expr)) else {
            continue;
        };
        let mut has_rate = false;
        value.walk(&mut |part| has_rate |= part.rate_of().is_some());
        names.extend(has_rate.then(|| name.into()));
        stack.push(value);
    }
    names
}

/// Whether a name changes as part of a larger expression, which a momentum does not.
fn changes(equations: &mut Equations, claim: &Claim, name: &str, by: &Expr) -> bool {
    let probe = Expr::call(Function::Diff, vec![Expr::name(name).power(Expr::number(2)), by.clone()]);
    let chain = Chain { sides: vec![probe, Expr::number(0)], comparisons: vec![Comparison::Equal], span: by.span };
    equations.reading.work = 0;
    equations
        .reading
        .link(&mut equations.mechanism, claim, &chain)
        .is_ok_and(|link| link.sides != [(Id::ZERO, Id::ZERO)])
}

pub fn note(equations: &mut Equations, claim: &Claim, position: usize, has_slip: bool) -> Option<String> {
    let sides = &claim.chain.sides[position..position + 2];
    if sides[1].is(Name::Const) {
        return Some("the sides that are compared are the rate of change and 0".into());
    }
    if let Some(name) = sides.iter().find_map(|side| moving_name(equations, claim, side)) {
        return Some(format!(
            "a partial derivative holds the velocities fixed, not `{name}`; to hold that, make it a parameter and write `expect given {{ {name} = … }}:`"
        ));
    }
    let graph = &equations.mechanism.graph;
    let uses =
        |what: Uses| claim.links[position].sides.iter().any(|&(a, b)| graph.uses(a, what) || graph.uses(b, what));
    let is_solution = matches!(claim.scope, Scope::Always)
        && !has_slip
        && !uses(Uses::FORCE)
        && uses(Uses::STATE)
        && uses(Uses::TIME);
    is_solution
        .then(|| "a claim is about every motion; for the one from `initial`, write `expect along motion:`, or for any one, `expect solution:`".into())
}
