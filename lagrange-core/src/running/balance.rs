//! Compares the change of the energy with the work that is done, beside the energies that are exchanged: the kinetic
//! energy and that work. So neither the units nor the zero of the potential matter.

use crate::dynamics::Dynamics;
use crate::methods::Segment;
use crate::scale::{HALF_DIGITS, LOST_DIGITS, ROUNDING};
use lagrange_tape::{Interval, Quantity, Real, Unary};

/// Half of the eight-point Gauss–Legendre rule on [−1, 1]: nodes and weights.
const RULE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];

/// The sums of a balance, for one run or for lanes.
#[derive(Clone, Copy)]
pub struct Accounts<T = f64> {
    /// The energy at the start.
    opening: T,
    work: T,
    /// The largest kinetic energy and the largest work.
    kinetic: T,
    most_work: T,
    /// The time, and the kinetic energy's integral over it.
    time: T,
    action: T,
    /// How much of a gap may be the rounding of the energy's formula.
    rounding: T,
    largest_gap: T,
    /// A gap up to this needs no closer look.
    vetted: T,
}

impl<T: Real> Accounts<T> {
    pub fn new() -> Self {
        let zero = T::splat(0.0);
        Accounts {
            opening: zero,
            work: zero,
            kinetic: zero,
            most_work: zero,
            time: zero,
            action: zero,
            rounding: zero,
            largest_gap: zero,
            vetted: zero,
        }
    }

    #[inline(always)]
    pub fn fields(&mut self) -> [&mut T; 9] {
        [
            &mut self.opening,
            &mut self.work,
            &mut self.kinetic,
            &mut self.most_work,
            &mut self.time,
            &mut self.action,
            &mut self.rounding,
            &mut self.largest_gap,
            &mut self.vetted,
        ]
    }

    /// After this work in this much time, with these outputs of [`Quantity::Balance`].
    #[inline(always)]
    pub fn after(self, work: T, length: T, outputs: &[T]) -> Self {
        let work = self.work + work;
        let gap = (outputs[0] - self.opening - work).unary(Unary::Abs) - self.rounding;
        let kinetic = outputs[1].unary(Unary::Abs);
        Accounts {
            work,
            kinetic: kinetic.greater(self.kinetic),
            most_work: work.unary(Unary::Abs).greater(self.most_work),
            time: self.time + length,
            action: kinetic.fma(length, self.action),
            largest_gap: gap.greater(self.largest_gap),
            ..self
        }
    }

    /// A brief peak, as at the pericentre of a narrow orbit, is no measure of the rest. So the kinetic energy counts only up
    /// to twice its mean, which is its peak in a harmonic swing.
    #[inline(always)]
    fn exchanged(self) -> T {
        let usual = self.time.pick(T::splat(2.0) * self.action / self.time, self.kinetic);
        usual.lesser(self.kinetic).greater(self.most_work)
    }

    /// Positive where the gap has grown enough to matter, so that it must be told from rounding.
    #[inline(always)]
    pub fn doubt(self) -> T {
        self.largest_gap - self.exchanged().fma(T::splat(HALF_DIGITS), self.vetted)
    }
}

#[derive(Clone)]
pub struct EnergyBalance {
    pub(super) accounts: Accounts,
    /// The energy when it was last looked at.
    energy: f64,
    is_driven: bool,
    /// Whether the energy's formula has needed more digits.
    is_weak: bool,
}

impl EnergyBalance {
    pub fn new(dynamics: &mut Dynamics) -> EnergyBalance {
        let is_driven = !dynamics.instance().program().vanishes(Quantity::Power);
        let mut balance = EnergyBalance { accounts: Accounts::new(), energy: 0.0, is_driven, is_weak: false };
        if !dynamics.instance().program().sharp().is_empty() {
            balance.vet(dynamics);
        }
        balance.accounts.opening = balance.read(dynamics)[0];
        balance.settle(dynamics, 0.0, 0.0);
        balance
    }

    pub fn is_driven(&self) -> bool {
        self.is_driven
    }

    pub fn is_weak(&self) -> bool {
        self.is_weak
    }

    fn read(&self, dynamics: &mut Dynamics) -> [f64; 2] {
        let outputs =
            if self.is_weak { dynamics.get_checked(Quantity::Balance) } else { dynamics.get(Quantity::Balance) };
        [outputs[0], outputs[1]]
    }

    /// Finds how much the energy is rounded here, and turns to more digits where that is too much.
    fn vet(&mut self, dynamics: &mut Dynamics) {
        let frame = dynamics.frame().map(|value| Interval::around(value, ROUNDING * value.abs()));
        let (bounds, checked) =
            (dynamics.bounds(Quantity::Balance).call(&frame)[0], dynamics.get_checked(Quantity::Balance).to_vec());
        let allowed = LOST_DIGITS * (checked[0].abs() + checked[1].abs());
        self.is_weak |= !(bounds.width() <= allowed) && checked[0] != dynamics.get_plain(Quantity::Balance)[0];
        let rounding = if self.is_weak || !bounds.is_bounded() { allowed } else { bounds.width() };
        let power = if self.is_driven { dynamics.bounds(Quantity::Power).call(&frame)[0].width() } else { 0.0 };
        let of_work = if power.is_finite() { power * self.accounts.time } else { 0.0 };
        self.accounts.rounding = self.accounts.rounding.max(rounding + of_work);
    }

    /// The work of a step up to this fraction of it.
    pub fn work(&self, dynamics: &mut Dynamics, segment: &Segment, fraction: f64) -> f64 {
        let mut over = |from: f64, width: f64| -> f64 {
            let nodes = RULE.into_iter().flat_map(|(node, weight)| [(-node, weight), (node, weight)]);
            let part = |(node, weight): (f64, f64)| {
                segment.place(dynamics, from + width * (1.0 + node) / 2.0);
                dynamics.accelerate();
                weight / 2.0 * width * segment.length() * dynamics.get(Quantity::Power)[0]
            };
            nodes.map(part).sum()
        };
        let whole = over(0.0, fraction);
        // A series may be exact over a step in which the power rises too steeply for the rule.
        let is_steep = whole.abs() > 10.0 * self.exchanged();
        if is_steep { (0..4).map(|k| over(f64::from(k) * fraction / 4.0, fraction / 4.0)).sum() } else { whole }
    }

    /// Takes in the work and the time since the last call, and the frame's energy.
    pub fn settle(&mut self, dynamics: &mut Dynamics, work: f64, length: f64) {
        let mut outputs = self.read(dynamics);
        if self.accounts.after(work, length, &outputs).doubt() > 0.0 || !outputs[0].is_finite() {
            self.vet(dynamics);
            outputs = self.read(dynamics);
            self.accounts.vetted = 2.0 * self.accounts.after(work, length, &outputs).largest_gap;
        }
        (self.accounts, self.energy) = (self.accounts.after(work, length, &outputs), outputs[0]);
    }

    /// Counts the change since the last call as work, as for an impact.
    pub fn jump(&mut self, dynamics: &mut Dynamics) {
        let change = self.read(dynamics)[0] - self.energy;
        self.settle(dynamics, change, 0.0);
    }

    /// So much more of any gap is rounding.
    pub fn excuse(&mut self, rounding: f64) {
        self.accounts.rounding += rounding;
        self.accounts.largest_gap = (self.accounts.largest_gap - rounding).max(0.0);
    }

    pub fn exchanged(&self) -> f64 {
        self.accounts.exchanged()
    }

    pub fn drift(&self) -> f64 {
        if self.exchanged() > 0.0 { self.accounts.largest_gap / self.exchanged() } else { 0.0 }
    }
}
