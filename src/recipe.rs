//! All that a model is made from, and the one way from there to its equations.

use crate::builder::Steps;
use crate::model::located;
use crate::{Loaded, Loader, Model};
use lagrange_core::Error;
use lagrange_sym::compiling::SharedCompiler;
use lagrange_sym::mechanism;
use lagrange_sym::syntax::names::Names;
use lagrange_sym::syntax::{Addition, Texts};
use lagrange_sym::{Equations, Naming, Settings, Sources};
use std::cell::Cell;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// All that a [`Model`] was made from, as plain data: its texts or its builder's steps, and each later change. With the
/// feature `serde` it can be sent to another process that has the same version of this crate.
///
/// ```
/// let model = lagrangian::Model::from_file("examples/models/hoop.lag")?.with_values("R = 2")?;
/// let again = model.recipe().model()?;
/// assert_eq!(again.recipe(), model.recipe());
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Recipe {
    origin: Origin,
    pub(crate) changes: Changes,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Origin {
    /// The includes are in the order of reading.
    Read {
        main: Text,
        includes: Vec<Text>,
    },
    Built(Steps),
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Text {
    name: String,
    text: String,
}

impl Text {
    fn loaded(&self) -> Loaded {
        Loaded::new(&self.name, &self.text)
    }
}

/// What is done to a model from outside its text.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Changes {
    pub values: Vec<String>,
    pub start: Vec<String>,
    pub outputs: Vec<String>,
    pub added: Vec<Added>,
    records: Vec<Text>,
    values_word: String,
    start_word: String,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Added {
    Statements(String),
    Claims(String),
}

impl Recipe {
    /// The main text is the first.
    pub(crate) fn of_texts(files: &[Loaded], changes: Changes) -> Recipe {
        let text = |file: &Loaded| Text { name: file.name.clone(), text: file.text.clone() };
        let origin = Origin::Read { main: text(&files[0]), includes: files[1..].iter().map(text).collect() };
        Recipe { origin, changes }
    }

    pub(crate) fn of_steps(steps: Steps, changes: Changes) -> Recipe {
        Recipe { origin: Origin::Built(steps), changes }
    }

    /// Derives the model again, and opens no file. Its results are the same to the last bit.
    pub fn model(&self) -> Result<Model, Error> {
        let files = match &self.origin {
            Origin::Read { main, includes } => [main].into_iter().chain(includes).map(Text::loaded).collect(),
            Origin::Built(_) => Arc::default(),
        };
        Ok(Model::new(self.clone(), files, self.derive()?, cfg!(feature = "jit")))
    }

    pub(crate) fn derive(&self) -> Result<SharedCompiler, Error> {
        let mut sources = Sources::default();
        Ok(SharedCompiler::new(self.read(&mut sources)?.0, sources))
    }

    /// Adds the texts to these sources.
    pub(crate) fn read(&self, sources: &mut Sources) -> Result<(Equations, Settings), Error> {
        match &self.origin {
            Origin::Read { main, includes } => self.changes.read(&main.loaded(), &Replay::of(includes), None, sources),
            Origin::Built(steps) => {
                let built = steps.assemble().map_err(|error| located(&error, &Sources::default()))?;
                self.changes.read(&Loaded::new("model", ""), &Replay::of(&[]), Some(built), sources)
            }
        }
    }
}

impl Default for Changes {
    fn default() -> Changes {
        let Naming { values: values_word, start: start_word } = Naming::default();
        Changes {
            values: Vec::new(),
            start: Vec::new(),
            outputs: Vec::new(),
            added: Vec::new(),
            records: Vec::new(),
            values_word,
            start_word,
        }
    }
}

impl Changes {
    pub fn add_record(&mut self, record: &Loaded) {
        self.records.push(Text { name: record.name.clone(), text: record.text.clone() });
    }

    pub fn name_lists(&mut self, values: &str, start: &str) {
        (self.values_word, self.start_word) = (values.into(), start.into());
    }

    /// The equations of what is `built` without text, of the main text with its includes, and of these changes.
    pub fn read(
        &self,
        main: &Loaded,
        loader: &dyn Loader,
        built: Option<mechanism::Builder>,
        sources: &mut Sources,
    ) -> Result<(Equations, Settings), Error> {
        let additions: Vec<Addition> = self.added.iter().map(Added::as_addition).collect();
        let names = built.as_ref().map_or_else(Names::default, |built| built.declared_names());
        let settings = Settings {
            set: self.values.clone(),
            at: self.start.clone(),
            observe: self.outputs.clone(),
            records: self.records.iter().map(Text::loaded).collect(),
            naming: Naming { values: self.values_word.clone(), start: self.start_word.clone() },
            built: built.map(Arc::new),
        };
        let syntax = Texts { main, loader, additions: &additions, names }.read(sources);
        let equations = syntax.and_then(|syntax| Equations::resolve(syntax, &settings, sources));
        Ok((equations.map_err(|error| located(&error, sources))?, settings))
    }
}

impl Added {
    fn as_addition(&self) -> Addition<'_> {
        match self {
            Added::Statements(text) => Addition::Statements(text),
            Added::Claims(text) => Addition::Claims(text),
        }
    }
}

/// Gives the includes in the order in which the same texts asked for them before.
struct Replay<'a> {
    includes: &'a [Text],
    next: Cell<usize>,
}

impl Replay<'_> {
    fn of(includes: &[Text]) -> Replay<'_> {
        Replay { includes, next: Cell::new(0) }
    }
}

impl Loader for Replay<'_> {
    fn load(&self, _: &Path, _: Option<&Loaded>) -> io::Result<Loaded> {
        let position = self.next.replace(self.next.get() + 1);
        let text = self.includes.get(position).ok_or_else(|| io::Error::other("the recipe does not have it"))?;
        // Two texts may be shown under one name, and the first reading has found that there is no cycle.
        Ok(Loaded { identity: position.to_string().into(), ..text.loaded() })
    }
}
