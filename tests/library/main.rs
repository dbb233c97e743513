//! The library, through its documented names.

mod boundaries;
mod building;
mod coincidences;
mod common;
mod contacts;
mod cost;
mod deep_formulas;
mod documents;
mod editing;
mod ensembles;
mod equilibria;
#[cfg(feature = "fit")]
mod fitting;
mod founding;
mod friction;
mod from_nothing;
mod hamiltonians;
mod hidden_features;
mod hyperbolic;
mod independence;
mod layers;
mod loading;
mod macro_claims;
mod macro_messages;
mod macro_states;
mod results;
mod robots;
mod rough_bodies;
mod runs;
mod starts;
mod steering;
mod stiff;
mod studies;
mod units;
