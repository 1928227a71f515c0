//! The words and the picture that a robot adds for its teacher.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::limits::{MAX_CONTEXT_BYTES, MAX_PICTURE_BYTES};
use crate::task::Misfit;
use crate::wire::Picture;

/// What is shown with a question, and never learned from.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    /// A few words.
    pub context: Option<String>,
    /// What the robot sees.
    pub picture: Option<Picture>,
}

impl Shown {
    /// Reads the fields `context` and `picture`, which is a PNG or JPEG file in base64.
    pub fn parse(context: Option<String>, picture: Option<&str>) -> Result<Self, Misfit> {
        if context.as_ref().is_some_and(|context| context.len() > MAX_CONTEXT_BYTES) {
            return Err(Misfit(format!("`context` has at most {MAX_CONTEXT_BYTES} bytes")));
        }
        let picture = picture.map(decode).transpose();
        let picture = picture.map_err(|cause| Misfit(format!("`picture`: {cause}")))?;
        Ok(Self { context, picture })
    }

    /// Whether there is nothing to show.
    pub fn is_empty(&self) -> bool {
        self.context.is_none() && self.picture.is_none()
    }

    /// This, with `other` filling in what it lacks.
    pub fn or(self, other: Self) -> Self {
        Self { context: self.context.or(other.context), picture: self.picture.or(other.picture) }
    }
}

fn decode(text: &str) -> Result<Picture, String> {
    let bytes = BASE64_STANDARD.decode(text).map_err(|error| format!("not base64: {error}"))?;
    if !bytes.starts_with(b"\x89PNG\r\n\x1a\n") && !bytes.starts_with(b"\xff\xd8\xff") {
        return Err("not a PNG or JPEG file".into());
    }
    if bytes.len() > MAX_PICTURE_BYTES {
        return Err(format!("over the limit of {} MiB", MAX_PICTURE_BYTES >> 20));
    }
    Ok(Arc::new(bytes.into()))
}
