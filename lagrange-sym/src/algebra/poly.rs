//! Polynomials with rational coefficients and whole exponents of either sign. Their variables, the *atoms*, are nodes.

use super::{Graph, Id};
use dashu_base::{Gcd, Sign, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// Atoms in ascending order, each with an exponent that is not zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Monomial(pub SmallVec<[(Id, i32); 6]>);

impl Monomial {
    pub fn of(atom: Id, exponent: i32) -> Monomial {
        Monomial([(atom, exponent)].into_iter().filter(|_| exponent != 0).collect())
    }

    pub fn exponent(&self, atom: Id) -> i32 {
        self.0.iter().find(|factor| factor.0 == atom).map_or(0, |factor| factor.1)
    }

    pub fn times(&self, other: &Monomial) -> Monomial {
        let mut factors = self.0.clone();
        for &(atom, exponent) in &other.0 {
            match factors.binary_search_by_key(&atom, |factor| factor.0) {
                Ok(at) if factors[at].1 == -exponent => drop(factors.remove(at)),
                Ok(at) => factors[at].1 = factors[at].1.saturating_add(exponent),
                Err(at) => factors.insert(at, (atom, exponent)),
            }
        }
        Monomial(factors)
    }

    pub fn with(&self, atom: Id, more: i32) -> Monomial {
        self.times(&Monomial::of(atom, more))
    }

    pub fn inverse(&self) -> Monomial {
        Monomial(self.0.iter().map(|&(atom, exponent)| (atom, -exponent)).collect())
    }

    pub fn filter(&self, keep: impl Fn(Id, i32) -> bool) -> Monomial {
        Monomial(self.0.iter().copied().filter(|&(atom, exponent)| keep(atom, exponent)).collect())
    }

    /// The lexicographic order, which multiplication keeps.
    fn lexicographic(&self, other: &Monomial) -> Ordering {
        self.times(&other.inverse()).0.last().map_or(Ordering::Equal, |factor| factor.1.cmp(&0))
    }

    pub fn node(&self, graph: &mut Graph) -> Id {
        self.0.iter().fold(Id::ONE, |product, &(atom, exponent)| {
            let exponent = graph.fraction(exponent.into(), 1);
            let power = graph.pow(atom, exponent);
            graph.mul(product, power)
        })
    }
}

/// No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Poly(pub BTreeMap<Monomial, RBig>);

/// The largest number that both are whole multiples of.
pub fn common_measure(a: &RBig, b: &RBig) -> RBig {
    let top: UBig =
        (a.numerator().unsigned_abs() * b.denominator()).gcd(b.numerator().unsigned_abs() * a.denominator());
    RBig::from_parts(top.into(), a.denominator() * b.denominator())
}

impl Poly {
    pub fn term(number: RBig, monomial: Monomial) -> Poly {
        Poly([(monomial, number)].into_iter().filter(|term| !term.1.is_zero()).collect())
    }

    pub fn number(number: impl Into<RBig>) -> Poly {
        Poly::term(number.into(), Monomial::default())
    }

    pub fn power(atom: Id, exponent: i32) -> Poly {
        Poly::term(RBig::ONE, Monomial::of(atom, exponent))
    }

    pub fn atom(atom: Id) -> Poly {
        Poly::power(atom, 1)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn add_term(&mut self, monomial: Monomial, number: RBig) {
        match self.0.entry(monomial) {
            Entry::Vacant(entry) => drop(entry.insert(number)),
            Entry::Occupied(mut entry) => {
                *entry.get_mut() += number;
                if entry.get().is_zero() {
                    entry.remove();
                }
            }
        }
    }

    pub fn plus(mut self, other: &Poly) -> Poly {
        other.0.iter().for_each(|(monomial, number)| self.add_term(monomial.clone(), number.clone()));
        self
    }

    pub fn minus(mut self, other: &Poly) -> Poly {
        other.0.iter().for_each(|(monomial, number)| self.add_term(monomial.clone(), -number));
        self
    }

    /// The product with one term that is not zero, without applying any atom's rule.
    pub fn scaled(&self, number: &RBig, monomial: &Monomial) -> Poly {
        Poly(self.0.iter().map(|(own, coefficient)| (own.times(monomial), coefficient * number)).collect())
    }

    pub fn negated(&self) -> Poly {
        Poly::default().minus(self)
    }

    pub fn atoms(&self) -> Vec<Id> {
        let mut atoms: Vec<Id> = self.0.keys().flat_map(|monomial| monomial.0.iter().map(|factor| factor.0)).collect();
        atoms.sort();
        atoms.dedup();
        atoms
    }

    pub fn degree(&self, atom: Id) -> i32 {
        self.0.keys().map(|monomial| monomial.exponent(atom)).max().unwrap_or(0)
    }

    /// What multiplies this power of the atom.
    pub fn coefficient(&self, atom: Id, exponent: i32) -> Poly {
        let matching = self.0.iter().filter(|(monomial, _)| monomial.exponent(atom) == exponent);
        Poly(matching.map(|(monomial, number)| (monomial.with(atom, -exponent), number.clone())).collect())
    }

    /// The terms, collected by their factors of one kind.
    pub fn collect(&self, by: impl Fn(Id) -> bool) -> BTreeMap<Monomial, Poly> {
        let mut groups: BTreeMap<Monomial, Poly> = BTreeMap::new();
        for (monomial, number) in &self.0 {
            let group = groups.entry(monomial.filter(|atom, _| by(atom))).or_default();
            group.add_term(monomial.filter(|atom, _| !by(atom)), number.clone());
        }
        groups
    }

    /// The lowest power of each atom.
    pub fn lowest(&self) -> Monomial {
        let least = |atom: Id| self.0.keys().map(|monomial| monomial.exponent(atom)).min().unwrap_or(0);
        Monomial(self.atoms().into_iter().map(|atom| (atom, least(atom))).filter(|factor| factor.1 != 0).collect())
    }

    /// The common number and monomial, and the rest, whose first term is positive.
    pub fn factored(&self) -> (RBig, Monomial, Poly) {
        let Some(first) = self.0.values().next() else { return (RBig::ONE, Monomial::default(), Poly::default()) };
        let measure = self.0.values().fold(first.clone(), |measure, number| common_measure(&measure, number));
        let monomial = self.lowest();
        let rest = self.scaled(&(RBig::ONE / &measure), &monomial.inverse());
        match rest.0.values().next().map(RBig::sign) {
            Some(Sign::Negative) => (-measure, monomial, rest.negated()),
            _ => (measure, monomial, rest),
        }
    }

    /// The quotient, if the division leaves nothing over and needs no lower powers than there are.
    pub fn divided(&self, divisor: &Poly) -> Option<Poly> {
        let leading =
            |poly: &Poly| poly.0.iter().max_by(|a, b| a.0.lexicographic(b.0)).map(|(m, n)| (m.clone(), n.clone()));
        let (lead, lead_number) = leading(divisor)?;
        let floor = self.lowest().times(&divisor.lowest().inverse()).inverse();
        let (mut rest, mut quotient) = (self.clone(), Poly::default());
        while let Some((monomial, number)) = leading(&rest) {
            let (monomial, number) = (monomial.times(&lead.inverse()), number / &lead_number);
            if monomial.times(&floor).0.iter().any(|factor| factor.1 < 0) || quotient.size() > self.size() + 8 {
                return None;
            }
            rest = rest.minus(&divisor.scaled(&number, &monomial));
            quotient.add_term(monomial, number);
        }
        Some(quotient)
    }

    /// A flat sum of products.
    pub fn node(&self, graph: &mut Graph) -> Id {
        self.0.iter().fold(Id::ZERO, |total, (monomial, number)| {
            let (number, product) = (graph.number(number.clone()), monomial.node(graph));
            graph.add_product(total, number, product)
        })
    }
}
