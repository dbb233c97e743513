//! Derivatives on the graph: forward, backward and by time, all from one table of rules.

use super::{Fun, Graph, Id, Node, Symbol, Uses};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The entries of a row that are not zero.
pub type Sparse = BTreeMap<usize, Id>;

impl Graph {
    /// `seed` times the derivative of a node by its operand at this position.
    pub fn chain(&mut self, id: Id, position: usize, seed: Id) -> Id {
        if seed == Id::ZERO {
            return seed;
        }
        let partial = match (self.node(id), position) {
            (Node::Add(..), _) => return seed,
            (Node::Mul(_, other), 0) | (Node::Mul(other, _), _) => other,
            (Node::Pow(base, exponent), 0) => {
                let lower = self.sub(exponent, Id::ONE);
                let power = self.pow(base, lower);
                self.mul(exponent, power)
            }
            (Node::Pow(Id::ZERO, _), _) => Id::ZERO,
            (Node::Pow(base, _), _) => {
                let log = self.apply(Fun::Ln, base);
                self.mul(id, log)
            }
            (Node::Apply(fun, a), _) => self.slope(fun, a, id),
            (Node::Atan2(y, x), _) => {
                let (top, square) = (if position == 0 { x } else { self.neg(y) }, self.dot(&[x, y], &[x, y]));
                self.div(top, square)
            }
            (Node::Pick(condition, .., edge), 1) => return self.choice(edge, condition, seed, Id::ZERO),
            (Node::Pick(condition, .., edge), 2) => return self.choice(edge, condition, Id::ZERO, seed),
            (Node::Pick(..) | Node::Least(..) | Node::Number(_) | Node::Symbol(_), _) => Id::ZERO,
        };
        self.mul(seed, partial)
    }

    /// The derivative of `value`, which is `fun(a)`, by `a`.
    fn slope(&mut self, fun: Fun, a: Id, value: Id) -> Id {
        match fun {
            Fun::Sin => self.apply(Fun::Cos, a),
            Fun::Cos => {
                let sine = self.apply(Fun::Sin, a);
                self.neg(sine)
            }
            Fun::Tan => self.add_product(Id::ONE, value, value),
            Fun::Asin | Fun::Acos => {
                let square = self.sub_product(Id::ONE, a, a);
                let root = self.pow(square, Id::HALF);
                self.div(if fun == Fun::Asin { Id::ONE } else { Id::MINUS_ONE }, root)
            }
            Fun::Atan => {
                let square = self.add_product(Id::ONE, a, a);
                self.recip(square)
            }
            Fun::Sinh => self.apply(Fun::Cosh, a),
            Fun::Cosh => self.apply(Fun::Sinh, a),
            Fun::Tanh => self.sub_product(Id::ONE, value, value),
            Fun::Coth => {
                let cosecant = self.apply(Fun::Csch, a);
                self.sub_product(Id::ZERO, cosecant, cosecant)
            }
            Fun::Sech | Fun::Csch => {
                let ratio = self.apply(if fun == Fun::Sech { Fun::Tanh } else { Fun::Coth }, a);
                self.sub_product(Id::ZERO, value, ratio)
            }
            Fun::Asinh | Fun::Acosh => {
                let square = self.add_product(if fun == Fun::Asinh { Id::ONE } else { Id::MINUS_ONE }, a, a);
                let root = self.pow(square, Id::HALF);
                self.recip(root)
            }
            Fun::Atanh => {
                let square = self.sub_product(Id::ONE, a, a);
                self.recip(square)
            }
            Fun::Exp => value,
            Fun::Ln => self.recip(a),
            Fun::Abs => self.apply(Fun::Sign, a),
            Fun::Sign | Fun::Floor | Fun::Table(_, 3..) => Id::ZERO,
            Fun::Table(table, order) => self.apply(Fun::Table(table, order + 1), a),
            Fun::Arbitrary(function, order) => self.apply(Fun::Arbitrary(function, order.saturating_add(1)), a),
        }
    }

    /// The roots' derivatives in the direction that `seed` gives each symbol that uses `within`. `known` keeps those of
    /// all nodes on the way, for further calls in the same direction.
    pub fn forward(
        &mut self,
        roots: &[Id],
        within: Uses,
        known: &mut FxHashMap<Id, Id>,
        mut seed: impl FnMut(&mut Graph, Symbol) -> Id,
    ) -> Vec<Id> {
        for id in self.reach(roots, |id| self.uses(id, within) && !known.contains_key(&id)) {
            let slope = |a: Id| known.get(&a).copied().unwrap_or(Id::ZERO);
            let derivative = match self.node(id) {
                Node::Symbol(symbol) => seed(self, symbol),
                Node::Pick(condition, a, b, edge) => self.choice(edge, condition, slope(a), slope(b)),
                node => node.operands().enumerate().fold(Id::ZERO, |total, (position, a)| {
                    let term = self.chain(id, position, slope(a));
                    self.add(total, term)
                }),
            };
            known.insert(id, derivative);
        }
        roots.iter().map(|root| known.get(root).copied().unwrap_or(Id::ZERO)).collect()
    }

    pub fn partial(&mut self, id: Id, by: Symbol) -> Id {
        let seed = |_: &mut Graph, symbol| if symbol == by { Id::ONE } else { Id::ZERO };
        self.forward(&[id], Uses::of(by), &mut FxHashMap::default(), seed)[0]
    }

    fn symbol_rate(&mut self, symbol: Symbol) -> Id {
        match symbol {
            Symbol::Time => Id::ONE,
            Symbol::Coordinate(i, order) => self.symbol(Symbol::Coordinate(i, order.saturating_add(1))),
            Symbol::FirstOrder(i, order) => self.symbol(Symbol::FirstOrder(i, order.saturating_add(1))),
            Symbol::Multiplier(i, order) => self.symbol(Symbol::Multiplier(i, order.saturating_add(1))),
            Symbol::Input(i, order) => self.symbol(Symbol::Input(i, order.saturating_add(1))),
            _ => Id::ZERO,
        }
    }

    /// The total time derivative.
    pub fn rate(&mut self, id: Id) -> Id {
        let mut rates = std::mem::take(&mut self.rates);
        let rate = self.forward(&[id], Uses::VARYING, &mut rates, Graph::symbol_rate)[0];
        self.rates = rates;
        let (number, rest) = self.split(rate);
        if self.uses(id, Uses::POSITION)
            && !self.uses(id, Uses::VELOCITY | Uses::FORCE | Uses::INPUT | Uses::FIRST_ORDER)
            && rest != Id::ONE
        {
            let primitive = self.div(id, number);
            self.primitives.entry(rest).or_insert(primitive);
        }
        rate
    }

    /// The function of position and time that this is known to be the rate of.
    pub fn primitive(&mut self, id: Id) -> Option<Id> {
        match self.as_symbol(id) {
            Some(Symbol::Coordinate(i, 1)) => Some(self.symbol(Symbol::Coordinate(i, 0))),
            _ => self.primitives.get(&id).copied().filter(|_| self.uses(id, Uses::VELOCITY)),
        }
    }

    /// Total time derivatives, without the terms that have an acceleration.
    pub fn rate_without_accelerations(&mut self, roots: &[Id]) -> Vec<Id> {
        let seed = |graph: &mut Graph, symbol| match symbol {
            Symbol::Coordinate(_, 1) => Id::ZERO,
            _ => graph.symbol_rate(symbol),
        };
        self.forward(roots, Uses::VARYING, &mut FxHashMap::default(), seed)
    }

    /// The derivatives of Σ weight × root by the `count` coordinates (order 0) or velocities (order 1).
    pub fn gradient(&mut self, seeds: &[(Id, Id)], order: u8, count: usize) -> Vec<Id> {
        let adjoints = self.backward(seeds, Uses::of(Symbol::Coordinate(0, order)), |_| false);
        (0..count)
            .map(|i| adjoints.get(&self.symbol(Symbol::Coordinate(i, order))).copied().unwrap_or(Id::ZERO))
            .collect()
    }

    /// Each root's derivatives by the symbols that `column` numbers. `None` if the graph would pass `most` nodes.
    pub fn jacobian(
        &mut self,
        roots: &[Id],
        within: Uses,
        column: impl Fn(Symbol) -> Option<usize>,
        most: usize,
    ) -> Option<Vec<Sparse>> {
        let mut rows: FxHashMap<Id, Sparse> = FxHashMap::default();
        let mut entries = self.size();
        for id in self.reach(roots, |id| self.uses(id, within)) {
            let mut row: Sparse = self.as_symbol(id).and_then(&column).map(|j| (j, Id::ONE)).into_iter().collect();
            for (position, a) in self.node(id).operands().enumerate() {
                for (&j, &slope) in rows.get(&a).into_iter().flatten() {
                    let term = self.chain(id, position, slope);
                    let entry = row.entry(j).or_insert(Id::ZERO);
                    *entry = self.add(*entry, term);
                }
            }
            row.retain(|_, entry| *entry != Id::ZERO);
            entries += row.len() / 4;
            if self.size().max(entries) > most {
                return None;
            }
            rows.insert(id, row);
        }
        Some(roots.iter().map(|root| rows.get(root).cloned().unwrap_or_default()).collect())
    }
}
