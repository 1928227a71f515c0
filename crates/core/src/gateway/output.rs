//! What the gateway asks its shell to do.

use crate::routing::{ConnectionId, Peer};
use crate::wire::{Down, Progress, RobotView, TimelineEntry, ToMonitor};

/// Something for the shell to do.
#[derive(Debug)]
pub enum Output {
    /// Send this if the connection has room. All may be lost.
    Send(ConnectionId, Down),
    /// End this connection. The gateway has already closed it.
    HangUp(ConnectionId),
    /// The query with this number has its result.
    Found(u64, Found),
    /// Pass this on to the monitor.
    Monitor(ConnectionId, Peer, ToMonitor),
}

/// The result of a query.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// The robots, in order of name.
    pub robots: Vec<RobotView>,
    /// How many match a search, on this page or another.
    pub matches: u64,
    /// The recent decisions of the one robot, oldest first.
    pub timeline: Vec<TimelineEntry>,
    /// A built-in world's picture of the one robot's scene, as JSON text.
    pub scene: Option<String>,
    /// The one robot's trial and tracking, if its host answered.
    pub progress: Option<Progress>,
    /// How many robots the rule would free, on the hosts that answered.
    pub frees: u64,
}
