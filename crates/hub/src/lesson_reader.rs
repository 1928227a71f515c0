//! Reading many lessons, in a way that keeps the gateway's thread free for a pause.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tutela_core::log::{LogState, Standing};
use tutela_core::{EntryId, PolicyKey, Revision, Taught};

use crate::Error;
use crate::gateway::GatewayHandle;
use crate::views::Lessons;
use crate::write::{Author, Planned, Turn, Write, WriterHandle};

/// The gateway looks at this many lessons at a time, and serves others in between.
pub const READ_PER_PART: usize = 1024;

pub struct LessonReader {
    gateway: GatewayHandle,
    writer: WriterHandle,
    /// The live lessons as of an entry, for as long as any request uses them.
    live: Mutex<Option<(EntryId, Weak<Lessons>)>>,
    /// Held during a fit, so that two requests do not pay for the same one.
    fitted: Arc<Mutex<HashMap<PolicyKey, Fitted>>>,
    /// Held during other work for a request, so that any number of them take one core.
    background: Arc<Mutex<()>>,
}

/// A log state that holds one policy's lessons, fitted.
struct Fitted {
    version: PolicyVersion,
    log_state: LogState,
}

/// Differs whenever a policy may decide otherwise.
#[derive(Clone, Copy, PartialEq)]
struct PolicyVersion {
    task_version: EntryId,
    changed: Revision,
    is_empty: bool,
}

impl PolicyVersion {
    fn of(key: &PolicyKey, log_state: &LogState) -> Self {
        let policy = log_state.policy(key);
        // Guided trials and stages bear on a `q` role too.
        let is_q = log_state.task().role(key.role).learns_from_rewards();
        let changed = if is_q { log_state.head().revision } else { log_state.changed(key) };
        Self { task_version: log_state.task_version(), changed, is_empty: policy.count() == 0 }
    }
}

impl LessonReader {
    pub fn new(gateway: GatewayHandle, writer: WriterHandle) -> Self {
        let (live, fitted, background) = Default::default();
        Self { gateway, writer, live, fitted, background }
    }

    /// Does a request's work on another thread, after that of the requests before it.
    pub async fn in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let turn = self.background.clone().lock_owned().await;
        let work = spawn_blocking(move || {
            // Moved here, since the work goes on if the request goes away.
            let _turn = turn;
            work()
        });
        Ok(work.await?)
    }

    /// The lessons that were live at one moment during the call.
    pub async fn live(&self) -> Result<Arc<Lessons>, Error> {
        let mut shared = self.live.lock().await;
        let current = self.gateway.read(|gateway, _| {
            (gateway.log().task().clone(), gateway.log().head(), gateway.retractions())
        });
        let (task, head, retractions) = current.await?;
        let fresh = shared.as_ref().filter(|(as_of, _)| *as_of == head);
        if let Some(lessons) = fresh.and_then(|(_, lessons)| lessons.upgrade()) {
            return Ok(lessons);
        }
        let mut live = scan(&self.gateway, Revision(0), if_live).await?;
        // The scan may have seen both a lesson and its replacement, or neither.
        if self.gateway.read(|gateway, _| gateway.retractions()).await? != retractions {
            (_, live) = self.writer.write(Author::owner(), ScanBetweenWrites).await?;
        }
        let lessons = Arc::new(Lessons { task, live });
        *shared = Some((head, Arc::downgrade(&lessons)));
        Ok(lessons)
    }

    /// Runs `work` on another thread, with a log state that holds only this policy, fitted.
    /// The hub fits only for this, since hosts fit their own.
    pub async fn with_fitted<R: Send + 'static>(
        &self,
        policy: PolicyKey,
        work: impl FnOnce(&LogState) -> R + Send + 'static,
    ) -> Result<R, Error> {
        let mut fitted = self.fitted.clone().lock_owned().await;
        let key = policy.clone();
        let version = self.gateway.read_log(move |log| PolicyVersion::of(&key, log)).await?;
        if fitted.get(&policy).is_some_and(|known| known.version == version) {
            return Ok(spawn_blocking(move || work(&fitted[&policy].log_state)).await?);
        }
        let lessons = if version.is_empty { None } else { Some(self.live().await?) };
        let mut log_state = self.gateway.read_log(LogState::without_lessons).await?;
        let work = spawn_blocking(move || {
            fitted.remove(&policy);
            // Not kept, since a request may name any robot.
            let Some(lessons) = lessons else { return work(&log_state) };
            let own = lessons.live.iter().filter(|lesson| lesson.situation.policy == policy);
            log_state.fit_to(own.cloned().collect());
            let result = work(&log_state);
            fitted.insert(policy, Fitted { version, log_state });
            result
        });
        Ok(work.await?)
    }
}

/// What `pick` makes of the lessons after `after`, oldest first. Writes may come in between.
pub async fn scan<T: Send + 'static>(
    gateway: &GatewayHandle,
    mut after: Revision,
    pick: impl Fn(&Arc<Taught>, Standing) -> Option<T> + Clone + Send + 'static,
) -> Result<Vec<T>, Error> {
    let mut all = Vec::new();
    loop {
        let pick = pick.clone();
        let part = gateway.read_log(move |log| {
            let stretch = || log.lessons_after(after).take(READ_PER_PART);
            let picked = stretch().filter_map(|(lesson, standing)| pick(lesson, standing));
            let last = stretch().nth(READ_PER_PART - 1).map(|(lesson, _)| lesson.revision);
            (Vec::from_iter(picked), last)
        });
        let (picked, last) = part.await?;
        all.extend(picked);
        let Some(last) = last else { return Ok(all) };
        after = last;
    }
}

fn if_live(lesson: &Arc<Taught>, standing: Standing) -> Option<Arc<Taught>> {
    (standing == Standing::Live).then(|| lesson.clone())
}

/// Reads the live lessons in the place of a write, so that none changes them meanwhile.
struct ScanBetweenWrites;

impl Write for ScanBetweenWrites {
    type Reply = Vec<Arc<Taught>>;

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, Self::Reply), Error> {
        Ok((Planned::Done(Revision(0)), scan(&turn.gateway, Revision(0), if_live).await?))
    }
}
