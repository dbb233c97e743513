//! The normal form: polynomials over atoms, with angle sums opened, reduced by rules such as sin² = 1 − cos².
//!
//! All work is counted in terms against a budget, and gives `None` once that is spent.

use super::arithmetic::integer_power;
use super::poly::{Monomial, Poly, common_measure};
use super::{Edge, Fun, Graph, Id, Node, Symbol, Uses};
use dashu_base::{Abs, BitTest, Sign};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// As few independent atoms as possible, so that equal expressions get one form.
    Proof,
    /// Multiplies out, but leaves `tan`, `sin(2x)` and the like as they were written.
    Expanded,
    /// Also keeps sums such as `r - l` whole.
    Readable,
    /// Keeps whole all whose expansion could cancel digits, and the arguments of all functions but sine and cosine.
    Code,
}

/// Larger powers of sums, and larger multiples of angles, are atoms of their own.
const HIGHEST: i64 = 24;

pub struct Ring<'a> {
    pub graph: &'a mut Graph,
    pub style: Style,
    pub budget: usize,
    /// Whether `cos(a - b)` is an atom of its own.
    pub whole_angles: bool,
    forms: FxHashMap<Id, Rc<Poly>>,
    /// For an atom, the lowest power of it that can be written without it, and how.
    rules: FxHashMap<Id, (i32, Rc<Poly>)>,
    /// Atoms of known sign; true for the negative ones.
    signs: FxHashMap<Id, bool>,
    positive_sums: Vec<Poly>,
    /// For each monomial in an angle (true) or an exponent, the step that its coefficients are multiples of.
    units: FxHashMap<(bool, Monomial), RBig>,
    unit_shrank: bool,
    /// The sums that became atoms.
    pub(super) sums: Vec<(Id, Poly)>,
}

impl<'a> Ring<'a> {
    /// `positive` are expressions that may be taken as positive.
    pub fn new(graph: &'a mut Graph, style: Style, budget: usize, positive: &[Id]) -> Self {
        let mut ring = Ring {
            graph,
            style,
            budget,
            whole_angles: false,
            forms: FxHashMap::default(),
            rules: FxHashMap::default(),
            signs: FxHashMap::default(),
            positive_sums: Vec::new(),
            units: FxHashMap::default(),
            unit_shrank: false,
            sums: Vec::new(),
        };
        for &fact in positive {
            let rest = ring.graph.split(fact).1;
            if ring.graph.as_symbol(rest).is_some() {
                ring.signs.insert(rest, ring.graph.has_minus(fact));
            } else if let Some(form) = ring.form(fact) {
                ring.positive_sums.push(form);
            }
        }
        ring.forms.clear();
        ring
    }

    pub fn spend(&mut self, terms: usize) -> Option<()> {
        let left = self.budget.checked_sub(terms);
        self.budget = left.unwrap_or(0);
        left.map(drop)
    }

    /// The forms of several expressions, in atoms that suit them all: sin(x/2) in one rewrites sin(x) in another.
    pub fn forms(&mut self, roots: &[Id]) -> Option<Vec<Poly>> {
        loop {
            let forms: Vec<Poly> = roots.iter().map(|&root| self.form(root)).collect::<Option<_>>()?;
            if !std::mem::take(&mut self.unit_shrank) {
                return Some(forms);
            }
            self.forms.clear();
        }
    }

    pub fn form(&mut self, root: Id) -> Option<Poly> {
        for id in self.graph.reach(&[root], |id| !self.forms.contains_key(&id)) {
            let form = self.expand(id)?;
            let long_numbers: usize =
                form.0.values().map(|n| (n.numerator().bit_len() + n.denominator().bit_len()) / 128).sum();
            self.spend(1 + form.size() / 2 + long_numbers * long_numbers)?;
            self.forms.insert(id, Rc::new(form));
        }
        Some(Poly::clone(&self.forms[&root]))
    }

    fn expand(&mut self, id: Id) -> Option<Poly> {
        let node = self.graph.node(id);
        let forms: Vec<Rc<Poly>> = node.operands().map(|a| self.forms[&a].clone()).collect();
        Some(match node {
            Node::Number(_) => Poly::number(self.graph.as_number(id)?.clone()),
            Node::Add(..) => Poly::clone(&forms[0]).plus(&forms[1]),
            Node::Mul(a, _) if self.graph.as_number(a).is_some() => self.mul(&forms[0], &forms[1])?,
            Node::Mul(..) => {
                let (a, b) = (self.factor(&forms[0]), self.factor(&forms[1]));
                self.mul(&a, &b)?
            }
            Node::Pow(base, exponent) => match self.graph.as_integer(exponent) {
                Some(n) if n.abs() > HIGHEST || self.style == Style::Code && n > 2 && forms[0].size() > 1 => {
                    Poly::atom(id)
                }
                Some(n) if n < 0 => self.inverse_power(base, -n as i32)?,
                Some(n) => {
                    let base = self.factor(&forms[0]);
                    self.power(&base, n as i32)?
                }
                None if self.style == Style::Code => Poly::atom(id),
                None => self.general_power(&forms[0], &forms[1])?,
            },
            Node::Apply(Fun::Sin, _) => self.sin_cos(&forms[0])?.0,
            Node::Apply(Fun::Cos, _) => self.sin_cos(&forms[0])?.1,
            Node::Symbol(_) | Node::Least(..) => Poly::atom(id),
            _ if self.style == Style::Code => Poly::atom(id),
            Node::Apply(fun, _) => self.apply(fun, &forms[0])?,
            Node::Atan2(..) => {
                let (y, x) = (forms[0].node(self.graph), forms[1].node(self.graph));
                Poly::atom(self.graph.atan2(y, x))
            }
            Node::Pick(.., Edge::Corner) if self.style == Style::Proof => {
                let (sign, gap) = (self.apply(Fun::Sign, &forms[0])?, Poly::clone(&forms[1]).minus(&forms[2]));
                let twice = self.mul(&sign, &gap)?.plus(&forms[1]).plus(&forms[2]);
                twice.scaled(&(RBig::ONE / RBig::from(2)), &Monomial::default())
            }
            Node::Pick(.., Edge::Corner) => Poly::atom(id),
            Node::Pick(.., edge) => {
                let [condition, a, b] = [0, 1, 2].map(|k| forms[k].node(self.graph));
                // A branch that may be undefined stays behind its condition.
                if self.style != Style::Proof || self.graph.uses(id, Uses::PARTIAL) {
                    let whole = self.graph.choice(edge, condition, a, b);
                    return Some(if whole == a {
                        Poly::clone(&forms[1])
                    } else if whole == b {
                        Poly::clone(&forms[2])
                    } else {
                        Poly::atom(whole)
                    });
                }
                let step = self.graph.choice(edge, condition, Id::ONE, Id::ZERO);
                let step = match self.graph.node(step) {
                    Node::Pick(own, Id::ZERO, _, edge) => {
                        Poly::number(1).minus(&Poly::atom(self.graph.choice(edge, own, Id::ONE, Id::ZERO)))
                    }
                    Node::Pick(..) => Poly::atom(step),
                    _ => Poly::number(i64::from(step == Id::ONE)),
                };
                self.mul(&step, &Poly::clone(&forms[1]).minus(&forms[2]))?.plus(&forms[2])
            }
        })
    }

    pub fn mul(&mut self, a: &Poly, b: &Poly) -> Option<Poly> {
        self.spend(a.size() * b.size())?;
        let mut product = Poly::default();
        let mut waiting = Vec::new();
        for (x, j) in &a.0 {
            for (y, k) in &b.0 {
                waiting.push((x.times(y), j * k));
                while let Some((monomial, number)) = waiting.pop() {
                    let rule = |&(atom, exponent): &(Id, i32)| {
                        self.rules.get(&atom).filter(|rule| exponent >= rule.0).map(|rule| (atom, rule.clone()))
                    };
                    let Some((atom, (exponent, value))) = monomial.0.iter().find_map(rule) else {
                        product.add_term(monomial, number);
                        continue;
                    };
                    self.spend(value.size())?;
                    waiting.extend(value.scaled(&number, &monomial.with(atom, -exponent)).0);
                }
            }
        }
        Some(product)
    }

    pub fn power(&mut self, base: &Poly, exponent: i32) -> Option<Poly> {
        let base = if exponent < 0 { self.inverse(base)? } else { base.clone() };
        (0..exponent.abs()).try_fold(Poly::number(1), |product, _| self.mul(&product, &base))
    }

    /// The power of an atom that its rule replaces.
    pub fn rule(&self, atom: Id) -> Option<i32> {
        self.rules.get(&atom).map(|rule| rule.0)
    }

    /// A sum as it enters a product: as one atom, where the style keeps it whole.
    fn factor(&mut self, form: &Poly) -> Poly {
        if form.size() < 2 || matches!(self.style, Style::Proof | Style::Expanded) {
            return form.clone();
        }
        let (atoms, graph) = (form.atoms(), &*self.graph);
        let turning = |atom: Id| {
            matches!(graph.node(atom), Node::Apply(Fun::Sin | Fun::Cos, _)) && graph.uses(atom, Uses::VARYING)
        };
        let cancels = form.0.values().any(|number| Some(number.sign()) != form.0.values().next().map(RBig::sign));
        let harmless =
            self.style == Style::Code && !cancels && !atoms.iter().any(|&atom| graph.uses(atom, Uses::VARYING));
        if harmless || atoms.iter().any(|&atom| graph.uses(atom, Uses::VELOCITY | Uses::FORCE) || turning(atom)) {
            return form.clone();
        }
        let (number, monomial, rest) = form.factored();
        Poly::term(number, monomial.with(self.sum_atom(rest), 1))
    }

    pub(super) fn sum_atom(&mut self, sum: Poly) -> Id {
        if let Some((atom, _)) = self.sums.iter().find(|known| known.1 == sum) {
            return *atom;
        }
        let atom = if self.style == Style::Proof { sum.node(self.graph) } else { self.grouped(&sum) };
        if matches!(self.style, Style::Proof | Style::Expanded) {
            self.rules.insert(atom, (1, Rc::new(sum.clone())));
        }
        self.budget = self.budget.saturating_sub(self.sums.len() / 8);
        self.sums.push((atom, sum));
        atom
    }

    /// Inverts a product factor by factor, so that each keeps its own atom.
    fn inverse_power(&mut self, base: Id, exponent: i32) -> Option<Poly> {
        let (mut product, mut stack) = (Poly::number(1), vec![(base, exponent)]);
        while let Some((id, exponent)) = stack.pop() {
            let (inner, power) = self.graph.as_power(id);
            match (self.graph.node(id), self.graph.as_integer(power)) {
                (Node::Mul(a, b), _) => stack.extend([(a, exponent), (b, exponent)]),
                (_, Some(n @ 2..=HIGHEST)) if i64::from(exponent) < HIGHEST => stack.push((inner, exponent * n as i32)),
                _ => {
                    let factor = self.power(&self.forms[&id].clone(), -exponent)?;
                    product = self.mul(&product, &factor)?;
                }
            }
        }
        Some(product)
    }

    pub fn inverse(&mut self, form: &Poly) -> Option<Poly> {
        let (number, monomial, rest) = Some(form).filter(|form| !form.is_zero())?.factored();
        let monomial = if rest.size() > 1 { monomial.with(self.sum_atom(rest), 1) } else { monomial };
        self.mul(&Poly::number(1), &Poly::term(RBig::ONE / number, monomial.inverse()))
    }

    /// The form times all its denominators, and the atoms of those.
    pub fn numerator(&mut self, mut form: Poly) -> Option<(Poly, Monomial)> {
        let mut denominator = Monomial::default();
        loop {
            let below = form.lowest().filter(|_, exponent| exponent < 0).inverse();
            // The latest atom first: its rule may bring earlier ones into the denominator.
            let Some(&(atom, exponent)) = below.0.last() else { return Some((form, denominator)) };
            form = self.mul(&form, &Poly::power(atom, exponent))?;
            denominator = denominator.with(atom, exponent);
        }
    }

    /// Whether an atom is known to be negative (true), or known not to be.
    fn sign_of(&self, atom: Id) -> Option<bool> {
        match self.graph.node(atom) {
            Node::Symbol(Symbol::Pi) | Node::Apply(Fun::Exp | Fun::Abs | Fun::Cosh, _) => Some(false),
            Node::Pow(_, exponent) if self.graph.as_number(exponent).is_some_and(|n| !n.denominator().is_one()) => {
                Some(false)
            }
            _ => self.signs.get(&atom).copied(),
        }
    }

    /// Whether each of the terms is known to be at most zero (true), or each at least zero.
    pub fn sign_of_terms(&self, form: &Poly) -> Option<bool> {
        let of_term = |(monomial, number): (&Monomial, &RBig)| {
            let odd = monomial.0.iter().filter(|factor| factor.1 % 2 != 0);
            odd.map(|factor| self.sign_of(factor.0))
                .try_fold(number.sign() == Sign::Negative, |all, one| Some(all ^ one?))
        };
        let first = form.0.iter().next().map_or(Some(false), of_term);
        first.filter(|_| form.0.iter().all(|term| of_term(term) == first))
    }

    /// Whether a form is known to be at most zero (true) or at least zero.
    pub fn sign(&self, form: &Poly) -> Option<bool> {
        let assumed = |form: &Poly| self.positive_sums.contains(form);
        let by_assumption = |&negative: &bool| assumed(&if negative { form.negated() } else { form.clone() });
        self.sign_of_terms(form).or_else(|| [false, true].into_iter().find(by_assumption))
    }

    fn abs(&mut self, form: &Poly) -> Option<Poly> {
        if let Some(negative) = self.sign(form) {
            return Some(if negative { form.negated() } else { form.clone() });
        }
        let (number, monomial, rest) = form.factored();
        let mut product = Poly::number(number.abs());
        for (part, exponent) in monomial.0.iter().map(|factor| (Poly::atom(factor.0), factor.1)).chain([(rest, 1)]) {
            let size = match self.sign(&part) {
                Some(negative) => {
                    if negative {
                        part.negated()
                    } else {
                        part
                    }
                }
                None => {
                    let (inner, square) = (part.node(self.graph), self.mul(&part, &part)?);
                    let whole = self.graph.apply(Fun::Abs, inner);
                    let (number, atom) = self.graph.split(whole);
                    // The graph may know the part to be zero, where its atoms did not show that.
                    let number = self.graph.as_number(number).filter(|number| !number.is_zero())?.clone();
                    let square = square.scaled(&integer_power(&number, -2), &Monomial::default());
                    self.rules.insert(atom, (2, Rc::new(square)));
                    Poly::term(number, Monomial::of(atom, 1))
                }
            };
            let size = self.power(&size, exponent)?;
            product = self.mul(&product, &size)?;
        }
        Some(product)
    }

    /// A power whose exponent is not a whole number.
    fn general_power(&mut self, base: &Poly, exponent: &Poly) -> Option<Poly> {
        let constant = exponent.0.get(&Monomial::default()).cloned().unwrap_or_default();
        let symbolic = exponent.clone().minus(&Poly::number(constant.clone()));
        let small = |n: Option<i64>| n.filter(|n| n.abs() <= HIGHEST).map(|n| n as i32);
        let (top, bottom) =
            (small(constant.numerator().try_into().ok()), small(constant.denominator().try_into().ok()));
        let inner = if self.style == Style::Proof { base.node(self.graph) } else { self.grouped(base) };
        let Some((top, bottom)) = top.zip(bottom).filter(|_| !base.is_zero()) else {
            let exponent = exponent.node(self.graph);
            return Some(Poly::atom(self.graph.pow(inner, exponent)));
        };
        let root = if bottom == 1 { self.factor(base) } else { self.root(base, bottom)? };
        let numeric = self.power(&root, top)?;
        if symbolic.is_zero() {
            return Some(numeric);
        }
        let exponent = symbolic.node(self.graph);
        let atom = self.graph.pow(inner, exponent);
        self.mul(&numeric, &Poly::atom(atom))
    }

    fn root(&mut self, form: &Poly, degree: i32) -> Option<Poly> {
        let (number, monomial, rest) = form.factored();
        let (mut outside, mut inside) = (Poly::number(1), form.clone());
        if degree == 2 && (self.style == Style::Proof || rest.size() == 1) {
            // Squares come out from under the root.
            let square = |n: &dashu_int::UBig| (1u32..32).rev().find(|k| n % (k * k) == 0).unwrap_or(1);
            let top = square(&dashu_base::UnsignedAbs::unsigned_abs(number.numerator()));
            let number = RBig::from_parts(top.into(), square(number.denominator()).into());
            let halves =
                Monomial(monomial.0.iter().map(|&(atom, n)| (atom, n / 2)).filter(|factor| factor.1 != 0).collect());
            inside = inside.scaled(&integer_power(&number, -2), &halves.times(&halves).inverse());
            outside = self.abs(&Poly::term(number, halves))?;
        }
        if inside == Poly::number(1) {
            return Some(outside);
        }
        let inner = if self.style == Style::Proof { inside.node(self.graph) } else { self.grouped(&inside) };
        let exponent = self.graph.fraction(1, degree as u64);
        let atom = self.graph.pow(inner, exponent);
        if let Some(number) = self.graph.as_number(atom) {
            return Some(outside.scaled(number, &Monomial::default()));
        }
        if self.style != Style::Readable || inside.size() == 1 {
            self.rules.insert(atom, (degree, Rc::new(inside)));
        }
        self.mul(&outside, &Poly::atom(atom))
    }

    fn function(&mut self, fun: Fun, argument: Id) -> Poly {
        let whole = self.graph.apply(fun, argument);
        let (number, atom) = self.graph.split(whole);
        let number = self.graph.as_number(number).cloned().unwrap_or_default();
        Poly::term(number, Monomial::of(atom, i32::from(atom != Id::ONE)))
    }

    fn apply(&mut self, fun: Fun, argument: &Poly) -> Option<Poly> {
        let half = RBig::ONE / RBig::from(2);
        let proving = self.style == Style::Proof;
        Some(match fun {
            Fun::Abs if proving || self.sign(argument).is_some() => self.abs(argument)?,
            Fun::Sign if argument.is_zero() => Poly::default(),
            Fun::Sign if proving || self.sign(argument).is_some() => {
                let (size, inverse) = (self.abs(argument)?, self.inverse(argument)?);
                self.mul(&size, &inverse)?
            }
            Fun::Tan if proving => {
                let (sine, cosine) = self.sin_cos(argument)?;
                let inverse = self.inverse(&cosine)?;
                self.mul(&sine, &inverse)?
            }
            Fun::Exp => argument.0.iter().try_fold(Poly::number(1), |product, (monomial, number)| {
                let (unit, count) = self.multiple(false, monomial, number);
                let base = self.function(Fun::Exp, unit);
                let power = self.power(&base, count)?;
                self.mul(&product, &power)
            })?,
            Fun::Sinh | Fun::Cosh | Fun::Tanh if proving => {
                let (up, down) = (self.apply(Fun::Exp, argument)?, self.apply(Fun::Exp, &argument.negated())?);
                let (odd, even) = (up.clone().minus(&down), up.plus(&down));
                let factor = if fun == Fun::Tanh { self.inverse(&even)? } else { Poly::number(half) };
                self.mul(if fun == Fun::Cosh { &even } else { &odd }, &factor)?
            }
            _ if proving && let Some(reciprocal) = fun.reciprocal() => {
                let below = self.apply(reciprocal, argument)?;
                self.inverse(&below)?
            }
            Fun::Ln if proving => {
                let outside = argument.lowest().filter(|atom, _| self.sign_of(atom) == Some(false));
                let inner = argument.scaled(&RBig::ONE, &outside.inverse()).node(self.graph);
                let mut total = self.function(Fun::Ln, inner);
                for &(atom, exponent) in &outside.0 {
                    total = total.plus(&self.function(Fun::Ln, atom).scaled(&exponent.into(), &Monomial::default()));
                }
                total
            }
            _ => {
                let inner = if proving { argument.node(self.graph) } else { self.grouped(argument) };
                self.function(fun, inner)
            }
        })
    }

    /// One term of an angle or an exponent, as a unit and how often it is taken.
    fn multiple(&mut self, angle: bool, monomial: &Monomial, number: &RBig) -> (Id, i32) {
        let mut unit = number.clone().abs();
        if self.style == Style::Proof || !angle && !monomial.0.is_empty() {
            let known = self.units.entry((angle, monomial.clone())).or_insert_with(|| unit.clone());
            let finer = common_measure(known, &unit);
            if &unit / &finer <= HIGHEST.into() && &*known / &finer <= HIGHEST.into() {
                self.unit_shrank |= *known != finer;
                (*known, unit) = (finer.clone(), finer);
            }
        }
        let count = i32::try_from((number / &unit).numerator()).unwrap_or(1);
        (Poly::term(unit, monomial.clone()).node(self.graph), count)
    }

    fn trig_atoms(&mut self, angle: Id) -> Option<(Poly, Poly)> {
        let (sine, cosine) = (self.function(Fun::Sin, angle), self.function(Fun::Cos, angle));
        let square = Poly::number(1).minus(&self.mul(&cosine, &cosine)?);
        self.rules.extend(sine.atoms().first().map(|&atom| (atom, (2, Rc::new(square)))));
        Some((sine, cosine))
    }

    fn sin_cos(&mut self, angle: &Poly) -> Option<(Poly, Poly)> {
        if self.whole_angles && angle.size() > 1 {
            let whole = angle.node(self.graph);
            return self.trig_atoms(whole);
        }
        let (mut sine, mut cosine) = (Poly::default(), Poly::number(1));
        for (monomial, number) in &angle.0 {
            let twelfths = number * RBig::from(12);
            let of_pi = matches!(monomial.0[..], [(atom, 1)] if self.graph.as_symbol(atom) == Some(Symbol::Pi));
            let exact = i64::try_from(twelfths.numerator()).ok().filter(|n| {
                of_pi
                    && twelfths.denominator().is_one()
                    && (n % 6 == 0 || self.style != Style::Code && (n % 2 == 0 || n % 3 == 0))
            });
            let (s, c, count) = match exact {
                Some(n) => (self.exact_sine(n)?, self.exact_sine(n % 24 + 6)?, 1),
                None => {
                    let (unit, count) = self.multiple(true, monomial, number);
                    let (s, c) = self.trig_atoms(unit)?;
                    (if count < 0 { s.negated() } else { s }, c, count.abs())
                }
            };
            for _ in 0..count {
                let turned = self.mul(&sine, &c)?.plus(&self.mul(&cosine, &s)?);
                cosine = self.mul(&cosine, &c)?.minus(&self.mul(&sine, &s)?);
                sine = turned;
            }
        }
        Some((sine, cosine))
    }

    /// sin(nπ/12), for a multiple of 30° or 45°.
    fn exact_sine(&mut self, n: i64) -> Option<Poly> {
        let within_half_turn = n.rem_euclid(12);
        let twice = match within_half_turn.min(12 - within_half_turn) {
            0 => Poly::default(),
            2 => Poly::number(1),
            3 => self.root(&Poly::number(2), 2)?,
            4 => self.root(&Poly::number(3), 2)?,
            _ => Poly::number(2),
        };
        Some(twice.scaled(&(RBig::ONE / RBig::from(if n.rem_euclid(24) < 12 { 2 } else { -2 })), &Monomial::default()))
    }
}
