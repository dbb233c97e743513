//! Where texts come from. Nothing else in the library opens a file.

use crate::limits;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A text that a [`Loader`] has found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loaded {
    /// What messages call it.
    pub name: String,
    /// All of it, decoded.
    pub text: String,
    /// The same under every name that leads to this text. Includes that form a cycle are found by it.
    pub identity: OsString,
    /// The file that was opened, if one was.
    pub path: Option<PathBuf>,
}

impl Loaded {
    /// A text that is in no file, and has only this one name.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Loaded {
        let name = name.into();
        Loaded { identity: name.clone().into(), name, text: text.into(), path: None }
    }
}

/// Finds the texts that a model is made of.
pub trait Loader {
    /// The text that `name` stands for in an `include` of the text `from`. Without that, it is the model's main file.
    ///
    /// An error need only give the cause: the reader adds the name and the place.
    fn load(&self, name: &Path, from: Option<&Loaded>) -> io::Result<Loaded>;
}

/// The default [`Loader`]. It reads files in UTF-8 or with a byte-order mark, and looks for an include beside the file
/// that asks for it.
#[derive(Clone, Debug, Default)]
pub struct Files {
    folder: PathBuf,
    reads_records: bool,
}

impl Files {
    /// Looks in this folder, and not in the current one, for what no file asks for.
    pub fn within(folder: impl Into<PathBuf>) -> Files {
        Files { folder: folder.into(), reads_records: false }
    }

    /// Reads up to the far larger limit of a table of measurements.
    pub fn for_records() -> Files {
        Files { reads_records: true, ..Files::default() }
    }
}

impl Loader for Files {
    fn load(&self, name: &Path, from: Option<&Loaded>) -> io::Result<Loaded> {
        let (path, shown) = match from {
            Some(Loaded { path: Some(asker), name: shown, .. }) => {
                (asker.with_file_name("").join(name), Path::new(shown).with_file_name("").join(name))
            }
            _ => (self.folder.join(name), name.into()),
        };
        // The caller may name a pipe, but a model that does so would wait for ever.
        if from.is_some() && !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let text =
            read_up_to(std::fs::File::open(&path)?, if self.reads_records { limits::RECORD } else { limits::TEXT })?;
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone()).into();
        Ok(Loaded { name: shown.to_string_lossy().into(), text, identity, path: Some(path) })
    }
}

/// Reads UTF-8, or what a byte-order mark says, and no more than it takes to know that the limit is passed.
pub fn read_limited(input: impl Read) -> io::Result<String> {
    read_up_to(input, limits::TEXT)
}

fn read_up_to(input: impl Read, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    input.take(2 * limit as u64 + 4).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
