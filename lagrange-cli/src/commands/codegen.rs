use crate::answer::{Answer, say};
use crate::files;
use crate::options::Source;
use lagrange_tape::Quantity;
use lagrangian::{Error, Language};
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum LanguageName {
    C,
    Rust,
    Python,
}

/// Generate a solver in C, Rust or Python that does not depend on lagrange
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange codegen cart_pole --lang c --name cart --out cart.c")]
pub struct Codegen {
    #[command(flatten)]
    source: Source,
    /// The language
    #[arg(long, ignore_case = true)]
    lang: LanguageName,
    /// The prefix of C's names, in place of the output file's name
    #[arg(long)]
    name: Option<String>,
    /// The file to write. C also gets a header beside it
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Compute in single precision (C and Rust)
    #[arg(long)]
    single: bool,
    /// Use the crate libm in place of the standard library (Rust)
    #[arg(long)]
    no_std: bool,
}

impl Codegen {
    pub fn run(self) -> Result<Answer, Error> {
        let (language, endings): (_, &[&str]) = match self.lang {
            LanguageName::C => (Language::C, &["c", "cc", "cpp"]),
            LanguageName::Rust => (Language::Rust, &["rs"]),
            LanguageName::Python => (Language::Python, &["py"]),
        };
        files::ending(&self.out, endings)?;
        if language == Language::C && self.out.as_os_str() == "-" {
            return Err(Error::input("C is two files, so it cannot go to standard output"));
        }
        let (model, header) = (self.source.load()?, self.out.with_extension("h"));
        let stem = self
            .out
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = self.name.unwrap_or(if stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem
        } else {
            "model".into()
        });
        let settings =
            model.codegen(language, &name).header_file(&header.file_name().unwrap_or_default().to_string_lossy());
        let settings = if self.single { settings.single_precision() } else { settings };
        let solver = if self.no_std { settings.no_std() } else { settings }.generate()?;
        let written: Vec<_> = [(&*self.out, solver.source.as_bytes())]
            .into_iter()
            .chain(solver.header.as_ref().map(|text| (&*header, text.as_bytes())))
            .collect();
        files::write(&written)?;
        solver.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
        let operations = model.compiler().lock().tape(Quantity::Accelerations).body.operations();
        Ok(Answer::written(&written.iter().map(|file| file.0).collect::<Vec<_>>())
            .with_field("operations", operations)
            .with_field("warnings", solver.warnings))
    }
}
