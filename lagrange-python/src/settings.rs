//! The settings of a run, as `lagrangian._settings` has resolved them.

use crate::waiting::Link;
use lagrangian::{Error, Method, Model, Simulation, System};
use numpy::PyArray1;
use pyo3::prelude::*;
use std::sync::Arc;

const FEWEST_STEERED_STEPS: f64 = 400.0;

#[derive(FromPyObject)]
pub struct Settings {
    /// For parameters, inputs and entries of the start.
    values: Vec<(String, f64)>,
    whole_start: Option<Vec<f64>>,
    start_time: Option<f64>,
    tolerance: Option<f64>,
    absolute_tolerance: Option<Vec<f64>>,
    method: String,
    max_step: Option<f64>,
    pub lyapunov: bool,
    pub sweeps_events: bool,
    sensitivity: Vec<String>,
    /// Takes the time and the state, and gives an input's position and value for each that it sets.
    steering: Option<Py<PyAny>>,
}

fn steer(steering: &Py<PyAny>, t: f64, state: Vec<f64>, inputs: &mut [f64]) -> PyResult<()> {
    let values: Vec<(usize, f64)> =
        Python::attach(|py| steering.bind(py).call1((t, PyArray1::from_vec(py, state)))?.extract())?;
    for (position, value) in values {
        inputs.get_mut(position).into_iter().for_each(|input| *input = value);
    }
    Ok(())
}

impl Settings {
    pub fn is_steered(&self) -> bool {
        self.steering.is_some()
    }

    /// A function has no bounds by which a step could know of a pulse in it, so by default the steps are kept short.
    pub fn for_run(mut self, model: &Model, until: f64) -> Settings {
        let span = (until - self.start_time.unwrap_or(model.start_time())).abs();
        if self.is_steered() && span > 0.0 && self.method.parse().is_ok_and(|method: Method| method != Method::Gauss) {
            self.max_step.get_or_insert(span / FEWEST_STEERED_STEPS);
        }
        self
    }

    pub fn simulation(self, model: &Model, link: &Arc<Link>) -> Result<Simulation<'static>, Error> {
        let mut simulation = model.simulate().method(self.method.parse()?);
        simulation = self.max_step.into_iter().fold(simulation, Simulation::max_step);
        if let Some(state) = &self.whole_start {
            let (q, v) = state.split_at(model.coordinates().len().min(state.len()));
            simulation = simulation.start(q, v);
        }
        simulation = self.values.iter().fold(simulation, |simulation, (name, value)| simulation.with(name, *value));
        simulation = self.start_time.into_iter().fold(simulation, Simulation::start_time);
        simulation = self.tolerance.into_iter().fold(simulation, Simulation::tolerance);
        simulation = self.absolute_tolerance.as_deref().into_iter().fold(simulation, Simulation::absolute_tolerance);
        simulation = self.sensitivity.iter().fold(simulation, |simulation, name| simulation.sensitivity(name));
        if self.lyapunov {
            simulation = simulation.lyapunov();
        }
        if let Some(steering) = self.steering {
            let link = link.clone();
            simulation = simulation.inputs(move |t, q, v, inputs| {
                // After an exception no step may stand, and Python is not asked again.
                let steered = !link.is_cancelled()
                    && steer(&steering, t, [q, v].concat(), inputs).map_err(|cause| link.cancel(cause)).is_ok();
                if !steered {
                    inputs.fill(f64::NAN);
                }
            });
        }
        let link = link.clone();
        Ok(simulation.cancel_when(move || link.is_cancelled()))
    }
}
