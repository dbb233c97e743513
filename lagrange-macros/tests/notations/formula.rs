//! Random formulas, and a number that two of them share only if they are the same, up to how sums and products are grouped.

use lagrange_sym::builtin::{Function, Name};
use lagrange_sym::syntax::ast::{Expr, Kind};
use lagrange_tape::Random;
use std::hash::{DefaultHasher, Hash, Hasher};

pub const MODEL: &str = "coords { x, y, theta, phi2 } params { m, g, k, omega, l1, m_a, Omega } functions { f }";

#[derive(Clone, Debug)]
pub enum Formula {
    Number(&'static str),
    Parameter(&'static str),
    /// With the order of its derivative.
    Coordinate(&'static str, usize),
    Time,
    Pi,
    /// True marks a term that is subtracted.
    Sum(Vec<(bool, Formula)>),
    Product(Vec<Formula>),
    Quotient(Box<Formula>, Box<Formula>),
    Power(Box<Formula>, Box<Formula>),
    Call(&'static str, Box<Formula>),
    /// Of y and x.
    Angle(Box<Formula>, Box<Formula>),
    /// `f`, with the number of its primes.
    Own(usize, Box<Formula>),
    Rate(Box<Formula>),
    /// By a coordinate or its velocity.
    Partial(Box<Formula>, Box<Formula>),
}

#[rustfmt::skip]
const FUNCTIONS: &[&str] = &[
    "sin", "cos", "sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan", "sinh", "cosh", "tanh", "coth", "sech",
    "csch", "asinh", "acosh", "atanh", "exp", "ln", "sqrt", "sqrt", "abs", "sign",
];

fn coordinate(random: &mut Random, orders: &[usize]) -> Formula {
    Formula::Coordinate(random.choose::<&str>(&["x", "y", "theta", "phi2"]), *random.choose(orders))
}

pub fn formula(random: &mut Random, depth: usize) -> Formula {
    use Formula::*;
    let part = |random: &mut Random| {
        let less = *random.choose(&[1, 1, 2]);
        Box::new(formula(random, depth.saturating_sub(less)))
    };
    let number = |random: &mut Random| Number(random.choose::<&str>(&["1", "2", "2", "3", "12", "0.5", "9.81"]));
    let count = *random.choose(&[2, 2, 3, 4]);
    match random.between(0.0, if depth == 0 { 10.0 } else { 30.0 }) as usize {
        0 | 1 => number(random),
        2..=4 => Parameter(random.choose::<&str>(&["m", "g", "k", "omega", "l1", "m_a", "Omega"])),
        5..=8 => coordinate(random, &[0, 0, 0, 1, 1, 2]),
        9 => random.choose(&[Time, Pi]).clone(),
        10..=12 => Sum((0..count).map(|_| (*random.choose(&[false, true]), *part(random))).collect()),
        13 => Sum(vec![(true, *part(random))]),
        14..=17 => Product((0..count).map(|_| *part(random)).collect()),
        18 | 19 => Quotient(part(random), part(random)),
        20 | 21 => Power(part(random), Box::new(number(random))),
        22 => Power(part(random), part(random)),
        23..=25 => Call(random.choose::<&str>(FUNCTIONS), part(random)),
        26 => Angle(part(random), part(random)),
        27 => Own(*random.choose(&[0, 1, 2]), part(random)),
        28 => Rate(Box::new(Product(vec![*part(random), coordinate(random, &[0, 1])]))),
        _ => Partial(part(random), Box::new(coordinate(random, &[0, 1]))),
    }
}

/// Sums, products and quotients are exact modulo this prime, and every other operation is a hash.
const PRIME: u128 = (1 << 61) - 1;

fn hashed(what: impl Hash) -> u128 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    u128::from(hasher.finish()) % PRIME
}

fn sum(terms: impl Iterator<Item = (bool, u128)>) -> u128 {
    terms.fold(0, |total, (minus, term)| (total + if minus { PRIME - term } else { term }) % PRIME)
}

fn product(factors: impl Iterator<Item = (bool, u128)>) -> u128 {
    let inverse = |a: u128| {
        (0..61)
            .rev()
            .fold(1, |power, bit| power * power % PRIME * if (PRIME - 2) >> bit & 1 == 1 { a } else { 1 } % PRIME)
    };
    factors.fold(1, |total, (divides, factor)| total * if divides { inverse(factor) } else { factor } % PRIME)
}

fn call(function: &str, arguments: &[u128]) -> u128 {
    hashed((function, arguments))
}

fn rate(value: u128, order: usize) -> u128 {
    (0..order).fold(value, |value, _| call("dot", &[value]))
}

impl Formula {
    pub fn fingerprint(&self) -> u128 {
        use Formula::*;
        match self {
            Number(text) | Parameter(text) => hashed(text),
            Coordinate(name, order) => rate(hashed(name), *order),
            Time => hashed(Name::Time),
            Pi => hashed(Name::Pi),
            Sum(terms) => sum(terms.iter().map(|(minus, term)| (*minus, term.fingerprint()))),
            Product(factors) => product(factors.iter().map(|factor| (false, factor.fingerprint()))),
            Quotient(a, b) => product([(false, a.fingerprint()), (true, b.fingerprint())].into_iter()),
            Power(a, b) => call("^", &[a.fingerprint(), b.fingerprint()]),
            Call(function, a) => call(function, &[a.fingerprint()]),
            Angle(y, x) => call("atan2", &[y.fingerprint(), x.fingerprint()]),
            Own(primes, a) => hashed(("f", *primes as u8, a.fingerprint())),
            Rate(a) => rate(a.fingerprint(), 1),
            Partial(a, by) => call("diff", &[a.fingerprint(), by.fingerprint()]),
        }
    }
}

/// That of a tree that was read.
pub fn fingerprint(expr: &Expr) -> u128 {
    let parts: Vec<u128> = expr.children().into_iter().map(fingerprint).collect();
    let marked =
        |marks: &[(bool, Expr)]| marks.iter().map(|part| part.0).zip(parts.clone()).collect::<Vec<_>>().into_iter();
    match &expr.kind {
        Kind::Number(text) => match text.split_once('/') {
            Some((above, below)) => product([(false, hashed(above)), (true, hashed(below))].into_iter()),
            None => hashed(text),
        },
        Kind::Name(name) => hashed(name),
        Kind::Builtin(name) => hashed(name),
        Kind::OfTime(_) => parts[0],
        Kind::Sum(terms) => sum(marked(terms)),
        Kind::Product(factors) => product(marked(factors)),
        Kind::Power(..) => call("^", &parts),
        Kind::Call(Function::Ddot, _) => rate(parts[0], 2),
        Kind::Call(function, _) => call(function.name(), &parts),
        Kind::Apply(function, primes, _) => hashed((function, primes, parts[0])),
        other => panic!("no formula is read as {other:?}"),
    }
}
