//! A model's equations, frozen. Nodes are ordered by when they were made, so whatever makes new ones does so on a copy,
//! and no result depends on what was asked for before it.

use super::quantities::Compiler;
use crate::printing::{Detail, Notation, Worked};
use crate::{Equations, Sources};
use lagrange_tape::{Compiled, Description, Quantity, Source, Tape};
use std::sync::{Arc, OnceLock};

/// What a [`Compiled`] model draws on. It never changes, and its clones share everything.
#[derive(Clone)]
pub struct SharedCompiler(Arc<Frozen>);

struct Frozen {
    sources: Sources,
    /// With friction, the equations as they were derived. Else they are those of `derived`.
    slipping: Option<Equations>,
    derived: Compiler,
    /// A copy of `derived` in which the accelerations were solved for, and nothing else was done.
    solved: OnceLock<Compiler>,
}

impl SharedCompiler {
    pub fn new(equations: Equations, mut sources: Sources) -> SharedCompiler {
        if sources.files.is_empty() {
            // The spans of a mechanism that was built without text point here.
            sources.add("the mechanism", "", None);
        }
        let for_runs = (!equations.mechanism.frictions.is_empty())
            .then(|| equations.for_runs().expect("`Equations::new` has derived these too"));
        let (derived, slipping) = match for_runs {
            Some(for_runs) => (for_runs, Some(equations)),
            None => (equations, None),
        };
        SharedCompiler(Arc::new(Frozen { sources, slipping, derived: Compiler::new(derived), solved: OnceLock::new() }))
    }

    /// The equations. New expressions are made on a [copy](Equations::working_copy).
    pub fn equations(&self) -> &Equations {
        self.0.slipping.as_ref().unwrap_or(&self.0.derived.equations)
    }

    /// The texts that the equations' spans point into.
    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    /// The model for the numerics, which builds each tape when it is first needed.
    pub fn compiled(&self) -> Compiled {
        Compiled::new(self.description(), Box::new(self.clone()))
    }

    pub(crate) fn description(&self) -> Description {
        self.0.derived.description(self.sources())
    }

    /// The derivation, for a reader.
    pub fn worked(&self, detail: Detail) -> Worked {
        self.equations().working_copy().worked(detail)
    }

    /// How many operations one evaluation of the accelerations takes. Arbitrary functions cannot be evaluated.
    pub fn operations(&self) -> Option<usize> {
        self.can_run().then(|| self.solved().accelerations().body.operations())
    }

    fn can_run(&self) -> bool {
        let mechanism = &self.equations().mechanism;
        mechanism.functions.is_empty() && mechanism.kind_of_momenta().obstacle().is_none()
    }

    /// The same model with each friction as the force that it is while it slips.
    #[cfg(feature = "codegen")]
    pub(crate) fn as_slipping(&self) -> crate::Result<SharedCompiler> {
        let Some(mut equations) = self.0.slipping.as_ref().map(Equations::working_copy) else {
            return Ok(self.clone());
        };
        let coordinates = equations.coordinates(0);
        let forces = equations.mechanism.with_friction(vec![crate::algebra::Id::ZERO; coordinates.len()]);
        equations.mechanism.forces.extend(coordinates.into_iter().zip(forces));
        equations.mechanism.frictions.clear();
        Ok(SharedCompiler::new(Equations::derive(equations.mechanism)?, self.sources().clone()))
    }

    pub(crate) fn solved(&self) -> &Compiler {
        self.0.solved.get_or_init(|| self.0.derived.working_copy().solve())
    }
}

impl Source for SharedCompiler {
    fn tape(&self, quantity: Quantity) -> Tape {
        match quantity {
            _ if !self.can_run() => Tape::default(),
            Quantity::Accelerations => self.solved().accelerations().clone(),
            Quantity::Pivot => self.solved().working_copy().tape(quantity),
            _ => self.0.derived.working_copy().tape(quantity),
        }
    }

    fn equations(&self) -> [String; 2] {
        let sheet = self.worked(Detail::Equations);
        [Notation::Plain, Notation::Latex].map(|notation| sheet.bare(notation))
    }
}
