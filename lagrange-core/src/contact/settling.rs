//! Finds the mode that fits a state: which contacts push, which frictions and kinks stick, and which way the others slip.

use super::friction::{bounds, negative_bound, weak_holding};
use super::kinks::{free_rows, saddle_with_kinks};
use super::laws::{Bound, Choice, Friction, Law, Problem, Solution, length, pair, unit};
use super::{Contacts, explained};
use crate::dynamics::{Dynamics, Grip, KinkMode};
use crate::fault::Result;
use crate::linear::Saddle;
use crate::scale::{MET, NEGLIGIBLE, Scale};
use lagrange_tape::Quantity;

/// The share of its bound that a strained friction leaves unused. It stands for the next instant, when the load is larger.
const STRAIN: f64 = 1e-9;

/// What is to be decided, and what has just happened.
#[derive(Clone, Default)]
pub struct Occasion {
    /// The one-sided rows that may be held.
    pub contacts: Vec<usize>,
    /// The frictions whose slip has come to 0, and those whose force has come to its bound.
    pub stopped: Vec<usize>,
    pub strained: Vec<usize>,
    /// The kinks that the state lies on, beside the stuck ones, and the stuck ones whose sign has come to ±1.
    pub kinks: Vec<usize>,
    pub strained_kinks: Vec<usize>,
    /// Where several modes fit the state, and some only for that instant, the state this much later decides.
    pub ahead: f64,
    /// A time that is too short to matter.
    pub moment: f64,
}

/// For a state that no motion has led to.
pub fn settle_anew(dynamics: &mut Dynamics, scale: &Scale) -> Result<()> {
    dynamics.let_go();
    if dynamics.one_sided().is_empty() && dynamics.layout().frictions == 0 {
        return Ok(());
    }
    let contacts = Contacts::new(dynamics, scale).resting(dynamics);
    settle(dynamics, scale, &Occasion { contacts, ..Occasion::default() })
}

/// After a fault, the mode is as it was.
pub fn settle(dynamics: &mut Dynamics, scale: &Scale, occasion: &Occasion) -> Result<()> {
    let before = dynamics.mode().clone();
    let (time, state, open) =
        (dynamics.frame().time(), dynamics.frame().state().to_vec(), at_rest(dynamics, scale, occasion));
    if occasion.ahead > 0.0 {
        dynamics.accelerate();
        let later = state.iter().zip(dynamics.frame().state_rates()).map(|(value, rate)| value + rate * occasion.ahead);
        dynamics.place(time + occasion.ahead, &later.collect::<Vec<f64>>());
    }
    let slips = frictions(dynamics, scale, occasion, &open);
    let decided = decide(dynamics, occasion, slips);
    dynamics.place(time, &state);
    decided.inspect_err(|_| dynamics.set_mode(&before))
}

/// What a friction brings to the problem, beside its law.
struct Slip {
    /// The bound once it has broken loose, and that before.
    bounds: [Bound; 2],
    seed: [f64; 2],
    rate: [f64; 2],
    stopping_speed: f64,
}

/// Whether each friction's slip is 0. On a line, one that a projection has carried past 0 just goes on the other way.
fn at_rest(dynamics: &mut Dynamics, scale: &Scale, occasion: &Occasion) -> Vec<bool> {
    let Some(contacts) = (dynamics.layout().frictions > 0).then(|| Contacts::new(dynamics, scale)) else {
        return Vec::new();
    };
    let rests = |k: usize| {
        let (speed, limit) = (length(contacts.slip(dynamics, k)), contacts.stopping_speed(dynamics, k));
        let is_in_plane = dynamics.description().frictions[k].components == 2;
        let has_stopped = occasion.stopped.contains(&k) && is_in_plane;
        dynamics.grip(k) == Grip::Stuck || has_stopped || speed <= limit
    };
    (0..dynamics.layout().frictions).map(rests).collect()
}

fn frictions(dynamics: &mut Dynamics, scale: &Scale, occasion: &Occasion, open: &[bool]) -> (Vec<Slip>, Vec<Law>) {
    if dynamics.layout().frictions == 0 {
        return Default::default();
    }
    let (contacts, multipliers) = (Contacts::new(dynamics, scale), dynamics.frame().multipliers().to_vec());
    let (all, layout) = (bounds(dynamics), dynamics.layout());
    dynamics.frame_mut()[layout.multipliers()].copy_from_slice(&multipliers);
    let is_shared = dynamics.mode().has_redundant_rows() && !occasion.strained.is_empty();
    let each = all.into_iter().enumerate().map(|(k, bounds)| {
        let (rows, slip) = (dynamics.description().frictions[k].rows(), contacts.slip(dynamics, k));
        let stopping_speed = contacts.stopping_speed(dynamics, k);
        let is_open = open[k];
        let (seed, rate) =
            (pair(rows.clone(), |row| dynamics.mode().side(row)), pair(rows.clone(), |row| contacts.gaps.rate(row)));
        let is_strained = occasion.strained.contains(&k);
        let law = Friction {
            rows,
            bound: bounds[usize::from(is_open)].clone(),
            direction: (!is_open).then(|| unit(slip)),
            reserve: if is_open && (is_strained || is_shared) { STRAIN } else { 0.0 },
            is_strained,
        };
        (Slip { bounds, seed, rate, stopping_speed }, Law::Friction(law))
    });
    each.unzip()
}

fn friction<'p>(problem: &'p Problem, law: usize) -> &'p Friction {
    let Law::Friction(friction) = &problem.laws[law] else { unreachable!("frictions and kinks are the first laws") };
    friction
}

fn friction_mut<'p>(problem: &'p mut Problem, law: usize) -> &'p mut Friction {
    let Law::Friction(friction) = &mut problem.laws[law] else {
        unreachable!("frictions and kinks are the first laws")
    };
    friction
}

/// Which way a friction goes that does not stick.
fn way(problem: &Problem, law: usize, solution: &Solution) -> [f64; 2] {
    let own = friction(problem, law);
    match solution.trial.choices[law] {
        Choice::Free | Choice::Held if own.direction.is_none() => {
            unit(pair(own.rows.clone(), |row| problem.motion(row, solution)))
        }
        _ => problem.direction(law, &solution.trial),
    }
}

fn decide(dynamics: &mut Dynamics, occasion: &Occasion, (slips, mut laws): (Vec<Slip>, Vec<Law>)) -> Result<()> {
    (0..slips.len()).for_each(|k| dynamics.set_slip(k, None));
    let mut lying = [dynamics.mode().holding_kinks(), occasion.kinks.clone()].concat();
    lying.sort_unstable();
    lying.dedup();
    let (saddle, kinks) = saddle_with_kinks(dynamics, &lying);
    for (kink, law) in &kinks {
        let is_strained = occasion.strained_kinks.contains(kink);
        laws.push(Law::Friction(Friction {
            is_strained,
            reserve: if is_strained { STRAIN } else { 0.0 },
            ..law.clone()
        }));
    }
    let (description, units) = (dynamics.description(), dynamics.mode().units().to_vec());
    let columns = if description.is_coupled { saddle.matrix.by_columns() } else { Vec::new() };
    let is_coupled = |row: usize| {
        let is_in_bound = slips.iter().flat_map(|slip| &slip.bounds[0].factors).any(|factor| factor.0 == row);
        let differs = |column: &Vec<(usize, f64)>| {
            !column.iter().map(|&(i, entry)| (i, -entry)).eq(saddle.row(row).iter().copied())
        };
        is_in_bound || columns.get(saddle.n + row).is_some_and(differs)
    };
    laws.extend(occasion.contacts.iter().map(|&row| Law::Contact { row, is_coupled: is_coupled(row) }));
    laws.extend(description.signed_rows.iter().map(|&row| Law::Signed { row }));
    let mut problem = Problem::new(&saddle, &units, dynamics.two_sided(), laws);

    // What the larger bound cannot hold has only the smaller one.
    let mut is_loose = vec![false; slips.len()];
    let (solution, stuck) = loop {
        let solution = problem.solve().map_err(|failure| explained(dynamics, &problem.laws, failure))?;
        let sticks = |k: usize| {
            let own = friction(&problem, k);
            own.direction.is_none() && problem.is_still(own.rows.clone(), &solution)
        };
        let stuck: Vec<bool> = (0..slips.len()).map(sticks).collect();
        let differ = |k: usize| {
            slips[k].bounds[0].at(problem.multipliers(&solution))
                != slips[k].bounds[1].at(problem.multipliers(&solution))
        };
        let breaks = |&k: &usize| !stuck[k] && !is_loose[k] && friction(&problem, k).direction.is_none() && differ(k);
        let breaking: Vec<usize> = (0..slips.len()).filter(breaks).collect();
        if breaking.is_empty() {
            break (solution, stuck);
        }
        for k in breaking {
            (is_loose[k], friction_mut(&mut problem, k).bound) = (true, slips[k].bounds[0].clone());
        }
    };
    let forces = problem.multipliers(&solution);
    for (k, Slip { bounds, .. }) in slips.iter().enumerate() {
        let ([bound, holding], leeway) = (
            bounds.each_ref().map(|own| own.at(forces)),
            problem.leeway(friction(&problem, k).rows.clone(), &solution),
        );
        if !(bound >= -100.0 * leeway) {
            return Err(negative_bound(dynamics, k));
        } else if !(holding >= bound * (1.0 - MET) - 100.0 * leeway) {
            return Err(weak_holding(dynamics, k));
        }
    }
    for (law, &choice) in problem.laws.iter().zip(&solution.trial.choices) {
        if let Law::Signed { row } = *law {
            dynamics.set_side(row, if choice == Choice::Backward { -1.0 } else { 1.0 });
        }
    }
    let mut decided = Decided { problem, solution, slips, stuck, moment: occasion.moment.max(10.0 * occasion.ahead) };
    let mut contacts = occasion.contacts.clone();
    contacts
        .retain(|&row| decided.problem.motion(row, &decided.solution) <= decided.problem.slack(row, &decided.solution));
    if occasion.ahead > 0.0 {
        decided.take_literally(&saddle, &units, dynamics.two_sided(), &mut contacts);
    }
    decided.apply(dynamics, &contacts);
    decided.apply_to_kinks(dynamics, &saddle, &kinks);
    if dynamics.mode().has_redundant_rows() && !decided.fits(dynamics, &contacts) {
        // Where the least forces do not fit, contacts that are not needed are let go, and the rest share otherwise.
        let (problem, solution) = (&decided.problem, &decided.solution);
        contacts.retain(|&row| problem.multipliers(solution)[row] > problem.leeway(row..row + 1, solution));
        decided.apply(dynamics, &contacts);
        decided.apply_to_kinks(dynamics, &saddle, &kinks);
        if dynamics.mode().shares_in_equations() && !decided.fits(dynamics, &contacts) {
            let rows = dynamics.layout().rows;
            dynamics.share_like(&decided.roomiest(&contacts)[..rows]);
        }
    }
    Ok(())
}

struct Decided<'p> {
    problem: Problem<'p>,
    solution: Solution,
    slips: Vec<Slip>,
    stuck: Vec<bool>,
    moment: f64,
}

impl Decided<'_> {
    /// As a rule, what does not move is held. This lets go of all that the solution does not hold, nor imply to stay.
    fn take_literally(&mut self, saddle: &Saddle, units: &[f64], mut firm: Vec<usize>, contacts: &mut Vec<usize>) {
        let chosen = || self.problem.laws.iter().zip(&self.solution.trial.choices);
        for (law, _) in chosen().filter(|entry| *entry.1 == Choice::Held) {
            match law {
                Law::Friction(friction) => firm.extend(friction.rows.clone()),
                Law::Contact { row, .. } | Law::Signed { row } => firm.push(*row),
            }
        }
        contacts.retain(|row| firm.contains(row));
        for (k, stuck) in self.stuck.iter_mut().enumerate().filter(|entry| *entry.1) {
            let rows: Vec<usize> = friction(&self.problem, k).rows.clone().collect();
            let is_free = || {
                let free = free_rows(saddle, units, &[firm.clone(), rows.clone()]);
                rows.iter().all(|row| free.contains(row))
            };
            *stuck = firm.contains(&rows[0]) || !is_free();
        }
    }

    /// Puts the mode of the rows into force, with these contacts.
    fn apply(&self, dynamics: &mut Dynamics, contacts: &[usize]) {
        let (problem, solution, mut held) = (&self.problem, &self.solution, contacts.to_vec());
        for (k, slip) in self.slips.iter().enumerate() {
            let (own, description) = (friction(problem, k), dynamics.description());
            let is_off = |row: &usize| description.rows[*row].one_sided && !contacts.contains(row);
            let info = &description.frictions[k];
            let direction = way(problem, k, solution);
            let sides = match own.direction {
                _ if info.needs_normals && info.normals.iter().all(is_off) => None,
                _ if self.stuck[k] => (None, held.extend(own.rows.clone())).0,
                _ if own.rows.len() == 1 => Some(direction),
                Some(_) => Some(slip.seed),
                None => {
                    let moving = length(pair(own.rows.clone(), |row| problem.motion(row, solution)));
                    let pace = moving + slip.bounds[0].at(problem.multipliers(solution)).abs() / problem.inertia(own);
                    let moment = self.moment.max(NEGLIGIBLE * dynamics.frame().time().abs()).max(1e-30);
                    let speed = (2.0 * slip.stopping_speed).max(pace * moment).max(1e-100);
                    Some([0, 1].map(|i| speed * direction[i] - slip.rate[i]))
                }
            };
            dynamics.set_slip(k, sides);
        }
        dynamics.hold(&held);
    }

    /// A kink that the held rows and other kinks keep at 0 has no say in its sign, and keeps the one that it has here.
    fn apply_to_kinks(&self, dynamics: &mut Dynamics, saddle: &Saddle, kinks: &[(usize, Friction)]) {
        if kinks.is_empty() {
            return;
        }
        let (problem, solution, units) = (&self.problem, &self.solution, dynamics.mode().units().to_vec());
        let choices = &solution.trial.choices[self.slips.len()..];
        let rows = kinks.iter().zip(choices).filter(|entry| *entry.1 == Choice::Held).map(|entry| entry.0.1.rows.start);
        let firm = [dynamics.mode().held(), rows.collect()];
        let stuck = free_rows(saddle, &units, &firm);
        for ((kink, law), &choice) in kinks.iter().zip(choices) {
            let row = law.rows.start;
            let sign = (-problem.multipliers(solution)[row] / law.bound.constant).clamp(-1.0, 1.0);
            let is_implied = || {
                problem.is_still(row..row + 1, solution)
                    && !free_rows(saddle, &units, &[stuck.clone(), vec![row]]).contains(&row)
            };
            let mode = match choice {
                _ if stuck.contains(&row) => KinkMode::Stuck,
                Choice::Held => KinkMode::Implied(sign),
                _ if is_implied() => KinkMode::Implied(sign),
                _ => KinkMode::Side(sign.signum()),
            };
            dynamics.set_kink(*kink, mode);
        }
    }

    /// Whether, as the mode shares the forces, no contact pulls and each stuck friction has room.
    fn fits(&self, dynamics: &mut Dynamics, contacts: &[usize]) -> bool {
        let (problem, solution) = (&self.problem, &self.solution);
        dynamics.accelerate_in_full();
        let forces = dynamics.frame().multipliers().to_vec();
        let holding = if self.slips.is_empty() { Vec::new() } else { dynamics.get(Quantity::Friction).to_vec() };
        let has_room = |k: usize| {
            let rows = friction(problem, k).rows.clone();
            let used = length(pair(rows.clone(), |row| forces[row]));
            used <= (0.999 * holding[2 * k + 1]).max(problem.leeway(rows, solution))
        };
        let keeps_sign =
            |&row: &usize| dynamics.mode().side(row) * forces[row] >= -problem.leeway(row..row + 1, solution);
        contacts.iter().all(|&row| forces[row] >= -problem.leeway(row..row + 1, solution))
            && dynamics.description().signed_rows.iter().all(keeps_sign)
            && (0..self.slips.len()).filter(|&k| dynamics.grip(k) == Grip::Stuck).all(has_room)
    }

    /// Multipliers with which the stuck frictions stay well within their bounds, or as far as they can.
    fn roomiest(mut self, contacts: &[usize]) -> Vec<f64> {
        let (nearest, stuck): (Vec<f64>, Vec<usize>) = (
            self.problem.multipliers(&self.solution).into(),
            (0..self.slips.len()).filter(|&k| self.stuck[k]).collect(),
        );
        for k in 0..self.slips.len() {
            let direction = (!self.stuck[k]).then(|| way(&self.problem, k, &self.solution));
            let own = friction_mut(&mut self.problem, k);
            (own.direction, own.reserve, own.is_strained) = (direction, if self.stuck[k] { 0.25 } else { 0.0 }, false);
        }
        self.problem.laws.retain(|law| !matches!(law, Law::Contact { row, .. } if !contacts.contains(row)));
        self.problem.laws.iter_mut().for_each(|law| {
            if let Law::Contact { is_coupled, .. } = law {
                *is_coupled = false
            }
        });
        for _ in 0..if stuck.is_empty() { 0 } else { 16 } {
            let (problem, mut tight) = (&self.problem, stuck.clone());
            if let Ok(solution) = problem.solve() {
                let moves = |k: &usize| !problem.is_still(friction(problem, *k).rows.clone(), &solution);
                if stuck.iter().any(moves) {
                    tight.retain(moves);
                } else if contacts.iter().all(|&row| problem.is_still(row..row + 1, &solution)) {
                    return problem.multipliers(&solution).into();
                }
            }
            tight.into_iter().for_each(|k| friction_mut(&mut self.problem, k).reserve /= 4.0);
        }
        nearest
    }
}
