//! The hub's queries about robots, and a host's replies.

use serde::{Deserialize, Serialize};

use super::{Drive, Guide, Progress, RobotSearch, RobotView, TimelineEntry};
use crate::rules::Rule;
use crate::{EntryId, Name};

/// What the hub may ask a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// A page of robots.
    Robots(RobotSearch),
    /// One robot with its recent decisions. The host keeps more of them for a while after this.
    Robot(Name),
    /// The same, once that robot has been given a guide for its trial.
    Guide(Name, Guide),
    /// The same, once it has been given any other guide.
    Drive(Name, Drive),
    /// The same, once its demonstration takes no more examples.
    EndDemonstration(Name),
    /// How many waiting robots this rule would free, were it in the log.
    Frees(Box<Rule>),
}

impl Query {
    /// The one robot that it is about, if it is.
    pub fn robot(&self) -> Option<&Name> {
        match self {
            Self::Robots(_) | Self::Frees(_) => None,
            Self::Robot(name)
            | Self::Guide(name, _)
            | Self::Drive(name, _)
            | Self::EndDemonstration(name) => Some(name),
        }
    }
}

/// A host's reply to a [`Query`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// What the positions refer to.
    pub task_version: EntryId,
    /// The robots asked for, of those that the host has.
    pub robots: Vec<RobotView>,
    /// How many of its robots match a search, on this page or another.
    pub matches: u64,
    /// The recent decisions of the one robot, oldest first.
    pub timeline: Vec<TimelineEntry>,
    /// A built-in world's picture of the one robot's scene, as JSON text.
    pub scene: Option<String>,
    /// The one robot's trial and tracking.
    pub progress: Progress,
    /// How many waiting robots the rule would free.
    pub frees: u64,
}
