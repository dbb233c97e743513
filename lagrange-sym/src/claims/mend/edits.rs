//! The single edits of a syntax tree that would undo one slip.

use crate::Span;
use crate::builtin::{Function, Name};
use crate::printing::Notation;
use crate::syntax::ast::{Expr, Kind, product, sum};

/// The likelier slips come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    TotalDerivative,
    Sign,
    Function,
    Index,
    Power,
    Number,
    ExtraFactor,
    MissingFactor,
    ExtraTerm,
    OtherName,
    MissingTerm,
}

/// Puts `new` in the place of what `path` leads to.
#[derive(Clone)]
pub struct Edit {
    pub rank: Rank,
    pub path: Vec<usize>,
    pub new: Expr,
    pub span: Span,
    pub hint: String,
}

impl Edit {
    pub fn apply(&self, root: &Expr) -> Expr {
        replaced(root, &self.path, self.new.clone())
    }
}

pub fn replaced(root: &Expr, path: &[usize], new: Expr) -> Expr {
    let mut root = root.clone();
    if let Some(target) = path.iter().try_fold(&mut root, |node, &position| node.child_mut(position)) {
        *target = new;
    }
    root
}

/// A part of a tree.
pub struct Site<'a> {
    pub path: Vec<usize>,
    pub expr: &'a Expr,
    pub parent: Option<&'a Expr>,
    /// Whether it stands inside a function or a derivative.
    pub in_call: bool,
}

impl Site<'_> {
    /// Whether it is a sum's term, or stands where a sum could.
    pub fn is_term(&self) -> bool {
        !matches!(self.expr.kind, Kind::Sum(_) | Kind::List(_)) && self.may_be_sum()
            || matches!(self.parent, Some(Expr { kind: Kind::Sum(_), .. }))
    }

    /// Whether a further term could be missing beside it.
    pub fn may_be_sum(&self) -> bool {
        match self.parent.map(|parent| &parent.kind) {
            None | Some(Kind::List(_) | Kind::Apply(..) | Kind::Series(..)) => true,
            Some(Kind::Call(function, ..)) => {
                !function.is_derivative() || self.path.last() == Some(&0) && self.expr.as_name().is_none()
            }
            _ => matches!(self.expr.kind, Kind::Sum(_)),
        }
    }

    pub fn edit(&self, rank: Rank, new: Expr, hint: impl Into<String>) -> Edit {
        Edit { rank, path: self.path.clone(), new, span: self.expr.span, hint: hint.into() }
    }

    /// The term with one more factor, or divisor.
    pub fn with_factor(&self, rank: Rank, factor: &Expr, divides: bool) -> Edit {
        let mut parts = factors(self.expr);
        let is_number = matches!(factor.kind, Kind::Number(_));
        let position = if divides {
            parts.len()
        } else if is_number {
            0
        } else {
            parts.iter().position(|part| part.0).unwrap_or(parts.len())
        };
        match parts.last_mut() {
            Some((true, divisor)) if divides => {
                let mut below = factors(divisor);
                below.insert(if is_number { 0 } else { below.len() }, (false, factor.clone()));
                *divisor = product(below);
            }
            _ => parts.insert(position, (divides, factor.clone())),
        }
        self.edit(
            rank,
            product(parts),
            format!("a {} {} is missing here", if divides { "divisor" } else { "factor" }, plain(factor)),
        )
    }
}

pub fn plain(expr: &Expr) -> String {
    let text = Notation::Plain.write(expr);
    if matches!(expr.kind, Kind::Sum(_)) { format!("({text})") } else { text }
}

pub fn factors(term: &Expr) -> Vec<(bool, Expr)> {
    match &term.kind {
        Kind::Product(parts) => parts
            .iter()
            .flat_map(|(divides, part)| if *divides { vec![(true, part.clone())] } else { factors(part) })
            .collect(),
        _ => vec![(false, term.clone())],
    }
}

pub fn terms(expr: &Expr) -> Vec<(bool, Expr)> {
    if let Kind::Sum(terms) = &expr.kind { terms.clone() } else { vec![(false, expr.clone())] }
}

pub fn sites(root: &Expr) -> Vec<Site<'_>> {
    let mut found = vec![Site { path: Vec::new(), expr: root, parent: None, in_call: false }];
    let mut next = 0;
    while let Some(Site { path, expr, in_call, .. }) = found.get(next) {
        let (path, expr, in_call) = (path.clone(), *expr, *in_call || expr.is_call());
        if !matches!(expr.kind, Kind::Member(..) | Kind::OfTime(_)) {
            found.extend(expr.children().into_iter().enumerate().map(|(k, child)| Site {
                path: [&path[..], &[k]].concat(),
                expr: child,
                parent: Some(expr),
                in_call,
            }));
        }
        next += 1;
    }
    found
}

/// All edits that need no arithmetic to find. `names` may stand in for each other.
pub fn structural(site: &Site, names: &[String]) -> Vec<Edit> {
    let (expr, mut edits) = (site.expr, Vec::new());
    let instead = |rank: Rank, new: Expr| site.edit(rank, new.clone(), format!("this should be {}", plain(&new)));
    if site.may_be_sum() && !matches!(expr.kind, Kind::List(_)) {
        let all = terms(expr);
        for (k, (minus, term)) in all.iter().enumerate() {
            let (mut flipped, mut fewer) = (all.clone(), all.clone());
            flipped[k].0 = !minus;
            fewer.remove(k);
            let hint = format!("the sign of this term should be {}", if *minus { "+" } else { "-" });
            edits.push(Edit { span: term.span, ..site.edit(Rank::Sign, sum(flipped), hint) });
            edits.push(Edit {
                span: term.span,
                ..site.edit(Rank::ExtraTerm, sum(fewer), "this term should not be here")
            });
        }
    }
    let in_power = matches!(site.parent, Some(Expr { kind: Kind::Power(..), .. }));
    let in_rate = site.parent.is_some_and(|parent| parent.rate_of().is_some());
    if !in_power && !in_rate && !matches!(expr.kind, Kind::Number(_) | Kind::Power(..) | Kind::Product(_)) {
        edits.extend([2, 3].map(|n| instead(Rank::Power, expr.clone().power(Expr::number(n)))));
    }
    match &expr.kind {
        Kind::Product(parts) => {
            for (k, (divides, part)) in parts.iter().enumerate() {
                let (mut fewer, mut inverted) = (parts.clone(), parts.clone());
                fewer.remove(k);
                inverted[k].0 = !divides;
                let hint = format!("this {} should not be here", if *divides { "divisor" } else { "factor" });
                edits.push(Edit { span: part.span, ..site.edit(Rank::ExtraFactor, product(fewer), hint) });
                let hint =
                    format!("this should {}", if *divides { "multiply, not divide" } else { "divide, not multiply" });
                edits.push(Edit { span: part.span, ..site.edit(Rank::ExtraFactor, product(inverted), hint) });
            }
        }
        Kind::Power(base, exponent) => {
            let others = (2..=6).map(Expr::number).filter(|other| other.kind != exponent.kind);
            edits.extend(
                others
                    .map(|other| (**base).clone().power(other))
                    .chain([(**base).clone()])
                    .map(|new| instead(Rank::Power, new)),
            );
        }
        &Kind::Call(function, ref arguments) => {
            let others: &[Function] = match function {
                Function::Sin | Function::Cos | Function::Tan | Function::Cot => {
                    &[Function::Sin, Function::Cos, Function::Tan, Function::Cot]
                }
                Function::Sinh | Function::Cosh => &[Function::Sinh, Function::Cosh],
                Function::Asin | Function::Acos | Function::Atan => &[Function::Asin, Function::Acos, Function::Atan],
                Function::Dot | Function::Ddot if arguments.len() == 1 => &[Function::Dot, Function::Ddot],
                _ => &[],
            };
            edits.extend(
                others
                    .iter()
                    .filter(|&&other| other != function)
                    .map(|&other| instead(Rank::Function, Expr::call(other, arguments.clone()))),
            );
            if !others.is_empty() || function == Function::Sqrt {
                edits.push(instead(Rank::OtherName, arguments[0].clone()));
            }
            if function == Function::Diff && arguments.len() == 2 && arguments[1].is(Name::Time) {
                let total = arguments[0].clone().dotted(1);
                edits.push(site.edit(
                    Rank::TotalDerivative,
                    total.clone(),
                    format!("this is the partial derivative; the total one is {}", plain(&total)),
                ));
            }
        }
        Kind::Member(family, index) => {
            let shifted = |minus: bool| {
                Kind::Member(family.clone(), Box::new(sum([terms(index), vec![(minus, Expr::number(1))]].concat())))
            };
            let fixed = |step: i64| {
                if let Kind::Number(text) = &index.kind {
                    text.parse::<i64>().ok().map(|i| Kind::Member(family.clone(), Box::new(Expr::number(i + step))))
                } else {
                    None
                }
            };
            edits.extend(
                [-1, 1].map(|step| instead(Rank::Index, Expr::new(fixed(step).unwrap_or_else(|| shifted(step < 0))))),
            );
        }
        Kind::Name(_) | Kind::Builtin(_) => {
            let name = expr.as_name().unwrap_or_default();
            let stem = |name: &'_ str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
            let rank = |other: &str| if stem(other) == stem(name) { Rank::Index } else { Rank::OtherName };
            edits.extend(
                names.iter().filter(|&other| other != name).map(|other| instead(rank(other), Expr::name(other))),
            );
            if !in_rate {
                edits.push(instead(Rank::OtherName, expr.clone().dotted(1)));
                edits.push(instead(Rank::OtherName, Expr::call(Function::Sin, vec![expr.clone()])));
            }
        }
        _ => {}
    }
    edits
}
