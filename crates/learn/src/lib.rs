//! Tutela's learners: numbers in, choice and confidence out.

mod classifier;
pub mod q;

pub use classifier::{Classifier, Examples, Opinion};
