//! Undoing one event of the history, which may be an undo itself.

use serde::{Deserialize, Serialize};
use tutela_core::Revision;
use tutela_core::gateway::{Counts, Event, Gateway};
use tutela_core::log::{Change, Redo, Refusal};
use tutela_core::practice::{PracticeChange, PracticeLog};
use tutela_core::task::Misfit;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Error;
use crate::practice::Trials;
use crate::practice::writes::SetUndone;
use crate::write::{LESSONS_PER_PART, Planned, Turn, Write};

/// What undoing an event did, or would do. The counts are 0 if all of it was undone already.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct EventUndone {
    /// The log's revision after it.
    pub revision: Revision,
    /// Whether the event was an undo, so that what is counted here is back.
    pub brought_back: bool,
    /// How many lessons, with those that others replace.
    pub lessons: usize,
    /// How many rules.
    pub rules: usize,
    /// How many confirmations.
    pub confirmations: usize,
    /// How many trials.
    pub trials: usize,
}

/// Undoes what an event taught or brought back, or brings back what it undid, all or none.
pub struct UndoEvent {
    /// Any of the event's entries.
    pub revision: Revision,
    /// One lesson, confirmation, rule or trial, if the others are to stay as they are.
    pub only: Option<Uuid>,
    pub dry_run: bool,
    pub trials: Trials,
}

impl Write for UndoEvent {
    /// All but its revision.
    type Reply = EventUndone;

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, EventUndone), Error> {
        let Self { revision, only, dry_run, trials } = self;
        let found = turn.gateway.read(move |gateway, _| {
            let event = gateway.history().event(revision)?;
            Some((event, is_undo(&gateway.entry(event.first).change)))
        });
        let unknown = || Error::NotFound(format!("the history has no revision {revision}"));
        let (event, brought_back) = found.await?.ok_or_else(unknown)?;
        if event.counts.total() == 0 {
            let cause = "neither teaches nor undoes a lesson, a confirmation, a rule or a trial";
            return Err(Refusal::from(Misfit(format!("revision {revision} {cause}"))).into());
        }
        turn.expect_lessons(event.counts.total());
        let mut reversal = Reversal::new(event, only);
        while reversal.next <= event.last {
            reversal = turn.gateway.read(|gateway, _| reversal.with_next_part(gateway)).await??;
        }
        let Reversal { undo, redo, trial, counts, .. } = reversal;
        let Counts { lessons, rules, confirmations, .. } = counts;
        let reply = EventUndone {
            revision,
            brought_back,
            lessons,
            rules,
            confirmations,
            trials: trial.iter().len(),
        };
        if let Some(id) = trial.filter(|_| !dry_run) {
            let (planned, ()) =
                SetUndone { trials, id, is_undone: !brought_back }.plan(turn).await?;
            return Ok((planned, reply));
        }
        let change = redo.change().or((!undo.is_empty()).then_some(Change::Undo(undo)));
        Ok((Planned::changes(change.filter(|_| !dry_run)), reply))
    }
}

fn is_undo(change: &Change) -> bool {
    match change {
        Change::Practice(change) => matches!(**change, PracticeChange::Undo(_)),
        change => matches!(change, Change::Undo(_)),
    }
}

/// The trial that the entry at `revision` guided, undid or brought back, if it is still so.
fn trial_of(change: &PracticeChange, revision: Revision, log: &PracticeLog) -> Option<Uuid> {
    let (id, undone_at) = match change {
        PracticeChange::Guided(guided) => (guided.id, None),
        PracticeChange::Redo(trial) => (trial.id, None),
        PracticeChange::Undo(trial) => (trial.id, Some(revision)),
        _ => return None,
    };
    (log.undone_at(id) == undone_at).then_some(id)
}

/// The plan so far. The gateway adds to it a little at a time.
struct Reversal {
    event: Event,
    only: Option<Uuid>,
    /// The first of the event's entries that has not been read.
    next: Revision,
    undo: Vec<Uuid>,
    redo: Redo,
    /// An event that is about a trial is about nothing else.
    trial: Option<Uuid>,
    counts: Counts,
}

impl Reversal {
    fn new(event: Event, only: Option<Uuid>) -> Self {
        let (undo, redo, counts) = Default::default();
        Self { event, only, next: event.first, undo, redo, trial: None, counts }
    }

    fn with_next_part(mut self, gateway: &Gateway) -> Result<Self, Refusal> {
        let log = gateway.log();
        let mut read = 0;
        while read < LESSONS_PER_PART && self.next <= self.event.last {
            let change = gateway.entry(self.next).change;
            if let Change::Practice(change) = &change {
                let trial = trial_of(change, self.next, log.practice_log());
                self.trial = trial.filter(|id| self.only.is_none_or(|only| only == *id));
            }
            let (ids, undone_at) = match &change {
                Change::Undo(ids) => (&ids[..], Some(self.next)),
                change => (change.taught(), None),
            };
            // What has been undone or brought back since is no longer this event's doing.
            let only = self.only.map(|id| undone_at.map_or(id, |_| log.confirmed_or(id)));
            for &id in ids.iter().filter(|&&id| log.undone_at(id) == undone_at) {
                if only.is_some_and(|only| only != id) || self.counts.add(id, log).is_none() {
                    continue;
                }
                match undone_at {
                    Some(_) => log.plan_redo(&mut self.redo, id)?,
                    None => self.undo.push(id),
                }
            }
            read += ids.len();
            self.next = self.next.next();
        }
        Ok(self)
    }
}
