//! Nodes to steps.

use super::builder::{Builder, Value};
use super::{Switches, hyperbolic};
use crate::algebra::{Edge, Fun, Graph, Id, Node, Number, Stair, Symbol, Uses, integer_power, magnitude_of};
use dashu_ratio::RBig;
use lagrange_tape::{Binary, Layout, Pieces, TINY, Tape, Unary};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A tape for the roots. The `switches` take their side or piece from the frame; any other looks at its own condition.
pub fn lower(graph: &Graph, roots: &[Id], layout: Layout, switches: &Switches) -> Tape {
    let nodes = graph.reach(roots, |_| true);
    let absorbed = absorbed(graph, roots, &nodes);
    let angles = nodes
        .iter()
        .filter_map(|&id| if let Node::Apply(Fun::Sin | Fun::Cos, a) = graph.node(id) { Some(a) } else { None })
        .collect();
    let values = FxHashMap::with_capacity_and_hasher(nodes.len(), FxBuildHasher);
    let mut lowering =
        Lowering { graph, layout, switches, angles, values, builder: Builder::new(nodes.len(), &graph.tables) };
    for &id in &nodes {
        if !absorbed.contains(&id) {
            let value = lowering.node(id);
            lowering.values.insert(id, value);
        }
    }
    let outputs: Vec<Value> = roots.iter().map(|root| lowering.values[root]).collect();
    lowering.builder.finish(&outputs)
}

/// A longer product is not regrouped as a whole: its small factors would meet, and underflow before the large ones came.
const REGROUPED: usize = 16;

/// The nodes that are only part of a longer sum or product, which may then be regrouped.
fn absorbed(graph: &Graph, roots: &[Id], nodes: &[Id]) -> FxHashSet<Id> {
    // The one node that uses each node, where there is just one.
    let mut users: FxHashMap<Id, Option<Id>> = roots.iter().map(|&root| (root, None)).collect();
    users.reserve(nodes.len().saturating_sub(users.len()));
    for &id in nodes {
        for a in graph.node(id).operands() {
            users.entry(a).and_modify(|user| *user = None).or_insert(Some(id));
        }
    }
    let (mut absorbed, mut lengths) = (FxHashSet::default(), FxHashMap::default());
    for &id in nodes {
        let is_absorbed = match (graph.node(id), users[&id].map(|user| graph.node(user))) {
            (Node::Add(..), Some(Node::Add(..))) => true,
            // A numeric factor within a product was left there on purpose.
            (Node::Mul(a, b), Some(Node::Mul(..))) if graph.as_number(a).is_none() => {
                let length: usize = [a, b].iter().map(|factor| lengths.get(factor).unwrap_or(&1)).sum();
                lengths.extend((length < REGROUPED).then_some((id, length)));
                length < REGROUPED
            }
            (Node::Pow(base, Id::MINUS_ONE), Some(Node::Mul(..))) => graph.uses(base, Uses::VARYING),
            _ => false,
        };
        absorbed.extend(is_absorbed.then_some(id));
    }
    absorbed
}

/// Numbers up to 2 to this power, and down to its inverse, have all their digits in `f64`.
const RANGE: isize = 1020;

/// A number as a product of numbers within that range.
fn pieces(number: &RBig) -> Vec<f64> {
    let (count, step) = (magnitude_of(number) / RANGE, integer_power(&RBig::from(2), RANGE as i64));
    if count == 0 {
        return vec![f64::from_ratio(number, 53)];
    }
    let rest = f64::from_ratio(&(number * integer_power(&step, -count as i64)), 53);
    let step = 2f64.powi((RANGE * count.signum()) as i32);
    std::iter::once(rest).chain(std::iter::repeat_n(step, count.unsigned_abs())).collect()
}

struct Lowering<'a> {
    graph: &'a Graph,
    layout: Layout,
    switches: &'a Switches,
    /// The arguments of sines and cosines.
    angles: FxHashSet<Id>,
    values: FxHashMap<Id, Value>,
    builder: Builder,
}

/// Whole and half powers up to this are multiplied out.
const MULTIPLIED: u64 = 128;

impl Lowering<'_> {
    fn times_pieces(&mut self, value: Value, number: &RBig) -> Value {
        pieces(number).into_iter().fold(value, |product, piece| {
            let piece = self.builder.number(piece);
            self.builder.mul(product, piece)
        })
    }

    fn product(&mut self, id: Id) -> Value {
        // A factor that would be 0 by itself comes last. One that overflows is noticed, and taken in more digits.
        let (number, rest) = self.graph.split(id);
        let tiny = self.graph.as_number(number).filter(|number| magnitude_of(number) <= -RANGE);
        let (factors, divisors) = self.parts(if tiny.is_some() { rest } else { id });
        let top = self.builder.gather(factors, Builder::mul).unwrap_or_else(|| self.builder.number(1.0));
        // One by one: their product could overflow where the quotient does not.
        let product = divisors.into_iter().fold(top, |top, divisor| self.builder.div(top, divisor));
        tiny.map_or(product, |number| self.times_pieces(product, number))
    }

    /// The operands of a long sum or product, and its divisors.
    fn parts(&self, id: Id) -> (Vec<Value>, Vec<Value>) {
        let (mut parts, mut divisors, mut stack) = (Vec::new(), Vec::new(), vec![id]);
        while let Some(part) = stack.pop() {
            match (self.values.get(&part), self.graph.node(part)) {
                (Some(&value), _) => parts.push(value),
                (None, Node::Pow(base, _)) => divisors.push(self.values[&base]),
                (None, node) => stack.extend(node.operands()),
            }
        }
        (parts, divisors)
    }

    fn node(&mut self, id: Id) -> Value {
        let at = |a: Id| self.values[&a];
        match self.graph.node(id) {
            Node::Number(_) => {
                let one = self.builder.number(1.0);
                self.graph.as_number(id).map_or(one, |number| self.times_pieces(one, number))
            }
            Node::Symbol(symbol) => self.symbol(symbol),
            Node::Add(..) => {
                let terms = self.parts(id).0;
                self.builder.gather(terms, Builder::add).unwrap_or_else(|| self.builder.number(0.0))
            }
            Node::Mul(..) => self.product(id),
            Node::Pow(base, exponent) => self.power(base, exponent),
            Node::Apply(fun, a) => self.apply(fun, a),
            Node::Atan2(y, x) => self.builder.binary(Binary::Atan2, at(y), at(x)),
            Node::Least(a, b) => self.builder.binary(Binary::Min, at(a), at(b)),
            Node::Pick(condition, a, b, edge) => {
                let (a, b, own) = (at(a), at(b), at(condition));
                match (self.side(condition), edge) {
                    (Some(side), Edge::Open | Edge::Closed) => self.blend(side, edge, a, b),
                    (None, Edge::Closed) => self.builder.pick(-own, b, a),
                    (side, _) => self.builder.pick(side.unwrap_or(own), a, b),
                }
            }
        }
    }

    /// A motion that slides along a switch has a side between −1 and 1, and takes that much of each branch. A side of 0 is
    /// the edge itself.
    fn blend(&mut self, side: Value, edge: Edge, above: Value, below: Value) -> Value {
        let builder = &mut self.builder;
        let [zero, half, one] = [0.0, 0.5, 1.0].map(|number| builder.number(number));
        let size = builder.unary(Unary::Abs, side);
        let side = builder.pick(size, side, if edge == Edge::Closed { one } else { -one });
        let [above, below] = [(side, above), (-side, below)].map(|(side, value)| {
            let twice = builder.add(one, side);
            let weight = builder.mul(half, twice);
            let (counts, part) = (builder.unary(Unary::Abs, weight), builder.mul(weight, value));
            builder.pick(counts, part, zero)
        });
        builder.add(above, below)
    }

    /// A floor, or a derivative of a table.
    fn stair(&mut self, stair: Stair, order: u8) -> Value {
        let (builder, x) = (&mut self.builder, self.values[&stair.argument]);
        let piece = self.switches.stairs.binary_search(&stair).map(|k| self.layout.piece(k).start);
        match (piece, stair.table) {
            (Ok(piece), None) => builder.input(piece + 2),
            (Ok(piece), Some(_)) => {
                let lower = builder.input(piece);
                let (offset, mut sum) = (builder.add(x, -lower), None);
                for (position, factor) in Pieces::terms(order) {
                    let (coefficient, factor) = (builder.input(piece + position), builder.number(factor));
                    let (term, higher) = (builder.mul(coefficient, factor), sum.map(|sum| builder.mul(sum, offset)));
                    sum = Some(higher.map_or(term, |higher| builder.add(higher, term)));
                }
                sum.unwrap_or_else(|| builder.number(0.0))
            }
            (Err(_), Some(table)) => builder.table(table, order, x),
            (Err(_), None) => {
                let (size, share) = (builder.unary(Unary::Abs, x), builder.number(Pieces::LIFT));
                let lift = builder.mul(size, share);
                let lifted = builder.add(x, lift);
                builder.unary(Unary::Floor, lifted)
            }
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> Value {
        match (symbol, symbol.slot(self.layout)) {
            (_, Some(slot)) => self.builder.input(slot),
            (Symbol::Pi, _) => self.builder.number(std::f64::consts::PI),
            (Symbol::Parameter(i), _) => self.builder.parameter(i),
            _ => self.builder.number(f64::NAN),
        }
    }

    /// The sign that the mode gives this condition.
    fn side(&mut self, condition: Id) -> Option<Value> {
        self.switches.kinks.binary_search(&condition).ok().map(|k| self.builder.input(self.layout.signs().start + k))
    }

    fn apply(&mut self, fun: Fun, a: Id) -> Value {
        let value = self.values[&a];
        let kind = match (fun, self.side(a)) {
            (Fun::Sin, _) => return self.sin_cos(a).0,
            (Fun::Cos, _) => return self.sin_cos(a).1,
            (Fun::Abs, Some(sign)) => return self.builder.mul(sign, value),
            (Fun::Sign, Some(sign)) => return sign,
            (Fun::Sign, None) => {
                let (zero, one) = (self.builder.number(0.0), self.builder.number(1.0));
                let not_above = self.builder.pick(-value, -one, zero);
                return self.builder.pick(value, one, not_above);
            }
            (Fun::Arbitrary(..), _) => return self.builder.number(f64::NAN),
            (Fun::Floor, _) => return self.stair(Stair { argument: a, table: None }, 0),
            (Fun::Table(table, order), _) => return self.stair(Stair { argument: a, table: Some(table) }, order),
            (Fun::Coth, _) => return hyperbolic::coth(&mut self.builder, value),
            (Fun::Sech, _) => return hyperbolic::sech(&mut self.builder, value),
            (Fun::Csch, _) => return hyperbolic::csch(&mut self.builder, value),
            (Fun::Acosh, _) => return hyperbolic::acosh(&mut self.builder, value),
            (Fun::Atanh, _) => return hyperbolic::atanh(&mut self.builder, value),
            (Fun::Asinh, _) => Unary::Asinh,
            (Fun::Abs, None) => Unary::Abs,
            (Fun::Tan, _) => Unary::Tan,
            (Fun::Asin, _) => Unary::Asin,
            (Fun::Acos, _) => Unary::Acos,
            (Fun::Atan, _) => Unary::Atan,
            (Fun::Sinh, _) => Unary::Sinh,
            (Fun::Cosh, _) => Unary::Cosh,
            (Fun::Tanh, _) => Unary::Tanh,
            (Fun::Exp, _) => Unary::Exp,
            (Fun::Ln, _) => Unary::Ln,
        };
        self.builder.unary(kind, value)
    }

    /// For a ± b, from those of a and b where they are needed anyway.
    fn sin_cos(&mut self, angle: Id) -> (Value, Value) {
        let needed = |part: Id| {
            let (number, rest) = self.graph.split(part);
            let simple = self.angles.contains(&rest) && !matches!(self.graph.node(rest), Node::Add(..));
            self.values.get(&part).copied().filter(|_| simple && matches!(number, Id::ONE | Id::MINUS_ONE))
        };
        let parts = if let Node::Add(a, b) = self.graph.node(angle) { needed(a).zip(needed(b)) } else { None };
        let builder = &mut self.builder;
        let Some((a, b)) = parts else { return builder.sin_cos(self.values[&angle]) };
        let ((sin_a, cos_a), (sin_b, cos_b)) = (builder.sin_cos(a), builder.sin_cos(b));
        let [sc, cs, cc, ss] =
            [(sin_a, cos_b), (cos_a, sin_b), (cos_a, cos_b), (sin_a, sin_b)].map(|(x, y)| builder.mul(x, y));
        (builder.add(sc, cs), builder.add(cc, -ss))
    }

    fn power(&mut self, base: Id, exponent: Id) -> Value {
        let graph = self.graph;
        let whole = graph.as_integer(exponent);
        // A step's stages may lie beyond the kink, where |x| by its mode is negative and has no root.
        let value = match graph.node(graph.split(base).1) {
            Node::Apply(Fun::Abs, _) if whole.is_none() => self.builder.unary(Unary::Abs, self.values[&base]),
            _ => self.values[&base],
        };
        let halves = graph
            .as_number(exponent)
            .filter(|number| *number.denominator() == 2u8.into())
            .and_then(|n| i64::try_from(n.numerator()).ok());
        let Some(count) = whole.or(halves).filter(|count| count.unsigned_abs() <= MULTIPLIED) else {
            return self.builder.binary(Binary::Pow, value, self.values[&exponent]);
        };
        let guarded = halves == Some(-1) && self.is_sum_of_squares(base);
        let builder = &mut self.builder;
        let mut factors: Vec<Value> = halves.map(|_| builder.unary(Unary::Sqrt, value)).into_iter().collect();
        if guarded {
            let tiny = builder.number(TINY);
            factors[0] = builder.binary(Binary::Max, tiny, factors[0]);
        }
        let (mut rest, mut square) = (count.unsigned_abs() / if halves.is_some() { 2 } else { 1 }, value);
        while rest > 0 {
            factors.extend((rest & 1 == 1).then_some(square));
            (rest, square) = (rest / 2, builder.mul(square, square));
        }
        let one = builder.number(1.0);
        let power = builder.gather(factors, Builder::mul).unwrap_or(one);
        if count < 0 { builder.div(one, power) } else { power }
    }

    /// Whether this is a squared length, whose gradient vanishes wherever it does.
    fn is_sum_of_squares(&self, id: Id) -> bool {
        let (graph, mut stack) = (self.graph, vec![id]);
        for _ in 0..64 {
            let Some(term) = stack.pop() else { return true };
            match graph.node(graph.split(term).1) {
                _ if graph.has_minus(term) => return false,
                Node::Add(a, b) => stack.extend([a, b]),
                Node::Mul(a, b) => stack.extend([a, b].into_iter().filter(|&factor| graph.uses(factor, Uses::VARYING))),
                Node::Pow(_, Id::TWO) => {}
                _ => return false,
            }
        }
        false
    }
}
