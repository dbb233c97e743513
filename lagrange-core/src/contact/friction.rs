//! What the laws need to know of each friction, and what can go wrong with one.

use super::Contacts;
use super::laws::{Bound, length, pair};
use crate::dynamics::{Dynamics, Gaps, Grip};
use crate::fault::Fault;
use crate::scale::{MET, Scale};
use lagrange_tape::{Level, Quantity};

/// Each friction's bound, and that for holding.
pub fn bounds(dynamics: &mut Dynamics) -> Vec<[Bound; 2]> {
    let (layout, signed) = (dynamics.layout(), dynamics.description().signed_rows.clone());
    if layout.frictions == 0 {
        return Vec::new();
    }
    let multipliers = dynamics.frame().multipliers().to_vec();
    dynamics.frame_mut()[layout.multipliers()].fill(0.0);
    let constants = dynamics.get(Quantity::Friction).iter();
    let mut bounds: Vec<Bound> = constants.map(|&constant| Bound { constant, factors: Vec::new() }).collect();
    for (position, sign) in [1.0, -1.0].into_iter().enumerate().take(1 + usize::from(!signed.is_empty())) {
        signed.iter().for_each(|&row| dynamics.set_side(row, sign));
        let slopes = dynamics.sparse_jacobian(Quantity::Friction, layout.multipliers());
        for (bound, slopes) in bounds.iter_mut().zip(slopes.rows) {
            for (row, slope) in slopes {
                let is_one_sided = dynamics.description().rows[row].one_sided;
                let factors = match position {
                    0 if signed.contains(&row) => [slope, 0.0],
                    // A contact pulls only to land a flight that is too low to follow.
                    0 => [slope, if is_one_sided { -slope } else { slope }],
                    _ if signed.contains(&row) => [0.0, slope],
                    _ => continue,
                };
                bound.factors.push((row, factors));
            }
        }
    }
    dynamics.frame_mut()[layout.multipliers()].copy_from_slice(&multipliers);
    bounds.chunks_exact(2).map(|both| [both[0].clone(), both[1].clone()]).collect()
}

impl Contacts {
    /// A friction's slip, with the faint velocity that has started it in a plane.
    pub(super) fn slip(&self, dynamics: &Dynamics, friction: usize) -> [f64; 2] {
        let rows = dynamics.description().frictions[friction].rows();
        let seed = |row: usize| if rows.len() == 2 { dynamics.mode().side(row) } else { 0.0 };
        pair(rows.clone(), |row| self.gaps.rate(row) + seed(row))
    }

    /// The speed below which that slip may have stopped.
    pub(super) fn stopping_speed(&self, dynamics: &Dynamics, friction: usize) -> f64 {
        self.stopping
            * length(pair(dynamics.description().frictions[friction].rows(), |row| self.size(Level::Velocity, row)))
    }
}

/// The frictions that have changed without a crossing. A slip in a plane dies away as the steps close in on its end, and a
/// pinned friction moves once the rows that held it have turned.
pub fn changed_frictions(dynamics: &mut Dynamics, scale: &Scale) -> Vec<usize> {
    let mut slipping: Vec<usize> = (0..dynamics.layout().frictions).filter(|&k| dynamics.is_unguarded(k)).collect();
    if slipping.is_empty() {
        return slipping;
    }
    dynamics.accelerate();
    let is_pinned = slipping.iter().any(|&k| dynamics.is_pinned(k));
    let scale =
        if is_pinned { scale.above_floors().evened(dynamics.layout(), dynamics.mode().units()) } else { scale.clone() };
    let (contacts, changes) =
        (Contacts::new(dynamics, &scale), Gaps::new(dynamics.rate(Quantity::Constraints).data.into()));
    slipping.retain(|&k| {
        let slip = contacts.slip(dynamics, k);
        let change = pair(dynamics.description().frictions[k].rows(), |row| changes.rate(row));
        let slowing = -(slip[0] * change[0] + slip[1] * change[1]) / length(slip);
        let reach = contacts.stopping_speed(dynamics, k).max(slowing * MET * dynamics.frame().time().abs());
        if dynamics.is_pinned(k) { length(slip) > reach } else { !(slowing <= 0.0) && length(slip) <= reach }
    });
    slipping
}

/// Whether a slip in a plane is still little more than the faint velocity that has started it.
pub fn begins_in_plane(dynamics: &mut Dynamics) -> bool {
    let planar: Vec<_> =
        dynamics.description().frictions.iter().filter(|own| own.components == 2).map(|own| own.rows()).collect();
    planar.into_iter().any(|rows| {
        let (gaps, seed) = (dynamics.gaps(), length(pair(rows.clone(), |row| dynamics.mode().side(row))));
        length(pair(rows, |row| gaps.rate(row))) < seed
    })
}

/// Whether a friction that the others rely on sticks with all the force that it has.
pub fn is_on_the_verge(dynamics: &mut Dynamics) -> bool {
    if dynamics.layout().frictions == 0 {
        return false;
    }
    dynamics.accelerate();
    let bounds = dynamics.get(Quantity::Friction).to_vec();
    dynamics.description().frictions.iter().enumerate().any(|(k, friction)| {
        let force = length(pair(friction.rows(), |row| dynamics.frame().multipliers()[row]));
        force > (1.0 - 1e-6) * bounds[2 * k + 1]
    })
}

/// The slipping friction whose force has grown far beyond all that is applied, if there is one.
pub fn jamming(dynamics: &mut Dynamics) -> Option<usize> {
    let (layout, levers) = (Some(dynamics.layout()).filter(|layout| layout.frictions > 0)?, dynamics.levers());
    let bounds = dynamics.get(Quantity::Friction).to_vec();
    let (right, units) = (dynamics.saddle().right, dynamics.mode().units().to_vec());
    let applied = right.iter().zip(units).map(|(force, unit)| (force * unit).abs()).fold(0.0, f64::max);
    dynamics.accelerate();
    let force = |k: usize| bounds[2 * k].abs() * levers[dynamics.description().frictions[k].first_row];
    let slipping = (0..layout.frictions).filter(|&k| dynamics.grip(k) == Grip::Slipping && !(force(k) < 1e2 * applied));
    slipping.max_by(|&a, &b| force(a).total_cmp(&force(b)))
}

fn about(dynamics: &Dynamics, friction: usize, message: impl Fn(&str) -> String) -> Fault {
    let friction = &dynamics.description().frictions[friction];
    Fault::failed(message(&friction.name)).at(&friction.place)
}

pub fn jam(dynamics: &Dynamics, friction: usize) -> Fault {
    about(dynamics, friction, |name| {
        format!(
            "the friction `{name}` jams: no finite forces of rigid bodies fit it (a wedge, or Painlevé's paradox); lower it, or make the contact a spring"
        )
    })
}

pub fn chatter(dynamics: &Dynamics, friction: usize) -> Fault {
    about(dynamics, friction, |name| format!("the friction `{name}` changes its regime without end here; it may jam"))
}

pub fn negative_bound(dynamics: &Dynamics, friction: usize) -> Fault {
    about(dynamics, friction, |name| {
        format!(
            "the bound of the friction `{name}` is negative, so it would drive the slip; for a force of either sign, write `abs(lambda1)`"
        )
    })
}

pub fn weak_holding(dynamics: &Dynamics, friction: usize) -> Fault {
    about(dynamics, friction, |name| {
        format!("the friction `{name}` holds less than it takes to slip; `holding` gives the larger bound")
    })
}
