//! Reading many lessons, in a way that keeps the gateway's thread free for a pause.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::Mutex;
use tutela_core::log::{LogState, Standing};
use tutela_core::{EntryId, PolicyKey, Revision, Taught};

use crate::error::aside;
use crate::views::Lessons;
use crate::{Error, Hub};

/// The gateway looks at this many lessons at a time, and serves others in between.
pub(crate) const READ_PER_TURN: usize = 1024;

/// What readers share.
#[derive(Default)]
pub(crate) struct Reading {
    /// The live lessons as of an entry, for as long as any request uses them.
    live: Mutex<Option<(EntryId, Weak<Lessons>)>>,
    /// Held during a fit, so that two requests do not pay for the same one.
    fitted: Arc<Mutex<HashMap<PolicyKey, Fitted>>>,
    /// Held during other work for a reader, so that any number of them take one core.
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
        let is_guided = log_state.practice_log().taught(key).is_some();
        let changed = if is_guided { log_state.head().revision } else { policy.changed() };
        Self { task_version: log_state.task_version(), changed, is_empty: policy.count() == 0 }
    }
}

impl Hub {
    /// Does a reader's work on a thread apart, after that of the readers before it.
    pub(crate) async fn in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let turn = self.0.reading.background.clone().lock_owned().await;
        aside(move || {
            // Moved here, since the work goes on if the reader goes away.
            let _turn = turn;
            work()
        })
        .await
    }

    /// What `pick` makes of the lessons after `after`, oldest first. Writes may come in between.
    pub(crate) async fn scan<T: Send + 'static>(
        &self,
        mut after: Revision,
        pick: impl Fn(&Arc<Taught>, Standing) -> Option<T> + Clone + Send + 'static,
    ) -> Result<Vec<T>, Error> {
        let mut all = Vec::new();
        loop {
            let pick = pick.clone();
            let turn = self.with(move |gateway| {
                let stretch = || gateway.rules.log().lessons_after(after).take(READ_PER_TURN);
                let picked = stretch().filter_map(|(lesson, standing)| pick(lesson, standing));
                let last = stretch().nth(READ_PER_TURN - 1).map(|(lesson, _)| lesson.revision);
                (Vec::from_iter(picked), last)
            });
            let (picked, last) = turn.await?;
            all.extend(picked);
            let Some(last) = last else { return Ok(all) };
            after = last;
        }
    }

    /// The lessons that were live at one moment during the call.
    pub(crate) async fn live_lessons(&self) -> Result<Arc<Lessons>, Error> {
        let mut shared = self.0.reading.live.lock().await;
        let current = self.with(|gateway| {
            let log_state = gateway.rules.log();
            (log_state.task().clone(), log_state.head(), gateway.retractions)
        });
        let (task, head, retractions) = current.await?;
        let fresh = shared.as_ref().filter(|(as_of, _)| *as_of == head);
        if let Some(lessons) = fresh.and_then(|(_, lessons)| lessons.upgrade()) {
            return Ok(lessons);
        }
        let if_live =
            |lesson: &Arc<Taught>, standing| (standing == Standing::Live).then(|| lesson.clone());
        let mut live = self.scan(Revision(0), if_live).await?;
        // The scan may have seen both a lesson and its replacement, or neither.
        if self.with(|gateway| gateway.retractions).await? != retractions {
            let _no_writes = self.0.pen.lock().await;
            live = self.scan(Revision(0), if_live).await?;
        }
        let lessons = Arc::new(Lessons { task, live });
        *shared = Some((head, Arc::downgrade(&lessons)));
        Ok(lessons)
    }

    /// Runs `work` on a thread apart, with a log state in which the policy is fitted and which has no
    /// other. The hub fits only for this, since hosts fit their own.
    pub(crate) async fn with_fitted<R: Send + 'static>(
        &self,
        policy: PolicyKey,
        work: impl FnOnce(&LogState) -> R + Send + 'static,
    ) -> Result<R, Error> {
        let mut fitted = self.0.reading.fitted.clone().lock_owned().await;
        let key = policy.clone();
        let version = self.with(move |gateway| PolicyVersion::of(&key, gateway.rules.log()));
        let version = version.await?;
        if fitted.get(&policy).is_some_and(|known| known.version == version) {
            return aside(move || work(&fitted[&policy].log_state)).await;
        }
        let lessons = if version.is_empty { None } else { Some(self.live_lessons().await?) };
        let mut log_state = self.with(|gateway| gateway.rules.log().without_lessons()).await?;
        aside(move || {
            fitted.remove(&policy);
            // Not kept, since a request may name any robot.
            let Some(lessons) = lessons else { return work(&log_state) };
            let own = lessons.live.iter().filter(|lesson| lesson.situation.policy == policy);
            log_state.fit_to(own.cloned().collect());
            let result = work(&log_state);
            fitted.insert(policy, Fitted { version, log_state });
            result
        })
        .await
    }
}
