//! From the normal form back to short expressions: for a reader, and for code.

use super::normal::Ring;
use super::poly::{Monomial, Poly};
use super::{Fun, Id, Node, Uses};
use dashu_ratio::RBig;
use std::collections::BTreeMap;

impl Ring<'_> {
    /// The angle of a sine (true) or cosine.
    fn as_trig(&self, atom: Id) -> Option<(bool, Id)> {
        match self.graph.node(atom) {
            Node::Apply(fun @ (Fun::Sin | Fun::Cos), angle) => Some((fun == Fun::Sin, angle)),
            _ => None,
        }
    }

    fn trig(&mut self, sine: bool, angle: Id) -> Id {
        self.graph.apply(if sine { Fun::Sin } else { Fun::Cos }, angle)
    }

    /// Joins pairs of terms into one wherever an identity of sines and cosines does. The result is no normal form.
    pub fn folded(&mut self, form: &Poly) -> Poly {
        let mut poly = form.clone();
        for cosine in form.atoms() {
            if let Some((false, angle)) = self.as_trig(cosine).filter(|_| poly.degree(cosine) > 2) {
                let other = in_sines(&poly, cosine, self.trig(true, angle));
                poly = if other.size() < poly.size() { other } else { poly };
            }
        }
        for join in [Self::join_angles, Self::join_squares] {
            loop {
                let before = poly.size();
                for monomial in poly.0.keys().cloned().collect::<Vec<_>>() {
                    if poly.0.contains_key(&monomial) {
                        join(self, &mut poly, &monomial);
                    }
                }
                if poly.size() == before {
                    break;
                }
            }
        }
        poly
    }

    /// cos a cos b ± sin a sin b, and sin a cos b ± cos a sin b.
    fn join_angles(&mut self, poly: &mut Poly, monomial: &Monomial) {
        let number = poly.0[monomial].clone();
        let present = monomial.0.iter().filter(|factor| factor.1 > 0);
        let mut trigs: Vec<(Id, bool, Id)> =
            present.filter_map(|&(atom, _)| self.as_trig(atom).map(|(sine, angle)| (angle, sine, atom))).collect();
        trigs.sort();
        for (k, &(a, a_sine, a_atom)) in trigs.iter().enumerate() {
            for &(b, b_sine, b_atom) in trigs[k + 1..].iter().filter(|other| other.0 != a) {
                let rest = monomial.with(a_atom, -1).with(b_atom, -1);
                let partner = rest.with(self.trig(!a_sine, a), 1).with(self.trig(!b_sine, b), 1);
                let Some(other) = poly.0.get(&partner).filter(|&other| *other == number || *other == -&number) else {
                    continue;
                };
                let (alike, sine) = (*other == number, a_sine != b_sine);
                // The sign is that of the term with sin a cos b, or with cos a cos b.
                let lead = if b_sine { other.clone() } else { number.clone() };
                let angle = if alike == sine { self.graph.add(a, b) } else { self.graph.sub(a, b) };
                let joined = self.trig(sine, angle);
                let (factor, atom) = self.graph.split(joined);
                let Some(factor) = self.graph.as_number(factor).filter(|_| atom != Id::ONE) else { continue };
                poly.0.remove(monomial);
                poly.0.remove(&partner);
                poly.add_term(rest.with(atom, 1), lead * factor);
                return;
            }
        }
    }

    /// 1 − cos².
    fn join_squares(&mut self, poly: &mut Poly, monomial: &Monomial) {
        for &(atom, _) in monomial.0.iter().filter(|factor| factor.1 >= 2) {
            let Some((false, angle)) = self.as_trig(atom) else { continue };
            let partner = monomial.with(atom, -2);
            let number = -&poly.0[monomial];
            if poly.0.get(&partner) == Some(&number) {
                poly.0.remove(monomial);
                poly.0.remove(&partner);
                poly.add_term(partner.with(self.trig(true, angle), 2), number);
                return;
            }
        }
    }

    /// The common factor times the rest.
    fn with_factor_outside(&mut self, poly: &Poly, rest_node: impl FnOnce(&mut Self, &Poly) -> Id) -> Id {
        let (number, monomial, rest) = poly.factored();
        let (outside, inside) = (Poly::term(number, monomial).node(self.graph), rest_node(self, &rest));
        self.graph.mul(outside, inside)
    }

    /// One term for each product of varying atoms, with its constants collected.
    fn collected(&mut self, poly: &Poly) -> Vec<(Monomial, Id)> {
        let groups = poly.collect(|atom| self.graph.uses(atom, Uses::VARYING));
        let flat = |ring: &mut Self, rest: &Poly| rest.node(ring.graph);
        groups.into_iter().map(|(monomial, constants)| (monomial, self.with_factor_outside(&constants, flat))).collect()
    }

    fn collected_sum(&mut self, poly: &Poly) -> Id {
        self.collected(poly).into_iter().fold(Id::ZERO, |total, (monomial, constant)| {
            let varying = monomial.node(self.graph);
            self.graph.add_product(total, constant, varying)
        })
    }

    /// As a person would write it: one term for each product of velocities, accelerations and multipliers.
    pub fn grouped(&mut self, form: &Poly) -> Id {
        let graph = &*self.graph;
        let groups =
            form.collect(|atom| graph.as_symbol(atom).is_some() && graph.uses(atom, Uses::VELOCITY | Uses::FORCE));
        groups.into_iter().fold(Id::ZERO, |total, (rates, coefficient)| {
            let coefficient = self.folded(&coefficient);
            let coefficient = match rates.0.is_empty() {
                true => self.collected_sum(&coefficient),
                false => self.with_factor_outside(&coefficient, Self::collected_sum),
            };
            let rates = rates.node(self.graph);
            self.graph.add_product(total, coefficient, rates)
        })
    }

    /// As one fraction, with common factors outside and those of the denominator cancelled.
    pub fn fraction(&mut self, form: &Poly) -> Option<Id> {
        let (mut top, mut bottom) = self.numerator(form.clone())?;
        for (atom, sum) in self.sums.clone() {
            while bottom.exponent(atom) > 0 {
                self.spend(top.size() * top.size())?;
                let Some(quotient) = top.divided(&sum) else { break };
                (top, bottom) = (quotient, bottom.with(atom, -1));
            }
        }
        let (top, bottom) = (self.folded(&top), bottom.inverse().node(self.graph));
        let top = self.with_factor_outside(&top, Self::grouped);
        Some(self.graph.mul(top, bottom))
    }

    /// With few operations on what varies: the atom that most terms share goes outside, again and again.
    pub fn nested(&mut self, form: &Poly) -> Id {
        let folded = self.folded(form);
        let terms = self.collected(&folded);
        self.horner(terms)
    }

    fn horner(&mut self, mut terms: Vec<(Monomial, Id)>) -> Id {
        let mut total = Id::ZERO;
        loop {
            let mut counts: BTreeMap<(Id, i32), usize> = BTreeMap::new();
            for &(atom, exponent) in terms.iter().flat_map(|term| &term.0.0) {
                *counts.entry((atom, exponent.signum())).or_default() += 1;
            }
            let Some(((atom, sign), 2..)) = counts.into_iter().max_by_key(|entry| entry.1) else { break };
            let (sharing, others): (Vec<_>, Vec<_>) =
                terms.into_iter().partition(|term| term.0.exponent(atom).signum() == sign);
            let exponent = sign * sharing.iter().map(|term| term.0.exponent(atom).abs()).min().unwrap_or(1);
            let inner = self
                .horner(sharing.into_iter().map(|(monomial, rest)| (monomial.with(atom, -exponent), rest)).collect());
            let outer = Monomial::of(atom, exponent).node(self.graph);
            total = self.graph.add_product(total, outer, inner);
            terms = others;
        }
        for (monomial, constant) in terms {
            // Velocities last, so that what multiplies them can be shared.
            let graph = &*self.graph;
            let parts = [false, true].map(|rate| monomial.filter(|atom, _| graph.uses(atom, Uses::VELOCITY) == rate));
            let [place, rates] = parts.map(|part| part.node(self.graph));
            let coefficient = self.graph.mul(constant, place);
            total = self.graph.add_product(total, coefficient, rates);
        }
        total
    }
}

/// The polynomial with cos² written as 1 − sin².
fn in_sines(poly: &Poly, cosine: Id, sine: Id) -> Poly {
    let mut out = Poly::default();
    for (monomial, number) in &poly.0 {
        let pairs = monomial.exponent(cosine).max(0) / 2;
        let mut term = Poly::term(number.clone(), monomial.with(cosine, -2 * pairs));
        for _ in 0..pairs {
            term = term.scaled(&RBig::NEG_ONE, &Monomial::of(sine, 2)).plus(&term);
        }
        out = out.plus(&term);
    }
    out
}
