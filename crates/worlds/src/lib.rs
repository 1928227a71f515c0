//! Tutela's built-in simulations, each with its task and scripted teacher.

pub mod soccer;
