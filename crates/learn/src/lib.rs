//! Tutela's learners: numbers in, choice and confidence out.

mod canonical;
mod classifier;
mod dice;
mod forest;
mod mixture;
pub mod q;
mod span;

pub use classifier::{Classifier, Examples, Opinion};
pub use forest::Forest;
pub use mixture::Mixture;
