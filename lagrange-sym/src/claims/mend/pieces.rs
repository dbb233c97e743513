//! What a missing factor or term may be made of, in the words of its author where there are some.

use super::cancelling::shape;
use super::fit::{self, Fit, Halves, Written};
use super::line::{Line, Points, sides};
use super::tree::{Parts, factors, is_number, is_subject, size, terms};
use super::vocabulary::defined_names;
use crate::algebra::{Fun, Id, Node, Symbol, Uses, length};
use crate::builtin::{Function, Name};
use crate::syntax::ast::{Expr, Kind};
use rustc_hash::FxHashSet;

const MOST_PIECES: usize = 110;
/// Parts of the longest piece.
const LONGEST: usize = 40;
/// The most coordinates and nodes of the model that are looked at.
const MOST_COORDINATES: usize = 6;
const MOST_NODES: usize = 3_000;
const MOST_LEVEL: usize = 7;
/// The cost of each name, number and function in what is brought in.
pub const WORD: u32 = 4;

/// The cost of what is not offered.
pub const NEVER: u32 = 1_000;

pub struct Piece {
    pub tree: Expr,
    pub id: Id,
    /// At the line's points. None is 0, so no piece vanishes on the constraints.
    pub values: Vec<f64>,
    pub cost: u32,
    /// Whether it has an acceleration or a multiplier. Nobody divides by one, or by a velocity.
    pub has_unknown: bool,
    /// Whether its size is the same at all points.
    pub is_level: bool,
}

pub struct Pieces {
    /// Those of the line first, then the model's names, then the rest.
    pub all: Vec<Piece>,
    /// All that were tried, without their numeric factors.
    seen: FxHashSet<Id>,
}

/// How many names, numbers and functions it takes to write this. A dot is part of its name.
pub fn words(expr: &Expr) -> u32 {
    match &expr.kind {
        Kind::Member(..) => 1,
        Kind::Power(base, exponent) if is_number(exponent) => words(base),
        Kind::Sum(_) | Kind::Product(_) => expr.children().into_iter().map(words).sum(),
        _ => expr.rate_of().map_or_else(|| 1 + expr.children().into_iter().map(words).sum::<u32>(), words),
    }
}

impl Pieces {
    pub fn gather(line: &mut Line) -> Pieces {
        let mut pieces = Pieces { all: Vec::new(), seen: FxHashSet::default() };
        line.written.iter().for_each(|side| pieces.add_parts(line, side, 0));
        let (coordinates, roots) = surroundings(line);
        let graph = line.graph();
        let mut nodes = graph.reach(&roots, |_| true);
        nodes.truncate(MOST_NODES);
        let mut symbols = graph.symbols(&roots);
        symbols.extend(coordinates.iter().flat_map(|&i| [0, 1, 2].map(|order| Symbol::Coordinate(i, order))));
        // A solution also has the parameters that only the start uses.
        if line.claim.scope.is_one_motion() {
            let all = (0..line.equations().mechanism.parameters.len()).map(Symbol::Parameter);
            symbols.extend(all.filter(|symbol| !symbols.contains(symbol)).collect::<Vec<_>>());
        }
        symbols.retain(|symbol| !matches!(symbol, Symbol::SampleCoefficient(..)));
        symbols.sort_by_key(|&symbol| Uses::of(symbol) | Uses::UNSOLVED == Uses::UNSOLVED);
        let own = sides(line.link);
        let (own, has_constraints) = (line.graph().symbols(&own), !line.equations().mechanism.constraints.is_empty());
        for symbol in symbols.into_iter().take(MOST_PIECES / 2) {
            let id = line.graph().symbol(symbol);
            let (tree, is_unknown) = (line.tree(id), line.graph().uses(id, Uses::FORCE));
            // A line may have done away with a coordinate by the constraints.
            let is_left_out = has_constraints
                && matches!(symbol, Symbol::Coordinate(i, _) if !own.iter().any(|other| matches!(other, Symbol::Coordinate(k, _) if *k == i)));
            pieces.add(line, tree, 2 + 2 * u32::from(is_unknown) + WORD * u32::from(is_left_out));
        }
        let has_energy =
            line.written.iter().any(|side| side.any(|part| part.as_builtin().and_then(Name::energy).is_some()));
        let energies = [Name::T, Name::V, Name::L].into_iter().filter(|_| has_energy).map(Expr::builtin);
        for name in defined_names(line.equations()).into_iter().chain(energies) {
            // A name for a whole product is seldom one factor among others.
            let is_product = line.scalar(&name).is_some_and(|id| {
                let rest = line.graph().split(id).1;
                matches!(line.graph().node(rest), Node::Mul(..))
            });
            pieces.add(line, name, if is_product { 3 * WORD } else { 2 });
        }
        pieces.add_derivatives(line, &coordinates);
        let graph = line.graph();
        let mut angles: Vec<Id> = nodes.iter().filter_map(|&id| angle(graph.node(id))).collect();
        let positions = coordinates.iter().map(|&i| graph.symbol(Symbol::Coordinate(i, 0)));
        let turning: Vec<Id> = positions.filter(|position| angles.contains(position)).collect();
        let pairs = turning.iter().enumerate().flat_map(|(k, &a)| turning[k + 1..].iter().map(move |&b| (a, b)));
        angles.extend(pairs.map(|(a, b)| graph.sub(a, b)));
        let mut others: Vec<Id> =
            angles.into_iter().flat_map(|angle| [Fun::Sin, Fun::Cos].map(|fun| graph.apply(fun, angle))).collect();
        let products = nodes.iter().filter(|&&id| matches!(graph.node(id), Node::Mul(..) | Node::Pow(..)));
        let operands = products.flat_map(|&id| graph.node(id).operands());
        others.extend(operands.filter(|&id| !matches!(graph.node(id), Node::Mul(..) | Node::Pow(..))));
        for id in others {
            let graph = line.graph();
            if !pieces.seen.contains(&graph.split(id).1) && pieces.all.len() < MOST_PIECES * 3 / 4 && is_short(line, id)
            {
                let tree = line.tree(id);
                let tree = pieces.in_own_words(line, &tree);
                pieces.add(line, tree, 2);
            }
        }
        // A fit writes later pieces in terms of earlier ones, so those that stand for whole products go last.
        let graph = &*line.graph();
        pieces.all.sort_by_key(|piece| {
            let is_derivative = piece.tree.is_call() && is_subject(&piece.tree) && graph.as_symbol(piece.id).is_none();
            is_derivative || matches!(graph.node(graph.split(piece.id).1), Node::Mul(..))
        });
        pieces
    }

    /// A line with one of Lagrange's derivatives may lack another.
    fn add_derivatives(&mut self, line: &mut Line, coordinates: &[usize]) {
        let mut differentiated = None;
        for side in line.written {
            side.walk(&mut |part| {
                if let Kind::Call(Function::Diff, arguments) = &part.kind {
                    differentiated.get_or_insert_with(|| arguments[0].clone());
                }
            });
        }
        let Some(function) = differentiated else { return };
        for &i in coordinates {
            let name = Expr::name(&line.equations().mechanism.coordinates[i]);
            let by = |order: u8| Expr::call(Function::Diff, vec![function.clone(), name.clone().dotted(order)]);
            [by(0), by(1).dotted(1)].into_iter().for_each(|tree| self.add(line, tree, 0));
        }
    }

    fn add(&mut self, line: &mut Line, tree: Expr, extra: u32) {
        if self.all.len() >= MOST_PIECES || is_number(&tree) || size(&tree) > LONGEST {
            return;
        }
        let Some(id) = line.scalar(&tree) else { return };
        let graph = line.graph();
        let rest = graph.split(id).1;
        // Any line could be completed by a bracket that holds one of the equations of motion.
        let holds_unknown = extra > 0 && graph.uses(id, Uses::FORCE) && graph.as_symbol(id).is_none();
        if rest != Id::ONE && !holds_unknown && self.seen.insert(rest) && !line.vanishes(&tree, Points::Scoped) {
            let cost = WORD + (words(&tree) - 1) * WORD / 2 + extra;
            let has_unknown = line.graph().uses(id, Uses::FORCE);
            let Some(values) = line.column(id, usize::MAX) else { return };
            let is_level = fit::constant(values.iter().map(|value| value.abs())).is_some();
            self.all.push(Piece { tree, id, values, cost, has_unknown, is_level });
        }
    }

    /// Adds the factors within an expression, at all depths. `extra` makes them less likely than those of the line.
    pub fn add_parts(&mut self, line: &mut Line, expr: &Expr, extra: u32) {
        for (_, factor) in terms(expr).iter().flat_map(|term| factors(&term.1)) {
            let base = match &factor.kind {
                Kind::Power(base, exponent)
                    if line.scalar(base).is_some()
                        && line.scalar(exponent).is_some_and(|id| line.graph().as_number(id).is_some()) =>
                {
                    base
                }
                Kind::Call(Function::Sqrt, inner) => &inner[0],
                _ => &factor,
            };
            if !matches!(base.kind, Kind::Product(_)) {
                let tree = if extra > 0 { self.in_own_words(line, base) } else { base.clone() };
                self.add(line, tree, extra);
            }
            match &base.kind {
                Kind::Sum(_) | Kind::Product(_) => self.add_parts(line, base, extra),
                Kind::Call(_, inner) | Kind::Apply(_, _, inner) | Kind::List(inner) => {
                    for part in inner {
                        if terms(part).len() > 1 && base.rate_of().is_none() {
                            self.add(line, part.clone(), extra);
                        }
                        self.add_parts(line, part, extra);
                    }
                }
                _ => {}
            }
        }
    }

    /// With each bracket or function that a piece stands for written as that piece, and so with the names of `let`s.
    pub fn in_own_words(&self, line: &mut Line, tree: &Expr) -> Expr {
        let is_compound = matches!(tree.kind, Kind::Sum(_)) || tree.is_call() && tree.rate_of().is_none();
        let values = is_compound.then(|| line.scalar(tree).and_then(|id| line.column(id, 4))).flatten();
        let is_same = |piece: &&Piece| {
            values.as_ref().is_some_and(|values| fit::are_equal(values, piece.values.iter().copied()))
                && words(&piece.tree) <= words(tree)
        };
        for piece in self.all.iter().filter(is_same) {
            let difference = Expr::new(Kind::Sum(vec![(false, piece.tree.clone()), (true, tree.clone())]));
            if line.vanishes(&difference, Points::Free) {
                return piece.tree.clone();
            }
        }
        let mut own = tree.clone();
        for (position, child) in tree.children().into_iter().enumerate() {
            own.child_mut(position).into_iter().for_each(|place| *place = self.in_own_words(line, child));
        }
        own
    }

    pub fn fit(&self, line: &mut Line) -> Fit {
        let fit = Fit::new(&self.all.iter().map(|piece| &piece.values[..]).collect::<Vec<_>>(), line.point_count());
        line.spend(fit.work() * self.all.len() / 64);
        fit
    }

    pub fn cost(&self, halves: &Halves) -> u32 {
        let cost = |(piece, &half): (&Piece, &i32)| match half {
            0 => 0,
            ..0 if piece.has_unknown || piece.tree.rate_of().is_some() => NEVER,
            _ => {
                piece.cost
                    + half.unsigned_abs().saturating_sub(2) / 2
                    + u32::from(half < 0)
                    + half.unsigned_abs() % 2 * WORD
            }
        };
        self.all.iter().zip(halves).map(cost).sum()
    }

    /// A fitted product, completed by the pieces whose size is the same at all points, which logarithms cannot see: signs,
    /// and parameters along one motion. Gives each way to do so, and the number that is then left.
    pub fn completed(&self, target: &[f64], halves: Halves) -> Vec<(Halves, f64)> {
        let level = self.all.iter().enumerate().filter(|(k, piece)| halves[*k] == 0 && piece.is_level);
        let level: Vec<usize> = level.map(|(k, _)| k).take(MOST_LEVEL).collect();
        let mut ways = vec![(halves, 0)];
        for k in level {
            for (halves, count) in ways.clone().into_iter().filter(|way| way.1 < 3) {
                for half in [2, -2] {
                    let mut longer = halves.clone();
                    longer[k] = half;
                    ways.push((longer, count + 1));
                }
            }
        }
        let number = |halves: &Halves| {
            let powers = || self.all.iter().zip(halves).filter(|power| *power.1 != 0);
            let product =
                |k: usize| powers().map(|(piece, &half)| piece.values[k].powf(f64::from(half) / 2.0)).product::<f64>();
            fit::constant(target.iter().enumerate().take(12).map(|(k, value)| value / product(k)))
        };
        ways.into_iter().filter_map(|(halves, _)| number(&halves).map(|number| (halves, number))).collect()
    }

    /// A number and powers of pieces, in the order that derivations are printed in.
    pub fn factors(&self, line: &mut Line, number: &Written, halves: &Halves) -> Parts {
        let mut powers: Vec<(&Piece, i32)> =
            self.all.iter().zip(halves.iter().copied()).filter(|power| power.1 != 0).collect();
        let graph = line.graph();
        let constants: Vec<Id> =
            powers.iter().map(|power| power.0.id).filter(|&id| graph.as_symbol(id).is_some()).collect();
        let all = constants.into_iter().fold(Id::ONE, |all, id| graph.mul(all, id));
        let order: Vec<u64> = factors(&line.tree(all)).iter().map(|factor| shape(&factor.1)).collect();
        let graph = line.graph();
        powers.sort_by_key(|(piece, _)| {
            let class = match &piece.tree.kind {
                _ if !graph.uses(piece.id, Uses::VARYING) => u8::from(!matches!(piece.tree.kind, Kind::Sum(_))),
                _ if graph.uses(piece.id, Uses::FORCE) && piece.tree.rate_of().is_some() => 6,
                _ if piece.tree.rate_of().is_some() => 3,
                Kind::Sum(_) => 4,
                _ if piece.tree.is_call() => 5,
                _ => 2,
            };
            (class, order.iter().position(|&other| other == shape(&piece.tree)).unwrap_or(usize::MAX))
        });
        let mut parts = vec![(false, Expr::number(&number.top)), (true, Expr::number(number.bottom))];
        parts.extend(powers.into_iter().map(|(piece, half)| (half < 0, power(&piece.tree, half.unsigned_abs()))));
        parts.retain(|part| part.1.kind != Expr::number(1).kind);
        parts.sort_by_key(|part| part.0);
        parts
    }
}

fn angle(node: Node) -> Option<Id> {
    if let Node::Apply(Fun::Sin | Fun::Cos, angle) = node { Some(angle) } else { None }
}

pub fn power(base: &Expr, halves: u32) -> Expr {
    match halves {
        1 => Expr::call(Function::Sqrt, vec![base.clone()]),
        2 => base.clone(),
        _ if halves.is_multiple_of(2) => base.clone().power(Expr::number(halves / 2)),
        _ => base.clone().power(super::edits::halves(halves)),
    }
}

/// Looks at no more nodes than a short expression has.
fn is_short(line: &mut Line, id: Id) -> bool {
    let (graph, visited) = (&*line.graph(), std::cell::Cell::new(0));
    graph.reach(&[id], |_| visited.replace(visited.get() + 1) < LONGEST);
    visited.get() < LONGEST && length(graph, id) <= 8
}

/// The coordinates that a line is about and their neighbours, and the parts of the model that act on them.
fn surroundings(line: &mut Line) -> (Vec<usize>, Vec<Id>) {
    let mut roots = sides(line.link);
    let equations = line.equations();
    let (residuals, laws) = (equations.residuals(), equations.state_residuals());
    let (graph, n) = (&equations.mechanism.graph, equations.mechanism.size());
    let coordinates_in = |roots: &[Id]| {
        let symbols = graph.symbols(roots).into_iter();
        symbols
            .filter_map(|symbol| if let Symbol::Coordinate(i, _) = symbol { Some(i) } else { None })
            .collect::<Vec<_>>()
    };
    let mut coordinates = coordinates_in(&roots);
    coordinates.dedup();
    coordinates.truncate(MOST_COORDINATES);
    if n <= MOST_COORDINATES {
        roots.extend(residuals.iter().chain([&equations.mechanism.lagrangian]));
        roots.extend(equations.mechanism.constraints.iter().map(|row| row.function));
    } else {
        roots.extend(coordinates.iter().map(|&i| residuals[i]));
    }
    roots.extend(laws.into_iter().take(MOST_COORDINATES));
    coordinates.extend(coordinates_in(&roots));
    let mut seen = FxHashSet::default();
    coordinates.retain(|&i| seen.insert(i));
    coordinates.truncate(MOST_COORDINATES);
    coordinates.sort_unstable();
    (coordinates, roots)
}
