//! The version of the wire's messages.

use std::fmt;

/// The version of these messages. Both ends of a link must have the same.
pub const PROTOCOL: u32 = 2;

/// Two processes of different versions, each with its kind, such as `hub`, and its protocol.
#[derive(Clone, Copy, Debug)]
pub struct Mismatch(pub (&'static str, u32), pub (&'static str, u32));

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self((first, its_protocol), (second, other_protocol)) = *self;
        let older = if its_protocol < other_protocol { first } else { second };
        write!(
            f,
            "the {first} speaks protocol {its_protocol} and the {second} speaks protocol \
             {other_protocol}; upgrade the {older}, so that both run the same version of Tutela"
        )
    }
}
