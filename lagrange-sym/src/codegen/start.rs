//! The generated functions that solve for the start, so that it follows the parameters.

use super::Start;
use super::functions::{Builder, nearest, too_large};
use crate::algebra::{Id, Symbol, Uses};
use crate::{Result, limits};
use lagrange_tape::{Level, StartKind};

impl Builder<'_> {
    /// The start's stated values, and for each level Newton's step towards its constraints and equations.
    pub fn start(&mut self, start: Option<&Start>, held: &[usize]) -> Result<()> {
        let model = &self.compiler.derived.model;
        let (n, items, time) = (model.size(), model.start.clone(), model.start_time);
        let gaps: Vec<Id> = held
            .iter()
            .map(|&row| &model.constraints[row])
            .filter(|row| row.holonomic)
            .map(|row| row.function)
            .collect();
        let rates: Vec<Id> = held.iter().map(|&row| self.compiler.derived.rates[row]).collect();
        let given =
            |entry: usize| items.iter().find(|item| item.kind == StartKind::Given(entry)).map(|item| item.value);
        let found = |entry: usize| start.map(|start| start.state[entry]);
        let guess =
            |entry: usize| items.iter().find(|item| item.kind == StartKind::Guess(entry)).map(|item| item.value);
        let graph = self.graph();
        let mut number = |value: f64| graph.number(dashu_ratio::RBig::simplest_from_f64(value).unwrap_or_default());
        let values: Vec<Id> = (0..2 * n)
            .map(|entry| given(entry).or(found(entry).map(&mut number)).or(guess(entry)).unwrap_or(Id::ZERO))
            .collect();
        let at_start =
            [(number(time), graph.symbol(Symbol::Time))].map(|(value, symbol)| (symbol, value)).into_iter().collect();
        let values = self.complete(&values);
        let values = self.graph().substitute(&values, Uses::TIME, &at_start);
        self.add(
            "start_values",
            "The values that the start gives, and a guess at the others.",
            vec![("values", &["NX"], values)],
            None,
        );
        for (level, (name, constraints)) in
            [("start_positions", gaps), ("start_velocities", rates)].into_iter().enumerate()
        {
            let (tied, equations) = (
                self.graph().symbols(&constraints),
                items.iter().filter(|item| item.kind == StartKind::Equation(Level::BOTH[level])),
            );
            let conditions =
                self.complete(&constraints.into_iter().chain(equations.map(|item| item.value)).collect::<Vec<_>>());
            if conditions.is_empty() {
                continue;
            }
            let column = |symbol| {
                let Symbol::Coordinate(i, order @ 0..=1) = symbol else { return None };
                let entry = i + usize::from(order) * n;
                let follows = usize::from(order) == level && (tied.contains(&symbol) || found(entry) != Some(0.0));
                (given(entry).is_none() && (follows || guess(entry).is_some() && usize::from(order) == level))
                    .then_some(entry)
            };
            let rows = self.graph().jacobian(&conditions, Uses::STATE, column, limits::NODES).ok_or_else(too_large)?;
            let (masks, misfit) = (self.choose(&rows, rows.len()), self.misfit(conditions.clone()));
            let graph = self.graph();
            let right = conditions.into_iter().map(|condition| graph.neg(condition)).collect();
            let step = nearest(graph, &rows, &masks, vec![Id::ZERO; 2 * n], right)?.0;
            self.add(
                name,
                "Newton's step towards the start, then how far its conditions are missed.",
                vec![("change", &["NX + 1"], [step, vec![misfit]].concat())],
                None,
            );
        }
        Ok(())
    }
}
