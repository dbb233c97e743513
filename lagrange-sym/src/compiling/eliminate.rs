//! Solves M q̈ = f + Bᵀλ on the graph of L, without forming M: the articulated-body algorithm for any Lagrangian.
//!
//! M is the Hessian of L by the velocities. It is kept as a sparse quadratic form over the nodes that depend on them.
//! Walking back from L, each node's row is pushed onto its operands; on reaching a velocity, its Schur complement is
//! taken. In a chain only a few nodes are live at a time, so the cost is linear in its length. The multipliers are
//! further variables of the form, and their own equations are what is left of it in the end.

use crate::algebra::{Factors, Graph, Id, Node, Order, Sparse, Symbol, Uses, relative};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

type Combination = BTreeMap<Id, Id>;

fn accumulate(graph: &mut Graph, row: &mut Combination, key: Id, a: Id, b: Id) {
    let entry = row.entry(key).or_insert(Id::ZERO);
    *entry = graph.add_product(*entry, a, b);
}

/// A symmetric matrix over nodes.
#[derive(Default)]
struct Form(FxHashMap<Id, Combination>);

impl Form {
    /// Adds a*b to the entries (x, y) and (y, x), or once to the diagonal.
    fn add(&mut self, graph: &mut Graph, x: Id, y: Id, a: Id, b: Id) {
        accumulate(graph, self.0.entry(x).or_default(), y, a, b);
        let entry = self.0[&x][&y];
        self.0.entry(y).or_default().insert(x, entry);
    }

    /// Removes a node, and gives its diagonal entry and the rest of its row.
    fn take(&mut self, node: Id) -> (Id, Combination) {
        let mut row = self.0.remove(&node).unwrap_or_default();
        let diagonal = row.remove(&node).unwrap_or(Id::ZERO);
        for other in row.keys() {
            self.0.entry(*other).or_default().remove(&node);
        }
        (diagonal, row)
    }

    /// Rewrites the form for a node that is this combination of others.
    fn push(&mut self, graph: &mut Graph, node: Id, parts: &Combination) {
        let (diagonal, row) = self.take(node);
        for (&part, &slope) in parts {
            for (&other, &entry) in &row {
                let entry = if other == part { graph.mul(Id::TWO, entry) } else { entry };
                self.add(graph, part, other, slope, entry);
            }
            let scaled = graph.mul(diagonal, slope);
            parts
                .range(..=part)
                .filter(|_| scaled != Id::ZERO)
                .for_each(|(&other, &second)| self.add(graph, part, other, scaled, second));
        }
    }
}

/// The rows' part in the equations, A q̈ + bias = 0 while a row's mask is positive.
pub struct Rows<'a> {
    pub gradients: &'a [Sparse],
    /// B, which is A unless a force depends on a multiplier.
    pub columns: &'a [Sparse],
    pub biases: &'a [Id],
    pub masks: &'a [Id],
}

pub struct Solved {
    /// The accelerations, then the multipliers.
    pub unknowns: Vec<Id>,
    /// By velocity.
    pub pivots: FxHashMap<Id, Id>,
    pub of_rows: Factors,
}

pub struct Elimination {
    /// The nodes that are kept, in the order of the walk, each as a combination of later ones; a velocity has none.
    walk: Vec<(Id, Combination)>,
    /// For a velocity that only one node has, that node and the velocity's slope in it. The node then takes its place as the
    /// variable to be eliminated, and so leaves no entries behind for its other parts.
    stand_ins: FxHashMap<Id, (Id, Id)>,
    /// The second derivatives of L by those nodes.
    curvature: Vec<(Id, Id, Id)>,
}

impl Elimination {
    /// `None` where L is more than sums, products and powers of what moves. `reversed` starts at the first coordinate.
    pub fn plan(graph: &mut Graph, lagrangian: Id, reversed: bool) -> Option<Elimination> {
        let adjoints = graph.backward(&[(lagrangian, Id::ONE)], Uses::VELOCITY, |_| false);
        let nodes = graph.reach(&[lagrangian], |id| graph.uses(id, Uses::VELOCITY));
        let mut curvature = Vec::new();
        for &id in &nodes {
            let adjoint = adjoints.get(&id).copied().unwrap_or(Id::ZERO);
            match graph.node(id) {
                Node::Mul(a, b) if graph.uses(a, Uses::VELOCITY) && graph.uses(b, Uses::VELOCITY) => {
                    curvature.push((a, b, adjoint))
                }
                Node::Pow(base, exponent) if !graph.uses(exponent, Uses::VELOCITY) => {
                    let (once, twice) = (graph.sub(exponent, Id::ONE), graph.sub(exponent, Id::TWO));
                    let (factor, power) = (graph.mul(exponent, once), graph.pow(base, twice));
                    let second = graph.mul(factor, power);
                    curvature.push((base, base, graph.mul(adjoint, second)));
                }
                Node::Add(..) | Node::Mul(..) | Node::Symbol(_) => {}
                _ => return None,
            }
        }
        let curved: Vec<Id> = curvature.iter().flat_map(|entry| [entry.0, entry.1]).collect();
        let nodes = graph.reach(&curved, |id| graph.uses(id, Uses::VELOCITY));
        let mut uses: FxHashMap<Id, usize> = curved.iter().map(|&id| (id, 2)).collect();
        nodes.iter().flat_map(|&id| graph.node(id).operands()).for_each(|a| *uses.entry(a).or_default() += 1);
        let (mut parts, mut stages): (FxHashMap<Id, Combination>, FxHashMap<Id, i64>) = Default::default();
        for &id in &nodes {
            let mut own = Combination::new();
            let mut stage = match graph.as_symbol(id) {
                Some(Symbol::Coordinate(i, _)) => {
                    if reversed {
                        -(i as i64)
                    } else {
                        i as i64
                    }
                }
                _ => i64::MIN,
            };
            for (position, a) in graph.node(id).operands().enumerate() {
                let Some(&operand_stage) = stages.get(&a) else { continue };
                stage = stage.max(operand_stage);
                // A node that is used once is not kept: its factors multiply into one before they meet the form.
                let inlined = (uses[&a] == 1 && parts[&a].len() <= 4 && graph.as_symbol(a).is_none())
                    .then(|| parts.remove(&a))
                    .flatten();
                for (part, slope) in inlined.unwrap_or_else(|| [(a, Id::ONE)].into()) {
                    let slope = graph.chain(id, position, slope);
                    accumulate(graph, &mut own, part, slope, Id::ONE);
                }
            }
            stages.insert(id, stage);
            parts.insert(id, own);
        }
        let mut walk: Vec<(Id, Combination)> = parts.into_iter().collect();
        walk.sort_by_key(|(id, _)| std::cmp::Reverse((stages[id], *id)));
        let mut users: FxHashMap<Id, Vec<usize>> = FxHashMap::default();
        for (k, (_, parts)) in walk.iter().enumerate() {
            parts.keys().for_each(|&part| users.entry(part).or_default().push(k));
        }
        let stand_in = |(&velocity, users): (&Id, &Vec<usize>)| {
            let (node, parts) = &walk[users[0]];
            let comes_first = parts.keys().all(|part| *part == velocity || stages[part] < stages[&velocity]);
            let is_alone = users.len() == 1 && graph.as_symbol(velocity).is_some() && comes_first;
            (is_alone && graph.as_number(parts[&velocity]).is_some() && parts[&velocity] != Id::ZERO)
                .then_some((velocity, (*node, parts[&velocity])))
        };
        Some(Elimination { stand_ins: users.iter().filter_map(stand_in).collect(), walk, curvature })
    }

    /// The walk in which each stand-in has changed places with its velocity. What is eliminated has no parts, but its velocity.
    fn exchanged(&self, graph: &mut Graph) -> Vec<(Id, Combination, Option<Id>)> {
        let (mut walk, mut waiting) = (Vec::new(), FxHashMap::default());
        let nodes: FxHashSet<Id> = self.stand_ins.values().map(|own| own.0).collect();
        for (id, parts) in &self.walk {
            if nodes.contains(id) {
                waiting.insert(*id, parts);
            } else if let Some(&(node, slope)) = self.stand_ins.get(id) {
                let others =
                    waiting[&node].iter().filter(|part| part.0 != id).map(|(&part, &own)| (part, graph.neg(own)));
                let mut parts: Combination = others.chain([(node, Id::ONE)]).collect();
                parts.values_mut().for_each(|own| *own = graph.div(*own, slope));
                walk.extend([(*id, parts, None), (node, Combination::new(), Some(*id))]);
            } else {
                walk.push((*id, parts.clone(), graph.as_symbol(*id).map(|_| *id)));
            }
        }
        walk
    }

    fn form(&self, graph: &mut Graph) -> Form {
        let mut form = Form::default();
        self.curvature.iter().for_each(|&(a, b, entry)| form.add(graph, a, b, entry, Id::ONE));
        form
    }

    /// `None` if a velocity is missing, or if the graph would pass `most` nodes.
    pub fn solve(
        &self,
        graph: &mut Graph,
        velocities: &[Id],
        forcing: &[Id],
        rows: &Rows,
        most: usize,
    ) -> Option<Solved> {
        let (mut form, mut keys) = (self.form(graph), Vec::new());
        for (k, (gradient, column)) in rows.gradients.iter().zip(rows.columns).enumerate() {
            // The form is symmetric, so a row whose column differs takes two variables.
            let of_column = graph.symbol(Symbol::Multiplier(k, 0));
            let of_row = if gradient == column { of_column } else { rows.masks[k] };
            for (key, entries) in
                [(of_column, column), (of_row, gradient)].into_iter().take(1 + usize::from(of_row != of_column))
            {
                entries.iter().for_each(|(&j, &entry)| form.add(graph, key, velocities[j], entry, Id::ONE));
            }
            keys.push((of_row, of_column));
        }
        let mut right: Combination = velocities.iter().copied().zip(forcing.iter().copied()).collect();
        let (mut pivots, mut solved) = (FxHashMap::default(), Vec::new());
        for (node, parts, velocity) in &self.exchanged(graph) {
            let load = right.remove(node).unwrap_or(Id::ZERO);
            if let Some(velocity) = velocity {
                let (pivot, row) = form.take(*node);
                let inverse = graph.recip(pivot);
                let opposite = graph.neg(inverse);
                let ratios: Combination =
                    row.iter().map(|(&other, &entry)| (other, graph.mul(entry, opposite))).collect();
                for (&other, &ratio) in &ratios {
                    row.range(..=other).for_each(|(&second, &entry)| form.add(graph, other, second, ratio, entry));
                    accumulate(graph, &mut right, other, ratio, load);
                }
                let slope = self.stand_ins.get(velocity).map_or(Id::ONE, |own| own.1);
                let square = graph.mul(slope, slope);
                pivots.insert(*velocity, graph.mul(square, pivot));
                solved.push((*node, graph.mul(load, inverse), ratios));
            } else {
                form.push(graph, *node, parts);
                parts.iter().for_each(|(&part, &slope)| accumulate(graph, &mut right, part, slope, load));
                solved.push((*node, Id::ZERO, parts.clone()));
            }
            if graph.size() > most {
                return None;
            }
        }
        let index: FxHashMap<Id, usize> = keys.iter().enumerate().map(|(k, key)| (key.1, k)).collect();
        let mut left = vec![Sparse::new(); keys.len()];
        for (k, (key, _)) in keys.iter().enumerate() {
            for (other, &entry) in form.0.get(key).into_iter().flatten() {
                let Some(&j) = index.get(other) else { continue };
                left[j].entry(k).or_default();
                left[k].insert(j, entry);
            }
        }
        let loads =
            keys.iter().zip(rows.biases).map(|(key, &bias)| graph.sub(right.remove(&key.0).unwrap_or_default(), bias));
        let loads: Vec<Id> = loads.collect();
        let of_rows = Factors::of(graph, left, rows.masks, Order::RowsLast, most)?;
        let opposites = of_rows.solve(graph, loads);
        let mut values: FxHashMap<Id, Id> =
            keys.iter().zip(&opposites).flat_map(|(key, &value)| [(key.0, Id::ZERO), (key.1, value)]).collect();
        for (node, offset, parts) in solved.into_iter().rev() {
            let value =
                parts.into_iter().fold(offset, |total, (part, slope)| graph.add_product(total, slope, values[&part]));
            values.insert(node, value);
        }
        let accelerations = velocities.iter().map(|velocity| values.get(velocity).copied());
        let unknowns =
            accelerations.chain(opposites.iter().map(|&value| Some(graph.neg(value)))).collect::<Option<_>>()?;
        Some(Solved { unknowns, pivots, of_rows })
    }

    /// The smallest pivot relative to its entry on M's diagonal, which the same walk gives without the complements.
    pub fn health(&self, graph: &mut Graph, pivots: &FxHashMap<Id, Id>) -> Id {
        let (mut form, mut ratios) = (self.form(graph), Vec::new());
        for (node, parts) in &self.walk {
            match pivots.get(node) {
                Some(&pivot) => ratios.push(relative(graph, pivot, form.take(*node).0)),
                None => form.push(graph, *node, parts),
            }
        }
        graph.least(ratios).unwrap_or(Id::ONE)
    }
}
