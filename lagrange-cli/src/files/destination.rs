//! Finds where an output's name leads.

use super::identity::Identity;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf, is_separator};

const MOST_LINKS: usize = 64;

pub enum Destination {
    StandardOutput,
    StandardError,
    /// A pipe, a device, or a file that the caller has opened, as `/dev/fd/3` is.
    Stream,
    /// An ordinary file, which need not exist yet. The path has no links.
    File(PathBuf),
}

impl Destination {
    /// An error if nothing may be written there.
    pub fn of(path: &Path) -> io::Result<Destination> {
        if path == Path::new("-") {
            return Ok(Destination::StandardOutput);
        }
        let existing = match path.metadata() {
            Ok(metadata) if metadata.is_dir() => return Err(io::Error::other("it is a folder")),
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
            other => other.ok(),
        };
        let (end, identity) = (follow_links(path)?, Identity::of_path(path));
        let is_stream = |number: &str, stream: Option<Identity>| {
            (is_descriptor(&end) && end.ends_with(number)) || (identity.is_some() && identity == stream)
        };
        match existing {
            _ if is_stream("1", Identity::of_stream(io::stdout())) => Ok(Destination::StandardOutput),
            _ if is_stream("2", Identity::of_stream(io::stderr())) => Ok(Destination::StandardError),
            None if is_descriptor(&end) => Err(io::Error::other("it is not open")),
            None => Ok(Destination::File(end)),
            // The bits count even for root. Those of a descriptor tell how it was opened.
            Some(_) if end.symlink_metadata()?.permissions().readonly() => Err(io::Error::other("it is read-only")),
            Some(metadata) if is_descriptor(&end) || !metadata.is_file() => Ok(Destination::Stream),
            // A rename asks only for the right to change the folder, so the right to change the file is tried here.
            Some(_) => std::fs::File::options().write(true).open(&end).map(|_| Destination::File(end)),
        }
    }
}

/// Whether a path without links in its folder is one of this process's open files.
fn is_descriptor(path: &Path) -> bool {
    let is_its_folder =
        |folder: &&str| Path::new(folder).canonicalize().is_ok_and(|folder| path.parent() == Some(&folder));
    ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"].iter().any(is_its_folder)
}

/// Unlike `canonicalize`, this reaches a file that does not exist yet, and stops at a descriptor.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        // `file_name` overlooks a final `/` or `/.`.
        let names_folder = matches!(path.to_string_lossy().rsplit(is_separator).next(), Some("" | "."));
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), names_folder) else {
            return Err(io::Error::other("it is not the name of a file"));
        };
        let folder = Path::new(".").join(folder).canonicalize()?;
        path = folder.join(name);
        if is_descriptor(&path) || !path.is_symlink() {
            return Ok(path);
        }
        path = folder.join(path.read_link()?);
    }
    Err(io::Error::other("it leads through too many links"))
}
