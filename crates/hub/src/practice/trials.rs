//! The recorded trials and tables, shared by all that read or add to them.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tutela_core::Name;
use tutela_core::log::LogState;
use tutela_core::practice::{Lineage, QSnapshot, Stage, Trajectory, Trial};
use tutela_core::task::{Learner, Misfit, Role, Task};
use uuid::Uuid;

use super::relearner::Asker;
use super::trial_file::{Range, Recorded, TrialFile};
use super::{Relearner, listing};
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::lesson_reader::LessonReader;
use crate::views::{TableView, TrialList, TrialQuery};

/// How long a reader waits for a table to be relearned, before it gets the provisional one.
pub(super) const PATIENCE: Duration = Duration::from_millis(500);
/// How many summaries of trials are read before others get their turn at the file.
const SUMMARIES_PER_TURN: usize = 256;

/// The `q` role with this name, which may be left out if the task has only one.
pub fn q_role<'a>(task: &'a Task, name: Option<&str>) -> Result<&'a Role, Misfit> {
    let roles: Vec<_> = task.roles.iter().filter(|role| role.learner == Learner::Q).collect();
    let role = if let (None, [only]) = (name, &*roles) { only } else { task.role_or_only(name)? };
    if role.learner != Learner::Q {
        return Err(Misfit(format!("role `{}` does not have `learner = \"q\"`", role.name)));
    }
    Ok(role)
}

#[derive(Clone)]
pub struct Trials {
    /// `None` once the hub has stopped. The lock is fair, so one who lets go of it lets others in.
    file: Arc<Mutex<Option<TrialFile>>>,
    gateway: GatewayHandle,
}

impl Trials {
    pub fn new(file: TrialFile, gateway: GatewayHandle) -> Self {
        Self { file: Arc::new(Some(file).into()), gateway }
    }

    /// Uses the file, on a thread where that holds nobody up.
    pub async fn with_file<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut TrialFile) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let trials = self.clone();
        spawn_blocking(move || trials.lock(work)).await?
    }

    /// Uses the file on this thread, which may block.
    pub fn lock<T>(
        &self,
        work: impl FnOnce(&mut TrialFile) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut file = self.file.blocking_lock();
        work(file.as_mut().ok_or(Error::Stopped)?)
    }

    /// The practice trials that a robot's `table` has come through. It may block.
    pub fn lineage(&self, robot: &str, table: &QSnapshot) -> Result<Lineage, Error> {
        let mut range =
            Range { robot: Some(robot.into()), stage: Some(Stage::Practise), ..Range::default() };
        let mut recorded = Vec::new();
        loop {
            let mut page = Vec::new();
            self.lock(|file| {
                file.each(&range, |summary| {
                    page.push(summary);
                    page.len() < SUMMARIES_PER_TURN
                })
            })?;
            let Some(last) = page.last() else { return Ok(Lineage::new(table, recorded)) };
            range.after = Some(last.number);
            recorded.extend(page.into_iter().map(|summary| summary.trial));
        }
    }

    pub async fn close(&self) {
        let file = self.file.clone();
        spawn_blocking(move || drop(file.blocking_lock().take())).await.ok();
    }

    pub async fn list(&self, query: TrialQuery) -> Result<TrialList, Error> {
        let (task, practice_log, _) = self.gateway.practice_log().await?;
        let trials = self.clone();
        spawn_blocking(move || listing::list(&trials, &task, &practice_log, query)).await?
    }

    pub async fn get(&self, id: Uuid) -> Result<Trial, Error> {
        self.with_file(move |file| {
            let Recorded { number, mut trial, .. } = file.whole(id)?;
            trial.trail = file.trajectory(number)?.unwrap_or_default();
            Ok(trial)
        })
        .await
    }

    pub async fn trajectory(&self, id: Uuid) -> Result<Option<Trajectory>, Error> {
        self.with_file(move |file| file.require(id).and_then(|found| file.trajectory(found.number)))
            .await
    }

    /// A robot's table in a role, or else in the one that it last practised, or the only one.
    pub async fn table(
        &self,
        robot: Name,
        role: Option<&str>,
        relearner: &Relearner,
        lessons: &LessonReader,
    ) -> Result<TableView, Error> {
        let name = robot.clone();
        let mut own = self.with_file(move |file| file.table(&name)).await?;
        let (task, practice_log, head) = self.gateway.practice_log().await?;
        let practised = own.as_ref().and_then(|own| q_role(&task, Some(&own.role)).ok());
        let role = practised.filter(|_| role.is_none()).map_or_else(|| q_role(&task, role), Ok)?;
        if let Some(wanted) = practice_log.to_relearn(role, &robot, own.as_ref(), head)
            && let Ok(relearned) =
                timeout(PATIENCE, relearner.table(Asker::Reader, robot.clone(), wanted)).await
        {
            own = relearned?.or(own);
        }
        let (policy, role) = (role.policy_of(&robot), role.name.clone());
        let view = move |log: &LogState| {
            Ok(TableView::new(q_role(log.task(), Some(&role))?, robot, own.as_ref(), log))
        };
        lessons.with_fitted(policy, view).await?
    }
}
