//! Each row's law: the equations that a choice gives it, and whether a solution fits that choice.
//!
//! A row's *motion* is its acceleration, or in an impact its rate afterwards less its rebound.

use crate::linear::{Saddle, Solver, Terms, Unsolvable, dot, times};
use crate::scale::{HALF_DIGITS, MET, SINGULAR};
use nalgebra::DVector;
use std::ops::Range;

/// Linear in the multipliers, once their signs are chosen.
#[derive(Clone, Default)]
pub struct Bound {
    pub constant: f64,
    /// Each row, with its factor while its multiplier is positive, and while it is negative.
    pub factors: Vec<(usize, [f64; 2])>,
}

#[derive(Clone)]
pub struct Friction {
    pub rows: Range<usize>,
    pub bound: Bound,
    /// That of a slip that has not stopped.
    pub direction: Option<[f64; 2]>,
    /// The share of the bound that is left unused.
    pub reserve: f64,
    /// Whether it has been seen to pass its bound, so that being on it is not enough to stick.
    pub is_strained: bool,
}

#[derive(Clone)]
pub enum Law {
    /// It pushes and has no motion, or moves off without a force. `is_coupled` if other forces depend on its multiplier.
    Contact { row: usize, is_coupled: bool },
    /// A held row, whose multiplier's sign a bound depends on.
    Signed { row: usize },
    /// It has no motion and a force within the bound, or the bound's force against its motion.
    Friction(Friction),
}

/// A multiplier's sign or a slip is `Forward` or `Backward`. In a plane, any slip is forward along its direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    Held,
    Free,
    Forward,
    Backward,
}

/// Where Newton's method stands on the direction of a slip that begins in a plane (Alart and Curnier).
#[derive(Clone, Copy)]
pub struct Slide {
    pub direction: [f64; 2],
    /// The bound over the force that would stop the slip.
    grip: f64,
}

#[derive(Clone)]
pub struct Trial {
    pub choices: Vec<Choice>,
    pub slides: Vec<Slide>,
}

#[derive(Clone, Copy)]
pub struct Misfit {
    pub law: usize,
    choice: Choice,
    slide: Slide,
}

pub struct Solution {
    pub trial: Trial,
    /// The accelerations or the velocities' changes, then the multipliers or impulses.
    pub values: DVector<f64>,
    /// The largest force and the motion's size, in the coordinates' units.
    force: f64,
    motion: f64,
}

/// Accelerations and impulses differ only in the saddle's right side, and in the laws.
pub struct Problem<'p> {
    saddle: &'p Saddle,
    units: &'p [f64],
    /// The rows that have no motion, whatever their force. One that is neither here nor in a law has no force.
    held: Vec<usize>,
    pub laws: Vec<Law>,
    /// How much of each row's motion may be rounding.
    pub rounding: Vec<f64>,
    /// For each row, its gradient's length, and roughly the inertia that it feels.
    levers: Vec<f64>,
    pub inertias: Vec<f64>,
    heaviest: f64,
}

const UNTRIED: Slide = Slide { direction: [1.0, 0.0], grip: 0.5 };

pub fn length([x, y]: [f64; 2]) -> f64 {
    x.hypot(y)
}

/// A value for each of one or two rows.
pub fn pair(mut rows: Range<usize>, mut value: impl FnMut(usize) -> f64) -> [f64; 2] {
    [0; 2].map(|_| rows.next().map_or(0.0, &mut value))
}

pub fn unit(vector: [f64; 2]) -> [f64; 2] {
    if length(vector) > 0.0 { vector.map(|part| part / length(vector)) } else { UNTRIED.direction }
}

impl Bound {
    /// The multipliers' own signs count.
    pub fn at(&self, multipliers: &[f64]) -> f64 {
        let part =
            |&(row, factors): &(usize, [f64; 2])| factors[usize::from(multipliers[row] < 0.0)] * multipliers[row];
        self.constant + self.factors.iter().map(part).sum::<f64>()
    }
}

impl Trial {
    pub fn with(&self, misfits: &[Misfit]) -> Trial {
        let mut trial = self.clone();
        for misfit in misfits {
            (trial.choices[misfit.law], trial.slides[misfit.law]) = (misfit.choice, misfit.slide);
        }
        trial
    }
}

impl<'p> Problem<'p> {
    pub fn new(saddle: &'p Saddle, units: &'p [f64], held: Vec<usize>, laws: Vec<Law>) -> Problem<'p> {
        let (gradients, even) = (saddle.gradients().rows, saddle.units());
        let square = |row: &Terms, units: &[f64]| row.iter().map(|&(j, entry)| (entry * units[j]).powi(2)).sum::<f64>();
        let levers = gradients.iter().map(|row| square(row, units).sqrt()).collect();
        let inertia = |row: &Terms| Some(square(row, even.as_slice()).recip()).filter(|x| x.is_normal()).unwrap_or(1.0);
        let weights = saddle.mass().rows.into_iter().zip(units);
        let heaviest = weights
            .flat_map(|(row, unit)| row.into_iter().map(move |(j, entry)| (entry * unit * units[j]).abs()))
            .fold(0.0, f64::max);
        let (rounding, inertias) = (vec![0.0; saddle.rows()], gradients.iter().map(inertia).collect());
        Problem { saddle, units, held, laws, rounding, levers, inertias, heaviest }
    }

    /// Frictions, and then kinks, are the first laws.
    pub fn friction(&self, law: usize) -> &Friction {
        let Law::Friction(friction) = &self.laws[law] else { unreachable!("this law is no friction") };
        friction
    }

    pub fn friction_mut(&mut self, law: usize) -> &mut Friction {
        let Law::Friction(friction) = &mut self.laws[law] else { unreachable!("this law is no friction") };
        friction
    }

    pub(super) fn trial(&self, choose: impl FnMut(&Law) -> Choice) -> Trial {
        Trial { choices: self.laws.iter().map(choose).collect(), slides: vec![UNTRIED; self.laws.len()] }
    }

    /// A friction has no choice while it slips on, or while none of its contacts pushes.
    pub(super) fn canonical(&self, mut trial: Trial) -> Trial {
        let mut pushes = vec![false; self.saddle.rows()];
        self.held.iter().for_each(|&row| pushes[row] = true);
        for (law, &choice) in self.laws.iter().zip(&trial.choices) {
            if let Law::Contact { row, .. } = *law {
                pushes[row] = choice == Choice::Held;
            }
        }
        for (law, choice) in self.laws.iter().zip(&mut trial.choices) {
            let Law::Friction(Friction { rows, bound, direction, .. }) = law else { continue };
            *choice = match *choice {
                _ if bound.constant == 0.0 && !bound.factors.iter().any(|factor| pushes[factor.0]) => Choice::Free,
                _ if direction.is_some() => Choice::Forward,
                Choice::Free => Choice::Held,
                Choice::Backward if rows.len() == 2 => Choice::Forward,
                other => other,
            };
        }
        trial
    }

    /// That of a friction's slip.
    pub fn direction(&self, law: usize, trial: &Trial) -> [f64; 2] {
        match (&self.laws[law], trial.choices[law]) {
            (Law::Friction(Friction { direction: Some(given), .. }), _) => *given,
            (Law::Friction(friction), _) if friction.rows.len() == 2 => trial.slides[law].direction,
            (_, Choice::Backward) => [-1.0, 0.0],
            _ => [1.0, 0.0],
        }
    }

    /// Each equation with its right side. With `give`, a row's force lets it move by that share.
    fn equations(&self, trial: &Trial, give: f64) -> (Vec<(usize, Terms)>, DVector<f64>) {
        let (n, mut right) = (self.saddle.n, self.saddle.right.clone());
        let still = |row: usize| {
            let yielding = (give > 0.0).then(|| (n + row, give / self.inertias[row]));
            (row, self.saddle.row(row).iter().copied().chain(yielding).collect::<Terms>())
        };
        let (mut equations, mut is_negative): (Vec<_>, _) =
            (self.held.iter().map(|&row| still(row)).collect(), vec![false; self.saddle.rows()]);
        for (law, &choice) in self.laws.iter().zip(&trial.choices) {
            match *law {
                Law::Contact { row, .. } if choice == Choice::Held => equations.push(still(row)),
                Law::Signed { row } => is_negative[row] = choice == Choice::Backward,
                _ => {}
            }
        }
        for (k, law) in self.laws.iter().enumerate().filter(|law| trial.choices[law.0] != Choice::Free) {
            let Law::Friction(friction) = law else { continue };
            if trial.choices[k] == Choice::Held {
                equations.extend(friction.rows.clone().map(still));
                continue;
            }
            let (first, [x, y], used) = (friction.rows.start, self.direction(k, trial), 1.0 - friction.reserve);
            let factor = |&(row, factors): &(usize, [f64; 2])| (n + row, used * factors[usize::from(is_negative[row])]);
            let along = friction.rows.clone().zip([x, y]).map(|(row, part)| (n + row, part));
            equations.push((first, along.chain(friction.bound.factors.iter().map(factor)).collect()));
            right[n + first] = -used * friction.bound.constant;
            if friction.rows.len() == 2 {
                // Across the slip there is no force. While its direction is sought, a mixture of that and no motion.
                let grip = if friction.direction.is_some() { 0.0 } else { trial.slides[k].grip };
                let (weight, mut across) = (grip * self.inertia(friction), Terms::new());
                for (row, part) in friction.rows.clone().zip([-y, x]) {
                    across.extend(times(&still(row).1, part * weight).chain([(n + row, part * (1.0 - grip))]));
                }
                right[n + first + 1] =
                    weight * (x * self.saddle.right[n + first + 1] - y * self.saddle.right[n + first]);
                equations.push((first + 1, across));
            }
        }
        (equations, right)
    }

    /// Redundant rows are given a little, so that they share their force. Where they contradict each other, it grows so
    /// large that its signs tell which must let go.
    fn linear_solution(&self, trial: &Trial) -> Result<DVector<f64>, Unsolvable> {
        let (n, (exact, right)) = (self.saddle.n, self.equations(trial, 0.0));
        let solver: Solver = match self.saddle.solver_with(&exact, 100.0 * SINGULAR) {
            Ok(solver) => return Ok(solver.solve(&right)),
            Err(Unsolvable::Singular(_)) => self.saddle.solver_with(&self.equations(trial, HALF_DIGITS).0, SINGULAR)?,
            Err(cause) => return Err(cause),
        };
        let mut values = solver.solve(&right);
        for _ in 0..3 {
            let mut rest = DVector::zeros(right.len());
            exact.iter().for_each(|(row, terms)| rest[n + row] = right[n + row] - dot(terms, values.as_slice()));
            values += solver.solve(&rest);
        }
        Ok(values)
    }

    pub(super) fn attempt(&self, mut trial: Trial) -> Result<Solution, Unsolvable> {
        let n = self.saddle.n;
        let applied =
            self.saddle.right.iter().zip(self.units).map(|(force, unit)| (force * unit).abs()).fold(0.0, f64::max);
        for round in 0.. {
            let values = self.linear_solution(&trial)?;
            let force =
                values.iter().skip(n).zip(&self.levers).map(|(x, lever)| (x * lever).abs()).fold(applied, f64::max);
            // Forces that balance leave no motion, but they leave their rounding.
            let balanced = if self.heaviest > 0.0 { 1e-3 * force / self.heaviest } else { 0.0 };
            let motion =
                values.iter().zip(self.units).map(|(x, unit)| (x / unit).powi(2)).sum::<f64>().sqrt() + balanced;
            let solution = Solution { trial, values, force, motion };
            let turning: Vec<Misfit> = (0..self.laws.len()).filter_map(|law| self.turn(law, &solution)).collect();
            if turning.iter().all(|misfit| misfit.slide.grip >= 1.0) || round == 30 {
                return Ok(solution);
            }
            trial = solution.trial.with(&turning);
        }
        unreachable!("the last round returns")
    }

    pub fn inertia(&self, friction: &Friction) -> f64 {
        friction.rows.clone().map(|row| self.inertias[row]).fold(f64::INFINITY, f64::min)
    }

    pub fn multipliers<'s>(&self, solution: &'s Solution) -> &'s [f64] {
        &solution.values.as_slice()[self.saddle.n..]
    }

    pub fn motion(&self, row: usize, solution: &Solution) -> f64 {
        dot(self.saddle.row(row), solution.values.as_slice()) - self.saddle.right[self.saddle.n + row]
    }

    /// A motion up to this is none.
    pub fn slack(&self, row: usize, solution: &Solution) -> f64 {
        let own = self.levers[row] * solution.motion + self.saddle.right[self.saddle.n + row].abs();
        100.0 * MET * own + self.rounding[row]
    }

    pub fn is_still(&self, rows: Range<usize>, solution: &Solution) -> bool {
        // In a plane, a force is found only as exactly as its direction.
        let leeway = if rows.len() == 2 { 1e3 * self.leeway(rows.clone(), solution) } else { 0.0 };
        rows.into_iter()
            .all(|row| self.motion(row, solution).abs() <= self.slack(row, solution) + leeway / self.inertias[row])
    }

    /// A force up to this is none.
    pub fn leeway(&self, rows: Range<usize>, solution: &Solution) -> f64 {
        let lever = rows.map(|row| self.levers[row]).fold(0.0, f64::max);
        if lever > 0.0 { MET * solution.force / lever } else { 0.0 }
    }

    /// The bound in use, and the slide that the solution calls for.
    fn slide(&self, friction: &Friction, solution: &Solution) -> (f64, Slide) {
        let (forces, inertia) = (self.multipliers(solution), self.inertia(friction));
        let bound = (1.0 - friction.reserve) * friction.bound.at(forces);
        let stopping = pair(friction.rows.clone(), |row| inertia * self.motion(row, solution) - forces[row]);
        let grip = if length(stopping) > bound { bound.max(0.0) / length(stopping) } else { 1.0 };
        (bound, Slide { direction: unit(stopping), grip: grip.clamp(0.0, 1.0) })
    }

    /// The next step of Newton's method, for a slip in a plane whose force is not yet against it.
    fn turn(&self, law: usize, solution: &Solution) -> Option<Misfit> {
        let Law::Friction(friction @ Friction { direction: None, rows, .. }) = &self.laws[law] else { return None };
        (rows.len() == 2 && solution.trial.choices[law] == Choice::Forward).then_some(())?;
        let ((bound, slide), forces) = (self.slide(friction, solution), self.multipliers(solution));
        let miss = pair(rows.clone(), |row| forces[row] + bound * slide.direction[row - rows.start]);
        let is_off = bound > 0.0 && length(miss) > 100.0 * self.leeway(rows.clone(), solution);
        is_off.then_some(Misfit { law, choice: Choice::Forward, slide })
    }

    pub(super) fn misfits(&self, solution: &Solution) -> Vec<Misfit> {
        let forces = self.multipliers(solution);
        let misfit = |(k, law): (usize, &Law)| {
            let (choice, mut slide) = (solution.trial.choices[k], UNTRIED);
            let (choice, is_wrong) = match *law {
                Law::Contact { row, .. } if choice == Choice::Held => {
                    let pulls = forces[row] < -self.leeway(row..row + 1, solution);
                    (Choice::Free, pulls)
                }
                Law::Contact { row, .. } => (Choice::Held, self.motion(row, solution) < -self.slack(row, solution)),
                Law::Signed { row } => {
                    let (sign, other) =
                        if choice == Choice::Forward { (1.0, Choice::Backward) } else { (-1.0, Choice::Forward) };
                    (other, sign * forces[row] < -self.leeway(row..row + 1, solution))
                }
                Law::Friction(Friction { direction: Some(_), .. }) => return None,
                Law::Friction(_) if choice == Choice::Free => return None,
                Law::Friction(ref friction) => {
                    let (rows, bound) = (friction.rows.clone(), self.slide(friction, solution));
                    let leeway = self.leeway(rows.clone(), solution);
                    slide = bound.1;
                    if choice == Choice::Held {
                        let most = bound.0.max(0.0) + if friction.is_strained { -4.0 * leeway } else { leeway };
                        let gives = length(pair(rows.clone(), |row| forces[row])) > most
                            || !self.is_still(rows.clone(), solution);
                        (
                            if slide.direction[0] < 0.0 && rows.len() == 1 {
                                Choice::Backward
                            } else {
                                Choice::Forward
                            },
                            gives,
                        )
                    } else {
                        let [x, y] = self.direction(k, &solution.trial);
                        let [u, v] = pair(rows.clone(), |row| self.motion(row, solution));
                        let slack =
                            length(pair(rows, |row| self.slack(row, solution))) + 8.0 * leeway / self.inertia(friction);
                        (Choice::Held, x * u + y * v < -slack || self.turn(k, solution).is_some())
                    }
                }
            };
            is_wrong.then_some(Misfit { law: k, choice, slide })
        };
        let found: Vec<Misfit> = self.laws.iter().enumerate().filter_map(misfit).collect();
        // Contacts that only push, and still cannot all be met, are wedged.
        let is_unmet = |(law, own): (usize, &Law)| match *own {
            Law::Contact { row, .. } if self.motion(row, solution) < -self.slack(row, solution) => {
                Some(Misfit { law, choice: Choice::Free, slide: UNTRIED })
            }
            _ => None,
        };
        if found.is_empty() { self.laws.iter().enumerate().filter_map(is_unmet).collect() } else { found }
    }
}
