//! Walks over the nodes behind some roots.

use super::{Graph, Id, Node, Symbol, Uses};
use rustc_hash::{FxHashMap, FxHashSet};

impl Graph {
    /// The terms of a sum, opened as far as `open` and the given count allow.
    pub fn terms(&mut self, id: Id, most: usize, open: impl Fn(Id) -> bool) -> Vec<Id> {
        let (mut terms, mut stack) = (Vec::new(), vec![id]);
        while let Some(term) = stack.pop() {
            let (number, rest) = self.split(term);
            match self.node(rest) {
                Node::Add(a, b) if terms.len() + stack.len() < most && (term == id || open(rest)) => {
                    stack.extend([self.mul(number, b), self.mul(number, a)]);
                }
                _ => terms.push(term),
            }
        }
        terms
    }

    /// The nodes that the roots depend on, operands first. One that fails `enter` is left out, with all behind it.
    pub fn reach(&self, roots: &[Id], enter: impl Fn(Id) -> bool) -> Vec<Id> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<Id> = roots.iter().copied().filter(|&root| enter(root) && seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.node(id).operands().filter(|&a| enter(a) && seen.insert(a)));
            next += 1;
        }
        found.sort_unstable();
        found
    }

    /// The symbol that is reached by always taking the first operand that has one.
    pub fn leading_symbol(&self, mut id: Id) -> Option<Symbol> {
        while let Some(a) = self.node(id).operands().find(|&a| self.uses(a, Uses::ANYTHING)) {
            id = a;
        }
        self.as_symbol(id)
    }

    /// The symbols in the roots, in the model's order.
    pub fn symbols(&self, roots: &[Id]) -> Vec<Symbol> {
        let mut symbols: Vec<Symbol> =
            self.reach(roots, |_| true).into_iter().filter_map(|id| self.as_symbol(id)).collect();
        symbols.sort();
        symbols
    }

    /// The roots with some nodes replaced. Only nodes that use `within` are looked at.
    pub fn substitute(&mut self, roots: &[Id], within: Uses, replacements: &FxHashMap<Id, Id>) -> Vec<Id> {
        let mut new = replacements.clone();
        for id in self.reach(roots, |id| self.uses(id, within) && !replacements.contains_key(&id)) {
            let to = |a: Id| new.get(&a).copied().unwrap_or(a);
            let rebuilt = match self.node(id) {
                Node::Number(_) | Node::Symbol(_) => id,
                Node::Add(a, b) => self.add(to(a), to(b)),
                Node::Mul(a, b) => self.mul(to(a), to(b)),
                Node::Pow(a, b) => self.pow(to(a), to(b)),
                Node::Apply(fun, a) => self.apply(fun, to(a)),
                Node::Atan2(a, b) => self.atan2(to(a), to(b)),
                Node::Pick(a, b, c, edge) => self.choice(edge, to(a), to(b), to(c)),
                Node::Least(a, b) => self.intern(Node::Least(to(a), to(b))),
            };
            new.insert(id, rebuilt);
        }
        roots.iter().map(|root| *new.get(root).unwrap_or(root)).collect()
    }
}
