//! What a teacher or a tracker does for `q` roles: stages, guides, frames, undo and rollback.

use std::collections::BTreeMap;
use std::time::Duration;

use tutela_core::log::Change;
use tutela_core::practice::{Frame, PracticeChange, PracticeLog, QSnapshot, Stage, Taken, Trial};
use tutela_core::task::{Learner, Misfit, Role, Scope, Task};
use tutela_core::wire::{Guide, Progress, Query};
use tutela_core::{Name, Revision};
use tutela_runtime::Clock;
use uuid::Uuid;

use crate::monitor::Track;
use crate::trial_file::{KEPT_PRACTICE, Recorded, TrialFile};
use crate::{Error, Hub};

/// How long a robot that has just spoken its first line may take to be known here.
pub(crate) const ARRIVAL: Duration = Duration::from_secs(1);

fn entry(change: PracticeChange) -> Change {
    Change::Practice(Box::new(change))
}

/// The `q` role with this name, which may be left out if the task has only one.
pub(crate) fn q_role<'a>(task: &'a Task, name: Option<&str>) -> Result<&'a Role, Misfit> {
    let roles: Vec<_> = task.roles.iter().filter(|role| role.learner == Learner::Q).collect();
    let role = if let (None, [only]) = (name, &*roles) { only } else { task.role_or_only(name)? };
    if role.learner != Learner::Q {
        return Err(Misfit(format!("role `{}` does not have `learner = \"q\"`", role.name)));
    }
    Ok(role)
}

pub(crate) fn recorded(file: &mut TrialFile, id: Uuid) -> Result<Recorded, Error> {
    file.get(id)?.ok_or_else(|| Error::NotFound(format!("there is no trial {id}")))
}

impl Hub {
    /// Sets the stage of a `q` role, and returns the revision from which it holds.
    pub async fn set_stage(
        &self,
        teacher: &str,
        role: Option<String>,
        stage: Stage,
    ) -> Result<Revision, Error> {
        let (hub, teacher) = (self.clone(), Name::from(teacher));
        self.in_turn(async move {
            let (task, practice_log, _) = hub.practice_log().await?;
            let role = q_role(&task, role.as_deref())?;
            let change = entry(PracticeChange::Stage { role: role.name.clone(), stage });
            let is_new = practice_log.stage(role).0 != stage;
            hub.write(teacher, Vec::from_iter(is_new.then_some(change))).await
        })
        .await
    }

    /// Has a robot run `action`, and returns once its host has heard. With `renew`, this only
    /// prolongs a guide to that action which still holds.
    pub async fn guide(
        &self,
        teacher: &str,
        robot: &str,
        action: &str,
        for_ms: u64,
        renew: bool,
    ) -> Result<Progress, Error> {
        tutela_core::name::check_name(robot).map_err(Error::NotFound)?;
        let (ticket, name) = ((!renew).then(Uuid::new_v4), Name::from(robot));
        if let Some(ticket) = ticket {
            let (robot, teacher) = (name.clone(), teacher.to_owned());
            let token = self.1.as_ref().map(|credential| credential.hash);
            self.with_trials(move |file| file.add_ticket(ticket, &robot, &teacher, token)).await?;
        }
        // A host ignores a guide that does not fit, so it goes out at once, and is judged by the
        // role in the reply. That spares the teacher's key a round trip.
        let guide = Guide { action: action.into(), for_ms, ticket };
        let (query, began) = (Query::Guide(name, guide), Clock::start());
        let (found, task) = loop {
            match self.find(query.clone()).await? {
                (found, _) if found.progress.is_none() && began.elapsed() < ARRIVAL => {
                    tokio::time::sleep(ARRIVAL / 50).await;
                }
                found => break found,
            }
        };
        let unknown = || Error::NotFound(format!("there is no robot `{robot}`"));
        let role = task.role(found.robots.first().ok_or_else(unknown)?.role);
        q_role(&task, Some(&role.name))?.action_named(action)?;
        if self.practice_log().await?.1.stage(role).0 != Stage::Imitate {
            let cause =
                format!("role `{}` is not in the stage `imitate`; set that first", role.name);
            return Err(Error::NotNow(cause));
        }
        found.progress.ok_or_else(|| Error::NotNow(format!("robot `{robot}` cannot be reached")))
    }

    /// Gives the monitor a tracker's frame, and says whether it is new.
    pub async fn track(&self, team: Name, id: Uuid, frame: Frame) -> Result<bool, Error> {
        let current =
            self.with(|it| (it.rules.log().task().clone(), it.rules.log().task_version()));
        let (task, task_version) = current.await?;
        let taken =
            self.0.monitor.send(Track { team: team.clone(), id, frame, task, task_version });
        let taken = taken.await??;
        if taken == Taken::Paid
            && let Err(error) = self.with_trials(move |file| file.add_frame(&team, id)).await
        {
            tracing::warn!("after a restart, frame {id} could pay again: {error}");
        }
        Ok(taken != Taken::Repeat)
    }

    /// Takes a trial out of every table that holds it, and returns the revision from which it is.
    pub async fn undo_trial(&self, teacher: &str, id: Uuid) -> Result<Revision, Error> {
        let (hub, teacher) = (self.clone(), Name::from(teacher));
        self.in_turn(async move {
            let (task, practice_log, _) = hub.practice_log().await?;
            if let Some(revision) = practice_log.undone_at(id) {
                return Ok(revision);
            }
            let restores =
                hub.with_trials(move |file| relearn(file, &task, &practice_log, id)).await?;
            let changes = [PracticeChange::Undo(id)].into_iter().chain(restores);
            hub.write(teacher, changes.map(entry).collect()).await
        })
        .await
    }

    /// Gives a robot the table that one of its trials recorded.
    pub async fn roll_back(&self, teacher: &str, robot: Name, id: Uuid) -> Result<Revision, Error> {
        let (hub, teacher) = (self.clone(), Name::from(teacher));
        self.in_turn(async move {
            let (task, practice_log, _) = hub.practice_log().await?;
            let trial = hub.with_trials(move |file| recorded(file, id)).await?.trial;
            if trial.robot != robot {
                return Err(Error::Invalid(format!("trial {id} is of robot `{}`", trial.robot)));
            }
            let role = q_role(&task, Some(&trial.table.role))?;
            let table = practice_log.rolled_back(role, &robot, trial.table);
            hub.write(teacher, vec![entry(PracticeChange::Restore { robot, table })]).await
        })
        .await
    }
}

/// New tables for the robots whose own hold the trial `id`.
fn relearn(
    file: &mut TrialFile,
    task: &Task,
    practice_log: &PracticeLog,
    id: Uuid,
) -> Result<Vec<PracticeChange>, Error> {
    let guided = practice_log.guided(id);
    let (role, robot) = match guided {
        Some((_, guided)) => (guided.role.clone(), guided.robot.clone()),
        None => recorded(file, id).map(|it| (it.trial.table.role, it.trial.robot))?,
    };
    let Ok(role) = task.role_named(&role) else { return Ok(Vec::new()) };
    let mut owners = BTreeMap::from([(robot.clone(), file.table(&robot)?)]);
    if guided.is_some() && role.policy == Scope::Role {
        owners.extend(practice_log.restored().map(|(robot, _)| (robot.clone(), None)));
        file.tables("", |robot, table| {
            owners.insert(robot, Some(table));
            true
        })?;
    }
    let mut restores = Vec::new();
    for (robot, own) in owners {
        let Some(current) = practice_log.base(role, &robot, own.as_ref()) else { continue };
        let practice = practice_in(file, current)?;
        let has_practised_it = || practice.iter().any(|trial| trial.id == id);
        if guided.map_or_else(has_practised_it, |(at, _)| *at <= current.upto) {
            let table = practice_log.relearned(role, &robot, current, &practice, id);
            restores.push(PracticeChange::Restore { robot, table });
        }
    }
    Ok(restores)
}

/// The recorded practice that went into a table, oldest first.
fn practice_in(file: &mut TrialFile, table: &QSnapshot) -> Result<Vec<Trial>, Error> {
    let (mut trials, mut next) = (Vec::new(), table.last);
    while let Some(id) = next.filter(|_| trials.len() < KEPT_PRACTICE)
        && let Some(Recorded { trial, .. }) = file.get(id)?
    {
        next = trial.follows;
        trials.push(Trial { table: trial.table.history(), ..trial });
    }
    trials.reverse();
    Ok(trials)
}
