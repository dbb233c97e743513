use crate::answer::Answer;
use crate::files;
use crate::options::{Source, axis};
use crate::table::write_numbers;
use lagrangian::{Continuation, Error, Period, Periodic, System};
use std::path::PathBuf;

/// Refine the start to a periodic motion, with its period and its stability
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lagrange orbit rimless_wheel --period 1
  lagrange orbit driven_pendulum --period '2*pi/w' --vary F=1:1.08:5")]
pub struct Orbit {
    #[command(flatten)]
    source: Source,
    /// The period of the drive, or else a guess. It may be a formula of the parameters
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    period: String,
    /// Follow the motion through these values of a parameter or an input, written as for `sweep`
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Option<String>,
    /// Write that branch to a .csv, .npy or .json file, or as CSV to standard output for -
    #[arg(long, value_name = "FILE", requires = "vary")]
    out: Option<PathBuf>,
}

impl Orbit {
    pub fn run(self) -> Result<Answer, Error> {
        let model = self.source.load()?;
        let (simulation, period) = (model.simulate(), Period::new(&model, &self.period)?);
        let Some(vary) = &self.vary else {
            let orbit = Periodic::of(&simulation, &period)?;
            return Ok(Answer::of(&orbit, orbit.to_string()));
        };
        self.out.iter().try_for_each(|path| files::ending(path, &["csv", "npy", "json"]).map(drop))?;
        files::check_outputs(&self.out)?;
        let branch = Continuation::of_orbits(&simulation, &period, &axis(vary)?)?;
        self.out.iter().try_for_each(|path| write_numbers(path, branch.table()))?;
        Ok(Answer::of(&branch, branch.to_string()).with_error(branch.failure))
    }
}
