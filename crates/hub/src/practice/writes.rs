//! The writes of `q` roles: stages, guided trials, undo and rollback.

use std::collections::BTreeMap;

use tutela_core::Name;
use tutela_core::log::Change;
use tutela_core::practice::{Guided, PracticeChange, PracticeLog, QSnapshot, Stage, Trial};
use tutela_core::task::{Scope, Task};
use uuid::Uuid;

use super::trial_file::{KEPT_PRACTICE, Recorded, TrialFile};
use super::trials::{Trials, q_role};
use crate::Error;
use crate::gateway::TeacherGateway;
use crate::write::{Planned, QuickWrite, Turn, Write};

fn planned(changes: impl IntoIterator<Item = PracticeChange>) -> (Planned, ()) {
    (Planned::changes(changes.into_iter().map(Box::new).map(Change::Practice)), ())
}

/// Sets the stage of the `q` role with this name, or of the only one.
pub struct SetStage(pub Option<String>, pub Stage);

impl QuickWrite for SetStage {
    type Reply = ();

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, ()), Error> {
        let Self(role, stage) = self;
        let log = actor.gateway.log();
        let role = q_role(log.task(), role.as_deref())?;
        let is_new = log.practice_log().stage(role).0 != stage;
        Ok(planned(is_new.then(|| PracticeChange::Stage { role: role.name.clone(), stage })))
    }
}

/// Teaches a guided trial, unless the log has it.
pub struct TeachGuided(pub Guided);

impl QuickWrite for TeachGuided {
    type Reply = ();

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, ()), Error> {
        Ok(match actor.gateway.log().practice_log().guided(self.0.id) {
            Some((revision, _)) => (Planned::Done(*revision), ()),
            None => planned([PracticeChange::Guided(self.0)]),
        })
    }
}

/// Takes a trial out of every table that holds it.
pub struct UndoTrial(pub Trials, pub Uuid);

impl Write for UndoTrial {
    type Reply = ();

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, ()), Error> {
        let Self(trials, id) = self;
        let (task, practice_log, _) = turn.gateway.practice_log().await?;
        if let Some(revision) = practice_log.undone_at(id) {
            return Ok((Planned::Done(revision), ()));
        }
        let restores =
            trials.with_file(move |file| relearn(file, &task, &practice_log, id)).await?;
        Ok(planned([PracticeChange::Undo(id)].into_iter().chain(restores)))
    }
}

/// Gives a robot the table that one of its trials recorded.
pub struct RollBack(pub Trials, pub Name, pub Uuid);

impl Write for RollBack {
    type Reply = ();

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, ()), Error> {
        let Self(trials, robot, id) = self;
        let (task, practice_log, _) = turn.gateway.practice_log().await?;
        let trial = trials.with_file(move |file| file.require(id)).await?.trial;
        if trial.robot != robot {
            return Err(Error::Invalid(format!("trial {id} is of robot `{}`", trial.robot)));
        }
        let role = q_role(&task, Some(&trial.table.role))?;
        let table = practice_log.rolled_back(role, &robot, trial.table);
        Ok(planned([PracticeChange::Restore { robot, table }]))
    }
}

/// New tables for the robots whose own tables hold the trial `id`.
fn relearn(
    file: &mut TrialFile,
    task: &Task,
    practice_log: &PracticeLog,
    id: Uuid,
) -> Result<Vec<PracticeChange>, Error> {
    let guided = practice_log.guided(id);
    let (role, robot) = match guided {
        Some((_, guided)) => (guided.role.clone(), guided.robot.clone()),
        None => file.require(id).map(|Recorded { trial, .. }| (trial.table.role, trial.robot))?,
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
    let mut trials = Vec::new();
    let mut next = table.last;
    while let Some(id) = next.filter(|_| trials.len() < KEPT_PRACTICE)
        && let Some(Recorded { trial, .. }) = file.get(id)?
    {
        next = trial.follows;
        trials.push(Trial { table: trial.table.history(), ..trial });
    }
    trials.reverse();
    Ok(trials)
}
