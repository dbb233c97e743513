//! Evaluates expressions at a point.

use super::number::Number;
use super::{Fun, Graph, Id, Node, Symbol, Uses};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Values of symbols, and of the nodes that were evaluated with them. A symbol without a value is not a number.
#[derive(Clone)]
pub struct Values<T> {
    pub bits: usize,
    symbols: BTreeMap<Symbol, T>,
    nodes: FxHashMap<Id, T>,
}

impl<T: Number> Values<T> {
    /// How many [`Symbol::SampleCoefficient`]s an arbitrary function takes.
    pub const COEFFICIENTS: u8 = 5;

    pub fn new(bits: usize, symbols: impl IntoIterator<Item = (Symbol, T)>) -> Self {
        Values { bits, symbols: symbols.into_iter().collect(), nodes: FxHashMap::default() }
    }

    pub fn constant(&self, value: f64) -> T {
        T::from_f64(value, self.bits)
    }

    pub fn symbols(&self) -> &BTreeMap<Symbol, T> {
        &self.symbols
    }

    pub fn symbol(&self, symbol: Symbol) -> T {
        match symbol {
            Symbol::Pi => T::pi(self.bits),
            _ => self.symbols.get(&symbol).cloned().unwrap_or_else(|| self.constant(f64::NAN)),
        }
    }

    /// Changes symbols, and forgets only the nodes that may depend on them.
    pub fn set(&mut self, graph: &Graph, changes: impl IntoIterator<Item = (Symbol, T)>) {
        let mut changed = Uses::of(Symbol::Pi);
        for (symbol, value) in changes {
            changed = changed | Uses::of(symbol);
            self.symbols.insert(symbol, value);
        }
        self.nodes.retain(|&id, _| !graph.uses(id, changed));
    }

    /// Gives a node a value that is known from elsewhere, until a symbol changes.
    pub fn fix(&mut self, id: Id, value: T) {
        self.nodes.retain(|&other, _| other < id);
        self.nodes.insert(id, value);
    }

    pub fn get(&mut self, graph: &Graph, root: Id) -> T {
        let mut stack = vec![root];
        while let Some(&id) = stack.last() {
            let waiting = stack.len();
            if !self.nodes.contains_key(&id) {
                stack.extend(graph.node(id).operands().filter(|a| !self.nodes.contains_key(a)));
                if stack.len() > waiting {
                    continue;
                }
                self.nodes.insert(id, self.compute(graph, id));
            }
            stack.pop();
        }
        self.nodes[&root].clone()
    }

    fn compute(&self, graph: &Graph, id: Id) -> T {
        let at = |a: Id| &self.nodes[&a];
        match graph.node(id) {
            Node::Number(_) => {
                graph.as_number(id).map_or_else(|| self.constant(f64::NAN), |n| T::from_ratio(n, self.bits))
            }
            Node::Symbol(symbol) => self.symbol(symbol),
            Node::Add(a, b) => at(a).plus(at(b)),
            Node::Mul(a, b) => at(a).times(at(b)),
            Node::Pow(a, b) => at(a).power(at(b)),
            Node::Apply(Fun::Arbitrary(function, order), a) => self.arbitrary(function as usize, order, at(a)),
            Node::Apply(fun, a) => at(a).apply(fun),
            Node::Atan2(y, x) => at(y).atan2(at(x)),
            Node::Pick(condition, a, b) => at(condition).pick(at(a), at(b)),
            Node::Least(a, b) => at(b).minus(at(a)).pick(at(a), at(b)),
        }
    }

    /// A derivative of a sin(w x + φ) + b exp(r x/4), whose five numbers differ from sample to sample.
    fn arbitrary(&self, function: usize, order: u8, x: &T) -> T {
        let [a, w, phase, b, r] = [0, 1, 2, 3, 4].map(|k| self.symbol(Symbol::SampleCoefficient(function, k)));
        let r = r.times(&self.constant(0.25));
        let wave = w.times(x).plus(&phase).apply(if order.is_multiple_of(2) { Fun::Sin } else { Fun::Cos });
        let wave = wave.times(&self.constant(if order % 4 < 2 { 1.0 } else { -1.0 }));
        let scaled = |value: T, rate: &T| (0..order).fold(value, |value, _| value.times(rate));
        scaled(a.times(&wave), &w).plus(&scaled(b.times(&r.times(x).apply(Fun::Exp)), &r))
    }
}
