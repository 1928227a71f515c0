//! Turns a file's bytes into text.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, MAX_FILE_BYTES, Problem};

/// UTF-8, or UTF-16 with its byte-order mark.
pub(crate) fn decode(reader: impl Read) -> Result<String, Error> {
    let mut limited = reader.take(MAX_FILE_BYTES + 1);
    let mut bytes = Vec::new();
    let mut decoder =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&mut limited);
    decoder.read_to_end(&mut bytes).map_err(Problem::Io)?;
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

/// Counts LF, CRLF and lone CR. The CSV parser's own count knows only LF.
pub(crate) fn count_line_ends(bytes: &[u8]) -> usize {
    let ends_line = |&(at, &byte): &(usize, &u8)| {
        byte == b'\n' || byte == b'\r' && bytes.get(at + 1) != Some(&b'\n')
    };
    bytes.iter().enumerate().filter(ends_line).count()
}
