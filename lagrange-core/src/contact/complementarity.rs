//! The one problem behind holding, releasing, striking, sticking and slipping: rows with a law each, which leaves a few
//! choices. Each set of choices is a linear system, whose solution says which of them to change.
//!
//! All misfits are changed at once while that helps (Júdice and Pires), and else the first (Murty). Without friction that
//! always ends. With it, the search may come round, and then goes back to a change that it has not tried.

use super::laws::{Choice, Law, Problem, Solution, Trial};
use crate::linear::Unsolvable;
use lagrange_tape::Random;
use std::collections::HashSet;

/// Changes of all misfits at once that may follow each other without making them fewer.
const GRACE: usize = 3;
/// Single changes that are kept to come back to, for each trial.
const ALTERNATIVES: usize = 8;

pub enum Failure {
    /// No choice gave a linear system that could be solved.
    Unsolvable(Unsolvable),
    /// With the laws that the nearest trial broke.
    NoSolution(Vec<usize>),
}

impl Problem<'_> {
    pub fn solve(&self) -> Result<Solution, Failure> {
        let (mut waiting, mut seen, mut random) = (vec![self.first_trial()], HashSet::new(), Random::new(7));
        let (mut nearest, mut unsolvable, mut grace) = (None::<Vec<usize>>, None, GRACE);
        for _ in 0..400 + 40 * self.laws.len() {
            let trial = self.canonical(waiting.pop().unwrap_or_else(|| self.any_trial(&mut random)));
            if !seen.insert(trial.choices.clone()) {
                continue;
            }
            let solution = match self.attempt(trial) {
                Ok(solution) => solution,
                Err(Unsolvable::NotFinite) => return Err(Failure::Unsolvable(Unsolvable::NotFinite)),
                Err(cause) => {
                    unsolvable.get_or_insert(cause);
                    continue;
                }
            };
            let misfits = self.misfits(&solution);
            if misfits.is_empty() {
                return Ok(solution);
            }
            waiting.extend(misfits.iter().take(ALTERNATIVES).rev().map(|&misfit| solution.trial.with(&[misfit])));
            if nearest.as_ref().is_none_or(|nearest| misfits.len() < nearest.len()) {
                (nearest, grace) = (Some(misfits.iter().map(|misfit| misfit.law).collect()), GRACE + 1);
            }
            grace = grace.saturating_sub(1);
            waiting.extend((grace > 0 && misfits.len() > 1).then(|| solution.trial.with(&misfits)));
        }
        Err(match (nearest, unsolvable) {
            (None, Some(cause)) => Failure::Unsolvable(cause),
            (nearest, _) => Failure::NoSolution(nearest.unwrap_or_default()),
        })
    }

    /// A contact that could either lift off or press on is to lift off, so that is tried first.
    fn first_trial(&self) -> Trial {
        self.trial(|law| match law {
            Law::Contact { is_coupled: true, .. } => Choice::Free,
            Law::Signed { .. } => Choice::Forward,
            _ => Choice::Held,
        })
    }

    /// For a search that has run out of changes.
    fn any_trial(&self, random: &mut Random) -> Trial {
        let mut trial = self.trial(|law| {
            *random.choose(match law {
                Law::Contact { .. } => &[Choice::Held, Choice::Free],
                Law::Signed { .. } => &[Choice::Forward, Choice::Backward],
                Law::Friction(_) => &[Choice::Held, Choice::Forward, Choice::Backward],
            })
        });
        for slide in &mut trial.slides {
            slide.direction = random.between(0.0, std::f64::consts::TAU).sin_cos().into();
        }
        trial
    }
}
