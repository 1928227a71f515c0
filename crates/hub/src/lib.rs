//! Tutela's hub: the store, tokens, and the HTTP and WebSocket API.
//!
//! The logic is in [`tutela_core::gateway`]. This crate gives it a disk, a clock and a port.

mod auth;
mod bridge;
mod error;
mod fleet_file;
mod folder;
mod gateway;
mod http;
mod hub;
mod lesson_reader;
mod limits;
mod log_file;
mod login;
mod pictures;
mod practice;
mod refused_agents;
mod relay;
mod repair;
mod reviewer;
mod revocations;
mod shadow;
mod showing;
mod start;
mod tls;
mod tokens;
pub mod views;
mod write;
mod writes;

pub use bridge::Bridge;
pub use error::Error;
pub use folder::{Contact, Folder};
pub use http::{Listen, MAX_IMPORT_BYTES, NOTICE_HEADER};
pub use hub::{Hub, login_link};
pub use relay::Relay;
pub use repair::Repaired;
pub use start::Config;
pub use tokens::{Access, OWNER, Token, Tokens};
pub use tutela_core::gateway::Question;
pub use writes::{EventUndone, Imported, Recovered, SetCloseCalls, Undo, Undone};
