//! A system at one instant.

use super::{Named, number};
use crate::text::aligned;
use crate::{Error, Simulation, State, System};
use std::fmt;

/// What `lagrange eval` finds: a state by its names. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Evaluation {
    /// The time.
    pub t: f64,
    /// The coordinates, their velocities and the first-order states.
    pub state: Named,
    /// By coordinate.
    pub accelerations: Named,
    /// By first-order state.
    pub rates: Named,
    /// One for each scalar constraint.
    pub multipliers: Vec<f64>,
    /// The model's outputs.
    pub outputs: Named,
    /// Σ q̇ ∂L/∂q̇ − L.
    pub energy: f64,
    /// Why these values may mislead.
    pub warnings: Vec<String>,
    #[cfg_attr(feature = "serde", serde(skip))]
    independent: String,
}

pub(super) fn doubts_about(state: &State) -> Vec<String> {
    let redundancy = "some constraints are redundant, so the multipliers are not unique; these are the least-norm ones";
    state.has_redundant_constraints().then(|| redundancy.into()).into_iter().collect()
}

impl Evaluation {
    /// At the start of a simulation.
    pub fn of(simulation: &Simulation) -> Result<Evaluation, Error> {
        Ok(Evaluation::at(&simulation.initial_state()?))
    }

    /// At any state.
    pub fn at(state: &State) -> Evaluation {
        let system = state.instance();
        Evaluation {
            t: state.time(),
            state: Named::numbers(system.state_names(), state.values()),
            accelerations: Named::numbers(system.coordinates(), state.accelerations()),
            rates: Named::numbers(system.states(), state.rates()),
            multipliers: state.multipliers().into(),
            outputs: Named::numbers(system.outputs(), state.outputs()),
            energy: state.energy(),
            warnings: doubts_about(state),
            independent: system.independent(),
        }
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (q, rest) = self.state.values().split_at(self.accelerations.values().len());
        let (v, z) = rest.split_at(q.len());
        let row =
            |name: &str, values: &[f64]| [name.into()].into_iter().chain(values.iter().copied().map(number)).collect();
        let [first, second] =
            if self.independent == "t" { ["velocity", "acceleration"] } else { ["derivative", "second derivative"] };
        let place = format!("{} = {}", self.independent, number(self.t));
        let mut rows: Vec<Vec<String>> = vec![vec![place, "value".into(), first.into(), second.into()]];
        rows.extend(self.accelerations.iter().enumerate().map(|(i, (name, &a))| row(name, &[q[i], v[i], a])));
        rows.extend(self.rates.iter().zip(z).map(|((name, &rate), &z)| row(name, &[z, rate])));
        rows.extend((1..).zip(&self.multipliers).map(|(k, &value)| row(&format!("lambda{k}"), &[value])));
        rows.extend(self.outputs.iter().map(|(name, &value)| row(name, &[value])));
        rows.push(row("energy", &[self.energy]));
        f.write_str(&aligned(&rows))
    }
}
