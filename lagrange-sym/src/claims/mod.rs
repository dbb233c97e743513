//! Verdicts on claims.
//!
//! `decide` finds each `verdict` from the claim's `premises`, and `mend` the slip behind a wrong one. A point counts, for
//! or against a claim, only once `certify` has checked it, which imports nothing of how it was found.

mod certify;
mod decide;
mod mend;
mod premises;
mod verdict;

pub use decide::ordinary_point;
pub use verdict::{Culprit, Needs, Outcome, Refutation, Slip};

use crate::mechanism::{Link, Mechanism};
use crate::{Equations, Span};
use decide::Judge;
use lagrange_tape::Evidence;
use std::convert::Infallible;

/// Integrates a model, for what its claims `along motion` and `at` an event come to, in their order.
pub type Integrator<'a> = &'a dyn Fn(&Equations) -> Vec<Evidence>;

pub struct Report {
    /// One for each claim. Without an integrator, one about a motion has none.
    pub outcomes: Vec<Option<Outcome>>,
    pub culprit: Option<Culprit>,
}

impl Report {
    /// The place and the message for the first claim that is not confirmed.
    pub fn first_problem(&self, mechanism: &Mechanism) -> Option<(Span, String)> {
        let wrong = self.outcomes.iter().filter(|outcome| matches!(outcome, Some(Outcome::Wrong(_)))).count();
        if let Some(Culprit { slip, mends }) = self.culprit.as_ref().filter(|culprit| culprit.mends.len() == wrong) {
            return Some((
                slip.span,
                format!(
                    "{} claims are wrong, and the slip may be in the model: {}\nwith this they hold: {}",
                    mends.len(),
                    slip.hint,
                    slip.fix
                ),
            ));
        }
        self.outcomes.iter().zip(&mechanism.claims).find_map(|(outcome, claim)| match outcome.as_ref()? {
            Outcome::Undecided(reason) => Some((claim.chain.span, format!("this claim is undecided: {reason}"))),
            Outcome::Wrong(refutation) => {
                let (span, slip) = refutation.slip.as_ref().map_or((refutation.span, String::new()), |slip| {
                    (slip.span, format!("{}\nthis holds: {}\n", slip.hint, slip.fix))
                });
                let note = refutation.note.as_ref().map_or(String::new(), |note| format!("\nnote: {note}"));
                Some((span, format!("this claim is wrong: {slip}{}{note}", refutation.example())))
            }
            _ => None,
        })
    }
}

pub fn check(equations: &Equations, integrator: Option<Integrator>) -> Report {
    let Ok(report) = check_with(equations, integrator, |_| Ok::<(), Infallible>(()));
    report
}

/// Tells `progress` the share of the claims that is done. An error of it ends the work.
pub fn check_with<E>(
    equations: &Equations,
    integrator: Option<Integrator>,
    mut progress: impl FnMut(f64) -> Result<(), E>,
) -> Result<Report, E> {
    let mut outcomes = Vec::new();
    for outcome in judged(equations, integrator, true) {
        outcomes.push(outcome);
        progress(outcomes.len() as f64 / equations.mechanism.claims.len() as f64)?;
    }
    Ok(Report { culprit: mend::culprit::find(equations, &outcomes, integrator), outcomes })
}

/// With `explain`, also looks for the slip in each wrong claim.
pub fn outcomes(equations: &Equations, integrator: Option<Integrator>, explain: bool) -> Vec<Option<Outcome>> {
    judged(equations, integrator, explain).collect()
}

/// Judges each claim when it is asked for.
fn judged<'a>(
    equations: &'a Equations,
    integrator: Option<Integrator<'a>>,
    explain: bool,
) -> impl Iterator<Item = Option<Outcome>> {
    let claims = &equations.mechanism.claims;
    let integrator = integrator.filter(|_| claims.iter().any(|claim| claim.scope.is_one_motion()));
    let mut evidence = integrator.map(|integrate| integrate(equations)).unwrap_or_default().into_iter();
    let mut judge = None;
    let mut mender = mend::Mender::new(integrator);
    claims.iter().enumerate().map(move |(position, claim)| {
        let judge = judge.get_or_insert_with(|| Judge::new(equations.clone()));
        let mut outcome =
            if claim.scope.is_one_motion() { judge.on_motion(claim, evidence.next()?) } else { judge.claim(claim) };
        if let (Outcome::Wrong(refutation), true) = (&mut outcome, explain)
            && claim.links.get(refutation.link).is_some_and(Link::is_plain)
        {
            mender.explain(judge, claim, &claims[..position], refutation);
        }
        Some(outcome)
    })
}
