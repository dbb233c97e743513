use crate::answer::Answer;
use crate::options::Source;
use lagrangian::Error;

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    Text,
    Latex,
    Markdown,
}

/// Derive the equations of motion, the momenta, the Hamiltonian and what is conserved
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange derive spring_pendulum --steps --format latex")]
pub struct Derive {
    #[command(flatten)]
    source: Source,
    /// Write out every step, as a textbook does
    #[arg(long)]
    steps: bool,
    /// How the derivation is written
    #[arg(long, default_value = "text")]
    format: FormatName,
}

impl Derive {
    pub fn run(self) -> Result<Answer, Error> {
        let model = self.source.load()?;
        let derivation = if self.steps { model.worked_solution() } else { model.derivation() };
        let text = match self.format {
            FormatName::Text => derivation.to_string(),
            FormatName::Latex if self.steps => derivation.latex_document(),
            FormatName::Latex => derivation.latex(),
            FormatName::Markdown => derivation.markdown(),
        };
        Ok(Answer::of(&derivation, text))
    }
}
