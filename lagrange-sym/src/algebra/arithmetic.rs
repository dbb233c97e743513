//! Builds nodes. That folds constants and trivial cases, and pulls the numeric factor to the front. It never expands.
//!
//! A factor that has grown unwieldy stays inside instead, beside the terms whose size it makes up for.

use super::graph::{bits_of, magnitude_of};
use super::{Edge, Fun, Graph, Id, Node, Symbol};
use crate::limits;
use dashu_base::{Abs, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

/// A factor beyond 2 to this power, or its inverse, would push what it multiplies towards the ends of `f64`.
const WIDEST_FACTOR: usize = 300;

fn is_unwieldy(number: &RBig) -> bool {
    magnitude_of(number).unsigned_abs() > WIDEST_FACTOR || bits_of(number) > limits::NUMBER_BITS
}

impl Graph {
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
        let is_movable = !is_unwieldy(self.value(j));
        let (outside, j, k) = if is_movable && j == k {
            (j, Id::ONE, Id::ONE)
        } else if is_movable && self.times(Id::MINUS_ONE, j) == k {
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
        } else if is_unwieldy(self.value(number)) {
            let [a, b] = [a, b].map(|factor| if self.has_minus(factor) { self.neg(factor) } else { factor });
            let product = self.intern(Node::Mul(a.min(b), a.max(b)));
            return if self.has_minus(number) { self.neg(product) } else { product };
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
            let power = integer_power(self.value(number), n);
            if rest == Id::ONE || !is_unwieldy(&power) {
                let (number, rest) = (self.number(power), self.pow(rest, exponent));
                return self.mul(number, rest);
            }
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
            Node::Pick(c, a, b, Edge::Corner) if whole.is_none() && (a == Id::ZERO || b == Id::ZERO) => {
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
            (Floor, _) if rest == Id::ONE => self.number(self.value(number).floor().into()),
            (Cos | Cosh | Sech | Exp, Id::ZERO) => Id::ONE,
            (Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh | Abs | Sign, Id::ZERO) => Id::ZERO,
            (Ln | Acos | Acosh, Id::ONE) => Id::ZERO,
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
            (Sin | Tan | Asin | Atan | Sinh | Tanh | Coth | Csch | Asinh | Atanh | Cos | Cosh | Sech, _) if minus => {
                let positive = self.neg(a);
                let value = self.apply(fun, positive);
                if matches!(fun, Cos | Cosh | Sech) { value } else { self.neg(value) }
            }
            _ => self.intern(Node::Apply(fun, a)),
        }
    }

    pub fn atan2(&mut self, y: Id, x: Id) -> Id {
        self.intern(Node::Atan2(y, x))
    }

    /// A later value that is not a number does not hide the least before it, such as the zero pivot that caused it.
    pub fn least(&mut self, values: impl IntoIterator<Item = Id>) -> Option<Id> {
        values.into_iter().reduce(|a, b| if a == b { a } else { self.intern(Node::Least(b, a)) })
    }

    /// The largest absolute value, or 0.
    pub fn largest(&mut self, values: &[Id]) -> Id {
        let sizes: Vec<Id> = values.iter().map(|&value| self.apply(Fun::Abs, value)).collect();
        let negated: Vec<Id> = sizes.into_iter().map(|size| self.neg(size)).collect();
        self.least(negated).map_or(Id::ZERO, |least| self.neg(least))
    }
}

/// For a number that is not zero.
pub fn integer_power(number: &RBig, n: i64) -> RBig {
    let size = n.unsigned_abs() as usize;
    let power = RBig::from_parts(number.numerator().pow(size), number.denominator().pow(size));
    if n < 0 { RBig::ONE / power } else { power }
}

pub(super) fn exact_root(number: &RBig) -> Option<RBig> {
    let root =
        RBig::from_parts(IBig::from(number.numerator().unsigned_abs().nth_root(2)), number.denominator().nth_root(2));
    (&root * &root == *number).then_some(root)
}
