//! `modes` and `linearize`.

use super::plot::picture_bytes;
use crate::answer::{Answer, warn};
use crate::files;
use crate::options::{Source, axis, constant};
use crate::table::write_numbers;
use lagrange_pictures::{Picture, plot_branch, plot_response};
use lagrangian::{Axis, Continuation, Equilibrium, Error, Model, Simulation, StateSpace, System, variable_name};
use std::path::{Path, PathBuf};

const ENDINGS: [&str; 5] = ["csv", "npy", "json", "svg", "png"];

/// Find the equilibrium nearest the start, whether it is stable, and its normal modes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lagrange modes double_pendulum --at 'theta1=0.1,theta2=0.1'
  lagrange modes simple_pendulum --vary g=9.81:-1:5")]
pub struct Modes {
    #[command(flatten)]
    source: Source,
    /// Cyclic coordinates that keep their momenta of the start, for a steady motion
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    steady: Vec<String>,
    /// Inputs or parameters to find, so that they hold the positions of --hold
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "hold")]
    free: Vec<String>,
    /// Positions for the equilibrium: 'theta=0.3'
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "free", value_parser = position)]
    hold: Vec<(String, f64)>,
    /// Follow the equilibrium through these values of a parameter or an input, written as for `sweep`
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Option<String>,
    /// Write that branch to a .csv, .npy or .json file, or its diagram to an .svg or .png file
    #[arg(long, value_name = "FILE", requires = "vary")]
    out: Option<PathBuf>,
}

/// Compute the Jacobians A, B, C and D at the start, and the eigenvalues
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange linearize bicycle --set v=5")]
pub struct Linearize {
    #[command(flatten)]
    source: Source,
    /// Add the gain and the phase at these frequencies in rad/s, written as for `sweep`: '0.1:100:200:log'
    #[arg(long, value_name = "VALUES")]
    response: Option<String>,
    /// Write that response to a .csv, .npy or .json file, or its Bode plot to an .svg or .png file
    #[arg(long, value_name = "FILE", requires = "response")]
    out: Option<PathBuf>,
}

fn position(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), constant(value)?))
}

fn check(out: Option<&PathBuf>) -> Result<(), Error> {
    out.iter().try_for_each(|path| files::ending(path, &ENDINGS).map(drop))?;
    files::check_outputs(out)
}

/// Writes the table or the picture, as the file's ending asks.
fn write(
    path: &Path,
    table: (Vec<String>, Vec<Vec<f64>>),
    draw: impl FnOnce() -> Result<Picture, Error>,
) -> Result<(), Error> {
    match files::ending(path, &ENDINGS)? {
        ending @ ("svg" | "png") => files::write(&[(path, &picture_bytes(&draw()?, ending == "png")?)]),
        _ => write_numbers(path, table),
    }
}

impl Modes {
    fn simulation(&self, model: &Model) -> Result<Simulation<'static>, Error> {
        let (mut simulation, name) = (model.simulate(), |written: &String| variable_name(model, written.trim()));
        for coordinate in &self.steady {
            simulation = simulation.steady(&name(coordinate)?);
        }
        for free in &self.free {
            simulation = simulation.free(&name(free)?);
        }
        self.hold.iter().try_fold(simulation, |simulation, (held, value)| Ok(simulation.hold(&name(held)?, *value)))
    }

    pub fn run(self) -> Result<Answer, Error> {
        let simulation = self.simulation(&self.source.load()?)?;
        let Some(vary) = &self.vary else {
            let equilibrium = Equilibrium::of(&simulation)?;
            equilibrium.linear.warnings.iter().for_each(warn);
            return Ok(Answer::of(&equilibrium, equilibrium.to_string()));
        };
        check(self.out.as_ref())?;
        let branch = Continuation::of_equilibria(&simulation, &axis(vary)?)?;
        branch.warnings.iter().for_each(warn);
        self.out.iter().try_for_each(|path| write(path, branch.table(), || plot_branch(&branch)))?;
        Ok(Answer::of(&branch, branch.to_string()).with_error(branch.failure))
    }
}

impl Linearize {
    pub fn run(self) -> Result<Answer, Error> {
        let simulation = self.source.load()?.simulate();
        check(self.out.as_ref())?;
        let linear = match &self.response {
            Some(text) => {
                let values = Axis::parse("frequency", text)
                    .map_err(|cause| Error::input(format!("in `--response {text}`: {cause}")))?;
                StateSpace::with_response(&simulation, &values)?
            }
            None => StateSpace::of(&simulation)?,
        };
        linear.warnings.iter().for_each(warn);
        self.out.iter().try_for_each(|path| write(path, linear.response_table(), || plot_response(&linear)))?;
        let mut shown = linear.clone();
        shown.response.retain(|_| self.out.is_none());
        let wrote = self.out.map_or(String::new(), |path| format!("wrote {}\n", path.display()));
        Ok(Answer::of(&linear, format!("{shown}{wrote}")))
    }
}
