//! Compares trees as they are written, with each name and function taken for an unknown. Sides that are equal in value
//! are what a claim is about, but terms that are equal in this sense say nothing.

use super::tree::{factors, is_number, terms};
use crate::builtin::{Function, Name};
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
pub fn powers(term: &Expr) -> Vec<(u64, i64)> {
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
    if let Kind::Call(Function::Dot, inner) = &expr.kind
        && let [Expr { kind: Kind::Sum(terms), .. }] = &inner[..]
        && let [(own, only)] = &terms[..]
    {
        return like_terms(&only.clone().dotted(1), minus ^ own, groups);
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
