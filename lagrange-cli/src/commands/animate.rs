use crate::answer::{Answer, say, warn};
use crate::files;
use crate::options::{Integration, Source};
use lagrange_pictures::animate;
use lagrangian::Error;
use std::path::PathBuf;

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
        let model = self.source.load()?;
        files::check_outputs([&self.out])?;
        let animation = animate(&model, &self.integration.settings(), self.seconds, |_| Ok(()))?;
        animation.warnings.iter().for_each(warn);
        animation.note.iter().for_each(say);
        files::write(&[(&self.out, &animation.gif)])?;
        Ok(Answer::written(&[&self.out]).with_field("frames", animation.frames).with_error(animation.failure))
    }
}
