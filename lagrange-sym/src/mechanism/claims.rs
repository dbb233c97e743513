//! What a claim is made of where it is more than an equation: an inequality, or a motion in closed form.

use super::{Claim, Scope};
use crate::algebra::{Graph, Id, Symbol, Uses};
use crate::syntax::ast::{Chain, Comparison, Expr};
use lagrange_tape::Inequality;
use rustc_hash::FxHashMap;

pub fn inequality(comparison: Comparison) -> Option<Inequality> {
    let is_reversed = matches!(comparison, Comparison::AtMost | Comparison::Below);
    let is_strict = matches!(comparison, Comparison::Above | Comparison::Below);
    (!matches!(comparison, Comparison::Equal | Comparison::About)).then_some(Inequality { is_reversed, is_strict })
}

impl Claim {
    /// Its chain, or one for each equation of a solution.
    pub fn equations(&self) -> Vec<Chain> {
        if !matches!(self.scope, Scope::Solution(_)) {
            return vec![self.chain.clone()];
        }
        let chain = |[left, right]: [&Expr; 2]| Chain {
            sides: vec![left.clone(), right.clone()],
            comparisons: vec![Comparison::Equal],
            span: left.span.to(right.span),
        };
        self.chain.paired().into_iter().map(chain).collect()
    }
}

#[derive(Clone)]
pub struct Solution {
    /// `Always`, `Given` or `Near`.
    pub scope: Box<Scope>,
    /// One for each choice of its `±`.
    pub choices: Vec<Motion>,
}

/// A motion in closed form, and what is said along it.
#[derive(Clone, Default)]
pub struct Motion {
    /// The coordinates and first-order states, as functions of time.
    pub path: Vec<(Symbol, Id)>,
    /// What its definitions of constants, such as `w^2 = k/m`, make zero.
    pub definitions: Vec<Id>,
    pub remarks: Vec<Remark>,
    /// Each conserved quantity that it is written in, and the constant that stands for it.
    pub conserved: Vec<(Id, Id)>,
    /// What must be defined, though it may have cancelled.
    pub roots: Vec<Id>,
}

/// An equation of a solution that gives no coordinate, and so is a claim along it.
#[derive(Clone)]
pub struct Remark {
    /// Among the solution's equations.
    pub position: usize,
    pub written: [Expr; 2],
    pub sides: (Id, Id),
}

impl Motion {
    pub fn gives(&self, symbol: Symbol) -> bool {
        self.path.iter().any(|entry| entry.0 == symbol)
    }

    /// The roots with the path and its rates in place of the state.
    pub fn along(&self, graph: &mut Graph, roots: &[Id]) -> Vec<Id> {
        let mut values = FxHashMap::default();
        for symbol in graph.symbols(roots) {
            let (base, order) = match symbol {
                Symbol::Coordinate(i, order) => (Symbol::Coordinate(i, 0), order),
                Symbol::FirstOrder(i, order) => (Symbol::FirstOrder(i, 0), order),
                _ => continue,
            };
            if let Some(&(_, value)) = self.path.iter().find(|entry| entry.0 == base) {
                values.insert(graph.symbol(symbol), (0..order).fold(value, |value, _| graph.rate(value)));
            }
        }
        graph.substitute(roots, Uses::STATE | Uses::FORCE, &values)
    }
}
