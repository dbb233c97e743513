use crate::answer::{Answer, say, warn};
use crate::files;
use crate::options::{Integration, Source};
use crate::pictures::movie::{FRAMES_PER_SECOND, gif};
use crate::pictures::scene::{FINER, HOW_TO_DRAW, Scene};
use crate::pictures::trace::states;
use lagrangian::{Error, Motion, System};
use std::path::PathBuf;

const LONGEST: f64 = 120.0;

/// Animate the motion as a looping GIF
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange animate double_pendulum --until 10 --out swing.gif")]
pub struct Animate {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    integration: Integration,
    /// How long the GIF plays. By default as long as the motion, but from 3 to 20 seconds
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// The GIF to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Animate {
    pub fn run(self) -> Result<Answer, Error> {
        files::ending(&self.out, &["gif"])?;
        if self.seconds.is_some_and(|seconds| !(0.1..=LONGEST).contains(&seconds)) {
            return Err(Error::input(format!("--seconds must lie between 0.1 and the limit of {LONGEST}")));
        }
        let (model, until) = (self.source.load()?, self.integration.until);
        files::check_outputs([&self.out])?;
        let (instance, simulation) = (model.instance(), self.integration.simulation(&model));
        let outcome = simulation.clone().end_only().measure_drift().stops_only().until(until);
        outcome.iter().flat_map(Motion::warnings).for_each(warn);
        let end = outcome.as_ref().or_else(|error| error.motion().ok_or_else(|| error.clone()))?.last().time();
        let seconds = self.seconds.unwrap_or((end - instance.description().start_time).clamp(3.0, 20.0));
        let states = states(&simulation, until, end, (seconds * FRAMES_PER_SECOND) as usize * FINER + 1)?;
        let scene = Scene::new(instance.description(), &states, false);
        if scene.labels.is_some() {
            say(HOW_TO_DRAW);
        }
        files::write(&[(&self.out, &gif(&scene)?)])?;
        Ok(Answer::written(&[&self.out]).with_field("frames", scene.frames.len()).with_error(outcome.err()))
    }
}
