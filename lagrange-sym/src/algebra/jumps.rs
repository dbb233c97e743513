//! Where an expression jumps. Its derivatives do not show that.

use super::{Edge, Fun, Graph, Id, Node, Simplifier, Uses};
use rustc_hash::FxHashMap;

/// Switches that are examined in one expression. Any further ones count as jumps.
const MOST_EXAMINED: usize = 64;
/// Parts of a condition for which it is solved.
const MOST_SOLVED: usize = 12;
const MOST_CASES: usize = 3;

fn replaced(graph: &mut Graph, root: Id, pairs: &[(Id, Id)]) -> Id {
    // The first pair for a node counts.
    let replacements: FxHashMap<Id, Id> = pairs.iter().rev().copied().collect();
    graph.substitute(&[root], Uses::VARYING, &replacements)[0]
}

impl Graph {
    /// The nodes among the roots whose own value may jump.
    pub fn jumping(&self, roots: &[Id]) -> Vec<Id> {
        let mut nodes = self.reach(roots, |id| self.uses(id, Uses::KINK));
        nodes.retain(|&id| match self.node(id) {
            Node::Apply(Fun::Sign | Fun::Floor, on) | Node::Pick(on, _, _, Edge::Open | Edge::Closed) => {
                self.uses(on, Uses::VARYING)
            }
            Node::Apply(Fun::Table(table, order), on) => {
                let is_straight = self.tables.0[usize::from(table)].cubics.iter().all(|cubic| cubic[2..] == [0.0; 2]);
                order == if is_straight { 1 } else { 3 } && self.uses(on, Uses::VARYING)
            }
            _ => false,
        });
        nodes
    }

    /// What is 0 where such a node jumps, and its values on the two sides.
    fn sides_of_jump(&mut self, id: Id) -> (Id, [Id; 2]) {
        match self.node(id) {
            Node::Pick(condition, above, below, _) => (condition, [above, below]),
            Node::Apply(Fun::Floor, argument) => (self.sub(argument, id), [id, self.sub(id, Id::ONE)]),
            node => (node.kink().unwrap_or(id), [Id::ONE, Id::MINUS_ONE]),
        }
    }

    /// The root on each side of a jump that these nodes make together.
    fn on_sides(&mut self, root: Id, nodes: &[Id]) -> [Id; 2] {
        [0, 1].map(|side| {
            let mut pairs: Vec<(Id, Id)> = Vec::new();
            for &node in nodes {
                let value = self.sides_of_jump(node).1[side];
                pairs.push((node, replaced(self, value, &pairs)));
            }
            replaced(self, root, &pairs)
        })
    }
}

impl Simplifier<'_> {
    /// The expression as one `if` of simplified branches, where it has few conditions.
    pub(super) fn by_cases(&mut self, root: Id) -> Option<Id> {
        let test = |id: Id| if let Node::Pick(on, _, _, edge) = self.graph.node(id) { Some((on, edge)) } else { None };
        let mut nodes = self.graph.jumping(&[root]);
        let mut tests: Vec<(Id, Edge)> = nodes.iter().filter_map(|&id| test(id)).collect();
        // The outermost comes first, as it may guard the others.
        let (condition, edge) = *tests.last()?;
        tests.sort_unstable_by_key(|test| test.0);
        tests.dedup();
        nodes.retain(|&id| test(id) == Some((condition, edge)));
        (tests.len() <= MOST_CASES).then(|| {
            let [above, below] = self.graph.on_sides(root, &nodes).map(|branch| self.simplify(branch));
            let graph = &mut *self.graph;
            let is_negative = [above, below].iter().all(|&branch| branch == Id::ZERO || graph.has_minus(branch));
            let sign = if is_negative { Id::MINUS_ONE } else { Id::ONE };
            let [above, below] = [above, below].map(|branch| graph.mul(sign, branch));
            let chosen = graph.choice(edge, condition, above, below);
            graph.mul(sign, chosen)
        })
    }

    /// What decides each switch at which the expression is not proved to be continuous.
    pub fn jumps(&mut self, root: Id) -> Vec<Id> {
        let nodes = self.graph.jumping(&[root]);
        let is_affordable = nodes.len() <= MOST_EXAMINED;
        let open: Vec<Id> =
            nodes.iter().copied().filter(|&id| !(is_affordable && self.joins(root, id, &nodes))).collect();
        open.into_iter().filter_map(|id| self.graph.node(id).switch()).collect()
    }

    /// Whether the expression has one value on both sides of this node's jump. Among `all` nodes, others may jump with it.
    fn joins(&mut self, root: Id, id: Id, all: &[Id]) -> bool {
        let graph = &mut *self.graph;
        let condition = graph.sides_of_jump(id).0;
        let together: Vec<Id> =
            all.iter().copied().filter(|&other| graph.sides_of_jump(other).0 == condition).collect();
        let [above, below] = graph.on_sides(root, &together);
        let (leap, whole) = (graph.sub(above, below), graph.split(condition).1);
        // The number of a stair's piece stays as it is.
        let parts = graph.reach(&[condition], |part| part != id && graph.uses(part, Uses::VARYING));
        parts.into_iter().rev().take(MOST_SOLVED).any(|part| {
            let graph = &mut *self.graph;
            let [at_zero, at_one] =
                [Id::ZERO, Id::ONE].map(|value| replaced(graph, condition, &[(id, id), (part, value)]));
            let fall = graph.sub(at_zero, at_one);
            if fall == Id::ZERO {
                return false;
            }
            let solution = graph.div(at_zero, fall);
            let miss = replaced(graph, condition, &[(id, id), (part, solution)]);
            let left = replaced(graph, leap, &[(id, id), (whole, Id::ZERO), (part, solution)]);
            self.is_zero(miss) == Some(true) && self.is_zero(left) == Some(true)
        })
    }
}
