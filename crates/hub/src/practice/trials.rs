//! The recorded trials and tables, shared by all that read or add to them.

use std::sync::{Arc, Mutex, PoisonError};

use tokio::task::spawn_blocking;
use tutela_core::Name;
use tutela_core::practice::{Ending, Trial};
use tutela_core::task::{Learner, Misfit, Role, Task};
use uuid::Uuid;

use super::trial_file::{Range, Recorded, TrialFile};
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::views::{Order, TableView, TrialList, TrialQuery, TrialView};

const USUAL_LIMIT: usize = 1000;
const MAX_LIMIT: usize = 10_000;
/// The room for the tables of one list.
const MOST_BYTES: usize = 32 << 20;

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
    /// `None` once the hub has stopped.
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
        let file = self.file.clone();
        spawn_blocking(move || {
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            work(file.as_mut().ok_or(Error::Stopped)?)
        })
        .await?
    }

    pub async fn close(&self) {
        let file = self.file.clone();
        spawn_blocking(move || file.lock().map(|mut file| drop(file.take())).is_ok()).await.ok();
    }

    pub async fn list(&self, query: TrialQuery) -> Result<TrialList, Error> {
        let TrialQuery { robot, role, after, limit, order, all, q } = query;
        let (task, practice_log, _) = self.gateway.practice_log().await?;
        role.as_deref().map(|role| task.role_named(role)).transpose()?;
        let range = Range { robot, role, after, newest_first: order == Some(Order::Newest) };
        let limit = limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
        let with_table = q != Some(false);
        self.with_file(move |file| {
            let mut list = TrialList { trials: Vec::new(), more: false };
            let mut bytes = 0;
            file.each(&range, |recorded| {
                let undone = practice_log.undone_at(recorded.trial.id).is_some();
                if all != Some(true) && (undone || recorded.trial.ending == Ending::Interrupted) {
                    return true;
                }
                list.more = list.trials.len() == limit || bytes > MOST_BYTES;
                if !list.more {
                    bytes += if with_table { recorded.trial.table.weight() } else { 0 };
                    list.trials.push(TrialView::new(recorded, &task, undone, with_table));
                }
                !list.more
            })?;
            Ok(list)
        })
        .await
    }

    pub async fn get(&self, id: Uuid) -> Result<Trial, Error> {
        self.with_file(move |file| {
            let Recorded { number, mut trial, .. } = file.require(id)?;
            trial.trail = file.trajectory(number)?.unwrap_or_default();
            Ok(trial)
        })
        .await
    }

    pub async fn table(&self, robot: Name, role: Option<&str>) -> Result<TableView, Error> {
        let (task, practice_log, head) = self.gateway.practice_log().await?;
        let role = q_role(&task, role)?;
        let name = robot.clone();
        let own = self.with_file(move |file| file.table(&name)).await?;
        Ok(TableView::new(role, robot, own.as_ref(), &practice_log, head))
    }
}
