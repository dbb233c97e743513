use crate::answer::{Answer, warn};
use crate::files;
use crate::options::{Integration, Source};
use lagrange_pictures::{document_report, report};
use lagrangian::Error;
use std::path::PathBuf;

/// Write one HTML page with the animated scene, the derivation, the verdicts and plots
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange report hoop --out hoop.html")]
pub struct Report {
    #[command(flatten)]
    source: Source,
    /// For a document (.tex or .md), whose page has its verdicts alone: take the system from this model
    #[arg(long = "model", value_name = "FILE")]
    system: Option<PathBuf>,
    #[command(flatten)]
    integration: Integration,
    /// The HTML file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Report {
    pub fn run(self) -> Result<Answer, Error> {
        files::ending(&self.out, &["html", "htm"])?;
        let report = if let Some(document) = self.source.document(self.system.as_deref())? {
            files::check_outputs([&self.out])?;
            document_report(&document.check(), &self.source.name())
        } else {
            let model = self.source.load()?;
            files::check_outputs([&self.out])?;
            report(&model, &self.source.name(), &self.integration.settings(), |_| Ok(()))?
        };
        report.warnings.iter().for_each(warn);
        files::write(&[(&self.out, report.html.as_bytes())])?;
        Ok(Answer::written(&[&self.out]).with_error(report.failure))
    }
}
