//! One hash-consed arena of expressions with exact numbers. A node's operands come before it, so every pass is a loop.
//!
//! Building a node folds constants and trivial cases, and pulls the numeric factor to the front. It never expands.

use crate::limits;
use dashu_base::{Abs, BitTest, Sign, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::BitOr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub const ZERO: Id = Id(0);
    pub const ONE: Id = Id(1);
    pub const MINUS_ONE: Id = Id(2);
    pub const TWO: Id = Id(3);
    pub const HALF: Id = Id(4);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A `u8` is the order of a time derivative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Pi,
    Parameter(usize),
    Time,
    Input(usize, u8),
    Coordinate(usize, u8),
    Multiplier(usize, u8),
    /// Whether this constraint row is held.
    Mask(usize),
    /// The momentum of this coordinate, in a Hamiltonian.
    Momentum(usize),
    /// A constant that is being solved for.
    Hole,
    /// One of the numbers that make an arbitrary function a definite one at a sample.
    Shape(usize, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fun {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Ln,
    Abs,
    Sign,
    /// One of the model's `functions`, and the order of its derivative.
    Arbitrary(u32, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Indexes the graph's numbers.
    Number(u32),
    Symbol(Symbol),
    Add(Id, Id),
    /// A number can only be the first operand, and then the second has no numeric factor.
    Mul(Id, Id),
    Pow(Id, Id),
    Apply(Fun, Id),
    Atan2(Id, Id),
    /// `if a > 0 { b } else { c }`
    Pick(Id, Id, Id),
    /// A minimum for bookkeeping, which is neither differentiated nor printed.
    Least(Id, Id),
}

impl Node {
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Id> {
        let (all, count) = match self {
            Node::Number(_) | Node::Symbol(_) => ([Id::ZERO; 3], 0),
            Node::Apply(_, a) => ([a; 3], 1),
            Node::Add(a, b) | Node::Mul(a, b) | Node::Pow(a, b) | Node::Atan2(a, b) | Node::Least(a, b) => {
                ([a, b, b], 2)
            }
            Node::Pick(a, b, c) => ([a, b, c], 3),
        };
        all.into_iter().take(count)
    }

    /// The expression whose sign decides this node's branch.
    pub fn kink(self) -> Option<Id> {
        match self {
            Node::Apply(Fun::Abs | Fun::Sign, a) | Node::Pick(a, ..) => Some(a),
            _ => None,
        }
    }
}

/// The kinds of thing that an expression depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uses(u16);

impl Uses {
    pub const POSITION: Uses = Uses(1);
    pub const VELOCITY: Uses = Uses(2);
    /// An acceleration or a multiplier, or a derivative of one.
    pub const FORCE: Uses = Uses(4);
    pub const TIME: Uses = Uses(8);
    pub const INPUT: Uses = Uses(16);
    pub const PARAMETER: Uses = Uses(32);
    pub const MASK: Uses = Uses(64);
    /// A derivative that a run does not have: of an input, an acceleration or a multiplier.
    pub const HIGHER: Uses = Uses(128);
    pub const KINK: Uses = Uses(256);
    pub const ARBITRARY: Uses = Uses(512);
    pub const STATE: Uses = Uses(1 | 2);
    /// All that the equations of motion cannot be built from.
    pub const UNSOLVED: Uses = Uses(4 | 128);
    /// All that changes during a run.
    pub const VARYING: Uses = Uses(1 | 2 | 4 | 8 | 16 | 64);
    pub const ANYTHING: Uses = Uses(u16::MAX);

    pub fn of(symbol: Symbol) -> Uses {
        match symbol {
            Symbol::Pi => Uses(0),
            Symbol::Parameter(_) | Symbol::Hole | Symbol::Shape(..) => Uses::PARAMETER,
            Symbol::Time => Uses::TIME,
            Symbol::Input(_, 0) => Uses::INPUT,
            Symbol::Input(..) => Uses::INPUT | Uses::HIGHER,
            Symbol::Coordinate(_, 0) => Uses::POSITION,
            Symbol::Coordinate(_, 1) | Symbol::Momentum(_) => Uses::VELOCITY,
            Symbol::Coordinate(_, 2) | Symbol::Multiplier(_, 0) => Uses::FORCE,
            Symbol::Coordinate(..) | Symbol::Multiplier(..) => Uses::FORCE | Uses::HIGHER,
            Symbol::Mask(_) => Uses::MASK,
        }
    }
}

impl BitOr for Uses {
    type Output = Uses;
    fn bitor(self, other: Uses) -> Uses {
        Uses(self.0 | other.0)
    }
}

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
        };
        for (top, bottom) in [(0, 1), (1, 1), (-1, 1), (2, 1), (1, 2)] {
            graph.fraction(top, bottom);
        }
        graph
    }
}

fn bits(number: &RBig) -> usize {
    number.numerator().bit_len() + number.denominator().bit_len()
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
        self.as_number(self.split(id).0).map_or(0, bits)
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

    fn intern(&mut self, node: Node) -> Id {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let own = match node {
            Node::Symbol(symbol) => Uses::of(symbol),
            Node::Apply(Fun::Arbitrary(..), _) => Uses::ARBITRARY,
            _ if node.kink().is_some_and(|a| self.uses(a, Uses::VARYING)) => Uses::KINK,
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

    fn value(&self, number: Id) -> &RBig {
        self.as_number(number).expect("a numeric factor is a number")
    }

    fn times(&mut self, a: Id, b: Id) -> Id {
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

    /// A number times a node without a numeric factor.
    fn scaled(&mut self, number: Id, rest: Id) -> Id {
        match (number, rest) {
            (Id::ZERO, _) | (_, Id::ONE) => number,
            (Id::ONE, _) => rest,
            _ => self.intern(Node::Mul(number, rest)),
        }
    }

    pub fn add(&mut self, a: Id, b: Id) -> Id {
        if a == Id::ZERO || b == Id::ZERO {
            return if a == Id::ZERO { b } else { a };
        }
        let (first, second) = (self.split(a), self.split(b));
        let ((j, x), (k, y)) = if first.1 <= second.1 { (first, second) } else { (second, first) };
        if x == y {
            let total = self.number(self.value(j) + self.value(k));
            return self.scaled(total, x);
        }
        // A common factor goes outside, and so does a sign: then `a - b` and `b - a` share their node.
        let (outside, j, k) = if j == k {
            (j, Id::ONE, Id::ONE)
        } else if self.times(Id::MINUS_ONE, j) == k {
            (j, Id::ONE, Id::MINUS_ONE)
        } else if self.has_minus(j) {
            (Id::MINUS_ONE, self.times(Id::MINUS_ONE, j), self.times(Id::MINUS_ONE, k))
        } else {
            (Id::ONE, j, k)
        };
        let node = Node::Add(self.scaled(j, x), self.scaled(k, y));
        let sum = self.intern(node);
        self.scaled(outside, sum)
    }

    pub fn neg(&mut self, a: Id) -> Id {
        self.mul(Id::MINUS_ONE, a)
    }

    pub fn sub(&mut self, a: Id, b: Id) -> Id {
        let minus = self.neg(b);
        self.add(a, minus)
    }

    /// `total + a*b`
    pub fn add_product(&mut self, total: Id, a: Id, b: Id) -> Id {
        let product = self.mul(a, b);
        self.add(total, product)
    }

    /// `total - a*b`
    pub fn sub_product(&mut self, total: Id, a: Id, b: Id) -> Id {
        let product = self.mul(a, b);
        self.sub(total, product)
    }

    pub fn sum(&mut self, terms: impl IntoIterator<Item = Id>) -> Id {
        terms.into_iter().fold(Id::ZERO, |total, term| self.add(total, term))
    }

    pub fn dot(&mut self, a: &[Id], b: &[Id]) -> Id {
        a.iter().zip(b).fold(Id::ZERO, |total, (&a, &b)| self.add_product(total, a, b))
    }

    /// The base and the numeric exponent, which is 1 for anything but such a power.
    pub fn as_power(&self, id: Id) -> (Id, Id) {
        match self.node(id) {
            Node::Pow(base, exponent) if self.as_number(exponent).is_some() => (base, exponent),
            _ => (id, Id::ONE),
        }
    }

    pub fn mul(&mut self, a: Id, b: Id) -> Id {
        if a == Id::ZERO || b == Id::ZERO {
            return Id::ZERO;
        }
        let ((j, x), (k, y)) = (self.split(a), self.split(b));
        let number = self.times(j, k);
        let ((x_base, m), (y_base, n)) = (self.as_power(x), self.as_power(y));
        let rest = if x == Id::ONE || y == Id::ONE {
            if x == Id::ONE { y } else { x }
        } else if x_base == y_base {
            let exponent = self.add(m, n);
            let power = self.pow(x_base, exponent);
            return self.mul(number, power);
        } else {
            self.intern(Node::Mul(x.min(y), x.max(y)))
        };
        self.scaled(number, rest)
    }

    pub fn recip(&mut self, a: Id) -> Id {
        self.pow(a, Id::MINUS_ONE)
    }

    pub fn div(&mut self, a: Id, b: Id) -> Id {
        let recip = self.recip(b);
        self.mul(a, recip)
    }

    pub fn pow(&mut self, base: Id, exponent: Id) -> Id {
        match (base, exponent) {
            (_, Id::ZERO) | (Id::ONE, _) => return Id::ONE,
            (_, Id::ONE) => return base,
            (Id::ZERO, _) if self.as_number(exponent).is_some() && !self.has_minus(exponent) => return Id::ZERO,
            (Id::ZERO, _) => return self.intern(Node::Pow(base, exponent)),
            _ => {}
        }
        let ((number, rest), whole) = (self.split(base), self.as_integer(exponent));
        if let Some(n) = whole.filter(|n| number != Id::ONE && n.unsigned_abs() <= limits::NUMBER_BITS as u64)
            && self.number_bits(number) * n.unsigned_abs() as usize <= 8 * limits::NUMBER_BITS
        {
            let (number, rest) = (self.number(integer_power(self.value(number), n)), self.pow(rest, exponent));
            return self.mul(number, rest);
        }
        match self.node(base) {
            Node::Number(_) if exponent == Id::HALF => {
                if let Some(root) = exact_root(self.value(base)) {
                    return self.number(root);
                }
            }
            Node::Pow(inner, first) if self.as_number(first).is_some() && self.as_number(exponent).is_some() => {
                let even = self.as_integer(first).is_some_and(|n| n % 2 == 0);
                let inner = if whole.is_none() && even { self.apply(Fun::Abs, inner) } else { inner };
                let product = self.times(first, exponent);
                return self.pow(inner, product);
            }
            Node::Apply(Fun::Abs, inner) if whole.is_some_and(|n| n % 2 == 0) => return self.pow(inner, exponent),
            // Out of contact, `max(x, 0)^n` is a constant, and so has no 0/0 among its derivatives.
            Node::Pick(c, a, b) if whole.is_none() && (a == Id::ZERO || b == Id::ZERO) => {
                let live = if a == Id::ZERO { b } else { a };
                if self.split(live).1 == c && self.has_minus(live) == (a == Id::ZERO) {
                    let [a, b] = [a, b].map(|branch| {
                        let size = self.apply(Fun::Abs, branch);
                        self.pow(size, exponent)
                    });
                    return self.pick(c, a, b);
                }
            }
            _ => {}
        }
        self.intern(Node::Pow(base, exponent))
    }

    pub fn apply(&mut self, fun: Fun, a: Id) -> Id {
        use Fun::*;
        let ((number, rest), minus) = (self.split(a), self.has_minus(a));
        let quarter_turns = (matches!(fun, Sin | Cos) && self.as_symbol(rest) == Some(Symbol::Pi))
            .then(|| self.times(number, Id::TWO))
            .and_then(|turns| self.as_integer(turns));
        if let Some(turns) = quarter_turns {
            return [Id::ZERO, Id::ONE, Id::ZERO, Id::MINUS_ONE]
                [(turns.rem_euclid(4) as usize + usize::from(fun == Cos)) % 4];
        }
        match (fun, a) {
            (Cos | Cosh | Exp, Id::ZERO) => Id::ONE,
            (Sin | Tan | Asin | Atan | Sinh | Tanh | Abs | Sign, Id::ZERO) | (Ln | Acos, Id::ONE) => Id::ZERO,
            (Abs | Sign, Id::ONE) => Id::ONE,
            (Abs | Sign, _) if number != Id::ONE => {
                let outside = match fun {
                    Abs => self.number(self.value(number).clone().abs()),
                    _ if minus => Id::MINUS_ONE,
                    _ => Id::ONE,
                };
                let inside = self.apply(fun, rest);
                self.mul(outside, inside)
            }
            (Abs, _) if matches!(self.node(a), Node::Apply(Abs | Exp, _)) => a,
            (Sin | Tan | Asin | Atan | Sinh | Tanh | Cos | Cosh, _) if minus => {
                let positive = self.neg(a);
                let value = self.apply(fun, positive);
                if matches!(fun, Cos | Cosh) { value } else { self.neg(value) }
            }
            _ => self.intern(Node::Apply(fun, a)),
        }
    }

    pub fn atan2(&mut self, y: Id, x: Id) -> Id {
        self.intern(Node::Atan2(y, x))
    }

    pub fn pick(&mut self, condition: Id, above: Id, otherwise: Id) -> Id {
        let (a, b) = if self.has_minus(condition) { (otherwise, above) } else { (above, otherwise) };
        match self.split(condition) {
            (Id::ZERO, _) => otherwise,
            (_, rest) if rest == Id::ONE || a == b => a,
            (_, rest) => self.intern(Node::Pick(rest, a, b)),
        }
    }

    pub fn least(&mut self, values: impl IntoIterator<Item = Id>) -> Option<Id> {
        values.into_iter().reduce(|a, b| if a == b { a } else { self.intern(Node::Least(a, b)) })
    }

    /// The largest absolute value, or 0.
    pub fn largest(&mut self, values: &[Id]) -> Id {
        let sizes: Vec<Id> = values.iter().map(|&value| self.apply(Fun::Abs, value)).collect();
        let negated: Vec<Id> = sizes.into_iter().map(|size| self.neg(size)).collect();
        self.least(negated).map_or(Id::ZERO, |least| self.neg(least))
    }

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
                Node::Pick(a, b, c) => self.pick(to(a), to(b), to(c)),
                Node::Least(a, b) => self.intern(Node::Least(to(a), to(b))),
            };
            new.insert(id, rebuilt);
        }
        roots.iter().map(|root| *new.get(root).unwrap_or(root)).collect()
    }
}

/// For a number that is not zero.
pub fn integer_power(number: &RBig, n: i64) -> RBig {
    let size = n.unsigned_abs() as usize;
    let power = RBig::from_parts(number.numerator().pow(size), number.denominator().pow(size));
    if n < 0 { RBig::ONE / power } else { power }
}

fn exact_root(number: &RBig) -> Option<RBig> {
    let root =
        RBig::from_parts(IBig::from(number.numerator().unsigned_abs().nth_root(2)), number.denominator().nth_root(2));
    (&root * &root == *number).then_some(root)
}
