//! Finds verdicts.
//!
//! The `judge` goes through the claims, each in its `form`. A claim's premises fall into `cases`. Each is a `region`, in
//! which `newton`'s method turns seeded `draws` of natural `sizes` into a `sample` of points, with `round` values where it
//! can. A link's `trial` has a `survey` compare the sides there and at `probes` of its own parts, as far as they
//! are in `reach`, and asks for a `proof`. `near` compares them about a `centre`, and `motion` takes the verdict of a run.
//! `plain` simplifies a counterexample, `refute` words it, and `sieve` serves the search for slips.
//!
//! An inequality is proved by `signs`, or else its least `margin` is sought by `descent`. A `solution` comes to plain links.
//! A `small` motion and `frequencies` are read off the `expansion` about a state, the latter by its `polynomial`.

mod cases;
mod centre;
mod descent;
mod draws;
mod expansion;
mod form;
mod frequencies;
mod judge;
mod margin;
mod motion;
mod near;
mod newton;
mod plain;
mod polynomial;
mod probes;
mod proof;
mod reach;
mod refute;
mod region;
mod round;
mod sample;
mod sieve;
mod signs;
mod sizes;
mod small;
mod solution;
mod survey;
mod trial;

pub use judge::Judge;
pub use sieve::{Sieve, SizedPoint, ordinary_point};
