use crate::answer::Answer;
use crate::options::Source;
use lagrange_sym::printing::Detail;
use lagrange_sym::printing::{Format, Line, Notation, Part};
use lagrangian::{Error, System};
use serde_json::{Value, json};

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
        let (instance, compiler) = (model.instance(), model.compiler());
        let description = instance.description();
        let operations = model.operations();
        let sheet = compiler.worked(if self.steps { Detail::Steps } else { Detail::Summary });
        let lines = |part: Part| sheet.part(part).map(|line| line.write(Notation::Plain)).collect::<Vec<_>>();
        let value = |line: &Line| line.right.as_ref().map(|right| Notation::Plain.write(&right.1));
        let mut json = json!({
            "coordinates": description.coordinates,
            "states": description.states,
            "parameters": description.parameters,
            "inputs": description.inputs,
            "definitions": lines(Part::Definitions),
            "equations": lines(Part::Equations),
            "constraints": lines(Part::Constraints),
            "momenta": description.coordinates.iter().cloned().zip(sheet.part(Part::Momenta).map(value)).collect::<Value>(),
            "hamiltonian": sheet.part(Part::Hamiltonian).next().and_then(value),
            "cyclic": sheet.cyclic,
            "conserved": lines(Part::Conserved),
            "operations": operations,
        });
        if self.steps {
            let section = |(title, lines): (&str, &[Line])| json!({ "title": title, "lines": lines.iter().map(|line| line.write(Notation::Plain)).collect::<Vec<_>>() });
            json["steps"] = sheet.sections().map(section).collect();
        }
        let text = match self.format {
            FormatName::Text if self.steps => sheet.write(Format::Text),
            FormatName::Text => {
                sheet.write(Format::Text)
                    + &operations.map_or(String::new(), |count| format!("\nOperations in one evaluation: {count}\n"))
            }
            FormatName::Latex => sheet.write(Format::Latex),
            FormatName::Markdown => sheet.write(Format::Markdown),
        };
        Ok(Answer::new(json, text))
    }
}
