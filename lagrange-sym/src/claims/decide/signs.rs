//! Proves an inequality by the signs of its parts.

use crate::algebra::{Fun, Graph, Id, Node, Ring, Style, Symbol};
use crate::mechanism::Bound;
use rustc_hash::FxHashMap;

/// What holds of an expression wherever it is defined.
#[derive(Clone, Copy)]
pub struct Sign {
    pub is_negative: bool,
    pub is_strict: bool,
}

pub fn sign(graph: &Graph, root: Id, bounds: &[Bound]) -> Option<Sign> {
    let mut signs: FxHashMap<Id, Sign> = FxHashMap::default();
    for &Bound { value, is_strict } in bounds {
        signs.insert(graph.split(value).1, Sign { is_negative: graph.has_minus(value), is_strict });
    }
    let positive = |is_strict: bool| Some(Sign { is_negative: false, is_strict });
    for id in graph.reach(&[root], |_| true) {
        let of = |id: Id| signs.get(&id).copied();
        let is_strict = |id: Id| of(id).is_some_and(|sign| sign.is_strict);
        let own = match graph.node(id) {
            Node::Number(_) => Some(Sign { is_negative: graph.has_minus(id), is_strict: id != Id::ZERO }),
            Node::Symbol(Symbol::Pi) | Node::Apply(Fun::Exp | Fun::Cosh | Fun::Sech, _) => positive(true),
            Node::Apply(Fun::Abs, a) => positive(is_strict(a)),
            Node::Add(a, b) => (of(a).zip(of(b)).filter(|(a, b)| a.is_negative == b.is_negative))
                .map(|(a, b)| Sign { is_strict: a.is_strict || b.is_strict, ..a }),
            Node::Mul(a, b) => (of(a).zip(of(b))).map(|(a, b)| Sign {
                is_negative: a.is_negative != b.is_negative,
                is_strict: a.is_strict && b.is_strict,
            }),
            Node::Pow(base, exponent) if graph.as_number(exponent).is_some() => {
                let is_strict = is_strict(base) || graph.has_minus(exponent);
                match graph.as_integer(exponent).is_some_and(|n| n % 2 != 0) {
                    true => of(base).map(|sign| Sign { is_strict, ..sign }),
                    false => positive(is_strict),
                }
            }
            _ => None,
        };
        signs.extend(own.filter(|own| own.is_strict || of(id).is_none()).map(|own| (id, own)));
    }
    signs.get(&root).copied()
}

/// Whether the bounds imply the goal, as it stands or multiplied out. Spends from `budget`.
pub fn follows(graph: &mut Graph, goal: Bound, bounds: &[Bound], budget: &mut usize) -> bool {
    let meets = |graph: &Graph, id: Id| {
        sign(graph, id, bounds).is_some_and(|sign| !sign.is_negative && (sign.is_strict || !goal.is_strict))
    };
    if meets(graph, goal.value) {
        return true;
    }
    let positive: Vec<Id> = bounds.iter().map(|bound| bound.value).collect();
    let mut ring = Ring::new(graph, Style::Expanded, *budget, &positive);
    let form = ring.form(goal.value);
    *budget = ring.budget;
    form.map(|form| form.node(graph)).is_some_and(|id| meets(graph, id))
}
