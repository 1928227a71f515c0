//! A host's link to the hub: it follows the log, stores it, and tells the host.

mod access;
mod dialler;
mod error;
mod event;
mod failback;
mod follower;
mod pin;
mod socket;
mod storage;

pub use access::{Access, crypto};
pub use dialler::Identity;
pub use error::LinkError;
pub use event::LinkEvent;
pub use follower::Link;
