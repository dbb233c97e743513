//! Where several claims are wrong, the slip may be in the model: looks for one edit of an energy or a constraint that
//! mends them and breaks none.

use super::cancelling::{cancels, gap, new_parts};
use super::edits::{Edit, Rank, structural};
use super::tree::{sites, terms};
use super::vocabulary::Vocabulary;
use crate::Equations;

use crate::algebra::{Graph, Id, Symbol};
use crate::builtin::Energy;
use crate::claims::decide::{SizedPoint, ordinary_point};
use crate::claims::{Culprit, Integrator, Needs, Outcome, Slip, outcomes};
use crate::mechanism::{Claim, Link, Scope};
use crate::syntax::Syntax;
use crate::syntax::ast::{Chain, Comparison, Expr, Item};
use std::cell::LazyCell;

/// Nodes that all edited models together may take.
const WORK: usize = 400_000;
/// What reading and sampling even a small model comes to.
const WORK_PER_MODEL: usize = 500;
const FEWEST_TRIED: usize = 4;
/// An edited constraint may have no solution, and it takes long to find that out.
const MOST_OF_CONSTRAINTS: usize = 24;
const MOST_EDITS: usize = 20_000;
const MOST_CONFIRMED: usize = 6;
/// The most parts of one expression that are edited, and names that are tried as its missing factor.
const MOST_SITES: usize = 200;
const MOST_FACTORS: usize = 30;
/// For a link that holds, in `f64` and beside its terms.
const TOLERANCE: f64 = 1e-9;

fn sides(item: &mut Item) -> Vec<&mut Expr> {
    match item {
        Item::Energy(.., expr) => vec![expr],
        Item::Constraint(_, chain) => chain.sides.iter_mut().collect(),
        _ => Vec::new(),
    }
}

fn edits_of(root: &Expr, vocabulary: &Vocabulary) -> Vec<Edit> {
    let (mut edits, has_rates) = (Vec::new(), root.any(|part| part.rate_of().is_some()));
    for site in sites(root).into_iter().take(MOST_SITES) {
        // A coordinate may have lost its dot where there are velocities. Elsewhere a dot would only take a force away.
        let may_be_dotted = site.expr.rate_of().is_some() || has_rates && vocabulary.is_coordinate(site.expr);
        // Each edit costs a model, so those that bring in a further function are left out.
        let is_worth_it = |edit: &Edit| match edit.rank {
            Rank::Dot => may_be_dotted,
            Rank::Root | Rank::OtherName => !edit.new.is_call(),
            _ => true,
        };
        edits.extend(structural(&site, vocabulary).into_iter().filter(is_worth_it));
        if site.is_term() {
            let factor =
                |rank: Rank, divides: bool, new: Expr| Edit::factors(&site, rank, vec![(divides, new)], vocabulary);
            edits.extend([false, true].map(|divides| factor(Rank::Number, divides, Expr::number(2)).dearer(3)));
            edits.extend(
                vocabulary.names.iter().take(MOST_FACTORS).map(|name| factor(Rank::MissingFactor, false, name.clone())),
            );
        }
    }
    edits
}

/// A statement's expression, or a constraint as one sum.
fn whole(item: &Item) -> Option<Expr> {
    match item {
        Item::Energy(.., expr) => Some(expr.clone()),
        Item::Constraint(_, chain) => Some(gap(&chain.sides)),
        _ => None,
    }
}

/// Whether an edit leaves each part of a statement a part to play. Nothing that it makes may cancel or vanish, and each
/// term that it makes in an energy must act on the motion.
fn makes_sense(edited: &mut Equations, old: &Item, new: &Item) -> Option<bool> {
    let is_energy = matches!(new, Item::Energy(..));
    let (old, new) = (whole(old)?, whole(new)?);
    let mut free = SizedPoint::new(ordinary_point(edited, Needs::Nothing)?);
    let mut constrained = SizedPoint::new(ordinary_point(edited, Needs::Constraints)?);
    let (claim, all) = (Claim { indices: Vec::new(), ..edited.mechanism.claims[0].clone() }, terms(&new));
    let mut is_idle = |part: &Expr| {
        let chain =
            Chain { sides: vec![part.clone(), Expr::number(0)], comparisons: vec![Comparison::Equal], span: part.span };
        // A part of a series has no value of its own.
        let Ok(link) = edited.reading.link(&mut edited.mechanism, &claim, &chain) else { return false };
        let graph = edited.graph();
        if is_energy && all.iter().any(|term| term.1 == *part) {
            let term = link.sides[0].0;
            let (forces, rate) = (forces_of(graph, term), Link { sides: vec![(graph.rate(term), Id::ZERO)], ..link });
            return free.agrees(graph, &forces, TOLERANCE, 0.0) || constrained.agrees(graph, &rate, TOLERANCE, 0.0);
        }
        // A constraint is meant to vanish as a whole, but not to make its own terms vanish.
        let point = if is_energy || *part == new { &mut free } else { &mut constrained };
        point.agrees(graph, &link, TOLERANCE, 0.0)
    };
    Some(!cancels(&old, &new) && !new_parts(&old, &new).into_iter().any(&mut is_idle))
}

/// Both sides of Lagrange's equations for one term. They are the same if it is a constant or a total derivative.
fn forces_of(graph: &mut Graph, term: Id) -> Link {
    let mut sides = Vec::new();
    for symbol in graph.symbols(&[term]).into_iter().take(MOST_SITES) {
        if let Symbol::Coordinate(i, _) = symbol {
            let momentum = graph.partial(term, Symbol::Coordinate(i, 1));
            sides.push((graph.rate(momentum), graph.partial(term, Symbol::Coordinate(i, 0))));
        }
    }
    Link { sides, ..Link::default() }
}

/// The edited model, with the parameters that the original was given.
fn rebuilt(original: &Equations, syntax: &Syntax) -> Option<Equations> {
    let (mut mechanism, reading) = original.reading.resolve(syntax).ok()?;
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

/// How many coordinates have a positive inertia of their own, at one point on the constraints.
fn massive(equations: &mut Equations) -> Option<usize> {
    let (mut values, mass) = (ordinary_point(equations, Needs::Constraints)?, equations.mass_matrix(WORK)?);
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
    let mut point = SizedPoint::new(ordinary_point(equations, Needs::Motion)?);
    let (graph, claims) = (&equations.mechanism.graph, &equations.mechanism.claims);
    wrong.iter().any(|&k| claims[k].links.iter().all(|link| point.agrees(graph, link, TOLERANCE, 0.0))).then_some(())
}

pub fn find(equations: &Equations, before: &[Option<Outcome>], integrator: Option<Integrator>) -> Option<Culprit> {
    let mechanism = &equations.mechanism;
    let wrong: Vec<usize> = (0..before.len()).filter(|&k| matches!(before[k], Some(Outcome::Wrong(_)))).collect();
    let unconditional: Vec<usize> = wrong
        .iter()
        .copied()
        .filter(|&k| matches!(mechanism.claims[k].scope, Scope::Always | Scope::Identically))
        .filter(|&k| mechanism.claims[k].links.iter().all(Link::is_plain))
        .collect();
    // Lines that only say that something vanishes or is constant are made true by wiping out a force.
    let is_telling = |&k: &usize| mechanism.claims[k].chain.sides.windows(2).any(|sides| terms(&gap(sides)).len() > 1);
    if wrong.len() < 2 || unconditional.is_empty() || !wrong.iter().any(is_telling) {
        return None;
    }
    let (mut syntax, mut candidates) = (equations.reading.syntax.clone(), Vec::new());
    let vocabulary = Vocabulary::of_model(equations);
    let unknowns = mechanism.size() + mechanism.constraints.len();
    let affordable = (WORK / (mechanism.graph.size() + WORK_PER_MODEL + unknowns.pow(3) / 16)).max(FEWEST_TRIED);
    for (position, statement) in syntax.statements.iter_mut().enumerate() {
        for (side, expr) in sides(&mut statement.item).into_iter().enumerate() {
            if candidates.len() > MOST_EDITS {
                break;
            }
            let own = edits_of(expr, &vocabulary);
            candidates.extend(own.into_iter().map(|edit| (position, side, edit)));
        }
    }
    // A potential's sign is a likelier slip than a negative kinetic energy.
    let is_kinetic = |position: usize| {
        matches!(&equations.reading.syntax.statements[position].item, Item::Energy(Energy::Kinetic, ..))
    };
    candidates
        .sort_by_key(|(position, _, edit)| (edit.cost, is_kinetic(*position), std::cmp::Reverse(edit.span.start)));
    let mut of_constraints = 0;
    candidates.retain(|(position, ..)| {
        let is_constraint = matches!(syntax.statements[*position].item, Item::Constraint(..));
        of_constraints += usize::from(is_constraint);
        !is_constraint || of_constraints <= MOST_OF_CONSTRAINTS
    });
    let (mut confirmed, inertias) = (0, LazyCell::new(|| massive(&mut equations.clone())));
    candidates.into_iter().take(affordable).find_map(|(position, side, edit)| {
        let mut item = equations.reading.syntax.statements[position].item.clone();
        let target = sides(&mut item).swap_remove(side);
        let sides = [target.clone(), edit.apply(target)];
        *target = sides[1].clone();
        let original = std::mem::replace(&mut syntax.statements[position].item, item);
        let edited = rebuilt(equations, &syntax);
        let item = std::mem::replace(&mut syntax.statements[position].item, original);
        let mut edited =
            edited.filter(|edited| edited.mechanism.claims.len() == before.len() && confirmed < MOST_CONFIRMED)?;
        sieve(&mut edited, &unconditional)?;
        makes_sense(&mut edited, &syntax.statements[position].item, &item)?.then_some(())?;
        // No mending takes away a coordinate, or makes its mass negative.
        (massive(&mut edited) >= *inertias).then_some(())?;
        confirmed += 1;
        let after = outcomes(&edited, integrator, false);
        let holds = |outcomes: &[Option<Outcome>], k: usize| outcomes[k].as_ref().is_some_and(Outcome::holds);
        let mends: Vec<usize> = wrong.iter().copied().filter(|&k| holds(&after, k)).collect();
        let fix = match &item {
            Item::Energy(_, letter, expr) => format!("{} = {}", letter.name, syntax.names.plain(expr)),
            Item::Constraint(_, chain) => format!("constraint {}", syntax.names.writer().chain(chain)),
            _ => return None,
        };
        let breaks = (0..before.len()).any(|k| holds(before, k) && !holds(&after, k));
        (mends.len() >= 2 && mends.iter().any(is_telling) && !breaks)
            .then_some(Culprit { slip: Slip { span: edit.span, hint: edit.hint, fix, chain: None, sides }, mends })
    })
}
