//! The manual's world in Rust, which brings its own test.

#[path = "../../../docs/examples/rust-world/src/main.rs"]
#[allow(dead_code, reason = "its `main` is for people")]
mod example;
