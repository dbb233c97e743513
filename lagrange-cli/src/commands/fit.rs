use super::plot::picture_bytes;
use crate::answer::{Answer, warn};
use crate::files;
use crate::options::{Changes, constant, record};
use lagrange_pictures::plot_fit;
use lagrangian::{Error, System};
use std::path::PathBuf;

/// Fit parameters and entries of the start to measurements, with their standard errors
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lagrange import arm.urdf --params > arm.lag && lagrange fit arm.lag log.csv --fit m_load,shoulder --out fit.svg",
    allow_missing_positional = true
)]
pub struct Fit {
    /// A model file, - for standard input, or the name of a built-in example
    #[arg(required_unless_present = "text", conflicts_with = "text")]
    model: Option<PathBuf>,
    /// A table with the column t, any inputs, and the measured coordinates, velocities or outputs
    data: PathBuf,
    #[command(flatten)]
    changes: Changes,
    /// What to fit: 'm,c,phi,phi_dot'
    #[arg(long, value_name = "LIST", value_delimiter = ',', required = true)]
    fit: Vec<String>,
    /// The error allowed in one step of each run
    #[arg(long, default_value = "1e-9", value_parser = constant, allow_hyphen_values = true)]
    tol: f64,
    /// Plot the data and the fitted motion in an .svg or .png file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Fit {
    pub fn run(self) -> Result<Answer, Error> {
        let ending = self.out.as_ref().map(|path| files::ending(path, &["svg", "png"])).transpose()?;
        let (model, data) = (self.changes.load(self.model.as_deref())?, record(&self.data)?);
        files::check_outputs(&self.out)?;
        let fit = model.fit_with(&data, &self.fit, |simulation| simulation.tolerance(self.tol))?;
        fit.warnings.iter().for_each(warn);
        let written = self.out.iter().try_for_each(|path| {
            files::write(&[(path, &picture_bytes(&plot_fit(&fit, &model.independent())?, ending == Some("png"))?)])
        });
        Ok(Answer::of(&fit, fit.to_string()).with_error(written.err()))
    }
}
