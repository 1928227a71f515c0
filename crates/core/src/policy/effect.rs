//! What a change of lessons means for earlier checks.

/// What a change of lessons means for the checks that were drawn before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It answers what a robot asked or did, and changes the policy a little.
    Gradual,
    /// It is one lesson that nobody asked for, in a state that may be a common one.
    Correction,
    /// It may have changed the policy anywhere.
    Restart,
}
