//! Every write goes the same way: the gateway plans it, the store commits it, the gateway follows.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tutela_core::gateway::Gateway;
use tutela_core::log::{Change, Ledger, Plan, Standing};
use tutela_core::{Lesson, Name, Revision};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::store::Commit;
use crate::{Error, Hub, OWNER};

/// The gateway takes an import this many lessons at a time, and serves hosts in between.
pub(crate) const LESSONS_PER_TURN: usize = 128;
/// How often a pause that could not be stored is tried again.
const RETRY: Duration = Duration::from_secs(1);

/// Which lessons to undo.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Undo {
    /// These.
    Ids(Vec<Uuid>),
    /// Those that this import brought.
    Import(Uuid),
    /// Those taught after this revision.
    Since(Revision),
}

/// What an undo did.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Undone {
    /// The revision from which they are all undone.
    pub revision: Revision,
    /// How many were not undone already.
    pub undone: usize,
}

pub(crate) fn new_stamp() -> i64 {
    let (high, low) = Uuid::new_v4().as_u64_pair();
    (high ^ low).cast_signed()
}

impl Hub {
    /// Teaches `lesson` under `id`, and returns its revision once it is stored.
    pub async fn teach(&self, teacher: &str, id: Uuid, lesson: Lesson) -> Result<Revision, Error> {
        Ok(self.put(teacher, id, lesson).await?.0)
    }

    /// As [`teach`](Self::teach), and says whether the lesson is new.
    pub(crate) async fn put(
        &self,
        teacher: &str,
        id: Uuid,
        lesson: Lesson,
    ) -> Result<(Revision, bool), Error> {
        let (hub, teacher) = (self.clone(), Name::from(teacher));
        self.in_turn(async move {
            match hub.with(move |gateway| gateway.rules.plan_teach(id, lesson)).await?? {
                Plan::Done(revision) => Ok((revision, false)),
                Plan::Write(change) => Ok((hub.write(teacher, vec![change]).await?, true)),
            }
        })
        .await
    }

    /// Undoes lessons, all or none.
    pub async fn undo(&self, teacher: &str, which: Undo, dry_run: bool) -> Result<Undone, Error> {
        let (hub, teacher) = (self.clone(), Name::from(teacher));
        self.in_turn(async move {
            match hub.with(move |gateway| which.plan(gateway.rules.ledger())).await?? {
                (Plan::Done(revision), undone) => Ok(Undone { revision, undone }),
                (Plan::Write(change), undone) => {
                    let changes = if dry_run { Vec::new() } else { vec![change] };
                    Ok(Undone { revision: hub.write(teacher, changes).await?, undone })
                }
            }
        })
        .await
    }

    /// Pauses or resumes `robot`, or else the fleet. A pause holds at once, even if it cannot be
    /// stored; then it has no revision yet.
    pub async fn pause(
        &self,
        teacher: &str,
        robot: Option<Name>,
        paused: bool,
    ) -> Result<Option<Revision>, Error> {
        let (hub, teacher, scope) = (self.clone(), Name::from(teacher), robot.clone());
        if paused {
            self.with(move |gateway| gateway.rules.pause(scope.as_deref())).await??;
        }
        let written = self.in_turn(async move {
            let planned = hub.with(move |gateway| match paused {
                // Again, in case a resume that was waiting for its turn has lifted it.
                true => gateway.rules.pause(robot.as_deref()).map(|()| None),
                false => gateway.rules.ledger().plan_pause(robot.as_deref(), false).map(Some),
            });
            let resume = planned.await??;
            hub.write(teacher, resume.into_iter().collect()).await
        });
        match written.await {
            Err(Error::Unwritable(_)) if paused => Ok(None),
            result => result.map(Some),
        }
    }

    pub(crate) async fn keep_saving_pauses(self) {
        while !matches!(self.save_pauses().await, Err(Error::Stopped)) {
            tokio::time::sleep(RETRY).await;
        }
    }

    pub(crate) async fn save_pauses(&self) -> Result<Revision, Error> {
        let hub = self.clone();
        self.in_turn(async move { hub.write(OWNER.into(), Vec::new()).await }).await
    }

    /// Runs a write alone, and to its end even if the caller goes away: what is stored must also
    /// reach the gateway.
    pub(crate) async fn in_turn<T: Send + 'static>(
        &self,
        write: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let ((sender, result), hub) = (oneshot::channel(), self.clone());
        self.0.gateway_thread.spawn(async move {
            let _pen = hub.0.pen.lock().await;
            sender.send(write.await).ok();
        });
        result.await.map_err(|_| Error::Stopped)?
    }

    pub(crate) async fn write(
        &self,
        teacher: Name,
        changes: Vec<Change>,
    ) -> Result<Revision, Error> {
        self.write_showing(teacher, changes, |_| {}).await
    }

    /// Stores any unsaved pauses and then `changes`, and returns the log's revision.
    pub(crate) async fn write_showing(
        &self,
        teacher: Name,
        changes: Vec<Change>,
        on_progress: impl Fn(f64),
    ) -> Result<Revision, Error> {
        let drafted = self.with(|gateway| {
            let (rules, at) = (&gateway.rules, jiff::Timestamp::now());
            let is_needed = rules.has_unsaved() || !changes.is_empty();
            let entries = is_needed.then(|| rules.entries(changes, teacher, at, new_stamp));
            (rules.ledger().head().revision, entries)
        });
        let (mut revision, entries) = drafted.await?;
        let Some(entries) = entries else { return Ok(revision) };

        let stored = self.0.store.send(Commit(Box::new(entries))).await?;
        let trouble = stored.as_ref().err().map(ToString::to_string);
        self.with(|gateway| {
            if let (None, Some(trouble)) = (&gateway.store_error, &trouble) {
                tracing::error!("{trouble}");
            }
            gateway.store_error = trouble;
        })
        .await?;

        let mut rest = stored?.into_iter();
        let total = rest.len() as f64;
        while rest.len() > 0 {
            let turn: Vec<_> = rest.by_ref().take(LESSONS_PER_TURN).collect();
            revision = turn.last().map_or(revision, |entry| entry.mark.revision);
            let append = if rest.len() == 0 { Gateway::append } else { Gateway::append_part };
            self.with(move |gateway| {
                let now = gateway.now();
                append(&mut gateway.rules, &turn, now)
            })
            .await??;
            on_progress(1.0 - rest.len() as f64 / total);
        }
        Ok(revision)
    }
}

impl Undo {
    /// The plan, and how many lessons it undoes.
    fn plan(self, ledger: &Ledger) -> Result<(Plan, usize), Error> {
        let mut ids: Vec<_> = match self {
            Self::Ids(ids) => ids,
            Self::Since(revision) => ledger.lessons_after(revision).map(|(it, _)| it.id).collect(),
            Self::Import(import) => {
                let all = ledger.lessons_after(Revision(0));
                let ids =
                    Vec::from_iter(all.filter(|it| it.0.import == Some(import)).map(|it| it.0.id));
                if ids.is_empty() {
                    return Err(Error::NotFound(format!("there is no import {import}")));
                }
                ids
            }
        };
        // Oldest first, so that no part of the undo revives a lesson that a later part takes back.
        ids.sort_by_cached_key(|&id| ledger.lesson(id).map(|(lesson, _)| lesson.revision));
        ids.dedup();
        let stands = |id: &&Uuid| !matches!(ledger.lesson(**id), Some((_, Standing::Undone(_))));
        let count = ids.iter().filter(stands).count();
        Ok((ledger.plan_undo(ids)?, count))
    }
}
