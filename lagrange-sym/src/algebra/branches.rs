//! Choices between two branches, and derivatives that are taken backward through them.

use super::{Edge, Graph, Id, Node, Uses};
use rustc_hash::FxHashMap;
use std::collections::{BTreeSet, BinaryHeap};

/// For each branch that may be undefined, its derivatives by the parts of it that are not.
type Branches = FxHashMap<Id, Vec<(Id, Id)>>;

impl Graph {
    /// For branches that meet where the condition is 0, or of which either will do there.
    pub fn pick(&mut self, condition: Id, above: Id, otherwise: Id) -> Id {
        self.choice(Edge::Corner, condition, above, otherwise)
    }

    pub fn choice(&mut self, edge: Edge, condition: Id, above: Id, below: Id) -> Id {
        let (a, b, turned) = match (self.has_minus(condition), edge) {
            (false, _) => (above, below, edge),
            (true, Edge::Corner) => (below, above, edge),
            (true, Edge::Open) => (below, above, Edge::Closed),
            (true, Edge::Closed) => (below, above, Edge::Open),
        };
        match self.split(condition) {
            (Id::ZERO, _) if edge == Edge::Closed => above,
            (Id::ZERO, _) => below,
            (_, rest) if rest == Id::ONE || a == b => a,
            (_, rest) => self.intern(Node::Pick(rest, a, b, turned)),
        }
    }

    /// A *truth* is 0, 1, or a choice between truths. This puts two values in the places of its 1 and its 0. Anything else
    /// holds where it is positive.
    pub fn select(&mut self, truth: Id, then: Id, otherwise: Id) -> Id {
        let (mut choices, mut waiting) = (BTreeSet::new(), vec![truth]);
        while let Some(id) = waiting.pop() {
            if id != Id::ONE
                && id != Id::ZERO
                && choices.insert(id)
                && let Node::Pick(_, a, b, _) = self.node(id)
            {
                waiting.extend([a, b]);
            }
        }
        let mut built: FxHashMap<Id, Id> = [(Id::ONE, then), (Id::ZERO, otherwise)].into_iter().collect();
        for id in choices {
            let chosen = match self.node(id) {
                Node::Pick(condition, a, b, edge) => self.choice(edge, condition, built[&a], built[&b]),
                _ => self.choice(Edge::Open, id, then, otherwise),
            };
            built.insert(id, chosen);
        }
        built[&truth]
    }

    /// Whether this node chooses between branches of which one may be undefined.
    pub fn hides_a_branch(&self, id: Id) -> bool {
        matches!(self.node(id), Node::Pick(_, a, b, Edge::Open | Edge::Closed) if self.uses(a, Uses::PARTIAL) || self.uses(b, Uses::PARTIAL))
    }

    /// The derivative of Σ weight × root by each node that uses `within`. Nothing is passed on from a node that
    /// `stops`, as if it were a symbol.
    pub fn backward(&mut self, seeds: &[(Id, Id)], within: Uses, stops: impl Fn(Id) -> bool) -> FxHashMap<Id, Id> {
        let (roots, mut branches): (Vec<Id>, _) = (seeds.iter().map(|seed| seed.0).collect(), Branches::default());
        let is_open =
            |id: Id| [within, Uses::KINK, Uses::PARTIAL].iter().all(|&kind| self.uses(id, kind)) && !stops(id);
        // Inner ones first, so that branches within branches need no deep recursion.
        for id in self.reach(&roots, is_open) {
            for branch in self.node(id).operands().skip(1).filter(|_| self.hides_a_branch(id)).collect::<Vec<_>>() {
                self.within_branch(branch, within, &stops, &mut branches);
            }
        }
        self.pass_back(seeds, within, &stops, false, &mut branches)
    }

    fn within_branch(&mut self, branch: Id, within: Uses, stops: &dyn Fn(Id) -> bool, known: &mut Branches) {
        if !known.contains_key(&branch) {
            let adjoints = self.pass_back(&[(branch, Id::ONE)], within, stops, true, known);
            let mut ends: Vec<_> =
                adjoints.into_iter().filter(|end| stops(end.0) || !self.uses(end.0, Uses::PARTIAL)).collect();
            ends.sort_unstable();
            known.insert(branch, ends);
        }
    }

    /// A weight that a choice has made 0 must not meet what is undefined there. So it skips that, to the parts that are
    /// defined everywhere. With `ends_there`, nothing is passed on from those.
    fn pass_back(
        &mut self,
        seeds: &[(Id, Id)],
        within: Uses,
        stops: &dyn Fn(Id) -> bool,
        ends_there: bool,
        branches: &mut Branches,
    ) -> FxHashMap<Id, Id> {
        let mut adjoints: FxHashMap<Id, Id> = FxHashMap::default();
        let mut waiting = BinaryHeap::new();
        let mut arriving: Vec<(Id, Id)> = seeds.to_vec();
        loop {
            let mut next = 0;
            while let Some(&(id, term)) = arriving.get(next) {
                next += 1;
                let (factor, rest) = self.split(term);
                match self.node(rest) {
                    _ if !self.uses(id, within) || term == Id::ZERO => {}
                    Node::Pick(condition, a, b, edge @ (Edge::Open | Edge::Closed))
                        if (a == Id::ZERO || b == Id::ZERO) && self.uses(id, Uses::PARTIAL) && !stops(id) =>
                    {
                        self.within_branch(id, within, stops, branches);
                        for &(end, slope) in &branches[&id] {
                            let slope = self.mul(factor, slope);
                            let [a, b] = [a, b].map(|weight| self.mul(weight, slope));
                            arriving.push((end, self.choice(edge, condition, a, b)));
                        }
                    }
                    _ => {
                        let total = adjoints.entry(id).or_insert_with(|| {
                            waiting.push(id);
                            Id::ZERO
                        });
                        *total = self.add(*total, term);
                    }
                }
            }
            arriving.clear();
            let Some(id) = waiting.pop() else { return adjoints };
            let passes = !stops(id) && (!ends_there || self.uses(id, Uses::PARTIAL));
            for (position, a) in self.node(id).operands().enumerate() {
                if passes && self.uses(a, within) {
                    arriving.push((a, self.chain(id, position, adjoints[&id])));
                }
            }
        }
    }
}
