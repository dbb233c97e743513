//! The parts of a syntax tree, and changes to them that leave it as a person would write it.

use crate::builtin::Function;
use crate::syntax::ast::{Expr, Kind, product, sum};

/// The most parts of one side that are looked at.
const MOST_SITES: usize = 600;

/// Terms with their signs, or factors and divisors, as in [`Kind::Sum`] and [`Kind::Product`].
pub type Parts = Vec<(bool, Expr)>;

/// A part of a tree.
pub struct Site<'a> {
    /// The positions of the children that lead to it.
    pub path: Vec<usize>,
    pub expr: &'a Expr,
    pub parent: Option<&'a Expr>,
    /// Whether it stands within a derivative.
    pub in_derivative: bool,
    /// Whether it stands within another function, or a power.
    pub in_function: bool,
}

impl Site<'_> {
    pub fn in_sum(&self) -> bool {
        matches!(self.parent, Some(Expr { kind: Kind::Sum(_), .. }))
    }

    pub fn is_dotted_name(&self) -> bool {
        self.parent.is_some_and(|parent| parent.rate_of().is_some())
            && matches!(
                self.expr.kind,
                Kind::Name(_) | Kind::Builtin(_) | Kind::Independent(_) | Kind::Member(..) | Kind::OfTime(_)
            )
    }

    pub fn is_exponent(&self) -> bool {
        matches!(self.parent, Some(Expr { kind: Kind::Power(..), .. })) && self.path.last() == Some(&1)
    }

    /// Whether it is a sum, or stands where one needs no brackets.
    pub fn may_be_sum(&self) -> bool {
        match self.parent.map(|parent| &parent.kind) {
            _ if matches!(self.expr.kind, Kind::List(_)) => false,
            None | Some(Kind::List(_) | Kind::Apply(..) | Kind::Series(..)) => true,
            Some(Kind::Call(function, _)) => !function.is_derivative() || self.path.last() == Some(&0),
            _ => matches!(self.expr.kind, Kind::Sum(_)),
        }
    }

    /// Whether it is a sum's term, or stands alone where a sum could.
    pub fn is_term(&self) -> bool {
        self.in_sum() || self.may_be_sum() && !matches!(self.expr.kind, Kind::Sum(_)) && !self.is_dotted_name()
    }
}

/// The outer ones first.
pub fn sites(root: &Expr) -> Vec<Site<'_>> {
    let mut found = vec![Site { path: Vec::new(), expr: root, parent: None, in_derivative: false, in_function: false }];
    let mut next = 0;
    while let Some(outer) = found.get(next).filter(|_| found.len() < MOST_SITES) {
        let (path, expr) = (outer.path.clone(), outer.expr);
        let is_derivative = matches!(&expr.kind, Kind::Call(function, _) if function.is_derivative());
        let in_derivative = outer.in_derivative || is_derivative;
        let in_function = outer.in_function || !is_derivative && expr.is_call() || matches!(expr.kind, Kind::Power(..));
        if !matches!(expr.kind, Kind::Member(..) | Kind::OfTime(_)) {
            let site = |(k, child)| Site {
                path: [&path[..], &[k]].concat(),
                expr: child,
                parent: Some(expr),
                in_derivative,
                in_function,
            };
            found.extend(expr.children().into_iter().enumerate().map(site));
        }
        next += 1;
    }
    found.truncate(MOST_SITES);
    found
}

pub fn size(expr: &Expr) -> usize {
    let mut count = 0;
    expr.walk(&mut |_| count += 1);
    count
}

pub fn is_number(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Number(_))
}

/// Whether a side only names what is being worked out.
pub fn is_subject(side: &Expr) -> bool {
    side.as_name().is_some()
        || matches!(&side.kind, Kind::Member(..))
        || matches!(&side.kind, Kind::Call(function, _) if function.is_derivative())
}

pub fn terms(expr: &Expr) -> Parts {
    match &expr.kind {
        Kind::Sum(terms) => terms.clone(),
        kind if *kind == Expr::number(0).kind => Vec::new(),
        _ => vec![(false, expr.clone())],
    }
}

/// With products within the product opened, above the bar and below it.
pub fn factors(term: &Expr) -> Parts {
    let all = |(divides, part): &(bool, Expr)| {
        factors(part).into_iter().map(|(own, factor)| (own ^ divides, factor)).collect::<Parts>()
    };
    match &term.kind {
        Kind::Product(parts) => parts.iter().flat_map(all).collect(),
        _ => vec![(false, term.clone())],
    }
}

/// With only the products above the bar opened.
fn opened(term: &Expr) -> Parts {
    match &term.kind {
        Kind::Product(parts) => {
            parts.iter().flat_map(|part| if part.0 { vec![part.clone()] } else { opened(&part.1) }).collect()
        }
        _ => vec![(false, term.clone())],
    }
}

/// A product in which divisors that follow each other share one bar.
pub fn fraction(parts: Parts) -> Expr {
    let mut joined = Parts::new();
    for (divides, part) in parts.into_iter().filter(|part| part.1.kind != Expr::number(1).kind) {
        match joined.last_mut() {
            Some((true, below)) if divides => {
                let mut all = [factors(below), factors(&part)].concat();
                all.sort_by_key(|factor| !is_number(&factor.1));
                *below = product(all);
            }
            _ => joined.push((divides, part)),
        }
    }
    // `x/m` reads better than `1/m*x`, but `1/2*x` is as it should be.
    if matches!(&joined[..], [(true, below), _, ..] if !is_number(below)) {
        joined.rotate_left(1);
        return fraction(joined);
    }
    product(joined)
}

/// The term with further factors and divisors. Constants go before the first factor that `varies`.
pub fn with_factors(term: &Expr, further: Parts, varies: impl Fn(&Expr) -> bool) -> Expr {
    let mut parts = opened(term);
    for (divides, factor) in further {
        let end = parts.iter().rposition(|part| !part.0).map_or(0, |last| last + 1);
        let position = match divides {
            true => parts.iter().rposition(|part| part.0).map_or(parts.len(), |last| last + 1),
            false if is_number(&factor) => 0,
            false if varies(&factor) => end,
            false => parts[..end].iter().position(|part| !part.0 && varies(&part.1)).unwrap_or(end),
        };
        parts.insert(position, (divides, factor));
    }
    fraction(parts)
}

pub fn negated(expr: &Expr) -> Expr {
    sum(terms(expr).into_iter().map(|(minus, term)| (!minus, term)).collect())
}

/// The negative of a difference or of its sine, written without a sign in front.
pub fn reversed(expr: &Expr) -> Option<Expr> {
    match &expr.kind {
        Kind::Sum(terms) if terms.iter().any(|term| term.0) => {
            let mut turned: Parts = terms.iter().map(|(minus, term)| (!minus, term.clone())).collect();
            turned.sort_by_key(|term| term.0);
            Some(sum(turned))
        }
        Kind::Call(odd @ (Function::Sin | Function::Tan | Function::Sinh | Function::Tanh), inner) => {
            Some(Expr::call(*odd, vec![reversed(inner.first()?)?]))
        }
        _ => None,
    }
}

/// The tree with `new` in the place that `path` leads to, and without the brackets that this makes needless.
pub fn replaced(root: &Expr, path: &[usize], new: &Expr) -> Expr {
    let Some((&position, rest)) = path.split_first() else { return new.clone() };
    let old = root.children()[position];
    let new = replaced(old, rest, new);
    let around = |parts: &[(bool, Expr)], middle: Parts| [&parts[..position], &middle, &parts[position + 1..]].concat();
    let under = |outer: bool, parts: Parts| parts.into_iter().map(|(own, part)| (own ^ outer, part)).collect::<Parts>();
    match &root.kind {
        Kind::Sum(all) if terms(old).len() < 2 || terms(&new).len() < 2 => {
            sum(around(all, under(all[position].0, terms(&new))))
        }
        Kind::Product(all) => {
            let (divides, (minus, new)) = match terms(&new)[..] {
                [ref only] => (all[position].0, only.clone()),
                _ => (all[position].0, (false, new)),
            };
            let middle = match new.kind {
                Kind::Product(parts) => under(divides, parts),
                _ => vec![(divides, new)],
            };
            sum(vec![(minus, fraction(around(all, middle)))])
        }
        _ => {
            let mut root = root.clone();
            root.child_mut(position).into_iter().for_each(|child| *child = new.clone());
            root
        }
    }
}
