//! Taylor's method, with the order and the step of Jorba and Zou, *Experimental Mathematics* 14 (2005).

use super::{Step, Stepper, Tolerance};
use crate::dynamics::Dynamics;
use crate::kernel::Kernel;
use crate::simd::accelerated;
use crate::{Error, Result};
use lagrange_tape::{Binary, Op, Quantity, Unary};

pub struct Taylor {
    order: usize,
    /// Whether a step must be held against the equations at its end.
    wary: bool,
    /// Whether a step is taken in the length that is asked for, or not at all.
    leaps: bool,
    /// Gives the velocities' coefficients from the first power on, power by power.
    kernel: Kernel<f64>,
}

/// A series knows nothing of a `tanh` that is yet to turn or of a root's other branch, so steps that pass such functions
/// are checked. Sums, products, quotients and sines hold no surprise.
fn is_tame(dynamics: &Dynamics) -> bool {
    let surprising = |op: &Op| match op {
        Op::Unary(kind, _) => !matches!(kind, Unary::Neg | Unary::Sin | Unary::Cos),
        Op::Binary(kind, ..) => matches!(kind, Binary::Pow | Binary::Atan2 | Binary::Max),
        _ => false,
    };
    let tape = dynamics.instance.program.compiled.tape(Quantity::Accelerations);
    !tape.body.ops.iter().any(surprising)
}

fn order_for(tolerance: f64) -> usize {
    ((1.0 - tolerance.ln() / 2.0).ceil() as usize).max(5)
}

/// Its work grows with the square of the order and DOP853's steps with the eighth root of the tolerance, so it wins at
/// tight tolerances, as long as its machine code fits the processor's caches.
pub fn is_faster(dynamics: &mut Dynamics, tolerance: f64) -> bool {
    let (program, layout) = (dynamics.instance.program.clone(), dynamics.layout);
    let size = program.compiled.tape(Quantity::Accelerations).body.ops.len();
    let suits = program.jit && layout.rows + layout.kinks == 0 && tolerance <= 3e-8 && size < 120;
    suits && is_tame(dynamics) && dynamics.direct().is_some_and(|(kernel, _)| !kernel.is_interpreted())
}

impl Taylor {
    pub fn new(dynamics: &Dynamics, tolerance: f64) -> Result<Taylor> {
        if dynamics.control.is_some() {
            return Err(Error::input("Taylor's method needs the inputs' derivatives, which a closure does not give"));
        }
        let order = order_for(tolerance);
        let routine = dynamics
            .instance
            .program
            .series(order)
            .ok_or_else(|| Error::input("this model is too large for Taylor's method"))?;
        Ok(Taylor {
            order,
            wary: !is_tame(dynamics),
            leaps: false,
            kernel: Kernel::new(&routine, &dynamics.instance.parameters),
        })
    }

    /// Of the order that suits this tolerance.
    pub fn for_leaps(dynamics: &Dynamics, tolerance: f64) -> Result<Taylor> {
        Ok(Taylor { wary: false, leaps: true, ..Taylor::new(dynamics, tolerance)? })
    }

    /// Whether the series' accelerations at the end of the step are those of the equations.
    fn ends_well(&self, dynamics: &mut Dynamics, step: &Step, tolerance: &Tolerance) -> bool {
        let n = step.to.len() / 2;
        dynamics.place(step.time + step.length, &step.to);
        dynamics.accelerate()[..n].iter().enumerate().all(|(i, acceleration)| {
            let terms = (1..=self.order).rev().map(|power| power as f64 * self.kernel.out[(power - 1) * n + i]);
            let own = terms.fold(0.0, |sum, term| sum * step.length + term);
            (own - acceleration).abs() * step.length <= 1e3 * tolerance.of(n + i, step.to[n + i])
        })
    }

    #[inline(always)]
    fn advance(&mut self, frame: &[f64], step: &mut Step, tolerance: &Tolerance) -> (bool, f64) {
        let (n, order) = (step.from.len() / 2, self.order);
        let series = self.kernel.call(frame);
        // The two highest terms, each over the error that is allowed, tell the radius of convergence.
        let (mut last, mut before) = (0.0f64, 0.0f64);
        for i in 0..n {
            let [of_position, of_velocity] =
                [i, n + i].map(|entry| tolerance.relative / tolerance.of(entry, step.from[entry]));
            let [a, b, c] = [1, 2, 3].map(|back| series[(order - back) * n + i].abs());
            last = last.max(a * of_velocity).max(b * of_position / order as f64);
            before = before.max(b * of_velocity).max(c * of_position / (order - 1) as f64);
        }
        let radius = (-(last.ln() / order as f64).max(before.ln() / (order - 1) as f64)).exp();
        let natural = radius * (-2.0 - 0.7 / (order - 1) as f64).exp();
        if self.leaps
            && (last + 0.03 * before / step.length) * step.length.powi(order as i32)
                > tolerance.relative.clamp(3e-9, 1e-7)
        {
            return (false, 0.0);
        }
        let natural = if self.leaps { step.length } else { natural };
        // The highest terms may vanish by chance, so a step is also never much longer than the one before.
        let next = 8.0 * step.length.min(natural);
        step.length = (step.time + step.length.min(natural)) - step.time;
        let mut nan_unless_finite = 0.0;
        for i in 0..n {
            let (mut velocity, mut mean) = (0.0f64, 0.0f64);
            for (power, share) in SHARES[..order].iter().enumerate().rev() {
                let term = series[power * n + i];
                (velocity, mean) = (velocity.mul_add(step.length, term), mean.mul_add(step.length, term * share));
            }
            step.to[i] = mean.mul_add(step.length, step.from[n + i]).mul_add(step.length, step.from[i]);
            step.to[n + i] = velocity.mul_add(step.length, step.from[n + i]);
            nan_unless_finite += step.to[i] * 0.0;
        }
        if nan_unless_finite == 0.0 && step.length > 0.0 { (true, next) } else { (false, 0.0) }
    }
}

/// 1/2, 1/3, …: what integrating does to each power.
const SHARES: [f64; 24] = {
    let (mut shares, mut k) = ([0.0; 24], 0);
    while k < 24 {
        shares[k] = 1.0 / (k + 2) as f64;
        k += 1;
    }
    shares
};

impl Stepper for Taylor {
    fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, tolerance: &Tolerance) -> (bool, f64) {
        if dynamics.direct().is_none() {
            return (false, 0.0);
        }
        dynamics.place(step.time, &step.from);
        let outcome = accelerated(
            #[inline(always)]
            || self.advance(&dynamics.frame, step, tolerance),
        );
        if outcome.0 && self.wary && !self.ends_well(dynamics, step, tolerance) {
            (false, step.length / 4.0)
        } else {
            outcome
        }
    }

    fn polynomial(&mut self, _: &mut Dynamics, step: &Step) -> Vec<f64> {
        let n = step.from.len() / 2;
        let mut out = [&step.from[..], &vec![0.0; 2 * n * (self.order + 1)]].concat();
        let mut scale = 1.0;
        for power in 0..=self.order {
            for i in 0..n {
                let term = if power == 0 { step.from[n + i] } else { scale * self.kernel.out[(power - 1) * n + i] };
                out[2 * n * power + n + i] = term;
                out[2 * n * (power + 1) + i] = term * step.length / (power + 1) as f64;
            }
            scale *= step.length;
        }
        out
    }
}
