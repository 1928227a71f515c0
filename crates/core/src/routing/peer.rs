//! Who is at the other end of a connection, and which robots it may speak for.

use serde::{Deserialize, Serialize};

use crate::Name;
use crate::name::{check_name, speaks_for};

/// Names one connection. A later one has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConnectionId(pub(crate) u64);

/// Who is at the other end of a connection.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Peer {
    /// A host in the hub's own process.
    Local,
    /// A host with the owner's token, which speaks for any robot.
    Owner,
    /// A host with the robot token of this name.
    Robot(Name),
    /// The bus, which takes every team update, and brings those of robots at relays.
    Bus,
}

impl Peer {
    /// The name of its token, if that is a robot's.
    pub fn token(&self) -> Option<&Name> {
        if let Self::Robot(token) = self { Some(token) } else { None }
    }

    /// Whether it may have a robot of this name.
    pub fn speaks_for(&self, robot: &str) -> bool {
        check_name(robot).is_ok()
            && match self {
                Self::Robot(token) => speaks_for(token, robot),
                Self::Local | Self::Owner | Self::Bus => true,
            }
    }
}
