//! The factors and roots of polynomials that are cheap to find.

use super::reckoner::Reckoner;
use crate::algebra::{Graph, Id, Monomial, Node, Poly, integer_power, length};
use dashu_ratio::RBig;

/// The largest whole number that is taken out of a root.
const LARGEST_OUTSIDE: u8 = 32;

impl Reckoner<'_> {
    /// Tries each atom ± 1, and what multiplies its highest power, or the root of that.
    pub fn two_factors(&mut self, form: &Poly) -> Option<Vec<Poly>> {
        form.atoms().into_iter().find_map(|atom| {
            self.spend(form.size() * form.size() / 4)?;
            let lead = form.coefficient(atom, form.degree(atom)).factored().2;
            let neighbours = [-1, 1].map(|step| Poly::atom(atom).plus(&Poly::number(step)));
            let divisors = square_root(&lead).into_iter().chain([lead]).chain(neighbours);
            divisors.filter(|divisor| divisor.size() > 1).find_map(|divisor| {
                form.divided(&divisor).filter(|quotient| quotient.size() > 1).map(|quotient| vec![divisor, quotient])
            })
        })
    }

    /// A product of factors, each written in short.
    fn product(&mut self, form: &Poly) -> Id {
        let (number, monomial, rest) = form.factored();
        let parts = self
            .two_factors(&rest)
            .or_else(|| square_root(&rest).filter(|_| rest.size() > 1).map(|root| vec![root; 2]));
        let outside = Poly::term(number, monomial).node(self.graph);
        let factors: Vec<Id> = match parts {
            Some(parts) => parts.iter().map(|part| self.product(part)).collect(),
            None => {
                let sum = rest.node(self.graph);
                vec![self.simple(sum)]
            }
        };
        factors.into_iter().fold(outside, |product, factor| self.graph.mul(product, factor))
    }

    /// In lowest terms and in factors, if that is shorter.
    pub fn tidy(&mut self, id: Id) -> Id {
        let simple = self.simple(id);
        let Some((top, bottom)) = self.fraction(id).filter(|fraction| !fraction.0.is_zero()) else { return simple };
        let mut whole = self.product(&top);
        for &(atom, exponent) in &bottom.0 {
            let is_sum = matches!(self.graph.node(atom), Node::Add(..));
            let below = is_sum.then(|| self.fraction(atom)).flatten().filter(|fraction| fraction.1.0.is_empty());
            let below = below.map_or(atom, |fraction| self.product(&fraction.0));
            let divisor = Monomial::of(below, -exponent).node(self.graph);
            whole = self.graph.mul(whole, divisor);
        }
        let whole = cancelled(self.graph, whole);
        if length(self.graph, whole) < length(self.graph, simple) { whole } else { simple }
    }

    /// What can be taken out of the root of this degree, up to its sign, and what stays in it.
    pub fn radical(&mut self, id: Id, degree: i32) -> Option<(Id, Id)> {
        let (top, bottom) = self.fraction(id)?;
        if top.is_zero() {
            return Some((Id::ZERO, Id::ONE));
        }
        let (number, monomial, rest) = top.factored();
        let monomial = monomial.times(&bottom.inverse());
        let whole = Monomial(monomial.0.iter().map(|&(atom, n)| (atom, n / degree)).filter(|it| it.1 != 0).collect());
        let left = Monomial(monomial.0.iter().map(|&(atom, n)| (atom, n % degree)).filter(|it| it.1 != 0).collect());
        let largest = |whole: RBig| {
            let divides = |k: &RBig| (&whole / integer_power(k, degree.into())).denominator().is_one();
            (1..=LARGEST_OUTSIDE).rev().map(RBig::from).find(divides).unwrap_or(RBig::ONE)
        };
        let factor = largest(number.numerator().clone().into()) / largest(number.denominator().clone().into());
        let (outside, inside) = match square_root(&rest).filter(|_| degree == 2) {
            Some(root) => (root, Poly::number(1)),
            None => (Poly::number(1), rest),
        };
        let inside = inside.scaled(&(number / integer_power(&factor, degree.into())), &left).node(self.graph);
        Some((outside.scaled(&factor, &whole).node(self.graph), self.tidy(inside)))
    }

    /// Both roots of a x² + b x + c, and what must not be negative for them to be real.
    pub fn quadratic(&mut self, [c, b, a]: [Id; 3]) -> Option<([Id; 2], Id)> {
        let graph = &mut *self.graph;
        let (square, twice) = (graph.mul(b, b), graph.mul(Id::TWO, a));
        let (other, opposite) = (graph.mul(Id::TWO, c), graph.neg(b));
        let discriminant = graph.sub_product(square, twice, other);
        let (outside, inside) = self.radical(discriminant, 2)?;
        let [middle, spread] = [opposite, outside].map(|top| {
            let share = self.graph.div(top, twice);
            self.tidy(share)
        });
        let root = self.graph.pow(inside, Id::HALF);
        let spread = self.graph.mul(spread, root);
        let roots = [Id::MINUS_ONE, Id::ONE].map(|sign| {
            let root = self.graph.add_product(middle, sign, spread);
            let tidy = self.tidy(root);
            if length(self.graph, tidy) <= length(self.graph, root) { tidy } else { root }
        });
        Some((roots, inside))
    }
}

/// A product with the powers of each base joined.
fn cancelled(graph: &mut Graph, product: Id) -> Id {
    let (mut stack, mut powers) = (vec![(product, Id::ONE)], Vec::<(Id, Id)>::new());
    while let Some((id, outer)) = stack.pop() {
        let (base, exponent) = graph.as_power(id);
        let exponent = graph.mul(outer, exponent);
        match (graph.node(base), powers.iter_mut().find(|power| power.0 == base)) {
            (Node::Mul(a, b), _) if graph.as_integer(exponent).is_some() => {
                stack.extend([(a, exponent), (b, exponent)])
            }
            (_, Some(power)) => power.1 = graph.add(power.1, exponent),
            (_, None) => powers.push((base, exponent)),
        }
    }
    powers.into_iter().rev().fold(Id::ONE, |product, (base, exponent)| {
        let power = graph.pow(base, exponent);
        graph.mul(product, power)
    })
}

/// The polynomial whose square this is. It is found one atom at a time, from the highest power down.
fn square_root(square: &Poly) -> Option<Poly> {
    let Some(&atom) = square.atoms().last() else {
        let mut graph = Graph::default();
        let number = graph.number(square.0.values().next().filter(|&number| *number > RBig::ZERO)?.clone());
        let root = graph.pow(number, Id::HALF);
        return graph.as_number(root).cloned().map(Poly::number);
    };
    let degree = Some(square.degree(atom)).filter(|degree| degree % 2 == 0 && square.size() < 100)?;
    let lead = square_root(&square.coefficient(atom, degree))?;
    let twice = lead.scaled(&RBig::from(2), &Monomial::default());
    let rest = |root: &Poly| root.0.iter().fold(square.clone(), |rest, term| rest.minus(&root.scaled(term.1, term.0)));
    let mut root = lead.scaled(&RBig::ONE, &Monomial::of(atom, degree / 2));
    for power in (0..degree / 2).rev() {
        let next = rest(&root).coefficient(atom, degree / 2 + power).divided(&twice)?;
        root = root.plus(&next.scaled(&RBig::ONE, &Monomial::of(atom, power)));
    }
    rest(&root).is_zero().then_some(root)
}
