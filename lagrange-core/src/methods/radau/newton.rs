//! The matrix of Newton's method. The accelerations' own derivatives would be dense, so the multipliers stay among the
//! unknowns, and a step costs what the equations' structure does.

use super::Step;
use super::weights::{GAMMA, Weights};
use crate::dynamics::{Dynamics, Mode};
use crate::linear::{Pencil, PencilLu, Terms, times};
use crate::scale::{HALF_DIGITS, LEAST, Scale, largest_in_units};
use nalgebra::Complex;

/// The equations of motion to first order, for unknowns that change the rates by z and the positions by z² times themselves.
/// A closure's share in them can only be had by differences.
fn linearized(dynamics: &mut Dynamics, step: &Step, scale: &Scale) -> Option<Pencil> {
    let layout = dynamics.layout();
    dynamics.place(step.time, &step.from);
    let (by_unknowns, mut by_state, mut units) = dynamics.implicit_form(0..layout.inputs().end).ok()?;
    let (given, mut responses) = (dynamics.frame().inputs().to_vec(), vec![Terms::new(); layout.inputs]);
    for entry in layout.state().take(if dynamics.has_control() { usize::MAX } else { 0 }) {
        let nudge = HALF_DIGITS * scale.size(entry) + LEAST.sqrt();
        dynamics.frame_mut()[entry] += nudge;
        dynamics.refresh_inputs();
        for ((response, input), given) in responses.iter_mut().zip(dynamics.frame().inputs()).zip(&given) {
            response.extend((input != given).then(|| (entry, (input - given) / nudge)));
        }
        dynamics.place(step.time, &step.from);
    }
    for row in &mut by_state.rows {
        let through =
            |&(entry, slope): &(usize, f64)| Some(times(&responses[entry.checked_sub(layout.inputs().start)?], slope));
        let fed: Terms = row.iter().filter_map(through).flatten().collect();
        row.retain(|term| layout.state().contains(&term.0));
        row.extend(fed);
    }
    // A first-order rate is to its state as an acceleration is to its velocity.
    let pace = largest_in_units(&scale.sizes()[layout.velocities()], &units);
    for (unit, entry) in units[layout.n..].iter_mut().zip(layout.first_order()) {
        *unit = Some(scale.size(entry) / pace).filter(|unit| unit.is_normal()).unwrap_or(1.0);
    }
    let by_power = |&(entry, slope): &(usize, f64)| match entry.checked_sub(layout.n) {
        Some(rate) => (1, rate, slope),
        None => (2, entry, slope),
    };
    let own = |i: usize| by_unknowns.rows[i].iter().map(|&(j, entry)| (0, j, entry));
    Some(Pencil::new(units, |i| own(i).chain(by_state.rows[i].iter().map(by_power))))
}

/// The system for three stages falls apart into one for each eigenvalue of the method's weights.
#[derive(Clone)]
pub struct Newton {
    pencil: Pencil,
    real: PencilLu<f64>,
    complex: PencilLu<Complex<f64>>,
    /// The step and the mode that it was made for.
    pub length: f64,
    pub mode: Mode,
    /// The steps that it has served since.
    pub age: u32,
}

impl Newton {
    pub fn new(
        dynamics: &mut Dynamics,
        step: &Step,
        scale: &Scale,
        weights: &Weights,
        last: Option<&Newton>,
    ) -> Option<Newton> {
        let pencil = linearized(dynamics, step, scale)?;
        let real = pencil.factored(GAMMA * step.length, last.map(|last| (&last.pencil, &last.real)))?;
        let complex = pencil.factored(weights.eigenvalue * step.length, Some((&pencil, &real)))?;
        Some(Newton { pencil, real, complex, length: step.length, mode: dynamics.mode().clone(), age: 0 })
    }

    /// Turns each unknown's misfit at the stages into its correction.
    pub fn correct(&self, weights: &Weights, misfits: &mut [[f64; 3]]) {
        let (real, complex): (Vec<f64>, Vec<Complex<f64>>) = misfits.iter().map(|&own| weights.apart(own)).unzip();
        let parts = self.damped(&real, &[]).into_iter().zip(self.pencil.solve(&self.complex, &complex, &[]));
        misfits.iter_mut().zip(parts).for_each(|(own, (real, complex))| *own = weights.together(real, complex));
    }

    /// Damps the stiff parts of these accelerations and rates, and of those that a `shift` of the positions makes.
    pub fn damped(&self, unknowns: &[f64], shift: &[f64]) -> Vec<f64> {
        self.pencil.solve(&self.real, unknowns, shift)
    }
}
