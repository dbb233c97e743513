//! What each part of a mechanism may depend on.

use crate::algebra::{Graph, Id, Uses};

/// The place that an expression takes in a mechanism.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Energy,
    Dissipation,
    Point,
    Force,
    FrictionBound,
    Slip,
    Constraint,
    Restitution,
    Rate,
    Input,
    Start,
    Event,
    Action,
    Measured,
    Output,
    Drawing,
    ClaimAboutMotion,
}

/// The first that applies is the one that is named.
const KINDS: [(Uses, &str); 8] = [
    (Uses::RATE, "the rate of a first-order state"),
    (Uses::FORCE, "an acceleration or a multiplier"),
    (Uses::HIGHER, "the rate of an input, an acceleration or a multiplier"),
    (Uses::INPUT, "an input, whose rate would be needed"),
    (Uses::VELOCITY, "a velocity"),
    (Uses::POSITION, "a coordinate"),
    (Uses::FIRST_ORDER, "a first-order state"),
    (Uses::TIME, "the time"),
];

impl Role {
    fn rule(self) -> (&'static str, Uses) {
        let beyond_a_run = Uses::HIGHER | Uses::RATE;
        match self {
            Role::Energy => ("an energy", Uses::UNSOLVED),
            Role::Dissipation => ("the dissipation", Uses::UNSOLVED),
            Role::Point => ("the point of a force", Uses::UNSOLVED | Uses::VELOCITY),
            Role::Force => ("a force", Uses::UNSOLVED),
            Role::FrictionBound => ("a friction's bound", Uses::UNSOLVED),
            Role::Slip => ("a slip", Uses::UNSOLVED | Uses::INPUT | Uses::FIRST_ORDER),
            Role::Constraint => ("a constraint", Uses::UNSOLVED | Uses::INPUT),
            Role::Restitution => ("a restitution", Uses::VARYING),
            Role::Rate => ("a rate", beyond_a_run),
            Role::Input => ("an input", Uses::UNSOLVED),
            Role::Start => ("a start", beyond_a_run),
            Role::Event => ("an event", beyond_a_run),
            Role::Action => ("what an event sets", beyond_a_run),
            Role::Measured => ("a measure", beyond_a_run),
            Role::Output => ("an output", beyond_a_run),
            Role::Drawing => ("a drawing", beyond_a_run),
            Role::ClaimAboutMotion => ("a claim about a motion", Uses::HIGHER),
        }
    }

    /// Why the expression cannot take this place, if it cannot.
    pub(super) fn objection(self, graph: &Graph, id: Id) -> Option<String> {
        let (what, forbidden) = self.rule();
        let (_, kind) = KINDS.iter().find(|(kind, _)| (*kind | forbidden) == forbidden && graph.uses(id, *kind))?;
        let takes_multipliers = matches!(self, Role::Force | Role::FrictionBound);
        let kind = if takes_multipliers && *kind == KINDS[1].1 {
            "an acceleration, or the rate of a multiplier"
        } else {
            kind
        };
        Some(format!("{what} cannot depend on {kind}"))
    }
}
