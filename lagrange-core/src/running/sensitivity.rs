//! How a run depends on parameters, inputs and entries of its start.

use super::variations::{Variations, quotient};
use super::{Integrator, Settings};
use crate::dynamics::Dynamics;
use crate::fault::{Fault, Result};
use crate::scale::largest;
use crate::start::place_start;

/// A name, and the derivatives by it of the time, the state and the outputs.
pub type Sensitivity = (String, Vec<f64>);

/// The state, the parameters and the inputs.
fn values(start: &Dynamics) -> [Vec<f64>; 3] {
    [start.frame().state().into(), start.instance().values().to_vec(), start.frame().inputs().into()]
}

impl Settings<'_> {
    /// The start's [`values`] where one has been changed. The search for a start has no tape, but finds it to rounding.
    fn changed_start(&self, name: &str, value: f64) -> Result<Vec<f64>> {
        let mut changed = self.clone();
        let entry = self.instance.description().state_entry(name);
        match entry
            .filter(|&entry| entry < self.start.leading.len() && self.start.entries.iter().all(|set| set.0 != entry))
        {
            Some(entry) => changed.start.leading[entry] = value,
            None => changed.set(name, value)?,
        }
        let mut dynamics = changed.prepared();
        place_start(&mut dynamics, &changed.start)?;
        Ok(values(&dynamics).concat())
    }

    /// For a run that begins at this frame.
    pub(super) fn variations(&self, start: &Dynamics) -> Result<Box<Variations>> {
        if self.control.is_some() || self.reversed.is_some() {
            return Err(Fault::input("sensitivities take no run into the past, and no inputs from a closure"));
        }
        let (description, [state, parameters, inputs]) = (start.description(), values(start));
        let names = [description.state_columns(), description.parameters.clone(), description.inputs.clone()].concat();
        let (all, mut variations) = ([&state[..], &parameters, &inputs].concat(), Variations::empty(start));
        for name in &self.varied {
            let position =
                description.state_entry(name).or_else(|| names.iter().rposition(|own| own == name)).unwrap_or(0);
            let (value, others) = (all[position], if position < state.len() { largest(&state) } else { 0.0 });
            let unit = [value.abs().max(1e-3 * others), 1.0].into_iter().find(|unit| unit.is_normal()).unwrap_or(1.0);
            let mut refusal = None;
            let mut slopes = quotient(unit.recip(), all.len(), |distance| {
                self.changed_start(name, value + distance)
                    .unwrap_or_else(|fault| (refusal = Some(fault), vec![f64::NAN; all.len()]).1)
            });
            if let Some(fault) = refusal.filter(|_| slopes[0].is_nan()) {
                return Err(fault.during(&format!("`{name}` cannot change by itself")));
            }
            // What is set moves with itself, without the quotient's rounding.
            slopes[position] = if (slopes[position] - 1.0).abs() < 1e-9 { 1.0 } else { slopes[position] };
            variations.add(name, &slopes, parameters.len(), if position < state.len() { 0.0 } else { unit.recip() });
        }
        Ok(variations)
    }
}

impl Integrator<'_> {
    /// At the time reached. After a stop they are those at each neighbouring motion's own stop.
    pub fn sensitivities(&mut self) -> Vec<Sensitivity> {
        let Some(variations) = &self.observers.variations else { return Vec::new() };
        self.at.return_to();
        variations.sensitivities(&mut self.at.dynamics, self.at.is_stopped)
    }
}
