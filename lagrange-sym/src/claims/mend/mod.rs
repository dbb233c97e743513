//! Finds the one slip that makes a line wrong, and writes the line as its author meant it.
//!
//! `slips` tries `edits` of a wrong `line` from the likeliest on, and offers the first that holds and makes `sense`, with
//! nothing `cancelling` in it. Most edits only change the `tree`, within the `vocabulary`. What is `missing` has to be
//! found: `wanted` gives the value that each part should have, and `fit` recognizes that as a product of `pieces` of
//! the model, or else the `derivation` gives it by algebra. Where a line cannot be solved for a part, there are
//! `guesses`. Values are compared beside the `sizes` of their terms, so units do not matter.
//!
//! `notes` remarks on how a wrong claim was read, and `culprit` tries edits of the model.

mod cancelling;
pub mod culprit;
mod derivation;
mod edits;
mod fit;
mod guesses;
mod line;
mod missing;
mod notes;
mod pieces;
mod sense;
mod sizes;
mod slips;
mod tree;
mod vocabulary;
mod wanted;

use super::Refutation;
use super::decide::Judge;
use crate::mechanism::{Claim, Scope};
use derivation::Derivation;
use line::Line;

/// Work is counted in parts of expressions that are built or evaluated. This is the most for one search.
const WORK_PER_SEARCH: usize = 1_500_000;
/// What a sheet starts with, and what each wrong claim adds.
const WORK_PER_SHEET: usize = 12 * WORK_PER_SEARCH;
const WORK_PER_CLAIM: usize = 30_000;
/// On one motion many edits fit by chance, so one that holds on every motion may be this much less likely.
const GENERALITY: u32 = 25;

/// Explains the wrong claims of one sheet.
pub struct Mender {
    work_left: usize,
    /// Made for the first claim that needs it.
    derivation: Option<Derivation>,
}

impl Default for Mender {
    fn default() -> Mender {
        Mender { work_left: WORK_PER_SHEET, derivation: None }
    }
}

impl Mender {
    /// Adds the slip and the note to a claim's refutation.
    pub fn explain(&mut self, judge: &mut Judge, claim: &Claim, refutation: &mut Refutation) {
        self.work_left += WORK_PER_CLAIM;
        let mut mend = self.search(judge, claim, refutation.link, u32::MAX);
        if matches!(claim.scope, Scope::Along) {
            let below = mend.as_ref().map_or(u32::MAX, |mend| mend.cost + GENERALITY);
            let general = Claim { scope: Scope::Always, ..claim.clone() };
            mend = self.search(judge, &general, refutation.link, below).or(mend);
        }
        refutation.slip = mend.map(|mend| mend.slip);
        if refutation.note.is_none() {
            refutation.note = notes::note(&mut judge.equations, claim, refutation.link, refutation.slip.is_some());
        }
    }

    fn search(&mut self, judge: &mut Judge, claim: &Claim, position: usize, below: u32) -> Option<slips::Mend> {
        let allowed = self.work_left.min(WORK_PER_SEARCH);
        let mut line = Line::new(judge, claim, position, allowed)?;
        let mend = slips::find(&mut line, &mut self.derivation, below);
        self.work_left -= allowed - line.work_left();
        mend
    }
}
