//! What is said on the bus, and on which subjects.
//!
//! The second word of a subject says who may publish on it. `deploy/nats/permissions.conf` relies
//! on that.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};
use tutela_core::routing::ConnectionId;
use tutela_core::routing::hubs::LogLength;
use tutela_core::wire::{Down, Run, TeamUpdates, Up};
use tutela_core::{EntryId, Name};

/// The SHA-256 of a token's secret. It names the token, and opens nothing.
pub type TokenHash = ByteArray<32>;

/// A hub's word that it is there, on [`BEACON`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Beacon {
    /// Its [`PROTOCOL`](tutela_core::wire::PROTOCOL).
    pub protocol: u32,
    /// What `--hub-name` chooses it by.
    pub name: Name,
    /// Grows whenever its [`Keys`] change.
    pub keys_edition: u64,
    /// How far its log has come. It has a default so that an older hub's `protocol` can be read.
    #[serde(default)]
    pub log: LogLength,
}

/// From a client to the hub, on [`to_hub`].
#[derive(Debug, Serialize, Deserialize)]
pub enum ToHub {
    /// Asks for a connection, unless it is open: an agent's, with its token, or else a
    /// simulation's.
    Open(ConnectionId, Option<TokenHash>),
    /// A message on a connection.
    Up(ConnectionId, Up),
    /// The connection has ended.
    Close(ConnectionId),
    /// The client's heartbeat.
    Alive,
    /// The client speaks this protocol, which is not the hub's. Every version must be able to read
    /// this, and the `protocol` and `name` of a [`Beacon`].
    OtherVersion(u32),
    /// A relay has turned away an agent at this address for its token.
    Refused(IpAddr),
}

/// From the hub to a client, on [`to_client`].
#[derive(Debug, Serialize, Deserialize)]
pub enum ToClient {
    /// One message for several connections.
    Down(Vec<ConnectionId>, Down),
    /// The hub has hung up.
    Closed(ConnectionId),
}

/// A relay's request for [`Keys`], on [`for_keys`].
#[derive(Debug, Serialize, Deserialize)]
pub struct KeysWanted {
    /// The public half of the relay's TLS key, if it needs a certificate.
    pub public_key: Option<ByteBuf>,
}

/// What a relay needs to let agents in, on [`keys`]. None of it is secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    /// As in the hub's [`Beacon`].
    pub edition: u64,
    /// The tokens that may open a connection, each with its name if it is a robot's.
    pub tokens: BTreeMap<TokenHash, Option<Name>>,
    /// A certificate for the relay's key, and then the hub's, which signed it.
    pub chain: Vec<ByteBuf>,
}

/// Between the processes that carry a team's robots, on [`team`].
#[derive(Debug, Serialize, Deserialize)]
pub enum ToTeam {
    /// The sender has begun to listen, and asks for the team updates held in this task version.
    Hello(Name, EntryId),
    /// What teammates say.
    TeamUpdates(TeamUpdates),
}

/// Where every hub announces itself.
pub const BEACON: &str = "tutela.hub.beacon";

/// Where a client gets the log, and all else from the hub.
pub fn to_client(client: Run) -> String {
    format!("tutela.hub.log.{:x}", client.0)
}

/// Where a relay gets its keys.
pub fn keys(relay: Run) -> String {
    format!("tutela.hub.keys.{:x}", relay.0)
}

/// Where a hub hears its clients.
pub fn to_hub(hub: Run) -> String {
    format!("tutela.host.{:x}", hub.0)
}

/// Where a hub is asked for keys.
pub fn for_keys(hub: Run) -> String {
    format!("tutela.relay.{:x}", hub.0)
}

/// Where a team speaks. Names are in hex, so that none is taken for a wildcard or a separator.
pub fn team(hub: &str, team: &str) -> String {
    format!("tutela.team.{}.{}", hex::encode(hub), hex::encode(team))
}
