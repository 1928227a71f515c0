//! One person teaches a whole fleet of robots.
//!
//! This is the library behind the `tutela` command. To have a world of your own taught, implement
//! [`worlds::Simulation`] and pass it to [`sim::run`].

pub mod external;
pub mod replay;
pub mod sim;
pub mod study;

pub use tutela_core as core;
pub use tutela_hub as hub;
pub use tutela_worlds as worlds;

/// Ends a run early, with its summary.
pub type Stop = tokio_util::sync::CancellationToken;

/// The name under which a scripted teacher's lessons are stored.
const SCRIPT: &str = "script";
