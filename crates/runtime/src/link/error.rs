//! Why a link is down.

use tutela_core::log::LogError;
use tutela_core::wire::{Mismatch, Missing, PROTOCOL};

use crate::store::StoreError;

/// Why a link is down, or cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    /// The address or the token is not one.
    #[error("{0}")]
    Access(String),
    /// No connection came about.
    #[error("cannot reach {url}: {cause}")]
    Unreachable {
        /// Where.
        url: String,
        /// Why.
        cause: String,
    },
    /// The hub answered, and said no.
    #[error("the hub at {url} refused the connection: {cause}")]
    Refused {
        /// Where.
        url: String,
        /// Its words.
        cause: String,
    },
    /// The hub has stopped its heartbeat.
    #[error("the hub has stopped answering")]
    Quiet,
    /// A relay answers, but cannot help.
    #[error("{}", relay_trouble(*.0))]
    Away(Missing),
    /// The hub hung up.
    #[error("the hub closed the connection")]
    Closed,
    /// The log makes no sense.
    #[error(transparent)]
    Log(#[from] LogError),
    /// A file in the agent's folder cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
}

fn relay_trouble(missing: Missing) -> String {
    match missing {
        Missing::Hub => "the relay cannot reach the hub".into(),
        Missing::Bus => "the relay cannot reach the bus".into(),
        Missing::Version(hub) => Mismatch(("hub", hub), ("relay", PROTOCOL)).to_string(),
    }
}

impl LinkError {
    /// Whether trying again soon could help.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Away(_) | Self::Closed)
    }
}
