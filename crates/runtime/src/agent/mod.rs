//! The agent: JSON lines from robots' programs in, one reply for each out.

mod line;
mod listener;
mod process;
mod reply;
mod stdio;

pub use line::{Line, Request};
pub use process::{Agent, MAX_ROBOTS};
