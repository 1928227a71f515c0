//! Learns robots' tables again after an undo or a redo, where that holds nobody up.
//!
//! A table is relearned when its host, or a reader, asks for it. The log and the recorded trials
//! say all that it needs, so a hub that is killed meanwhile is simply asked again.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::task::spawn_blocking;
use tutela_core::practice::{Lineage, PracticeLog, QSnapshot, Start, Trial};
use tutela_core::routing::ConnectionId;
use tutela_core::task::Role;
use tutela_core::{Name, Revision};
use uuid::Uuid;

use super::Trials;
use crate::Error;
use crate::gateway::GatewayHandle;

/// The most requests that wait. Those past it are asked again.
const MOST_WAITING: usize = 10_000;

/// Who waits for a table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Asker {
    Host(ConnectionId),
    /// Anyone who reads a robot's table through the API.
    Reader,
    Pool,
}

/// Who asks for which table of which robot.
type Asked = (Asker, Name, Option<Uuid>, Revision);

#[derive(Clone)]
pub struct Relearner {
    trials: Trials,
    gateway: GatewayHandle,
    waiting: Arc<Mutex<HashSet<Asked>>>,
    /// One table is relearned at a time, so that the hub keeps its other cores.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Relearner {
    pub fn new(trials: Trials, gateway: GatewayHandle) -> Self {
        Self { trials, gateway, waiting: Arc::default(), turn: Arc::default() }
    }

    /// A robot's table with the history `wanted`. There is none if the log has outdated that
    /// meanwhile, or if `asker` is waiting for it already. The work goes on if the caller goes away.
    pub async fn table(
        &self,
        asker: Asker,
        robot: Name,
        wanted: QSnapshot,
    ) -> Result<Option<QSnapshot>, Error> {
        let asked = (asker, robot.clone(), wanted.last, wanted.upto);
        if !self
            .with_waiting(|waiting| waiting.len() < MOST_WAITING && waiting.insert(asked.clone()))
        {
            return Ok(None);
        }
        let relearner = self.clone();
        tokio::spawn(async move {
            let table = relearner.find(robot, wanted).await;
            relearner.with_waiting(|waiting| waiting.remove(&asked));
            table
        })
        .await?
    }

    fn with_waiting<T>(&self, work: impl FnOnce(&mut HashSet<Asked>) -> T) -> T {
        work(&mut self.waiting.lock().unwrap_or_else(PoisonError::into_inner))
    }

    async fn find(&self, robot: Name, wanted: QSnapshot) -> Result<Option<QSnapshot>, Error> {
        if let Some(table) = self.run(&robot, &wanted, Job::look_up).await? {
            return Ok(Some(table));
        }
        let _turn = self.turn.lock().await;
        self.run(&robot, &wanted, Job::relearn).await
    }

    /// Does `work` on another thread, if `wanted` holds under the log as it is now.
    async fn run(
        &self,
        robot: &Name,
        wanted: &QSnapshot,
        work: fn(&Job) -> Result<Option<QSnapshot>, Error>,
    ) -> Result<Option<QSnapshot>, Error> {
        let (task, practice_log, head) = self.gateway.practice_log().await?;
        let Ok(role) = task.role_named(&wanted.role).cloned() else { return Ok(None) };
        if wanted.upto > head || !practice_log.is_current(&role, robot, wanted) {
            return Ok(None);
        }
        let trials = self.trials.clone();
        let job =
            Job { trials, practice_log, role, robot: robot.clone(), wanted: wanted.history() };
        spawn_blocking(move || work(&job)).await?
    }
}

/// One table to relearn. It takes the file for one trial at a time, so recording goes on.
struct Job {
    trials: Trials,
    practice_log: PracticeLog,
    role: Role,
    robot: Name,
    wanted: QSnapshot,
}

impl Job {
    /// The table, if it has been relearned before.
    fn look_up(&self) -> Result<Option<QSnapshot>, Error> {
        let Self { practice_log, role, robot, wanted, .. } = self;
        let is_wanted = |table: &QSnapshot| {
            (&table.role, table.last, &table.lacks) == (&wanted.role, wanted.last, &wanted.lacks)
                && table.upto <= wanted.upto
                && practice_log.is_current(role, robot, table)
        };
        let known = self.trials.lock(|file| file.relearned(robot))?.filter(is_wanted);
        Ok(known.map(|known| practice_log.relearned(role, robot, &known, [], wanted)))
    }

    /// The latest table that is still right and can be read, and the trials after it.
    fn start<'a>(
        &'a self,
        lineage: &'a Lineage,
        relearned: Option<&'a QSnapshot>,
    ) -> Result<(QSnapshot, &'a [Trial]), Error> {
        let Self { trials, practice_log, role, robot, wanted } = self;
        for (start, rest) in lineage.starts(practice_log, role, robot, wanted, relearned) {
            let table = match start {
                Start::Recorded(id) => trials.lock(|file| file.table_after(id))?,
                Start::Known(table) => Some(table.clone()),
            };
            if let Some(table) = table {
                return Ok((table, rest));
            }
        }
        Ok((QSnapshot::default(), lineage.trials()))
    }

    fn relearn(&self) -> Result<Option<QSnapshot>, Error> {
        let Self { trials, practice_log, role, robot, wanted } = self;
        if let Some(table) = self.look_up()? {
            return Ok(Some(table));
        }
        let lineage = trials.lineage(robot, wanted)?;
        let relearned = trials.lock(|file| file.relearned(robot))?;
        let (start, rest) = self.start(&lineage, relearned.as_ref())?;

        let mut failure = None;
        let read = rest.iter().map_while(|trial| {
            let experience = trials.lock(|file| file.experience(trial.id));
            Some((trial, experience.map_err(|error| failure = Some(error)).ok()?))
        });
        let practice = read.filter_map(|(trial, experience)| {
            if experience.is_none() {
                tracing::warn!(?robot, "a table is relearned without the lost trial {}", trial.id);
            }
            Some(Trial { experience: experience?, ..trial.clone() })
        });
        let table = practice_log.relearned(role, robot, &start, practice, wanted);
        failure.map_or(Ok(()), Err)?;
        if let Err(error) = trials.lock(|file| file.put_relearned(robot, &table)) {
            tracing::warn!(?robot, "a relearned table is not stored: {error}");
        }
        Ok(Some(table))
    }
}
