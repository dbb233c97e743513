//! Short closed forms, for readers only: code never solves the equations symbolically.

use super::{Fun, Graph, Id, Node, Ring, Sparse, Style, Symbol, Uses};
use rustc_hash::FxHashMap;

/// The most unknowns that are solved for together.
const MOST_COUPLED: usize = 7;

pub struct Simplifier<'a> {
    pub graph: &'a mut Graph,
    pub positive: Vec<Id>,
    /// Terms that are left for all further work.
    pub budget: usize,
}

/// How many symbols, numbers and functions it takes to write an expression without definitions.
pub fn length(graph: &Graph, root: Id) -> usize {
    let mut lengths: FxHashMap<Id, usize> = FxHashMap::default();
    for id in graph.reach(&[root], |_| true) {
        let own = match graph.node(id) {
            Node::Add(..) | Node::Mul(..) | Node::Pow(..) => 0,
            _ => usize::from(id != Id::MINUS_ONE),
        };
        lengths.insert(id, graph.node(id).operands().fold(own, |total, a| total.saturating_add(lengths[&a])));
    }
    lengths[&root]
}

/// A symbol that `relation = 0` gives explicitly, its value, and the constant that this divides by.
pub fn isolate(graph: &mut Graph, relation: Id, allowed: impl Fn(Symbol) -> bool) -> Option<(Symbol, Id, Id)> {
    if graph.uses(relation, Uses::KINK) {
        return None;
    }
    graph.symbols(&[relation]).into_iter().filter(|&symbol| allowed(symbol)).find_map(|symbol| {
        let (slope, id) = (graph.partial(relation, symbol), graph.symbol(symbol));
        if slope == Id::ZERO || graph.uses(slope, Uses::VARYING) {
            return None;
        }
        let rest = graph.substitute(&[relation], Uses::of(symbol), &[(id, Id::ZERO)].into_iter().collect())[0];
        let opposite = graph.neg(rest);
        Some((symbol, graph.div(opposite, slope), slope))
    })
}

impl Simplifier<'_> {
    fn attempt<T>(&mut self, style: Style, work: impl FnOnce(&mut Ring) -> Option<T>) -> Option<T> {
        let allowed = self.budget.min(20_000);
        let mut ring = Ring::new(self.graph, style, allowed, &self.positive);
        let result = work(&mut ring);
        self.budget -= allowed - ring.budget;
        result
    }

    /// Whether the expression vanishes identically, or `None` where that would take too long to tell.
    pub fn is_zero(&mut self, id: Id) -> Option<bool> {
        if id == Id::ZERO {
            return Some(true);
        }
        self.attempt(Style::Proof, |ring| {
            let form = ring.forms(&[id])?.pop()?;
            Some(ring.numerator(form)?.0.is_zero())
        })
    }

    /// The shortest of several ways to write the expression, or `None` where it is too large to expand.
    pub fn try_simplify(&mut self, id: Id) -> Option<Id> {
        let mut best = self.by_cases(id).map(|cases| (length(self.graph, cases).saturating_mul(10), cases));
        let graph = &*self.graph;
        let nodes = graph.reach(&[id], |_| true);
        let is_sum = |a: Id| matches!(graph.node(graph.split(a).1), Node::Add(..));
        let has_angle_sums =
            nodes.iter().any(|&id| matches!(graph.node(id), Node::Apply(Fun::Sin | Fun::Cos, a) if is_sum(a)));
        let divides = nodes.iter().any(|&id| graph.has_minus(graph.as_power(id).1));
        let ways = [(Style::Readable, false), (Style::Expanded, false), (Style::Expanded, true)];
        let ways = [false, true]
            .into_iter()
            .flat_map(|whole_angles| ways.map(|(style, as_fraction)| (style, as_fraction, whole_angles)));
        for (style, as_fraction, whole_angles) in ways.filter(|way| (divides || !way.1) && (has_angle_sums || !way.2)) {
            let written = self.attempt(style, |ring| {
                ring.whole_angles = whole_angles;
                let form = ring.form(id).filter(|form| form.size() < 2_000)?;
                ring.spend(4 * form.size())?;
                if as_fraction { ring.fraction(&form) } else { Some(ring.grouped(&form)) }
            });
            let Some(written) = written else { break };
            // A sum of plain terms reads better than a fraction that is only a little shorter.
            let size = length(self.graph, written).saturating_mul(if as_fraction { 13 } else { 10 });
            best = best.filter(|best| best.0 <= size).or(Some((size, written)));
        }
        best.map(|best| best.1)
    }

    pub fn simplify(&mut self, id: Id) -> Id {
        self.try_simplify(id)
            .filter(|&short| length(self.graph, short) <= length(self.graph, id).saturating_mul(3))
            .unwrap_or(id)
    }

    /// The solution by Cramer's rule, if no part of it is longer than `longest`.
    pub fn solve(&mut self, matrix: &[Sparse], right: &[Id], longest: usize) -> Option<Vec<Id>> {
        let mut solution: Vec<Option<Id>> = vec![None; right.len()];
        for first in 0..right.len() {
            if solution[first].is_some() {
                continue;
            }
            let block = coupled(matrix, first)?;
            let entry = |i: usize, j: usize| matrix[i].get(&j).copied().unwrap_or(Id::ZERO);
            let rows = |replaced: Option<usize>| -> Vec<Vec<Id>> {
                block
                    .iter()
                    .map(|&i| block.iter().map(|&j| if Some(j) == replaced { right[i] } else { entry(i, j) }).collect())
                    .collect()
            };
            let whole = determinant(self.graph, &rows(None));
            let whole = self.try_simplify(whole).filter(|&whole| self.is_zero(whole) == Some(false))?;
            for &j in &block {
                let top = determinant(self.graph, &rows(Some(j)));
                let quotient = self.graph.div(top, whole);
                solution[j] = Some(self.try_simplify(quotient).filter(|&short| length(self.graph, short) <= longest)?);
            }
        }
        solution.into_iter().collect()
    }
}

/// The unknowns of a symmetric matrix that are tied to this one.
fn coupled(matrix: &[Sparse], first: usize) -> Option<Vec<usize>> {
    let mut block = vec![first];
    for next in 0..=MOST_COUPLED {
        let Some(&i) = block.get(next) else { return Some(block) };
        let new: Vec<usize> = matrix[i].keys().copied().filter(|j| !block.contains(j)).collect();
        block.extend(new);
    }
    None
}

/// By minors: `minors[set]` is the determinant of the first rows with that set of columns.
pub fn determinant(graph: &mut Graph, rows: &[Vec<Id>]) -> Id {
    let mut minors = vec![Id::ONE];
    for set in 1usize..1 << rows.len() {
        let row = &rows[set.count_ones() as usize - 1];
        let mut total = Id::ZERO;
        for j in (0..rows.len()).filter(|j| set >> j & 1 == 1) {
            let term = graph.mul(row[j], minors[set ^ 1 << j]);
            total = if (set >> j).count_ones() % 2 == 1 { graph.add(total, term) } else { graph.sub(total, term) };
        }
        minors.push(total);
    }
    minors[minors.len() - 1]
}

pub fn transposed(rows: &[Vec<Id>]) -> Vec<Vec<Id>> {
    (0..rows.first().map_or(0, Vec::len)).map(|j| rows.iter().map(|row| row[j]).collect()).collect()
}
