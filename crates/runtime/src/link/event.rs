//! What a link tells its host.

use actix::Message;
use tokio::sync::mpsc;
use tutela_core::host::Reach;
use tutela_core::log::Learned;
use tutela_core::wire::{Down, Up};

use super::LinkError;

/// What a link tells its host.
#[derive(Message)]
#[rtype(result = "()")]
pub enum LinkEvent {
    /// A connection is open. If it reaches the hub, the pauses and undos that the host missed are
    /// known.
    Connected(Reach, mpsc::Sender<Up>),
    /// The connection has closed, or none could be opened.
    Lost(LinkError),
    /// More of the host's first log has come, which is not whole yet.
    Fetching,
    /// What is new in the log. It is already stored.
    Learned(Learned),
    /// Anything else from the hub.
    Down(Down),
}
