//! The robots of a host that teachers are driving.

use std::collections::BTreeMap;

use uuid::Uuid;

use crate::robot_id::RobotId;
use crate::task::Role;
use crate::wire::Drive;
use crate::{ActionId, Mode, Moment};

/// The longest that a drive runs on one guide, outside `q` roles.
pub const HOLD_MS: u64 = 450;

/// What a teacher's drive means for a robot's decision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driven {
    /// It is to do this.
    To {
        /// The action.
        action: ActionId,
        /// The showing that it teaches in, if it does.
        showing: Option<Uuid>,
    },
    /// The guide has lapsed, and it asked the robot to wait or the hub has not been heard since.
    /// The teacher may be cut off while still holding the key, so the robot must not set off.
    CutOff,
}

struct Held {
    action: ActionId,
    showing: Option<Uuid>,
    until: Moment,
    /// When the robot may decide for itself again.
    ends: Moment,
    /// Whether the hub has been pinged since then.
    has_pinged: bool,
}

pub(crate) struct Drives {
    mode: Mode,
    held: BTreeMap<RobotId, Held>,
}

impl Drives {
    pub fn new(mode: Mode) -> Self {
        Self { mode, held: BTreeMap::new() }
    }

    pub fn get(&self, robot: RobotId, now: Moment) -> Option<Driven> {
        let &Held { action, showing, until, ends, .. } = self.held.get(&robot)?;
        if now < until {
            return Some(Driven::To { action, showing });
        }
        // A world shares its process with the hub, and has no link to lose.
        (now < ends || !self.mode.is_simulated()).then_some(Driven::CutOff)
    }

    /// Takes a guide. It runs from when it was given, so one that was held up runs for less.
    pub fn set(&mut self, robot: RobotId, role: &Role, drive: &Drive, now: Moment) {
        let Ok(action) = role.action_named(&drive.action) else { return };
        let showing = match self.get(robot, now) {
            _ if !drive.is_renewal => drive.showing,
            Some(Driven::To { action: held, showing }) if held == action => showing,
            _ => return,
        };
        // A lockstep world's clock has no bearing on the hub's.
        let given = if self.mode.is_lockstep() { now } else { Moment(drive.given.ms).min(now) };
        let most_ms = if role.learns_from_rewards() { u64::MAX } else { HOLD_MS };
        let until = given + drive.for_ms.min(most_ms);
        let ends = until + drive.then_wait_ms;
        self.held.insert(robot, Held { action, showing, until, ends, has_pinged: false });
    }

    pub fn remove(&mut self, robot: RobotId) {
        self.held.remove(&robot);
    }

    pub fn remove_all(&mut self) {
        self.held.clear();
    }

    /// Notes that the hub has been heard, which frees the robots whose drives have ended.
    pub fn note_contact(&mut self, now: Moment) {
        self.held.retain(|_, held| now < held.ends);
    }

    /// When the next drive ends.
    pub fn due(&self) -> Option<Moment> {
        self.held.values().filter(|held| !held.has_pinged).map(|held| held.ends).min()
    }

    /// Whether to ping the hub: as soon as a drive has ended, and then at each heartbeat.
    pub fn take_ping(&mut self, is_heartbeat: bool, now: Moment) -> bool {
        let mut is_due = false;
        for held in self.held.values_mut().filter(|held| held.ends <= now) {
            is_due |= is_heartbeat || !held.has_pinged;
            held.has_pinged = true;
        }
        is_due
    }
}
