//! The state of a claim `near` it, completed as a start is.

use super::newton::Newton;
use crate::Equations;
use crate::algebra::{Ball, Bounds, Graph, Id, Number, Symbol, Values};
use crate::claims::premises::{Row, rows};
use crate::mechanism::StartItem;
use crate::starting::nearest::{Local, Nearest, Search};
use crate::starting::{Choice, choices};
use lagrange_tape::Layout;

pub struct Centre<'a> {
    items: &'a [StartItem],
    layout: Layout,
    choices: Vec<Choice>,
    /// For each choice, the equations of its last digits, once they are needed.
    refinements: Vec<Option<Vec<Row>>>,
}

impl<'a> Centre<'a> {
    /// `None` if the model is too large. As in any claim, one-sided constraints are held.
    pub fn new(equations: &mut Equations, items: &'a [StartItem]) -> Option<Centre<'a>> {
        let layout = equations.mechanism.layout();
        let choices = choices(equations, items, &vec![true; layout.rows], false)?;
        Some(Centre { items, layout, refinements: vec![None; choices.len()], choices })
    }

    /// The values with their state replaced by the centre, if there is just one.
    pub fn complete(&mut self, graph: &mut Graph, mut values: Values<Ball>) -> Option<Values<Ball>> {
        let layout = self.layout;
        let (symbol, zero) = (|entry: usize| Symbol::of_entry(layout, entry), values.constant(0.0));
        values.set(graph, layout.state().map(|entry| (symbol(entry), zero.clone())));
        let stated = |item: &StartItem| Some((symbol(item.entry()?), values.get(graph, item.value)));
        let stated: Vec<(Symbol, Ball)> = self.items.iter().filter_map(stated).collect();
        values.set(graph, stated);
        let mut stage = 0;
        for position in 0..self.choices.len() {
            if self.choices[position].stage != stage {
                continue;
            }
            match self.meet(graph, position, values.clone()) {
                Nearest::One(met) => {
                    values.set(graph, layout.state().map(symbol).map(|entry| (entry, met.symbol(entry))))
                }
                Nearest::Ambiguous => return None,
                Nearest::None => continue,
            }
            stage += 1;
        }
        self.choices.iter().all(|choice| choice.stage < stage).then_some(values)
    }

    fn meet(&mut self, graph: &mut Graph, position: usize, mut values: Values<Ball>) -> Nearest<Values<Ball>> {
        let (layout, choice, bits) = (self.layout, &self.choices[position], values.bits);
        let symbol = |entry: usize| Symbol::of_entry(layout, entry);
        let is_met = |graph: &Graph, values: &mut Values<Ball>, digits: usize| {
            choice.values.iter().all(|&id| values.get(graph, id).is_bounded())
                && values.get(graph, choice.misfit).scale() < -(digits as f64)
        };
        if is_met(graph, &mut values, bits - 96) {
            return Nearest::One(values);
        }
        let origin: Vec<Ball> = layout.state().map(|entry| values.symbol(symbol(entry))).collect();
        values.set(graph, (0..).map(Symbol::Argument).zip(origin.iter().cloned()));
        let origin: Vec<f64> = origin.iter().map(Ball::to_f64).collect();
        let root = match search(graph, layout, choice, &values, &origin) {
            Nearest::One(root) => root,
            Nearest::Ambiguous => return Nearest::Ambiguous,
            Nearest::None => return Nearest::None,
        };
        let moved = choice.moving.iter().filter(|&&entry| root[entry] != origin[entry]);
        values.set(graph, moved.map(|&entry| (symbol(entry), Ball::from_f64(root[entry], bits))));
        let refinement = &mut self.refinements[position];
        if refinement.is_none() {
            // Both steps vanish only at the nearest solution; the conditions alone would leave it at the rough digits.
            let steps: Vec<Id> =
                choice.moving.iter().map(|&entry| graph.add(choice.change[entry], choice.along[entry])).collect();
            let unknowns: Vec<Symbol> = choice.moving.iter().map(|&entry| symbol(entry)).collect();
            *refinement = [&steps, &choice.values]
                .into_iter()
                .find_map(|ids| rows(graph, ids, |symbol| unknowns.contains(&symbol)));
        }
        let refined = refinement.as_ref().is_some_and(|rows| Newton::new(graph, rows, &|_, _| 0.0).solve(&mut values));
        // The library would take this solution, so no later choice may stand in for it.
        if refined && is_met(graph, &mut values, bits / 2) { Nearest::One(values) } else { Nearest::Ambiguous }
    }
}

/// The nearest solution in double precision.
fn search(
    graph: &Graph,
    layout: Layout,
    choice: &Choice,
    values: &Values<Ball>,
    origin: &Vec<f64>,
) -> Nearest<Vec<f64>> {
    let mut rough = Values::new(53, values.symbols().iter().map(|(&symbol, value)| (symbol, value.to_f64())));
    let mut local = |x: &Vec<f64>| {
        rough.set(graph, choice.moving.iter().map(|&entry| (Symbol::of_entry(layout, entry), x[entry])));
        let mut finite = |ids: &[Id]| -> Option<Vec<f64>> {
            ids.iter().map(|&id| Some(rough.get(graph, id)).filter(|value| value.is_finite())).collect()
        };
        Some(Local {
            change: finite(&choice.change)?,
            along: finite(&choice.along)?,
            values: finite(&choice.values)?,
            weights: finite(&choice.weights)?,
            misfit: finite(&[choice.misfit])?[0],
        })
    };
    Search { local: &mut local, origin, moving: &choice.moving }.nearest(origin, choice.searches)
}
