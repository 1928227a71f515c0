//! What hosts and the monitor say to each other. All of it is repeated until it has arrived.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{ExampleBatch, ShowingProgress};
use crate::practice::{FleetSnapshot, PoolVersion, QSnapshot, Tracking, TrackingState, Trial};
use crate::{Name, Revision};

/// From a host to the monitor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToMonitor {
    /// Asks for these teams' tracking states, now and at each frame. It lapses unless it is repeated.
    Watch(Vec<Name>),
    /// Trials to record, oldest first.
    Trials(Vec<Arc<Trial>>),
    /// Asks for the tables of the robots that the host may speak for, after this name.
    Recall(Option<Name>),
    /// Asks for robots' tables with these histories, learned again from the trials that stand.
    Relearn(Vec<(Name, QSnapshot)>),
    /// Asks for the fleet's table of a pooled role.
    Pool {
        /// Which role.
        role: String,
        /// The version that the host has.
        known: Option<PoolVersion>,
    },
    /// Steps of robots that are being shown what to do.
    Examples(ExampleBatch),
    /// Asks whether the hub can be heard.
    Ping,
}

/// From the monitor to a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FromMonitor {
    /// Teams' poses and rewards.
    TrackingStates(Vec<TrackingState>),
    /// The trials up to this one are recorded.
    Recorded(Uuid),
    /// The hub has taken a batch of examples.
    Taught {
        /// Which batch.
        round: u64,
        /// The log holds its lessons by this revision.
        revision: Revision,
    },
    /// The fleet's table of a pooled role.
    Pool {
        /// Which role.
        role: String,
        /// The table, if it is newer than the host's.
        table: Option<Arc<FleetSnapshot>>,
    },
    /// The reply to a ping.
    Pong,
    /// Some recorded tables, in order of their robots' names.
    Tables {
        /// The name that the recall went on from.
        after: Option<Name>,
        /// The tables.
        tables: Vec<(Name, QSnapshot)>,
        /// Whether there are more.
        more: bool,
    },
    /// A robot's table, learned again.
    Relearned(Name, Box<QSnapshot>),
}

/// A teacher's word to one robot in `imitate`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guide {
    /// The action to run.
    pub action: String,
    /// For how long at most.
    pub for_ms: u64,
    /// What lets the robot hand in a guided trial. Without one, this only prolongs a guide that
    /// still holds.
    #[serde(rename = "ticket")]
    pub permit: Option<Uuid>,
}

/// How one robot's trial is going.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Its steps so far.
    pub steps: u32,
    /// Its reward so far.
    pub reward: f64,
    /// The action that it is guided to.
    pub guide: Option<String>,
    /// What its host knows of its team's tracking.
    pub tracking: Option<Box<Tracking>>,
    /// Whether its rewards come from a tracker that sends no frames, so that it takes no guide.
    pub lacks_frames: bool,
    /// Its drive and its demonstration.
    pub showing: Box<ShowingProgress>,
}
