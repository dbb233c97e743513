//! What happens where the motion reaches a kink: it passes, unless it is driven back as by dry friction.

use super::Integrator;
use super::modes::GAP_JUMPS;
use crate::dynamics::{Dynamics, Gaps, KinkMode, Mode};
use crate::fault::{Fault, Result};
use crate::guards::{Crossing, Guard};
use crate::scale::{HALF_DIGITS, MET, ROUNDING};
use lagrange_tape::Quantity;

impl Integrator<'_> {
    /// A kink's other side, or a stair's next piece.
    fn beyond(&mut self, kink: usize, side: f64) -> KinkMode {
        match self.at.dynamics.mode().kink(kink) {
            KinkMode::Piece(index) => KinkMode::Piece(self.at.dynamics.next_piece(kink, index)),
            _ => KinkMode::Side(side),
        }
    }

    pub(super) fn pass_kink(&mut self, kink: usize, side: f64) -> Result<()> {
        let after = self.beyond(kink, side);
        self.refuse_jumps(kink, after)?;
        self.at.dynamics.set_kink(kink, after);
        Ok(())
    }

    /// A kink that was just passed may dip back by the error of a step. But a stiff branch keeps a true return as shallow
    /// as that. So no dip is allowed where the step ends beyond the kink, and the other branch leads on from there.
    pub(super) fn review_dips(&mut self) {
        let lingering = self.guards.as_ref().map_or(Vec::new(), |guards| guards.lingering_kinks(&self.at.dynamics));
        if lingering.is_empty() {
            return;
        }
        self.control.segment(&mut self.at.dynamics).place(&mut self.at.dynamics, 1.0);
        let (first, own) = (self.at.dynamics.description().events.len(), self.at.dynamics.snapshot());
        let values = self.at.dynamics.get(Quantity::Guards).to_vec();
        for (kink, side) in lingering.into_iter().filter(|&(kink, side)| side * values[first + kink] < 0.0) {
            let other = self.beyond(kink, -side);
            self.at.dynamics.set_kink(kink, other);
            if self.departures(&[kink])[0] > 0.0 {
                self.guards.iter_mut().for_each(|guards| guards.allow_no_dip(kink));
            }
            self.at.dynamics.restore(&own);
        }
    }

    /// A branch that is undefined beyond its kink lets no step cross that. The steps end within rounding of it, and it is
    /// passed from there. Gives whether one was.
    pub(super) fn pass_last_kinks(&mut self) -> Result<bool> {
        if self.at.dynamics.layout().kinks == 0 || self.counts.stalls > 4 {
            return Ok(false);
        }
        self.at.return_to();
        let mut kinks = self.kinks_at_zero();
        kinks.retain(|&kink| self.is_driven_back(&[kink]));
        let crossing = |&kink: &usize| {
            let side = -self.at.dynamics.holding_sign(kink).signum();
            Crossing { fraction: 0.0, guard: Guard::Kink(kink), side, is_genuine: true }
        };
        let changes: Vec<Crossing> = kinks.iter().map(crossing).collect();
        if !changes.is_empty() {
            self.pass_transition(&changes, &[], &changes, 0.0)?;
            self.counts.stalls += 1;
        }
        Ok(!changes.is_empty())
    }

    /// Refuses a run into the past from a kink that holds the motion. Backwards, both its sides lead away from it.
    pub(super) fn check_past(&mut self) -> Result<()> {
        let (lying, dynamics) = (self.kinks_to_hold(Vec::new()), &mut self.at.dynamics);
        let (saved, first_stair) = (dynamics.snapshot(), dynamics.layout().first_stair());
        for kink in lying.into_iter().filter(|&kink| kink < first_stair) {
            let repels = [-1.0, 1.0].into_iter().all(|side| {
                dynamics.set_kink(kink, KinkMode::Side(side));
                dynamics.accelerate();
                side * dynamics.rate(Quantity::Slides)[kink] > 0.0
            });
            dynamics.restore(&saved);
            if repels {
                let message =
                    "the end lies before the start, but the motion sticks on this kink, and does not tell since when";
                return Err(Fault::input(message).at(&dynamics.description().kinks[kink]));
            }
        }
        Ok(())
    }

    /// Whether the motion would at once go back across one of these kinks.
    pub(super) fn is_driven_back(&mut self, kinks: &[usize]) -> bool {
        !kinks.is_empty() && self.departures(kinks).iter().any(|&rate| rate < 0.0)
    }

    /// Where the equations lead away from these kinks in the mode `before` too, only the step's error has crossed them.
    /// Then that mode stays, and the steps get shorter.
    pub(super) fn takes_back(&mut self, kinks: &[usize], before: &Mode) -> bool {
        let after = self.at.dynamics.mode().clone();
        self.at.dynamics.set_mode(before);
        let is_error = self.counts.stalls < 4 && self.departures(kinks).iter().all(|&rate| rate > 0.0);
        if is_error {
            self.control.length = self.control.length.min(self.control.step.length / 4.0);
            // Its shortness would hide that the motion is stiff.
            self.control.last_look.steps += 1;
        } else {
            self.at.dynamics.set_mode(&after);
        }
        is_error
    }

    /// How fast the motion leaves each of these kinks for the side that it is on.
    fn departures(&mut self, kinks: &[usize]) -> Vec<f64> {
        let still = self.still_kinks();
        let (first, dynamics) = (self.at.dynamics.description().events.len(), &mut self.at.dynamics);
        let [rates, bends] = [Quantity::Guards, Quantity::Slides].map(|quantity| dynamics.rate(quantity));
        let drift = |kink: usize| if still.contains(&kink) { bends[kink] } else { rates[first + kink] };
        let side = |kink: usize| if kink < dynamics.layout().first_stair() { dynamics.holding_sign(kink) } else { 1.0 };
        kinks.iter().map(|&kink| side(kink) * drift(kink)).collect()
    }

    /// Those that the state lies on, within the error of the run.
    pub(super) fn kinks_at_zero(&mut self) -> Vec<usize> {
        self.at_zero(Quantity::Guards, self.at.dynamics.description().events.len())
    }

    /// Of those and the ones just `passed`, the ones that the motion may slide along.
    pub(super) fn kinks_to_hold(&mut self, passed: Vec<usize>) -> Vec<usize> {
        let (mut kinks, still) = ([passed, self.kinks_at_zero()].concat(), self.still_kinks());
        let of_positions = self.at.dynamics.kinks_of_positions();
        kinks.retain(|kink| still.contains(kink) || !of_positions.contains(kink));
        kinks
    }

    /// Those whose slide is 0. For one of the positions it is enough that the way beyond it would be lost in rounding.
    fn still_kinks(&mut self) -> Vec<usize> {
        let mut still = self.at_zero(Quantity::Slides, 0);
        let (first, dynamics) = (self.at.dynamics.description().events.len(), &mut self.at.dynamics);
        dynamics.accelerate();
        let (speeds, bends) = (dynamics.get(Quantity::Slides).to_vec(), dynamics.rate(Quantity::Slides));
        let sizes = dynamics.sizes(Quantity::Guards, &self.at.scale);
        let turns_at_once = |&kink: &usize| speeds[kink].powi(2) <= ROUNDING * sizes[first + kink] * bends[kink].abs();
        still.extend(dynamics.kinks_of_positions().into_iter().filter(turns_at_once));
        still
    }

    /// The kinks whose values in this quantity, from the `first` on, are 0 within the error of the run.
    fn at_zero(&mut self, quantity: Quantity, first: usize) -> Vec<usize> {
        let dynamics = &mut self.at.dynamics;
        let (sizes, count) = (dynamics.sizes(quantity, &self.at.scale), dynamics.layout().kinks);
        let (values, share) = (dynamics.get(quantity), self.at.scale.tolerance().clamp(MET, HALF_DIGITS));
        (0..count).filter(|kink| values[first + kink].abs() <= share * sizes[first + kink]).collect()
    }

    /// Only the forces may jump at a kink.
    fn refuse_jumps(&mut self, kink: usize, after: KinkMode) -> Result<()> {
        let (layout, dynamics, scale) = (self.at.dynamics.layout(), &mut self.at.dynamics, &self.at.scale);
        let (share, before) = (HALF_DIGITS + 100.0 * scale.tolerance(), dynamics.mode().kink(kink));
        // A start on a kink has had no side to jump from.
        if before == KinkMode::Side(0.0) {
            return Ok(());
        }
        // The change of each output that passes its uncertainty, or else 0.
        let jumps = |dynamics: &mut Dynamics, quantity: Quantity| -> Vec<f64> {
            dynamics.set_kink(kink, before);
            let first = dynamics.get(quantity).to_vec();
            dynamics.set_kink(kink, after);
            let (second, sizes) = (dynamics.get(quantity).to_vec(), dynamics.sizes(quantity, scale));
            let passes = |k: usize| (second[k] - first[k]).abs() > share * (sizes[k] + first[k].abs());
            (0..first.len()).map(|k| if passes(k) { second[k] - first[k] } else { 0.0 }).collect()
        };
        let guard = dynamics.description().events.len() + kink;
        let is_in_space =
            dynamics.instance().program().slice(guard).inputs.iter().any(|entry| layout.state().contains(entry));
        let (rows, now) = (Gaps::new(jumps(dynamics, Quantity::Constraints)), dynamics.gaps());
        let leaps = |&row: &usize| rows.gap(row) != 0.0 && (dynamics.mode().is_held(row) || now.gap(row) < 0.0);
        if let Some(row) = (0..layout.rows).find(leaps) {
            return Err(Fault::failed(GAP_JUMPS).at(&dynamics.description().rows[row].place));
        }
        let any = |changes: &[f64]| changes.iter().any(|&change| change != 0.0);
        let turns = dynamics.mode().held().into_iter().any(|row| rows.rate(row) != 0.0);
        let message = if turns || any(&jumps(dynamics, Quantity::Momenta)[..layout.n]) {
            "a momentum or a constraint's direction jumps at this kink, which would take an impulse"
        } else if is_in_space && any(&jumps(dynamics, Quantity::Balance)[..1]) {
            "the energy jumps at this kink, which would take an infinite force; give the step a slope, as with `tanh`, or let an event act there with `on`"
        } else if self.observers.tangent.is_some() && is_in_space && any(&jumps(dynamics, Quantity::Accelerations)) {
            "the tangent equations do not hold across this jump in the forces"
        } else {
            return Ok(());
        };
        Err(Fault::failed(message).at(&dynamics.description().kinks[kink]))
    }
}
