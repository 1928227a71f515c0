//! The hub's one port: the API, the agents' links, the live feed and the page.
//!
//! `routes` lists every route, and each handler is in the file that is named for its subject.

pub mod access;
mod body;
mod close_calls;
pub mod connection;
mod cross_site;
mod export;
mod history;
mod imports;
mod lessons;
pub mod link;
mod listener;
mod live;
mod metrics;
mod occupancy;
mod openapi;
mod page;
mod pictures;
mod policy;
mod pool;
pub mod port;
mod practice;
mod problem;
mod questions;
mod recovery;
mod results;
mod robots;
mod routes;
mod rules;
mod second_looks;
mod server;
mod shadow;
mod showing;
mod status;
mod tracking;
pub mod version;
pub mod websocket;

pub use export::NOTICE_HEADER;
pub use imports::MAX_IMPORT_BYTES;
pub use listener::Listener;
pub use port::Listen;
pub use problem::{Problem, Reply};
