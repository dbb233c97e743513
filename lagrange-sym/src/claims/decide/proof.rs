//! Proves that an expression vanishes wherever some relations do, by reducing its numerator to zero.
//!
//! The relations are brought to triangular form by pseudo-division, after Ritt and Wu. That multiplies by leading
//! coefficients, so each must be shown not to vanish on the domain, which is done at its sample points.

use super::signs::follows;
use crate::algebra::isolate;
use crate::algebra::{Fun, Graph, Id, Monomial, Node, Poly, Ring, Style, Symbol, Uses};
use crate::mechanism::Bound;
use dashu_ratio::RBig;
use lagrange_tape::Inequality;

/// Whether an expression is clear of zero at every sample point.
pub type NonZero<'a> = &'a mut dyn FnMut(&mut Graph, Id) -> bool;

pub enum Proof {
    Complete,
    /// With what is left of the difference, if that is short.
    Failed(Option<Id>),
    /// What is left vanishes nowhere, however small it may be.
    Contradicted,
}

/// The most terms of a remainder that is worth squaring, or evaluating.
const SHORT: usize = 60;

struct Relation {
    poly: Poly,
    main: Id,
    degree: i32,
    initial: Poly,
}

struct Prover<'a, 'n> {
    ring: Ring<'a>,
    non_zero: NonZero<'n>,
    basis: Vec<Relation>,
}

/// Forces are eliminated first, then velocities, then positions, and parameters last.
fn class(graph: &Graph, id: Id) -> usize {
    [Uses::HIGHER, Uses::FORCE, Uses::VELOCITY, Uses::POSITION, Uses::VARYING]
        .iter()
        .position(|&uses| graph.uses(id, uses))
        .unwrap_or(5)
}

/// Substitutes each symbol that a relation gives explicitly, also inside functions. The first two are the claim's sides.
fn substitute_explicit(graph: &mut Graph, mut all: Vec<Id>, non_zero: NonZero, budget: &mut usize) -> Vec<Id> {
    let (mut next, floor) = (2, *budget / 2);
    while let Some(&relation) = all.get(next).filter(|_| *budget > floor) {
        let slopes = graph.backward(&[(relation, Id::ONE)], Uses::ANYTHING, |_| false);
        let is_leading = |&(&id, &slope): &(&Id, &Id)| {
            class(graph, id) == class(graph, relation) && !graph.uses(slope, Uses::VARYING)
        };
        let leading: Vec<Symbol> =
            slopes.iter().filter(is_leading).filter_map(|(&id, _)| graph.as_symbol(id)).collect();
        *budget = budget.saturating_sub(slopes.len());
        match isolate(graph, relation, |symbol| leading.contains(&symbol)) {
            Some((symbol, value, slope)) if !graph.symbols(&[slope]).contains(&symbol) && non_zero(graph, slope) => {
                let replacement = [(graph.symbol(symbol), value)].into_iter().collect();
                all.remove(next);
                *budget = budget.saturating_sub(graph.reach(&all, |id| graph.uses(id, Uses::of(symbol))).len());
                all = graph.substitute(&all, Uses::of(symbol), &replacement);
            }
            _ => next += 1,
        }
    }
    all
}

/// Spends from `budget`.
pub fn prove(
    graph: &mut Graph,
    sides: (Id, Id),
    relations: &[Id],
    positive: &[Id],
    non_zero: NonZero,
    budget: &mut usize,
) -> Proof {
    let all = substitute_explicit(graph, [&[sides.0, sides.1], relations].concat(), non_zero, budget);
    let mut prover = Prover { ring: Ring::new(graph, Style::Proof, *budget, positive), non_zero, basis: Vec::new() };
    let remainder = prover.remainder(all[0], all[1], &all[2..]);
    *budget = prover.ring.budget;
    match remainder {
        Some(poly) if poly.is_zero() => Proof::Complete,
        Some(poly) if prover.never_vanishes(&poly) => Proof::Contradicted,
        _ => Proof::Failed(remainder.filter(|poly| poly.size() <= SHORT).map(|poly| poly.node(graph))),
    }
}

/// The same for an inequality.
pub fn prove_order(
    graph: &mut Graph,
    demand: Inequality,
    sides: (Id, Id),
    relations: &[Id],
    bounds: &[Bound],
    non_zero: NonZero,
    budget: &mut usize,
) -> Proof {
    let (greater, lesser) = demand.ordered(sides);
    let solved = substitute_explicit(graph, [&[greater, lesser], relations].concat(), non_zero, budget);
    let holds = |(greater, lesser): (Id, Id)| {
        let value = graph.sub(greater, lesser);
        follows(graph, Bound { value, is_strict: demand.is_strict }, bounds, budget)
    };
    if [(greater, lesser), (solved[0], solved[1])].into_iter().any(holds) {
        Proof::Complete
    } else {
        Proof::Failed(None)
    }
}

impl Prover<'_, '_> {
    fn remainder(&mut self, left: Id, right: Id, relations: &[Id]) -> Option<Poly> {
        let difference = self.ring.graph.sub(left, right);
        let alone = self.ring.forms(&[difference])?.pop()?;
        if self.numerator(alone)?.is_zero() {
            return Some(Poly::default());
        }
        let mut forms = self.ring.forms(&[&[left, right], relations].concat())?;
        for form in forms.split_off(2) {
            let poly = self.numerator(form)?;
            self.admit(poly)?;
        }
        let difference = self.numerator(forms[0].clone().minus(&forms[1]))?;
        let remainder = self.reduce(difference)?;
        let vanishes = remainder.is_zero()
            || self.power_vanishes(&remainder) == Some(true)
            || self.squares_are_equal(&forms[0], &forms[1]) == Some(true);
        Some(if vanishes { Poly::default() } else { remainder })
    }

    fn never_vanishes(&mut self, poly: &Poly) -> bool {
        let is_exponential = |atom: Id| matches!(self.ring.graph.node(atom), Node::Apply(Fun::Exp, _));
        let is_firm = |factor: &(Id, i32)| {
            is_exponential(factor.0)
                || self.ring.graph.as_symbol(factor.0).is_some() && !self.ring.graph.uses(factor.0, Uses::VARYING)
        };
        self.ring.sign_of_terms(poly).is_some()
            && poly.0.keys().any(|monomial| {
                monomial.0.iter().all(is_firm) && monomial.0.iter().any(|factor| is_exponential(factor.0))
            })
    }

    /// Under a condition with a multiple root, only a power of the difference reduces to zero.
    fn power_vanishes(&mut self, remainder: &Poly) -> Option<bool> {
        let mut power = remainder.clone();
        for _ in 0..2 {
            (power.size() <= SHORT / 4 && !self.basis.is_empty()).then_some(())?;
            let square = self.ring.power(&power, 2)?;
            let square = self.numerator(square)?;
            power = self.reduce(square)?;
        }
        Some(power.is_zero())
    }

    /// Sides of one sign are equal if their squares are.
    fn squares_are_equal(&mut self, left: &Poly, right: &Poly) -> Option<bool> {
        self.ring.sign(left).filter(|&sign| Some(sign) == self.ring.sign(right))?;
        let squares = self.ring.power(left, 2)?.minus(&self.ring.power(right, 2)?);
        let squares = self.numerator(squares)?;
        Some(self.reduce(squares)?.is_zero())
    }

    fn is_non_zero(&mut self, poly: &Poly) -> bool {
        let id = poly.node(self.ring.graph);
        (self.non_zero)(self.ring.graph, id)
    }

    fn numerator(&mut self, form: Poly) -> Option<Poly> {
        let below = form.lowest().filter(|_, exponent| exponent < 0);
        let (top, bottom) = self.ring.numerator(form)?;
        below.0.iter().chain(&bottom.0).all(|factor| (self.non_zero)(self.ring.graph, factor.0)).then_some(top)
    }

    /// Adds a relation to the basis, unless it follows from those before it.
    fn admit(&mut self, poly: Poly) -> Option<()> {
        let (_, content, rest) = self.reduce(poly)?.factored();
        // A sum of squares vanishes only where each does.
        if content.0.iter().all(|factor| (self.non_zero)(self.ring.graph, factor.0))
            && rest.size() > 1
            && self.ring.sign_of_terms(&rest).is_some()
        {
            return rest.0.into_iter().try_for_each(|(monomial, number)| self.admit(Poly::term(number, monomial)));
        }
        let kept: Monomial = Monomial(
            content
                .0
                .iter()
                .map(|factor| (factor.0, 1))
                .filter(|factor| !(self.non_zero)(self.ring.graph, factor.0))
                .collect(),
        );
        let poly = rest.scaled(&RBig::ONE, &kept);
        let leading = |&atom: &Id| (atom, poly.degree(atom), poly.coefficient(atom, poly.degree(atom)));
        let mut choices: Vec<(Id, i32, Poly)> = poly.atoms().iter().map(leading).collect();
        // A sine goes before its cosine, since its square would bring the cosine back.
        choices.sort_by_key(|(atom, degree, initial)| {
            (class(self.ring.graph, *atom), self.ring.rule(*atom).is_none(), *degree, initial.size())
        });
        let Some((main, degree, initial)) = choices.into_iter().find(|choice| self.is_non_zero(&choice.2)) else {
            return Some(());
        };
        let rest = poly.coefficient(main, 0);
        self.basis.push(Relation { poly, main, degree, initial: initial.clone() });
        self.basis.sort_by_key(|relation| class(self.ring.graph, relation.main));
        if self.ring.rule(main) == Some(2) {
            // With the atom gone, its rule lives on as a relation between what is left.
            let lead = self.ring.mul(&initial, &Poly::atom(main))?;
            let squares = self.ring.power(&lead, 2)?.minus(&self.ring.power(&rest, 2)?);
            let squares = self.numerator(squares)?;
            return self.admit(squares);
        }
        Some(())
    }

    /// A multiple of the polynomial by initials, less multiples of the relations, of lower degree than each.
    fn reduce(&mut self, mut poly: Poly) -> Option<Poly> {
        loop {
            self.ring.spend(1 + poly.size() * self.basis.len() / 8)?;
            let Some(relation) = self.basis.iter().find(|relation| poly.degree(relation.main) >= relation.degree)
            else {
                return Some(poly);
            };
            let degree = poly.degree(relation.main);
            let lead = poly
                .coefficient(relation.main, degree)
                .scaled(&RBig::ONE, &Monomial::of(relation.main, degree - relation.degree));
            let (initial, lead) =
                match lead.divided(&relation.initial).filter(|_| relation.initial.size() > 1 && lead.size() < 200) {
                    Some(quotient) => (Poly::number(1), quotient),
                    None => (relation.initial.clone(), lead),
                };
            let difference = self.ring.mul(&initial, &poly)?.minus(&self.ring.mul(&lead, &relation.poly)?);
            poly = self.numerator(difference)?;
        }
    }
}
