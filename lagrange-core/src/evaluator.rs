//! Accelerations for inner loops.

use crate::dynamics::{ACTIVE, Dynamics, check_lengths, largest};
use crate::kernel::Kernel;
use crate::{Instance, Result};
use lagrange_tape::Quantity;

/// Computes a system's accelerations quickly, and as a rule without allocating. See [`System::evaluator`](crate::System::evaluator).
///
/// ```
/// use lagrangian::{System, lagrangian};
///
/// let mut evaluator = lagrangian! { T = dot(x)^2/2, V = x^4/4 }.evaluator()?;
/// let mut out = [0.0];
/// evaluator.accelerations(0.0, &[2.0], &[0.0], &mut out)?;
/// assert_eq!(out, [-8.0]);
/// # Ok::<(), lagrangian::Error>(())
/// ```
pub struct Evaluator {
    dynamics: Dynamics<'static>,
    kernel: Kernel<f64>,
    /// Whether the mode is the same at every state.
    smooth: bool,
}

impl Evaluator {
    pub(crate) fn new(instance: Instance) -> Result<Evaluator> {
        instance.check()?;
        let kernel = Kernel::new(instance.program.routine(Quantity::Accelerations), &instance.parameters);
        let mut dynamics = Dynamics::new(instance);
        let smooth = dynamics.layout.kinks == 0 && dynamics.one_sided().is_empty();
        dynamics.frame[dynamics.layout.masks()].fill(ACTIVE);
        Ok(Evaluator { dynamics, kernel, smooth })
    }

    /// A frame at any state, on the constraints or not.
    pub(crate) fn at(instance: Instance, t: f64, q: &[f64], v: &[f64]) -> Result<Dynamics<'static>> {
        instance.check()?;
        check_lengths(instance.program.layout.n, [q.len(), v.len()])?;
        let mut dynamics = Dynamics::new(instance);
        dynamics.place(t, &[q, v].concat());
        dynamics.settle_kinks();
        Ok(dynamics)
    }

    /// Sets the inputs from now on, as [`Run::set_inputs`](crate::Run::set_inputs) does.
    pub fn set_inputs(&mut self, inputs: &[f64]) -> Result<()> {
        self.dynamics.set_inputs(inputs)
    }

    /// Writes the accelerations at a state into `out`.
    ///
    /// For speed, this trusts the state to meet the constraints, and notices a singular mass matrix only by a result
    /// that is not finite. [`System::accelerations`](crate::System::accelerations) checks both.
    #[inline]
    pub fn accelerations(&mut self, t: f64, q: &[f64], v: &[f64], out: &mut [f64]) -> Result<()> {
        let (n, frame) = (self.dynamics.layout.n, &mut self.dynamics.frame[..]);
        if q.len() != n || v.len() != n || out.len() != n {
            return check_lengths(n, [q.len(), v.len(), out.len()]);
        }
        let (positions, velocities) = frame[..2 * n].split_at_mut(n);
        // `black_box` keeps these short loops from becoming calls of `memcpy`, whose wide stores stall the kernel's loads.
        for ((position, velocity), (&q, &v)) in positions.iter_mut().zip(velocities).zip(q.iter().zip(v)) {
            (*position, *velocity) = (q, v);
            std::hint::black_box(());
        }
        frame[2 * n] = t;
        let results = self.kernel.call(frame);
        let mut nan_unless_finite = 0.0;
        for (target, &result) in out.iter_mut().zip(results) {
            *target = result;
            nan_unless_finite += result * 0.0;
            std::hint::black_box(());
        }
        let healthy = results.len() == n || results[results.len() - 1] > 1e-9;
        if nan_unless_finite == 0.0 && healthy && self.smooth { Ok(()) } else { self.with_mode(out) }
    }

    #[cold]
    fn with_mode(&mut self, out: &mut [f64]) -> Result<()> {
        let dynamics = &mut self.dynamics;
        dynamics.settle_kinks();
        let plain = dynamics.layout.rows == 0 && largest(dynamics.accelerate()).is_finite();
        let settled = if plain { Ok(()) } else { dynamics.settle() };
        out.copy_from_slice(&dynamics.frame[dynamics.layout.unknowns()][..out.len()]);
        dynamics.frame[dynamics.layout.masks()].fill(ACTIVE);
        settled
    }
}

impl std::fmt::Debug for Evaluator {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Evaluator").field(&self.dynamics.instance).finish()
    }
}
