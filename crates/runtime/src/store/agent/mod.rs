//! An agent's databases: its copy of the log, its practice, and its teams.

mod held_back;
mod log_copy;
mod practice;
mod stores;
mod teams;

pub use log_copy::LogCopy;
pub(crate) use stores::AgentStores;
pub(crate) use teams::{TeamStore, open as open_teams};
