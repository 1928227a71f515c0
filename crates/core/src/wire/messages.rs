//! Every message between a host and the hub, by who sends it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FromMonitor, Query, Reply, Report, Run, TeamLists, TeamQuery, TeamUpdates, ToMonitor};
use crate::log::Batch;
use crate::recovery::{FromHost, FromHub};
use crate::{EntryId, Name};

/// The longest that either end of a link stays quiet.
pub const HEARTBEAT_MS: u64 = 250;

/// From a host to the hub.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Up {
    /// Asks for the log after this entry, or from its start.
    Fetch(Option<EntryId>),
    /// How the host's robots are doing.
    Report(Box<Report>),
    /// What its robots tell their teams.
    TeamUpdates(TeamUpdates),
    /// Asks who is in some teams.
    Teams(Vec<TeamQuery>),
    /// What to call an agent with the owner's token until it names a robot.
    Hello(Name),
    /// The reply to a [`Down::Query`] with this number.
    Reply(u64, Reply),
    /// The host has finished, and its robots are gone.
    Bye(Run),
    /// Trials, tables and tracking.
    Monitor(ToMonitor),
    /// About entries that the host holds and the hub lacks.
    Recovery(FromHost),
}

/// From the hub to a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Down {
    /// A stretch of the log, or a heartbeat.
    Log(Arc<Batch>),
    /// A relay's heartbeat while it hears nothing of the hub. It still carries team updates.
    Away(Missing),
    /// What teammates on other hosts say.
    TeamUpdates(TeamUpdates),
    /// Another host, which is alive, had a robot of this name first. Repeated while that holds.
    Taken(Name),
    /// Who is in the teams that the host asked about.
    Teams(TeamLists),
    /// A teacher has retired this robot. Repeated while the host reports it as offline.
    Retired(Name),
    /// Asks for more than a report holds.
    Query(u64, Query),
    /// Trials, tables and tracking.
    Monitor(FromMonitor),
    /// About entries that the host holds and the hub lacks.
    Recovery(FromHub),
}

/// What a relay cannot reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Missing {
    /// The hub, though it has the bus.
    Hub,
    /// The bus itself, so another relay may do better.
    Bus,
    /// A hub of its own version. The one on the bus speaks this protocol.
    Version(u32),
}
