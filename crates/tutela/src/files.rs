//! Reading the files that users name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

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
