//! Making, copying and replacing files so that a crash leaves either the old or the new.

use std::fs::{self, File};
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir, TempPath};

/// A file that is deleted unless it is kept, and gets its name only once it is on the disk.
pub(super) struct Draft(TempPath);

impl Draft {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self(NamedTempFile::with_prefix_in(".draft-", folder)?.into_temp_path()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Puts it in the place of `path`.
    pub fn keep(self, path: &Path) -> Result<()> {
        sync(&self.0)?;
        self.0.persist(path)?;
        sync(folder_of(path))
    }

    /// The same, unless another process has made that file first.
    pub fn keep_if_first(self, path: &Path) -> Result<()> {
        sync(&self.0)?;
        match self.0.persist_noclobber(path) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
            _ => sync(folder_of(path)),
        }
    }
}

/// A new folder beside `file`, such as `set-aside-log-damaged-20260105T120000Z-x7Rq`. It is deleted
/// unless it is kept.
pub(super) fn folder_aside(file: &Path, reason: &str) -> Result<TempDir> {
    let stem = file.file_stem().unwrap_or_default().display();
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ");
    let prefix = format!("set-aside-{stem}-{reason}-{time}-");
    let aside =
        tempfile::Builder::new().prefix(&prefix).rand_bytes(4).tempdir_in(folder_of(file))?;
    sync(folder_of(file))?;
    Ok(aside)
}

/// Copies those of `files` that exist.
pub(super) fn copy_into(folder: &Path, files: &[PathBuf]) -> Result<()> {
    for file in files.iter().filter(|file| file.exists()) {
        let copy = folder.join(file.file_name().unwrap_or_default());
        fs::copy(file, &copy)?;
        sync(&copy)?;
    }
    sync(folder)
}

/// Removes those of `files` that exist, in order.
pub(super) fn remove(files: &[PathBuf]) -> Result<()> {
    files.iter().filter(|file| file.exists()).try_for_each(fs::remove_file)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn sync(path: &Path) -> Result<()> {
    File::open(path)?.sync_all()
}
