//! The choices of a start's plan, as nodes.

use crate::algebra::{Fun, Graph, Id, Sparse, Symbol, Uses};
use crate::compiling::{independent, projected, row_product};
use crate::mechanism::StartItem;
use crate::{Equations, limits};
use dashu_ratio::RBig;
use lagrange_tape::{Condition, Layout, Level, Place, Role, StartKind, StartPlan, StartStage};

/// One way to meet a stage's conditions. Its nodes read the state and the [`Arguments`].
pub struct Choice {
    pub stage: usize,
    /// The entries of the state that it moves.
    pub moving: Vec<usize>,
    /// From how many other points to look for a nearer solution.
    pub searches: usize,
    /// Newton's shortest step, for the whole state.
    pub change: Vec<Id>,
    /// The part of the way back to the origin that leaves the conditions as they are.
    pub along: Vec<Id>,
    pub values: Vec<Id>,
    /// What turns each value into a distance.
    pub weights: Vec<Id>,
    /// At most 1 where the conditions are met.
    pub misfit: Id,
    /// The position among the arguments of the first one-sided row that is broken and does not bind yet, or 0.
    #[cfg_attr(not(feature = "codegen"), expect(dead_code))]
    pub broken: Id,
}

/// What a choice reads beside the state: the state that its stage began at, then whether each row binds at each level.
#[derive(Clone, Copy)]
pub struct Arguments(pub Layout);

impl Arguments {
    #[cfg(feature = "codegen")]
    pub fn count(self) -> usize {
        self.binds(Level::Velocity, self.0.rows)
    }

    fn binds(self, level: Level, row: usize) -> usize {
        self.0.state().end + level as usize * self.0.rows + row
    }
}

/// A function of the state, with its slopes and the largest value that is only rounding.
struct Measured {
    value: Id,
    slopes: Sparse,
    allowance: Id,
}

struct Planner<'a> {
    equations: &'a mut Equations,
    layout: Layout,
    items: &'a [StartItem],
    held: &'a [bool],
    single: bool,
    /// The scale of each entry's rounding.
    sizes: Vec<Id>,
}

fn power_of_ten(graph: &mut Graph, exponent: isize) -> Id {
    graph.number(RBig::from(10).pow(exponent))
}

/// The choices of all stages, in order. One-sided rows that are `held` always bind, and the others once they are found
/// broken. `None` if they would be too large.
pub fn choices(equations: &mut Equations, items: &[StartItem], held: &[bool], single: bool) -> Option<Vec<Choice>> {
    let layout = equations.mechanism.layout();
    let mut planner = Planner { equations, layout, items, held, single, sizes: Vec::new() };
    let stages = planner.stages();
    if !stages.is_empty() {
        planner.sizes = planner.sizes();
    }
    let mut choices = Vec::new();
    for (number, stage) in stages.iter().enumerate() {
        choices.extend(planner.stage(number, stage)?);
    }
    Some(choices)
}

impl Planner<'_> {
    /// Those that have a condition.
    fn stages(&self) -> Vec<StartStage> {
        let (mut roles, mut equations) = (vec![Role::LeftOut; self.layout.state().len()], Vec::new());
        for (position, item) in self.items.iter().enumerate() {
            match item.kind {
                StartKind::Given(entry) => roles[entry] = Role::Given,
                StartKind::Guess(entry) if roles[entry] == Role::Given => {}
                StartKind::Guess(entry) => roles[entry] = Role::Guessed,
                StartKind::Equation(_) | StartKind::Balance => equations.push((position, item.kind)),
            }
        }
        let rows = self.equations.rows(|_| Place::default());
        let plan = |touches: &dyn Fn(usize) -> bool| {
            let touching = (0..rows.len()).filter(|&row| rows[row].one_sided && touches(row));
            let touching: Vec<Condition> =
                touching.flat_map(|row| Level::BOTH.map(|level| Condition::Row(level, row))).collect();
            StartPlan::new(self.layout, &rows, &roles, &touching, &equations).stages
        };
        // Any one-sided row may come to bind, so each has its place among the conditions.
        let stages = plan(&|row| self.held[row]).into_iter().zip(plan(&|_| true));
        let stages = stages.map(|(stage, fullest)| StartStage { conditions: fullest.conditions, ..stage });
        stages.filter(|stage| !stage.conditions.is_empty()).collect()
    }

    /// An entry that should be 0 keeps the rounding of those it is solved with, or ends near the least number.
    fn sizes(&mut self) -> Vec<Id> {
        let (layout, graph, mut sizes) = (self.layout, self.equations.graph(), Vec::new());
        let [share, least] = [-3, if self.single { -12 } else { -140 }].map(|exponent| power_of_ten(graph, exponent));
        for level in Level::BOTH {
            let entries: Vec<Id> =
                layout.level(level).map(|entry| graph.symbol(Symbol::of_entry(layout, entry))).collect();
            let largest = graph.largest(&entries);
            let floor = graph.add_product(least, share, largest);
            for entry in entries {
                let own = graph.apply(Fun::Abs, entry);
                sizes.push(graph.add(own, floor));
            }
        }
        sizes
    }

    fn measure(&mut self, conditions: &[Condition]) -> Option<Vec<Measured>> {
        let value = |condition: &Condition| match *condition {
            Condition::Row(Level::Position, row) => self.equations.mechanism.constraints[row].function,
            Condition::Row(Level::Velocity, row) => self.equations.constraint_rates[row],
            Condition::Item(item) => self.items[item].value,
        };
        let values: Vec<Id> = conditions.iter().map(value).collect();
        let (layout, graph) = (self.layout, self.equations.graph());
        let rows = graph.jacobian(&values, Uses::STATE, |symbol| symbol.entry(layout), limits::NODES)?;
        let [met, huge] = if self.single { [-5, 38] } else { [-11, 300] }.map(|exponent| power_of_ten(graph, exponent));
        let measured = |(value, slopes): (Id, Sparse)| {
            let mut spread = Id::ZERO;
            for (&entry, &slope) in &slopes {
                let steepness = graph.apply(Fun::Abs, slope);
                spread = graph.add_product(spread, steepness, self.sizes[entry]);
            }
            // A slope that is not finite, as that of a root at 0, allows nothing.
            let spread = graph.least([spread, huge]).unwrap_or(huge);
            let room = graph.sub(huge, spread);
            let (spread, terms) = (graph.pick(room, spread, Id::ZERO), graph.terms(value, 16, |_| true));
            let largest = graph.largest(&terms);
            let size = graph.add(largest, spread);
            Measured { value, slopes, allowance: graph.mul(met, size) }
        };
        Some(values.into_iter().zip(rows).map(measured).collect())
    }

    /// For a row that binds only once it is broken: the row, and the position of its argument.
    fn optional(&self, condition: Condition) -> Option<(usize, usize)> {
        let Condition::Row(level, row) = condition else { return None };
        let is_optional = self.equations.mechanism.constraints[row].one_sided && !self.held[row];
        is_optional.then(|| (row, Arguments(self.layout).binds(level, row)))
    }

    /// See [`Choice::broken`]. Rows come to bind only while the constraints are met by themselves.
    fn broken(&mut self, stage: &StartStage, measured: &[Measured]) -> Option<Id> {
        let mut broken = Id::ZERO;
        if stage.conditions.iter().any(|condition| matches!(condition, Condition::Item(_))) {
            return Some(broken);
        }
        for (&condition, own) in stage.conditions.iter().zip(measured).rev() {
            let Some((row, position)) = self.optional(condition) else { continue };
            let graph = self.equations.graph();
            let (margin, binds) = (graph.add(own.value, own.allowance), graph.symbol(Symbol::Argument(position)));
            let mut tests = vec![graph.neg(margin), graph.sub(Id::HALF, binds)];
            // A given velocity may run into a boundary: that is an impact at the start.
            if stage.level == Level::Velocity {
                let open: Vec<Id> =
                    stage.choices[0].iter().filter_map(|entry| own.slopes.get(entry).copied()).collect();
                tests.push(graph.dot(&open, &open));
                let gap = self.measure(&[Condition::Row(Level::Position, row)])?.pop()?;
                tests.push(self.equations.graph().sub(gap.allowance, gap.value));
            }
            let graph = self.equations.graph();
            let position = graph.fraction(position as i64, 1);
            broken = tests.into_iter().fold(position, |found, test| graph.pick(test, found, broken));
        }
        Some(broken)
    }

    fn stage(&mut self, number: usize, stage: &StartStage) -> Option<Vec<Choice>> {
        let mut measured = self.measure(&stage.conditions)?;
        let broken = self.broken(stage, &measured)?;
        let present = self.equations.graph().symbols(&measured.iter().map(|own| own.value).collect::<Vec<_>>());
        let matters = |entry: &usize| present.binary_search(&Symbol::of_entry(self.layout, *entry)).is_ok();
        let mut sets: Vec<Vec<usize>> =
            stage.choices.iter().map(|entries| entries.iter().copied().filter(matters).collect()).collect();
        sets.dedup();
        for (&condition, own) in stage.conditions.iter().zip(&mut measured) {
            let Some((_, position)) = self.optional(condition) else { continue };
            let graph = self.equations.graph();
            let binds = graph.symbol(Symbol::Argument(position));
            for id in own.slopes.values_mut().chain([&mut own.value]) {
                *id = graph.pick(binds, *id, Id::ZERO);
            }
        }
        sets.into_iter().map(|moving| self.choice(number, moving, &measured, broken)).collect()
    }

    fn choice(&mut self, stage: usize, moving: Vec<usize>, measured: &[Measured], broken: Id) -> Option<Choice> {
        let (layout, graph) = (self.layout, self.equations.graph());
        let restricted =
            |own: &Measured| moving.iter().filter_map(|entry| Some((*entry, *own.slopes.get(entry)?))).collect();
        let rows: Vec<Sparse> = measured.iter().map(restricted).collect();
        let (masks, count) = (independent(graph, &rows, rows.len(), self.single), layout.state().len());
        let mut back = vec![Id::ZERO; count];
        for &entry in &moving {
            let (origin, here) = (graph.symbol(Symbol::Argument(entry)), graph.symbol(Symbol::of_entry(layout, entry)));
            back[entry] = graph.sub(origin, here);
        }
        let values: Vec<Id> = measured.iter().map(|own| own.value).collect();
        let wanted = values.iter().map(|&value| graph.neg(value)).collect();
        let change = projected(graph, &rows, &masks, vec![Id::ZERO; count], wanted)?.0;
        let along = projected(graph, &rows, &masks, back, vec![Id::ZERO; rows.len()])?.0;
        let weight = |row: &Sparse| {
            let square = row_product(graph, row, row);
            let length = graph.pow(square, Id::HALF);
            quotient(graph, Id::ONE, length)
        };
        let weights = rows.iter().map(weight).collect();
        let misses: Vec<Id> = measured.iter().map(|own| quotient(graph, own.value, own.allowance)).collect();
        let misfit = graph.largest(&misses);
        // Linear conditions have no other solution to look for.
        let slopes: Vec<Id> = rows.iter().flat_map(Sparse::values).copied().collect();
        let moves = |symbol: &Symbol| symbol.entry(layout).is_some_and(|entry| moving.contains(&entry));
        let is_linear = !graph.symbols(&slopes).iter().any(moves);
        let searches = if is_linear { 0 } else { 1 + 2 * (1200 / moving.len().max(12).pow(2)) };
        Some(Choice { stage, moving, searches, change, along, values, weights, misfit, broken })
    }
}

/// 0 where the divisor is.
fn quotient(graph: &mut Graph, top: Id, bottom: Id) -> Id {
    let (quotient, size) = (graph.div(top, bottom), graph.apply(Fun::Abs, bottom));
    graph.pick(size, quotient, Id::ZERO)
}
