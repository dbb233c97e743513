//! Finds the one slip that makes a line wrong, and writes the line as its author meant it.
//!
//! `slips` tries `edits` of a wrong `line` from the likeliest on, and offers the first that holds and makes `sense`, with
//! nothing `cancelling` in it. Most edits only change the `tree`, within the `vocabulary`. What is `missing` has to be
//! found: `wanted` gives the value that each part should have, and `fit` recognizes that as a product of `pieces` of
//! the model, or else the `derivation` gives it by algebra. Where a line cannot be solved for a part, there are
//! `guesses`. Values are compared beside the `sizes` of their terms, so units do not matter. A mend of a claim about
//! one motion needs a `witness` too.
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
mod witness;

use super::decide::Judge;
use super::{Integrator, Refutation};
use crate::mechanism::{Claim, Scope};
use derivation::Derivation;
use line::Line;
use sizes::Sample;
use witness::{SecondRun, Witness};

/// Work is counted in parts of expressions that are built or evaluated. This is the most for one search.
const WORK_PER_SEARCH: usize = 1_500_000;
/// What a sheet starts with, and what each wrong claim adds.
const WORK_PER_SHEET: usize = 12 * WORK_PER_SEARCH;
const WORK_PER_CLAIM: usize = 30_000;
/// On one motion many edits fit by chance, so one that holds on every motion may be this much less likely.
const GENERALITY: u32 = 25;

/// Explains the wrong claims of one sheet.
pub struct Mender<'a> {
    integrator: Option<Integrator<'a>>,
    work_left: usize,
    /// These are made for the first claim that needs them.
    derivation: Option<Derivation>,
    second_run: Option<SecondRun>,
}

impl<'a> Mender<'a> {
    pub fn new(integrator: Option<Integrator<'a>>) -> Mender<'a> {
        Mender { integrator, work_left: WORK_PER_SHEET, derivation: None, second_run: None }
    }

    /// Adds the slip and the note to a claim's refutation. `earlier` are the claims before it.
    pub fn explain(&mut self, judge: &mut Judge, claim: &Claim, earlier: &[Claim], refutation: &mut Refutation) {
        self.work_left += WORK_PER_CLAIM;
        let link = &claim.links[refutation.link];
        // A rounded number is only ever meant for these values.
        let is_tried_twice = claim.scope.is_one_motion() && link.rounding.is_none();
        let second = is_tried_twice.then(|| Witness::Second(self.second_motion(judge, claim, earlier)));
        let mut mend = self.search(judge, claim, refutation.link, second, u32::MAX);
        if is_tried_twice && matches!(claim.scope, Scope::Along) {
            let below = mend.as_ref().map_or(u32::MAX, |mend| mend.cost + GENERALITY);
            let own = Witness::Own(Sample::new(judge, claim, link));
            let general = Claim { scope: Scope::Always, ..claim.clone() };
            mend = self.search(judge, &general, refutation.link, Some(own), below).or(mend);
        }
        refutation.slip = mend.map(|mend| mend.slip);
        if refutation.note.is_none() {
            refutation.note = notes::note(&mut judge.equations, claim, refutation.link, refutation.slip.is_some());
        }
    }

    fn second_motion(&mut self, judge: &Judge, claim: &Claim, earlier: &[Claim]) -> Option<Sample> {
        let integrate = self.integrator?;
        let run = self.second_run.get_or_insert_with(|| SecondRun::new(&judge.equations, integrate));
        run.motion(claim, earlier.iter().filter(|claim| claim.scope.is_one_motion()).count())
    }

    fn search(
        &mut self,
        judge: &mut Judge,
        claim: &Claim,
        position: usize,
        witness: Option<Witness>,
        below: u32,
    ) -> Option<slips::Mend> {
        let allowed = self.work_left.min(WORK_PER_SEARCH);
        let mut line = Line::new(judge, claim, position, allowed)?;
        let mend = slips::find(&mut line, &mut self.derivation, witness, below);
        self.work_left -= allowed - line.work_left();
        mend
    }
}
