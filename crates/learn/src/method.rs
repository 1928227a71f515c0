//! The classifiers that there are. A new one is a variant here.

use crate::{Classifier, Examples, Forest, Mixture};

/// A way to generalise from lessons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// See [`Forest`].
    Forest,
    /// See [`Mixture`].
    Mixture,
}

impl Method {
    /// Fits a classifier. Panics if there are no examples.
    pub fn fit(self, examples: &Examples) -> Box<dyn Classifier> {
        match self {
            Self::Forest => Box::new(Forest::fit(examples)),
            Self::Mixture => Box::new(Mixture::fit(examples)),
        }
    }
}
