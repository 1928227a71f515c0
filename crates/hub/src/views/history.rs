//! The history: who did what, and when.

use serde::{Deserialize, Serialize};
use tutela_core::gateway::{Counts, Event, Gateway};
use tutela_core::log::{Change, Choice, LogState};
use tutela_core::practice::{PracticeChange, TrialRef};
use tutela_core::rules::RuleChange;
use tutela_core::{Lesson, Revision};
use utoipa::ToSchema;
use uuid::Uuid;

/// A stretch of the history.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct HistoryPage {
    /// Newest first.
    pub events: Vec<HistoryEvent>,
}

/// One thing that somebody did.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct HistoryEvent {
    /// Its last entry in the log. It is the `revision` in the reply to the request that did it.
    pub revision: Revision,
    /// The name of the token that did it.
    pub teacher: String,
    /// When, in RFC 3339.
    pub at: String,
    /// What sort of thing it was.
    pub kind: EventKind,
    /// The same in words.
    pub summary: String,
    /// The lesson that it taught, confirmed, undid or brought back, if that is just one.
    pub lesson: Option<Lesson>,
    /// The same for a rule, in words.
    pub sentence: Option<String>,
    /// How many lessons, rules, confirmations and trials it taught, undid or brought back.
    pub count: usize,
    /// How many of those undoing it would still change.
    pub undoable: usize,
}

/// What sort of thing somebody did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// Taught a lesson.
    Lesson,
    /// Confirmed a lesson.
    Confirmation,
    /// Taught a rule.
    Rule,
    /// Moved a rule.
    Move,
    /// Added lessons and rules from a file, a drive or a demonstration.
    Import,
    /// Undid lessons, confirmations and rules, or a trial.
    Undo,
    /// Undid an undo.
    Redo,
    /// Paused the fleet or a robot.
    Pause,
    /// Ended a pause.
    Resume,
    /// Let close calls go ahead, or stopped that.
    CloseCalls,
    /// Began or ended a drive or a demonstration.
    Showing,
    /// Set a stage, guided a trial, or put a Q table back.
    Practice,
    /// Set the task.
    Task,
    /// Revoked a token.
    Revocation,
    /// Chose what becomes of entries that the hub lacked.
    Recovery,
}

impl HistoryEvent {
    pub(crate) fn new(event: Event, gateway: &Gateway) -> Self {
        let entry = gateway.entry(event.first);
        let count = event.counts.total();
        let subject = match &entry.change {
            Change::Rule(RuleChange::Move { id, .. }) => Some(*id),
            Change::Undo(ids) if count == 1 => ids.first().copied(),
            change => change.taught().first().copied().filter(|_| count == 1),
        };
        let (kind, summary) = describe(&entry.change, event.counts, gateway.log());
        Self {
            revision: event.last,
            teacher: entry.teacher.to_string(),
            at: entry.at.to_string(),
            kind,
            summary,
            lesson: subject.and_then(|id| Some(gateway.lesson(id)?.0)),
            sentence: subject.and_then(|id| sentence(id, gateway.log())),
            count,
            undoable: count.saturating_sub(event.reversed),
        }
    }
}

fn sentence(rule: Uuid, log: &LogState) -> Option<String> {
    let (rule, _) = log.rules().get(rule)?;
    rule.listed(log.task().role_or_only(rule.written.role.as_deref()).ok()).sentence
}

fn describe(change: &Change, counts: Counts, log: &LogState) -> (EventKind, String) {
    if let Some(import) = change.import() {
        let summary = match log.showings().get(import).map(|record| &record.showing) {
            Some(shown) => format!("Taught {counts} in a {} of {}", shown.kind.word(), shown.robot),
            None => format!("Imported {counts}"),
        };
        return (EventKind::Import, summary);
    }
    let whom =
        |robot: Option<&str>| robot.map_or("the fleet".into(), |name| format!("robot {name}"));
    match change {
        Change::Teach(lesson) => {
            let summary = match (lesson.replaces.len(), &lesson.chose) {
                (0, None) => "Taught a lesson".into(),
                (0, Some(_)) => "Answered a check".into(),
                (lessons, _) => format!("Replaced {}", Counts { lessons, ..Counts::default() }),
            };
            (EventKind::Lesson, summary)
        }
        Change::Confirm(_) => (EventKind::Confirmation, "Confirmed a lesson".into()),
        Change::Rule(RuleChange::Add(rule)) => {
            let verb = if rule.replaces.is_empty() { "Taught" } else { "Changed" };
            (EventKind::Rule, format!("{verb} a rule"))
        }
        Change::Rule(RuleChange::Move { .. }) => (EventKind::Move, "Moved a rule".into()),
        Change::Undo(_) => (EventKind::Undo, format!("Undid {counts}")),
        Change::Redo(_) => (EventKind::Redo, format!("Brought back {counts}")),
        Change::Pause { robot, paused: true } => {
            (EventKind::Pause, format!("Paused {}", whom(robot.as_deref())))
        }
        Change::Pause { robot, paused: false } => {
            (EventKind::Resume, format!("Resumed {}", whom(robot.as_deref())))
        }
        Change::CloseCalls { role, guess } => {
            let of_role = role.as_ref().map(|role| format!(" of role {role}")).unwrap_or_default();
            let summary = match guess {
                true => format!("Let close calls{of_role} go ahead"),
                false => format!("Made close calls{of_role} wait"),
            };
            (EventKind::CloseCalls, summary)
        }
        Change::Show(showing) => {
            let verb = if showing.is_open { "Began" } else { "Ended" };
            (EventKind::Showing, format!("{verb} a {} of {}", showing.kind.word(), showing.robot))
        }
        Change::Practice(change) => describe_practice(change),
        Change::Task(_) => (EventKind::Task, "Set the task".into()),
        Change::Revoke(revoked) => {
            (EventKind::Revocation, format!("Revoked the token of {}", revoked.name))
        }
        Change::Settle(settlement) => {
            let verb =
                if settlement.choice == Choice::TakeBack { "Took back" } else { "Discarded" };
            (EventKind::Recovery, format!("{verb} entries that the hub lacked"))
        }
    }
}

fn describe_practice(change: &PracticeChange) -> (EventKind, String) {
    let named = |trial: &TrialRef| match &trial.practised_by {
        Some(robot) => format!("a practice trial of {robot}"),
        None => "a trial".into(),
    };
    let summary = match change {
        PracticeChange::Undo(trial) => return (EventKind::Undo, format!("Undid {}", named(trial))),
        PracticeChange::Redo(trial) => {
            return (EventKind::Redo, format!("Brought back {}", named(trial)));
        }
        PracticeChange::Stage { role, stage } => format!("Set role {role} to {}", stage.word()),
        PracticeChange::Guided(guided) => format!("Guided {} through a trial", guided.robot),
        PracticeChange::Restore { robot, .. } => format!("Put back an earlier Q table of {robot}"),
        PracticeChange::Share { robot, is_out: true } => {
            format!("Took the practice of {robot} out of the fleet's table")
        }
        PracticeChange::Share { robot, is_out: false } => {
            format!("Put the practice of {robot} back into the fleet's table")
        }
    };
    (EventKind::Practice, summary)
}
