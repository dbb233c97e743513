//! The motion within one step.

use super::rank::LOST;
use crate::dynamics::Dynamics;
use crate::methods::{Step, interpolate};

#[derive(Clone)]
pub struct Segment {
    pub time: f64,
    pub length: f64,
    /// The state's coefficients, power by power.
    polynomial: Vec<f64>,
    /// Those of each input that came from a closure, which is gone by the time a motion is sampled.
    inputs: Vec<Vec<f64>>,
    /// The frame from the inputs on, for the mode.
    mode: Vec<f64>,
    stuck: Vec<usize>,
    pivoting: bool,
    /// The strength of the active rows away from singular places.
    usual_strength: f64,
}

impl Segment {
    pub fn new(dynamics: &mut Dynamics, step: &Step, polynomial: Vec<f64>, usual_strength: f64) -> Segment {
        let (inputs, time, length) = (dynamics.layout.inputs(), step.time, step.length);
        let (mode, stuck, pivoting) =
            (dynamics.frame[inputs.start..].into(), dynamics.stuck.clone(), dynamics.pivoting);
        let mut segment =
            Segment { time, length, polynomial, inputs: Vec::new(), mode, stuck, pivoting, usual_strength };
        if dynamics.control.is_some() {
            let shares: Vec<f64> =
                (0..9).map(|k| (1.0 - (f64::from(k) * std::f64::consts::PI / 8.0).cos()) / 2.0).collect();
            let sample = |&share: &f64| {
                segment.place(dynamics, share);
                dynamics.frame[inputs.clone()].to_vec()
            };
            let values: Vec<Vec<f64>> = shares.iter().map(sample).collect();
            segment.inputs = (0..inputs.len())
                .map(|i| interpolate(&shares, &values.iter().map(|row| row[i]).collect::<Vec<_>>()))
                .collect();
        }
        segment
    }

    /// Puts the state at this share of the step into a frame that is in the step's mode.
    pub fn place(&self, dynamics: &mut Dynamics, share: f64) {
        let width = dynamics.layout.time();
        let state = &mut dynamics.frame[..width];
        state.fill(0.0);
        for terms in self.polynomial.chunks_exact(width).rev() {
            state.iter_mut().zip(terms).for_each(|(value, term)| *value = *value * share + term);
        }
        dynamics.frame[width] = self.time + share * self.length;
        dynamics.refresh_inputs();
    }

    /// Puts the state at this time into any frame, with its mode, and on the constraints.
    pub fn restore(&self, dynamics: &mut Dynamics, time: f64) {
        let (first, share) = (dynamics.layout.inputs().start, (time - self.time) / self.length);
        dynamics.frame[first..].copy_from_slice(&self.mode);
        (dynamics.stuck, dynamics.pivoting) = (self.stuck.clone(), self.pivoting);
        for (i, polynomial) in self.inputs.iter().enumerate() {
            dynamics.frame[first + i] = polynomial.iter().rev().fold(0.0, |value, term| value * share + term);
        }
        self.place(dynamics, share);
        dynamics.frame[first - 1] = time;
        // Where rank is lost, a projection would land on any branch, while the interpolant keeps to the smooth one.
        if dynamics.layout.rows > 0 && dynamics.strength() > LOST * self.usual_strength {
            dynamics.project();
        }
        if !self.stuck.is_empty() {
            dynamics.accelerate();
        }
    }
}
