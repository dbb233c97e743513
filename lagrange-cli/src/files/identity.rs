//! Tells whether two names or streams lead to the same file.

use std::path::Path;

/// Terminals and devices such as `/dev/null` have none: they hold nothing that could be lost.
#[derive(PartialEq)]
pub struct Identity {
    #[cfg(unix)]
    device_and_inode: (u64, u64),
    #[cfg(windows)]
    handle: same_file::Handle,
    pub is_ordinary_file: bool,
}

// `same_file` opens what it compares, which waits on a named pipe and fails on a file that may only be written.
#[cfg(unix)]
impl Identity {
    pub fn of_path(path: &Path) -> Option<Identity> {
        Identity::of(path.metadata().ok()?)
    }

    pub fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Identity> {
        Identity::of(std::fs::File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()?)
    }

    fn of(metadata: std::fs::Metadata) -> Option<Identity> {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};
        (!metadata.file_type().is_char_device()).then(|| Identity {
            device_and_inode: (metadata.dev(), metadata.ino()),
            is_ordinary_file: metadata.is_file(),
        })
    }
}

#[cfg(windows)]
impl Identity {
    pub fn of_path(path: &Path) -> Option<Identity> {
        Identity::of(same_file::Handle::from_path(path).ok()?)
    }

    pub fn of_stream(stream: impl std::os::windows::io::AsHandle) -> Option<Identity> {
        Identity::of(same_file::Handle::from_file(stream.as_handle().try_clone_to_owned().ok()?.into()).ok()?)
    }

    fn of(handle: same_file::Handle) -> Option<Identity> {
        Some(Identity { is_ordinary_file: handle.as_file().metadata().ok()?.is_file(), handle })
    }
}
