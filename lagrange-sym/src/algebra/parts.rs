//! The parts of an expression that set its size, and those at whose zeros it may do something narrow.

use super::{Fun, Graph, Id, Node, Symbol, Uses};
use rustc_hash::{FxHashMap, FxHashSet};

/// A whole power up to this is no narrower than a product.
const TAME_POWER: i64 = 24;
const MOST_PARTS: usize = 32;

impl Graph {
    /// The size of the largest term of the roots, once their products of sums are multiplied out.
    pub fn largest_term(&mut self, roots: &[Id]) -> Id {
        let mut sizes: FxHashMap<Id, Id> = FxHashMap::default();
        for id in self.reach(roots, |id| matches!(self.node(id), Node::Add(..) | Node::Mul(..))) {
            let parts: Vec<Id> = self.node(id).operands().map(|a| sizes.get(&a).copied().unwrap_or(a)).collect();
            let size =
                if let Node::Mul(..) = self.node(id) { self.mul(parts[0], parts[1]) } else { self.largest(&parts) };
            sizes.insert(id, size);
        }
        self.largest(&roots.iter().map(|root| *sizes.get(root).unwrap_or(root)).collect::<Vec<_>>())
    }

    /// The operands of what has a pole, a kink, a branch or fast growth. Those of earlier roots come first.
    pub fn sharp_operands(&self, roots: &[Id]) -> Vec<Id> {
        let (mut seen, mut operands) = (FxHashSet::default(), Vec::new());
        for &root in roots {
            let nodes = self.reach(&[root], |id| self.uses(id, Uses::ANYTHING) && !seen.contains(&id));
            for &id in nodes.iter().rev() {
                match self.node(id) {
                    Node::Apply(Fun::Sin | Fun::Cos | Fun::Arbitrary(..), _) => {}
                    Node::Pow(_, exponent)
                        if self.as_integer(exponent).is_some_and(|n| (0..=TAME_POWER).contains(&n)) => {}
                    Node::Apply(_, a) | Node::Pick(a, ..) => operands.push(a),
                    Node::Pow(a, b) | Node::Atan2(a, b) => operands.extend([a, b]),
                    _ => {}
                }
            }
            seen.extend(nodes);
        }
        let mut listed = FxHashSet::default();
        operands.into_iter().filter(|&id| self.may_hide(id) && listed.insert(id)).take(MOST_PARTS).collect()
    }

    /// Whether scattered points may miss the zero of an operand. A parameter by itself is scattered widely enough.
    pub fn may_hide(&self, operand: Id) -> bool {
        self.uses(operand, Uses::ANYTHING) && !matches!(self.as_symbol(operand), Some(Symbol::Parameter(_)))
    }

    /// The sums, functions and varying symbols within the roots.
    pub fn inner_parts(&self, roots: &[Id]) -> Vec<Id> {
        let is_part = |&id: &Id| match self.node(id) {
            Node::Add(..) | Node::Apply(..) => true,
            node => matches!(node, Node::Symbol(_)) && self.uses(id, Uses::VARYING),
        };
        let mut parts: Vec<Id> =
            self.reach(roots, |id| self.uses(id, Uses::ANYTHING)).into_iter().filter(is_part).collect();
        parts.sort_by_key(|&id| !matches!(self.node(id), Node::Add(..)));
        parts.into_iter().take(MOST_PARTS).collect()
    }
}
