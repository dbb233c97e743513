//! Holds a system against accelerations that were written by hand.

use crate::backend::Instance;
use crate::contact::{Occasion, settle};
use crate::dynamics::{Dynamics, RowMode, State};
use crate::fault::{ErrorKind, Fault, Result};
use crate::running::{EventKind, Integrator, Settings};
use crate::scale::Scale;
use crate::scale::largest;
use lagrange_tape::{Level, Quantity, Random, short};

const SCATTERED: usize = 200;
const ALLOWED: f64 = 1e-8;

/// How a system and a derivation by hand compare, from [`System::verify`](crate::System::verify).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// How many states were compared.
    pub states: usize,
    /// The state at which they differ most.
    pub worst: State,
    /// The coordinate whose acceleration differs most there, or a multiplier such as `lambda1`.
    pub coordinate: String,
    /// Its value by the system's equations.
    pub derived: f64,
    /// Its value by hand.
    pub by_hand: f64,
}

type ByHand<'h> = &'h dyn Fn(f64, &[f64], &[f64]) -> Vec<f64>;

/// States on the constraints and within the assumptions, with every one-sided row held.
fn scattered(instance: &Instance, start: &[f64]) -> Vec<State> {
    let (mut dynamics, mut random) = (Dynamics::new(instance.clone()), Random::new(13));
    let (contacts, mut states) = (dynamics.one_sided(), Vec::new());
    let has_friction = dynamics.layout().frictions > 0;
    for attempt in 0..20 * SCATTERED {
        let reach = [0.1, 1.0, 3.0, 7.0][attempt % 4];
        let state: Vec<f64> = start.iter().map(|value| value + reach * random.between(-1.0, 1.0)).collect();
        dynamics.place(random.between(0.0, 10.0), start);
        dynamics.hold(&contacts);
        dynamics.place(dynamics.frame().time(), &state);
        dynamics.settle_kinks();
        // A mechanism near a singular place would magnify rounding into a disagreement.
        let placed = dynamics.layout().rows == 0
            || dynamics.project(start).is_some() && dynamics.projection().smallest_relative_pivot() > 1e-4;
        dynamics.settle_kinks();
        let allowed = placed && dynamics.get(Quantity::Assumptions).iter().all(|&value| value > 0.0);
        let occasion = Occasion { contacts: contacts.clone(), ..Occasion::default() };
        let slips = |dynamics: &mut Dynamics| {
            settle(dynamics, &Scale::of(&state), &occasion).is_ok()
                && contacts.iter().all(|&row| dynamics.mode().is_held(row))
        };
        if allowed
            && (!has_friction || slips(&mut dynamics))
            && dynamics.accelerate_carefully().is_ok()
            && (dynamics.mode().pivots() || dynamics.get(Quantity::Pivot)[0] > 1e-5)
        {
            states.push(dynamics.detailed_state());
        }
        if states.len() == SCATTERED {
            break;
        }
    }
    states
}

/// The states of the motion while all its one-sided rows are held, for up to ten seconds or a thousand steps.
fn along_motion(instance: &Instance) -> Vec<State> {
    let (Ok(mut run), mut states) = (Integrator::new(&Settings::new(instance.clone())), Vec::new()) else {
        return Vec::new();
    };
    let end = run.time() + 10.0;
    loop {
        let state = run.state();
        if !state.mode().rows_that_are(RowMode::Free).is_empty() {
            return states;
        }
        states.push(state);
        if states.len() > 1000
            || !run.step(end).unwrap_or(false)
            || run.events().take().iter().any(|event| event.kind() != EventKind::Crossing)
        {
            return states;
        }
    }
}

/// Gives the worst disagreement, and why that fails if it does.
pub fn verify(instance: Instance, by_hand: ByHand) -> Result<(Verification, Option<Fault>)> {
    instance.check()?;
    let layout = instance.layout();
    let (n, rows) = (layout.n, instance.description().rows.len());
    let mut states = along_motion(&instance);
    let start = states.first().map_or(vec![0.5; layout.state().len()], |state| state.values().into());
    states.extend(scattered(&instance, &start));
    let mut worst: Option<(f64, Verification)> = None;
    for state in &states {
        let given = by_hand(state.time(), state.q(), &state.values()[layout.level(Level::Velocity)]);
        if given.len() != n && given.len() != n + rows {
            return Err(Fault::input(format!(
                "the closure gives {} values, but the system has {n} accelerations and {rows} multipliers",
                given.len()
            )));
        }
        for (k, &value) in given.iter().enumerate() {
            let (group, i) = if k < n { (state.accelerations(), k) } else { (state.multipliers(), k - n) };
            // Relative, so that the units do not matter; the rest allows for terms that cancel.
            let scale = group[i].abs() + 1e-3 * largest(group) + 1e-5 * largest(state.values());
            let gap = if value == group[i] {
                0.0
            } else {
                Some((value - group[i]).abs() / scale).filter(|gap| !gap.is_nan()).unwrap_or(f64::INFINITY)
            };
            if worst.as_ref().is_none_or(|worst| gap > worst.0) {
                let coordinate =
                    if k < n { instance.description().coordinates[k].clone() } else { format!("lambda{}", i + 1) };
                worst = Some((
                    gap,
                    Verification {
                        states: states.len(),
                        worst: state.clone(),
                        coordinate,
                        derived: group[i],
                        by_hand: value,
                    },
                ));
            }
        }
    }
    match worst {
        Some((gap, verification)) if gap > ALLOWED => {
            let Verification { worst, coordinate, derived, by_hand, .. } = &verification;
            let what = if instance.description().coordinates.contains(coordinate) {
                "the acceleration of"
            } else {
                "the multiplier"
            };
            let (time, place) = (short(worst.time(), 6), worst.dynamics().describe());
            let message = format!(
                "{what} `{coordinate}` differs: it is {}, but {} by hand, at t = {time}, {place}",
                short(*derived, 10),
                short(*by_hand, 10)
            );
            Ok((verification, Some(Fault::new(ErrorKind::Unconfirmed, message))))
        }
        Some((_, verification)) if states.len() >= 20 => Ok((verification, None)),
        _ => Err(Fault::failed("too few states were found that meet the constraints and the assumptions")),
    }
}
