//! Linear algebra on sparse rows of nodes. It has no branches: even the choice among redundant rows is arithmetic.

use crate::algebra::{Factors, Graph, Id, Sparse};
use crate::limits;

pub fn row_product(graph: &mut Graph, a: &Sparse, b: &Sparse) -> Id {
    a.iter().filter_map(|(j, &x)| Some((x, *b.get(j)?))).fold(Id::ZERO, |total, (x, y)| graph.add_product(total, x, y))
}

/// The x nearest to `near` with rows·x = right, and the smallest relative pivot. `None` if that is too large.
pub fn projected(
    graph: &mut Graph,
    rows: &[Sparse],
    masks: &[Id],
    near: Vec<Id>,
    right: Vec<Id>,
) -> Option<(Vec<Id>, Id)> {
    let n = near.len();
    let factors = Factors::of_projection(graph, n, rows, masks).filter(|_| graph.size() <= limits::NODES)?;
    let mut solution = factors.solve(graph, [near, right].concat());
    solution.truncate(n);
    Some((solution, factors.health(graph)))
}

/// 1 for each row that adds to those before it, and else 0. Beyond `rank` rows it must add much: a step's stages
/// lie off the constraints, where redundant rows part a little.
pub fn independent(graph: &mut Graph, rows: &[Sparse], rank: usize, single: bool) -> Vec<Id> {
    let slight = if single { 10_000 } else { 100_000_000 };
    let [slight, much, rank] =
        [graph.fraction(1, slight), graph.fraction(1, 100), graph.fraction(2 * rank as i64 - 1, 2)];
    let mut gram: Vec<Vec<Id>> =
        (0..rows.len()).map(|i| (0..=i).map(|j| row_product(graph, &rows[i], &rows[j])).collect()).collect();
    let (lengths, mut room, mut masks) = ((0..rows.len()).map(|i| gram[i][i]).collect::<Vec<_>>(), rank, Vec::new());
    for k in 0..rows.len() {
        let threshold = graph.pick(room, slight, much);
        let margin = graph.sub_product(gram[k][k], threshold, lengths[k]);
        let (mask, inverse) = (graph.pick(margin, Id::ONE, Id::ZERO), graph.recip(gram[k][k]));
        let inverse = graph.pick(margin, inverse, Id::ZERO);
        for i in k + 1..rows.len() {
            let ratio = graph.mul(gram[i][k], inverse);
            if ratio != Id::ZERO {
                (k + 1..=i).for_each(|j| gram[i][j] = graph.sub_product(gram[i][j], ratio, gram[j][k]));
            }
        }
        room = graph.sub(room, mask);
        masks.push(mask);
    }
    masks
}
