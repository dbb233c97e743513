//! Lets the automatic method change between explicit and implicit steps.

use super::Run;
use crate::dynamics::largest;
use crate::{Method, Result};
use lagrange_tape::Random;

/// How often the automatic method looks for stiffness, in steps.
pub const STIFFNESS_INTERVAL: u64 = 128;

impl Run<'_> {
    /// Stiffness shows as steps that are as long as the fastest rate of the linearized motion lets an explicit method take.
    pub(super) fn look_for_stiffness(&mut self) -> Result<()> {
        let (then, steps_then) = std::mem::replace(&mut self.looked_at, (self.time, self.steps));
        let mean_step = (self.time - then) / (self.steps - steps_then) as f64;
        let n = self.dynamics.layout.n;
        if !self.automatic || n > 300 || !self.dynamics.stuck.is_empty() {
            return Ok(());
        }
        let mut random = Random::new(5);
        let mut direction: Vec<f64> = self.state.iter().map(|_| random.between(-1.0, 1.0)).collect();
        self.dynamics.place(self.time, &self.state);
        let (here, reach) =
            (self.dynamics.accelerate()[..n].to_vec(), 1e-8 * largest(&self.state).max(self.tolerance.absolute[0]));
        // Power iteration, with the Jacobian by differences. An even count evens out positions and velocities.
        let mut growth = 1.0;
        for round in 0..8 {
            let size = largest(&direction);
            self.dynamics.place(self.time, &self.state);
            self.dynamics.frame.iter_mut().zip(&direction).for_each(|(value, change)| *value += reach * change / size);
            self.dynamics.refresh_inputs();
            let there = self.dynamics.accelerate();
            (0..n).for_each(|i| {
                (direction[i], direction[n + i]) = (direction[n + i] / size, (there[i] - here[i]) / reach)
            });
            growth *= if round < 4 { 1.0 } else { largest(&direction) };
        }
        match (self.method, mean_step * growth.sqrt().sqrt()) {
            (Method::Radau, ..1.0) => self.switch_to(Method::Dop853),
            (Method::Dop853 | Method::Taylor, 4.5..) => self.switch_to(Method::Radau),
            _ => Ok(()),
        }
    }
}
