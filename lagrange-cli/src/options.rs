//! Options that several commands share.

use crate::answer::warn;
use crate::files;
use clap::{Args, ValueEnum};
use lagrangian::{Axis, Document, Error, Example, Method, Model, Record, Simulation};
use std::path::{Path, PathBuf};

#[derive(Args, Default)]
pub struct Changes {
    /// The model's text, in place of MODEL
    #[arg(short = 'e', long = "expression", value_name = "TEXT", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Values of parameters and constants, and expressions for inputs: 'm=2,u=-20*theta'
    #[arg(long, value_name = "LIST")]
    set: Vec<String>,
    /// Entries of the start, with the rest solved again: 't=0,theta=45°,dot(r)=0.3'
    #[arg(long, value_name = "LIST")]
    at: Vec<String>,
    /// A table with a column t, whose other columns drive the inputs
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
}

#[derive(Args)]
pub struct Source {
    /// A model file, - for standard input, or the name of a built-in example
    #[arg(required_unless_present = "text", conflicts_with = "text")]
    model: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
}

impl Changes {
    /// The document at this path, if it is one or is to be checked against a `model`.
    pub fn document(&self, path: Option<&Path>, model: Option<&Model>) -> Result<Option<Document>, Error> {
        let document = match path {
            _ if model.is_none() && !path.is_some_and(Document::is_named_so) => return Ok(None),
            _ if model.is_none() && !(self.set.is_empty() && self.at.is_empty()) => {
                return Err(Error::input("--set and --at change a model; with a document, name one with --model"));
            }
            None => Model::reader().document_text("-e", self.text.as_deref().unwrap_or_default())?,
            Some(path) => Document::from_file(path)?,
        };
        for path in document.files().iter().filter_map(|file| file.path.as_deref()) {
            files::protect(path, "the document")?;
        }
        Ok(Some(model.map_or(document.clone(), |model| document.with_model(model))))
    }

    pub fn load(&self, path: Option<&Path>) -> Result<Model, Error> {
        let reader = Model::reader().naming("--set", "--at");
        let reader = self.set.iter().fold(reader, |reader, list| reader.values(list));
        let reader = self.at.iter().fold(reader, |reader, list| reader.start(list));
        let model = match path {
            None => reader.text("-e", self.text.as_deref().unwrap_or_default()),
            Some(path) if path == Path::new("-") => {
                files::protect(path, "the model")?;
                reader.stream("stdin", std::io::stdin())
            }
            Some(path) if path.extension().is_some() || path.components().count() > 1 || path.is_file() => {
                files::protect(path, "the model")?;
                reader.file(path)
            }
            Some(name) => reader.example(example(&name.to_string_lossy())?.name),
        }?;
        for included in model.files()[1..].iter().filter_map(|file| file.path.as_ref()?.canonicalize().ok()) {
            files::protect(&included, "the included file")?;
        }
        let model = self.inputs.iter().try_fold(model, |model, path| model.with_inputs(&record(path)?))?;
        model.warnings().iter().for_each(warn);
        Ok(model)
    }
}

pub fn record(path: &Path) -> Result<Record, Error> {
    files::protect(path, "the table")?;
    Record::from_file(path)
}

/// The example that a word stands for, which might also have been a file's name.
pub fn example(name: &str) -> Result<Example, Error> {
    Example::named(name).map_err(|_| {
        let file = Path::new(name).with_extension("lag").is_file().then(|| format!("{name}.lag"));
        let advice = match file.or_else(|| Some(Example::closest(name)?.name.into())) {
            Some(close) => format!("did you mean `{close}`?"),
            None => "`lagrange examples` lists them".into(),
        };
        Error::input(format!("there is no file or built-in example `{name}`; {advice}"))
    })
}

impl Source {
    pub fn load(&self) -> Result<Model, Error> {
        self.changes.load(self.model.as_deref())
    }

    /// Takes the model's name out of an option's list of values, which has run on over it.
    pub fn take_name_from(&mut self, values: &mut Vec<String>) -> Result<(), Error> {
        if self.model.is_none() && self.changes.text.is_none() {
            let name = values.iter().rposition(|value| !value.contains('=') || Path::new(value).is_file());
            let name = name
                .filter(|&position| position > 0)
                .ok_or_else(|| Error::input("name a model, or give its text with -e"))?;
            self.model = Some(values.remove(name).into());
        }
        Ok(())
    }

    /// As [`Changes::document`], with the model in this file.
    pub fn document(&self, model: Option<&Path>) -> Result<Option<Document>, Error> {
        let model = model.map(|path| self.changes.load(Some(path))).transpose()?;
        self.changes.document(self.model.as_deref(), model.as_ref())
    }

    /// The file's name without its ending.
    pub fn name(&self) -> String {
        self.model
            .as_ref()
            .and_then(|path| path.file_stem())
            .filter(|&stem| stem != "-")
            .map_or("model".into(), |stem| stem.to_string_lossy().into())
    }
}

/// A constant expression, such as `2*pi` or `45°`.
pub fn constant(text: &str) -> Result<f64, String> {
    lagrangian::constant(text).map_err(|error| error.message().into())
}

fn end_time(text: &str) -> Result<f64, String> {
    match text {
        "inf" => Ok(f64::INFINITY),
        "-inf" => Ok(f64::NEG_INFINITY),
        _ => constant(text),
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// The faster of dop853 and taylor, and radau while the motion is stiff
    Auto,
    /// Explicit, of order 8
    #[value(alias = "explicit")]
    Dop853,
    /// Taylor series, for tight tolerances
    Taylor,
    /// Implicit, for stiff systems
    #[value(alias = "implicit")]
    Radau,
    /// Symplectic, with --max-step as its fixed step, for long runs
    #[value(alias = "symplectic")]
    Gauss,
}

#[derive(Args)]
pub struct Integration {
    /// The time at which the run ends, or inf for a model with a stop. Before the start, it runs backwards
    #[arg(long, value_name = "T", default_value = "10", value_parser = end_time, allow_hyphen_values = true)]
    pub until: f64,
    /// The error allowed in one step, relative to the size of each entry of the state
    #[arg(long, default_value = "1e-10", value_parser = constant, allow_hyphen_values = true)]
    pub tol: f64,
    /// The method of integration
    #[arg(long, value_name = "M", default_value = "auto", ignore_case = true)]
    method: MethodName,
    /// The largest step
    #[arg(long, value_name = "H", value_parser = constant, allow_hyphen_values = true)]
    max_step: Option<f64>,
}

impl Integration {
    pub fn settings(&self) -> lagrangian::Integration {
        let method = match self.method {
            MethodName::Auto => Method::Auto,
            MethodName::Dop853 => Method::Dop853,
            MethodName::Taylor => Method::Taylor,
            MethodName::Radau => Method::Radau,
            MethodName::Gauss => Method::Gauss,
        };
        let max_step = self.max_step.unwrap_or(f64::INFINITY);
        lagrangian::Integration { until: self.until, tolerance: self.tol, method, max_step }
    }

    pub fn simulation(&self, model: &Model) -> Simulation<'static> {
        self.settings().simulation(model)
    }
}

/// From the text of a `--vary`.
pub fn axis(text: &str) -> Result<Axis, Error> {
    text.parse().map_err(|cause: Error| Error::input(format!("in `--vary {text}`: {cause}")))
}

pub fn axes(texts: &[String]) -> Result<Vec<Axis>, Error> {
    texts.iter().map(|text| axis(text)).collect()
}
