//! Marks a sheet: which lines hold, which follow from its own wrong energies, and which answer the questions.

use super::answers::Examiner;
use super::{Finding, Found, Given, Review};
use crate::builtin::Energy;
use crate::claims::{self, Integrator, Outcome};
use crate::documents::System;
use crate::syntax::Syntax;
use crate::syntax::ast::{Expr, Item, Label, Statement};
use crate::{Equations, Sources};

pub struct MarkedLine {
    pub finding: Finding,
    /// Whether it is wrong, but right for the sheet's own energies.
    pub follows: bool,
    /// The positions of the questions that it answers.
    pub answers: Vec<usize>,
}

/// The name and the quantity of each, in order.
pub fn questions(problem: &Syntax) -> Vec<(&str, &Expr)> {
    let statements = problem.statements.iter();
    statements
        .filter_map(
            |it| if let Item::Question(label, quantity) = &it.item { Some((&*label.name, quantity)) } else { None },
        )
        .collect()
}

/// A wrong energy of the sheet's own, and the position of its claim.
struct OwnEnergy {
    energy: Energy,
    value: Expr,
    claim: usize,
}

pub fn mark(
    system: &System,
    problem: Given,
    sources: &mut Sources,
    integrator: Integrator,
) -> (Review, Vec<MarkedLine>) {
    let review = Review::new(system, Some(problem), sources);
    let outcomes = review.equations.as_ref().map_or(Vec::new(), |own| claims::outcomes(own, Some(integrator), false));
    let line = |finding: Finding| MarkedLine { finding, follows: false, answers: Vec::new() };
    let mut lines: Vec<MarkedLine> = review.findings(&outcomes, sources).into_iter().map(line).collect();
    let syntax = &problem.reading.syntax;
    let Some((equations, mut examiner)) =
        review.equations.as_ref().and_then(|own| Some((own, Examiner::new(own, syntax)?)))
    else {
        return (review, lines);
    };
    let (claims, questions) = (&equations.mechanism.claims, questions(syntax));
    for line in &mut lines {
        if let Found::Judged(claim, _) = line.finding.found {
            line.answers
                .extend((0..questions.len()).filter(|&k| examiner.answer(&claims[claim], questions[k].1).is_some()));
        }
    }
    let mut own = |energy: Energy| {
        let quantity = Expr::builtin(energy.name());
        let last = lines.iter().rev().find_map(|line| {
            let Found::Judged(claim, outcome) = &line.finding.found else { return None };
            Some((*claim, outcome, examiner.answer(&claims[*claim], &quantity)?))
        });
        let (claim, _, sides) = last.filter(|last| matches!(last.1, Outcome::Wrong(_)))?;
        let [left, right] = sides.map(|side| &claims[claim].chain.sides[side]);
        let is_letter = |side: &Expr| examiner.energy(side) == Some(energy);
        let value = [(left, right), (right, left)].into_iter().find(|pair| is_letter(pair.0))?.1.clone();
        Some(OwnEnergy { energy, value, claim })
    };
    let parts: Vec<OwnEnergy> = [Energy::Kinetic, Energy::Potential].into_iter().filter_map(&mut own).collect();
    for energies in [parts, own(Energy::Lagrangian).into_iter().collect()].iter().filter(|own| !own.is_empty()) {
        let Ok(mut theirs) = Equations::resolve(with_energies(equations, energies), problem.settings, sources) else {
            continue;
        };
        let is_open = |line: &&mut MarkedLine| match line.finding.found {
            Found::Judged(claim, Outcome::Wrong(_)) => !line.follows && energies.iter().all(|own| own.claim != claim),
            _ => false,
        };
        let all = std::mem::take(&mut theirs.mechanism.claims);
        for line in lines.iter_mut().filter(is_open) {
            let Found::Judged(position, _) = line.finding.found else { continue };
            let is_same = |claim: &&crate::mechanism::Claim| {
                claim.span == claims[position].span && claim.indices == claims[position].indices
            };
            theirs.mechanism.claims = all.iter().filter(is_same).cloned().collect();
            let is_source = energies
                .iter()
                .any(|own| examiner.answer(&claims[position], &Expr::builtin(own.energy.name())).is_some());
            line.follows =
                !is_source && claims::outcomes(&theirs, Some(integrator), false).iter().flatten().any(Outcome::holds);
        }
    }
    (review, lines)
}

fn with_energies(equations: &Equations, energies: &[OwnEnergy]) -> Syntax {
    let mut syntax = equations.reading.syntax.clone();
    for OwnEnergy { energy, value, .. } in energies {
        syntax.statements.retain(|statement| !matches!(statement.item, Item::Energy(given, ..) if given == *energy));
        let letter = Label { name: energy.name().text().into(), span: value.span, index: None, last_index: None };
        syntax.statements.push(Statement { item: Item::Energy(*energy, letter, value.clone()), span: value.span });
    }
    syntax
}
