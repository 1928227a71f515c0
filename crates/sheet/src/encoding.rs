//! Turns a file's bytes into text.

mod foreign;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, MAX_FILE_BYTES, Problem};

/// The text of each file, with its number if there are several.
pub(crate) fn decode_all(
    files: impl IntoIterator<Item = impl Read>,
) -> Result<Vec<(Option<u32>, String)>, Error> {
    let files = Vec::from_iter(files);
    let are_several = files.len() > 1;
    let numbered = (1..).map(|number| are_several.then_some(number)).zip(files);
    numbered
        .map(|(file, reader)| Ok((file, decode(reader).map_err(Error::in_file(file))?)))
        .collect()
}

/// UTF-8, or UTF-16 with its byte-order mark.
fn decode(reader: impl Read) -> Result<String, Error> {
    let mut limited = reader.take(MAX_FILE_BYTES + 1);
    let mut bytes = Vec::new();
    let mut decoder =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&mut limited);
    decoder.read_to_end(&mut bytes).map_err(Problem::Io)?;
    foreign::refuse(&bytes)?;
    if limited.limit() == 0 {
        return Err(Problem::TooLarge.into());
    }
    // UTF-16 without its mark passes for UTF-8 that is full of NULs.
    if bytes.iter().take(2).any(|&byte| byte == 0) {
        return Err(Problem::Encoding.on_line(1));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        Problem::Encoding.on_line(1 + count_line_ends(valid))
    })
}

/// The lines that are not blank, each with its number.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// Counts LF, CRLF and lone CR. The CSV parser's own count knows only LF.
pub(crate) fn count_line_ends(bytes: &[u8]) -> usize {
    let ends_line = |&(at, &byte): &(usize, &u8)| {
        byte == b'\n' || byte == b'\r' && bytes.get(at + 1) != Some(&b'\n')
    };
    bytes.iter().enumerate().filter(ends_line).count()
}
