//! A system at one instant.

use crate::Instance;
use crate::dynamics::{Dynamics, REDUNDANT, steer};
use lagrange_tape::Quantity;
use std::fmt;
use std::sync::OnceLock;

/// A system at one instant. Accelerations, multipliers, outputs and the energy are computed when first asked for.
#[derive(Clone)]
pub struct State {
    pub(crate) instance: Instance,
    pub(crate) frame: Box<[f64]>,
    /// The kinks on which the motion sticks.
    stuck: Box<[usize]>,
    details: OnceLock<Box<Details>>,
}

#[derive(Clone)]
struct Details {
    frame: Vec<f64>,
    outputs: Vec<f64>,
    energy: f64,
}

impl Dynamics<'_> {
    pub fn snapshot(&self) -> State {
        State {
            instance: self.instance.clone(),
            frame: self.frame[..].into(),
            stuck: self.stuck[..].into(),
            details: OnceLock::new(),
        }
    }

    /// A snapshot in this mode, at another time and state.
    pub fn snapshot_at(&self, time: f64, state: &[f64]) -> State {
        let mut snapshot = self.snapshot();
        snapshot.frame[..state.len()].copy_from_slice(state);
        snapshot.frame[state.len()] = time;
        self.control.iter().for_each(|control| steer(control, &self.instance, &mut snapshot.frame));
        snapshot
    }

    /// A snapshot whose details come from these kernels, which is quicker than making new ones.
    pub fn detailed_snapshot(&mut self) -> State {
        let state = self.snapshot();
        state.details.get_or_init(|| self.details());
        state
    }

    fn details(&mut self) -> Box<Details> {
        let (outputs, energy) = (self.observe(Quantity::Outputs).to_vec(), self.get(Quantity::Energy)[0]);
        // Adding zero turns -0 into 0.
        Box::new(Details { frame: self.frame.iter().map(|value| value + 0.0).collect(), outputs, energy })
    }

    /// A quantity that may depend on accelerations and multipliers.
    pub fn observe(&mut self, quantity: Quantity) -> &[f64] {
        self.accelerate_in_full();
        self.get(quantity)
    }
}

impl State {
    pub(crate) fn dynamics(&self) -> Dynamics<'static> {
        let mut dynamics = Dynamics::new(self.instance.clone());
        dynamics.frame.copy_from_slice(&self.frame);
        dynamics.stuck = self.stuck.to_vec();
        // Where this fails, what is computed from it is not a number.
        dynamics.accelerate_carefully().ok();
        dynamics
    }

    fn details(&self) -> &Details {
        self.details.get_or_init(|| self.dynamics().details())
    }

    /// The time.
    pub fn time(&self) -> f64 {
        self.frame[self.instance.program.layout.time()]
    }

    /// The coordinates, in the model's order.
    pub fn q(&self) -> &[f64] {
        &self.frame[..self.instance.program.layout.n]
    }

    /// The velocities, in the model's order.
    pub fn v(&self) -> &[f64] {
        &self.frame[self.q().len()..][..self.q().len()]
    }

    /// The accelerations, in the model's order.
    pub fn accelerations(&self) -> &[f64] {
        &self.details().frame[self.instance.program.layout.unknowns()][..self.q().len()]
    }

    /// One multiplier for each scalar constraint: 0 for one that is not held, and the least ones where they are not unique.
    pub fn multipliers(&self) -> &[f64] {
        &self.details().frame[self.instance.program.layout.multipliers()]
    }

    /// The model's outputs, in their order.
    pub fn outputs(&self) -> &[f64] {
        &self.details().outputs
    }

    /// Σ q̇ ∂L/∂q̇ − L, which is T + V for most systems.
    pub fn energy(&self) -> f64 {
        self.details().energy
    }

    /// A coordinate (`"theta"`), a velocity (`"theta_dot"` or `"dot(theta)"`) or an output, by its ASCII name.
    pub fn get(&self, name: &str) -> Option<f64> {
        let description = self.instance.description();
        let output = || description.outputs.iter().position(|other| other == name).map(|k| self.outputs()[k]);
        description.state_entry(name).map(|entry| self.frame[entry]).or_else(output)
    }

    /// Whether some held constraints are implied by others here, so that their multipliers are not unique.
    pub fn has_redundant_constraints(&self) -> bool {
        self.frame[self.instance.program.layout.masks()].contains(&REDUNDANT)
    }

    /// Whether the accelerations here take a solution with pivoting.
    #[doc(hidden)]
    pub fn needs_pivoting(&self) -> bool {
        self.dynamics().pivoting
    }

    /// The frame with its accelerations and multipliers.
    #[doc(hidden)]
    pub fn frame(&self) -> &[f64] {
        &self.details().frame
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("State").field("time", &self.time()).field("q", &self.q()).field("v", &self.v()).finish()
    }
}
