//! Writes outputs so that nothing is lost. `destination` finds where a name leads, `guard` keeps outputs off the model
//! and off each other, and `output` writes a file as a `draft`, so that a failed write leaves the old one.

mod destination;
mod draft;
mod guard;
mod identity;
mod output;

pub use draft::abandon_drafts;
pub use guard::{check_outputs, check_standard_output, protect};
pub use output::Output;

use crate::progress;
use destination::Destination;
use lagrangian::Error;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

pub fn cannot_write(path: &Path, cause: impl Display) -> Error {
    Error::failed(format!("cannot write `{}`: {cause}", path.display()))
}

/// The same words for bad input.
pub fn refusal(path: &Path, cause: impl Display) -> Error {
    Error::input(cannot_write(path, cause).message())
}

pub fn is_standard_output(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::StandardOutput))
}

/// Whether it is written as it goes, as a pipe is, and not replaced.
pub fn is_stream(path: &Path) -> bool {
    Destination::of(path).is_ok_and(|destination| !matches!(destination, Destination::File(_)))
}

/// Writes all the files, and only then lets any of them replace an old one.
pub fn write(files: &[(&Path, &[u8])]) -> Result<(), Error> {
    let fill = |&(path, bytes): &(&Path, &[u8])| {
        let mut output = Output::create(path)?;
        output
            .write_all(bytes)
            .and_then(|()| output.drain())
            .map(|()| output)
            .map_err(|cause| cannot_write(path, cause))
    };
    let outputs = files.iter().map(fill).collect::<Result<Vec<Output>, Error>>()?;
    // A signal must not come between a source and its header.
    progress::expect_results();
    outputs.into_iter().try_for_each(Output::finish)
}

/// The file's ending, which must be one of these.
pub fn ending(path: &Path, allowed: &[&'static str]) -> Result<&'static str, Error> {
    let Some(ending) = path.extension() else { return Ok(allowed[0]) };
    let known = allowed.iter().copied().find(|known| ending.eq_ignore_ascii_case(known));
    known.ok_or_else(|| Error::input(format!("the name `{}` must end in .{}", path.display(), allowed.join(" or ."))))
}
