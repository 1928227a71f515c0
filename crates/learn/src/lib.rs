//! Tutela's learners: numbers in, choice and confidence out.

mod classifier;

pub use classifier::{Classifier, Examples, Opinion};
