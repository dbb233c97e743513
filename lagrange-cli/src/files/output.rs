//! An output that is open for writing.

use super::destination::Destination;
use super::draft::Draft;
use super::{cannot_write, refusal};
use lagrangian::Error;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

/// Linux puts this much into a pipe whole or not at all, so a write that is given up leaves no half row.
const PIPE_CHUNK: usize = 4096;

enum Target {
    Replacing(BufWriter<File>, Draft),
    Stream(BufWriter<Box<dyn Write + Send>>),
    /// A pipe whose reader has seen enough, as `head` does. That is no failure.
    Closed,
}

pub struct Output {
    path: PathBuf,
    target: Target,
}

impl Target {
    fn open(path: &Path) -> io::Result<Target> {
        let stream: Box<dyn Write + Send> = match Destination::of(path)? {
            Destination::StandardOutput => Box::new(io::stdout()),
            Destination::StandardError => Box::new(io::stderr()),
            Destination::Stream => Box::new(File::options().append(true).open(path)?),
            Destination::File(target) => {
                return Draft::create(target).map(|(draft, file)| Target::Replacing(BufWriter::new(file), draft));
            }
        };
        Ok(Target::Stream(BufWriter::with_capacity(PIPE_CHUNK, stream)))
    }
}

impl Output {
    pub fn create(path: &Path) -> Result<Output, Error> {
        Ok(Output { path: path.into(), target: Target::open(path).map_err(|cause| refusal(path, cause))? })
    }

    pub fn is_file(&self) -> bool {
        matches!(self.target, Target::Replacing(..))
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.target, Target::Closed)
    }

    /// Goes back to the start of a file, for a header that is known only at the end.
    pub fn rewind(&mut self) -> io::Result<()> {
        match &mut self.target {
            Target::Replacing(file, _) => file.rewind(),
            _ => Err(ErrorKind::NotSeekable.into()),
        }
    }

    /// Writes what is still buffered.
    pub fn drain(&mut self) -> io::Result<()> {
        self.pass_on(|writer| writer.flush())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        let finished = self.drain().and_then(|()| match self.target {
            Target::Replacing(file, draft) => draft.commit(file.into_parts().0),
            _ => Ok(()),
        });
        finished.map_err(|cause| cannot_write(&self.path, cause))
    }

    fn pass_on(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match &mut self.target {
            Target::Replacing(file, _) => action(file),
            Target::Stream(stream) => match action(stream) {
                Err(cause) if cause.kind() == ErrorKind::BrokenPipe => {
                    self.target = Target::Closed;
                    Ok(())
                }
                other => other,
            },
            Target::Closed => Ok(()),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pass_on(|writer| writer.write_all(bytes)).map(|()| bytes.len())
    }

    /// Tables flush after each row, which must not cost a system call.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
