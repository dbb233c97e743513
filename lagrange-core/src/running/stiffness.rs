//! Now and then a run looks at how its steps have gone. The automatic method then changes between explicit and implicit
//! ones.

use super::Integrator;
use super::integrator::Position;
use crate::fault::{Fault, Result};
use crate::methods::Method;
use crate::scale::{HALF_DIGITS, LEAST, NEGLIGIBLE, largest};
use lagrange_tape::Random;

/// In steps.
pub const LOOK_INTERVAL: u64 = 128;
/// At tight tolerances, a stiff part's error may keep explicit steps well short of their stability. Only a trial of the
/// implicit method tells that from a faint, fast swing. It costs much, so it is made each time that the steps have doubled.
const FIRST_TRIAL: u64 = 2048;

#[derive(Clone, Copy, Default)]
pub struct Look {
    pub time: f64,
    pub steps: u64,
    pub rejected: u64,
}

/// The fastest rate of the linearized motion, by power iteration with the Jacobian by differences. Each entry is taken over
/// its size.
fn fastest_rate(at: &mut Position) -> f64 {
    let mut random = Random::new(5);
    let sizes: Vec<f64> = at
        .dynamics
        .layout()
        .state()
        .map(|entry| at.scale.allowed(entry, at.state[entry].abs()) / at.scale.tolerance())
        .collect();
    let mut direction: Vec<f64> = sizes.iter().map(|_| random.between(-1.0, 1.0)).collect();
    at.return_to();
    at.dynamics.accelerate();
    let (here, mut growth): (Vec<f64>, f64) = (at.dynamics.frame().state_rates().collect(), 1.0);
    // An even count evens out positions and velocities.
    for round in 0..8 {
        let nudge = HALF_DIGITS / largest(&direction);
        for (entry, value) in at.dynamics.frame_mut().state_mut().iter_mut().enumerate() {
            *value = at.state[entry] + nudge * direction[entry] * sizes[entry];
        }
        at.dynamics.refresh_inputs();
        at.dynamics.accelerate();
        for (entry, there) in at.dynamics.frame().state_rates().enumerate() {
            direction[entry] =
                if at.scale.size(entry) > 0.0 { (there - here[entry]) / (HALF_DIGITS * sizes[entry]) } else { 0.0 };
        }
        growth *= if round < 4 { 1.0 } else { largest(&direction).sqrt().sqrt() };
    }
    growth
}

impl Integrator<'_> {
    #[cold]
    pub(super) fn look_around(&mut self) -> Result<()> {
        let now = Look { time: self.at.time, steps: self.counts.steps, rejected: self.counts.rejected };
        let then = std::mem::replace(&mut self.control.last_look, now);
        let mean_step = (now.time - then.time) / (now.steps - then.steps) as f64;
        if largest(&self.at.state) > LEAST.recip() {
            return Err(Fault::failed("the motion runs off to infinity"));
        }
        // Steps that are hardly longer than the rounding of the time may have shrunk to hide it.
        if 3 * (now.rejected - then.rejected) > now.steps - then.steps || mean_step < NEGLIGIBLE * now.time.abs() {
            self.look_into_trouble(mean_step);
        } else if self.is_sharp() {
            self.review_digits();
        }
        self.review_method(
            mean_step,
            now.steps >= FIRST_TRIAL && now.steps.leading_zeros() < then.steps.leading_zeros(),
        )?;
        self.review_floors(mean_step, false);
        Ok(())
    }

    fn review_method(&mut self, mean_step: f64, is_trial_due: bool) -> Result<()> {
        let (control, at) = (&mut self.control, &mut self.at);
        if control.named != Method::Auto || !at.dynamics.mode().stuck().is_empty() {
            return Ok(());
        }
        // Stiffness shows as steps that are as long as the fastest rate lets an explicit method take.
        // At loose tolerances, any motion's steps come near that.
        let lowest = if is_trial_due { 1.2 } else { 3.0 };
        let (reach, limit) =
            (mean_step * fastest_rate(at), (16.0 * at.scale.tolerance().powf(0.125)).clamp(lowest, 4.5));
        match control.stepper.method() {
            Method::Radau if reach < 1.0 => control.switch_to(Method::Dop853, at),
            Method::Dop853 | Method::Taylor if reach >= limit => control.switch_to(Method::Radau, at),
            _ => Ok(()),
        }
    }
}
