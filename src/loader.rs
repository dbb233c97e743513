//! The loaders.

pub use lagrange_sym::syntax::{Files, Loaded, Loader};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

/// A [`Loader`] that holds texts by name, and opens no file. Names may have folders, as in `parts/arm.lag`: an include
/// is looked for beside the text that asks for it.
///
/// ```
/// use lagrangian::{Memory, Model, System};
///
/// let texts = Memory::new().with("parts/mass.lag", "T = dot(x)^2/2").with("parts/all.lag", "include \"mass.lag\"");
/// let spring = Model::reader().loader(texts).text("spring", "include \"parts/all.lag\", V = 2*x^2")?;
/// assert_eq!(spring.accelerations(0.0, &[1.0], &[0.0])?, [-4.0]);
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Memory {
    texts: BTreeMap<String, String>,
}

impl Memory {
    /// Without any text, so that it refuses every include.
    pub fn new() -> Memory {
        Memory::default()
    }

    /// With a further text, in place of any other of this name.
    pub fn with(mut self, name: &str, text: impl Into<String>) -> Memory {
        self.texts.insert(plain(name), text.into());
        self
    }
}

impl Loader for Memory {
    fn load(&self, name: &Path, from: Option<&Loaded>) -> io::Result<Loaded> {
        let name = name.to_string_lossy();
        let folder = from.and_then(|from| from.name.rsplit_once('/')).filter(|_| !name.starts_with('/'));
        let name = plain(&folder.map_or(name.to_string(), |(folder, _)| format!("{folder}/{name}")));
        match self.texts.get(&name) {
            Some(text) => Ok(Loaded::new(name, text.strip_prefix('\u{feff}').unwrap_or(text))),
            None => Err(io::Error::new(io::ErrorKind::NotFound, format!("there is no text `{name}`"))),
        }
    }
}

/// The name without `.`, and without `..` where that undoes a folder.
fn plain(name: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in name.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.pop_if(|last| *last != "..").is_some() => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
