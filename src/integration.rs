//! The settings that every command which integrates shares.

use crate::{Method, Simulation, System};

/// How far and how to integrate, apart from any system. The default goes to t = 10 with a [`Simulation`]'s defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integration {
    /// The time at which a run ends, unless a `stop` comes first. Before the start, it makes the run go backwards.
    pub until: f64,
    /// See [`Simulation::tolerance`].
    pub tolerance: f64,
    /// See [`Simulation::method`].
    pub method: Method,
    /// See [`Simulation::max_step`].
    pub max_step: f64,
}

impl Default for Integration {
    fn default() -> Self {
        Integration { until: 10.0, tolerance: 1e-10, method: Method::Auto, max_step: f64::INFINITY }
    }
}

impl Integration {
    /// A simulation of this system with these settings.
    pub fn simulation<'a>(&self, system: &impl System) -> Simulation<'a> {
        system.simulate().tolerance(self.tolerance).method(self.method).max_step(self.max_step).towards(self.until)
    }
}
