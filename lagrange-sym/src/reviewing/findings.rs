//! What each line of a document comes to.

use super::Review;
use crate::algebra::{Id, Symbol, Uses};
use crate::builtin::Name;
use crate::claims::{Needs, Outcome};
use crate::documents::{Gap, Line};
use crate::mechanism::{Claim, Link, Parameter, Scope};
use crate::syntax::ast::{Expr, Item};
use crate::{Diagnostic, Equations, Sources, Span};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub enum Found {
    /// With the claim's position among those of the equations.
    Judged(usize, Outcome),
    Unread(Diagnostic),
}

pub struct Finding {
    /// The beginning of the equation, or of its row that is at fault.
    pub row: Span,
    pub whole: Span,
    pub prefix: Option<Span>,
    pub found: Found,
}

/// The row that has this place, or else the first.
fn row(line: &Line, place: Option<Span>) -> Span {
    let place = place.filter(|&place| line.span.contains(place));
    let is_before = |row: &&Span| place.is_some_and(|place| row.start <= place.start);
    line.rows.iter().rfind(is_before).copied().unwrap_or(line.span)
}

impl Review {
    /// `outcomes` are those of the equations' claims. A line that only defines something has no finding.
    pub fn findings(&self, outcomes: &[Option<Outcome>], sources: &Sources) -> Vec<Finding> {
        let mut by_statement: FxHashMap<Span, Vec<(usize, &Claim, &Outcome)>> = FxHashMap::default();
        let claims = self.equations.iter().flat_map(|equations| &equations.mechanism.claims);
        for (position, (claim, outcome)) in claims.zip(outcomes).enumerate() {
            by_statement.entry(claim.span).or_default().extend(outcome.iter().map(|it| (position, claim, it)));
        }
        let free = self.equations.as_ref().map(free_parameters).unwrap_or_default();
        let by_start: BTreeMap<(u32, u32), &Line> =
            self.lines.iter().map(|it| ((it.span.file, it.span.start), it)).collect();
        let mut findings = Vec::new();
        for line in &self.lines {
            let finding = |row: Span, found: Found| Finding { row, whole: line.span, prefix: line.prefix, found };
            let mut own: Vec<_> =
                line.statements.iter().filter_map(|span| by_statement.remove(span)).flatten().collect();
            if let Some(error) = &line.error {
                // What is left of a chain may still be wrong.
                own.retain(|(_, claim, outcome)| {
                    matches!(outcome, Outcome::Wrong(_))
                        && !line.sides.is_empty()
                        && !claim.links.is_empty()
                        && self.doubt(line, claim, outcome, &free).is_none()
                });
                if own.is_empty() {
                    findings.push(finding(
                        row(line, error.span),
                        Found::Unread(self.cause(line, error, &by_start, sources)),
                    ));
                }
            }
            if line.is_one_claim {
                own = own.iter().find(|claim| !claim.2.holds()).or(own.first()).copied().into_iter().collect();
            }
            findings.extend(own.into_iter().map(|(position, claim, outcome)| {
                let fault = match outcome {
                    // The sign of a link begins its row, or else follows the side before.
                    Outcome::Wrong(refutation) => claim.chain.sides.get(refutation.link + 1).map(|side| side.span),
                    _ => None,
                };
                match self.doubt(line, claim, outcome, &free) {
                    Some(doubt) => finding(row(line, fault), Found::Unread(Diagnostic::at(claim.chain.span, doubt))),
                    None if line.is_one_claim => {
                        finding(row(line, fault), Found::Judged(position, noted(outcome, line)))
                    }
                    None => finding(claim.span, Found::Judged(position, outcome.clone())),
                }
            }));
        }
        findings
    }

    /// The error of another line is told there.
    fn cause(
        &self,
        line: &Line,
        error: &Diagnostic,
        by_start: &BTreeMap<(u32, u32), &Line>,
        sources: &Sources,
    ) -> Diagnostic {
        let has = |line: &&Line| error.span.is_some_and(|place| line.span.contains(place));
        let before = error.span.and_then(|place| by_start.range(..=(place.file, place.start)).next_back());
        match before.map(|found| *found.1).filter(|other| has(other) && !has(&line)) {
            Some(other) => {
                let number = sources.place(row(other, error.span)).line;
                Diagnostic::at(line.span, format!("it rests on line {number}, which is not read"))
            }
            None => Diagnostic::at(error.span.unwrap_or(line.span), &error.message),
        }
    }

    /// Why this outcome is no verdict on what the author means.
    fn doubt(&self, line: &Line, claim: &Claim, outcome: &Outcome, free: &[Symbol]) -> Option<String> {
        let equations = self.equations.as_ref()?;
        let (graph, sides): (_, Vec<Id>) =
            (&equations.mechanism.graph, claim.links.iter().flat_map(Link::all_sides).collect());
        let has_whole = mentions(claim, |part| matches!(part.as_name(), Some("L" | "ℒ" | "H")));
        let needs_motion = !is_plain(claim) || has_whole || sides.iter().any(|&side| graph.uses(side, Uses::FORCE));
        let is_fixed = |side: &Id| !graph.uses(*side, Uses::VARYING);
        let may_be_constraint = sides.iter().any(is_fixed)
            && !sides.iter().all(is_fixed)
            && !sides.iter().any(|&side| graph.uses(side, Uses::VELOCITY));
        let gap = self.gap.as_ref().filter(|gap| match (gap, outcome) {
            (Gap::NoPotential, Outcome::Proved(_) | Outcome::Agrees { .. }) => false,
            (_, Outcome::Proved(needs) | Outcome::Agrees { needs, .. }) => *needs == Needs::Motion,
            (Gap::Inertia(_), _) => false,
            (Gap::Statement(_), _) => true,
            (Gap::Energy(_), _) => needs_motion || may_be_constraint,
            _ => needs_motion,
        });
        let gap = gap.map(|gap| gap.cause().into());
        gap.or(line.doubt.clone().filter(|_| !outcome.holds())).or_else(|| {
            let name = &unexplained(equations, claim, outcome, free)?.name;
            Some(format!("`{name}` is in no energy, force or constraint, and nothing says what it is"))
        })
    }
}

fn noted(outcome: &Outcome, line: &Line) -> Outcome {
    let mut outcome = outcome.clone();
    if let Outcome::Wrong(refutation) = &mut outcome {
        refutation.note = refutation.note.take().or(line.note.map(String::from));
    }
    outcome
}

fn is_plain(claim: &Claim) -> bool {
    matches!(claim.scope, Scope::Always | Scope::Identically)
}

fn mentions(claim: &Claim, test: impl Fn(&Expr) -> bool) -> bool {
    claim.chain.sides.iter().any(|side| side.any(&test))
}

/// One of the `free` parameters on whose being any constant the outcome may rest.
fn unexplained<'a>(
    equations: &'a Equations,
    claim: &Claim,
    outcome: &Outcome,
    free: &[Symbol],
) -> Option<&'a Parameter> {
    let mechanism = &equations.mechanism;
    let sides: Vec<Id> = claim.links.iter().flat_map(Link::all_sides).collect();
    let symbols = mechanism.graph.symbols(&sides);
    free.iter().find_map(|&symbol| {
        let Symbol::Parameter(index) = symbol else { return None };
        let parameter = &mechanism.parameters[index];
        let is_listed = equations.reading.syntax.statements.iter().any(|statement| {
            // A statement that is only supplied takes up no text.
            matches!(&statement.item, Item::Parameter(label, _) if label.span == parameter.span)
                && !statement.span.range().is_empty()
        });
        let has = |expr: &Expr| expr.any(|part| part.as_name() == Some(&parameter.name));
        let is_differentiated = mentions(claim, |part| part.rate_of().is_some_and(has))
            || mentions(claim, |part| part.is(Name::Const)) && claim.chain.sides.iter().any(has);
        let stands_alone = is_plain(claim) && sides.iter().any(|&side| mechanism.graph.as_symbol(side) == Some(symbol));
        let matters = if outcome.holds() {
            is_differentiated && !is_listed
        } else {
            stands_alone || !is_listed && symbols.contains(&symbol)
        };
        (matters && !matches!(claim.scope, Scope::Solution(_))).then_some(parameter)
    })
}

/// Those that the motion does not depend on.
fn free_parameters(equations: &Equations) -> Vec<Symbol> {
    let mechanism = &equations.mechanism;
    let roots = [&[mechanism.lagrangian][..], &equations.forcing, &equations.constraint_rates, &mechanism.state_rates];
    let gaps = mechanism.constraints.iter().map(|row| row.function);
    let bound = mechanism.graph.symbols(&roots.concat().into_iter().chain(gaps).collect::<Vec<Id>>());
    (0..mechanism.parameters.len()).map(Symbol::Parameter).filter(|symbol| !bound.contains(symbol)).collect()
}
