//! Friction's regimes. A model's own equations take it as slipping. Stuck, each component of a slip is one more row, whose
//! multiplier is the friction's force. A run's equations have both, and its mode chooses.

use super::Equations;
use crate::algebra::{Graph, Id, Sparse, Symbol, Uses};
use crate::limits;
use crate::mechanism::{Constraint, Friction, Mechanism, multipliers_in, sizes_in};
use crate::source::{Result, Span};
use lagrange_tape::{FrictionInfo, Place};
use rustc_hash::FxHashMap;

impl Mechanism {
    fn with_slips_as_rows(&self) -> Mechanism {
        let mut mechanism = self.clone();
        for friction in &self.frictions {
            let row = |&function: &Id| Constraint {
                name: friction.name.clone(),
                span: friction.span,
                function,
                holonomic: false,
                one_sided: false,
                restitution: Id::ZERO,
            };
            mechanism.constraints.extend(friction.slip.iter().map(row));
        }
        Mechanism { slip_rows: mechanism.constraints.len() - self.constraints.len(), ..mechanism }
    }

    /// Where each friction's rows begin, once the slips are rows.
    pub fn first_slip_rows(&self) -> Vec<usize> {
        let mut next = self.constraints.len() - self.slip_rows;
        self.frictions.iter().map(|friction| (next, next += friction.slip.len()).0).collect()
    }

    /// The rows whose multiplier's sign a run keeps in its mode.
    pub fn signed_rows(&self) -> Vec<usize> {
        let row = |symbol| if let Symbol::Side(row) = symbol { Some(row) } else { None };
        self.graph.symbols(&self.friction_bounds()).into_iter().filter_map(row).collect()
    }

    /// The frictions as the numerics know them.
    pub fn described_frictions(&self, place: impl Fn(Span) -> Place) -> Vec<FrictionInfo> {
        let described = |(friction, first_row): (&Friction, usize)| FrictionInfo {
            name: friction.name.clone(),
            place: place(friction.span),
            first_row,
            components: friction.slip.len(),
            normals: multipliers_in(&self.graph, &[friction.bound, friction.holding]),
            needs_normals: friction.needs_normals,
        };
        self.frictions.iter().zip(self.first_slip_rows()).map(described).collect()
    }

    /// For each friction, what is positive until it stops, until it breaks loose, and while its bound is. Then each signed
    /// row's multiplier times its sign.
    pub fn friction_guards(&mut self) -> Vec<Id> {
        let (firsts, signed, mut guards) = (self.first_slip_rows(), self.signed_rows(), Vec::new());
        let graph = &mut self.graph;
        for (friction, first) in self.frictions.iter().zip(firsts) {
            let (side, mask) = (graph.symbol(Symbol::Side(first)), graph.symbol(Symbol::Mask(first)));
            let (slips, along) = (graph.mul(side, side), graph.mul(side, friction.slip[0]));
            // In a plane, the slip has no sign to change.
            guards.push(if friction.slip.len() == 1 { graph.pick(slips, along, Id::ONE) } else { Id::ONE });
            let rows = first..first + friction.slip.len();
            let force: Vec<Id> = rows.map(|row| graph.symbol(Symbol::Multiplier(row, 0))).collect();
            let (most, used) = (graph.mul(friction.holding, friction.holding), graph.dot(&force, &force));
            let (sticks, margin) = (graph.mul(mask, mask), graph.sub(most, used));
            guards.push(graph.pick(sticks, margin, Id::ONE));
            let is_positive = |row: usize| self.constraints[row].one_sided || signed.contains(&row);
            guards.push(coefficient(graph, friction.bound, is_positive).unwrap_or(friction.bound));
        }
        for row in signed {
            let (side, multiplier) = (graph.symbol(Symbol::Side(row)), graph.symbol(Symbol::Multiplier(row, 0)));
            guards.push(graph.mul(side, multiplier));
        }
        guards
    }
}

/// Where a bound is a multiple of one force that is never negative, that multiple.
fn coefficient(graph: &mut Graph, bound: Id, is_positive: impl Fn(usize) -> bool) -> Option<Id> {
    let &[row] = &multipliers_in(graph, &[bound])[..] else { return None };
    let (multiplier, side) = (graph.symbol(Symbol::Multiplier(row, 0)), graph.symbol(Symbol::Side(row)));
    let mut at = |force: Id, sign: Id| {
        graph.substitute(&[bound], Uses::VARYING, &[(multiplier, force), (side, sign)].into_iter().collect())[0]
    };
    let (idle, pushed, pulled) = (at(Id::ZERO, Id::ONE), at(Id::ONE, Id::ONE), at(Id::MINUS_ONE, Id::MINUS_ONE));
    let is_even = pushed == pulled || !graph.symbols(&[bound]).contains(&Symbol::Side(row));
    (idle == Id::ZERO && is_positive(row) && is_even).then_some(pushed)
}

impl Equations {
    /// The equations while every friction sticks.
    pub fn sticking(&self) -> Result<Equations> {
        let mut mechanism = self.mechanism.with_slips_as_rows();
        mechanism.frictions.iter_mut().for_each(|friction| friction.forces.fill(Id::ZERO));
        Equations::derive(mechanism)
    }

    /// The equations of a run. They are smooth, and linear in the multipliers: the mode gives each sign and direction.
    pub fn for_runs(&self) -> Result<Equations> {
        let mut mechanism = self.mechanism.with_slips_as_rows();
        let (bounds, firsts, rows) =
            (mechanism.friction_bounds(), mechanism.first_slip_rows(), mechanism.constraints.len());
        let graph = &mut mechanism.graph;
        let mut signed = FxHashMap::default();
        for (size, row, _) in sizes_in(graph, &bounds) {
            let (side, multiplier) = (graph.symbol(Symbol::Side(row)), graph.symbol(Symbol::Multiplier(row, 0)));
            signed.insert(size, graph.mul(side, multiplier));
        }
        let bounds = graph.substitute(&bounds, Uses::FORCE, &signed);
        for (k, (friction, first)) in mechanism.frictions.iter_mut().zip(firsts).enumerate() {
            (friction.bound, friction.holding) = (bounds[2 * k], bounds[2 * k + 1]);
            let mut directions: Vec<Id> =
                (0..friction.slip.len()).map(|i| graph.symbol(Symbol::Side(first + i))).collect();
            if directions.len() == 2 {
                let seeded: Vec<Id> = directions.iter().zip(&friction.slip).map(|(&a, &b)| graph.add(a, b)).collect();
                let (slips, square) = (graph.symbol(Symbol::Side(rows + k)), graph.dot(&seeded, &seeded));
                let square = graph.pick(slips, square, Id::ONE);
                let length = graph.pow(square, Id::HALF);
                let inverse = graph.div(slips, length);
                directions = seeded.into_iter().map(|part| graph.mul(part, inverse)).collect();
            }
            let regime = graph.symbol(Symbol::Side(rows + k));
            let between = graph.fraction(3, 2);
            let is_pinned = graph.sub(regime, between);
            let size = graph.pick(is_pinned, friction.holding, friction.bound);
            let opposite = graph.neg(size);
            friction.forces = directions.into_iter().map(|direction| graph.mul(opposite, direction)).collect();
        }
        Equations::derive(mechanism)
    }

    /// f without the multipliers, and for each row all that a unit of its multiplier does to the coordinates. `None` if
    /// that is too large, or depends on the multiplier's sign.
    pub fn by_multipliers(&mut self) -> Option<(Vec<Id>, Vec<Sparse>)> {
        let mut columns = self.gradients.clone();
        if !self.mechanism.is_coupled() {
            return Some((self.forcing.clone(), columns));
        }
        let zeros = self.multipliers().into_iter().map(|multiplier| (multiplier, Id::ZERO)).collect();
        let graph = &mut self.mechanism.graph;
        let row = |symbol| if let Symbol::Multiplier(row, 0) = symbol { Some(row) } else { None };
        for (i, slopes) in graph.jacobian(&self.forcing, Uses::FORCE, row, limits::NODES)?.into_iter().enumerate() {
            for (row, slope) in slopes {
                let entry = columns[row].entry(i).or_insert(Id::ZERO);
                *entry = Some(graph.add(*entry, slope)).filter(|_| !graph.uses(slope, Uses::FORCE))?;
            }
        }
        Some((graph.substitute(&self.forcing, Uses::FORCE, &zeros), columns))
    }
}
