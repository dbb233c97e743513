//! Whether an edit puts an equation right, and does not just make it true.
//!
//! An edit can make any line true by wiping out what is wrong with it, or by leaving nothing to be wrong. So nothing
//! that it brings in may vanish or cancel, and what is left must still say something about the same quantities.

use super::cancelling::{cancels, gap, new_parts, powers, shape};
use super::edits::Rank;
use super::line::{Line, Points};
use super::tree::{factors, is_subject, negated, terms};
use crate::algebra::{Symbol, Uses};
use crate::builtin::Function;
use crate::claims::Needs;
use crate::mechanism::Scope;
use crate::syntax::ast::{self, Expr, Kind, sum};
use rustc_hash::FxHashSet;

/// How a mended line holds.
pub struct Standing {
    pub rank: Rank,
    pub needs: Needs,
    /// Where a part has to vanish to count as wiped out.
    pub points: Points,
}

pub fn makes_sense(line: &mut Line, mended: &[Expr], standing: &Standing) -> bool {
    if repeats_a_condition(line, mended) {
        return false;
    }
    let [old, new] = without_idle_terms(line, [gap(line.written), gap(mended)]);
    if cancels(&old, &new) || only_restates(line, &old, mended, standing) || undoes_a_term(line, &old, standing) {
        return false;
    }
    // The whole is meant to vanish, and with it what `balance` finds at its heart.
    let mut meant = Vec::new();
    let Some(heart) = balance(line, &new, standing, &mut meant) else { return false };
    let parts = new_parts(&old, &new);
    let is_new = |part: &Expr| parts.iter().any(|&other| std::ptr::eq(other, part));
    let says_something = match &heart.kind {
        Kind::Sum(terms) => {
            let is_factor = meant.iter().any(|part| matches!(part.kind, Kind::Product(_)));
            !(is_factor && standing.needs == Needs::Nothing)
                && terms.iter().any(|term| !line.vanishes(&term.1, standing.points))
        }
        // A lone quantity vanishes only if the motion makes it so, and it must be the one that the line was about.
        _ if is_new(heart) => {
            let is_kept = standing.needs == Needs::Motion
                || standing.rank == Rank::Dot && heart.rate_of().is_some_and(|inner| terms(inner).len() == 1);
            standing.needs != Needs::Nothing
                && is_kept
                && shares_a_varying_name(line, heart, &old)
                && is_traded(line, heart)
        }
        // That something vanishes identically is worth saying only if it was all of a side.
        _ => {
            is_subject(heart)
                && (standing.needs != Needs::Nothing || line.written.iter().any(|side| shape(side) == shape(heart)))
        }
    };
    let is_meant = |part: &Expr| meant.iter().any(|&other| std::ptr::eq(other, part));
    // Within a derivative, a constant term is as good as 0.
    let sums = parts.iter().filter_map(|part| part.rate_of()).filter(|inner| matches!(inner.kind, Kind::Sum(_)));
    let sums = sums.filter(|sum| sum.children().len() > 1);
    let fresh = sums.flat_map(|sum| {
        sum.children().into_iter().filter(move |term| is_new(term) || !is_new(sum) && standing.rank == Rank::Dot)
    });
    let rates: Vec<Expr> = fresh.map(|term| term.clone().dotted(1)).collect();
    let mut brought_in = parts.iter().copied().filter(|part| !is_meant(part)).chain(&rates);
    says_something && brought_in.all(|part| !line.vanishes(part, standing.points))
}

fn repeats_a_condition(line: &Line, mended: &[Expr]) -> bool {
    let (ast::Scope::Given(conditions) | ast::Scope::Near(conditions, _)) = &line.claim.written_scope else {
        return false;
    };
    let ways = [gap(mended), negated(&gap(mended))].map(|way| shape(&way));
    conditions.iter().flat_map(|chain| chain.sides.windows(2)).any(|sides| ways.contains(&shape(&gap(sides))))
}

/// A line and its mend without what its author wrote for form's sake, such as `diff(L, x)` for a cyclic `x`.
fn without_idle_terms(line: &mut Line, gaps: [Expr; 2]) -> [Expr; 2] {
    let kept: FxHashSet<u64> = terms(&gaps[1]).iter().map(|term| shape(&term.1)).collect();
    let sums = line.written.iter().map(terms).filter(|terms| terms.len() > 1);
    let idle = sums
        .flatten()
        .filter(|term| is_subject(&term.1) && kept.contains(&shape(&term.1)) && line.vanishes(&term.1, Points::Free));
    let idle: FxHashSet<u64> = idle.map(|term| shape(&term.1)).collect();
    let rest =
        gaps.each_ref().map(|gap| sum(terms(gap).into_iter().filter(|term| !idle.contains(&shape(&term.1))).collect()));
    if rest.iter().any(|gap| terms(gap).is_empty()) { gaps } else { rest }
}

/// Whether a new term only makes up for one that is there, as the line would hold without that.
fn undoes_a_term(line: &mut Line, old: &Expr, standing: &Standing) -> bool {
    let all = terms(old);
    let mut holds_without = |k: usize| line.vanishes(&sum([&all[..k], &all[k + 1..]].concat()), standing.points);
    standing.rank == Rank::MissingTerm && all.len() > 1 && (0..all.len()).any(&mut holds_without)
}

/// Whether, in the rate of a sum, some term changes at the expense of others. If none does, the sum has no part in it.
fn is_traded(line: &mut Line, rate: &Expr) -> bool {
    let all = rate.rate_of().map_or(Vec::new(), terms);
    all.len() < 2 || all.into_iter().any(|term| !line.vanishes(&term.1.dotted(1), Points::Scoped))
}

/// Whether the line only comes to spell one thing in two ways. Any single term can be set equal to its own value, and
/// that is worth saying only of a name or a partial derivative that stands for something.
fn only_restates(line: &mut Line, old: &Expr, mended: &[Expr], standing: &Standing) -> bool {
    let is_symbol =
        |line: &mut Line, expr: &Expr| line.scalar(expr).is_some_and(|id| line.graph().as_symbol(id).is_some());
    let (old, new) = (terms(old), terms(&gap(mended)));
    match (&old[..], &new[..], standing.needs) {
        // A claim with conditions is not about what holds without them.
        ([_], [_, _, ..], Needs::Nothing) if !matches!(line.claim.scope, Scope::Always | Scope::Identically) => true,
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
