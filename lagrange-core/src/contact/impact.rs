//! The jump of the velocities where one-sided constraints are struck.

use super::complementarity::Problem;
use super::{Contacts, hold_pressing};
use crate::dynamics::Dynamics;
use crate::fault::{Fault, Result};
use crate::scale::{NEGLIGIBLE, Scale};
use lagrange_tape::{Level, Quantity};
use nalgebra::DVector;

/// Bounces at one instant, as of a body between two walls that it touches. More are taken for an endless series.
const MOST_BOUNCES: usize = 1_000;

/// Resolves the impacts of these touching rows together, and settles which stay held. A flight too low to resolve lands
/// at once, be it a bounce or the lift that one corner of a rocking body gets from the other. Gives about how long the
/// shortest flight lasts.
pub fn impact(dynamics: &mut Dynamics, scale: &Scale, touching: &[usize]) -> Result<f64> {
    bounce(dynamics, scale, touching)?;
    let (n, mut landed) = (dynamics.layout().n, Vec::new());
    loop {
        let before = Contacts::new(dynamics, scale);
        let met = jump(dynamics, &before, touching, &landed, |_| 0.0)?;
        dynamics.settle_kinks();
        hold_pressing(dynamics, &met)?;
        dynamics.accelerate_carefully()?;
        let (after, curving) = (Contacts::new(dynamics, scale), dynamics.get(Quantity::Residual)[n..].to_vec());
        let falls =
            |row: &&usize| !dynamics.mode().is_held(**row) && curving[**row] < 0.0 && after.gaps.rate(**row) > 0.0;
        let flights: Vec<(usize, f64)> =
            touching.iter().filter(falls).map(|&row| (row, -2.0 * after.gaps.rate(row) / curving[row])).collect();
        // A gap is known only to the rounding of its terms, and to that of the time where they move.
        let moved = |row| 0.1 * dynamics.frame().time().abs() * after.gaps.largest_term(Level::Velocity, row);
        let lowest = |row| NEGLIGIBLE * (after.size(Level::Position, row) + moved(row));
        let is_slight =
            |&&(row, time): &&(usize, f64)| !landed.contains(&row) && time * after.gaps.rate(row) / 4.0 < lowest(row);
        let Some(&(row, _)) = flights.iter().find(is_slight) else {
            return Ok(flights.iter().map(|flight| flight.1).fold(f64::INFINITY, f64::min));
        };
        landed.push(row);
    }
}

/// Turns back the rows that approach and have a restitution. A row that is leaving takes no part, since an impulse on it
/// would add energy; if it approaches afterwards, it has a bounce of its own.
fn bounce(dynamics: &mut Dynamics, scale: &Scale, touching: &[usize]) -> Result<()> {
    let (restitution, rows) = (dynamics.get(Quantity::Restitution).to_vec(), &dynamics.description().rows);
    if let Some(row) = touching.iter().find(|&&row| !(restitution[row] >= 0.0)).map(|&row| &rows[row]) {
        return Err(Fault::input(format!("the restitution of `{}` must not be negative", row.name)).at(&row.place));
    }
    let mut elastic = true;
    for _ in 0..MOST_BOUNCES {
        let contacts = Contacts::new(dynamics, scale);
        let rebound = |row: usize| -restitution[row] * contacts.gaps.rate(row).min(0.0);
        let bouncing: Vec<usize> =
            touching.iter().copied().filter(|&row| rebound(row) > contacts.resting_rate(row)).collect();
        if bouncing.is_empty() {
            return Ok(());
        }
        elastic &= bouncing.iter().all(|&row| restitution[row] >= 1.0);
        let staying: Vec<usize> = touching.iter().copied().filter(|&row| contacts.stays(row)).collect();
        jump(dynamics, &contacts, &staying, &[], rebound)?;
    }
    // A series that loses energy ends as an impact without restitution does.
    if elastic { Err(Fault::failed("the bounces between constraints that touch at once have no end")) } else { Ok(()) }
}

/// Sets the velocities after an impulse that takes each row from its rate in `contacts` to at least its rebound, and to
/// just that in the `bound` ones. Gives the rows where it does so exactly. Newton's method serves a momentum that is not
/// linear in the velocities.
fn jump(
    dynamics: &mut Dynamics,
    contacts: &Contacts,
    touching: &[usize],
    bound: &[usize],
    rebound: impl Fn(usize) -> f64,
) -> Result<Vec<usize>> {
    let (layout, units) = (dynamics.layout(), DVector::from_column_slice(dynamics.mode().units()));
    let momenta = |dynamics: &mut Dynamics| DVector::from_column_slice(&dynamics.get(Quantity::Momenta)[..layout.n]);
    let (before, start) = (momenta(dynamics), DVector::from_column_slice(dynamics.frame().velocities()));
    let (mut change, size) =
        (DVector::zeros(layout.n), |velocities: &DVector<f64>| velocities.component_div(&units).amax());
    for _ in 0..50 {
        let saddle = dynamics.saddle();
        let top = saddle.mass() * &change + &before - momenta(dynamics);
        let targets = (0..layout.rows).map(|row| rebound(row) - contacts.gaps.rate(row));
        let right = DVector::from_iterator(layout.n + layout.rows, top.iter().copied().chain(targets));
        let rounding = &|row| 0.5 * contacts.resting_rate(row);
        let (solution, met) =
            Problem { saddle: &saddle, right: &right, candidates: touching, bound, rounding }.solve(dynamics)?;
        let is_settled = size(&(solution.rows(0, layout.n) - &change)) <= NEGLIGIBLE * (size(&start) + size(&change));
        change = solution.rows(0, layout.n).into();
        dynamics.frame_mut()[layout.velocities()].copy_from_slice((&start + &change).as_slice());
        dynamics.refresh_inputs();
        if is_settled {
            return Ok(met);
        }
    }
    Err(Fault::failed("no velocities fit this impact"))
}
