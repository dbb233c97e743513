//! The kernels of one instance, each made when it is first needed.

use super::{Digits, Frame};
use crate::backend::{Checker, Instance, Kernel, Mending};
use crate::scale::largest;
use lagrange_tape::{Dual, Interval, Quantity};

/// Steps of tapes that one request may take again in more digits. Past that, only what is not finite is mended.
const AFFORDABLE: usize = 200_000;

#[derive(Clone)]
struct Cache<K>(Vec<(Quantity, K)>);

impl<K> Cache<K> {
    #[inline(always)]
    fn get(&mut self, quantity: Quantity, make: impl FnOnce() -> K) -> &mut K {
        let position = self.0.iter().position(|entry| entry.0 == quantity).unwrap_or_else(|| {
            self.0.push((quantity, make()));
            self.0.len() - 1
        });
        &mut self.0[position].1
    }
}

#[derive(Clone)]
pub struct Kernels {
    instance: Instance,
    plain: Cache<Kernel<f64>>,
    duals: Cache<Kernel<Dual>>,
    bounds: Cache<Kernel<Interval>>,
    checkers: Cache<Checker>,
    /// The errors of the accelerations and first-order rates that are not worth mending.
    pub(super) harmless: Vec<f64>,
    /// Whether the accelerations have needed more digits since this was last cleared.
    pub(super) was_weak: bool,
    /// Whether even the most digits were too few for them, since this was last cleared.
    pub(super) was_lost: bool,
}

fn checker<'c>(checkers: &'c mut Cache<Checker>, instance: &Instance, quantity: Quantity) -> &'c mut Checker {
    let moving = instance.layout().inputs().start;
    checkers.get(quantity, || Checker::new(instance.program().routine(quantity), instance.values(), moving))
}

impl Kernels {
    pub fn new(instance: Instance) -> Kernels {
        Kernels {
            instance,
            plain: Cache(Vec::new()),
            duals: Cache(Vec::new()),
            bounds: Cache(Vec::new()),
            checkers: Cache(Vec::new()),
            harmless: Vec::new(),
            was_weak: false,
            was_lost: false,
        }
    }

    #[inline(always)]
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    #[inline(always)]
    pub fn plain(&mut self, quantity: Quantity) -> &mut Kernel<f64> {
        self.plain.get(quantity, || self.instance.kernel(quantity))
    }

    pub fn bounds(&mut self, quantity: Quantity) -> &mut Kernel<Interval> {
        self.bounds.get(quantity, || self.instance.kernel(quantity))
    }

    fn is_checked(instance: &Instance, quantity: Quantity, digits: Digits, calls: usize, out: &[f64]) -> bool {
        match digits {
            Digits::Plain => false,
            Digits::Checked if calls * instance.program().tape(quantity).body.ops.len() <= AFFORDABLE => true,
            _ => !largest(out).is_finite(),
        }
    }

    #[inline]
    pub fn values(&mut self, quantity: Quantity, frame: &Frame, digits: Digits) -> &[f64] {
        let kernel = self.plain.get(quantity, || self.instance.kernel(quantity));
        if Self::is_checked(&self.instance, quantity, digits, 1, kernel.call(frame)) {
            let is_motion = quantity == Quantity::Accelerations;
            let harmless = if is_motion { &self.harmless[..] } else { &[] };
            let mending =
                checker(&mut self.checkers, &self.instance, quantity).mend_values(frame, kernel.out_mut(), harmless);
            if is_motion || quantity == Quantity::Residual {
                self.was_weak |= mending != Mending::Needless;
                self.was_lost |= mending == Mending::Lost;
            }
        }
        kernel.out()
    }

    /// The derivative as the frame's entries change at these rates. It is one of so many `calls`.
    pub fn slopes(
        &mut self,
        quantity: Quantity,
        frame: &Frame,
        rates: &[f64],
        digits: Digits,
        calls: usize,
    ) -> Vec<f64> {
        let moving: Vec<Dual> = frame.iter().zip(rates).map(|(&value, &slope)| Dual { value, slope }).collect();
        let out = self.duals.get(quantity, || self.instance.kernel(quantity)).call(&moving);
        let mut slopes: Vec<f64> = out.iter().map(|dual| dual.slope).collect();
        if Self::is_checked(&self.instance, quantity, digits, calls, &slopes) {
            checker(&mut self.checkers, &self.instance, quantity).mend_slopes(frame, rates, &mut slopes);
        }
        slopes
    }
}
