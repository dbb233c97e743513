//! Algebra under one budget, with the signs that follow from what is known to be positive.

use crate::algebra::{
    Ball, Bounds, Fun, Graph, Id, Monomial, Node, Poly, Ring, Simplifier, Style, Symbol, Uses, Values,
};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

/// The most terms that one expansion may take.
const PER_EXPANSION: usize = 8_000;

pub struct Reckoner<'a> {
    pub graph: &'a mut Graph,
    /// Terms that are left for all further work.
    pub budget: usize,
    /// Each is above 0.
    pub facts: Vec<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Positive,
    Negative,
    Zero,
    /// That of this expression, which lacks the factors whose signs are known.
    As(Id),
}

/// A sign that shows without expanding.
#[derive(Clone, Copy)]
pub struct Evident {
    pub is_negative: bool,
    /// Whether 0 is ruled out.
    pub is_strict: bool,
}

impl Reckoner<'_> {
    pub fn spend(&mut self, terms: usize) -> Option<()> {
        self.budget = self.budget.saturating_sub(terms);
        (self.budget > 0).then_some(())
    }

    fn symbol_facts(&self) -> Vec<Id> {
        self.facts.iter().copied().filter(|&fact| self.graph.as_symbol(self.graph.split(fact).1).is_some()).collect()
    }

    fn expand<T>(&mut self, id: Id, finish: impl FnOnce(&mut Ring, Poly) -> Option<T>) -> Option<T> {
        let (allowed, positive) = (self.budget.min(PER_EXPANSION), self.symbol_facts());
        let mut ring = Ring::new(self.graph, Style::Proof, allowed, &positive);
        let result = ring.forms(&[id]).and_then(|mut forms| finish(&mut ring, forms.pop()?));
        self.budget -= allowed - ring.budget;
        result
    }

    /// The numerator and the denominator of the normal form.
    pub fn fraction(&mut self, id: Id) -> Option<(Poly, Monomial)> {
        self.expand(id, |ring, form| ring.numerator(form))
    }

    /// False also where it cannot be told.
    pub fn is_zero(&mut self, id: Id) -> bool {
        id == Id::ZERO || self.fraction(id).is_some_and(|fraction| fraction.0.is_zero())
    }

    pub fn simple(&mut self, id: Id) -> Id {
        let allowed = self.budget.min(PER_EXPANSION);
        let mut simplifier = Simplifier { positive: self.symbol_facts(), graph: self.graph, budget: allowed };
        let simple = simplifier.simplify(id);
        self.budget -= allowed - simplifier.budget;
        simple
    }

    /// With these values put in, and without such as `cos(acos(a))`.
    pub fn at(&mut self, id: Id, values: &[(Symbol, Id)]) -> Id {
        let values = values.iter().map(|&(symbol, value)| (self.graph.symbol(symbol), value)).collect();
        let id = self.graph.substitute(&[id], Uses::ANYTHING, &values)[0];
        let graph = &*self.graph;
        let is_inverse =
            |&id: &Id| matches!(graph.node(id), Node::Apply(Fun::Asin | Fun::Acos | Fun::Atan | Fun::Ln, _));
        let has_inverse = |id: Id| graph.reach(&[id], |_| true).iter().any(is_inverse);
        let is_nested = |&id: &Id| match graph.node(id) {
            Node::Apply(Fun::Ln, _) => true,
            Node::Apply(_, inner) => has_inverse(inner),
            _ => false,
        };
        if !graph.reach(&[id], |_| true).iter().any(is_nested) {
            return id;
        }
        let Some(form) = self.expand(id, |_, form| Some(form)) else { return id };
        let (atoms, graph) = (form.atoms(), &mut *self.graph);
        let nodes = graph.reach(&atoms, |_| true);
        let undone = nodes.into_iter().filter_map(|id| Some((id, undone(graph, id)?))).collect();
        // Atom by atom, as a substitution does not enter a constant.
        let values = graph.substitute(&atoms, Uses::ANYTHING, &undone);
        let mut total = Id::ZERO;
        for (monomial, number) in &form.0 {
            let factors = atoms.iter().zip(&values).map(|(&atom, &value)| (value, monomial.exponent(atom)));
            let term = factors.fold(graph.number(number.clone()), |term, (value, exponent)| {
                let power = Monomial::of(value, exponent).node(graph);
                graph.mul(term, power)
            });
            total = graph.add(total, term);
        }
        total
    }

    pub fn evident(&self, root: Id) -> Option<Evident> {
        let graph = &*self.graph;
        let mut signs: FxHashMap<Id, Evident> = FxHashMap::default();
        for &fact in &self.facts {
            signs.insert(graph.split(fact).1, Evident { is_negative: graph.has_minus(fact), is_strict: true });
        }
        for id in graph.reach(&[root], |_| true) {
            let of = |a: Id| signs.get(&a).copied();
            let above = |is_strict: bool| Some(Evident { is_negative: false, is_strict });
            let is_clear = |a: Id| of(a).is_some_and(|sign| sign.is_strict);
            let sign = match graph.node(id) {
                _ if is_clear(id) => continue,
                Node::Number(_) => Some(Evident { is_negative: graph.has_minus(id), is_strict: id != Id::ZERO }),
                _ if !graph.uses(id, Uses::ANYTHING) => {
                    let value = Values::<Ball>::new(64, []).get(graph, id);
                    value.is_clear_of_zero().then(|| Evident { is_negative: !value.is_positive(), is_strict: true })
                }
                Node::Add(a, b) => of(a)
                    .zip(of(b))
                    .filter(|(a, b)| a.is_negative == b.is_negative)
                    .map(|(a, b)| Evident { is_negative: a.is_negative, is_strict: a.is_strict || b.is_strict }),
                Node::Mul(a, b) => of(a).zip(of(b)).map(|(a, b)| Evident {
                    is_negative: a.is_negative != b.is_negative,
                    is_strict: a.is_strict && b.is_strict,
                }),
                Node::Pow(base, exponent) => match graph.as_integer(exponent) {
                    Some(n) if n % 2 != 0 => {
                        of(base).map(|sign| Evident { is_strict: sign.is_strict || n < 0, ..sign })
                    }
                    Some(n) => above(is_clear(base) || n < 0),
                    None => above(is_clear(base)),
                },
                Node::Apply(Fun::Exp | Fun::Cosh, _) => above(true),
                Node::Apply(Fun::Abs, inner) => above(is_clear(inner)),
                Node::Apply(Fun::Asin | Fun::Atan | Fun::Sinh | Fun::Tanh, inner) => of(inner),
                _ => None,
            };
            signs.extend(sign.map(|sign| (id, sign)));
        }
        signs.get(&root).copied()
    }

    /// Whether it is below 0, if it is known not to be 0 and on which side.
    fn is_negative(&mut self, id: Id) -> Option<bool> {
        let strict = |this: &Self, id: Id| this.evident(id).filter(|sign| sign.is_strict).map(|sign| sign.is_negative);
        strict(self, id).or_else(|| {
            let base = match self.graph.node(id) {
                Node::Pow(base, exponent) if self.graph.as_integer(exponent).is_none() => base,
                _ => {
                    let simple = self.simple(id);
                    return strict(self, simple);
                }
            };
            (self.sign(base) == Sign::Positive).then_some(false)
        })
    }

    pub fn sign(&mut self, id: Id) -> Sign {
        let Some((top, bottom)) = self.fraction(id) else { return Sign::As(id) };
        if top.is_zero() {
            return Sign::Zero;
        }
        let (number, monomial, mut rest) = top.factored();
        let mut is_negative = number < RBig::ZERO;
        let mut factors: Vec<(Id, i32)> = monomial.0.to_vec();
        factors.extend(bottom.0.iter().filter(|factor| factor.1 % 2 != 0).map(|factor| (factor.0, 1)));
        for fact in self.facts.clone() {
            let is_sum = matches!(self.graph.node(self.graph.split(fact).1), Node::Add(..));
            let Some((divisor, below)) = (is_sum && rest.size() > 1).then(|| self.fraction(fact)).flatten() else {
                continue;
            };
            if let Some(quotient) = rest.divided(&divisor).filter(|_| below.0.is_empty()) {
                rest = quotient;
            }
        }
        factors.push((rest.node(self.graph), 1));
        let mut open = Id::ONE;
        for (factor, exponent) in factors {
            match self.is_negative(factor) {
                Some(own) => is_negative ^= own && exponent % 2 != 0,
                None => {
                    let power = Monomial::of(factor, 2 - exponent % 2).node(self.graph);
                    open = self.graph.mul(open, power);
                }
            }
        }
        match (open, is_negative) {
            (Id::ONE, false) => Sign::Positive,
            (Id::ONE, true) => Sign::Negative,
            (_, false) => Sign::As(open),
            (_, true) => Sign::As(self.graph.neg(open)),
        }
    }

    pub fn is_clear_of_zero(&mut self, id: Id) -> bool {
        matches!(self.sign(id), Sign::Positive | Sign::Negative)
    }
}

/// `a` for `cos(acos(a))`, `sqrt(1 - a^2)` for `sin(acos(a))`, and so on.
fn undone(graph: &mut Graph, id: Id) -> Option<Id> {
    let Node::Apply(outer, inner) = graph.node(id) else { return None };
    let Node::Apply(inverse, a) = graph.node(inner) else { return None };
    let square = graph.mul(a, a);
    match (outer, inverse) {
        (Fun::Sin, Fun::Asin) | (Fun::Cos, Fun::Acos) | (Fun::Exp, Fun::Ln) | (Fun::Ln, Fun::Exp) => Some(a),
        (Fun::Sin, Fun::Acos) | (Fun::Cos, Fun::Asin) => {
            let rest = graph.sub(Id::ONE, square);
            Some(graph.pow(rest, Id::HALF))
        }
        (Fun::Sin | Fun::Cos, Fun::Atan) => {
            let sum = graph.add(Id::ONE, square);
            let hypotenuse = graph.pow(sum, Id::HALF);
            Some(graph.div(if outer == Fun::Sin { a } else { Id::ONE }, hypotenuse))
        }
        _ => None,
    }
}
