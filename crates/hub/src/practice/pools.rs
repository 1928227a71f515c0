//! The tables of pooled roles, brought up to date whenever a host or a reader asks for one.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::task::spawn_blocking;
use tutela_core::Name;
use tutela_core::practice::{FleetTable, PoolVersion, QSnapshot};
use tutela_core::wire::FromMonitor;

use super::trials::q_role;
use super::{Relearner, Trials};
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::views::PoolView;

/// A role's table, and how far it has followed the recorded trials.
struct Counted {
    table: FleetTable,
    /// The number of the last trial that it has seen.
    after: Option<i64>,
    /// The robots whose tables are being relearned, each with the history that is wanted.
    relearning: HashMap<Name, QSnapshot>,
    /// Those that are to be counted again, although they have no new trial.
    uncounted: BTreeSet<Name>,
}

type Roles = HashMap<String, Counted>;

#[derive(Clone)]
pub struct Pools {
    trials: Trials,
    gateway: GatewayHandle,
    relearner: Relearner,
    roles: Arc<Mutex<Roles>>,
}

impl Pools {
    pub fn new(trials: Trials, gateway: GatewayHandle, relearner: Relearner) -> Self {
        Self { trials, gateway, relearner, roles: Arc::default() }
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
    pub async fn view(&self, role: Option<&str>) -> Result<PoolView, Error> {
        let task = self.gateway.read_log(|log| log.task().clone()).await?;
        let role = q_role(&task, role)?;
        let view = self.read(&role.name, PoolView::new).await?;
        Ok(view.unwrap_or_else(|| PoolView::not_pooled(role)))
    }

    /// Reads a role's table, if the role is pooled. It holds every trial that is recorded by now.
    async fn read<T: Send + 'static>(
        &self,
        role: &str,
        read: fn(&mut FleetTable) -> T,
    ) -> Result<Option<T>, Error> {
        let Some(mut roles) = self.under_present_log(role).await? else { return Ok(None) };
        let (pools, role) = (self.clone(), role.to_owned());
        spawn_blocking(move || {
            let Some(counted) = roles.get_mut(&role) else { return Ok(None) };
            pools.count(counted)?;
            Ok(Some(read(&mut counted.table)))
        })
        .await?
    }

    /// Starts a pooled role's table anew, if the task or the log has outdated it.
    async fn under_present_log(&self, role: &str) -> Result<Option<OwnedMutexGuard<Roles>>, Error> {
        let mut roles = self.roles.clone().lock_owned().await;
        let (task, changed) =
            self.gateway.read_log(|log| (log.task().clone(), log.practice_log().changed())).await?;
        roles.retain(|_, counted| counted.table.is_of(&task, changed));
        if !roles.contains_key(role) {
            let (task, practice_log, _) = self.gateway.practice_log().await?;
            let pooled = task.role_named(role).ok().filter(|role| role.q.pooled);
            let Some(id) = pooled.map(|role| role.id) else { return Ok(None) };
            let table = FleetTable::new(task, id, practice_log);
            let (relearning, uncounted) = Default::default();
            roles.insert(role.into(), Counted { table, after: None, relearning, uncounted });
        }
        Ok(Some(roles))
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
            counted.relearning.remove(&robot);
            counted.table.count(&robot, own.as_ref());
            if let Some(wanted) = counted.table.to_relearn(&robot, own.as_ref()) {
                counted.relearning.insert(robot.clone(), wanted.clone());
                tokio::spawn(self.clone().count_relearned(robot, wanted));
            }
        }
        Ok(())
    }

    async fn count_relearned(self, robot: Name, wanted: QSnapshot) {
        let relearned = self.relearner.table(None, robot.clone(), wanted.clone()).await;
        let mut roles = self.roles.lock().await;
        let counted = roles.get_mut(&wanted.role);
        let Some(counted) = counted.filter(|it| it.relearning.get(&robot) == Some(&wanted)) else {
            return;
        };
        match relearned {
            Ok(Some(table)) => counted.table.count(&robot, Some(&table)),
            Ok(None) | Err(_) => _ = counted.uncounted.insert(robot),
        }
    }
}
