//! Where several claims are wrong, the slip may be in the model: looks for one edit of an energy or a constraint that
//! mends them and breaks none.

use super::edits::{Edit, Rank, sites, structural};
use super::slips;
use crate::Equations;
use crate::builtin::Energy;
use crate::claims::decide::{agrees, ordinary_point};
use crate::claims::{Culprit, Integrator, Needs, Outcome, Slip, outcomes};
use crate::mechanism::Scope;
use crate::printing::Notation;
use crate::resolving::resolve;
use crate::syntax::Syntax;
use crate::syntax::ast::{Expr, Item};

/// Nodes that all edited models together may take.
const WORK: usize = 400_000;
const MOST_CONFIRMED: usize = 6;

fn sides(item: &mut Item) -> Vec<&mut Expr> {
    match item {
        Item::Energy(.., expr) => vec![expr],
        Item::Constraint(_, chain) => chain.sides.iter_mut().collect(),
        _ => Vec::new(),
    }
}

fn edits(root: &Expr, names: &[String]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for site in sites(root).into_iter().take(200) {
        edits.extend(structural(&site, names));
        if site.is_term() {
            edits.extend([false, true].map(|divides| site.with_factor(Rank::Number, &Expr::number(2), divides)));
            edits.extend(names.iter().map(|name| site.with_factor(Rank::MissingFactor, &Expr::name(name), false)));
        }
    }
    edits
}

/// The edited model, with the parameters that the original was given.
fn rebuilt(original: &Equations, syntax: &Syntax) -> Option<Equations> {
    let (mut mechanism, reading) = resolve(syntax, &original.reading.constants).ok()?;
    let original = &original.mechanism;
    for parameter in &mut mechanism.parameters {
        let value = original
            .parameters
            .iter()
            .find(|other| other.name == parameter.name)
            .and_then(|other| original.value(other));
        parameter.default =
            value.and_then(dashu_ratio::RBig::simplest_from_f64).map(|value| mechanism.graph.number(value));
    }
    Some(Equations { reading, ..Equations::derive(mechanism).ok()? })
}

/// How many coordinates have a positive inertia of their own, at one point.
fn massive(equations: &mut Equations) -> Option<usize> {
    let (mut values, mass) = (ordinary_point(equations, Needs::Nothing)?, equations.mass_matrix(WORK)?);
    let graph = &equations.mechanism.graph;
    Some(
        mass.iter()
            .enumerate()
            .filter(|(i, row)| row.get(i).is_some_and(|&entry| values.get(graph, entry) > 0.0))
            .count(),
    )
}

/// Whether one of these claims holds at one point in `f64`.
fn sieve(equations: &mut Equations, wrong: &[usize]) -> Option<()> {
    let mut point = ordinary_point(equations, Needs::Motion)?;
    let (graph, claims) = (&equations.mechanism.graph, &equations.mechanism.claims);
    wrong.iter().any(|&k| claims[k].links.iter().all(|link| agrees(graph, &mut point, link, 1e-9))).then_some(())
}

pub fn find(equations: &Equations, before: &[Option<Outcome>], integrator: Option<Integrator>) -> Option<Culprit> {
    let mechanism = &equations.mechanism;
    let wrong: Vec<usize> = (0..before.len()).filter(|&k| matches!(before[k], Some(Outcome::Wrong(_)))).collect();
    let unconditional: Vec<usize> = wrong
        .iter()
        .copied()
        .filter(|&k| matches!(mechanism.claims[k].scope, Scope::Always | Scope::Identically))
        .collect();
    if wrong.len() < 2 || unconditional.is_empty() {
        return None;
    }
    let (mut syntax, names, mut candidates) =
        (equations.reading.syntax.clone(), slips::names(mechanism, 0), Vec::new());
    for (position, statement) in syntax.statements.iter_mut().enumerate() {
        for (side, expr) in sides(&mut statement.item).into_iter().enumerate() {
            candidates.extend(edits(expr, &names).into_iter().map(|edit| (position, side, edit)));
        }
    }
    // A potential's sign is a likelier slip than a negative kinetic energy.
    let is_kinetic = |position: usize| {
        matches!(&equations.reading.syntax.statements[position].item, Item::Energy(Energy::Kinetic, ..))
    };
    candidates
        .sort_by_key(|(position, _, edit)| (edit.rank, is_kinetic(*position), std::cmp::Reverse(edit.span.start)));
    let (mut confirmed, inertias) = (0, massive(&mut equations.clone()));
    candidates.into_iter().take(WORK / mechanism.graph.size()).find_map(|(position, side, edit)| {
        let mut item = equations.reading.syntax.statements[position].item.clone();
        let target = sides(&mut item).swap_remove(side);
        *target = edit.apply(target);
        let original = std::mem::replace(&mut syntax.statements[position].item, item);
        let edited = rebuilt(equations, &syntax);
        let item = std::mem::replace(&mut syntax.statements[position].item, original);
        let mut edited =
            edited.filter(|edited| edited.mechanism.claims.len() == before.len() && confirmed < MOST_CONFIRMED)?;
        sieve(&mut edited, &unconditional)?;
        // No mending takes away a coordinate, or makes its mass negative.
        (massive(&mut edited) >= inertias).then_some(())?;
        confirmed += 1;
        let after = outcomes(&edited, integrator, false);
        let holds = |outcomes: &[Option<Outcome>], k: usize| outcomes[k].as_ref().is_some_and(Outcome::holds);
        let mends: Vec<usize> = wrong.iter().copied().filter(|&k| holds(&after, k)).collect();
        let fix = match &item {
            Item::Energy(energy, _, expr) => format!("{} = {}", energy.name(), Notation::Plain.write(expr)),
            Item::Constraint(_, chain) => format!("constraint {}", slips::write(chain)),
            _ => return None,
        };
        let breaks = (0..before.len()).any(|k| holds(before, k) && !holds(&after, k));
        (mends.len() >= 2 && !breaks).then_some(Culprit { slip: Slip { span: edit.span, hint: edit.hint, fix }, mends })
    })
}
