//! Tutela's hub: the store, tokens, and the HTTP and WebSocket API.
//!
//! The rules are in [`tutela_core::gateway`]. This crate gives them a disk, a clock and a port.

mod bridge;
mod coaching;
mod error;
mod fleet_file;
mod folder;
mod http;
mod hub;
mod importing;
mod monitor;
mod reading;
mod recording;
mod recovery;
mod refused_agents;
mod relay;
mod repair;
mod retiring;
mod revocations;
mod store;
mod teacher_gateway;
mod tls;
mod tokens;
mod trial_file;
mod undoing;
pub mod views;
mod writing;

pub use bridge::Bridge;
pub use error::Error;
pub use folder::{Contact, Folder};
pub use http::MAX_IMPORT_BYTES;
pub use hub::{Config, Hub, Listen, login_link};
pub use importing::Imported;
pub use recovery::Recovered;
pub use relay::Relay;
pub use repair::Repaired;
pub use tokens::{Access, OWNER, Token, Tokens};
pub use tutela_core::gateway::Question;
pub use undoing::{Undo, Undone};
