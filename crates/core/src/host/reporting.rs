//! What a host tells the hub, and when. Size and rate are bounded, whatever the host's size.

use std::collections::{BTreeSet, VecDeque};

use super::HostState;
use crate::wire::{Asked, Check, HEARTBEAT_MS, Head, Report, Up};
use crate::{Moment, Name, Revision};

const MOST_QUESTIONS: usize = 32;
const MOST_CHECKS: usize = 4;
const MOST_NAMED: usize = 3;
const MOST_LESSONS: usize = 8;
const MOST_LEFT: usize = 4096;
/// The reports that name a robot which has just left.
const LEFT_REPORTS: u8 = 4;
/// Each report also names this many who left earlier. A hub that missed it would keep their names
/// from other agents for good.
const LEFT_IN_TURN: usize = 4;

/// What is to go in the next report.
#[derive(Default)]
pub(super) struct Outbox {
    pub is_connected: bool,
    /// Whether team updates go anywhere. A relay carries them even without the hub.
    pub has_line: bool,
    /// Whether the line leads to a hub that lacks some of this log, and so takes only reports.
    is_ahead: bool,
    /// Whether the teacher would see something new.
    pub is_urgent: bool,
    /// The last robot of the last report, for an agent that takes its robots in turn.
    pub cursor: Option<Name>,
    pub sequence: u64,
    reported: Moment,
    next_heartbeat: Moment,
    /// Those with the lowest tickets, in order.
    checks: Vec<Check>,
    /// Oldest first, each with how many reports are still to name it.
    left: VecDeque<(Name, u8)>,
    freed: VecDeque<(Revision, u64)>,
}

impl Outbox {
    pub fn wants(&self, ticket: u32) -> bool {
        self.checks.get(MOST_CHECKS - 1).is_none_or(|last| ticket < last.ticket)
    }

    pub fn add_check(&mut self, check: Check) {
        self.checks.insert(self.checks.partition_point(|it| it.ticket <= check.ticket), check);
        self.checks.truncate(MOST_CHECKS);
    }

    pub fn forget_checks(&mut self) {
        self.checks.clear();
    }

    pub fn note_left(&mut self, name: Name) {
        self.left.drain(..(self.left.len() + 1).saturating_sub(MOST_LEFT));
        self.left.push_back((name, LEFT_REPORTS));
        self.is_urgent = true;
    }

    pub fn forget_left(&mut self, name: &str) {
        self.left.retain(|(left, _)| **left != *name);
        self.is_urgent = true;
    }

    pub fn note_lesson(&mut self, lesson: Revision) {
        self.freed.drain(..(self.freed.len() + 1).saturating_sub(MOST_LESSONS));
        self.freed.push_back((lesson, 0));
    }

    pub fn note_freed(&mut self, lesson: Revision, robots: usize) {
        if let Some((_, freed)) = self.freed.iter_mut().rfind(|(revision, _)| *revision == lesson) {
            *freed += robots as u64;
        }
        self.is_urgent = true;
    }

    fn take_left(&mut self) -> Vec<Name> {
        let fresh = self.left.iter_mut().rev().take_while(|(_, reports)| *reports > 0);
        let mut names = Vec::from_iter(fresh.map(|(name, reports)| {
            *reports -= 1;
            name.clone()
        }));
        let earlier = self.left.len() - names.len();
        let turns = (self.sequence as usize * LEFT_IN_TURN..).take(LEFT_IN_TURN.min(earlier));
        names.extend(turns.map(|turn| self.left[turn % earlier].0.clone()));
        names
    }
}

impl HostState {
    /// Whether the host has a line to the hub.
    pub fn is_connected(&self) -> bool {
        self.outbox.is_connected
    }

    /// Notes that the line has opened or closed. On a new line, everything is said again.
    pub fn set_connected(&mut self, is_connected: bool, now: Moment) {
        (self.outbox.is_connected, self.outbox.next_heartbeat) = (is_connected, now);
        self.outbox.has_line = is_connected;
        self.outbox.is_ahead = false;
        self.records.reconnect();
        self.repeat_pictures();
    }

    /// Notes that the line reaches teammates, but not the hub.
    pub fn set_hub_away(&mut self, now: Moment) {
        self.set_connected(false, now);
        self.outbox.has_line = true;
    }

    /// Notes that the hub on the line lacks some of this log. It is to see the robots, but gets no
    /// questions or trials, since nothing that it teaches would reach them.
    pub fn set_ahead(&mut self, now: Moment) {
        self.set_hub_away(now);
        self.outbox.is_ahead = true;
    }

    /// Sends the questions' pictures again, as after a report that was lost.
    pub fn repeat_pictures(&mut self) {
        self.waiting.open_mut().for_each(|question| question.picture_sent = false);
    }

    /// Whether any robot waits for a lesson.
    pub fn has_questions(&self) -> bool {
        self.waiting.count() > 0
    }

    /// Whether there is a question or a check for the teacher.
    pub fn needs_teacher(&self) -> bool {
        self.has_questions() || !self.outbox.checks.is_empty()
    }

    /// Whether it is still telling the hub or teammates of a robot that has left.
    pub fn has_tombstones(&self) -> bool {
        self.is_connected() && self.outbox.left.back().is_some_and(|(_, reports)| *reports > 0)
            || self.outbox.has_line && self.speaking.has_tombstones()
    }

    /// When there is next something to [`tell`](Self::tell).
    pub fn due(&self) -> Moment {
        let outbox = &self.outbox;
        match () {
            () if self.speaking.is_urgent() || self.membership.is_urgent() => outbox.reported,
            () if self.has_news_for_monitor() => outbox.reported,
            () if outbox.is_urgent => outbox.next_heartbeat.min(outbox.reported + self.gap_ms()),
            () => outbox.next_heartbeat,
        }
    }

    /// A lone robot's question goes up at once. A crowd always has news, and must take turns.
    fn gap_ms(&self) -> u64 {
        (self.count() as u64 * 3 / 2).clamp(5, 100)
    }

    /// What is due to go to the hub.
    pub fn tell(&mut self, now: Moment) -> Vec<Up> {
        let is_heartbeat = now >= self.outbox.next_heartbeat;
        if is_heartbeat {
            self.outbox.next_heartbeat = now + HEARTBEAT_MS;
            self.notice_silence(now);
            self.stop_watching(now);
        }
        let mut messages = Vec::new();
        if is_heartbeat || self.outbox.is_urgent && now >= self.outbox.reported + self.gap_ms() {
            (self.outbox.is_urgent, self.outbox.reported) = (false, now);
            if self.is_connected() {
                messages.push(Up::Report(Box::new(self.report(now))));
            } else if self.outbox.is_ahead {
                messages.push(Up::Report(Box::new(self.report(now).without_questions())));
            }
        }
        messages.extend(self.updates(is_heartbeat, now).into_iter().map(Up::TeamUpdates));
        messages.extend(self.ask_about_teams(is_heartbeat, now));
        messages.extend(self.tell_monitor(is_heartbeat).into_iter().map(Up::Monitor));
        messages
    }

    /// How the robots are doing now.
    pub fn report(&mut self, now: Moment) -> Report {
        self.outbox.sequence += 1;
        let mut checks = std::mem::take(&mut self.outbox.checks);
        checks
            .iter_mut()
            .filter(|it| it.picture.is_some())
            .skip(1)
            .for_each(|it| it.picture = None);
        Report {
            head: Head {
                run: self.run,
                sequence: self.outbox.sequence,
                task_version: self.log_state.task_version(),
                revision: self.log_state.head().revision,
                paused: self.pauses.as_of(None),
                simulated: self.mode.is_simulated(),
            },
            tallies: self.tallies(now),
            questions: self.questions(now),
            question_count: self.waiting.count() as u64,
            checks,
            robots: self.some_views(now),
            left: self.outbox.take_left(),
            freed: self.outbox.freed.iter().copied().collect(),
        }
    }

    fn questions(&mut self, now: Moment) -> Vec<Asked> {
        let limit = self.fewer_if_wide(MOST_QUESTIONS);
        let mut has_room = true;
        let asked = self.waiting.most_useful(limit).into_iter().map(|question| {
            let shown = question.shown.as_deref();
            let picture = shown.and_then(|shown| shown.picture.clone());
            let picture = picture.filter(|_| has_room && !question.picture_sent);
            has_room &= picture.is_none();
            question.picture_sent |= picture.is_some();
            let named = question.robots.iter().take(MOST_NAMED);
            let asked = Asked {
                situation: question.situation.clone(),
                reason: question.reason,
                waiting: question.robots.len() as u64,
                robots: named.map(|robot| self.seats[robot.index()].name.clone()).collect(),
                silent: Vec::new(),
                waited_ms: now.since(question.since),
                context: shown.and_then(|shown| shown.context.clone()),
                picture,
            };
            (asked, Vec::from_iter(question.robots.iter().take(MOST_NAMED).copied()))
        });
        let asked = Vec::from_iter(asked).into_iter().map(|(asked, robots)| {
            let state = &asked.situation.state;
            let silent =
                robots.into_iter().flat_map(|robot| self.silent_teammates(robot, state, now));
            let silent = BTreeSet::from_iter(silent.take(MOST_NAMED).cloned());
            Asked { silent: silent.into_iter().collect(), ..asked }
        });
        asked.collect()
    }

    /// How many states to send where `most` would do for narrow ones.
    pub(super) fn fewer_if_wide(&self, most: usize) -> usize {
        const NARROW: usize = 128;
        let widths = self.log_state.task().roles.iter().map(|role| role.features.len());
        most * NARROW / widths.fold(NARROW, usize::max)
    }
}
