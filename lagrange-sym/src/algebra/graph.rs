//! One hash-consed arena of expressions with exact numbers. A node's operands come before it, so every pass is a loop.

use super::frames::Frames;
use super::node::{Fun, Id, Node, Symbol, Uses};
use dashu_base::{BitTest, Sign};
use dashu_ratio::RBig;
use lagrange_tape::Tables;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Graph {
    nodes: Vec<(Node, Uses)>,
    ids: FxHashMap<Node, Id>,
    numbers: Vec<RBig>,
    number_ids: FxHashMap<RBig, Id>,
    number_products: FxHashMap<(Id, Id), Id>,
    /// Each total time derivative that was taken.
    pub(super) rates: FxHashMap<Id, Id>,
    /// For the rate of a function of position, that function.
    pub(super) primitives: FxHashMap<Id, Id>,
    pub(super) frames: Frames,
    pub tables: Tables,
}

impl Default for Graph {
    fn default() -> Self {
        let mut graph = Graph {
            nodes: Vec::new(),
            ids: FxHashMap::default(),
            numbers: Vec::new(),
            number_ids: FxHashMap::default(),
            number_products: FxHashMap::default(),
            rates: FxHashMap::default(),
            primitives: FxHashMap::default(),
            frames: Frames::default(),
            tables: Tables::default(),
        };
        for (top, bottom) in [(0, 1), (1, 1), (-1, 1), (2, 1), (1, 2)] {
            graph.fraction(top, bottom);
        }
        graph
    }
}

pub(super) fn bits_of(number: &RBig) -> usize {
    number.numerator().bit_len() + number.denominator().bit_len()
}

/// The logarithm to base 2 of the absolute value, to within 1.
pub fn magnitude_of(number: &RBig) -> isize {
    number.numerator().bit_len() as isize - number.denominator().bit_len() as isize
}

impl Graph {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, id: Id) -> Node {
        self.nodes[id.index()].0
    }

    pub fn uses(&self, id: Id, any: Uses) -> bool {
        self.nodes[id.index()].1.0 & any.0 != 0
    }

    pub fn as_number(&self, id: Id) -> Option<&RBig> {
        if let Node::Number(index) = self.node(id) { Some(&self.numbers[index as usize]) } else { None }
    }

    pub fn as_integer(&self, id: Id) -> Option<i64> {
        self.as_number(id).filter(|number| number.denominator().is_one())?.numerator().try_into().ok()
    }

    pub fn as_symbol(&self, id: Id) -> Option<Symbol> {
        if let Node::Symbol(symbol) = self.node(id) { Some(symbol) } else { None }
    }

    /// The size of the node's numeric factor.
    pub fn number_bits(&self, id: Id) -> usize {
        self.as_number(self.split(id).0).map_or(0, bits_of)
    }

    /// The numeric factor, and the rest.
    pub fn split(&self, id: Id) -> (Id, Id) {
        match self.node(id) {
            Node::Number(_) => (id, Id::ONE),
            Node::Mul(a, rest) if matches!(self.node(a), Node::Number(_)) => (a, rest),
            _ => (Id::ONE, id),
        }
    }

    /// Whether the numeric factor is negative.
    pub fn has_minus(&self, id: Id) -> bool {
        self.as_number(self.split(id).0).is_some_and(|number| number.sign() == Sign::Negative)
    }

    pub(super) fn intern(&mut self, node: Node) -> Id {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let own = match node {
            Node::Symbol(symbol) => Uses::of(symbol),
            Node::Apply(Fun::Arbitrary(..), _) => Uses::ARBITRARY,
            Node::Apply(Fun::Table(..), a) if self.uses(a, Uses::VARYING) => Uses::KINK | Uses::PARTIAL,
            _ if node.switch().is_some_and(|a| self.uses(a, Uses::VARYING)) => Uses::KINK,
            Node::Apply(Fun::Sin | Fun::Cos, _) | Node::Add(..) | Node::Mul(..) | Node::Pick(..) | Node::Least(..) => {
                Uses(0)
            }
            Node::Pow(_, exponent) if self.as_integer(exponent).is_some_and(|n| n > 0) => Uses(0),
            _ if node.operands().any(|a| self.uses(a, Uses::VARYING)) => Uses::PARTIAL,
            _ => Uses(0),
        };
        let id = Id(self.nodes.len() as u32);
        self.nodes.push((node, node.operands().fold(own, |uses, a| uses | self.nodes[a.index()].1)));
        self.ids.insert(node, id);
        id
    }

    pub fn number(&mut self, value: RBig) -> Id {
        if let Some(&id) = self.number_ids.get(&value) {
            return id;
        }
        self.numbers.push(value.clone());
        let id = self.intern(Node::Number(self.numbers.len() as u32 - 1));
        self.number_ids.insert(value, id);
        id
    }

    pub fn fraction(&mut self, top: i64, bottom: u64) -> Id {
        self.number(RBig::from_parts(top.into(), bottom.into()))
    }

    pub fn symbol(&mut self, symbol: Symbol) -> Id {
        self.intern(Node::Symbol(symbol))
    }

    pub(super) fn value(&self, number: Id) -> &RBig {
        self.as_number(number).expect("a numeric factor is a number")
    }

    pub(super) fn times(&mut self, a: Id, b: Id) -> Id {
        if a == Id::ONE || b == Id::ONE {
            return if a == Id::ONE { b } else { a };
        }
        if let Some(&known) = self.number_products.get(&(a, b)) {
            return known;
        }
        let product = self.number(self.value(a) * self.value(b));
        self.number_products.insert((a, b), product);
        product
    }
}
