//! A claim, and the verdict on it.

use serde::Serialize;
use serde_json::Value;

/// Something that the runs show, or fail to.
#[derive(Serialize)]
pub struct Claim {
    /// Whether they do.
    pub holds: bool,
    /// The claim, in a sentence.
    pub says: String,
    /// What was found, in a sentence.
    pub found: String,
    /// The figures behind that, as a JSON object.
    #[serde(flatten)]
    pub figures: Value,
}

impl Claim {
    pub(super) fn verdict(&self) -> &'static str {
        if self.holds { "Holds" } else { "Does not hold" }
    }
}
