//! What a host tells the hub, and when. Size and rate are bounded, whatever the host's size.

use std::collections::VecDeque;

use super::RobotId;
use super::robots::Robots;
use crate::wire::{Check, HEARTBEAT_MS, Leaver};
use crate::{Moment, Name, Revision};

const MOST_CHECKS: usize = 4;
const MOST_LESSONS: usize = 8;
const MOST_LEFT: usize = 4096;
/// The reports that name a robot which has just left.
const LEFT_REPORTS: u8 = 4;
/// Each report also names this many who left earlier. A hub that missed it would keep their names
/// from other agents for good.
const LEFT_IN_TURN: usize = 4;

/// What is to go in the next report.
#[derive(Default)]
pub(super) struct Reports {
    /// Whether the teacher would see something new.
    is_urgent: bool,
    /// The last robot of the last report, for an agent that takes its robots in turn.
    cursor: Option<Name>,
    sequence: u64,
    reported: Moment,
    next_heartbeat: Moment,
    /// Those with the lowest ranks, in order.
    checks: Vec<Check>,
    /// Oldest first, each with how many reports are still to name it.
    left: VecDeque<(Name, Moment, u8)>,
    /// The latest lessons and rules, each with how many robots it has freed.
    freed: VecDeque<(Revision, u64)>,
    /// What last freed each robot. One that asks again may be freed again by that lesson's fit.
    freed_by: Vec<Revision>,
}

impl Reports {
    /// Has the next report sent without waiting for the heartbeat.
    pub fn hurry(&mut self) {
        self.is_urgent = true;
    }

    /// Has the next heartbeat come at once.
    pub fn beat_at(&mut self, now: Moment) {
        self.next_heartbeat = now;
    }

    /// When the last report was due.
    pub fn last_due(&self) -> Moment {
        self.reported
    }

    /// When the next report is due, for a host of this many robots.
    pub fn next_due(&self, robots: usize) -> Moment {
        let soonest = self.reported + gap_ms(robots);
        if self.is_urgent { self.next_heartbeat.min(soonest) } else { self.next_heartbeat }
    }

    /// Says whether a heartbeat is due, and if so sets the next.
    pub fn take_heartbeat(&mut self, now: Moment) -> bool {
        let is_due = now >= self.next_heartbeat;
        if is_due {
            self.next_heartbeat = now + HEARTBEAT_MS;
        }
        is_due
    }

    /// Says whether a report is due, and if so counts it as sent.
    pub fn take_due(&mut self, is_heartbeat: bool, robots: usize, now: Moment) -> bool {
        let is_due = is_heartbeat || self.is_urgent && now >= self.reported + gap_ms(robots);
        if is_due {
            self.is_urgent = false;
            self.reported = now;
        }
        is_due
    }

    /// The number of the last report.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    pub fn next_sequence(&mut self) -> u64 {
        self.sequence += 1;
        self.sequence
    }

    /// The robots to show: a world's first few, or the next few of an agent.
    pub fn take_robots(&mut self, robots: &Robots, limit: usize) -> Vec<RobotId> {
        if !robots.are_real() {
            return robots.ids().take(limit).collect();
        }
        let turns = robots.after(self.cursor.as_deref()).chain(robots.after(None));
        let shown = Vec::from_iter(turns.take(limit.min(robots.count())));
        self.cursor = shown.last().map(|&robot| robots[robot].name.clone());
        shown
    }

    pub fn wants_check(&self, rank: u32) -> bool {
        self.checks.get(MOST_CHECKS - 1).is_none_or(|last| rank < last.rank)
    }

    pub fn has_checks(&self) -> bool {
        !self.checks.is_empty()
    }

    pub fn add_check(&mut self, check: Check) {
        let at = self.checks.partition_point(|held| held.rank <= check.rank);
        self.checks.insert(at, check);
        self.checks.truncate(MOST_CHECKS);
    }

    /// The checks, of which only one keeps its picture.
    pub fn take_checks(&mut self) -> Vec<Check> {
        let pictured = self.checks.iter_mut().filter(|check| check.picture.is_some());
        pictured.skip(1).for_each(|check| check.picture = None);
        std::mem::take(&mut self.checks)
    }

    /// Whether reports are still to name a robot that has just left.
    pub fn has_fresh_leavers(&self) -> bool {
        self.left.back().is_some_and(|(.., reports)| *reports > 0)
    }

    pub fn note_left(&mut self, name: Name, seen: Moment) {
        self.left.drain(..(self.left.len() + 1).saturating_sub(MOST_LEFT));
        self.left.push_back((name, seen, LEFT_REPORTS));
        self.is_urgent = true;
    }

    pub fn forget_left(&mut self, name: &str) {
        self.left.retain(|(left, ..)| **left != *name);
        self.is_urgent = true;
    }

    pub fn note_lesson(&mut self, lesson: Revision) {
        self.freed.drain(..(self.freed.len() + 1).saturating_sub(MOST_LESSONS));
        self.freed.push_back((lesson, 0));
    }

    pub fn note_freed(&mut self, lesson: Revision, robots: &[RobotId]) {
        if let Some((_, freed)) = self.freed.iter_mut().rfind(|(revision, _)| *revision == lesson) {
            for robot in robots {
                self.freed_by.resize(self.freed_by.len().max(robot.index() + 1), Revision(0));
                let earlier = std::mem::replace(&mut self.freed_by[robot.index()], lesson);
                *freed += u64::from(earlier != lesson);
            }
        }
        self.is_urgent = true;
    }

    pub fn freed(&self) -> Vec<(Revision, u64)> {
        self.freed.iter().copied().collect()
    }

    pub fn take_left(&mut self, now: Moment) -> Vec<Leaver> {
        let leaver = |(robot, seen, _): &(Name, Moment, u8)| Leaver {
            robot: robot.clone(),
            quiet_ms: now.since(*seen),
        };
        let fresh = self.left.iter_mut().rev().take_while(|(.., reports)| *reports > 0);
        let mut leavers = Vec::from_iter(fresh.map(|left| {
            left.2 -= 1;
            leaver(left)
        }));
        let earlier = self.left.len() - leavers.len();
        let turns = (self.sequence as usize * LEFT_IN_TURN..).take(LEFT_IN_TURN.min(earlier));
        leavers.extend(turns.map(|turn| leaver(&self.left[turn % earlier])));
        leavers
    }
}

/// A lone robot's question goes up at once. A crowd always has something new, and must take turns.
fn gap_ms(robots: usize) -> u64 {
    (robots as u64 * 3 / 2).clamp(5, 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_robot_that_a_lesson_and_then_its_fit_free_is_counted_once() {
        let mut reports = Reports::default();
        let [first, second] = [0, 1].map(RobotId);
        reports.note_lesson(Revision(1));
        reports.note_freed(Revision(1), &[second]);
        reports.note_freed(Revision(1), &[first, second]);
        reports.note_lesson(Revision(2));
        reports.note_freed(Revision(2), &[second]);
        assert_eq!(reports.freed(), [(Revision(1), 2), (Revision(2), 1)]);
    }
}
