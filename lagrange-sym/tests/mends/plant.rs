//! Every way to make one slip in an expression.

use lagrange_sym::builtin::Function;
use lagrange_sym::syntax::ast::{Expr, Kind, product, sum};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slip {
    Sign,
    Number,
    LostFactor,
    StrayFactor,
    LostTerm,
    StrayTerm,
    Power,
    Function,
    Index,
    Dot,
}

/// What a slip may bring in.
#[derive(Clone)]
pub struct Stock {
    pub coordinates: Vec<String>,
    pub names: Vec<String>,
    pub terms: Vec<Expr>,
}

/// `is_term` says whether the expression is a whole side or a term of a sum.
pub fn slips(expr: &Expr, is_term: bool, stock: &Stock) -> Vec<(Slip, Expr)> {
    let mut all = own_slips(expr, stock);
    if is_term && !matches!(expr.kind, Kind::Sum(_) | Kind::List(_)) && *expr != Expr::number(0).at(expr.span) {
        let factors = if let Kind::Product(parts) = &expr.kind { parts.clone() } else { vec![(false, expr.clone())] };
        let times = |factor: Expr| product([vec![(false, factor)], factors.clone()].concat());
        all.push((Slip::Number, times(Expr::number(2))));
        all.push((Slip::Number, product([factors.clone(), vec![(true, Expr::number(2))]].concat())));
        all.extend(stock.names.iter().map(|name| (Slip::StrayFactor, times(Expr::name(name)))));
    }
    for (position, child) in expr.children().into_iter().enumerate() {
        let is_exponent = matches!(expr.kind, Kind::Power(..)) && position == 1;
        let is_dotted = expr.rate_of().is_some() && child.as_name().is_some();
        for (slip, new) in slips(child, matches!(expr.kind, Kind::Sum(_)), stock) {
            if !is_exponent && (!is_dotted || slip == Slip::Index) {
                let mut whole = expr.clone();
                *whole.child_mut(position).unwrap() = new;
                all.push((slip, whole));
            }
        }
    }
    all
}

fn without<T: Clone>(parts: &[T], position: usize) -> Vec<T> {
    [&parts[..position], &parts[position + 1..]].concat()
}

fn own_slips(expr: &Expr, stock: &Stock) -> Vec<(Slip, Expr)> {
    let mut all = Vec::new();
    let square = |base: &Expr| (Slip::Power, base.clone().power(Expr::number(2)));
    match &expr.kind {
        Kind::Sum(terms) => {
            for position in 0..terms.len() {
                let mut flipped = terms.clone();
                flipped[position].0 ^= true;
                all.push((Slip::Sign, sum(flipped)));
                all.extend((terms.len() > 1).then(|| (Slip::LostTerm, sum(without(terms, position)))));
            }
            let longer = |term: &Expr| sum([terms.clone(), vec![(false, term.clone())]].concat());
            all.extend(stock.terms.iter().map(|term| (Slip::StrayTerm, longer(term))));
        }
        Kind::Product(factors) => {
            for (position, (_, factor)) in factors.iter().enumerate() {
                let slip = if matches!(factor.kind, Kind::Number(_)) { Slip::Number } else { Slip::LostFactor };
                all.push((slip, product(without(factors, position))));
            }
        }
        Kind::Number(text) => all.extend(text.parse::<u32>().map(|n| (Slip::Number, Expr::number(n + 1)))),
        Kind::Power(base, exponent) => {
            all.push((Slip::Power, (**base).clone()));
            let other = if exponent.kind == Expr::number(2).kind { 3 } else { 2 };
            all.push((Slip::Power, (**base).clone().power(Expr::number(other))));
        }
        Kind::Call(function, arguments) if arguments.len() == 1 => {
            let other = |function: Function| Expr::call(function, arguments.clone());
            match function {
                Function::Sin => all.extend([Function::Cos, Function::Tan].map(|new| (Slip::Function, other(new)))),
                Function::Cos | Function::Tan => all.push((Slip::Function, other(Function::Sin))),
                Function::Sinh => all.push((Slip::Function, other(Function::Cosh))),
                Function::Cosh | Function::Tanh => all.push((Slip::Function, other(Function::Sinh))),
                Function::Sqrt => all.push((Slip::Power, arguments[0].clone())),
                Function::Dot => all.extend([(Slip::Dot, arguments[0].clone()), (Slip::Dot, other(Function::Ddot))]),
                Function::Ddot => all.push((Slip::Dot, other(Function::Dot))),
                _ => {}
            }
            all.push(square(expr));
        }
        Kind::Name(name) => {
            let stem = |name: &'_ str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
            let kin = stock.names.iter().filter(|&other| other != name && stem(other) == stem(name));
            all.extend(kin.map(|other| (Slip::Index, Expr::name(other))));
            all.extend(stock.coordinates.contains(name).then(|| (Slip::Dot, expr.clone().dotted(1))));
            all.push(square(expr));
        }
        _ => {}
    }
    all
}
