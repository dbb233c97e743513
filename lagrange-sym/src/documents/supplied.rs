//! The statements that an author leaves out because every reader supplies them.

use super::draft::label;
use super::roles::{Definition, Roles};
use super::survey::{Side, Survey};
use crate::builtin::{Energy, Function, Name};
use crate::source::refuse;
use crate::syntax::ast::{Body, Chain, Comparison, Expr, Item, Kind, Scope, Statement, product};
use crate::syntax::names::Names;
use crate::syntax::token::Tok;
use crate::{Result, Span};
use std::collections::BTreeMap;

/// By axis.
const UNIT_VECTORS: [[&str; 4]; 3] = [
    ["x_hat", "i_hat", "e_xhat", "e_hatx"],
    ["y_hat", "j_hat", "e_yhat", "e_haty"],
    ["z_hat", "k_hat", "e_zhat", "e_hatz"],
];

/// The coordinates, a potential that is only ever written as `V(r)`, a length `L`, and what goes with vectors.
pub fn statements(roles: &Roles, surveys: &[Survey], names: &mut Names, declared: &[Statement]) -> Vec<Statement> {
    let has_model = roles.has_model;
    let is_positive = |name: &str| {
        let is_bare = |it: &Statement| matches!(&it.item, Item::Parameter(label, None) if label.name == name);
        let is_assumed = |it: &Statement| matches!(&it.item, Item::Assume(chain) if chain.sides.iter().any(|side| side.as_name() == Some(name)));
        declared.iter().any(is_bare) && !declared.iter().any(is_assumed)
    };
    let sides = || surveys.iter().flat_map(|survey| &survey.sides);
    let place = |name: &str| sides().find(|side| side.uses.contains(name)).map(|side| side.span);
    let is_open = |name: &str, names: &Names| !names.declares(name) && !roles.definitions.contains_key(name);
    let mut items: Vec<(Item, Span)> = Vec::new();
    for (axis, name) in UNIT_VECTORS.iter().enumerate().flat_map(|(axis, names)| names.map(|name| (axis, name))) {
        if let Some(span) = place(name).filter(|_| is_open(name, names)) {
            let vector = Expr::new(Kind::List((0..3).map(|k| Expr::number(u8::from(k == axis))).collect()));
            items.push((Item::Let(label(name, span), None, vector), span));
        }
    }
    for (energy, head) in &roles.aliases {
        items.push((
            Item::Let(label(&head.name, head.span), None, Expr::builtin(energy.name()).at(head.span)),
            head.span,
        ));
    }
    // The length `A`, the direction `Â` and the components `A_x` of a vector.
    let used: BTreeMap<&str, Span> =
        sides().flat_map(|side| side.uses.iter().map(|name| (name.as_str(), side.span))).collect();
    let has_script = used.contains_key(Name::ScriptL.text());
    for (name, span) in used {
        let is_built_in = name == "H" || names.builtin(name).is_some() && !(name == "L" && has_script);
        let is_axis = UNIT_VECTORS.as_flattened().contains(&name);
        if !is_open(name, names) || names.moves(name) || is_built_in || is_axis {
            continue;
        }
        let vector = |name: &str| Expr::name(name).at(span);
        let length = |name: &str| Expr::call(Function::Norm, vec![vector(name)]).at(span);
        let direction = name.strip_suffix("_hat").and_then(|letter| roles.bold(letter));
        let value = match (roles.vector_of(name), roles.component(name), direction) {
            (None, None, None) => continue,
            _ if roles.is_momentum(name) || roles.loose_names().contains(name) && !names.has_params => continue,
            (Some(own), ..) => length(own),
            (_, Some((own, axis)), _) => Expr::new(Kind::Component(Box::new(vector(own)), axis)),
            (.., Some(own)) => product(vec![(false, vector(own)), (true, length(own))]),
        };
        items.push((Item::Let(label(name, span), None, value.at(span)), span));
    }
    for (name, argument) in sides().flat_map(|side| &side.calls) {
        let is_potential = matches!(name.as_str(), "V" | "U") && !has_model && !roles.gives(Energy::Potential);
        let is_known = names.arguments.contains_key(name);
        let Some(span) = place(name).filter(|_| !is_known && (is_potential || names.functions.contains(name))) else {
            continue;
        };
        names.arguments.insert(name.clone(), vec![argument.clone()]);
        items.extend((is_potential && is_open(name, names)).then(|| (Item::Function(label(name, span)), span)));
        let lacks_potential = roles.gives(Energy::Kinetic) && !roles.gives(Energy::Lagrangian);
        if is_potential && lacks_potential && !items.iter().any(|item| matches!(item.0, Item::Energy(..))) {
            let value = Expr::new(Kind::Apply(name.clone(), 0, vec![Expr::name(argument).at(span)])).at(span);
            items.push((Item::Energy(Energy::Potential, label(name, span), value), span));
        }
    }
    // A parameter is positive, but a condition may well set it to 0.
    let mut zeroed: Vec<&str> = Vec::new();
    for condition in surveys.iter().flat_map(|survey| conditions(&survey.scope)) {
        if let [Expr { kind: Kind::Name(name), .. }, zero] = &condition.sides[..]
            && zero.as_small_number() == Some(0)
            && is_positive(name)
            && !zeroed.contains(&name.as_str())
        {
            zeroed.push(name);
            items.push((
                Item::Assume(Chain { comparisons: vec![Comparison::AtLeast], ..condition.clone() }),
                condition.span,
            ));
        }
    }
    // The unknown of a secular determinant.
    let has_determinant =
        |side: &&Side| side.tokens.iter().any(|token| token.tok == Tok::Name(Function::Det.name().into(), 0));
    for name in
        ["omega", "lambda"].into_iter().filter(|name| names.has_params && is_open(name, names) && !names.knows(name))
    {
        let place = sides().filter(has_determinant).find(|side| side.uses.contains(name)).map(|side| side.span);
        items.extend(place.map(|span| (Item::Parameter(label(name, span), None), span)));
    }
    if !has_model && !names.has_coords {
        for name in roles.coordinates() {
            let span = place(name).unwrap_or_default();
            items.push((Item::Coordinate(label(name, span)), span));
        }
        items.push((Item::Block(Body::Coords), Span::default()));
    }
    if !has_model && !names.has_params && place(Name::ScriptL.text()).is_some() && roles.loose_names().contains("L") {
        items.extend(place("L").map(|span| (Item::Parameter(label("L", span), None), span)));
    }
    // No line of the document is one of these statements.
    items.into_iter().map(|(item, span)| Statement { item, span: Span { end: span.start, ..span } }).collect()
}

fn conditions(scope: &Scope) -> &[Chain] {
    match scope {
        Scope::Given(conditions) => conditions,
        Scope::Solution(inner) => conditions(inner),
        _ => &[],
    }
}

/// In a model, a potential energy that is not given is 0. In a document it has more likely been missed.
pub fn check_potential(expr: &Expr, roles: &Roles) -> Result<()> {
    let mut found = None;
    expr.walk(&mut |part| {
        found = found.or((part.as_builtin().and_then(Name::energy) == Some(Energy::Potential)).then_some(part));
    });
    match found.filter(|_| !roles.has_model && !roles.gives(Energy::Potential)) {
        Some(part) => refuse!(part.span, "no display defines the potential energy; say `lag: V = …` in a comment"),
        None => Ok(()),
    }
}

/// Refuses `∂F/∂q` of an `F(q, Q)` whose `Q` is defined by `q`. The author holds `Q` fixed there, and a model would not.
pub fn check_held_arguments(expr: &Expr, roles: &Roles, names: &Names) -> Result<()> {
    let moving_argument = |part: &Expr| {
        let Kind::Call(Function::Diff, operands) = &part.kind else { return None };
        let Definition { head, value, .. } = roles.definitions.get(operands[0].as_name()?)?;
        let is_generating = matches!(&*head.name, "F" | "F1" | "F2" | "F3" | "F4") && head.arguments.is_empty();
        let mut own = head.arguments.iter().chain(value.uses.iter().filter(|_| is_generating));
        let variable = names.variable(operands.get(1)?)?;
        own.clone().find(|it| names.variable(&names.expr(it)).as_ref() == Some(&variable))?;
        own.find(|it| names.variables_of(&Expr::name(it)).is_some_and(|all| all.has(&variable)))
    };
    let mut found = None;
    expr.walk(&mut |part| found = found.or(moving_argument(part).map(|name| (name, part.span))));
    match found {
        Some((name, span)) => refuse!(span, "`∂` cannot hold `{name}` fixed, as that is defined by the state"),
        None => Ok(()),
    }
}

/// Whether there is a kinetic energy and nothing else.
pub fn lacks_forces(roles: &Roles, statements: &[Statement]) -> bool {
    let acts = |statement: &Statement| match statement.item {
        Item::Energy(energy, ..) => energy != Energy::Kinetic,
        Item::Force(..) | Item::ForceAt(..) | Item::Dissipation(_) | Item::Constraint(..) | Item::Friction { .. } => {
            true
        }
        _ => false,
    };
    roles.gives(Energy::Kinetic) && !statements.iter().any(acts)
}
