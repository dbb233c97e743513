//! Sparse LU without pivoting, as nodes: the numbers come when the tape runs. What is symmetric is computed once.

use super::{Fun, Graph, Id, Sparse, Uses};
use crate::limits;
use std::collections::BTreeSet;

struct Step {
    index: usize,
    pivot: Id,
    /// The diagonal entry before others of its kind were eliminated.
    diagonal: Id,
    /// 1/pivot, or 0 while the row is masked.
    inverse: Id,
    /// The rest of its column and of its row, over the pivot.
    column: Vec<(usize, Id)>,
    row: Vec<(usize, Id)>,
}

/// The factors of [M Bᵀ; A D].
pub struct Factors {
    steps: Vec<Step>,
    n: usize,
    masks: Vec<Id>,
}

/// When a row of A is eliminated.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    RowsLast,
    /// As soon as the coordinates in it are gone. In a chain of bodies, nothing fills in then.
    RowsEarly,
}

/// The rows of [M Bᵀ; A 0]. Only the lower triangle of M is read.
pub fn bordered(mass: &[Sparse], gradients: &[Sparse], columns: &[Sparse]) -> Vec<Sparse> {
    let (n, mut rows) = (mass.len(), vec![Sparse::new(); mass.len() + gradients.len()]);
    for (i, (below, above)) in mass.iter().zip(mass).chain(gradients.iter().zip(columns)).enumerate() {
        for &j in below.keys().chain(above.keys()).filter(|&&j| j <= i && j < n) {
            rows[i].insert(j, below.get(&j).copied().unwrap_or_default());
            rows[j].insert(i, above.get(&j).copied().unwrap_or_default());
        }
    }
    rows
}

impl Factors {
    /// Those of [M Aᵀ; A 0]. Only the lower triangle of M is read. `None` if the graph would pass `most` nodes.
    pub fn new(graph: &mut Graph, mass: &[Sparse], gradients: &[Sparse], masks: &[Id], most: usize) -> Option<Factors> {
        Factors::of(graph, bordered(mass, gradients, gradients), masks, Order::RowsLast, most)
    }

    /// Those of any rows with a symmetric pattern, of which the last have these masks.
    pub fn of(graph: &mut Graph, mut rows: Vec<Sparse>, masks: &[Id], order: Order, most: usize) -> Option<Factors> {
        let n = rows.len() - masks.len();
        let mut diagonals: Vec<Id> = (0..rows.len()).map(|i| rows[i].get(&i).copied().unwrap_or_default()).collect();
        // For each row of A, the coordinates that it waits for.
        let mut awaited: Vec<BTreeSet<usize>> = rows
            .iter()
            .enumerate()
            .map(|(i, row)| row.range(..if i < n { 0 } else { n }).map(|e| *e.0).collect())
            .collect();
        // Fewest neighbours first, and among those a constant pivot, whose reciprocal is then hoisted.
        let key = |graph: &Graph, row: &Sparse, diagonal: Id, is_ready: bool, i: usize| {
            let is_late = i >= n && (order == Order::RowsLast || !is_ready);
            (is_late, row.len(), graph.uses(diagonal, Uses::VARYING), i)
        };
        let mut keys: Vec<_> =
            (0..rows.len()).map(|i| key(graph, &rows[i], diagonals[i], awaited[i].is_empty(), i)).collect();
        let mut waiting: BTreeSet<_> = keys.iter().copied().collect();
        // Equal rows make no new nodes, so the work is counted too.
        let (mut steps, mut updates) = (Vec::new(), 0);
        while let Some((.., index)) = waiting.pop_first() {
            let mut own = std::mem::take(&mut rows[index]);
            let pivot = own.remove(&index).unwrap_or_default();
            let inverse = graph.recip(pivot);
            let inverse = index.checked_sub(n).map_or(inverse, |row| graph.pick(masks[row], inverse, Id::ZERO));
            let below: Sparse = own.keys().map(|&j| (j, rows[j].remove(&index).unwrap_or_default())).collect();
            let [column, row] = [&below, &own]
                .map(|entries| entries.iter().map(|(&j, &entry)| (j, graph.mul(entry, inverse))).collect::<Vec<_>>());
            for &(j, ratio) in &column {
                for (&(k, other), &entry) in column.iter().zip(own.values()).take_while(|entry| entry.0.0 <= j) {
                    let [lower, upper] = [(j, k), (k, j)].map(|(a, b)| rows[a].get(&b).copied().unwrap_or_default());
                    let updated = graph.sub_product(lower, ratio, entry);
                    let is_symmetric = j == k || lower == upper && below[&j] == own[&j] && below[&k] == entry;
                    let mirrored = if is_symmetric { updated } else { graph.sub_product(upper, other, own[&j]) };
                    rows[j].insert(k, updated);
                    rows[k].insert(j, mirrored);
                    updates += 1;
                }
                if index < n && j >= n {
                    diagonals[j] = graph.sub_product(diagonals[j], ratio, own[&j]);
                }
                if graph.size() > most || updates > limits::NODES {
                    return None;
                }
            }
            for &j in own.keys() {
                awaited[j].remove(&index);
                waiting.remove(&keys[j]);
                keys[j] = key(graph, &rows[j], diagonals[j], awaited[j].is_empty(), j);
                waiting.insert(keys[j]);
            }
            steps.push(Step { index, pivot, diagonal: diagonals[index], inverse, column, row });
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
                step.row.iter().fold(scaled, |value, &(j, ratio)| graph.sub_product(value, ratio, right[j]));
        }
        right
    }

    /// The smallest pivot of the rows that are not masked.
    pub fn strength(&self, graph: &mut Graph) -> Id {
        let inverses: Vec<Id> =
            self.steps.iter().filter(|step| step.index >= self.n).map(|step| step.inverse).collect();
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
