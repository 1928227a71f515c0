//! The bus: a bounded connection between one host and the hub, whatever carries it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;
use tutela_core::wire::{Down, Up};

/// The most messages that wait on a connection in each direction.
const CAPACITY: usize = 64;
/// A connection with this many messages waiting is not keeping up.
const BUSY_BACKLOG: usize = 8;

/// The largest message on a socket: an entry or a picture of 1 MiB, with room to spare.
pub const MAX_MESSAGE_BYTES: usize = 4 << 20;

/// Where agents connect, with `Authorization: Bearer TOKEN` and [`PROTOCOL_HEADER`].
pub const LINK_PATH: &str = "/api/link";

/// The header in which an agent gives its [`PROTOCOL`](tutela_core::wire::PROTOCOL).
pub const PROTOCOL_HEADER: &str = "tutela-protocol";

/// One end of a connection. Dropping it hangs up.
///
/// The hub only ever uses `try_send`, so a slow host slows nobody. Every message may be lost: a
/// gap in the log is fetched again, and the rest is repeated.
pub struct End<Out, In> {
    /// To the other end.
    pub tx: mpsc::Sender<Out>,
    /// From the other end.
    pub rx: mpsc::Receiver<In>,
}

/// A host's end of a connection.
pub type HostEnd = End<Up, Down>;
/// The hub's end of a connection.
pub type HubEnd = End<Down, Up>;

/// A connection in memory.
pub fn connection() -> (HostEnd, HubEnd) {
    let up = mpsc::channel(CAPACITY);
    let down = mpsc::channel(CAPACITY);
    (End { tx: up.0, rx: down.1 }, End { tx: down.0, rx: up.1 })
}

/// Sends a message if the connection has room. A busy host's connection must not fill with
/// heartbeats and then lose a lesson, so those get only half of it.
pub fn offer(sender: &mpsc::Sender<Down>, message: Down) {
    let is_beat = matches!(&message, Down::Log(batch) if batch.entries.is_empty())
        || matches!(message, Down::Away(_));
    if !is_beat || sender.capacity() > sender.max_capacity() / 2 {
        sender.try_send(message).ok();
    }
}

/// Whether `message` asks for more of the log on a connection whose host is not reading what it
/// has.
pub fn is_greedy(message: &Up, sender: &mpsc::Sender<Down>) -> bool {
    matches!(message, Up::Fetch(_)) && sender.max_capacity() - sender.capacity() >= BUSY_BACKLOG
}

/// A message as MessagePack.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(message).expect("wire messages hold nothing that MessagePack cannot")
}

/// The message in `bytes`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, rmp_serde::decode::Error> {
    rmp_serde::from_slice(bytes)
}
