//! The jump of the velocities where one-sided constraints are struck.

use crate::contact::Contacts;
use crate::dynamics::{Dynamics, FREE};
use crate::saddle::Saddle;
use crate::{Error, Result};
use lagrange_tape::Quantity;
use nalgebra::DVector;

/// Bounces at one instant, as of a body between two walls that it touches. More are taken for an endless series.
const MOST_BOUNCES: usize = 1_000;

impl Dynamics<'_> {
    /// Resolves the impacts of these touching rows together, and settles which stay held. A flight too low to
    /// resolve lands at once, be it a bounce or the lift that one corner of a rocking body gets from the other. Gives
    /// about how long the shortest flight lasts.
    pub fn impact(&mut self, touching: &[usize]) -> Result<f64> {
        self.bounce(touching)?;
        let (n, mut landed) = (self.layout.n, Vec::new());
        loop {
            let before = self.contacts();
            let met = self.jump(&before, touching, &landed, |_| 0.0)?;
            self.settle_kinks();
            self.settle_contacts(&met)?;
            self.accelerate_carefully()?;
            let (after, curving) = (self.contacts(), self.get(Quantity::Residual)[n..].to_vec());
            let falling = touching
                .iter()
                .copied()
                .filter(|&row| self.masks()[row] == FREE && curving[row] < 0.0 && after.gaps.rate(row) > 0.0);
            let flights: Vec<(usize, f64)> =
                falling.map(|row| (row, -2.0 * after.gaps.rate(row) / curving[row])).collect();
            // A gap is known only to the rounding of its terms, and to that of the time where they move.
            let lowest = |row| 1e-13 * after.scale(0, row) + 1e-14 * self.time().abs() * after.gaps.term(1, row);
            let slight = |&&(row, time): &&(usize, f64)| {
                !landed.contains(&row) && time * after.gaps.rate(row) / 4.0 < lowest(row)
            };
            let Some(&(row, _)) = flights.iter().find(slight) else {
                return Ok(flights.iter().map(|flight| flight.1).fold(f64::INFINITY, f64::min));
            };
            landed.push(row);
        }
    }

    /// Turns back the rows that approach and have a restitution. A row that is leaving takes no part, since an impulse
    /// on it would add energy; if it approaches afterwards, it has a bounce of its own.
    fn bounce(&mut self, touching: &[usize]) -> Result<()> {
        let (restitution, rows) = (self.get(Quantity::Restitution).to_vec(), &self.description().rows);
        if let Some(row) = touching.iter().find(|&&row| !(restitution[row] >= 0.0)).map(|&row| &rows[row]) {
            return Err(Error::input(format!("the restitution of `{}` must not be negative", row.name)).at(&row.place));
        }
        let mut elastic = true;
        for _ in 0..MOST_BOUNCES {
            let contacts = self.contacts();
            let rebound = |row: usize| -restitution[row] * contacts.gaps.rate(row).min(0.0);
            let bouncing: Vec<usize> =
                touching.iter().copied().filter(|&row| rebound(row) > contacts.still(row)).collect();
            if bouncing.is_empty() {
                return Ok(());
            }
            elastic &= bouncing.iter().all(|&row| restitution[row] >= 1.0);
            let staying: Vec<usize> = touching.iter().copied().filter(|&row| contacts.stays(row)).collect();
            self.jump(&contacts, &staying, &[], rebound)?;
        }
        // A series that loses energy ends as an impact without restitution does.
        if elastic {
            Err(Error::failed("the bounces between constraints that touch at once have no end"))
        } else {
            Ok(())
        }
    }

    /// Sets the velocities after an impulse that takes each row from its rate in `contacts` to at least its rebound, and
    /// to just that in the `bound` ones. Gives the rows where it does so exactly. Newton's method serves a momentum that
    /// is not linear in the velocities.
    fn jump(
        &mut self,
        contacts: &Contacts,
        touching: &[usize],
        bound: &[usize],
        rebound: impl Fn(usize) -> f64,
    ) -> Result<Vec<usize>> {
        let (n, target) = (self.layout.n, |row| rebound(row) - contacts.gaps.rate(row));
        let before = DVector::from_column_slice(&self.get(Quantity::Momenta)[..n]);
        let (start, mut change) = (DVector::from_column_slice(&self.frame[n..2 * n]), DVector::zeros(n));
        for _ in 0..50 {
            let saddle = Saddle::new(self);
            let top = saddle.matrix.view((0, 0), (n, n)) * &change + &before
                - DVector::from_column_slice(&self.get(Quantity::Momenta)[..n]);
            let right = DVector::from_fn(saddle.right.len(), |i, _| if i < n { top[i] } else { target(i - n) });
            let (solution, met) =
                self.complementary(&saddle, &right, touching, bound, |row| 0.5 * contacts.still(row))?;
            let settled = (solution.rows(0, n) - &change).amax() <= 1e-13 * (start.amax() + change.amax());
            change = solution.rows(0, n).into();
            self.frame[n..2 * n].copy_from_slice((&start + &change).as_slice());
            self.refresh_inputs();
            if settled {
                return Ok(met);
            }
        }
        Err(Error::failed("no velocities fit this impact"))
    }
}
