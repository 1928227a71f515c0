//! The writes of `q` roles: stages, guided trials, undo, redo and rollback.

use tokio::task::spawn_blocking;
use tutela_core::Name;
use tutela_core::log::Change;
use tutela_core::practice::{Guided, PracticeChange, Stage, TrialRef};
use uuid::Uuid;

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

/// Undoes a trial, or brings it back. That is one entry, and tables are relearned afterwards.
pub struct SetUndone {
    pub trials: Trials,
    pub id: Uuid,
    pub is_undone: bool,
}

impl Write for SetUndone {
    type Reply = ();

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, ()), Error> {
        let Self { trials, id, is_undone } = self;
        let (_, practice_log, _) = turn.gateway.practice_log().await?;
        if let Some(revision) = practice_log.undone_at(id).filter(|_| is_undone) {
            return Ok((Planned::Done(revision), ()));
        }
        let trial = if practice_log.guided(id).is_some() {
            TrialRef { id, practised_by: None, left_out_at: None }
        } else {
            practice_log.reference(&trials.with_file(move |file| file.require(id)).await?.trial)
        };
        Ok(planned(practice_log.plan_undone(trial, is_undone)))
    }
}

/// Gives a robot the table that one of its trials recorded.
pub struct RollBack(pub Trials, pub Name, pub Uuid);

impl Write for RollBack {
    type Reply = ();

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, ()), Error> {
        let Self(trials, robot, id) = self;
        let (task, practice_log, _) = turn.gateway.practice_log().await?;
        let read = spawn_blocking(move || {
            let trial = trials.lock(|file| file.whole(id))?.trial;
            Ok::<_, Error>((trials.lineage(&trial.robot, &trial.table)?, trial))
        });
        let (lineage, trial) = read.await??;
        if trial.robot != robot {
            return Err(Error::Invalid(format!("trial {id} is of robot `{}`", trial.robot)));
        }
        let role = q_role(&task, Some(&trial.table.role))?;
        let table = practice_log.rolled_back(role, &robot, trial.table, &lineage);
        Ok(planned([PracticeChange::Restore { robot, table }]))
    }
}

/// Takes a robot's practice out of the fleet's table, or puts it back.
pub struct SetShare {
    pub trials: Trials,
    pub robot: Name,
    pub is_out: bool,
}

impl Write for SetShare {
    type Reply = ();

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, ()), Error> {
        let Self { trials, robot, is_out } = self;
        let (_, practice_log, _) = turn.gateway.practice_log().await?;
        let was_out = practice_log.is_taken_out(&robot);
        let name = robot.clone();
        if !was_out && trials.with_file(move |file| file.table(&name)).await?.is_none() {
            return Err(Error::NotFound(format!("no robot `{robot}` has recorded any practice")));
        }
        Ok(planned((was_out != is_out).then_some(PracticeChange::Share { robot, is_out })))
    }
}
