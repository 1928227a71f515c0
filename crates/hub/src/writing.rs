//! Every write goes the same way: the gateway plans it, the store commits it, the gateway follows.

use std::time::Duration;

use tokio::sync::oneshot;
use tutela_core::gateway::Gateway;
use tutela_core::log::{Change, Entry, Plan};
use tutela_core::{Lesson, Name, Revision};
use uuid::Uuid;

use crate::store::Commit;
use crate::{Error, Hub, OWNER};

/// The gateway takes an import this many lessons at a time, and serves hosts in between.
pub(crate) const LESSONS_PER_TURN: usize = 128;
/// A pause's reply does not wait for a write of more lessons than this.
const LONG_WRITE: usize = 1000;
/// How often a pause that could not be stored is tried again.
const RETRY: Duration = Duration::from_secs(1);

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

    /// Pauses or resumes `robot`, or else the fleet. A pause holds at once, even if it cannot be
    /// stored or a long write is under way; then it has no revision yet.
    pub async fn pause(
        &self,
        teacher: &str,
        robot: Option<Name>,
        paused: bool,
    ) -> Result<Option<Revision>, Error> {
        let (hub, teacher, scope) = (self.clone(), Name::from(teacher), robot.clone());
        let asked = self.with(move |gateway| {
            if paused {
                gateway.rules.pause(scope.as_deref())?;
                gateway.last_asked_to_pause.insert(scope);
            } else {
                gateway.last_asked_to_pause.remove(&scope);
            }
            Ok::<_, Error>(())
        });
        asked.await??;
        let written = self.in_turn(async move {
            let planned = hub.with(move |gateway| match paused {
                // Again, in case a resume that was being stored has lifted it.
                true => gateway.rules.pause(robot.as_deref()).map(|()| None),
                false => gateway.rules.log().plan_pause(robot.as_deref(), false).map(Some),
            });
            let resume = planned.await??;
            hub.write(teacher, resume.into_iter().collect()).await
        });
        let mut is_long_write = self.0.is_long_write.subscribe();
        let long_write = async { is_long_write.wait_for(|&is_long| is_long).await.is_ok() };
        let written = tokio::select! {
            // First, since polling the write is what puts it in line.
            biased;
            written = written => written,
            true = long_write, if paused => return Ok(None),
        };
        match written {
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
    /// reach the gateway. It runs on the store's thread, so that its own work delays no pause.
    pub(crate) async fn in_turn<T: Send + 'static>(
        &self,
        write: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let ((sender, result), hub) = (oneshot::channel(), self.clone());
        self.0.store_thread.spawn(async move {
            let _pen = hub.0.pen.lock().await;
            let written = write.await;
            hub.0.is_long_write.send_replace(false);
            sender.send(written).ok();
        });
        result.await.map_err(|_| Error::Stopped)?
    }

    /// Says, in a write's turn, how many lessons it is about.
    pub(crate) fn expect_write_of(&self, lessons: usize) {
        self.0.is_long_write.send_replace(lessons > LONG_WRITE);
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
        mut changes: Vec<Change>,
        on_progress: impl Fn(f64),
    ) -> Result<Revision, Error> {
        let drafted = self.with(|gateway| {
            // A resume that waited for its turn must not lift a pause that came after it.
            if let [Change::Pause { robot, paused: false }] = &*changes
                && gateway.last_asked_to_pause.contains(robot)
            {
                changes.clear();
            }
            let (rules, at) = (&gateway.rules, jiff::Timestamp::now());
            let is_needed = rules.has_unsaved() || !changes.is_empty();
            let entries = is_needed.then(|| rules.entries(changes, teacher, at, new_stamp));
            (rules.log().head().revision, entries)
        });
        let (revision, entries) = drafted.await?;
        let Some(entries) = entries else { return Ok(revision) };
        self.commit(Box::new(entries), on_progress).await
    }

    /// Stores entries, has the gateway follow them, and returns the revision of the last.
    pub(crate) async fn commit(
        &self,
        entries: Box<dyn Iterator<Item = Entry> + Send>,
        on_progress: impl Fn(f64),
    ) -> Result<Revision, Error> {
        let stored = self.0.store.send(Commit(entries, self.1.clone())).await?;
        if matches!(stored, Err(Error::Revoked)) {
            return Err(Error::Revoked);
        }
        let trouble = stored.as_ref().err().map(ToString::to_string);
        self.with(|gateway| {
            if let (None, Some(trouble)) = (&gateway.store_error, &trouble) {
                tracing::error!("{trouble}");
            }
            gateway.store_error = trouble;
        })
        .await?;

        let mut revision = Revision::default();
        let mut rest = stored?.into_iter();
        let total = rest.len() as f64;
        while rest.len() > 0 {
            let turn = next_turn(&mut rest);
            revision = turn.last().map_or(revision, |entry| entry.mark.revision);
            let append = if rest.len() == 0 { Gateway::append } else { Gateway::append_part };
            let appended = self.with(move |gateway| {
                gateway.retractions += u64::from(turn.iter().any(retracts));
                let now = gateway.now();
                append(&mut gateway.rules, &turn, now)
            });
            appended.await??;
            on_progress(1.0 - rest.len() as f64 / total);
        }
        Ok(revision)
    }
}

/// Takes as many entries as the gateway follows at a time.
fn next_turn(rest: &mut impl Iterator<Item = Entry>) -> Vec<Entry> {
    let mut turn = Vec::new();
    let mut lessons = 0;
    while lessons < LESSONS_PER_TURN
        && let Some(entry) = rest.next()
    {
        lessons += if let Change::Undo(ids) = &entry.change { ids.len() } else { 1 };
        turn.push(entry);
    }
    turn
}

fn retracts(entry: &Entry) -> bool {
    match &entry.change {
        Change::Teach(lesson) => !lesson.replaces.is_empty(),
        change => matches!(change, Change::Undo(_)),
    }
}
