//! The generated functions that solve for the start, so that it follows the parameters.

use super::functions::{Builder, too_large};
use crate::Result;
use crate::algebra::{Id, Symbol, Uses};
use crate::starting::{Arguments, choices};
use dashu_ratio::RBig;

/// What `initial` must know of a choice of the start's plan, beside its function.
pub struct Attempt {
    pub function: String,
    pub stage: usize,
    pub moving: Vec<usize>,
    pub searches: usize,
}

#[derive(Default)]
pub struct Plan {
    pub attempts: Vec<Attempt>,
    /// The lengths of the functions' arrays: `NA` arguments, and `NE` conditions.
    pub arguments: usize,
    pub conditions: usize,
}

impl Builder<'_> {
    /// The start's stated values, and a function for each choice of its plan.
    pub fn start(&mut self, held: &[bool]) -> Result<Plan> {
        let (layout, mut items) = (self.compiler.layout(), self.compiler.equations.mechanism.start.clone());
        let mut values = vec![Id::ZERO; layout.state().len()];
        for item in &mut items {
            item.value = self.complete(&[item.value])[0];
            item.entry().into_iter().for_each(|entry| values[entry] = item.value);
        }
        let time = RBig::simplest_from_f64(self.compiler.equations.mechanism.start_time).unwrap_or_default();
        let graph = self.graph();
        // A stated value can read the state through a feedback law, and then finds it at 0.
        let state = layout.state().map(|entry| (Symbol::of_entry(layout, entry), Id::ZERO));
        let before = state.chain([(Symbol::Time, graph.number(time))]);
        let before = before.map(|(symbol, value)| (graph.symbol(symbol), value)).collect();
        let values = graph.substitute(&values, Uses::STATE | Uses::TIME, &before);
        self.add(
            "start_values",
            "The values that the start gives or guesses.",
            vec![("values", &["NX"], values)],
            None,
        );
        let choices = choices(&mut self.compiler.equations, &items, held, self.single).ok_or_else(too_large)?;
        let conditions = choices.iter().map(|choice| choice.values.len()).max().unwrap_or(0);
        let mut plan = Plan { attempts: Vec::new(), arguments: Arguments(layout).count(), conditions };
        for mut choice in choices {
            let function = format!("start_choice{}", plan.attempts.len() + 1);
            choice.values.resize(conditions, Id::ZERO);
            choice.weights.resize(conditions, Id::ZERO);
            let arrays = vec![
                ("change", &["NX"][..], choice.change),
                ("along", &["NX"], choice.along),
                ("values", &["NE"], choice.values),
                ("weights", &["NE"], choice.weights),
                ("misfit", &[], vec![choice.misfit]),
                ("broken", &[], vec![choice.broken]),
            ];
            self.add(
                &function,
                "The conditions of one stage of the start, for one choice of entries to move.",
                arrays,
                None,
            )
            .argument = Some("NA");
            plan.attempts.push(Attempt {
                function,
                stage: choice.stage,
                moving: choice.moving,
                searches: choice.searches,
            });
        }
        Ok(plan)
    }
}
