//! The tables of pooled roles, brought up to date whenever a host or a reader asks for one.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use tokio::sync::{Mutex, Notify};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tutela_core::log::LogState;
use tutela_core::practice::{FleetTable, PoolVersion, QSnapshot};
use tutela_core::wire::FromMonitor;
use tutela_core::{Name, PolicyKey};

use super::relearner::Asker;
use super::trials::{PATIENCE, q_role};
use super::{Relearner, Trials};
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::lesson_reader::LessonReader;
use crate::views::PoolView;

/// A role's table, and how far it has followed the recorded trials.
struct Counted {
    table: FleetTable,
    /// The number of the last trial that it has seen.
    after: Option<i64>,
    /// The robots that are to be counted again, although they have no new trial.
    uncounted: BTreeSet<Name>,
}

#[derive(Clone)]
pub struct Pools {
    trials: Trials,
    gateway: GatewayHandle,
    relearner: Relearner,
    roles: Arc<Mutex<HashMap<String, Counted>>>,
    /// Told when a table has all its shares again.
    relearned: Arc<Notify>,
}

impl Pools {
    pub fn new(trials: Trials, gateway: GatewayHandle, relearner: Relearner) -> Self {
        Self { trials, gateway, relearner, roles: Arc::default(), relearned: Arc::default() }
    }

    /// The reply to a host that has the `known` version of a role's table.
    pub async fn newer(
        &self,
        role: String,
        known: Option<PoolVersion>,
    ) -> Result<FromMonitor, Error> {
        let table = self.read(&role, FleetTable::snapshot).await?;
        let table = table.filter(|table| known < Some(table.version()));
        Ok(FromMonitor::Pool { role, table })
    }

    /// The table of the `q` role with this name, or of the only one.
    pub async fn view(
        &self,
        role: Option<&str>,
        lessons: &LessonReader,
    ) -> Result<PoolView, Error> {
        let task = self.gateway.read_log(|log| log.task().clone()).await?;
        let role = q_role(&task, role)?;
        let read = self.read(&role.name, |fleet| (fleet.snapshot(), fleet.robots())).await?;
        let Some((fleet, robots)) = read else { return Ok(PoolView::not_pooled(role)) };
        let view = move |log: &LogState| {
            let role = q_role(log.task(), Some(&fleet.table.role))?;
            Ok(PoolView::new(role, &fleet.table, robots, log))
        };
        lessons.with_fitted(PolicyKey { role: role.id, owner: None }, view).await?
    }

    /// Reads a role's table, if the role is pooled. It holds every trial that is recorded by now,
    /// unless a share takes long to relearn.
    async fn read<T: Send + 'static>(
        &self,
        role: &str,
        read: fn(&mut FleetTable) -> T,
    ) -> Result<Option<T>, Error> {
        let relearned = self.relearned.notified();
        if self.read_now(role, |table| table.is_provisional()).await? == Some(true) {
            timeout(PATIENCE, relearned).await.ok();
        }
        self.read_now(role, read).await
    }

    async fn read_now<T: Send + 'static>(
        &self,
        role: &str,
        read: fn(&mut FleetTable) -> T,
    ) -> Result<Option<T>, Error> {
        let mut roles = self.roles.clone().lock_owned().await;
        let (task, practice_log, _) = self.gateway.practice_log().await?;
        roles.retain(|_, counted| counted.table.follow(&practice_log));
        let Some(id) = task.role_named(role).ok().filter(|it| it.q.pooled).map(|it| it.id) else {
            return Ok(None);
        };
        let (pools, role) = (self.clone(), role.to_owned());
        spawn_blocking(move || {
            let counted = roles.entry(role).or_insert_with(|| Counted {
                table: FleetTable::new(task, id, practice_log),
                after: None,
                uncounted: BTreeSet::new(),
            });
            pools.count(counted)?;
            Ok(Some(read(&mut counted.table)))
        })
        .await?
    }

    /// Counts the shares that have changed. It takes the file for one robot at a time, so recording
    /// goes on.
    fn count(&self, counted: &mut Counted) -> Result<(), Error> {
        let (robots, last) = self.trials.lock(|file| file.practised_after(counted.after))?;
        counted.uncounted.extend(robots);
        counted.after = Some(last);
        while let Some(robot) = counted.uncounted.first().cloned() {
            let own = self.trials.lock(|file| file.table(&robot))?;
            counted.uncounted.remove(&robot);
            if let Some(wanted) = counted.table.count(&robot, own.as_ref(), last) {
                tokio::spawn(self.clone().relearn(robot, wanted));
            }
        }
        Ok(())
    }

    async fn relearn(self, robot: Name, wanted: QSnapshot) {
        let relearned = self.relearner.table(Asker::Pool, robot.clone(), wanted.clone()).await;
        let mut roles = self.roles.lock().await;
        let Some(counted) = roles.get_mut(&wanted.role) else { return };
        match relearned {
            Ok(Some(table)) => counted.table.count_relearned(&robot, &wanted, &table),
            Ok(None) | Err(_) => _ = counted.uncounted.insert(robot),
        }
        if !counted.table.is_provisional() {
            self.relearned.notify_waiters();
        }
    }
}
