//! Keeps outputs off the files that were read, and off each other.

use super::destination::Destination;
use super::identity::Identity;
use super::refusal;
use crate::locked;
use lagrangian::Error;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Mutex;

/// The files that were read, each with the words that name it in an error.
static INPUTS: Mutex<Vec<(Identity, String)>> = Mutex::new(Vec::new());

/// Marks a model's file, or standard input for `-`, as not to be written. An error if standard output leads there.
pub fn protect(path: &Path, role: &str) -> Result<(), Error> {
    let (identity, words) = if path == Path::new("-") {
        (Identity::of_stream(io::stdin()), format!("{role} on standard input"))
    } else {
        (Identity::of_path(path), format!("{role} `{}`", path.display()))
    };
    locked(&INPUTS).extend(identity.filter(|identity| identity.is_ordinary_file).map(|identity| (identity, words)));
    check_standard_output()
}

/// An error if standard output leads to a file that was read.
pub fn check_standard_output() -> Result<(), Error> {
    input_with(Identity::of_stream(io::stdout()))
        .map_or(Ok(()), |input| Err(Error::input(format!("cannot write to standard output: it is {input}"))))
}

fn input_with(identity: Option<Identity>) -> Option<String> {
    locked(&INPUTS).iter().find(|input| Some(&input.0) == identity.as_ref()).map(|input| input.1.clone())
}

/// What two outputs must not share.
#[derive(PartialEq)]
enum Place {
    StandardOutput,
    Existing(Identity),
    New { folder: Identity, name: OsString },
}

fn place(path: &Path, destination: Destination) -> Option<Place> {
    match destination {
        Destination::StandardOutput => Some(Place::StandardOutput),
        Destination::File(file) if !file.exists() => {
            let (name, ignores_case) = (file.file_name()?, cfg!(any(windows, target_os = "macos")));
            let name = if ignores_case { name.to_string_lossy().to_lowercase().into() } else { name.into() };
            Some(Place::New { folder: Identity::of_path(file.parent()?)?, name })
        }
        _ => Identity::of_path(path).map(Place::Existing),
    }
}

/// Checks all outputs of a command, once its model is read and before the work begins.
pub fn check_outputs(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Error> {
    let mut taken: Vec<(Place, String)> = Vec::new();
    for path in paths {
        let path = path.as_ref();
        let Some(place) = place(path, Destination::of(path).map_err(|cause| refusal(path, cause))?) else { continue };
        if let Some(input) = input_with(Identity::of_path(path)).filter(|_| place != Place::StandardOutput) {
            return Err(refusal(path, format_args!("it is {input}")));
        }
        if let Some((_, other)) = taken.iter().find(|other| other.0 == place) {
            return Err(refusal(path, format_args!("it is also the output `{other}`, and they need a file each")));
        }
        taken.push((place, path.display().to_string()));
    }
    Ok(())
}
