//! The monitor's dealings with the disk: recording trials, and giving tables back.

use std::sync::{Arc, PoisonError};

use tutela_core::gateway::Peer;
use tutela_core::log::Change;
use tutela_core::practice::{
    Guided, MAX_TRIAL_BYTES, PracticeChange, PracticeLog, QSnapshot, Stage, Trial,
};
use tutela_core::task::Task;
use tutela_core::wire::FromMonitor;
use tutela_core::{Name, Revision};

use crate::error::aside;
use crate::http::Credential;
use crate::trial_file::TrialFile;
use crate::{Error, Hub};

impl Hub {
    /// Uses the monitor's file, on a thread where that holds nobody up.
    pub(crate) async fn with_trials<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut TrialFile) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let hub = self.clone();
        aside(move || {
            let mut file = hub.0.trials.lock().unwrap_or_else(PoisonError::into_inner);
            work(file.as_mut().ok_or(Error::Stopped)?)
        })
        .await?
    }

    /// The task, what the log says of its `q` roles, and the log's revision.
    pub(crate) async fn practice_log(&self) -> Result<(Arc<Task>, PracticeLog, Revision), Error> {
        self.with(|gateway| {
            let log_state = gateway.rules.log();
            (log_state.task().clone(), log_state.practice_log().clone(), log_state.head().revision)
        })
        .await
    }

    /// Records a host's trials. Doing so twice changes nothing.
    pub(crate) async fn record_trials(
        &self,
        peer: Peer,
        trials: Vec<Arc<Trial>>,
    ) -> Result<Option<FromMonitor>, Error> {
        let receipt = trials.last().map(|last| FromMonitor::Recorded(last.id));
        let head = self.with(|gateway| gateway.rules.log().head().revision).await?;
        let mut accepted = Vec::new();
        for trial in trials.into_iter().map(Arc::unwrap_or_clone) {
            if !peer.speaks_for(&trial.robot) || !trial.is_sound() || trial.table.upto > head {
                tracing::warn!(robot = ?trial.robot, "a trial is not of this host or log");
            } else if trial.stage == Stage::Imitate {
                accepted.extend(self.teach_guided(trial).await?);
            } else {
                accepted.push(trial);
            }
        }
        self.with_trials(|file| file.add(accepted)).await?;
        Ok(receipt)
    }

    /// Writes a guided trial into the log, and gives it the table that results. A robot's token
    /// teaches nothing, so the trial must have the ticket of a teacher whose token is valid.
    async fn teach_guided(&self, mut trial: Trial) -> Result<Option<Trial>, Error> {
        let id = trial.id;
        let robot = trial.robot.clone();
        let Some(teacher) = self.with_trials(move |file| file.guided_by(id, &robot)).await? else {
            tracing::warn!(robot = ?trial.robot, "no teacher of this hub guided that trial");
            return Ok(None);
        };
        let token = self.with_trials(move |file| file.ticket_token(id)).await?;
        let credential = self
            .0
            .keys
            .get()
            .zip(token)
            .map(|(keys, hash)| Credential { keys: keys.clone(), hash });
        let hub = Self(self.0.clone(), credential);
        self.in_turn(async move {
            if hub.practice_log().await?.1.guided(id).is_none() {
                let (role, robot) = (trial.table.role.clone(), trial.robot.clone());
                let guided = Guided { id, role, robot, experience: trial.experience.clone() };
                let change = Change::Practice(Box::new(PracticeChange::Guided(guided)));
                let written = hub.write(teacher.into(), vec![change]).await;
                if matches!(written, Err(Error::Revoked)) {
                    tracing::warn!(robot = ?trial.robot, "a revoked teacher's trial is dropped");
                    return Ok(None);
                }
                written?;
            }
            let (task, practice_log, head) = hub.practice_log().await?;
            if let Ok(role) = task.role_named(&trial.table.role) {
                let (table, history) =
                    practice_log.table(role, &trial.robot, Some(&trial.table), head);
                trial.table = history.holding(role, &table);
            }
            Ok(Some(trial))
        })
        .await
    }

    /// The next tables of the robots that `peer` speaks for.
    pub(crate) async fn recall(
        &self,
        peer: Peer,
        after: Option<Name>,
    ) -> Result<FromMonitor, Error> {
        self.with_trials(move |file| {
            let stem = if let Peer::Robot(token) = &peer { &**token } else { "" };
            let (mut tables, mut bytes, mut more) = (Vec::<(Name, QSnapshot)>::new(), 0, false);
            file.tables(after.as_deref().unwrap_or_default().max(stem), |robot, table| {
                let is_within = robot.starts_with(stem);
                if peer.speaks_for(&robot) && Some(&robot) != after.as_ref() {
                    bytes += table.weight();
                    more = bytes > MAX_TRIAL_BYTES && !tables.is_empty();
                    tables.extend((!more).then_some((robot, table)));
                }
                is_within && !more
            })?;
            Ok(FromMonitor::Tables { after, tables, more })
        })
        .await
    }
}
