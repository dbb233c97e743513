//! Edits that bring in what a line lacks: the right number, a factor or a term.

use super::cancelling::{gap, powers, shape};
use super::derivation::{Derivation, takes_back};
use super::edits::{Edit, Rank};
use super::fit::{self, Fit, Written};
use super::guesses;
use super::line::Line;
use super::pieces::{NEVER, Piece, Pieces, WORD, power, words};
use super::tree::{Parts, Site, factors, fraction, is_number, is_subject, negated, reversed, terms, with_factors};
use super::vocabulary::Vocabulary;
use super::wanted::{self, Wanted};
use crate::algebra::{Id, Uses};
use crate::builtin::Name;
use crate::resolving::constant_value;
use crate::syntax::ast::{Expr, Kind, Scope, product, sum};
use rustc_hash::FxHashMap;

/// How many ways to write one product are offered.
const MOST_SPELLINGS: usize = 8;
/// More factors than this make another term of it.
const MOST_FACTORS: usize = 3;
/// Points that tell a single piece or a number.
const FEW: usize = 5;
/// How deep in a side a dearer search still looks for brackets that were lost.
const SHALLOW: usize = 3;
/// What it costs that a missing term needs new brackets.
pub const BRACKETS: u32 = 2 * WORD;

/// One side of a line, with what its parts should be.
pub struct Side<'a> {
    pub index: usize,
    pub sites: &'a [Site<'a>],
    pub wanted: FxHashMap<Vec<usize>, Wanted>,
}

pub struct Finder<'a, 'b> {
    pub line: &'a mut Line<'b>,
    pub pieces: &'a Pieces,
    pub vocabulary: &'a Vocabulary,
    pub side: &'a Side<'a>,
}

/// A product that was recognized.
struct Found {
    minus: bool,
    parts: Parts,
    cost: u32,
}

impl Finder<'_, '_> {
    /// What a term has to be multiplied by. Within a derivative, that is right only if it is constant.
    fn ratio(&mut self, site: &Site) -> Option<Id> {
        match self.side.wanted.get(&site.path) {
            _ if !(site.is_term() || site.parent.is_none() && site.expr.children().len() > 1) => None,
            Some(&Wanted { wanted: Id::ZERO, .. } | &Wanted { actual: Id::ZERO, .. }) => None,
            Some(own) => Some(self.line.graph().div(own.wanted, own.actual)),
            None => {
                let scaled = product(vec![(false, Expr::builtin(Name::Hole)), (false, site.expr.clone())]);
                wanted::of_hole(self.line, self.side.index, site, &scaled)
            }
        }
    }

    /// What has to be added to a part.
    fn shortfall(&mut self, site: &Site) -> Option<Id> {
        let own = self.side.wanted.get(&site.path)?;
        // New brackets around a factor that has to vanish would only wipe it out.
        let is_open = site.may_be_sum() || !site.in_sum() && !is_number(site.expr) && own.wanted != Id::ZERO;
        is_open.then(|| self.line.graph().sub(own.wanted, own.actual))
    }

    /// A wrong number, or one missing factor.
    pub fn single_factors(&mut self, site: &Site) -> Vec<Edit> {
        let mut edits = Vec::new();
        let Some(ratios) = self.ratio(site).and_then(|id| self.line.column(id, FEW)) else { return edits };
        let number = fit::constant(ratios.iter().copied()).filter(|&ratio| ratio > 0.0);
        edits.extend(number.and_then(|ratio| self.renumbered(site, ratio)));
        for piece in &self.pieces.all {
            let powers = [2, -2, 4, -4, 6, -6, 1, -1, 3, -3].map(|half| (1.0, half));
            for (sign, half) in
                powers.into_iter().chain([(-1.0, 2), (-1.0, -2)]).filter(|power| power.1 > 0 || !piece.has_unknown)
            {
                if fit::are_equal(&ratios, piece.values.iter().map(|value| (sign * value).powf(f64::from(half) / 2.0)))
                    && let Some(base) = if sign > 0.0 { Some(piece.tree.clone()) } else { reversed(&piece.tree) }
                {
                    let factor = vec![(half < 0, power(&base, i32::unsigned_abs(half)))];
                    edits
                        .push(Edit::factors(site, Rank::MissingFactor, factor, self.vocabulary).dearer(piece.cost / 2));
                }
            }
        }
        edits
    }

    fn renumbered(&mut self, site: &Site, ratio: f64) -> Option<Edit> {
        let (numbers, rest): (Parts, Parts) = factors(site.expr).into_iter().partition(|part| is_number(&part.1));
        let written = constant_value(&product(numbers.clone())).ok()?;
        let Written { top, bottom } = fit::number(written * ratio, self.line.tolerance())?;
        let number = vec![(false, Expr::number(top)), (true, Expr::number(bottom))];
        let text = self.vocabulary.plain(&fraction(number.clone()));
        let hint = match numbers.len() {
            0 => format!("a factor {text} is missing here"),
            _ if fraction(number.clone()).kind == Expr::number(1).kind => "this number should not be here".into(),
            _ => format!("the number in this term should be {text}"),
        };
        let span = if let [(_, only)] = &numbers[..] { only.span } else { site.expr.span };
        let rank = if numbers.is_empty() { Rank::MissingNumber } else { Rank::Number };
        let edit = Edit::at(site, rank, with_factors(&fraction(rest), number, |_| true), hint);
        // A number reads better before a root than under it.
        Some(Edit { span, ..edit.dearer(u32::from(numbers.is_empty() && site.in_function)) })
    }

    /// The ways to write this as a number times powers of pieces. Where values leave it open, as they do for a mass of 1
    /// along one motion, it has the factors that are common to the terms `beside` it.
    fn products(&mut self, fit: &Fit, id: Id, beside: &Parts) -> Vec<Found> {
        let target = self.line.spend(fit.work() / 16 + 16 * self.line.point_count());
        let Some(target) = target.and_then(|()| self.line.column(id, usize::MAX)) else { return Vec::new() };
        let mut found = Vec::new();
        for halves in fit.products(&target, |halves| self.pieces.cost(halves)).into_iter().take(MOST_SPELLINGS) {
            for (halves, value) in self.pieces.completed(&target, halves) {
                let lacks = |&(piece, &half): &(&Piece, &i32)| {
                    piece.is_level && common_power(piece, beside).is_some_and(|common| common != half)
                };
                let lacking = self.pieces.all.iter().zip(&halves).filter(lacks).count() as u32;
                let Some(number) = fit::number(value.abs(), self.line.tolerance()) else { continue };
                let parts = self.pieces.factors(self.line, &number, &halves);
                let digits =
                    parts.iter().map(|part| if let Kind::Number(text) = &part.1.kind { 1 + text.len() } else { 0 });
                found.push(Found {
                    minus: value < 0.0,
                    cost: self.pieces.cost(&halves) + 2 * WORD * lacking + digits.sum::<usize>() as u32,
                    parts,
                });
            }
        }
        found.sort_by_key(|found| found.cost);
        found.retain(|found| found.cost < NEVER);
        found.truncate(MOST_SPELLINGS);
        found
    }

    /// Several missing factors, or a missing term that is a product of pieces.
    pub fn fitted(&mut self, site: &Site, fit: &Fit) -> Vec<Edit> {
        let mut edits = Vec::new();
        for found in self.ratio(site).map_or(Vec::new(), |id| self.products(fit, id, &Parts::new())) {
            // A wrong number beside a missing factor is a second slip.
            let has_number = |parts: &Parts| parts.iter().any(|part| is_number(&part.1));
            let is_one_slip = !(found.minus || has_number(&found.parts) && has_number(&factors(site.expr)));
            // One may lose what is above the bar or what is below it, but a quotient that varies turns any term into another.
            let is_quotient = [false, true].iter().all(|&divides| found.parts.iter().any(|part| part.0 == divides));
            let replaces = is_quotient
                && (found.parts.iter().any(|part| self.vocabulary.varies(&part.1)) || self.compensates(&found.parts));
            if is_one_slip && !replaces && (1..=MOST_FACTORS).contains(&found.parts.len()) {
                edits.push(
                    Edit::factors(site, Rank::MissingFactor, found.parts, self.vocabulary)
                        .dearer(4 * WORD + found.cost),
                );
            }
        }
        for found in self.shortfall(site).map_or(Vec::new(), |id| self.products(fit, id, &terms(site.expr))) {
            edits.extend(self.with_term(site, &sum(vec![(found.minus, fraction(found.parts))]), found.cost));
        }
        edits
    }

    /// Whether a constant quotient only makes up for what is written. With brackets it can turn any sum of the line's
    /// names into another, and where there are just two terms, any factor of one can be divided out by way of the other.
    fn compensates(&self, quotient: &Parts) -> bool {
        let is_written = |part: &Expr| {
            let own = shape(part);
            (is_number(part) || part.as_name().is_some())
                && self.line.written.iter().any(|side| side.any(|other| shape(other) == own))
        };
        let has_two_terms = terms(&gap(self.line.written)).len() == 2;
        let has_brackets = quotient.iter().any(|part| part.1.any(|inner| matches!(inner.kind, Kind::Sum(_))));
        let repeats = |(_, part): &(bool, Expr)| {
            if is_number(part) { is_written(part) } else { part.any(|inner| !is_number(inner) && is_written(inner)) }
        };
        (has_two_terms || has_brackets) && quotient.iter().any(repeats)
    }

    /// Whether a new term with these factors cancels some of what is written.
    fn makes_up_for_others(&mut self, site: &Site, parts: &Parts) -> Option<bool> {
        let is_bracket = |part: &(bool, Expr)| matches!(part.1.kind, Kind::Sum(_));
        // Among names alone, a further one may be defined as their difference.
        let is_name = |part: &(bool, Expr)| part.1.as_name().is_some();
        let are_names = parts.len() == 1 && parts.iter().chain(&terms(&gap(self.line.written))).all(is_name);
        let can_hide = are_names || parts.iter().any(is_bracket);
        let Some(own) = self.side.wanted.get(&site.path).filter(|_| can_hide) else { return Some(false) };
        let (below, above): (Parts, Parts) = parts.iter().cloned().partition(|part| part.0);
        let divisor = self.line.scalar(&product(below.into_iter().map(|part| (false, part.1)).collect()))?;
        let new = self.line.scalar(&product(above))?;
        // It can take back a formula on the other side as well.
        let faces_formula = !is_subject(&self.line.written[1 - self.side.index]);
        Some(
            takes_back(self.line, own.actual, new, divisor)
                || faces_formula && takes_back(self.line, own.wanted, new, divisor),
        )
    }

    fn with_term(&mut self, site: &Site, term: &Expr, cost: u32) -> Option<Edit> {
        // What outweighs the line is no slip in it.
        let written: u32 = self.line.written.iter().map(words).sum();
        let id = self.line.scalar(term).filter(|_| words(term) <= 2 * written + 10)?;
        let parts = factors(&terms(term).first()?.1);
        (!self.makes_up_for_others(site, &parts)?).then_some(())?;
        // Within brackets, a varying divisor could undo the factors outside. A short one is let in where a sum is written.
        let undoes = |part: &(bool, Expr)| {
            part.0 && self.vocabulary.varies(&part.1) && !(site.may_be_sum() && words(&part.1) <= 2)
        };
        (site.parent.is_none() || !parts.iter().any(undoes)).then_some(())?;
        // A formula for something does not use that thing, and seldom another unknown if it has none yet.
        let other = &self.line.written[1 - self.side.index];
        let is_other =
            |part: &Expr| shape(part) == shape(other) || powers(part).iter().any(|own| own.0 == shape(other));
        (!parts.iter().any(|part| is_other(&part.1))).then_some(())?;
        let has_unknown = self.line.graph().uses(id, Uses::FORCE);
        // An equation of motion, divided by one of its sides, is a 1 that any line could be multiplied by.
        let had_unknown = self.line.link.all_sides().into_iter().any(|side| self.line.graph().uses(side, Uses::FORCE));
        let is_ratio = has_unknown && parts.iter().any(|part| part.0 && self.vocabulary.varies(&part.1));
        // Nor is a claim about some states one of those equations with a side lost.
        let is_about_states = matches!(self.line.claim.written_scope, Scope::Given(_) | Scope::Along | Scope::At(_));
        (had_unknown || !(is_ratio || has_unknown && is_about_states)).then_some(())?;
        let is_explicit =
            self.side.wanted.get(&site.path).is_some_and(|own| !self.line.graph().uses(own.actual, Uses::FORCE));
        let cost = cost + if has_unknown && is_explicit { 2 * WORD } else { 0 };
        let is_inertial = has_unknown && parts.iter().any(|part| part.1.rate_of().is_some());
        // Of two sides, the one with more terms has more likely lost one.
        let place = match site.parent {
            None => u32::from(terms(site.expr).len() < terms(&self.line.written[1 - self.side.index]).len()),
            Some(_) if matches!(site.expr.kind, Kind::Sum(_)) => 0,
            Some(_) => BRACKETS,
        };
        let leads = is_inertial && self.side.index == 0 && terms(term).iter().all(|term| !term.0);
        Some(Edit::term(site, term, leads, self.vocabulary).dearer(cost + place))
    }

    /// Guesses, where the line cannot be solved for a part.
    pub fn guessed(&self, site: &Site) -> Vec<Edit> {
        if self.side.wanted.contains_key(&site.path) {
            Vec::new()
        } else {
            guesses::at(site, self.pieces, self.vocabulary)
        }
    }

    /// A term within a derivative, which is a constant times one of these products.
    pub fn within_derivative(&mut self, site: &Site, fit: &Fit, shapes: &[Parts]) -> Vec<Edit> {
        let mut edits = Vec::new();
        // A constant factor may have lost a term, too.
        let is_constant = !site.in_sum() && !self.vocabulary.varies(site.expr) && !is_number(site.expr);
        let constant = (is_constant && site.path.len() <= SHALLOW).then(Parts::new);
        let is_open = site.may_be_sum() && !self.vocabulary.is_dotted_coordinate(site);
        for shape in shapes.iter().filter(|_| is_open).chain(&constant) {
            let unknown = product([vec![(false, Expr::builtin(Name::Hole))], shape.clone()].concat());
            let new = sum([terms(site.expr), vec![(false, unknown)]].concat());
            let Some(id) = wanted::of_hole(self.line, self.side.index, site, &new) else { continue };
            for found in self.products(fit, id, &Parts::new()) {
                if !found.parts.iter().any(|part| self.vocabulary.varies(&part.1)) {
                    let mut parts = [found.parts, shape.clone()].concat();
                    parts.sort_by_key(|part| part.0);
                    let cost = found.cost + shape.iter().map(|part| WORD * words(&part.1)).sum::<u32>();
                    edits.extend(self.with_term(site, &sum(vec![(found.minus, fraction(parts))]), cost));
                }
            }
        }
        edits
    }

    /// A term or a factor with brackets that no piece has.
    pub fn derived(&mut self, site: &Site, derivation: &Derivation) -> Vec<Edit> {
        let mut edits = Vec::new();
        // A new bracket that divides by something varying could turn any term into another.
        let vocabulary = self.vocabulary;
        let divides = |part: &Expr| factors(part).iter().any(|factor| factor.0 && vocabulary.varies(&factor.1));
        let shortfall = (site.may_be_sum() || site.path.len() < SHALLOW).then(|| self.shortfall(site)).flatten();
        for id in shortfall.map_or(Vec::new(), |id| derivation.closed_forms(self.line, id)) {
            let tree = self.line.tree(id);
            if terms(&tree).len() == 1 && (site.may_be_sum() || !tree.any(divides)) {
                let tree = self.pieces.in_own_words(self.line, &tree);
                edits.extend(self.with_term(site, &tree, WORD * words(&tree)));
            }
        }
        let ratio = (site.is_term()
            && site.expr.any(|part| part.as_name().is_some())
            && self.side.wanted.contains_key(&site.path))
        .then(|| self.ratio(site))
        .flatten();
        for id in ratio.map_or(Vec::new(), |id| derivation.closed_forms(self.line, id)) {
            let tree = self.line.tree(id);
            let factor = match &terms(&tree)[..] {
                [(true, bracket)] if terms(bracket).len() > 1 => negated(bracket),
                _ => tree,
            };
            let parts = factors(&self.pieces.in_own_words(self.line, &factor));
            if matches!(&parts[..], [(_, only)] if terms(only).len() > 1 && !only.any(divides)) {
                let cost = 4 * WORD + WORD * words(&parts[0].1);
                edits.push(Edit::factors(site, Rank::MissingFactor, parts, self.vocabulary).dearer(cost));
            }
        }
        edits
    }
}

/// Twice the exponent that a piece has in all these terms, if it is a factor or a divisor of each.
fn common_power(piece: &Piece, terms: &Parts) -> Option<i32> {
    let divides =
        |term: &Expr| Some(factors(term).into_iter().find(|factor| shape(&factor.1) == shape(&piece.tree))?.0);
    let first = divides(&terms.first()?.1)?;
    let half = if first { -2 } else { 2 };
    terms.iter().all(|term| divides(&term.1) == Some(first)).then_some(half)
}
