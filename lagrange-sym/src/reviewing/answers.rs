//! Whether a line answers a question: it must determine that quantity from the state and the parameters.

use crate::Equations;
use crate::algebra::{Id, Symbol, Uses, Values};
use crate::builtin::{Energy, Function, Name};
use crate::claims::{Needs, ordinary_point};
use crate::mechanism::{Claim, Link};
use crate::syntax::Syntax;
use crate::syntax::ast::{self, Chain, Comparison, Expr, Item, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

/// Parts of expressions that are looked at for one line and one question, and the sides of a chain that are.
const WORK: usize = 20_000;
const MOST_SIDES: usize = 12;
/// Beside the sides' size, a change below this is rounding.
const ROUNDING: f64 = 1e-9;

/// What a part of a line rests on that only the problem knows, the most telling last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Basis {
    Nothing,
    Definition,
    Momentum,
    Energy,
}

pub struct Examiner {
    equations: Equations,
    /// Each with whether it is the problem's.
    definitions: FxHashMap<String, (Expr, bool)>,
    /// A point on no constraint, and one on a motion.
    free: Values<f64>,
    moving: Values<f64>,
    work: usize,
}

impl Examiner {
    pub fn new(equations: &Equations, problem: &Syntax) -> Option<Examiner> {
        let mut equations = equations.clone();
        let definition = |statement: &ast::Statement| match &statement.item {
            Item::Let(label, _, value) | Item::Output(label, value) | Item::Conserved { label, value, .. } => {
                Some((label.name.clone(), (value.clone(), problem.names.declares(&label.name))))
            }
            _ => None,
        };
        let definitions = ast::flattened(&equations.reading.syntax.statements).filter_map(definition).collect();
        let free = ordinary_point(&mut equations, Needs::Nothing)?;
        let moving = ordinary_point(&mut equations, Needs::Motion).unwrap_or_else(|| free.clone());
        Some(Examiner { equations, definitions, free, moving, work: 0 })
    }

    /// The last two sides of the claim that determine the quantity together.
    pub fn answer(&mut self, claim: &Claim, quantity: &Expr) -> Option<[usize; 2]> {
        let Chain { sides, comparisons, .. } = &claim.chain;
        matches!(claim.written_scope, ast::Scope::Always | ast::Scope::Identically).then_some(())?;
        // Two signs are two answers.
        (!sides.iter().any(|side| side.any(|part| part.is(Name::PlusMinus)))).then_some(())?;
        let value = self.link(claim, quantity, quantity)?.sides[0].0;
        let graph = &self.equations.mechanism.graph;
        let unknowns: Vec<Symbol> = graph.symbols(&[value]).into_iter().filter(|&it| is_solved_for(it)).collect();
        let own = if let [only] = unknowns[..] { Some(only) } else { graph.as_symbol(value) };
        let is_constant = !graph.uses(value, Uses::VARYING);
        self.work = 0;
        let chosen = (0..sides.len()).filter(|&k| k == 0 || k + MOST_SIDES > sides.len());
        let masked: Vec<(usize, Expr)> =
            chosen.filter_map(|k| Some((k, self.masked(claim, &sides[k], quantity)?))).collect();
        let pairs =
            masked.iter().enumerate().rev().flat_map(|(k, right)| masked[..k].iter().map(move |left| (left, right)));
        pairs
            .filter(|(left, right)| comparisons[left.0..right.0].iter().all(|&link| link == Comparison::Equal))
            .find(|(left, right)| {
                !self.mixes_momenta([&left.1, &right.1])
                    && self.link(claim, &left.1, &right.1).is_some_and(|link| self.determines(&link, own, is_constant))
            })
            .map(|(left, right)| [left.0, right.0])
    }

    /// The energy that this is a name for.
    pub fn energy(&self, expr: &Expr) -> Option<Energy> {
        let definition = expr.as_name().and_then(|name| self.definitions.get(name));
        definition.map_or(expr, |definition| &definition.0).as_builtin()?.energy()
    }

    fn link(&mut self, claim: &Claim, left: &Expr, right: &Expr) -> Option<Link> {
        let chain =
            Chain { sides: vec![left.clone(), right.clone()], comparisons: vec![Comparison::Equal], span: left.span };
        self.equations.reading.link(&mut self.equations.mechanism, claim, &chain).ok()
    }

    fn basis(&mut self, expr: &Expr) -> Basis {
        let (mut most, mut waiting, mut seen) = (Basis::Nothing, vec![expr], FxHashSet::default());
        let names = &self.equations.reading.syntax.names;
        while let Some(part) = waiting.pop() {
            self.work += 1;
            waiting.extend(part.children());
            most = most.max(match &part.kind {
                Kind::Builtin(name) if name.energy().is_some() => Basis::Energy,
                Kind::Call(Function::Poisson, _) => Basis::Energy,
                Kind::Name(name) | Kind::Apply(name, ..) | Kind::Member(name, _) => match self.definitions.get(name) {
                    Some((value, is_problems)) => {
                        waiting.extend(seen.insert(name).then_some(value));
                        if *is_problems { Basis::Definition } else { Basis::Nothing }
                    }
                    None if self.equations.mechanism.names.contains(name) => Basis::Nothing,
                    None if name == "H" => Basis::Energy,
                    None if name.starts_with('p') && names.moves(name) => Basis::Momentum,
                    None => Basis::Nothing,
                },
                _ => Basis::Nothing,
            });
        }
        most
    }

    /// With a hole for each part that only names the quantity. `None` if it leaves other work to the problem's energies.
    fn masked(&mut self, claim: &Claim, expr: &Expr, quantity: &Expr) -> Option<Expr> {
        let basis = self.basis(expr);
        (self.work < WORK).then_some(())?;
        if basis == Basis::Nothing {
            return Some(expr.clone());
        }
        let is_derivative = matches!(expr.kind, Kind::Call(it, _) if it.is_derivative() || it == Function::Slope);
        let definition = expr.as_name().and_then(|name| self.definitions.get(name)).cloned();
        let is_name = expr.as_name().is_some() && definition.as_ref().is_none_or(|definition| definition.1);
        if (is_name || is_derivative || basis == Basis::Energy) && self.is_same(claim, expr, quantity) {
            return Some(Expr::builtin(Name::Hole).at(expr.span));
        }
        match (&expr.kind, definition) {
            (_, Some((value, _))) => self.masked(claim, &value, quantity),
            _ if is_derivative => (basis < Basis::Momentum).then(|| expr.clone()),
            (
                Kind::Apply(..)
                | Kind::Member(..)
                | Kind::Series(..)
                | Kind::Call(Function::Poisson | Function::Subs, _),
                _,
            ) => (basis < Basis::Energy).then(|| expr.clone()),
            _ if is_name => (basis < Basis::Energy).then(|| expr.clone()),
            _ => {
                let mut masked = expr.clone();
                for (position, child) in expr.children().into_iter().enumerate() {
                    *masked.child_mut(position)? = self.masked(claim, child, quantity)?;
                }
                Some(masked)
            }
        }
    }

    fn is_same(&mut self, claim: &Claim, expr: &Expr, quantity: &Expr) -> bool {
        self.link(claim, expr, quantity).is_some_and(|link| {
            let graph = &self.equations.mechanism.graph;
            let [left, right] = [link.sides[0].0, link.sides[0].1].map(|side| self.free.get(graph, side));
            link.sides.len() == 1 && (left - right).abs() <= ROUNDING * right.abs()
        })
    }

    /// Whether some component changes with the quantity, and with no other acceleration or multiplier. It must leave one
    /// value: it is linear in the quantity or its reciprocal or, for a constant such as a frequency, in its square.
    fn determines(&self, link: &Link, own: Option<Symbol>, is_constant: bool) -> bool {
        let graph = &self.equations.mechanism.graph;
        // Whatever the units, one of these scales shows a change. Gives the gaps at three points, as the `form` sees them.
        let gaps = |(left, right): (Id, Id), moved: &[Symbol], form: fn(f64) -> f64| {
            let mut values = self.moving.clone();
            values.set(graph, [(Symbol::Hole, 1.0)]);
            let at_scale = |scale: f64| {
                let [first, middle, last] = [1.0, 2.0, 3.0].map(|step: f64| {
                    values.set(graph, moved.iter().map(|&symbol| (symbol, form(step * scale))));
                    [left, right].map(|side| values.get(graph, side))
                });
                let size = [first, middle, last]
                    .as_flattened()
                    .iter()
                    .fold(form(scale).abs(), |size, side| size.max(side.abs()));
                let [first, middle, last] = [first, middle, last].map(|[left, right]| (left - right) / size);
                (last - first, first + last - 2.0 * middle)
            };
            [1e-9, 1e-4, 0.7, 1e4, 1e9, -0.7].map(at_scale)
        };
        let changes = |gaps: &[(f64, f64)]| gaps.iter().any(|gap| gap.0.abs() > 1e3 * ROUNDING);
        let moved: Vec<Symbol> = own.into_iter().chain([Symbol::Hole]).collect();
        let forms: [fn(f64) -> f64; 3] = [|value| value, f64::recip, f64::sqrt];
        link.sides.iter().any(|&sides| {
            let is_linear = |&form: &fn(f64) -> f64| {
                let gaps = gaps(sides, &moved, form);
                let is_even = !is_constant && gaps[2].0 * gaps[5].0 > 0.0;
                changes(&gaps) && !is_even && !gaps.iter().any(|gap| gap.1.abs() > 1e3 * ROUNDING)
            };
            let mut others =
                graph.symbols(&[sides.0, sides.1]).into_iter().filter(|&it| is_solved_for(it) && Some(it) != own);
            forms[..if is_constant { 3 } else { 2 }].iter().any(is_linear)
                && !others.any(|other| changes(&gaps(sides, &[other], forms[0])))
        })
    }

    /// `T = p ẋ/2` leaves it to the problem what the momentum is.
    fn mixes_momenta(&mut self, sides: [&Expr; 2]) -> bool {
        let has_velocity = sides
            .iter()
            .any(|side| side.any(|part| matches!(&part.kind, Kind::Call(Function::Dot, only) if only.len() == 1)));
        has_velocity && sides.into_iter().any(|side| self.basis(side) == Basis::Momentum)
    }
}

fn is_solved_for(symbol: Symbol) -> bool {
    Uses::of(symbol) | Uses::UNSOLVED == Uses::UNSOLVED && Uses::of(symbol) != Uses::of(Symbol::Pi)
}
