//! Tutela's learners: numbers in, choice and confidence out.

mod calibration;
mod canonical;
mod certainty;
mod classifier;
mod coverage;
mod covered;
mod encoding;
mod forest;
mod held_out;
mod method;
mod mixture;
mod predictor;
pub mod q;
mod rng;
mod settings;
mod span;
mod training;
mod vector;
mod voter;
mod wedges;

pub use certainty::Certainty;
pub use classifier::{Classifier, Examples, Opinion};
pub use forest::Forest;
pub use held_out::doubts;
pub use method::Method;
pub use mixture::Mixture;
pub use predictor::Predictor;
pub use settings::Settings;
pub use training::{Column, Evidence, Training};
pub use vector::direction_and_length;
pub use voter::Prediction;
pub use wedges::Wedges;
