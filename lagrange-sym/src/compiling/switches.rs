//! The switches whose side a run keeps in its mode, so that what it evaluates is smooth within a step.

use crate::algebra::{Graph, Id, Node, Stair, Symbol, Uses};
use lagrange_tape::Pieces;
use std::collections::BTreeSet;

/// Each list is in order, and so has inner ones first.
#[derive(Clone, Default)]
pub struct Switches {
    /// The conditions.
    pub kinks: Vec<Id>,
    pub stairs: Vec<Stair>,
    /// The other conditions in measures. They end no step, and are found as events are.
    pub marks: Vec<Id>,
}

fn switching(graph: &Graph, roots: &[Id]) -> Vec<Node> {
    let nodes = graph.reach(roots, |id| graph.uses(id, Uses::KINK)).into_iter().map(|id| graph.node(id));
    nodes
        .filter(|node| node.switch().is_some_and(|on| graph.uses(on, Uses::VARYING) && !graph.uses(on, Uses::MASK)))
        .collect()
}

impl Switches {
    /// All in the `equations`, the stairs in what is `measured`, and the tables in what is only `observed`.
    pub fn of(graph: &Graph, equations: &[Id], measured: &[Id], observed: &[Id]) -> Switches {
        let is_known = |node: &Node| node.switch().is_some_and(|on| !graph.uses(on, Uses::FORCE));
        let stairs_in = |roots: &[Id]| switching(graph, roots).into_iter().filter(is_known).filter_map(Node::stair);
        let tables = stairs_in(observed).filter(|stair| stair.table.is_some());
        let further: Vec<Stair> = stairs_in(measured).chain(tables).collect();
        let roots: Vec<Id> = equations.iter().copied().chain(further.iter().map(|stair| stair.argument)).collect();
        let kinks: BTreeSet<Id> =
            switching(graph, &roots).into_iter().filter(is_known).filter_map(Node::kink).collect();
        let stairs: BTreeSet<Stair> = stairs_in(&roots).chain(further).collect();
        let marks = switching(graph, measured).into_iter().filter_map(Node::kink).filter(|on| !kinks.contains(on));
        let marks: BTreeSet<Id> = marks.collect();
        Switches { kinks: Vec::from_iter(kinks), stairs: Vec::from_iter(stairs), marks: Vec::from_iter(marks) }
    }

    /// What decides each kink and each stair.
    pub fn conditions(&self) -> impl Iterator<Item = Id> {
        self.kinks.iter().copied().chain(self.stairs.iter().map(|stair| stair.argument))
    }

    /// See [`lagrange_tape::Quantity::Slides`].
    pub fn slides(&self, graph: &mut Graph) -> Vec<Id> {
        let is_of_positions = |symbol: &Symbol| {
            matches!(symbol, Symbol::Coordinate(_, 0) | Symbol::Time | Symbol::Parameter(_) | Symbol::Pi)
        };
        let mut slides = self.guards(graph);
        for slide in &mut slides[..self.kinks.len()] {
            if graph.uses(*slide, Uses::POSITION) && graph.symbols(&[*slide]).iter().all(is_of_positions) {
                *slide = graph.rate(*slide);
            }
        }
        slides
    }

    /// Their guards. That of a stair is the distance from the nearer end of its piece.
    pub fn guards(&self, graph: &mut Graph) -> Vec<Id> {
        let within = |(k, stair): (usize, &Stair)| {
            let [lower, upper] = [0, 1].map(|end| graph.symbol(Symbol::Piece(Pieces::NUMBERS * k + end)));
            let distances = [graph.sub(stair.argument, lower), graph.sub(upper, stair.argument)];
            graph.least(distances).unwrap_or_default()
        };
        self.kinks.iter().copied().chain(self.stairs.iter().enumerate().map(within)).collect()
    }
}
