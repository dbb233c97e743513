//! From a system of a document to a finding for each of its lines.
//!
//! `sifting` takes out what cannot be resolved, so that it spoils nothing else. `findings` gives the verdicts back to the
//! lines, and withholds a `wrong` where the line may be meant in another way than it is read. `marking` goes on to a
//! sheet's marks, for which it needs the `answers` among its lines.

mod answers;
mod findings;
mod marking;
mod sifting;

pub use findings::{Finding, Found};
pub use marking::{MarkedLine, mark, questions};

use crate::documents::{Base, Drafter, Gap, Line, System};
use crate::resolving::Reading;
use crate::{Equations, Settings, Sources};

/// The model that a document is checked against.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub reading: &'a Reading,
    pub settings: &'a Settings,
    /// Whether statements that would change it are passed over.
    pub is_fixed: bool,
}

pub struct Review {
    /// With the claims of the lines that could be read, and no others.
    pub equations: Option<Equations>,
    lines: Vec<Line>,
    gap: Option<Gap>,
}

impl Review {
    pub fn new(system: &System, given: Option<Given>, sources: &mut Sources) -> Review {
        let nothing = (Reading::default(), Settings::default());
        let (reading, settings) = given.map_or((&nothing.0, &nothing.1), |given| (given.reading, given.settings));
        let base = given.map(|given| Base { syntax: &given.reading.syntax, is_fixed: given.is_fixed });
        let draft = sifting::sifted(&Drafter::new(system, sources, base), reading, sources);
        let (mut lines, gap) = (draft.lines, draft.gap);
        let equations = Equations::resolve(draft.syntax, settings, sources).map(|mut equations| {
            let own: rustc_hash::FxHashSet<_> = lines.iter().flat_map(|line| &line.statements).collect();
            equations.mechanism.claims.retain(|claim| own.contains(&claim.span));
            equations
        });
        if let Err(error) = &equations {
            lines.iter_mut().filter(|line| line.error.is_none()).for_each(|line| line.error = Some(error.clone()));
        }
        Review { equations: equations.ok(), lines, gap }
    }
}
