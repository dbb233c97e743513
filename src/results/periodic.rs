//! Periodic motions.

use super::{EventRecord, Named, number};
use crate::text::aligned;
use crate::{Error, Model, Orbit, Simulation, System};
use std::fmt;

/// Events that are printed.
const LISTED: usize = 12;

/// A period that is written as an expression in a model's names, such as `2*pi/w`, and so follows its parameters.
#[derive(Clone, Debug)]
pub struct Period(Model);

impl Period {
    /// Reads the expression.
    pub fn new(model: &Model, expression: &str) -> Result<Period, Error> {
        model.with_outputs(&[expression]).map(Period)
    }

    /// Its value with the parameters of this simulation of that model.
    pub fn of(&self, simulation: &Simulation) -> Result<f64, Error> {
        let parameters = simulation.instance().parameters();
        let own = parameters.iter().fold(self.0.simulate(), |own, (name, value)| own.with(name, *value));
        let start = simulation.initial_state()?;
        Ok(own.start_from(&start).initial_state()?.outputs().last().copied().unwrap_or(f64::NAN))
    }
}

/// What `lagrange orbit` finds: an [`Orbit`] by its names. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Periodic {
    /// A state on it, at the start time.
    pub state: Named,
    /// After this time the state repeats, but for whole turns of an angle.
    pub period: f64,
    /// The multipliers, as `[re, im]` and by falling modulus.
    pub floquet: Vec<[f64; 2]>,
    /// Whether none of those lies outside the unit circle. At a change of a branch, this is the verdict after it.
    pub stable: bool,
    /// Those of one period from that state.
    pub events: Vec<EventRecord>,
}

impl Periodic {
    /// The one near the start of a simulation. See [`Simulation::orbit`].
    pub fn of(simulation: &Simulation, period: &Period) -> Result<Periodic, Error> {
        Ok(Periodic::named(simulation.orbit(period.of(simulation)?)?))
    }

    pub(super) fn named(Orbit { state, period, floquet, stable, events, .. }: Orbit) -> Periodic {
        let names: std::sync::Arc<[String]> = state.instance().state_names().into();
        let events = events.iter().map(|event| EventRecord::of(event, names.clone())).collect();
        Periodic { state: Named::numbers(names, state.values()), period, floquet, stable, events }
    }
}

impl fmt::Display for Periodic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.stable { "stable" } else { "unstable" };
        writeln!(f, "{kind} periodic motion, with the period {}\n", crate::text::short(self.period, 11))?;
        let events = self.events.iter().take(LISTED);
        let header = ["", "start"]
            .map(String::from)
            .into_iter()
            .chain(events.clone().map(|event| format!("{} at {}", event.name, crate::text::short(event.t, 6))));
        let row = |(k, (name, &value)): (usize, (&str, &f64))| {
            [name.into(), number(value)]
                .into_iter()
                .chain(events.clone().map(|event| number(event.state.values()[k])))
                .collect()
        };
        let rows: Vec<Vec<String>> =
            [header.collect()].into_iter().chain(self.state.iter().enumerate().map(row)).collect();
        let multipliers: Vec<String> =
            self.floquet.iter().filter(|root| root[1] >= 0.0).map(|&root| super::complex(root)).collect();
        writeln!(f, "{}\nmultipliers: {}", aligned(&rows), multipliers.join(", "))
    }
}
