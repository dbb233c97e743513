//! The model's own derivation, as a source of what a line may lack.

use super::cancelling::shape;
use super::line::Line;
use super::pieces::{Piece, Pieces, power};
use super::tree::{Parts, factors, terms};
use super::vocabulary::Vocabulary;
use crate::algebra::{Graph, Id, Ring, Simplifier, Style, Uses, length};
use crate::builtin::Function;
use crate::printing::{Detail, Part};
use crate::syntax::ast::{Expr, Kind, product};
use rustc_hash::FxHashSet;

/// A larger model's derivation is too long to write, for the algebra and for a person.
const MOST_COORDINATES: usize = 4;
const MOST_NODES: usize = 2_000;
/// Terms for one simplification, and the work that each counts as.
const TERMS: usize = 4_000;
const WORK_PER_TERM: usize = 16;
/// The most symbols and numbers in an expression that is simplified.
const LONGEST: usize = 600;
const MOST_SQUARED: usize = 24;
const MOST_PAIRED: usize = 8;

#[derive(Default)]
pub struct Derivation {
    /// What vanishes on all motions, with the solutions for single unknowns first.
    relations: Vec<Id>,
    /// The sides of its equations.
    pub sides: Vec<Expr>,
    /// The terms of the energy, the momenta and the constraints.
    pub stored: Vec<Expr>,
}

impl Derivation {
    pub fn new(line: &mut Line) -> Derivation {
        let (mut derivation, equations) = (Derivation::default(), line.equations());
        let nodes = equations.mechanism.graph.reach(&equations.forcing, |_| true).len();
        if equations.mechanism.size() > MOST_COORDINATES || nodes > MOST_NODES {
            return derivation;
        }
        let (mut lines, energy) = (equations.worked(Detail::Summary).lines, equations.energy());
        lines.sort_by_key(|printed| !matches!(printed.part, Part::Solved | Part::Forces));
        for printed in lines {
            let sides: Vec<Expr> = [printed.left].into_iter().chain(printed.right.map(|right| right.1)).collect();
            match (printed.part, &sides[..]) {
                (Part::Equations | Part::Solved | Part::Forces, [left, right]) => {
                    let pair = line.scalar(left).zip(line.scalar(right));
                    derivation.relations.extend(pair.map(|(left, right)| line.graph().sub(left, right)));
                }
                (Part::Momenta, [_, momentum]) => derivation.stored.push(momentum.clone()),
                // Its momenta would be strangers to most lines.
                (Part::Hamiltonian, _) => continue,
                (Part::Constraints, _) => derivation.stored.extend(sides.clone()),
                _ => {}
            }
            derivation.sides.extend(sides.into_iter().skip(usize::from(printed.part == Part::Momenta)));
        }
        let energy = simplified(line, energy).map(|energy| line.tree(energy));
        derivation.stored.splice(..0, energy);
        derivation
    }

    /// The varying factors of each term that a conserved quantity may have.
    pub fn shapes(&self, pieces: &Pieces, vocabulary: &Vocabulary) -> Vec<Parts> {
        let (mut seen, mut shapes) = (FxHashSet::default(), Vec::new());
        let mut stack: Vec<Expr> =
            self.stored.iter().cloned().chain(simple_products(pieces, vocabulary)).rev().collect();
        while let Some(expr) = stack.pop() {
            for (_, term) in terms(&expr) {
                let varying: Parts = factors(&term).into_iter().filter(|factor| vocabulary.varies(&factor.1)).collect();
                // One term of a bracket may be missing, too.
                if let Some(k) = varying.iter().position(|factor| !factor.0 && terms(&factor.1).len() > 1) {
                    for (_, inner) in terms(&varying[k].1) {
                        stack.push(product([&varying[..k], &[(false, inner)], &varying[k + 1..]].concat()));
                    }
                }
                if !varying.is_empty() && seen.insert(shape(&product(varying.clone()))) {
                    shapes.push(varying);
                }
            }
        }
        shapes
    }

    /// Short ways to write a value: as it is, with one unknown taken from one equation, and with all of them put in.
    pub fn closed_forms(&self, line: &mut Line, value: Id) -> Vec<Id> {
        if line.spend(LONGEST).is_none() || length(line.graph(), value) > LONGEST {
            return Vec::new();
        }
        let (graph, mut ways) = (line.graph(), vec![value]);
        for &relation in &self.relations {
            for unknown in shared_unknowns(graph, value, relation) {
                ways.extend(eliminated(graph, &[value], relation, unknown));
            }
        }
        let mut all: Vec<Id> = [value].into_iter().chain(self.relations.iter().rev().copied()).collect();
        while all.len() > 1 {
            let relation = all.pop().unwrap_or(Id::ZERO);
            let unknowns = [shared_unknowns(graph, all[0], relation), shared_unknowns(graph, relation, relation)];
            if let Some(&unknown) = unknowns.concat().first() {
                all = eliminated(graph, &all, relation, unknown);
            }
        }
        ways.push(all[0]);
        let mut seen = FxHashSet::default();
        ways.retain(|&way| seen.insert(way));
        let mut forms: Vec<Id> = ways.into_iter().filter_map(|way| simplified(line, way)).collect();
        // With an unknown of its own, such a form would be an equation of motion and make the line's terms needless.
        forms.retain(|&form| form != Id::ZERO && !line.graph().uses(form, Uses::FORCE));
        forms
    }
}

/// Each varying piece, its square, and the products of the first few.
fn simple_products(pieces: &Pieces, vocabulary: &Vocabulary) -> Vec<Expr> {
    let is_simple = |piece: &&Piece| {
        !piece.has_unknown
            && !matches!(piece.tree.kind, Kind::Call(Function::Diff, _))
            && vocabulary.varies(&piece.tree)
            && terms(&piece.tree).len() == 1
    };
    let varying: Vec<&Expr> = pieces.all.iter().filter(is_simple).map(|piece| &piece.tree).take(MOST_SQUARED).collect();
    let mut all: Vec<Expr> = varying.iter().flat_map(|&tree| [tree.clone(), power(tree, 4)]).collect();
    for (k, &a) in varying.iter().enumerate().take(MOST_PAIRED) {
        all.extend(varying[..k].iter().map(|&b| product(vec![(false, b.clone()), (false, a.clone())])));
    }
    all
}

/// The accelerations, multipliers and rates of states that both have.
fn shared_unknowns(graph: &Graph, a: Id, b: Id) -> Vec<Id> {
    let [a, b] = [a, b].map(|root| graph.reach(&[root], |id| graph.uses(id, Uses::FORCE)));
    a.into_iter().filter(|id| graph.as_symbol(*id).is_some() && b.binary_search(id).is_ok()).collect()
}

/// The roots with an unknown taken from a relation that is linear in it.
fn eliminated(graph: &mut Graph, roots: &[Id], relation: Id, unknown: Id) -> Vec<Id> {
    let slope = graph.as_symbol(unknown).map_or(Id::ZERO, |symbol| graph.partial(relation, symbol));
    if slope == Id::ZERO {
        return roots.into();
    }
    let rest = graph.substitute(&[relation], Uses::FORCE, &[(unknown, Id::ZERO)].into_iter().collect())[0];
    let opposite = graph.neg(rest);
    let value = graph.div(opposite, slope);
    graph.substitute(roots, Uses::FORCE, &[(unknown, value)].into_iter().collect())
}

/// Does some algebra within the line's budget.
fn in_ring<T>(line: &mut Line, style: Style, work: impl FnOnce(&mut Ring) -> Option<T>) -> Option<T> {
    line.spend(0)?;
    let mut ring = Ring::new(line.graph(), style, TERMS, &[]);
    let result = work(&mut ring);
    let spent = TERMS - ring.budget;
    line.spend(spent * WORK_PER_TERM).and(result)
}

/// As one product, where that can be done.
fn simplified(line: &mut Line, id: Id) -> Option<Id> {
    line.spend(0)?;
    let mut simplifier = Simplifier { graph: line.graph(), positive: Vec::new(), budget: TERMS };
    let (short, spent) = (simplifier.try_simplify(id), TERMS - simplifier.budget);
    line.spend(spent * WORK_PER_TERM).and(short)
}

/// Whether a term `new/divisor` cancels some of what is there, once all is over that divisor and multiplied out. Then it
/// is the difference between a wrong line and a right one, and not a term that was dropped.
pub fn takes_back(line: &mut Line, present: Id, new: Id, divisor: Id) -> bool {
    let raised = line.graph().mul(present, divisor);
    let reduced = (divisor != Id::ONE).then(|| simplified(line, raised)).flatten();
    overlap(line, raised, new) || reduced.is_some_and(|reduced| overlap(line, reduced, new))
}

fn overlap(line: &mut Line, present: Id, new: Id) -> bool {
    let overlaps = in_ring(line, Style::Expanded, |ring| {
        ring.whole_angles = true;
        let (present, new) = (ring.form(present)?, ring.form(new)?);
        Some(new.0.keys().any(|monomial| present.0.contains_key(monomial)))
    });
    overlaps.unwrap_or(true)
}
