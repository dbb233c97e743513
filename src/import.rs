//! A robot's URDF file as the text of a model.

use crate::model::located;
use crate::reader::unreadable;
use crate::{Error, Files, Loaded, Loader};
use lagrange_sym::Sources;
use lagrange_sym::syntax::urdf::{Options, import, is_urdf};
use std::path::Path;

/// Writes a URDF file as a model to edit. [`Model::from_file`](crate::Model::from_file) reads one in the same way.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Import(Options);

/// What an [`Import`] gives.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Imported {
    /// The whole model, which needs no other file.
    pub text: String,
    /// What was renamed or left out.
    pub warnings: Vec<String>,
}

impl Import {
    /// With the root link fixed, and with numbers for the masses.
    pub fn new() -> Import {
        Import::default()
    }

    /// Frees the root link.
    pub fn floating(self) -> Import {
        Import(Options { floating: true, ..self.0 })
    }

    /// Makes the masses and the moments of inertia parameters.
    pub fn params(self) -> Import {
        Import(Options { params: true, ..self.0 })
    }

    /// Reads a file.
    pub fn file(self, path: impl AsRef<Path>) -> Result<Imported, Error> {
        let path = path.as_ref();
        self.read(&Files::default().load(path, None).map_err(|cause| unreadable(path.display(), cause))?)
    }

    /// Reads a text, which messages call `name`.
    pub fn text(self, name: &str, text: &str) -> Result<Imported, Error> {
        self.read(&Loaded::new(name, text))
    }

    fn read(self, urdf: &Loaded) -> Result<Imported, Error> {
        if !is_urdf(&urdf.text) {
            return Err(Error::input(format!("`{}` is no URDF file, as it does not begin with `<`", urdf.name)));
        }
        let sources = &mut Sources::default();
        let found = import(urdf, self.0, sources).map_err(|error| located(&error, sources))?;
        Ok(Imported {
            text: found.text,
            warnings: found.warnings.iter().map(|own| located(own, sources).to_string()).collect(),
        })
    }
}
