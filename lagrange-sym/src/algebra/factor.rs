//! Sparse LDLᵀ without pivoting, as nodes: the numbers come when the tape runs.

use super::{Fun, Graph, Id, Sparse, Uses};
use crate::limits;
use std::collections::BTreeSet;

struct Step {
    index: usize,
    pivot: Id,
    /// The diagonal entry before its block was begun.
    diagonal: Id,
    /// 1/pivot, or 0 while the row is masked.
    inverse: Id,
    column: Vec<(usize, Id)>,
}

/// The factors of [M Aᵀ; A 0].
pub struct Factors {
    steps: Vec<Step>,
    n: usize,
    masks: Vec<Id>,
}

impl Factors {
    /// Only the lower triangle of M is read. `None` if the graph would pass `most` nodes.
    pub fn new(graph: &mut Graph, mass: &[Sparse], gradients: &[Sparse], masks: &[Id], most: usize) -> Option<Factors> {
        let n = mass.len();
        let mut rows = vec![Sparse::new(); n + gradients.len()];
        for (i, row) in mass.iter().chain(gradients).enumerate() {
            for (&j, &entry) in row.range(..=i) {
                rows[i].insert(j, entry);
                rows[j].insert(i, entry);
            }
        }
        // Equal rows make no new nodes, so the work is counted too.
        let (mut steps, mut updates) = (Vec::new(), 0);
        for block in [0..n, n..rows.len()] {
            let diagonals: Vec<Id> = (0..rows.len()).map(|i| rows[i].get(&i).copied().unwrap_or(Id::ZERO)).collect();
            // Fewest neighbours first, and among those a constant pivot, whose reciprocal is then hoisted.
            let key = |graph: &Graph, row: &Sparse, i: usize| (row.len(), graph.uses(diagonals[i], Uses::VARYING), i);
            let mut waiting: BTreeSet<_> = block.clone().map(|i| key(graph, &rows[i], i)).collect();
            while let Some((_, _, index)) = waiting.pop_first() {
                let mut row = std::mem::take(&mut rows[index]);
                let pivot = row.remove(&index).unwrap_or(Id::ZERO);
                let inverse = graph.recip(pivot);
                let inverse = index.checked_sub(n).map_or(inverse, |row| graph.pick(masks[row], inverse, Id::ZERO));
                let column: Vec<(usize, Id)> = row.iter().map(|(&j, &entry)| (j, graph.mul(entry, inverse))).collect();
                for &j in row.keys() {
                    waiting.remove(&key(graph, &rows[j], j));
                    rows[j].remove(&index);
                }
                for &(j, ratio) in &column {
                    for (&k, &entry) in row.range(..=j) {
                        let updated = graph.sub_product(rows[j].get(&k).copied().unwrap_or(Id::ZERO), ratio, entry);
                        rows[j].insert(k, updated);
                        rows[k].insert(j, updated);
                        updates += 1;
                    }
                    if graph.size() > most || updates > limits::NODES {
                        return None;
                    }
                }
                waiting.extend(row.keys().filter(|j| block.contains(j)).map(|&j| key(graph, &rows[j], j)));
                steps.push(Step { index, pivot, diagonal: diagonals[index], inverse, column });
            }
        }
        Some(Factors { steps, n, masks: masks.into() })
    }

    /// The factors with unit masses for the `n` coordinates, which give the shortest step onto the constraints.
    pub fn of_projection(graph: &mut Graph, n: usize, gradients: &[Sparse], masks: &[Id]) -> Option<Factors> {
        let identity: Vec<Sparse> = (0..n).map(|i| [(i, Id::ONE)].into()).collect();
        Factors::new(graph, &identity, gradients, masks, graph.size() + limits::NODES)
    }

    pub fn solve(&self, graph: &mut Graph, mut right: Vec<Id>) -> Vec<Id> {
        for step in &self.steps {
            for &(j, ratio) in &step.column {
                right[j] = graph.sub_product(right[j], ratio, right[step.index]);
            }
        }
        for step in self.steps.iter().rev() {
            let scaled = graph.mul(right[step.index], step.inverse);
            right[step.index] =
                step.column.iter().fold(scaled, |value, &(j, ratio)| graph.sub_product(value, ratio, right[j]));
        }
        right
    }

    /// The smallest pivot of the rows that are not masked.
    pub fn strength(&self, graph: &mut Graph) -> Id {
        let inverses: Vec<Id> = self.steps[self.n..].iter().map(|step| step.inverse).collect();
        let (largest, floor) = (graph.largest(&inverses), graph.fraction(1, u64::MAX));
        let largest = graph.add(largest, floor);
        graph.recip(largest)
    }

    /// The smallest pivot relative to its diagonal entry, leaving out masked rows.
    pub fn health(&self, graph: &mut Graph) -> Id {
        let ratio = |step: &Step| {
            let ratio = relative(graph, step.pivot, step.diagonal);
            step.index.checked_sub(self.n).map_or(ratio, |row| graph.pick(self.masks[row], ratio, Id::ONE))
        };
        let ratios: Vec<Id> = self.steps.iter().map(ratio).collect();
        graph.least(ratios).unwrap_or(Id::ONE)
    }
}

/// |pivot/diagonal|, and 0 where the diagonal entry is.
pub fn relative(graph: &mut Graph, pivot: Id, diagonal: Id) -> Id {
    let (size, ratio) = (graph.apply(Fun::Abs, diagonal), graph.div(pivot, diagonal));
    let ratio = graph.apply(Fun::Abs, ratio);
    graph.pick(size, ratio, Id::ZERO)
}
