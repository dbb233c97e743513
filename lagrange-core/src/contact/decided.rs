//! From a solution for the accelerations to a mode that lasts beyond its instant.
//!
//! What does not move is held, and redundant rows take the least forces. Where those do not fit, a friction that is on its
//! bound is *pinned* there, and the others share the rest. In a plane a pin would fix a direction too, so there the rows
//! keep near to forces that leave each friction some room. When one has used that up, they are shared anew.

use super::kinks::free_rows;
use super::laws::{Choice, Friction, Law, Problem, Solution, length, pair, unit};
use super::settling::Slip;
use crate::dynamics::{Dynamics, KinkMode, Share};
use crate::linear::Saddle;
use crate::scale::{DEPENDENT, NEGLIGIBLE, largest};
use lagrange_tape::Quantity;

pub struct Decided<'p> {
    pub saddle: &'p Saddle,
    pub problem: Problem<'p>,
    pub solution: Solution,
    pub slips: Vec<Slip>,
    pub kinks: Vec<(usize, Friction)>,
    /// The contacts that do not move off, and whether each friction does not move.
    pub contacts: Vec<usize>,
    pub stuck: Vec<bool>,
    pub pinned: Vec<bool>,
    pub moment: f64,
}

impl Decided<'_> {
    /// With `is_literal`, only what the solution itself holds, or implies to stay, is held.
    pub fn put_into_force(mut self, dynamics: &mut Dynamics, is_literal: bool) {
        if is_literal {
            self.keep_firm(dynamics, true);
            self.pinned.fill(false);
        }
        self.apply(dynamics);
        if dynamics.mode().has_redundant_rows() && self.free_dead_centres(dynamics) {
            self.apply(dynamics);
        }
        if !dynamics.mode().has_redundant_rows() || self.fits(dynamics) {
            return;
        }
        self.keep_firm(dynamics, false);
        let is_tight = |k: usize| self.stuck[k] && self.solution.trial.choices[k] == Choice::Forward;
        let needs_room = (0..self.slips.len()).any(|k| is_tight(k) && self.problem.friction(k).rows.len() == 2);
        if needs_room {
            self.pinned.fill(false);
        }
        self.apply(dynamics);
        if !dynamics.mode().shares_in_equations() {
            return;
        }
        let shares = if needs_room {
            let multipliers = self.roomiest();
            self.shares_by_room(dynamics, &multipliers)
        } else {
            let own = self.problem.multipliers(&self.solution).iter().zip(&self.problem.inertias);
            own.take(dynamics.layout().rows).map(|(&base, &room)| Share { base, room }).collect()
        };
        dynamics.set_shares(shares);
    }

    /// A slip that the two-sided rows alone keep at 0, as at a crank's dead centre, does not hold the motion. It begins as
    /// soon as they have turned. Gives whether there is one.
    fn free_dead_centres(&mut self, dynamics: &Dynamics) -> bool {
        let before = self.stuck.clone();
        for (k, stuck) in self.stuck.iter_mut().enumerate().filter(|entry| *entry.1) {
            let rows = self.problem.friction(k).rows.clone();
            let groups = [dynamics.two_sided(), vec![rows.start]];
            *stuck = rows.len() == 2 || free_rows(self.saddle, dynamics.mode().units(), &groups).contains(&rows.start);
        }
        self.stuck != before
    }

    /// Lets go of the contacts that the solution does not need, and pins the frictions on their bound that other rows
    /// hold. The rest of those slip if this `is_literal`.
    fn keep_firm(&mut self, dynamics: &Dynamics, is_literal: bool) {
        let (choices, mut firm) = (&self.solution.trial.choices, dynamics.two_sided());
        for (law, _) in self.problem.laws.iter().zip(choices).filter(|entry| *entry.1 == Choice::Held) {
            match law {
                Law::Friction(friction) => firm.extend(friction.rows.clone()),
                Law::Contact { row, .. } | Law::Signed { row } => firm.push(*row),
            }
        }
        self.contacts.retain(|row| firm.contains(row));
        for (k, stuck) in self.stuck.iter_mut().enumerate().filter(|entry| *entry.1 && choices[entry.0] != Choice::Held)
        {
            let rows: Vec<usize> = self.problem.friction(k).rows.clone().collect();
            let free = free_rows(self.saddle, dynamics.mode().units(), &[firm.clone(), rows.clone()]);
            if !rows.iter().all(|row| free.contains(row)) {
                self.pinned[k] = rows.len() == 1 && choices[k] != Choice::Free;
            } else if is_literal {
                *stuck = false;
            } else if choices[k] != Choice::Free {
                firm.extend(rows);
            }
        }
    }

    /// Which way a friction goes that is not held.
    fn way(&self, k: usize) -> [f64; 2] {
        let own = self.problem.friction(k);
        match self.solution.trial.choices[k] {
            // Nothing tells the way yet. If the last was wrong, its guard has said so.
            Choice::Free | Choice::Held
                if own.direction.is_none()
                    && own.rows.len() == 1
                    && self.problem.is_still(own.rows.clone(), &self.solution) =>
            {
                [if self.slips[k].seed[0] > 0.0 { -1.0 } else { 1.0 }, 0.0]
            }
            Choice::Free | Choice::Held if own.direction.is_none() => {
                unit(pair(own.rows.clone(), |row| self.problem.motion(row, &self.solution)))
            }
            _ => self.problem.direction(k, &self.solution.trial),
        }
    }

    /// The faint velocity that starts a slip in a plane.
    fn seed(&self, k: usize, time: f64) -> [f64; 2] {
        let (problem, slip, own) = (&self.problem, &self.slips[k], self.problem.friction(k));
        let moving = length(pair(own.rows.clone(), |row| problem.motion(row, &self.solution)));
        let pace = moving + slip.bounds[0].at(problem.multipliers(&self.solution)).abs() / problem.inertia(own);
        let moment = self.moment.max(NEGLIGIBLE * time.abs()).max(1e-30);
        let (speed, direction) = ((2.0 * slip.stopping_speed).max(pace * moment).max(1e-100), self.way(k));
        [0, 1].map(|i| speed * direction[i] - slip.rate[i])
    }

    fn apply(&self, dynamics: &mut Dynamics) {
        let mut held = self.contacts.clone();
        for (k, slip) in self.slips.iter().enumerate() {
            let (own, description) = (self.problem.friction(k), dynamics.description());
            let is_off = |row: &usize| description.rows[*row].one_sided && !self.contacts.contains(row);
            let info = &description.frictions[k];
            if info.needs_normals && info.normals.iter().all(is_off) {
                dynamics.set_slip(k, None);
            } else if self.pinned[k] {
                dynamics.pin(k, self.way(k)[0]);
            } else if self.stuck[k] {
                held.extend(own.rows.clone());
                dynamics.set_slip(k, None);
            } else {
                let sides = match own.direction {
                    _ if own.rows.len() == 1 => self.way(k),
                    Some(_) => slip.seed,
                    None => self.seed(k, dynamics.frame().time()),
                };
                dynamics.set_slip(k, Some(sides));
            }
        }
        dynamics.hold(&held);
        if !self.kinks.is_empty() {
            self.apply_to_kinks(dynamics);
        }
    }

    /// A kink that the held rows and other kinks keep at 0 has no say in its sign, and keeps the one that it has here.
    fn apply_to_kinks(&self, dynamics: &mut Dynamics) {
        let (problem, solution, units) = (&self.problem, &self.solution, dynamics.mode().units().to_vec());
        let chosen = || self.kinks.iter().zip(&solution.trial.choices[self.slips.len()..]);
        let rows = chosen().filter(|entry| *entry.1 == Choice::Held).map(|((_, law), _)| law.rows.start);
        let laws = (self.slips.len()..).take(self.kinks.len()).map(|law| problem.friction(law));
        let resting = laws.filter(|law| !law.is_strained && problem.is_still(law.rows.clone(), solution));
        let groups = [dynamics.mode().held(), rows.collect(), resting.map(|law| law.rows.start).collect()];
        let stuck = free_rows(self.saddle, &units, &groups);
        for ((kink, law), &choice) in chosen() {
            let row = law.rows.start;
            let sign = (-problem.multipliers(solution)[row] / law.bound.constant).clamp(-1.0, 1.0);
            let is_implied = || !free_rows(self.saddle, &units, &[stuck.clone(), vec![row]]).contains(&row);
            let mode = match choice {
                _ if stuck.contains(&row) => KinkMode::Stuck,
                Choice::Held => KinkMode::Implied(sign),
                _ if problem.is_still(row..row + 1, solution) && is_implied() => KinkMode::Implied(sign.signum()),
                _ => KinkMode::Side(sign.signum()),
            };
            dynamics.set_kink(*kink, mode);
        }
    }

    /// Whether, as the mode shares the forces, no contact pulls and each stuck friction has room.
    fn fits(&self, dynamics: &mut Dynamics) -> bool {
        dynamics.accelerate_in_full();
        let forces = dynamics.frame().multipliers().to_vec();
        let bounds = if self.slips.is_empty() { Vec::new() } else { dynamics.get(Quantity::Friction).to_vec() };
        let has_room = |k: usize| {
            let rows = self.problem.friction(k).rows.clone();
            let used = length(pair(rows.clone(), |row| forces[row]));
            used <= (0.999 * bounds[2 * k + 1]).max(self.problem.leeway(rows, &self.solution))
        };
        let has_sign = |row: usize, sign: f64| sign * forces[row] >= -self.problem.leeway(row..row + 1, &self.solution);
        self.contacts.iter().all(|&row| has_sign(row, 1.0))
            && dynamics.description().signed_rows.iter().all(|&row| has_sign(row, dynamics.mode().side(row)))
            && (0..self.slips.len()).all(has_room)
    }

    /// Multipliers with which the stuck frictions stay well within their bounds, or as far as they can.
    fn roomiest(&mut self) -> Vec<f64> {
        let stuck: Vec<usize> = (0..self.slips.len()).filter(|&k| self.stuck[k]).collect();
        for k in 0..self.slips.len() {
            let (direction, reserve) = if self.stuck[k] { (None, 0.25) } else { (Some(self.way(k)), 0.0) };
            let own = self.problem.friction_mut(k);
            (own.direction, own.reserve, own.is_strained) = (direction, reserve, false);
        }
        self.problem.laws.retain_mut(|law| {
            let Law::Contact { row, is_coupled } = law else { return true };
            *is_coupled = false;
            self.contacts.contains(row)
        });
        for _ in 0..16 {
            let (problem, mut tight) = (&self.problem, stuck.clone());
            if let Ok(solution) = problem.solve() {
                let moves = |k: &usize| !problem.is_still(problem.friction(*k).rows.clone(), &solution);
                if stuck.iter().any(moves) {
                    tight.retain(moves);
                } else if self.contacts.iter().all(|&row| problem.is_still(row..row + 1, &solution)) {
                    return problem.multipliers(&solution).into();
                }
            }
            tight.into_iter().for_each(|k| self.problem.friction_mut(k).reserve /= 4.0);
        }
        self.problem.multipliers(&self.solution).into()
    }

    /// From these multipliers on, a row that is near the end of what it can do takes little of any further load.
    fn shares_by_room(&self, dynamics: &mut Dynamics, multipliers: &[f64]) -> Vec<Share> {
        let (levers, description) = (dynamics.levers(), dynamics.description());
        let most = largest(&levers.iter().zip(multipliers).map(|(lever, force)| lever * force).collect::<Vec<_>>());
        let share = |(row, lever): (usize, &f64)| {
            let room = match description.rows.get(row) {
                Some(own) if own.one_sided || description.signed_rows.contains(&row) => multipliers[row].abs(),
                Some(_) => f64::INFINITY,
                None => {
                    let k = description.friction_of(row);
                    let used = length(pair(description.frictions[k].rows(), |row| multipliers[row]));
                    self.slips[k].bounds[1].at(multipliers) - used
                }
            };
            let room = (room * lever / most).clamp(DEPENDENT, 1.0) / (lever * lever);
            Share { base: multipliers[row], room: if room.is_normal() { room } else { 1.0 } }
        };
        levers.iter().enumerate().map(share).collect()
    }
}
