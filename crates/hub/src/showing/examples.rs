//! Making lessons of the examples that hosts hand in. A robot's token teaches nothing by itself,
//! so each needs the word of a teacher whose token is still valid.

use std::sync::Arc;

use indexmap::IndexMap;
use tutela_core::log::Change;
use tutela_core::routing::Peer;
use tutela_core::showing::{Showing, ShowingKind, plan_lessons};
use tutela_core::wire::{Example, ExampleBatch, FromMonitor, MOST_EXAMPLES};
use tutela_core::{EntryId, Name};
use uuid::Uuid;

use super::Drives;
use super::permits::Permit;
use crate::auth::{Authenticator, Credential};
use crate::gateway::TeacherGateway;
use crate::revocations::Revocations;
use crate::write::{Author, Planned, QuickWrite};
use crate::{Error, OWNER};

#[derive(Clone)]
pub struct ExampleTaker {
    pub drives: Drives,
    pub revocations: Revocations,
    /// A hub has one if it listens.
    pub auth: Option<Arc<Authenticator>>,
}

impl ExampleTaker {
    /// Teaches those of a batch's examples that may. Doing so twice changes nothing.
    pub async fn take(&self, peer: Peer, batch: ExampleBatch) -> Result<FromMonitor, Error> {
        let ExampleBatch { round, task_version, examples } = batch;
        let Revocations { gateway, writer, .. } = &self.revocations;
        let mut by_showing = IndexMap::<Uuid, Vec<_>>::new();
        for (id, example) in examples.into_iter().take(MOST_EXAMPLES) {
            if peer.speaks_for(&example.robot) {
                by_showing.entry(example.showing).or_default().push((id, example));
            }
        }
        // So that the log has closed what a revoked teacher began, even if the name is in use again.
        self.revocations.share().await?;
        for (showing, examples) in by_showing {
            let permit = self.drives.permit(showing);
            let author = match &permit {
                Some(permit) => Some(permit.author.clone()),
                None => self.demonstrator(showing).await?,
            };
            let Some(author) = author else { continue };
            let write = TeachExamples { showing, permit, task_version, examples };
            match writer.write(author, write).await {
                Ok(_) | Err(Error::Revoked) => {}
                Err(error) => return Err(error),
            }
        }
        let revision = gateway.read_log(|log| log.head().revision).await?;
        Ok(FromMonitor::Taught { round, revision })
    }

    /// The teacher of the demonstration with this id, if it is under way.
    async fn demonstrator(&self, id: Uuid) -> Result<Option<Author>, Error> {
        let teacher = self.revocations.gateway.read_log(move |log| -> Option<Name> {
            let record = log.showings().get(id)?;
            record.showing.is_on().then(|| record.teacher.clone())
        });
        let Some(teacher) = teacher.await? else { return Ok(None) };
        let Some(auth) = self.auth.clone().filter(|_| *teacher != *OWNER) else {
            return Ok(Some(Author { teacher, credential: None }));
        };
        let hash = self.revocations.tokens.hash_of(&teacher)?;
        Ok(hash.map(|hash| Author { teacher, credential: Some(Credential { auth, hash }) }))
    }
}

/// Teaches the examples of one showing: a drive if it has a permit, or else a demonstration.
struct TeachExamples {
    showing: Uuid,
    permit: Option<Permit>,
    task_version: EntryId,
    examples: Vec<(Uuid, Example)>,
}

impl QuickWrite for TeachExamples {
    type Reply = ();

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, ()), Error> {
        let Self { showing: id, permit, task_version, mut examples } = self;
        let log = actor.gateway.log();
        let record = log.showings().get(id);
        let is_allowed = |example: &Example| match &permit {
            Some(permit) => {
                let role = log.task().role(example.situation.policy.role);
                example.robot == permit.robot
                    && permit.actions.contains(&role.action(example.action).name)
            }
            None => record.is_some_and(|record| record.showing.robot == example.robot),
        };
        examples.retain(|(_, example)| {
            task_version == log.task_version() && example.fits(log.task()) && is_allowed(example)
        });
        let mut changes = plan_lessons(&examples, log);
        if let Some(Permit { robot, .. }) =
            permit.filter(|_| record.is_none() && !changes.is_empty())
        {
            let showing = Showing { id, robot, kind: ShowingKind::Drive, is_open: true };
            changes.insert(0, Change::Show(showing));
        }
        Ok((Planned::changes(changes), ()))
    }
}
