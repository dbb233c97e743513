//! Compares the change of the energy with the work that is done.

use super::segment::Segment;
use crate::dynamics::Dynamics;
use lagrange_tape::{Op, Quantity};

/// Half of the eight-point Gauss–Legendre rule on [−1, 1]: nodes and weights.
const RULE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];

pub struct Ledger {
    /// The energy at the start, plus the work since.
    expected: f64,
    /// The energy when it was last looked at.
    energy: f64,
    largest_energy: f64,
    largest_gap: f64,
    driven: bool,
}

impl Ledger {
    pub fn new(dynamics: &mut Dynamics) -> Ledger {
        let energy = dynamics.get(Quantity::Energy)[0];
        let driven = dynamics.instance.program.compiled.tape(Quantity::Power).body.ops != [Op::Number(0.0)];
        Ledger { expected: energy, energy, largest_energy: energy.abs(), largest_gap: 0.0, driven }
    }

    pub fn is_driven(&self) -> bool {
        self.driven
    }

    /// Adds the work of a step up to this share of it.
    pub fn add_work(&mut self, dynamics: &mut Dynamics, segment: &Segment, share: f64) {
        for (node, weight) in RULE.into_iter().flat_map(|(node, weight)| [(-node, weight), (node, weight)]) {
            segment.place(dynamics, share * (1.0 + node) / 2.0);
            dynamics.accelerate();
            self.expected += weight / 2.0 * share * segment.length * dynamics.get(Quantity::Power)[0];
        }
    }

    pub fn balance(&mut self, dynamics: &mut Dynamics) {
        self.energy = dynamics.get(Quantity::Energy)[0];
        self.largest_energy = self.largest_energy.max(self.energy.abs());
        self.largest_gap = self.largest_gap.max((self.energy - self.expected).abs());
    }

    /// Counts the change since the last balance as work, as for an impact.
    pub fn jump(&mut self, dynamics: &mut Dynamics) {
        self.expected += dynamics.get(Quantity::Energy)[0] - self.energy;
        self.balance(dynamics);
    }

    pub fn drift(&self) -> f64 {
        self.largest_gap / self.largest_energy.max(1.0)
    }
}
