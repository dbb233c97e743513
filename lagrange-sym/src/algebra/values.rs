//! Evaluates expressions at a point.

use super::number::Number;
use super::{Edge, Fun, Graph, Id, Node, Symbol, Uses};
use dashu_ratio::RBig;
use lagrange_tape::Pieces;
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
            Node::Apply(Fun::Floor, a) => self.in_pieces(Pieces(None), 0, at(a)),
            Node::Apply(Fun::Table(table, order), a) => {
                self.in_pieces(Pieces(Some(&graph.tables.0[usize::from(table)])), order, at(a))
            }
            Node::Apply(fun, a) => at(a).apply(fun),
            Node::Atan2(y, x) => at(y).atan2(at(x)),
            Node::Pick(condition, a, b, edge) => self.choose(edge, at(condition), at(a), at(b)),
            Node::Least(a, b) => at(b).minus(at(a)).pick(at(a), at(b)),
        }
    }

    fn choose(&self, edge: Edge, condition: &T, above: &T, below: &T) -> T {
        let tilt = match edge {
            Edge::Corner => return condition.pick(above, below),
            Edge::Open => -0.5,
            Edge::Closed => 0.5,
        };
        condition.apply(Fun::Sign).plus(&self.constant(tilt)).pick(above, below)
    }

    /// A derivative of the piece that `x` lies in. Its error may reach into the two beside that, but no further.
    fn in_pieces(&self, pieces: Pieces, order: u8, x: &T) -> T {
        // As it was written in the table.
        let number = |value: f64| {
            RBig::simplest_from_f64(value)
                .map_or_else(|| self.constant(value), |ratio| T::from_ratio(&ratio, self.bits))
        };
        let index = pieces.locate(x.to_f64());
        let [before, own, after] = [-1.0, 0.0, 1.0].map(|shift| pieces.piece(index + shift));
        let value = |piece: &[f64]| {
            let offset = x.minus(&number(piece[0]));
            let term = |(position, factor): (usize, f64)| number(piece[position]).times(&self.constant(factor));
            let terms = Pieces::terms(order).map(term);
            terms.reduce(|sum, term| sum.times(&offset).plus(&term)).unwrap_or_else(|| self.constant(0.0))
        };
        let at_end = if pieces.is_outside(index + 1.0) { Edge::Open } else { Edge::Closed };
        let upper = self.choose(at_end, &x.minus(&number(own[1])), &value(&after), &value(&own));
        let near = self.choose(Edge::Closed, &x.minus(&number(own[0])), &upper, &value(&before));
        let is_near = x.minus(&number(before[0])).apply(Fun::Sign).times(&number(after[1]).minus(x).apply(Fun::Sign));
        near.over(&is_near)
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
