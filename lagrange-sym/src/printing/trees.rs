//! Nodes as syntax trees, with terms and factors in the order that people write them.

use super::sheet::{Line, Part, Worked};
use crate::algebra::{Edge, Fun, Id, Node, Symbol, Uses};
use crate::builtin::{Function, Name};
use crate::mechanism::Mechanism;
use crate::resolving::IN_GRAPH;
use crate::syntax::ast::{Comparison, Expr, Kind, product, sum};
use dashu_base::{Abs, Sign};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

/// One side of an equation that is to be printed.
pub enum Side {
    Tree(Expr),
    Node(Id),
    RateOf(Id),
}

/// A line whose sides are not yet trees.
pub type Draft = (Part, Side, Option<(Comparison, Side)>);

impl From<Id> for Side {
    fn from(id: Id) -> Side {
        Side::Node(id)
    }
}

impl From<Expr> for Side {
    fn from(expr: Expr) -> Side {
        Side::Tree(expr)
    }
}

/// Up to this many nodes an expression is written out in full.
const IN_FULL: usize = 700;
/// The most nodes in one definition of a larger one.
const PER_DEFINITION: usize = 50;

pub struct Trees<'a> {
    mechanism: &'a mut Mechanism,
    /// The nodes that are printed as a name, operands first.
    defined: Vec<Id>,
    names: FxHashMap<Id, String>,
    /// A letter for the velocities, in place of dots.
    velocity: Option<String>,
}

pub(super) fn unused_prefix(mechanism: &Mechanism, wishes: &[&str], clashes: impl Fn(&str) -> bool) -> String {
    let longer = (1..).map(|count| wishes[0].repeat(count + 1));
    let free = |prefix: &String| !mechanism.names.iter().any(|name| name.strip_prefix(prefix).is_some_and(&clashes));
    wishes.iter().map(|&wish| wish.to_owned()).chain(longer).find(free).unwrap_or_default()
}

/// The force of a friction that sticks is `F_grip`, and in a plane `F_grip1` and `F_grip2`.
fn multiplier_name(mechanism: &Mechanism, row: usize) -> String {
    let mut slips = mechanism.frictions.iter().flat_map(|friction| {
        let numbers = if friction.slip.len() == 1 { &[""][..] } else { &["1", "2"] };
        numbers.iter().map(|number| format!("_{}{number}", friction.name))
    });
    let slip = row.checked_sub(mechanism.constraints.len() - mechanism.slip_rows).and_then(|k| slips.nth(k));
    let named = |own: String| unused_prefix(mechanism, &["F", "f"], |rest| rest == own) + &own;
    slip.map_or_else(|| format!("lambda{}", row + 1), named)
}

impl<'a> Trees<'a> {
    /// Prepares to print these roots, with definitions for shared parts where they are large.
    pub fn new(mechanism: &'a mut Mechanism, roots: &[Id]) -> Self {
        let graph = &mechanism.graph;
        let nodes = graph.reach(roots, |_| true);
        let (mut sizes, mut uses): (FxHashMap<Id, usize>, FxHashMap<Id, usize>) = Default::default();
        let size = |sizes: &FxHashMap<Id, usize>, id: Id| {
            graph.node(id).operands().fold(1usize, |n, a| n.saturating_add(sizes[&a]))
        };
        for &id in &nodes {
            sizes.insert(id, size(&sizes, id));
        }
        let large: Vec<Id> = roots.iter().copied().filter(|root| sizes[root] > IN_FULL).collect();
        let nodes = graph.reach(&large, |_| true);
        // Printing multiplies numbers into sums, so the name of a multiple would be lost. What it multiplies is named.
        let is_multiple = |id: Id| graph.split(id).1 != id;
        let operands = nodes.iter().filter(|&&id| !is_multiple(id)).flat_map(|&id| graph.node(id).operands());
        operands.for_each(|a| *uses.entry(graph.split(a).1).or_default() += 1);
        let mut defined = Vec::new();
        for &id in &nodes {
            let (own, shared) = (size(&sizes, id), uses.get(&id).is_some_and(|&count| count > 1));
            let define = !is_multiple(id) && (own > PER_DEFINITION || shared && own > 8);
            defined.extend(define.then_some(id));
            sizes.insert(id, if define { 1 } else { own });
        }
        let prefix = unused_prefix(mechanism, &["s", "w", "c"], |rest| {
            rest.chars().all(|c| c.is_ascii_digit()) && !rest.is_empty()
        });
        let names = defined.iter().enumerate().map(|(k, &id)| (id, format!("{prefix}{}", k + 1))).collect();
        Trees { mechanism, defined, names, velocity: None }
    }

    pub(super) fn sheet(mechanism: &mut Mechanism, lines: Vec<Draft>, cyclic: Vec<String>) -> Worked {
        let sides = lines.iter().flat_map(|line| [Some(&line.1), line.2.as_ref().map(|right| &right.1)]);
        let roots: Vec<Id> = sides
            .filter_map(|side| if let Some(Side::Node(id) | Side::RateOf(id)) = side { Some(*id) } else { None })
            .collect();
        let letter = unused_prefix(mechanism, &["v", "u", "w"], |rest| rest.starts_with('_'));
        let mut trees = Trees::new(mechanism, &roots);
        let mut out = trees.definitions();
        for (part, left, right) in lines {
            trees.velocity = (part == Part::FirstOrder).then(|| letter.clone());
            let mut tree = |side: Side| match side {
                Side::Tree(expr) => expr,
                Side::Node(id) => trees.tree(id),
                Side::RateOf(id) => trees.tree(id).dotted(1),
            };
            let mut line =
                Line { part, left: tree(left), right: right.map(|(comparison, side)| (comparison, tree(side))) };
            // `r - R = 0` reads better as `r = R`.
            if let (Part::Constraints, Kind::Sum(terms), Some((_, zero))) = (part, &line.left.kind, &mut line.right) {
                let side = |minus: bool| {
                    terms.iter().filter(|term| term.0 == minus).map(|term| (false, term.1.clone())).collect::<Vec<_>>()
                };
                if !side(false).is_empty() && !side(true).is_empty() {
                    (line.left, *zero) = (sum(side(false)), sum(side(true)));
                }
            }
            out.push(line);
        }
        let has_impacts = mechanism.constraints.iter().any(|row| row.one_sided)
            || mechanism.events.iter().any(|event| !event.actions.is_empty());
        let has_friction = !mechanism.frictions.is_empty();
        Worked {
            lines: out,
            resting: None,
            cyclic,
            has_impacts,
            has_friction,
            independent: mechanism.independent.clone(),
        }
    }

    pub fn definitions(&mut self) -> Vec<Line> {
        let defined = self.defined.clone();
        let define = |id: Id| {
            let name = self.names.remove(&id).unwrap_or_default();
            let line = Line {
                part: Part::Definitions,
                left: Expr::name(&name),
                right: Some((Comparison::Equal, self.tree(id))),
            };
            self.names.insert(id, name);
            line
        };
        defined.into_iter().map(define).collect()
    }

    pub fn tree(&mut self, id: Id) -> Expr {
        let mut terms = self.terms(id);
        // A positive term goes first, where there is one.
        if let Some(positive) = terms.iter().position(|term| !term.0).filter(|_| terms.len() == 2) {
            terms[..=positive].rotate_right(1);
        }
        sum(terms)
    }

    /// Each term's sign and tree: accelerations first, then velocities, and multipliers last.
    fn terms(&mut self, id: Id) -> Vec<(bool, Expr)> {
        if let Some(name) = self.names.get(&id) {
            return vec![(false, Expr::name(name))];
        }
        let names = &self.names;
        let mut terms = match self.mechanism.graph.split(id).1 {
            rest if names.contains_key(&rest) => vec![id],
            _ => self.mechanism.graph.terms(id, usize::MAX, |sum| !names.contains_key(&sum)),
        };
        let graph = &self.mechanism.graph;
        terms.sort_by_cached_key(|&term| {
            let nodes = graph.reach(&[term], |id| !names.contains_key(&id));
            let mut symbols: Vec<(u8, Symbol)> = nodes
                .into_iter()
                .filter_map(|id| graph.as_symbol(id))
                .map(|symbol| (term_rank(symbol), symbol))
                .collect();
            symbols.sort();
            (symbols.is_empty(), symbols)
        });
        terms.into_iter().map(|term| self.product(term)).collect()
    }

    fn product(&mut self, id: Id) -> (bool, Expr) {
        let (mut number, mut factors, mut stack) = (RBig::ONE, Vec::<(Id, RBig)>::new(), vec![id]);
        while let Some(id) = stack.pop() {
            let graph = &self.mechanism.graph;
            let (base, exponent) = if self.names.contains_key(&id) { (id, Id::ONE) } else { graph.as_power(id) };
            match (graph.node(id), graph.as_number(id)) {
                (_, Some(value)) => number *= value,
                (Node::Mul(a, b), _) if !self.names.contains_key(&id) => stack.extend([b, a]),
                _ => factors.push((base, graph.as_number(exponent).cloned().unwrap_or(RBig::ONE))),
            }
        }
        factors.sort_by_key(|factor| (self.factor_rank(factor.0), self.mechanism.graph.leading_symbol(factor.0)));
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for (base, exponent) in factors {
            let (flipped, tree) = self.factor(base, &exponent);
            number = if flipped { -number } else { number };
            if exponent.sign() == Sign::Negative && !matches!(&tree.kind, Kind::Call(Function::Exp, _)) {
                &mut below
            } else {
                &mut above
            }
            .push(tree);
        }
        let (minus, size) = (number.sign() == Sign::Negative, number.abs());
        let (top, bottom) = decimal(&size)
            .map_or((size.numerator().to_string(), size.denominator().to_string()), |text| (text, "1".into()));
        above.splice(..0, (top != "1" || above.is_empty()).then(|| Expr::number(top)));
        below.splice(..0, (bottom != "1").then(|| Expr::number(bottom)));
        let mut parts: Vec<(bool, Expr)> = above.into_iter().map(|factor| (false, factor)).collect();
        parts.extend(
            (!below.is_empty()).then(|| (true, product(below.into_iter().map(|factor| (false, factor)).collect()))),
        );
        (minus, product(parts))
    }

    /// Masses, gravity, other constants, positions, velocities, functions, accelerations.
    fn factor_rank(&self, id: Id) -> u8 {
        let graph = &self.mechanism.graph;
        let first = graph.leading_symbol(id);
        match (graph.node(id), first) {
            (Node::Symbol(Symbol::Pi), _) => 0,
            (Node::Symbol(Symbol::Multiplier(..)), _) => 1,
            (Node::Symbol(_) | Node::Add(..), Some(Symbol::Parameter(i))) if !graph.uses(id, Uses::VARYING) => {
                let name = self.mechanism.parameters[i].name.trim_end_matches(|c: char| c.is_ascii_digit());
                if name == "m" || name == "M" {
                    2
                } else if name == "g" {
                    3
                } else {
                    4
                }
            }
            (Node::Symbol(Symbol::Coordinate(_, 2..) | Symbol::FirstOrder(_, 1..)), _) => 10,
            (Node::Symbol(Symbol::Coordinate(_, 1) | Symbol::Momentum(_)), _) => 7,
            (Node::Symbol(_), _) => 5,
            (Node::Apply(Fun::Sin, _), _) => 8,
            (Node::Apply(..), _) => 9,
            _ => 6,
        }
    }

    /// The base to the size of the exponent, and whether its sign was turned to read better.
    fn factor(&mut self, base: Id, exponent: &RBig) -> (bool, Expr) {
        let (size, whole) = (exponent.clone().abs(), exponent.denominator().is_one());
        let node = Some(self.mechanism.graph.node(base)).filter(|_| !self.names.contains_key(&base));
        let (flipped, tree) = match node {
            Some(Node::Apply(Fun::Exp, inner)) => {
                let factor = self.mechanism.graph.number(exponent.clone());
                let inner = self.mechanism.graph.mul(factor, inner);
                return (false, Expr::call(Function::Exp, vec![self.tree(inner)]));
            }
            Some(Node::Add(..)) if whole => {
                let mut terms = self.terms(base);
                let negative = terms.iter().filter(|term| term.0).count();
                let one_minus = terms.len() == 2
                    && matches!(terms[1].1.kind, Kind::Number(_))
                    && !matches!(terms[0].1.kind, Kind::Name(_) | Kind::Builtin(_) | Kind::Independent(_));
                terms.rotate_right(usize::from(one_minus));
                let flip = 2 * negative > terms.len() || 2 * negative == terms.len() && terms[0].0;
                terms.iter_mut().for_each(|term| term.0 ^= flip);
                (flip && size.numerator() % 2 != 0, sum(terms))
            }
            Some(Node::Add(..) | Node::Mul(..) | Node::Number(_)) | None => (false, self.tree(base)),
            Some(node) => (false, self.atom(base, node)),
        };
        let exponent = self.mechanism.graph.number(size);
        (
            flipped,
            match exponent {
                Id::ONE => tree,
                Id::HALF => Expr::call(Function::Sqrt, vec![tree]),
                _ => tree.power(self.tree(exponent)),
            },
        )
    }

    fn atom(&mut self, id: Id, node: Node) -> Expr {
        match node {
            Node::Symbol(symbol) => self.symbol(symbol),
            Node::Pow(_, exponent) if self.mechanism.graph.as_number(exponent).is_some() => self.tree(id),
            Node::Pow(base, exponent) => self.tree(base).power(self.tree(exponent)),
            Node::Apply(Fun::Arbitrary(function, order), a) => {
                Expr::new(Kind::Apply(self.mechanism.functions[function as usize].clone(), order, vec![self.tree(a)]))
            }
            Node::Apply(Fun::Table(table, order), a) => {
                let name = self.mechanism.graph.tables.0[usize::from(table)].name.clone();
                Expr::new(Kind::Apply(name, order, vec![self.tree(a)]))
            }
            Node::Apply(fun, a) => Expr::call(
                IN_GRAPH.iter().find(|entry| entry.1 == fun).map_or(Function::Abs, |entry| entry.0),
                vec![self.tree(a)],
            ),
            Node::Atan2(y, x) => Expr::call(Function::Atan2, vec![self.tree(y), self.tree(x)]),
            Node::Pick(condition, Id::ONE, Id::ZERO, Edge::Closed) => {
                Expr::call(Function::Step, vec![self.tree(condition)])
            }
            Node::Pick(condition, a, b, edge @ (Edge::Open | Edge::Closed)) => self.choice(condition, [a, b], edge),
            Node::Pick(condition, a, b, Edge::Corner) => {
                let graph = &mut self.mechanism.graph;
                let lead = graph.sub(a, b);
                if graph.split(lead).1 == condition {
                    let function = if graph.has_minus(lead) { Function::Min } else { Function::Max };
                    return Expr::call(function, vec![self.tree(a), self.tree(b)]);
                }
                // b + (a − b) (1 + sign c)/2
                let sign = graph.apply(Fun::Sign, condition);
                let (step, half_lead) = (graph.add(Id::ONE, sign), graph.mul(Id::HALF, lead));
                let whole = graph.add_product(b, half_lead, step);
                self.tree(whole)
            }
            _ => Expr::call(Function::Min, node.operands().map(|a| self.tree(a)).collect()),
        }
    }

    /// An `if` whose condition has what varies on the left.
    fn choice(&mut self, condition: Id, branches: [Id; 2], edge: Edge) -> Expr {
        let graph = &mut self.mechanism.graph;
        let terms = graph.terms(condition, 8, |_| true);
        let (varying, fixed): (Vec<Id>, Vec<Id>) = terms.iter().partition(|&&term| graph.uses(term, Uses::VARYING));
        let [left, right] = if varying.is_empty() { [fixed, varying] } else { [varying, fixed] };
        let is_turned = left.iter().all(|&term| graph.has_minus(term));
        let [left, right] =
            [left, right].map(|terms| terms.into_iter().fold(Id::ZERO, |sum, term| graph.add(sum, term)));
        let sides = if is_turned { [graph.neg(left), right] } else { [left, graph.neg(right)] };
        let comparison = if (edge == Edge::Closed) == is_turned { Function::Above } else { Function::AtLeast };
        let test = Expr::call(comparison, sides.map(|side| self.tree(side)).into());
        let [then, otherwise] = [is_turned, !is_turned].map(|second| self.tree(branches[usize::from(second)]));
        Expr::call(Function::If, vec![test, then, otherwise])
    }

    pub fn symbol(&self, symbol: Symbol) -> Expr {
        let mechanism = &*self.mechanism;
        match (symbol, &self.velocity) {
            (Symbol::Pi, _) => Expr::builtin(Name::Pi),
            (Symbol::Time, _) => Expr::time(mechanism.independent.as_deref()),
            (Symbol::Parameter(i), _) => Expr::name(&mechanism.parameters[i].name),
            (Symbol::Input(i, order), _) => Expr::name(&mechanism.inputs[i]).dotted(order),
            (Symbol::Coordinate(i, 1), Some(letter)) => Expr::name(&format!("{letter}_{}", mechanism.coordinates[i])),
            (Symbol::Coordinate(i, order), _) => Expr::name(&mechanism.coordinates[i]).dotted(order),
            (Symbol::FirstOrder(i, order), _) => Expr::name(&mechanism.states[i]).dotted(order),
            (Symbol::Multiplier(i, order), _) => Expr::name(&multiplier_name(mechanism, i)).dotted(order),
            (Symbol::Momentum(i), _) => Expr::name(&format!("p_{}", mechanism.coordinates[i])),
            (
                Symbol::Mask(_)
                | Symbol::Piece(_)
                | Symbol::Side(_)
                | Symbol::Unit(_)
                | Symbol::Argument(_)
                | Symbol::Hole
                | Symbol::SampleCoefficient(..),
                _,
            ) => Expr::builtin(Name::Hole),
        }
    }
}

fn term_rank(symbol: Symbol) -> u8 {
    match symbol {
        Symbol::Coordinate(_, 2..) | Symbol::FirstOrder(_, 1..) => 0,
        Symbol::Coordinate(_, 1) | Symbol::Momentum(_) => 1,
        Symbol::Coordinate(..) => 2,
        Symbol::Parameter(_) => 4,
        _ => 3,
    }
}

/// `9.81` for 981/100, where that is what a person would write.
fn decimal(number: &RBig) -> Option<String> {
    if *number.denominator() < 20u8.into() && *number.numerator() < 40.into() || number.denominator().is_one() {
        return None;
    }
    let mut scaled = number.clone();
    (1..40).find_map(|places| {
        scaled *= RBig::from(10);
        let digits = format!("{:0>1$}", scaled.numerator().to_string(), places + 1);
        scaled
            .denominator()
            .is_one()
            .then(|| format!("{}.{}", &digits[..digits.len() - places], &digits[digits.len() - places..]))
    })
}
