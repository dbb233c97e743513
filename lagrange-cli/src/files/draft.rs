//! A temporary file that takes another's place once it is whole.

use crate::locked;
use crate::progress::is_interrupted;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::TempPath;

/// Every draft on the disk. Dropping an entry removes its file.
static DRAFTS: Mutex<Vec<TempPath>> = Mutex::new(Vec::new());

pub struct Draft {
    temporary: PathBuf,
    target: PathBuf,
}

impl Draft {
    pub fn create(target: PathBuf) -> io::Result<(Draft, File)> {
        let (old, mut options) = (target.metadata().ok(), File::options());
        options.write(true).create_new(true);
        // Until it has the old file's owner and permissions, nobody else may open it.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if old.is_some() { 0o600 } else { 0o666 });
        let (folder, mut drafts) = (target.parent().unwrap_or(Path::new(".")), locked(&DRAFTS));
        let (file, path) =
            tempfile::Builder::new().prefix(".lagrange-").make_in(folder, |path| options.open(path))?.into_parts();
        old.iter().for_each(|old| inherit_access(&file, old));
        let draft = Draft { temporary: path.to_path_buf(), target };
        drafts.push(path);
        Ok((draft, file))
    }

    pub fn commit(self, file: File) -> io::Result<()> {
        // Waiting for the disk can take many seconds.
        if !is_interrupted() {
            file.sync_all()?;
        }
        drop(file);
        let mut drafts = locked(&DRAFTS);
        let path = drafts.extract_if(.., |path| **path == self.temporary).next();
        Ok(path.ok_or(io::ErrorKind::NotFound)?.persist(&self.target)?)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        locked(&DRAFTS).retain(|path| **path != self.temporary);
    }
}

/// As far as it is allowed: only root may give a file away, and some file systems have no permissions.
fn inherit_access(file: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid()))).ok();
    }
    file.set_permissions(old.permissions()).ok();
}

/// For the end of the process: removes all drafts, and makes any thread wait that would begin another.
pub fn abandon_drafts() {
    let mut drafts = locked(&DRAFTS);
    drafts.clear();
    std::mem::forget(drafts);
}
