//! The ways to replace one equation by cases that are simpler, and that together have the same solutions.

use super::reckoner::Reckoner;
use crate::algebra::{Fun, Id, Monomial, Node, Poly, Symbol, Uses, Values};
use crate::mechanism::Bound;
use dashu_base::Gcd;
use dashu_ratio::RBig;

/// What holds in place of an equation.
#[derive(Clone, Default)]
pub struct Case {
    pub value: Option<(Symbol, Id)>,
    pub zero: Vec<Id>,
    pub nonzero: Vec<Id>,
    pub bounds: Vec<Bound>,
    /// An angle that is given here for one turn only.
    pub angle: Option<Id>,
}

impl Case {
    fn zero(id: Id) -> Case {
        Case { zero: vec![id], ..Case::default() }
    }
}

/// The most turns of an angle such as 4θ that are listed.
pub const MOST_TURNS: i64 = 4;

impl Reckoner<'_> {
    fn has(&self, id: Id, symbol: Symbol) -> bool {
        self.graph.symbols(&[id]).contains(&symbol)
    }

    /// A case for each factor that may vanish, if the equation has several or a repeated one.
    pub fn by_factors(&mut self, written: Id, form: &Poly) -> Option<Vec<Case>> {
        let mut factors = self.written_factors(written);
        if factors.len() < 2 {
            let (_, monomial, rest) = form.factored();
            let mut parts: Vec<Poly> = monomial.0.iter().map(|factor| Poly::atom(factor.0)).collect();
            let is_repeated = monomial.0.iter().any(|factor| factor.1 > 1);
            parts.extend(self.two_factors(&rest).unwrap_or_else(|| vec![rest]).into_iter().filter(|it| it.size() > 1));
            (parts.len() > 1 || is_repeated).then_some(())?;
            factors = parts.iter().map(|part| part.node(self.graph)).collect();
        }
        factors.retain(|&factor| !self.is_clear_of_zero(factor));
        factors.sort_by_key(|&factor| !self.graph.uses(factor, Uses::POSITION));
        Some(factors.into_iter().map(Case::zero).collect())
    }

    /// Those above the bar, each once. Expanding would hide `(x - a)^3` and `sin(θ - α)`.
    fn written_factors(&self, id: Id) -> Vec<Id> {
        let (mut stack, mut factors) = (vec![id], Vec::new());
        while let Some(id) = stack.pop() {
            match self.graph.node(id) {
                Node::Mul(a, b) => stack.extend([b, a]),
                Node::Pow(base, exponent) if self.graph.as_number(exponent).is_some() => {
                    stack.extend((!self.graph.has_minus(exponent)).then_some(base));
                    factors.push(Id::ONE);
                }
                _ => factors.push(id),
            }
        }
        factors
    }

    /// Solves for a symbol that stands by itself and in the first power, if its coefficient cannot vanish.
    pub fn by_value(&mut self, form: &Poly, symbol: Symbol) -> Option<Vec<Case>> {
        let atom = self.graph.symbol(symbol);
        let is_alone = form.atoms().into_iter().all(|other| other == atom || !self.has(other, symbol));
        (is_alone && form.degree(atom) == 1).then_some(())?;
        let slope = form.coefficient(atom, 1).node(self.graph);
        self.is_clear_of_zero(slope).then(|| self.by_roots(form, symbol))?
    }

    /// Solves for the one atom that has the symbol, or for the tangent where there are a sine and its cosine.
    pub fn by_roots(&mut self, form: &Poly, symbol: Symbol) -> Option<Vec<Case>> {
        let atoms: Vec<Id> = form.atoms().into_iter().filter(|&atom| self.has(atom, symbol)).collect();
        let is_sine = |atom: &Id| matches!(self.graph.node(*atom), Node::Apply(Fun::Sin, _));
        let atom = atoms.iter().copied().find(is_sine).or(atoms.first().copied())?;
        let degree = form.degree(atom);
        let lead = form.coefficient(atom, degree);
        let lower = form.clone().minus(&lead.scaled(&RBig::ONE, &Monomial::of(atom, degree)));
        let [lead_node, lower_node] = [&lead, &lower].map(|part| part.node(self.graph));
        let mut cases = match self.graph.node(atom) {
            _ if atoms.len() == 1 => self.of_polynomial(form, atom)?,
            Node::Apply(Fun::Sin, angle) if atoms.len() == 2 && !self.has(lead_node, symbol) => {
                let cosine = self.graph.apply(Fun::Cos, angle);
                lower.0.keys().all(|monomial| monomial.exponent(cosine) == 1).then_some(())?;
                let opposite = lower.coefficient(cosine, 1).negated().node(self.graph);
                let tangent = self.graph.div(opposite, lead_node);
                self.of_angle(Fun::Tan, angle, tangent)
            }
            _ => return None,
        };
        if !self.is_clear_of_zero(lead_node) {
            cases.iter_mut().for_each(|case| case.nonzero.push(lead_node));
            cases.push(Case { zero: vec![lead_node, lower_node], ..Case::default() });
        }
        Some(cases)
    }

    /// For one that is linear or quadratic in some power of the atom.
    fn of_polynomial(&mut self, form: &Poly, atom: Id) -> Option<Vec<Case>> {
        let degree = form.degree(atom);
        let exponents = form.0.keys().map(|monomial| monomial.exponent(atom).unsigned_abs());
        let step = exponents.fold(degree.unsigned_abs(), Gcd::gcd) as i32;
        let mut coefficient = |k: i32| form.coefficient(atom, k * step).node(self.graph);
        let (powers, discriminant) = match degree / step {
            1 => {
                let (constant, slope) = (coefficient(0), coefficient(1));
                let opposite = self.graph.neg(constant);
                (vec![self.graph.div(opposite, slope)], Id::ONE)
            }
            2 => {
                let coefficients = [0, 1, 2].map(coefficient);
                self.quadratic(coefficients).map(|(roots, discriminant)| (roots.to_vec(), discriminant))?
            }
            _ => return None,
        };
        let mut cases = Vec::new();
        for power in powers {
            let mut bounds = vec![discriminant];
            let values = match step {
                1 => vec![(power, Id::ONE)],
                _ => {
                    let (outside, inside) = self.radical(power, step)?;
                    let other = if step % 2 == 0 { inside } else { self.graph.neg(inside) };
                    let exponent = self.graph.fraction(1, step as u64);
                    let signed = [(outside, inside), (self.graph.neg(outside), other)];
                    let root = |(outside, inside): (Id, Id)| {
                        let root = self.graph.pow(inside, exponent);
                        (self.graph.mul(outside, root), inside)
                    };
                    signed.map(root).to_vec()
                }
            };
            for (value, radicand) in values {
                bounds.truncate(1);
                bounds.push(radicand);
                for mut case in self.of_atom(atom, value)? {
                    case.bounds.splice(..0, bounds.iter().map(|&value| Bound { value, is_strict: false }));
                    cases.push(case);
                }
            }
        }
        Some(cases)
    }

    /// Where an atom has this value.
    pub fn of_atom(&mut self, atom: Id, value: Id) -> Option<Vec<Case>> {
        let graph = &mut *self.graph;
        let (inner, target, is_strict) = match graph.node(atom) {
            Node::Symbol(symbol) => return Some(vec![Case { value: Some((symbol, value)), ..Case::default() }]),
            Node::Apply(fun @ (Fun::Sin | Fun::Cos), angle) => return Some(self.of_angle(fun, angle, value)),
            Node::Apply(Fun::Ln, inner) => {
                let target = graph.apply(Fun::Exp, value);
                return Some(vec![Case::zero(graph.sub(inner, target))]);
            }
            Node::Apply(Fun::Exp, inner) => (inner, graph.apply(Fun::Ln, value), true),
            Node::Pow(base, exponent) if graph.as_number(exponent).is_some_and(|n| !n.denominator().is_one()) => {
                let inverse = graph.recip(exponent);
                (base, graph.pow(value, inverse), false)
            }
            _ => return None,
        };
        Some(vec![Case { bounds: vec![Bound { value, is_strict }], ..Case::zero(graph.sub(inner, target)) }])
    }

    /// Where the sine, cosine or tangent of an angle has this value.
    fn of_angle(&mut self, fun: Fun, angle: Id, value: Id) -> Vec<Case> {
        let value = self.simple(value);
        let first = self.arc(fun, value);
        let graph = &mut *self.graph;
        let pi = graph.symbol(Symbol::Pi);
        let second = match fun {
            Fun::Sin => graph.sub(pi, first),
            Fun::Cos => graph.neg(first),
            _ => graph.add(pi, first),
        };
        let limits = [graph.sub(Id::ONE, value), graph.add(Id::ONE, value)];
        let limits = limits.into_iter().filter(|_| fun != Fun::Tan);
        let bounds: Vec<Bound> = limits.map(|value| Bound { value, is_strict: false }).collect();
        let turns = graph.as_integer(graph.split(angle).0).map_or(1, |n| n.abs().min(MOST_TURNS));
        let mut cases = Vec::new();
        for (turn, target) in (0..turns).flat_map(|turn| [(turn, first), (turn, second)]) {
            let halves = graph.fraction(2 * turn, 1);
            let target = graph.add_product(target, halves, pi);
            cases.push(Case { bounds: bounds.clone(), angle: Some(angle), ..Case::zero(graph.sub(angle, target)) });
        }
        cases
    }

    /// The inverse function's value, as a multiple of π where it is one.
    fn arc(&mut self, fun: Fun, value: Id) -> Id {
        let inverse = match fun {
            Fun::Sin => Fun::Asin,
            Fun::Cos => Fun::Acos,
            _ => Fun::Atan,
        };
        let arc = self.graph.apply(inverse, value);
        let twelfths = Values::<f64>::new(53, []).get(self.graph, arc) * 12.0 / std::f64::consts::PI;
        if twelfths.is_nan() {
            return arc;
        }
        let (share, pi) = (self.graph.fraction(twelfths.round() as i64, 12), self.graph.symbol(Symbol::Pi));
        let guess = self.graph.mul(share, pi);
        let reached = self.graph.apply(fun, guess);
        let gap = self.graph.sub(reached, value);
        if self.is_zero(gap) { guess } else { arc }
    }
}
