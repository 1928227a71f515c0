//! Whether an action may be done alone.

/// Whether an action may be done alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It was not taught anywhere near here.
    New,
    /// It was taught nearby, but the evidence is too weak.
    Unsure,
    /// It may.
    Sure,
}
