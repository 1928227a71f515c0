//! Reading the files that users name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use encoding_rs_io::DecodeReaderBytes;
use tutela_core::limits::MAX_INPUT_BYTES;
use tutela_core::task::Task;

use crate::failure::bad_input;

/// Reads the file at `path` with `read`. Any error is bad input, and names the file.
pub fn read<T>(path: &Path, read: impl FnOnce(File) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let result = File::open(path).map_err(Into::into).and_then(read);
    result.with_context(|| path.display().to_string()).map_err(bad_input)
}

/// Reads the files of a log or an import. Any error is bad input, and names its file or else all.
pub fn read_all<T>(
    paths: &[PathBuf],
    read_all: impl FnOnce(Vec<File>) -> Result<T, tutela_sheet::Error>,
) -> anyhow::Result<T> {
    let files = paths.iter().map(|path| read(path, refuse_folder)).collect::<Result<_, _>>()?;
    read_all(files).map_err(|mut error| {
        let about = error.file.take().map_or(paths, |number| &paths[number as usize - 1..][..1]);
        bad_input(anyhow::Error::new(error).context(names(about)))
    })
}

fn refuse_folder(file: File) -> anyhow::Result<File> {
    let way = "name the files in it, or turn a ROS 2 bag into a log with `python3 -m tutela.bags`";
    ensure!(!file.metadata()?.is_dir(), "this is a folder; {way}");
    Ok(file)
}

/// Some paths, as an error names them.
pub fn names(paths: &[PathBuf]) -> String {
    Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(", ")
}

/// A small text file, in UTF-8 or, with a byte order mark, UTF-16.
pub fn text(file: File) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(file).take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= MAX_INPUT_BYTES,
        "it is larger than the limit of {MAX_INPUT_BYTES} bytes"
    );
    let text = String::from_utf8(bytes).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = before.split(|byte| *byte == b'\n').count();
        anyhow::anyhow!("line {line} is not UTF-8; save the file as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The task in a task file.
pub fn task(path: &Path) -> anyhow::Result<Task> {
    read(path, |file| Ok(text(file)?.parse()?))
}
