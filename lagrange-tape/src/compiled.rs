//! A model as the integrators see it.

use crate::{Description, Tape};
use nanoserde::{DeBin, SerBin};
use std::sync::{Arc, OnceLock};

/// What a tape computes. A *size* is the largest term of the value before it, and so the scale of its rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// The frame's unknowns. With constraints, the smallest pivot relative to its diagonal entry follows.
    Accelerations,
    /// The first-order states' rates, from the frame's accelerations and multipliers.
    Rates,
    /// The smallest pivot of the mass matrix, relative to its diagonal entry.
    Pivot,
    /// Lagrange's equations, then each row's second derivative. Linear in the accelerations and multipliers.
    Residual,
    /// Each row's gap, then their sizes, their rates, and the rates' sizes. A nonholonomic row's gap is 0.
    Constraints,
    /// Newton's step of the coordinates and velocities onto the held rows, the smallest relative pivot, the largest held gap, and the smallest pivot.
    Projection,
    /// The function of each event, kink and one-sided row, three for each friction, and one for each signed row.
    Guards,
    /// For each kink, what is 0 while the motion slides along it: its function, or for one of the positions its rate.
    Slides,
    /// Each stair's argument.
    Stairs,
    /// For each listed event, 1 where its condition holds, and else 0.
    Conditions,
    /// The values that the events set.
    Actions,
    /// The expression of each form of a measure, then for each 1 where its condition holds, and else 0.
    Forms,
    /// Each measure, from the values of the forms, which follow the frame.
    Measures,
    /// Each row's coefficient of restitution.
    Restitution,
    /// Each friction's bound, and that for holding.
    Friction,
    Outputs,
    Energy,
    /// The energy without its terms that do not depend on the state, then the part of it that is due to the velocities.
    Balance,
    /// The rate at which the first of those changes by work.
    Power,
    /// The momenta, then their rates without the constraints' forces.
    Momenta,
    /// Each parameter by the others, where its default follows those, and then each input's default.
    Defaults,
    /// Each start item's value, then their sizes.
    Start,
    /// For the claims about a motion: both sides of each component and their largest term, and then the parts
    /// near whose zeros a side may do something narrow.
    Claims,
    /// The points and lengths of the drawings.
    Scene,
    /// What the model assumes to be positive.
    Assumptions,
}

impl Quantity {
    pub const ALL: [Quantity; 25] = {
        use Quantity::*;
        [
            Accelerations,
            Rates,
            Pivot,
            Residual,
            Constraints,
            Projection,
            Guards,
            Slides,
            Stairs,
            Conditions,
            Actions,
            Forms,
            Measures,
            Restitution,
            Friction,
            Outputs,
            Energy,
            Balance,
            Power,
            Momenta,
            Defaults,
            Start,
            Claims,
            Scene,
            Assumptions,
        ]
    };
}

/// Builds the costly parts of a model when they are first needed.
pub trait Source: Send + Sync {
    fn tape(&self, quantity: Quantity) -> Tape;
    /// The equations of motion, one to a line, as plain text and as LaTeX.
    fn equations(&self) -> [String; 2];
}

pub struct Compiled {
    pub description: Description,
    source: Box<dyn Source>,
    tapes: [OnceLock<Arc<Tape>>; Quantity::ALL.len()],
}

#[derive(SerBin, DeBin)]
struct Stored {
    tapes: Vec<Tape>,
    text: String,
    latex: String,
}

impl Source for Stored {
    fn tape(&self, quantity: Quantity) -> Tape {
        self.tapes[quantity as usize].clone()
    }

    fn equations(&self) -> [String; 2] {
        [self.text.clone(), self.latex.clone()]
    }
}

impl Compiled {
    pub fn new(description: Description, source: Box<dyn Source>) -> Self {
        Compiled { description, source, tapes: Default::default() }
    }

    pub fn tape(&self, quantity: Quantity) -> &Arc<Tape> {
        self.tapes[quantity as usize].get_or_init(|| Arc::new(self.source.tape(quantity)))
    }

    pub fn equations(&self) -> [String; 2] {
        self.source.equations()
    }

    /// Everything, as the macro embeds it. The format is private to one version of the crates.
    pub fn to_bytes(&self) -> Vec<u8> {
        let tapes = Quantity::ALL.map(|quantity| Tape::clone(self.tape(quantity))).into();
        let [text, latex] = self.equations();
        let stored = Stored { tapes, text, latex };
        (self.description.clone(), stored).serialize_bin()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let (description, stored): (Description, Stored) =
            DeBin::deserialize_bin(bytes).expect("the macro and the library are of one version");
        Compiled::new(description, Box::new(stored))
    }
}
