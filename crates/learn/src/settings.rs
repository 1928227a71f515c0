//! How to learn, and how bold to be.

use crate::{Method, Prediction};

/// How to learn, and how bold to be.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The classifier.
    pub method: Method,
    /// The support at which to act.
    pub sure_above: f32,
    /// Whether that also overrules the thresholds that a classifier works out.
    pub one_threshold: bool,
    /// The share of decisions made alone that may be wrong.
    pub max_error: f32,
}

impl Settings {
    /// The support at which a learner with a good record acts on `prediction`.
    pub(crate) fn threshold(&self, prediction: &Prediction) -> f32 {
        prediction.threshold.filter(|_| !self.one_threshold).unwrap_or(self.sure_above)
    }
}
