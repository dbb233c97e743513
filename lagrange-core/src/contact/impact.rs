//! The jump of the velocities where one-sided constraints are struck.

use super::friction::bounds;
use super::laws::{Bound, Friction, Law, Problem};
use super::{Contacts, Occasion, explained, settle};
use crate::dynamics::Dynamics;
use crate::fault::{Fault, Result};
use crate::scale::{HALF_DIGITS, MET, NEGLIGIBLE, Scale, largest};
use lagrange_tape::{Level, Quantity};
use nalgebra::DVector;

/// Bounces at one instant, as of a body between two walls that it touches, beside some for each contact. More are taken
/// for an endless series.
const MOST_BOUNCES: usize = 1_000;

/// A row that approaches at less than this share of the fastest waits its turn. Else the error of a run would decide
/// whether two balls at rest are struck as one.
const TOGETHER: f64 = 1e-2;

pub struct Impact {
    /// The rows that were struck, in that order.
    pub struck: Vec<usize>,
    /// About how long the shortest flight lasts.
    pub flight: f64,
}

/// Resolves the impacts of these touching rows, and settles the mode. A flight too low to resolve does not begin, be it a
/// bounce or the lift that one corner of a rocking body gets from the other. `moment` is that of an [`Occasion`].
pub fn impact(dynamics: &mut Dynamics, scale: &Scale, touching: &[usize], moment: f64) -> Result<Impact> {
    let (mut restitution, rows) = (dynamics.get(Quantity::Restitution).to_vec(), &dynamics.description().rows);
    if let Some(row) = touching.iter().find(|&&row| !(restitution[row] >= 0.0)).map(|&row| &rows[row]) {
        return Err(Fault::input(format!("the restitution of `{}` must not be negative", row.name)).at(&row.place));
    }
    if dynamics.sense() < 0.0 {
        check_reversible(dynamics, touching, &restitution)?;
    }
    let unloaded = unloaded(dynamics, touching);
    let (n, mut landed, arrival) = (dynamics.layout().n, Vec::new(), dynamics.snapshot());
    loop {
        dynamics.restore(&arrival);
        dynamics.let_slips_go();
        let (mut struck, rebounds) = bounce(dynamics, scale, touching, &restitution)?;
        let before = Contacts::new(dynamics, scale);
        let bounced = struck.clone();
        struck.extend(touching.iter().filter(|&&row| before.approaches(row) && !bounced.contains(&row)));
        let Jump { met, impulses, .. } = jump(dynamics, &before, touching, &landed, |_| 0.0)?;
        // An impulse grows less as it travels through bodies that only touch.
        let forces: Vec<f64> = impulses.iter().zip(dynamics.levers()).map(|(impulse, lever)| impulse * lever).collect();
        let is_reached = |row: &&usize| !struck.contains(row) && forces[**row] > HALF_DIGITS * largest(&forces);
        let mut reached: Vec<usize> =
            unloaded.iter().filter(is_reached).copied().filter(|_| !struck.is_empty()).collect();
        reached.sort_by(|&a, &b| forces[b].total_cmp(&forces[a]));
        struck.extend(reached);
        dynamics.settle_kinks();
        settle(dynamics, scale, &Occasion { contacts: met, moment, ..Occasion::default() })?;
        dynamics.accelerate_carefully()?;
        let (after, curving) = (Contacts::new(dynamics, scale), dynamics.get(Quantity::Residual)[n..].to_vec());
        let falls =
            |row: &&usize| !dynamics.mode().is_held(**row) && curving[**row] < 0.0 && after.gaps.rate(**row) > 0.0;
        let flights: Vec<(usize, f64)> =
            touching.iter().filter(falls).map(|&row| (row, -2.0 * after.gaps.rate(row) / curving[row])).collect();
        // A gap is known only to the rounding of its terms, and to that of the time where they move.
        let moved = |row| 0.1 * dynamics.frame().time().abs() * after.gaps.largest_term(Level::Velocity, row);
        let lowest = |row| NEGLIGIBLE * (after.size(Level::Position, row) + moved(row));
        let is_slight = |row: usize, rate: f64| rate * rate / (-2.0 * curving[row]) < lowest(row);
        let flying = flights.iter().map(|flight| flight.0).filter(|row| !landed.contains(row));
        let slight: Vec<usize> = flying.filter(|&row| is_slight(row, after.gaps.rate(row))).collect();
        // A row may also be left slow by the bounces of others, and its own must then stand.
        let is_dying = |&row: &usize| rebounds[row] > 0.0 && is_slight(row, 0.5 * rebounds[row]);
        let bouncing: Vec<usize> = slight.iter().copied().filter(is_dying).collect();
        match slight.first() {
            None => {
                return Ok(Impact {
                    struck,
                    flight: flights.iter().map(|flight| flight.1).fold(f64::INFINITY, f64::min),
                });
            }
            Some(&row) if bouncing.is_empty() => landed.push(row),
            Some(_) => bouncing.into_iter().for_each(|row| restitution[row] = 0.0),
        }
    }
}

/// Backwards in time, a restitution is the reciprocal of the model's.
fn check_reversible(dynamics: &Dynamics, touching: &[usize], restitution: &[f64]) -> Result<()> {
    let is_lost = |&&row: &&usize| restitution[row].is_infinite() || touching.len() > 1 && restitution[row] != 1.0;
    touching.iter().find(is_lost).map_or(Ok(()), |&row| {
        Err(Fault::failed("the state after this impact does not tell the one before it")
            .at(&dynamics.description().rows[row].place))
    })
}

/// The touching rows that carry no force.
fn unloaded(dynamics: &mut Dynamics, touching: &[usize]) -> Vec<usize> {
    let levers = dynamics.levers();
    dynamics.accelerate_in_full();
    let forces: Vec<f64> =
        dynamics.frame().multipliers().iter().zip(levers).map(|(force, lever)| force * lever).collect();
    touching.iter().copied().filter(|&row| !(forces[row] > MET * largest(&forces))).collect()
}

/// Turns back the rows that approach, while one of them has a restitution. The others take no part, so that an impact
/// travels pair by pair. Gives the rows in the order in which they were first struck, and each one's largest rebound.
fn bounce(
    dynamics: &mut Dynamics,
    scale: &Scale,
    touching: &[usize],
    restitution: &[f64],
) -> Result<(Vec<usize>, Vec<f64>)> {
    let (mut elastic, mut struck, levers) = (true, Vec::new(), dynamics.levers());
    let mut rebounds = vec![0.0f64; levers.len()];
    for _ in 0..MOST_BOUNCES + 20 * touching.len() {
        let contacts = Contacts::new(dynamics, scale);
        let rebound = |row: usize| restitution[row] * (-contacts.gaps.rate(row)).max(0.0);
        let mut approaching: Vec<usize> = touching.iter().copied().filter(|&row| contacts.approaches(row)).collect();
        if !approaching.iter().any(|&row| rebound(row) > contacts.resting_rate(row)) {
            return Ok((struck, rebounds));
        }
        let speed = |row: usize| -contacts.gaps.rate(row) / levers[row];
        let fastest = approaching.iter().map(|&row| speed(row)).fold(0.0, f64::max);
        approaching.retain(|&row| !(speed(row) < TOGETHER * fastest));
        approaching.iter().for_each(|&row| rebounds[row] = rebounds[row].max(rebound(row)));
        elastic &= approaching.iter().all(|&row| restitution[row] >= 1.0);
        struck.extend(approaching.iter().filter(|row| !struck.contains(*row)).collect::<Vec<_>>());
        let arrival = dynamics.snapshot();
        let mut gains = |share: f64| {
            dynamics.restore(&arrival);
            let rebound = |row: usize| if approaching.contains(&row) { share * rebound(row) } else { 0.0 };
            jump(dynamics, &contacts, &approaching, &[], rebound).map(|jump| jump.gains)
        };
        // With friction, or with several contacts, Newton's rule may add energy. The rebound is then as large as adds none.
        if gains(1.0).unwrap_or(true) && approaching.iter().all(|&row| restitution[row] <= 1.0) {
            let (mut low, mut high) = (0.0f64, 1.0);
            for _ in 0..45 {
                let share = low.midpoint(high);
                if gains(share).unwrap_or(true) { high = share } else { low = share }
            }
            gains(low)?;
        }
    }
    // A series that loses energy ends as an impact without restitution does.
    if elastic {
        Err(Fault::failed("the bounces between constraints that touch at once have no end"))
    } else {
        Ok((struck, rebounds))
    }
}

struct Jump {
    /// The contacts that end at just their rebound.
    met: Vec<usize>,
    impulses: Vec<f64>,
    /// Whether the impulses do work, beside that of walls and belts that move.
    gains: bool,
}

/// The laws of the impulses. Only the part of a friction's bound that grows with a multiplier can match one.
fn laws(dynamics: &mut Dynamics, contacts: &[usize], landed: &[usize]) -> Vec<Law> {
    let (all, description) = (bounds(dynamics), dynamics.description());
    let frictions = all.into_iter().zip(&description.frictions).filter(|entry| !entry.0[0].factors.is_empty());
    let friction = |([bound, _], info): ([Bound; 2], &lagrange_tape::FrictionInfo)| {
        let bound = Bound { constant: 0.0, ..bound };
        Law::Friction(Friction { rows: info.rows(), bound, direction: None, reserve: 0.0, is_strained: false })
    };
    let contacts =
        contacts.iter().filter(|row| !landed.contains(row)).map(|&row| Law::Contact { row, is_coupled: false });
    let signed = description.signed_rows.iter().chain(landed).map(|&row| Law::Signed { row });
    frictions.map(friction).chain(contacts).chain(signed).collect()
}

/// Sets the velocities after an impulse that takes each of these rows from its rate in `contacts` to at least its rebound,
/// and to just that in the `landed` ones. Newton's method serves a momentum that is not linear in the velocities.
fn jump(
    dynamics: &mut Dynamics,
    contacts: &Contacts,
    rows: &[usize],
    landed: &[usize],
    rebound: impl Fn(usize) -> f64,
) -> Result<Jump> {
    let (layout, units, laws) = (dynamics.layout(), dynamics.mode().units().to_vec(), laws(dynamics, rows, landed));
    let momenta = |dynamics: &mut Dynamics| DVector::from_column_slice(&dynamics.get(Quantity::Momenta)[..layout.n]);
    let (before, start) = (momenta(dynamics), DVector::from_column_slice(dynamics.frame().velocities()));
    let size = |velocities: &DVector<f64>| crate::scale::largest_in_units(velocities.as_slice(), &units);
    let (mut change, held) = (DVector::zeros(layout.n), [&dynamics.two_sided(), landed].concat());
    for _ in 0..50 {
        let mut saddle = dynamics.saddle().symmetric();
        let top = saddle.mass().times(change.as_slice()) + &before - momenta(dynamics);
        let targets = (0..layout.rows).map(|row| rebound(row) - contacts.gaps.rate(row));
        saddle.right = DVector::from_iterator(layout.n + layout.rows, top.iter().copied().chain(targets));
        let mut problem = Problem::new(&saddle, &units, held.clone(), laws.clone());
        problem.rounding = (0..layout.rows).map(|row| 0.5 * contacts.resting_rate(row)).collect();
        let solution = problem.solve().map_err(|failure| explained(dynamics, &laws, failure))?;
        change = solution.values.rows(0, layout.n).into();
        dynamics.frame_mut()[layout.velocities()].copy_from_slice((&start + &change).as_slice());
        dynamics.refresh_inputs();
        // What the mass matrix has foreseen of the momenta, in velocities.
        let unforeseen = momenta(dynamics) - &before - saddle.mass().times(change.as_slice()) + &top;
        let even = saddle.units();
        if size(&unforeseen.component_mul(&even).component_mul(&even))
            <= NEGLIGIBLE * (size(&start) + size(&change) + size(&before.component_mul(&even).component_mul(&even)))
        {
            let impulses = problem.multipliers(&solution).to_vec();
            let after = |row: usize| problem.motion(row, &solution) + rebound(row);
            let (work, turnover) = impulses.iter().enumerate().fold((0.0, 0.0), |(work, turnover), (row, impulse)| {
                let rates = [contacts.gaps.rate(row), after(row)];
                (
                    work + impulse * (rates[0] + rates[1]),
                    turnover + impulse.abs() * (rates[0].abs() + problem.rounding[row] / MET),
                )
            });
            let meets = |row: &usize| problem.motion(*row, &solution) <= problem.slack(*row, &solution);
            return Ok(Jump {
                met: rows.iter().copied().filter(meets).collect(),
                impulses,
                gains: work > NEGLIGIBLE * turnover,
            });
        }
    }
    Err(Fault::failed("no velocities fit this impact"))
}
