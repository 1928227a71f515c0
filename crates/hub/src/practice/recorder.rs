//! Records the trials that hosts hand in, and gives hosts their robots' tables back.

use std::sync::Arc;

use tutela_core::Name;
use tutela_core::practice::{Guided, MAX_TRIAL_BYTES, QSnapshot, Stage, Trial};
use tutela_core::routing::Peer;
use tutela_core::wire::FromMonitor;

use super::writes::TeachGuided;
use super::{Relearner, Trials};
use crate::Error;
use crate::auth::{Authenticator, Credential};
use crate::gateway::GatewayHandle;
use crate::write::{Author, WriterHandle};

#[derive(Clone)]
pub struct Recorder {
    pub trials: Trials,
    pub relearner: Relearner,
    pub gateway: GatewayHandle,
    pub writer: WriterHandle,
    /// A hub has one if it listens.
    pub auth: Option<Arc<Authenticator>>,
}

impl Recorder {
    /// Records a host's trials. Doing so twice changes nothing.
    pub async fn record(
        &self,
        peer: Peer,
        trials: Vec<Arc<Trial>>,
    ) -> Result<Option<FromMonitor>, Error> {
        let receipt = trials.last().map(|last| FromMonitor::Recorded(last.id));
        let head = self.gateway.read_log(|log| log.head().revision).await?;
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
        self.trials.with_file(|file| file.add(accepted)).await?;
        Ok(receipt)
    }

    /// Writes a guided trial into the log, and gives it the table that results. A robot's token
    /// teaches nothing, so the trial must have the permit of a teacher whose token is valid.
    async fn teach_guided(&self, mut trial: Trial) -> Result<Option<Trial>, Error> {
        let id = trial.id;
        let robot = trial.robot.clone();
        let Some(teacher) = self.trials.with_file(move |file| file.guided_by(id, &robot)).await?
        else {
            tracing::warn!(robot = ?trial.robot, "no teacher of this hub guided that trial");
            return Ok(None);
        };
        let token = self.trials.with_file(move |file| file.permit_token(id)).await?;
        let credential = self.auth.clone().zip(token).map(|(auth, hash)| Credential { auth, hash });
        let role = trial.table.role.clone();
        let guided =
            Guided { id, role, robot: trial.robot.clone(), experience: trial.experience.clone() };
        let author = Author { teacher: teacher.into(), credential };
        let written = self.writer.write(author, TeachGuided(guided)).await;
        if matches!(written, Err(Error::Revoked)) {
            tracing::warn!(robot = ?trial.robot, "a revoked teacher's trial is dropped");
            return Ok(None);
        }
        written?;
        let (task, practice_log, head) = self.gateway.practice_log().await?;
        if let Ok(role) = task.role_named(&trial.table.role) {
            let (table, history) = practice_log.table(role, &trial.robot, Some(&trial.table), head);
            trial.table = history.holding(role, &table);
        }
        Ok(Some(trial))
    }

    /// The next tables of the robots that `peer` speaks for.
    pub async fn recall(&self, peer: Peer, after: Option<Name>) -> Result<FromMonitor, Error> {
        self.trials
            .with_file(move |file| {
                let stem = if let Peer::Robot(token) = &peer { &**token } else { "" };
                let mut tables = Vec::<(Name, QSnapshot)>::new();
                let mut bytes = 0;
                let mut more = false;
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
