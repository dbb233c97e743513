//! A motion as a looping GIF.

use crate::movie::{FRAMES_PER_SECOND, gif};
use crate::raster::missing_letters;
use crate::scene::{Forces, Scene, Timing, playing_time};
use crate::trace::{samples, span, states};
use lagrangian::{Error, Integration, Model, Motion, System};
use std::ops::RangeInclusive;

const SHORTEST: f64 = 0.1;
const LONGEST: f64 = 120.0;
/// The share of the progress that each run stands for. The painting has the rest.
const RUN_SHARE: f64 = 0.25;

/// A looping GIF of a model's scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Animation {
    /// The file's bytes.
    pub gif: Vec<u8>,
    /// How many frames it has. A second has 25.
    pub frames: usize,
    /// For a model without a scene, says what is shown instead, and how to add one.
    pub note: Option<&'static str>,
    /// Why the motion may not be what was asked for.
    pub warnings: Vec<String>,
    /// Why the motion is incomplete, if it is.
    pub failure: Option<Error>,
}

/// Integrates the model and paints its scene. The GIF plays for `seconds`, or else for as long as the motion takes, but
/// from 3 to 20 seconds.
pub fn animate(
    model: &Model,
    integration: &Integration,
    seconds: Option<f64>,
    mut progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<Animation, Error> {
    check(seconds)?;
    let simulation = integration.simulation(model);
    let start = model.start_time();
    // The frames' times depend on the end, so a first run finds that.
    let mut interruption = None;
    let outcome = simulation.clone().end_only().measure_drift().stops_only().run()?.follow(integration.until, |run| {
        let share = (run.time() - start) / (integration.until - start);
        progress(RUN_SHARE * share).inspect_err(|error| interruption = Some(error.clone()))
    });
    interruption.map_or(Ok(()), Err)?;
    let end = outcome.as_ref().or_else(|error| error.motion().ok_or_else(|| error.clone()))?.last().time();
    let mut run = |times: &[f64], from: f64| {
        states(&simulation, integration.until, times, |share| progress(RUN_SHARE * (from + share / 2.0)))
    };
    let timing = Timing::of(model, [start, end], frames(seconds, [start, end]), |times| run(times, 1.0))?;
    let scene = Scene::new(model, &run(&timing.times, 1.5)?, &[], Forces::Hidden);
    let animation = painted(&scene, timing, |share| progress(2.0 * RUN_SHARE + (1.0 - 2.0 * RUN_SHARE) * share))?;
    Ok(match outcome {
        Ok(motion) => Animation { warnings: [motion.warnings(), &animation.warnings].concat(), ..animation },
        Err(error) => Animation { failure: Some(error), ..animation },
    })
}

/// As [`animate`], for a motion of this model that was kept whole. Its warnings are not repeated.
pub fn animate_motion(
    model: &Model,
    motion: &Motion,
    seconds: Option<f64>,
    progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<Animation, Error> {
    check(seconds)?;
    let timing = Timing::of(model, span(motion), frames(seconds, span(motion)), |times| samples(motion, times))?;
    painted(&Scene::new(model, &samples(motion, &timing.times)?, &[], Forces::Hidden), timing, progress)
}

fn check(seconds: Option<f64>) -> Result<(), Error> {
    let message = || format!("an animation's seconds must lie between {SHORTEST} and the limit of {LONGEST}");
    match seconds {
        Some(seconds) if seconds > LONGEST => Err(Error::too_large(message())),
        Some(seconds) if !(seconds >= SHORTEST) => Err(Error::input(message())),
        _ => Ok(()),
    }
}

fn frames(seconds: Option<f64>, span: [f64; 2]) -> RangeInclusive<usize> {
    let count = (seconds.unwrap_or(playing_time(span)) * FRAMES_PER_SECOND) as usize;
    count..=count
}

fn painted(scene: &Scene, timing: Timing, progress: impl FnMut(f64) -> Result<(), Error>) -> Result<Animation, Error> {
    let gif = gif(scene, progress)?;
    let letters = scene.labels.as_ref().and_then(|labels| missing_letters(&labels.concat()));
    let warnings = timing.remark.into_iter().chain(letters).collect();
    Ok(Animation { gif, frames: scene.frames.len(), note: scene.note(), warnings, failure: None })
}
