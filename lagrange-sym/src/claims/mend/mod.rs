//! Finds slips. `slips` sieves single `edits` of a wrong claim with the help of `fit`, `notes` remarks on how it was
//! read, and `culprit` sieves edits of the model.

pub mod culprit;
mod edits;
mod fit;
mod notes;
mod slips;

use super::Refutation;
use super::decide::Judge;
use crate::mechanism::{Claim, Scope};

/// Adds the slip and the note to a claim's refutation.
pub fn explain(judge: &mut Judge, claim: &Claim, refutation: &mut Refutation) {
    let position = refutation.link;
    let mut slip_in = |scope: &Scope| {
        let claim = Claim { scope: scope.clone(), ..claim.clone() };
        judge.holds(&claim, &claim.links[position]).is_none().then(|| slips::find(judge, &claim, position))?
    };
    // On one motion many edits fit by chance, so one that holds on every motion comes first.
    let general = if matches!(claim.scope, Scope::Along) { slip_in(&Scope::Always) } else { None };
    refutation.slip = general.or_else(|| slip_in(&claim.scope));
    // A slip in the calculus is a likelier story than a line that says nothing.
    if matches!(claim.scope, Scope::Always) && refutation.slip.as_ref().is_some_and(|slip| slip.fix.ends_with(" = 0")) {
        let identity = slip_in(&Scope::Identically).filter(|slip| !slip.fix.ends_with(" = 0"));
        refutation.slip = identity.or(refutation.slip.take());
    }
    refutation.note = notes::note(&judge.equations, claim, position, refutation.slip.is_some());
}
