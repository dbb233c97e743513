//! The sides of kinks, and the pieces of stairs.

use super::{Dynamics, KinkMode};
use crate::fault::{Fault, Result};
use crate::linear::Factored;
use crate::scale::{MET, largest};
use lagrange_tape::{Pieces, Quantity, Real, short};
use nalgebra::DVector;

impl Dynamics<'_> {
    pub fn set_kink(&mut self, kink: usize, mode: KinkMode) {
        let layout = self.layout();
        self.mode.stuck.retain(|&other| other != kink);
        self.mode.stuck.extend((mode == KinkMode::Stuck).then_some(kink));
        (self.mode.kinks[kink], self.frame[layout.signs().start + kink]) = (mode, mode.sign());
        if let KinkMode::Piece(index) = mode {
            let stair = kink - layout.first_stair();
            let piece = self.description().pieces(stair).piece(index);
            self.mode.pieces[Pieces::NUMBERS * stair..][..Pieces::NUMBERS].copy_from_slice(&piece);
            self.frame[layout.piece(stair)].copy_from_slice(&piece);
        }
    }

    /// Gives each kink the sign of its condition, and each stair its piece, inner ones first.
    pub fn settle_kinks(&mut self) {
        let (layout, first) = (self.layout(), self.description().events.len());
        for _ in 0..layout.kinks {
            let side = |value: &f64| KinkMode::Side(value.pick(1.0, (-value).pick(-1.0, 0.0)));
            let mut found: Vec<KinkMode> =
                self.get(Quantity::Guards)[first..][..layout.first_stair()].iter().map(side).collect();
            let arguments = if layout.stairs > 0 { self.get(Quantity::Stairs).to_vec() } else { Vec::new() };
            let piece = |(stair, argument)| KinkMode::Piece(self.description().pieces(stair).locate(argument));
            found.extend(arguments.into_iter().enumerate().map(piece));
            if self.mode.kinks == found {
                return;
            }
            found.into_iter().enumerate().for_each(|(kink, mode)| self.set_kink(kink, mode));
        }
    }

    /// The piece that a stair comes to as it leaves the one with this index.
    pub fn next_piece(&mut self, kink: usize, index: f64) -> f64 {
        let stair = kink - self.layout().first_stair();
        let (argument, pieces) = (self.get(Quantity::Stairs)[stair], self.description().pieces(stair));
        let (found, [lower, upper, ..]) = (pieces.locate(argument), pieces.piece(index));
        if found != index { found } else { index + ((argument - lower) - (upper - argument)).signum() }
    }

    /// The stairs that lie just on the lower end of their piece, each with the piece below.
    pub fn stairs_on_edges(&mut self) -> Vec<(usize, KinkMode)> {
        let (layout, arguments) = (self.layout(), self.get(Quantity::Stairs).to_vec());
        let on_edge = |(stair, argument): (usize, f64)| {
            let (kink, lower) = (layout.first_stair() + stair, self.frame[layout.piece(stair).start]);
            let below = self.mode.kinks[kink].sign() - 1.0;
            (argument == lower && !self.description().pieces(stair).is_outside(below))
                .then_some((kink, KinkMode::Piece(below)))
        };
        arguments.into_iter().enumerate().filter_map(on_edge).collect()
    }

    /// The kinks whose slide is their rate.
    pub fn kinks_of_positions(&self) -> Vec<usize> {
        let (layout, first) = (self.layout(), self.description().events.len());
        let reads_velocities = |quantity: Quantity| -> Vec<usize> {
            let pattern = self.instance().program().pattern(quantity);
            layout.velocities().flat_map(|entry| pattern.outputs_of(entry)).collect()
        };
        let (mut kinks, guards) = (reads_velocities(Quantity::Slides), reads_velocities(Quantity::Guards));
        kinks.sort_unstable();
        kinks.dedup();
        kinks.retain(|kink| !guards.contains(&(first + kink)));
        kinks
    }

    /// Brings the state back onto the stuck kinks of the positions, from which the steps' errors would make it drift ever faster.
    pub fn keep_on_kinks(&mut self) {
        let (layout, mut kinks) = (self.layout(), self.kinks_of_positions());
        kinks.retain(|kink| self.mode.stuck.contains(kink));
        let levels = [(Quantity::Guards, self.description().events.len(), 0), (Quantity::Slides, 0, layout.n)];
        for (quantity, first, entry) in levels.into_iter().filter(|_| !kinks.is_empty()) {
            let rows: Vec<usize> = kinks.iter().map(|kink| first + kink).collect();
            let slopes = self.jacobian(quantity, entry..entry + layout.n).select_rows(&rows);
            let misses = DVector::from_column_slice(self.get(quantity)).select_rows(&rows);
            let Some(weights) = Factored::new(&slopes * slopes.transpose()).solve(&misses) else { return };
            slopes.tr_mul(&weights).iter().enumerate().for_each(|(i, step)| self.frame[entry + i] -= step);
        }
    }

    /// The truths of conditions. A motion that slides along a switch is on neither of its sides.
    pub fn truths<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let (first, holding) = (self.layout().signs().start, self.mode.holding_kinks());
        let signs: Vec<f64> = holding.iter().map(|kink| std::mem::take(&mut self.frame[first + kink])).collect();
        let result = read(self);
        holding.iter().zip(signs).for_each(|(kink, sign)| self.frame[first + kink] = sign);
        result
    }

    /// Takes back each table that was left at the instant at which its argument stopped, turned or jumped back, as in
    /// `f(min(t, 3))`.
    pub fn return_to_tables(&mut self) {
        let layout = self.layout();
        for stair in 0..layout.stairs {
            let (kink, instance) = (layout.first_stair() + stair, self.instance().clone());
            let pieces = instance.description().pieces(stair);
            let Some(table) = pieces.0.filter(|_| pieces.is_outside(self.mode.kinks[kink].sign())) else { continue };
            let (argument, [first, last]) =
                (self.get(Quantity::Stairs)[stair], [0, table.cubics.len()].map(|k| table.knots[k]));
            let (saved, margin) = (self.mode.kinks[kink], MET * (last - first).max(first.abs()).max(last.abs()));
            self.set_kink(kink, KinkMode::Piece(pieces.locate(argument.clamp(first, last))));
            self.accelerate();
            let rate = self.rate(Quantity::Stairs)[stair];
            let is_beyond = |lead: f64, rate: f64| !(lead <= margin) || lead >= -margin && rate > 0.0;
            if is_beyond(argument - last, rate) || is_beyond(first - argument, -rate) {
                self.set_kink(kink, saved);
            }
        }
    }

    /// Refuses a table that is read outside its range. In a branch that is not taken it does no harm.
    pub fn check_tables(&mut self) -> Result<()> {
        let layout = self.layout();
        let is_outside = |&stair: &usize| {
            self.description().pieces(stair).is_outside(self.mode.kinks[layout.first_stair() + stair].sign())
        };
        for stair in (0..layout.stairs).filter(is_outside).collect::<Vec<_>>() {
            let (kink, saved) = (layout.first_stair() + stair, self.snapshot());
            let argument = self.get(Quantity::Stairs)[stair];
            // With all other tables in their range, only this one can be what is undefined.
            for other in 0..layout.stairs {
                let index = self.mode.kinks[layout.first_stair() + other].sign();
                if self.description().pieces(other).is_outside(index) {
                    self.set_kink(layout.first_stair() + other, KinkMode::Piece((index - 1.0).max(0.0)));
                }
            }
            let before = self.undefined_values();
            self.set_kink(kink, saved.mode.kinks[kink]);
            let counts = self.undefined_values() > before;
            self.restore(&saved);
            if let Some(table) = self.description().pieces(stair).0.filter(|_| counts && !argument.is_nan()) {
                let [from, to, at] = [table.knots[0], table.knots[table.cubics.len()], argument].map(|x| short(x, 9));
                let message =
                    format!("`{}({at})` leaves the range of its table, which goes from {from} to {to}", table.name);
                return Err(Fault::failed(message).at(&self.description().kinks[kink]));
            }
        }
        Ok(())
    }

    /// How many of the values that a run uses are not finite.
    fn undefined_values(&mut self) -> usize {
        let in_motion = usize::from(!largest(self.accelerate()).is_finite());
        let (forms, listed) = (self.get(Quantity::Forms).to_vec(), self.description().listed_events().count());
        let (values, truths) = forms.split_at(forms.len() / 2);
        let mut used: Vec<f64> = values.iter().zip(truths).filter(|form| *form.1 > 0.0).map(|form| *form.0).collect();
        used.extend(&self.get(Quantity::Guards)[..listed]);
        used.extend(self.get(Quantity::Outputs));
        used.extend(self.get(Quantity::Constraints));
        in_motion + used.iter().filter(|value| !value.is_finite()).count()
    }
}
