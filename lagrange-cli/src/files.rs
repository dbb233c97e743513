//! Writes a file so that a failed write leaves the old one.

use atomic_write_file::AtomicWriteFile;
use lagrangian::Error;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

enum Target {
    /// Takes the old file's place when it is finished.
    Replacing(AtomicWriteFile),
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write>),
}

pub struct Output {
    path: PathBuf,
    target: Target,
}

pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot write `{}`: {cause}", path.display()))
}

impl Output {
    pub fn create(path: &Path) -> Result<Output, Error> {
        let target = match path.metadata() {
            _ if path == Path::new("-") => Ok(Target::Stream(Box::new(io::stdout()))),
            Ok(metadata) if !metadata.is_file() => {
                std::fs::File::create(path).map(|file| Target::Stream(Box::new(file)))
            }
            _ => AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path)).map(Target::Replacing),
        };
        Ok(Output {
            path: path.into(),
            target: target.map_err(|cause| Error::input(cannot_write(path, cause).message()))?,
        })
    }

    /// Goes back to the start, for a header that is known only at the end.
    pub fn rewind(&mut self) -> io::Result<()> {
        match &mut self.target {
            Target::Replacing(file) => file.rewind(),
            Target::Stream(_) => Err(io::Error::other("this format needs an ordinary file")),
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        match self.target {
            Target::Replacing(file) => file.commit(),
            Target::Stream(mut stream) => stream.flush(),
        }
        .map_err(|cause| cannot_write(&self.path, cause))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.target {
            Target::Replacing(file) => file.write(bytes),
            Target::Stream(stream) => stream.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes all the files, and only then lets any of them replace an old one.
pub fn write(files: &[(&Path, &[u8])]) -> Result<(), Error> {
    let fill = |&(path, bytes): &(&Path, &[u8])| {
        let mut output = Output::create(path)?;
        output.write_all(bytes).map(|()| output).map_err(|cause| cannot_write(path, cause))
    };
    files.iter().map(fill).collect::<Result<Vec<Output>, Error>>()?.into_iter().try_for_each(Output::finish)
}

/// The file's ending, which must be one of these.
pub fn ending(path: &Path, allowed: &[&'static str]) -> Result<&'static str, Error> {
    let Some(ending) = path.extension() else { return Ok(allowed[0]) };
    let known = allowed.iter().copied().find(|known| ending.eq_ignore_ascii_case(known));
    known.ok_or_else(|| Error::input(format!("the name `{}` must end in .{}", path.display(), allowed.join(" or ."))))
}
