//! A system at one instant.

use super::{Digits, Dynamics, Frame, Mode, RowMode, Snapshot, steer};
use crate::backend::{Instance, reversing};
use crate::scale::corrected;
use lagrange_tape::Quantity;
use std::fmt;
use std::sync::OnceLock;

/// A system at one instant. Accelerations, multipliers, outputs and the energy are computed when first asked for.
#[derive(Clone)]
pub struct State {
    instance: Instance,
    snapshot: Snapshot,
    details: OnceLock<Box<Details>>,
}

#[derive(Clone)]
struct Details {
    frame: Frame,
    outputs: Vec<f64>,
    energy: f64,
}

impl Dynamics<'_> {
    pub fn state(&self) -> State {
        self.state_of(self.snapshot())
    }

    /// A state is always that of the time that runs forward.
    fn state_of(&self, mut snapshot: Snapshot) -> State {
        let forward = self.instance().program().forward();
        if forward.is_some() {
            reversing(self.layout()).for_each(|entry| snapshot.frame[entry] = 0.0 - snapshot.frame[entry]);
        }
        let instance = forward.map_or_else(|| self.instance().clone(), |program| self.instance().on(program));
        State { instance, snapshot, details: OnceLock::new() }
    }

    /// The system in this mode, at another time and state.
    pub fn state_at(&self, time: f64, values: &[f64]) -> State {
        let mut snapshot = self.snapshot();
        let frame = &mut snapshot.frame;
        frame.state_mut().copy_from_slice(values);
        frame.set_time(time);
        self.control.iter().for_each(|control| steer(control, self.instance(), frame));
        self.state_of(snapshot)
    }

    /// A state whose details come from these kernels, which is quicker than making new ones.
    pub fn detailed_state(&mut self) -> State {
        let state = self.state();
        if self.sense() > 0.0 {
            state.details.get_or_init(|| self.details());
        }
        state
    }

    fn details(&mut self) -> Box<Details> {
        self.accelerate_in_full();
        let outputs =
            if self.description().outputs.is_empty() { Vec::new() } else { self.get_checked(Quantity::Outputs).into() };
        let energy = self.get_checked(Quantity::Energy)[0];
        // Adding zero turns -0 into 0.
        Box::new(Details { frame: self.frame.map(|value| value + 0.0), outputs, energy })
    }

    /// A quantity that may depend on the unknowns.
    pub fn observe(&mut self, quantity: Quantity) -> &[f64] {
        self.accelerate_in_full();
        self.get(quantity)
    }
}

impl State {
    pub(crate) fn dynamics(&self) -> Dynamics<'static> {
        let mut dynamics = Dynamics::new(self.instance.clone());
        dynamics.restore(&self.snapshot);
        if !self.instance.program().sharp().is_empty() {
            dynamics.set_digits(Digits::Checked);
        }
        // Where this fails, what is computed from it is not a number.
        dynamics.accelerate_carefully().ok();
        dynamics
    }

    #[doc(hidden)]
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    pub(crate) fn mode(&self) -> &Mode {
        &self.snapshot.mode
    }

    fn details(&self) -> &Details {
        self.details.get_or_init(|| self.dynamics().details())
    }

    /// The time.
    pub fn time(&self) -> f64 {
        self.snapshot.frame.time()
    }

    /// The coordinates, in the model's order.
    pub fn q(&self) -> &[f64] {
        self.snapshot.frame.coordinates()
    }

    /// The velocities, in the model's order.
    pub fn v(&self) -> &[f64] {
        self.snapshot.frame.velocities()
    }

    /// The first-order states, in the model's order.
    pub fn z(&self) -> &[f64] {
        self.snapshot.frame.first_order()
    }

    /// The coordinates, the velocities and the first-order states.
    pub fn values(&self) -> &[f64] {
        self.snapshot.frame.state()
    }

    /// The accelerations, in the model's order.
    pub fn accelerations(&self) -> &[f64] {
        self.details().frame.accelerations()
    }

    /// The rates of the first-order states, in the model's order.
    pub fn rates(&self) -> &[f64] {
        &self.details().frame[self.instance.layout().rates()]
    }

    /// One multiplier for each scalar constraint: 0 for one that is not held, and the least ones where they are not unique.
    pub fn multipliers(&self) -> &[f64] {
        &self.details().frame.multipliers()[..self.instance.description().rows.len()]
    }

    /// The model's outputs, in their order.
    pub fn outputs(&self) -> &[f64] {
        &self.details().outputs
    }

    /// Σ q̇ ∂L/∂q̇ − L, which is T + V for most systems.
    pub fn energy(&self) -> f64 {
        self.details().energy
    }

    /// The time, the values, the multipliers, the outputs and the energy: a row under the system's
    /// [`columns`](crate::System::columns).
    pub fn row<'a>(&'a self) -> impl Iterator<Item = f64> {
        // What follows the values is computed only if it is taken.
        let rest = |state: &'a State| [state.multipliers(), state.outputs(), &[state.energy()]].concat();
        [self.time()].into_iter().chain(self.values().iter().copied()).chain([self].into_iter().flat_map(rest))
    }

    /// The same state, fit to be a start. Rounding may leave a run just past a contact, and a start has no run beside
    /// whose size that is small.
    pub fn as_start(&self) -> State {
        let mut state = self.clone();
        if !self.instance.description().rows.iter().any(|row| row.one_sided) {
            return state;
        }
        let mut dynamics = Dynamics::new(self.instance.clone());
        dynamics.restore(&self.snapshot);
        for row in dynamics.one_sided() {
            let gap = dynamics.gaps().gap(row);
            if gap < 0.0 {
                let gradient = dynamics.gradients().row(row).transpose();
                let step = &gradient * (-gap / gradient.norm_squared());
                for (q, step) in dynamics.frame_mut().iter_mut().zip(&step).filter(|entry| entry.1.is_finite()) {
                    *q = corrected(*q, *step);
                }
                state = dynamics.state();
            }
        }
        state
    }

    /// The inputs' values. One that has a formula gets this in addition.
    pub fn inputs(&self) -> &[f64] {
        &self.frame()[self.instance.layout().inputs()]
    }

    /// A coordinate (`"theta"`), a velocity (`"theta_dot"` or `"dot(theta)"`), a first-order state or an output, by its
    /// ASCII name.
    pub fn get(&self, name: &str) -> Option<f64> {
        let description = self.instance.description();
        let output = || description.outputs.iter().position(|other| other == name).map(|k| self.outputs()[k]);
        description.state_entry(name).map(|entry| self.values()[entry]).or_else(output)
    }

    /// Whether some held constraints are implied by others here, so that their multipliers are not unique.
    pub fn has_redundant_constraints(&self) -> bool {
        self.mode()
            .rows_that_are(RowMode::Redundant)
            .first()
            .is_some_and(|&row| row < self.instance.description().rows.len())
    }

    /// Whether the accelerations here take a solution with pivoting.
    #[doc(hidden)]
    pub fn needs_pivoting(&self) -> bool {
        self.dynamics().mode.pivots()
    }

    /// The frame without valid accelerations and multipliers, which is much quicker to get.
    pub(crate) fn bare_frame(&self) -> &[f64] {
        &self.snapshot.frame
    }

    /// The frame with its accelerations and multipliers.
    #[doc(hidden)]
    pub fn frame(&self) -> &[f64] {
        &self.details().frame
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut state = f.debug_struct("State");
        state.field("time", &self.time()).field("q", &self.q()).field("v", &self.v());
        if !self.z().is_empty() {
            state.field("z", &self.z());
        }
        state.finish()
    }
}
