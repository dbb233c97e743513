//! The sizes that a model's symbols naturally have: those at which the terms of each sum are alike, and the arguments
//! of functions near 1. In logarithms that is a linear problem of least squares.

use crate::algebra::{Fun, Graph, Id, Node, Number, Symbol, Values};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const SWEEPS: usize = 60;
/// The weight with which each size is drawn to 1, which settles those that nothing else does.
const PULL: f64 = 1e-3;
/// Sizes within so many powers of ten of 1 are taken as 1.
const ORDINARY: f64 = 1.5;

/// The logarithm of a size: a constant, and a multiple of that of each symbol.
#[derive(Clone, Default)]
struct Size {
    constant: f64,
    powers: BTreeMap<Symbol, f64>,
}

impl Size {
    fn plus(&self, factor: f64, other: &Size) -> Size {
        let mut sum = Size { constant: self.constant + factor * other.constant, powers: self.powers.clone() };
        other.powers.iter().for_each(|(&symbol, power)| *sum.powers.entry(symbol).or_default() += factor * power);
        sum.powers.retain(|_, power| *power != 0.0);
        sum
    }
}

/// As powers of ten, for the symbols whose size is not 1. `default` gives those of parameters.
pub fn natural_sizes(graph: &Graph, roots: &[Id], default: impl Fn(Symbol) -> Option<f64>) -> BTreeMap<Symbol, i32> {
    let balances = balances(graph, roots, default);
    let mut places: BTreeMap<Symbol, (f64, Vec<(usize, f64)>)> = BTreeMap::new();
    for (k, balance) in balances.iter().enumerate() {
        balance.powers.iter().for_each(|(&symbol, &power)| places.entry(symbol).or_default().1.push((k, power)));
    }
    let mut misfits: Vec<f64> = balances.iter().map(|balance| balance.constant).collect();
    for _ in 0..SWEEPS {
        for (size, own) in places.values_mut() {
            let slope = own.iter().map(|&(k, power)| power * misfits[k]).sum::<f64>() + PULL * *size;
            let change = -slope / (own.iter().map(|entry| entry.1.powi(2)).sum::<f64>() + PULL);
            own.iter().for_each(|&(k, power)| misfits[k] += power * change);
            *size += change;
        }
    }
    let unusual = places.into_iter().filter(|(_, (size, _))| (ORDINARY..200.0).contains(&size.abs()));
    unusual.map(|(symbol, (size, _))| (symbol, size.round() as i32)).collect()
}

/// Logarithms that should be near 0.
fn balances(graph: &Graph, roots: &[Id], default: impl Fn(Symbol) -> Option<f64>) -> Vec<Size> {
    let (mut sizes, mut balances) = (FxHashMap::<Id, Size>::default(), Vec::new());
    let constant = |value: f64| Size {
        constant: Some(value.abs().log10()).filter(|log| log.is_finite()).unwrap_or(0.0),
        ..Size::default()
    };
    for id in graph.reach(roots, |_| true) {
        let size = match graph.node(id) {
            Node::Number(_) | Node::Symbol(Symbol::Pi) => constant(Values::<f64>::new(53, []).get(graph, id)),
            Node::Symbol(symbol @ Symbol::Parameter(_)) => constant(default(symbol).unwrap_or(1.0)),
            Node::Symbol(symbol) => Size { constant: 0.0, powers: [(symbol, 1.0)].into() },
            Node::Mul(a, b) => sizes[&a].plus(1.0, &sizes[&b]),
            Node::Pow(base, exponent) if let Some(number) = graph.as_number(exponent) => {
                Size::default().plus(f64::from_ratio(number, 53), &sizes[&base])
            }
            Node::Add(a, b) | Node::Pick(_, a, b, _) | Node::Least(a, b) | Node::Atan2(a, b) => {
                let parts = [a, b].into_iter().filter(|&part| part != Id::ZERO).map(|part| &sizes[&part]);
                balances.extend((parts.clone().count() == 2).then(|| sizes[&a].plus(-1.0, &sizes[&b])));
                let simplest =
                    parts.min_by_key(|size| size.powers.len()).filter(|_| !matches!(graph.node(id), Node::Atan2(..)));
                simplest.cloned().unwrap_or_default()
            }
            Node::Apply(Fun::Abs, a) => sizes[&a].clone(),
            Node::Apply(Fun::Sign | Fun::Ln, _) | Node::Pow(..) => Size::default(),
            Node::Apply(_, a) => {
                balances.push(sizes[&a].clone());
                Size::default()
            }
        };
        sizes.insert(id, size);
    }
    balances
}
