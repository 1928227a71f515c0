//! The tables that a host has asked the monitor to learn again, after an undo or a redo.
//!
//! A robot goes on meanwhile with a provisional table. The host keeps what it practises, and adds
//! that to the table that comes, so the monitor never has to catch up with the robot.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::request::Request;
use super::{QSnapshot, Trajectory, Trial};
use crate::Name;
use crate::log::LogState;
use crate::wire::ToMonitor;

/// The most trials that a host adds to a relearned table, since its robots wait while it does.
/// Past that it asks for a later table.
const MOST_ADDED: usize = 64;
/// How many heartbeats a performing robot waits for its table.
const PATIENCE: u32 = 4;
const TABLES_PER_REQUEST: usize = 256;

struct Awaited {
    /// The history of the table that is asked for.
    wanted: QSnapshot,
    /// Whether the monitor has the trials in it.
    is_recorded: bool,
    /// The practice since then.
    since: Vec<Trial>,
    request: Request,
    heartbeats: u32,
}

impl Awaited {
    /// Whether it and the practice since still make the table with the history `needed`.
    fn leads_to(&self, needed: &QSnapshot, robot: &str, log: &LogState) -> bool {
        self.last() == needed.last && self.is_current(robot, log)
    }

    fn last(&self) -> Option<Uuid> {
        self.since.last().map(|trial| trial.id).or(self.wanted.last)
    }

    fn is_current(&self, robot: &str, log: &LogState) -> bool {
        let role = log.task().role_named(&self.wanted.role);
        role.is_ok_and(|role| log.practice_log().is_current(role, robot, &self.wanted))
    }
}

#[derive(Default)]
pub(super) struct Relearning {
    awaited: BTreeMap<Name, Awaited>,
    /// Whether there may be a request that has yet to be sent.
    is_urgent: bool,
}

impl Relearning {
    pub fn is_empty(&self) -> bool {
        self.awaited.is_empty()
    }

    pub fn is_urgent(&self) -> bool {
        self.is_urgent
    }

    /// Whether a robot's table was asked for only a moment ago. Most come within that time.
    pub fn is_imminent(&self, robot: &str) -> bool {
        self.awaited.get(robot).is_some_and(|awaited| awaited.heartbeats < PATIENCE)
    }

    /// Sees that a table which leads to `needed` is asked for.
    pub fn want(
        &mut self,
        robot: &Name,
        needed: QSnapshot,
        log: &LogState,
        is_unsent: impl Fn(Uuid) -> bool,
    ) {
        if self.awaited.get(robot).is_some_and(|awaited| awaited.leads_to(&needed, robot, log)) {
            return;
        }
        let awaited = Awaited {
            is_recorded: !needed.last.is_some_and(is_unsent),
            wanted: needed,
            since: Vec::new(),
            request: Request::default(),
            heartbeats: 0,
        };
        self.awaited.insert(robot.clone(), awaited);
        self.is_urgent = true;
    }

    /// Keeps a practice trial, if its robot's table is awaited.
    pub fn add(&mut self, trial: &Trial) {
        let Some(awaited) = self.awaited.get_mut(&trial.robot) else { return };
        if trial.follows != awaited.last() || awaited.since.len() == MOST_ADDED {
            self.awaited.remove(&trial.robot);
            return;
        }
        awaited.since.push(Trial {
            robot: trial.robot.clone(),
            table: trial.table.history(),
            experience: trial.experience.clone(),
            trail: Trajectory::default(),
            ..*trial
        });
    }

    /// Notes that a trial is no longer on its way to the monitor.
    pub fn note_sent(&mut self, trial: &Trial) {
        if let Some(awaited) = self.awaited.get_mut(&trial.robot)
            && awaited.wanted.last == Some(trial.id)
        {
            awaited.is_recorded = true;
            self.is_urgent = true;
        }
    }

    /// Has everything asked again.
    pub fn reconnect(&mut self) {
        self.awaited.values_mut().for_each(|awaited| awaited.request = Request::default());
        self.is_urgent = !self.is_empty();
    }

    /// Adds the requests that are due to `messages`.
    pub fn take_due(&mut self, log: &LogState, is_heartbeat: bool, messages: &mut Vec<ToMonitor>) {
        if !std::mem::take(&mut self.is_urgent) && !is_heartbeat {
            return;
        }
        let mut due = Vec::new();
        self.awaited.retain(|robot, awaited| {
            awaited.heartbeats = awaited.heartbeats.saturating_add(is_heartbeat.into());
            if !awaited.is_recorded || !awaited.request.is_due(is_heartbeat) {
                return true;
            }
            let is_current = awaited.is_current(robot, log);
            due.extend(is_current.then(|| (robot.clone(), awaited.wanted.clone())));
            is_current
        });
        messages.extend(due.chunks(TABLES_PER_REQUEST).map(|part| ToMonitor::Relearn(part.into())));
    }

    /// The robot's new table, if `relearned` is the one that was asked for and its `own` still
    /// needs it.
    pub fn finish(
        &mut self,
        robot: &Name,
        relearned: &QSnapshot,
        own: Option<&QSnapshot>,
        log: &LogState,
    ) -> Option<QSnapshot> {
        let wanted = &self.awaited.get(robot)?.wanted;
        if (wanted.last, wanted.upto) != (relearned.last, relearned.upto) {
            return None;
        }
        let awaited = self.awaited.remove(robot)?;
        let role = log.task().role_named(&relearned.role).ok()?;
        let practice_log = log.practice_log();
        let needed = practice_log.to_relearn(role, robot, own, log.head().revision)?;
        awaited
            .leads_to(&needed, robot, log)
            .then(|| practice_log.relearned(role, robot, relearned, awaited.since, &needed))
    }
}
