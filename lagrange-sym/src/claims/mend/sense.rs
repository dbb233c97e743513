//! Whether an edit puts an equation right, and does not just make it true.
//!
//! An edit can make any line true by wiping out what is wrong with it, or by leaving nothing to be wrong. So nothing
//! that it brings in may vanish or cancel, and what is left must still say something about the same quantities.

use super::edits::Rank;
use super::line::{Line, Points};
use super::tree::{factors, is_number, is_subject, terms};
use crate::algebra::{Symbol, Uses};
use crate::builtin::{Function, Name};
use crate::claims::Needs;
use crate::resolving::parse_number;
use crate::syntax::ast::{Expr, Kind, sum};
use dashu_ratio::RBig;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// A number that is the same for trees that differ only in the order of terms and factors, or in how a rate is spelled.
pub fn shape(expr: &Expr) -> u64 {
    // Fx alone is nearly linear, and so would not tell `a*b + c*d` from `a*c + b*d`.
    let mix = |value: u64| FxBuildHasher.hash_one(value ^ value >> 29).rotate_left(17).wrapping_mul(value | 1);
    let unordered = |parts: &[(bool, Expr)]| {
        let hashes = parts.iter().map(|(mark, part)| mix(FxBuildHasher.hash_one((mark, shape(part)))));
        hashes.fold(0, u64::wrapping_add)
    };
    let once = |inner: u64| mix(inner.wrapping_add(1));
    if let Some(inner) = expr.rate_of() {
        let first = once(shape(inner));
        return if matches!(expr.kind, Kind::Call(Function::Ddot, _)) { once(first) } else { first };
    }
    let own = match &expr.kind {
        Kind::OfTime(inner) => return shape(inner),
        Kind::Sum(parts) | Kind::Product(parts) => unordered(parts),
        kind => {
            let label = match kind {
                Kind::Number(text) | Kind::Name(text) | Kind::Member(text, _) => FxBuildHasher.hash_one(text),
                Kind::Builtin(name) => FxBuildHasher.hash_one(name),
                Kind::Call(function, _) => FxBuildHasher.hash_one(function),
                Kind::Apply(function, primes, _) => FxBuildHasher.hash_one((function, primes)),
                Kind::Component(_, axis) => *axis as u64,
                _ => 0,
            };
            expr.children().into_iter().fold(label, |hash, child| mix(hash).wrapping_add(shape(child)))
        }
    };
    mix(FxBuildHasher.hash_one((std::mem::discriminant(&expr.kind), own)))
}

fn number(expr: &Expr) -> Option<RBig> {
    if let Kind::Number(text) = &expr.kind { Some(parse_number(text, expr.span).ok()?.0) } else { None }
}

/// The shape of the base and the exponent of each factor that is no number.
fn powers(term: &Expr) -> Vec<(u64, i64)> {
    let power = |(divides, factor): (bool, Expr)| {
        let (base, exponent) = match &factor.kind {
            Kind::Power(base, exponent)
                if let Kind::Number(text) = &exponent.kind
                    && let Ok(whole) = text.parse::<i32>() =>
            {
                (shape(base), i64::from(whole))
            }
            _ => (shape(&factor), 1),
        };
        (base, if divides { -exponent } else { exponent })
    };
    factors(term).into_iter().filter(|factor| !is_number(&factor.1)).map(power).collect()
}

/// The numbers of the terms, gathered by what they multiply. Brackets that only have a sign are opened.
fn like_terms(expr: &Expr, minus: bool, groups: &mut BTreeMap<Vec<(u64, i64)>, Vec<RBig>>) {
    if let Kind::Sum(terms) = &expr.kind {
        return terms.iter().for_each(|(own, term)| like_terms(term, minus ^ own, groups));
    }
    let mut total = if minus { RBig::NEG_ONE } else { RBig::ONE };
    for (divides, value) in factors(expr).iter().filter_map(|factor| Some((factor.0, number(&factor.1)?))) {
        total = if divides && !value.is_zero() { total / value } else { total * value };
    }
    let mut rest = BTreeMap::new();
    powers(expr).into_iter().for_each(|(base, exponent)| *rest.entry(base).or_default() += exponent);
    groups.entry(rest.into_iter().filter(|power| power.1 != 0).collect()).or_default().push(total);
}

/// How much of a tree cancels as it is written.
#[derive(Default)]
struct Cancelling {
    /// Terms that have their exact opposite beside them.
    terms: usize,
    /// Terms that have a like term of the other sign beside them.
    like_terms: usize,
    /// Factors that are divisors too.
    factors: usize,
}

impl Cancelling {
    fn within(root: &Expr) -> Cancelling {
        let mut count = Cancelling::default();
        root.walk(&mut |part| match &part.kind {
            Kind::Sum(_) => {
                let mut groups = BTreeMap::new();
                like_terms(part, false, &mut groups);
                for numbers in groups.values() {
                    let all: FxHashSet<&RBig> = numbers.iter().filter(|number| !number.is_zero()).collect();
                    count.terms += numbers.iter().filter(|&number| all.contains(&-number)).count();
                    let has_sign = |minus: bool| all.iter().any(|&number| (*number < RBig::ZERO) == minus);
                    count.like_terms += if has_sign(true) && has_sign(false) { numbers.len() } else { 0 };
                }
            }
            Kind::Product(_) => {
                // What a bracket divides by may cancel as well.
                let brackets =
                    factors(part).into_iter().filter(|factor| !factor.0 && matches!(factor.1.kind, Kind::Sum(_)));
                let within: Vec<_> =
                    brackets.flat_map(|bracket| terms(&bracket.1)).flat_map(|term| powers(&term.1)).collect();
                let own = powers(part);
                let below: FxHashSet<u64> =
                    own.iter().chain(&within).filter(|power| power.1 < 0).map(|power| power.0).collect();
                count.factors += own.iter().filter(|power| power.1 > 0 && below.contains(&power.0)).count();
            }
            _ => {}
        });
        count
    }
}

/// Whether more of `new` cancels than of `old`, or all of it.
pub fn cancels(old: &Expr, new: &Expr) -> bool {
    let (before, after, mut groups) = (Cancelling::within(old), Cancelling::within(new), BTreeMap::new());
    like_terms(new, false, &mut groups);
    let has_opposites = |numbers: &Vec<RBig>| numbers.iter().all(|number| numbers.contains(&-number));
    groups.values().all(has_opposites)
        || after.terms > before.terms
        || after.like_terms > before.like_terms
        || after.factors > before.factors
}

/// The parts of `new` that `old` does not have, or not as often.
pub fn new_parts<'a>(old: &Expr, new: &'a Expr) -> Vec<&'a Expr> {
    let (mut counts, mut parts) = (FxHashMap::<u64, usize>::default(), Vec::new());
    old.walk(&mut |part| *counts.entry(shape(part)).or_default() += 1);
    new.walk(&mut |part| match counts.get_mut(&shape(part)) {
        Some(count @ 1..) => *count -= 1,
        _ => parts.push(part),
    });
    parts
}

/// A line as one sum that is claimed to be 0.
pub fn gap(sides: &[Expr]) -> Expr {
    if sides[1].is(Name::Const) {
        return sides[0].clone().dotted(1);
    }
    sum([terms(&sides[0]), terms(&sides[1]).into_iter().map(|(minus, term)| (!minus, term)).collect()].concat())
}

/// How a mended line holds.
pub struct Standing {
    pub rank: Rank,
    pub needs: Needs,
    /// Where a part has to vanish to count as wiped out.
    pub points: Points,
}

pub fn makes_sense(line: &mut Line, mended: &[Expr], standing: &Standing) -> bool {
    let (old, new) = (gap(line.written), gap(mended));
    if cancels(&old, &new) || only_restates(line, &old, mended, standing) {
        return false;
    }
    // The whole is meant to vanish, and with it what `balance` finds at its heart.
    let mut meant = Vec::new();
    let Some(heart) = balance(line, &new, standing, &mut meant) else { return false };
    let parts = new_parts(&old, &new);
    let is_new = parts.iter().any(|&part| std::ptr::eq(part, heart));
    let says_something = match &heart.kind {
        Kind::Sum(terms) => {
            let is_factor = meant.iter().any(|part| matches!(part.kind, Kind::Product(_)));
            !(is_factor && standing.needs == Needs::Nothing)
                && terms.iter().any(|term| !line.vanishes(&term.1, standing.points))
        }
        // A lone quantity vanishes only if the motion makes it so, and it must be the one that the line was about.
        _ if is_new => {
            let is_kept = standing.needs == Needs::Motion
                || standing.rank == Rank::Dot && heart.rate_of().is_some_and(|inner| terms(inner).len() == 1);
            standing.needs != Needs::Nothing && is_kept && shares_a_varying_name(line, heart, &old)
        }
        _ => is_subject(heart),
    };
    let is_meant = |part: &Expr| meant.iter().any(|&other| std::ptr::eq(other, part));
    // Within a derivative, a constant term is as good as 0.
    let is_new = |part: &Expr| parts.iter().any(|&other| std::ptr::eq(other, part));
    let sums = parts.iter().filter_map(|part| part.rate_of()).filter(|inner| matches!(inner.kind, Kind::Sum(_)));
    let sums = sums.filter(|sum| sum.children().len() > 1);
    let fresh = sums.flat_map(|sum| {
        sum.children().into_iter().filter(move |term| is_new(term) || !is_new(sum) && standing.rank == Rank::Dot)
    });
    let rates: Vec<Expr> = fresh.map(|term| term.clone().dotted(1)).collect();
    let mut brought_in = parts.iter().copied().filter(|part| !is_meant(part)).chain(&rates);
    says_something && brought_in.all(|part| !line.vanishes(part, standing.points))
}

/// Whether the line only comes to spell one thing in two ways. Any single term can be set equal to its own value, and
/// that is worth saying only of a name or a partial derivative that stands for something.
fn only_restates(line: &mut Line, old: &Expr, mended: &[Expr], standing: &Standing) -> bool {
    let is_symbol =
        |line: &mut Line, expr: &Expr| line.scalar(expr).is_some_and(|id| line.graph().as_symbol(id).is_some());
    let (old, new) = (terms(old), terms(&gap(mended)));
    match (&old[..], &new[..], standing.needs) {
        ([(_, lone)], [_, _, ..], Needs::Nothing) => match lone.kind {
            Kind::Call(Function::Diff, _) => false,
            _ => lone.as_name().is_none() || is_symbol(line, lone),
        },
        // As in `m*R*dot(a) = m*r*dot(a)`, where the constraint is about something else.
        ([_], [(_, first), (_, second)], Needs::Constraints) => {
            let [first, second] =
                [first, second].map(|term| line.scalar(term).map_or(Vec::new(), |id| line.graph().symbols(&[id])));
            first.iter().any(|symbol| matches!(symbol, Symbol::Coordinate(..)) && second.contains(symbol))
        }
        // As in `a + l*a*ddot(a)/(g*sin(a)) = 0`, where the term is multiplied by a quotient that the motion makes 1.
        ([_], [(_, first), (_, second)], Needs::Motion) => {
            let [first, second] = [first, second].map(|term| {
                powers(&Expr::new(Kind::Product(
                    factors(term).into_iter().filter(|factor| varies(line, &factor.1)).collect(),
                )))
            });
            let is_shared = |own: &(u64, i64)| second.iter().any(|other| other.0 == own.0);
            first.iter().any(is_shared) && first.iter().chain(&second).any(|power| power.1 < 0)
        }
        (.., Needs::Nothing) => {
            mended.iter().all(|side| side.as_name().is_some()) && line.scalar(&mended[0]) == line.scalar(&mended[1])
        }
        _ => false,
    }
}

/// The sum or the single quantity whose vanishing makes the line true. `passed` gets it and all that holds it.
/// `None` if the line is a product in which other things vary, and which a mere factor of 0 makes true.
fn balance<'a>(line: &mut Line, expr: &'a Expr, standing: &Standing, passed: &mut Vec<&'a Expr>) -> Option<&'a Expr> {
    passed.push(expr);
    match &expr.kind {
        Kind::Sum(terms) if terms.len() == 1 => balance(line, &terms[0].1, standing, passed),
        Kind::Product(parts) => {
            let zero = parts.iter().position(|part| !part.0 && line.vanishes(&part.1, Points::Scoped))?;
            let heart = balance(line, &parts[zero].1, standing, passed)?;
            let is_alone = parts.iter().enumerate().all(|(k, part)| k == zero || !varies(line, &part.1));
            let is_law = matches!(heart.kind, Kind::Sum(_)) && standing.needs == Needs::Motion;
            (is_alone || is_law).then_some(heart)
        }
        _ => Some(expr),
    }
}

fn varies(line: &mut Line, expr: &Expr) -> bool {
    line.scalar(expr).is_none_or(|id| line.graph().uses(id, Uses::VARYING))
}

fn shares_a_varying_name(line: &mut Line, new: &Expr, old: &Expr) -> bool {
    let (mut known, mut shared) = (FxHashSet::default(), Vec::new());
    let is_name = |part: &Expr| part.as_name().is_some() || matches!(part.kind, Kind::Member(..));
    old.walk(&mut |part| known.extend(is_name(part).then(|| shape(part))));
    new.walk(&mut |part| shared.extend((is_name(part) && known.contains(&shape(part))).then_some(part)));
    shared.into_iter().any(|name| varies(line, name))
}
