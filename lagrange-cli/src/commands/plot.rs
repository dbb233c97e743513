use crate::answer::{Answer, warn};
use crate::files;
use crate::options::{Integration, Source, axes};
use crate::progress::{Progress, is_interrupted};
use lagrange_pictures::{Picture, plot_mode, plot_profile};
use lagrangian::Error;
use std::path::PathBuf;

/// Plot expressions against time or each other, a Poincaré section, or a sweep as a heat map
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lagrange plot double_pendulum -y theta1 -y theta2 --out angles.svg
  lagrange plot henon_heiles --section section -x y -y 'dot(y)' --until 5000 --out section.png
  lagrange plot double_pendulum --vary theta1=-3:3:99 --vary theta2=-3:3:99 -y theta2 --until 2 --out map.png")]
pub struct Plot {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    integration: Integration,
    /// The expression along the horizontal axis, in place of the time
    #[arg(short, long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    x: Option<String>,
    /// An expression to plot, in place of all coordinates. In a sweep, a measure, or its value at the end
    #[arg(short, long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    y: Vec<String>,
    /// Plot only the states at which this event happens
    #[arg(long, value_name = "EVENT")]
    section: Option<String>,
    /// Sweep as `sweep` does: once for a curve, twice for a heat map. With --section, a bifurcation diagram, or with
    /// -x a colour for each run
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Vec<String>,
    /// Plot this family of coordinates against its index, at five times
    #[arg(long, value_name = "FAMILY", conflicts_with_all = ["x", "y", "section", "vary"])]
    profile: Option<String>,
    /// With --profile, the shape of this normal mode, counted from 1
    #[arg(long, value_name = "K", requires = "profile")]
    mode: Option<usize>,
    /// The .svg or .png file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

/// Gives its warnings too.
pub fn picture_bytes(picture: &Picture, is_png: bool) -> Result<Vec<u8>, Error> {
    picture.warnings.iter().chain(&picture.missing_letters().filter(|_| is_png)).for_each(warn);
    if is_png { picture.png() } else { Ok(picture.svg.clone().into()) }
}

impl Plot {
    pub fn run(self) -> Result<Answer, Error> {
        let ending = files::ending(&self.out, &["svg", "png"])?;
        let model = self.source.load()?;
        files::check_outputs([&self.out])?;
        let plot = self.plot()?;
        let integration = self.integration.settings();
        let picture = if let Some(family) = &self.profile {
            self.mode
                .map_or_else(|| plot_profile(&model, family, &integration), |mode| plot_mode(&model, family, mode))?
        } else if self.vary.is_empty() || self.section.is_some() {
            plot.draw(&model, &integration, |_| Ok(()))?
        } else {
            // A sweep that is interrupted keeps the runs that it has made.
            let progress = Progress::start();
            plot.cancel_when(is_interrupted).draw(&model, &integration, |share| progress.reach(share))?
        };
        files::write(&[(&self.out, &picture_bytes(&picture, ending == "png")?)])?;
        Ok(Answer::written(&[&self.out]).with_error(picture.failure))
    }

    fn plot(&self) -> Result<lagrange_pictures::Plot, Error> {
        let mut plot = lagrange_pictures::Plot::new().vary(axes(&self.vary)?);
        if let Some(x) = &self.x {
            plot = plot.x(x);
        }
        for y in &self.y {
            plot = plot.y(y);
        }
        if let Some(event) = &self.section {
            plot = plot.section(event);
        }
        Ok(plot)
    }
}
