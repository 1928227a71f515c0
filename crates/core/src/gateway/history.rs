//! The log as teachers think of it: one event for each thing that somebody did.

use std::fmt;

use foldhash::HashMap;
use jiff::Timestamp;
use uuid::Uuid;

use crate::log::{Change, Entry, LogState};
use crate::practice::{PracticeChange, PracticeLog};
use crate::rules::RuleChange;
use crate::{Name, Revision};

/// One entry of the log, or the run of entries that one import or one large undo wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// Its first entry.
    pub first: Revision,
    /// Its last entry.
    pub last: Revision,
    /// What it taught, undid or brought back.
    pub counts: Counts,
    /// How many of those have been undone since, or brought back if it is an undo.
    pub reversed: usize,
}

/// So many of each thing that can be undone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Lessons, even those that others replace.
    pub lessons: usize,
    /// Rules.
    pub rules: usize,
    /// Confirmations.
    pub confirmations: usize,
    /// Trials.
    pub trials: usize,
}

impl Counts {
    /// Counts what has this id, and returns the revision that taught it.
    pub fn add(&mut self, id: Uuid, log: &LogState) -> Option<Revision> {
        let (count, revision) = if let Some((lesson, _)) = log.lesson(id) {
            (&mut self.lessons, lesson.revision)
        } else if let Some((rule, _)) = log.rules().get(id) {
            (&mut self.rules, rule.revision)
        } else {
            (&mut self.confirmations, log.confirmation(id)?.revision)
        };
        *count += 1;
        Some(revision)
    }

    /// All together.
    pub fn total(self) -> usize {
        self.lessons + self.rules + self.confirmations + self.trials
    }
}

impl fmt::Display for Counts {
    /// As in "3 lessons, 1 rule and 2 confirmations".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.lessons, "lesson"),
            (self.rules, "rule"),
            (self.confirmations, "confirmation"),
            (self.trials, "trial"),
        ];
        let counted =
            |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let parts = Vec::from_iter(kinds.into_iter().filter(|(count, _)| *count > 0).map(counted));
        match &parts[..] {
            [] => write!(f, "nothing"),
            [only] => write!(f, "{only}"),
            [first @ .., last] => write!(f, "{} and {last}", first.join(", ")),
        }
    }
}

/// What the entries of one event have in common.
#[derive(PartialEq)]
enum Run {
    Import(Uuid),
    Undo(Name, Timestamp),
    Redo(Name, Timestamp),
}

impl Run {
    fn of(entry: &Entry) -> Option<Self> {
        match &entry.change {
            Change::Undo(_) => Some(Self::Undo(entry.teacher.clone(), entry.at)),
            Change::Redo(_) => Some(Self::Redo(entry.teacher.clone(), entry.at)),
            change => change.import().map(Self::Import),
        }
    }
}

/// Every event of the log.
#[derive(Default)]
pub struct History {
    /// Oldest first.
    events: Vec<Event>,
    /// The newest event's, if more entries may belong to it.
    run: Option<Run>,
    /// The entries that have brought each id back. Undoing any of them undoes it again.
    redone: HashMap<Uuid, Vec<Revision>>,
}

impl History {
    /// Follows the entry that `log` is about to apply.
    pub(super) fn follow(&mut self, entry: &Entry, log: &LogState) {
        let revision = entry.mark.revision;
        let run = Run::of(entry);
        if run.is_none() || run != self.run {
            self.events.push(Event { first: revision, last: revision, ..Event::default() });
        }
        self.run = run;
        let newest = self.events.len() - 1;
        let mut counts = self.events[newest].counts;
        match &entry.change {
            Change::Teach(_) => counts.lessons += 1,
            Change::Rule(RuleChange::Add(_)) => counts.rules += 1,
            Change::Confirm(_) => counts.confirmations += 1,
            Change::Undo(ids) => {
                for &id in ids.iter().filter(|&&id| log.undone_at(id).is_none()) {
                    self.count_in_sources(id, counts.add(id, log), 1);
                }
            }
            Change::Redo(ids) => {
                for &id in ids {
                    let Some(undone) = log.undone_at(id) else { continue };
                    self.count_reversed(undone, 1);
                    self.count_in_sources(id, counts.add(id, log), -1);
                    self.redone.entry(id).or_default().push(revision);
                }
            }
            Change::Practice(change) => {
                counts.trials +=
                    usize::from(self.follow_trial(change, revision, log.practice_log()));
            }
            _ => {}
        }
        self.events[newest] = Event { last: revision, counts, ..self.events[newest] };
    }

    /// Says whether the change guides, undoes or brings back a trial.
    fn follow_trial(
        &mut self,
        change: &PracticeChange,
        revision: Revision,
        log: &PracticeLog,
    ) -> bool {
        let guided_at = |id| log.guided(id).map(|(at, _)| *at);
        match change {
            PracticeChange::Guided(_) => {}
            PracticeChange::Undo(trial) if log.undone_at(trial.id).is_none() => {
                self.count_in_sources(trial.id, guided_at(trial.id), 1);
            }
            PracticeChange::Redo(trial) => {
                let Some(undone) = log.undone_at(trial.id) else { return false };
                self.count_reversed(undone, 1);
                self.count_in_sources(trial.id, guided_at(trial.id), -1);
                self.redone.entry(trial.id).or_default().push(revision);
            }
            _ => return false,
        }
        true
    }

    /// Counts a change to `id` in the event that `taught` it, and in each that brought it back.
    fn count_in_sources(&mut self, id: Uuid, taught: Option<Revision>, change: isize) {
        let redone = self.redone.get(&id).cloned().unwrap_or_default();
        taught.into_iter().chain(redone).for_each(|at| self.count_reversed(at, change));
    }

    fn count_reversed(&mut self, revision: Revision, change: isize) {
        let at = self.events.partition_point(|event| event.first <= revision) - 1;
        self.events[at].reversed = self.events[at].reversed.saturating_add_signed(change);
    }

    /// The event that the entry at `revision` belongs to.
    pub fn event(&self, revision: Revision) -> Option<Event> {
        self.events.get(self.events.partition_point(|event| event.last < revision)).copied()
    }

    /// The events that ended before `revision`, newest first.
    pub fn before(&self, revision: Revision) -> impl Iterator<Item = Event> {
        let count = self.events.partition_point(|event| event.last < revision);
        self.events[..count].iter().rev().copied()
    }
}
