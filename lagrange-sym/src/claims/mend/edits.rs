//! The single edits of a syntax tree that would undo one slip, and how likely each slip is.

use super::tree::{Parts, Site, factors, fraction, is_number, negated, replaced, terms, with_factors};
use super::vocabulary::Vocabulary;
use crate::Span;
use crate::builtin::{Function, Name};
use crate::syntax::ast::{Expr, Kind, product, sum};

/// A kind of slip. Its number is its cost: the higher, the less likely it is, or the more easily it fits by chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    TotalDerivative = 0,
    Sign = 10,
    Function = 20,
    Dot = 22,
    Index = 24,
    Power = 26,
    ExtraTerm = 29,
    Number = 30,
    MissingNumber = 31,
    ExtraFactor = 32,
    Root = 36,
    MissingFactor = 40,
    Inverted = 46,
    OtherName = 48,

    MissingTerm = 60,
}

/// Puts `new` in the place of what `path` leads to.
#[derive(Clone)]
pub struct Edit {
    pub rank: Rank,
    /// That of the rank, and more for an edit that brings in much.
    pub cost: u32,
    pub path: Vec<usize>,
    pub new: Expr,
    pub span: Span,
    pub hint: String,
}

impl Edit {
    pub fn at(site: &Site, rank: Rank, new: Expr, hint: impl Into<String>) -> Edit {
        Edit { rank, cost: rank as u32, path: site.path.clone(), new, span: site.expr.span, hint: hint.into() }
    }

    pub fn dearer(self, by: u32) -> Edit {
        Edit { cost: self.cost + by, ..self }
    }

    pub fn apply(&self, root: &Expr) -> Expr {
        replaced(root, &self.path, &self.new)
    }

    /// Gives a term further factors or divisors.
    pub fn factors(site: &Site, rank: Rank, further: Parts, vocabulary: &Vocabulary) -> Edit {
        let divides = further.iter().all(|part| part.0);
        let named = further.iter().map(|(own, part)| (own ^ divides, part.clone())).collect();
        let what = if divides { "divisor" } else { "factor" };
        let hint = format!("a {what} {} is missing here", vocabulary.plain(&fraction(named)));
        Edit::at(site, rank, with_factors(site.expr, further, |part| vocabulary.varies(part)), hint)
            .dearer(u32::from(divides))
    }

    /// Gives a sum a further term, at its start or its end.
    pub fn term(site: &Site, term: &Expr, leads: bool, vocabulary: &Vocabulary) -> Edit {
        let mut all = [terms(site.expr), terms(term)];
        all.rotate_left(usize::from(leads));
        let hint = format!("a term {} is missing here", vocabulary.write(term));
        Edit::at(site, Rank::MissingTerm, sum(all.concat()), hint)
    }
}

/// All edits that need no arithmetic to find.
pub fn structural(site: &Site, vocabulary: &Vocabulary) -> Vec<Edit> {
    let mut edits = of_its_place(site);
    let mut instead = |rank: Rank, new: Expr| {
        // A lost square or dot is likelier on a name than around a longer expression.
        let is_wrapped = new.children().first() == Some(&site.expr);
        let is_far = is_wrapped
            && if rank == Rank::Dot {
                !vocabulary.is_coordinate(site.expr)
            } else {
                site.is_term() && site.expr.as_name().is_none()
            };
        let hint = format!("this should be {}", vocabulary.plain(&new));
        edits.push(
            Edit::at(site, rank, new, hint)
                .dearer(u32::from(is_wrapped) + u32::from(is_far) * (3 + u32::from(site.in_derivative))),
        );
    };
    let expr = site.expr;
    let in_power = matches!(site.parent, Some(Expr { kind: Kind::Power(..), .. }));
    let is_dotted = site.parent.is_some_and(|parent| parent.rate_of().is_some());
    let is_product = matches!(expr.kind, Kind::Product(_));
    if !in_power && !is_number(expr) && !matches!(expr.kind, Kind::Power(..)) && terms(expr).iter().any(|term| !term.0)
    {
        if !(is_product && site.is_term()) {
            [2, 3, 4].into_iter().for_each(|n| instead(Rank::Power, expr.clone().power(Expr::number(n))));
        }
        instead(Rank::Root, Expr::call(Function::Sqrt, vec![expr.clone()]));
    }
    if !in_power && matches!(expr.kind, Kind::Sum(_)) {
        instead(Rank::Power, expr.clone().power(halves(3)));
    }
    if !is_dotted && expr.rate_of().is_none() && !expr.is(Name::Time) && vocabulary.varies(expr) {
        [1, 2].into_iter().for_each(|order| instead(Rank::Dot, expr.clone().dotted(order)));
    }
    match &expr.kind {
        Kind::Power(base, exponent) => {
            instead(Rank::Power, (**base).clone());
            let whole = (2..=6).map(Expr::number).chain([negated(exponent)]);
            let is_whole = is_number(exponent) && !matches!(base.kind, Kind::Sum(_));
            let others = whole.chain([1, 3, 5].into_iter().filter(|_| !is_whole).map(halves));
            others.for_each(|other| instead(Rank::Power, (**base).clone().power(other)));
        }
        Kind::Call(function, arguments) if arguments.len() == 1 => {
            let rank = match function {
                Function::Dot | Function::Ddot => Rank::Dot,
                Function::Sqrt => Rank::Power,
                _ => Rank::Function,
            };
            kindred(*function).iter().for_each(|&other| instead(rank, Expr::call(other, arguments.clone())));
            instead(if rank == Rank::Function { Rank::OtherName } else { rank }, arguments[0].clone());
            if *function == Function::Sqrt {
                instead(Rank::Power, arguments[0].clone().power(halves(3)));
            }
        }
        Kind::Apply(function, primes, arguments) => {
            for other in [primes.checked_sub(1), primes.checked_add(1)].into_iter().flatten() {
                instead(Rank::Dot, Expr::new(Kind::Apply(function.clone(), other, arguments.clone())));
            }
        }
        Kind::Member(family, index) => {
            for step in [-1, 1, -2, 2] {
                instead(Rank::Index, Expr::new(Kind::Member(family.clone(), Box::new(shifted(index, step)))));
            }
        }
        Kind::Component(vector, _) => {
            (0..3).for_each(|axis| instead(Rank::Index, Expr::new(Kind::Component(vector.clone(), axis))));
        }
        _ => {}
    }
    if let Some(name) = expr.as_name() {
        vocabulary.kin(name).into_iter().for_each(|other| instead(Rank::Index, other.clone()));
        vocabulary.strangers(expr).for_each(|other| instead(Rank::OtherName, other.clone()));
        if site.in_sum() {
            instead(Rank::OtherName, Expr::number(1));
        }
        if !is_dotted {
            for function in [Function::Sin, Function::Cos, Function::Tan, Function::Abs] {
                instead(Rank::OtherName, Expr::call(function, vec![expr.clone()]));
            }
        }
    }
    if let Kind::Call(Function::Diff, arguments) = &expr.kind
        && matches!(&arguments[1..], [by] if by.is(Name::Time))
    {
        let total = arguments[0].clone().dotted(1);
        let hint = format!("this is the partial derivative; the total one is {}", vocabulary.plain(&total));
        edits.push(Edit::at(site, Rank::TotalDerivative, total, hint));
    }
    edits
}

/// Edits of the named constants of a product as one: `sqrt(k/m)*t` for `k/m*t`, and `g/l` for `l/g`.
pub fn of_coefficient(site: &Site, vocabulary: &Vocabulary) -> Vec<Edit> {
    let is_named = |part: &(bool, Expr)| !(vocabulary.varies(&part.1) || is_number(&part.1) || part.1.is(Name::Pi));
    let (mut named, rest): (Parts, Parts) = factors(site.expr).into_iter().partition(is_named);
    if named.len() < 2 {
        return Vec::new();
    }
    named.sort_by_key(|part| part.0);
    let (old, mut edits) = (fraction(named.clone()), Vec::new());
    let mut instead = |rank: Rank, new: Expr| {
        let hint = format!("{} should be {}", vocabulary.plain(&old), vocabulary.plain(&new));
        let place = rest.iter().position(|part| vocabulary.varies(&part.1)).unwrap_or(rest.len());
        let whole = fraction([&rest[..place], &factors(&new), &rest[place..]].concat());
        edits.push(Edit::at(site, rank, whole, hint));
    };
    if !rest.is_empty() {
        instead(Rank::Root, Expr::call(Function::Sqrt, vec![old.clone()]));
    }
    if let Some(bar @ 1..) = named.iter().position(|part| part.0) {
        named.rotate_left(bar);
        instead(Rank::Inverted, fraction(named.into_iter().map(|(divides, part)| (!divides, part)).collect()));
    }
    edits
}

/// A product with its one bracket above the bar and its one bracket below in each other's place.
pub fn of_brackets(site: &Site, vocabulary: &Vocabulary) -> Option<Edit> {
    let mut parts = factors(site.expr);
    let brackets: Vec<usize> = (0..parts.len()).filter(|&k| terms(&parts[k].1).len() > 1).collect();
    let &[first, second] = &brackets[..] else { return None };
    let (a, b) = (parts[first].1.clone(), parts[second].1.clone());
    let hint = format!("{} and {} should change places", vocabulary.plain(&a), vocabulary.plain(&b));
    (parts[first].1, parts[second].1) = (b, a);
    (parts[first].0 != parts[second].0).then(|| Edit::at(site, Rank::Inverted, fraction(parts), hint))
}

/// The edits that a part has as a term or as a factor.
fn of_its_place(site: &Site) -> Vec<Edit> {
    let (expr, mut edits) = (site.expr, Vec::new());
    let marked = match site.parent.map(|parent| &parent.kind) {
        Some(Kind::Sum(parts) | Kind::Product(parts)) => site.path.last().is_some_and(|&position| parts[position].0),
        _ => false,
    };
    if site.is_term() || site.is_exponent() && !matches!(expr.kind, Kind::Sum(_)) {
        let hint = format!("the sign of this term should be {}", if marked { "+" } else { "-" });
        edits.push(
            Edit::at(site, Rank::Sign, sum(vec![(true, expr.clone())]), hint).dearer(2 * u32::from(site.in_function)),
        );
        let dropped = Edit::at(site, Rank::ExtraTerm, Expr::number(0), "this term should not be here");
        let is_alone = !site.in_sum() || site.parent.is_some_and(|sum| sum.children().len() == 1);
        edits.push(dropped.dearer(if is_alone { Rank::ExtraTerm as u32 } else { 0 }));
    }
    if site.may_be_sum() && expr.children().len() > 1 && matches!(expr.kind, Kind::Sum(_)) {
        edits.push(
            Edit::at(site, Rank::Sign, negated(expr), "each of these terms should have the other sign").dearer(1),
        );
    }
    if matches!(site.parent, Some(Expr { kind: Kind::Product(_), .. })) {
        let (what, does) =
            if marked { ("divisor", "multiply, not divide") } else { ("factor", "divide, not multiply") };
        let dropped = Edit::at(site, Rank::ExtraFactor, Expr::number(1), format!("this {what} should not be here"));
        let is_same = |other: &&Expr| other.as_name().is_some() && other.as_name() == expr.as_name();
        let is_repeated = site.parent.is_some_and(|product| product.children().into_iter().filter(is_same).count() > 1);
        edits.push(Edit { cost: if is_repeated { Rank::Power as u32 } else { dropped.cost }, ..dropped });
        edits.push(Edit::at(site, Rank::Inverted, product(vec![(true, expr.clone())]), format!("this should {does}")));
    }
    edits
}

/// A number of halves, as an exponent.
pub fn halves(count: u32) -> Expr {
    Expr::new(Kind::Product(vec![(false, Expr::number(count)), (true, Expr::number(2))]))
}

/// The functions that are mistaken for this one.
fn kindred(function: Function) -> Vec<Function> {
    use Function::*;
    let families: [&[Function]; 7] = [
        &[Sin, Cos, Tan, Cot, Sec, Csc],
        &[Sinh, Cosh, Tanh],
        &[Asin, Acos, Atan],
        &[Exp, Ln],
        &[Abs, Sign],
        &[RotX, RotY, RotZ],
        &[Dot, Ddot],
    ];
    let lookalikes: [&[Function]; 3] = [&[Sin, Sinh], &[Cos, Cosh], &[Tan, Tanh]];
    let own = families.into_iter().chain(lookalikes).filter(|family| family.contains(&function));
    own.flatten().copied().filter(|&other| other != function).collect()
}

/// `i + 1` for `i - 1` and a step of 2.
fn shifted(index: &Expr, step: i64) -> Expr {
    let (mut offset, mut rest) = (step, Vec::new());
    for (minus, term) in terms(index) {
        match &term.kind {
            Kind::Number(text) if let Ok(whole) = text.parse::<i32>() => {
                offset += i64::from(if minus { -whole } else { whole });
            }
            _ => rest.push((minus, term)),
        }
    }
    rest.push((offset < 0, Expr::number(offset.abs())));
    sum(rest)
}
