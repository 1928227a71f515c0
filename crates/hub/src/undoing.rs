//! Undoing lessons: planned a little at a time, and stored in one transaction.

use serde::{Deserialize, Serialize};
use tutela_core::log::{Change, Plan};
use tutela_core::{Name, Revision};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::reading::READ_PER_TURN;
use crate::{Error, Hub};

/// Which lessons to undo.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Undo {
    /// These.
    Ids(Vec<Uuid>),
    /// Those that this import brought.
    Import(Uuid),
    /// Those taught after this revision.
    Since(Revision),
}

/// What an undo did.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Undone {
    /// The revision from which they are all undone.
    pub revision: Revision,
    /// How many were not undone already.
    pub undone: usize,
}

impl Hub {
    /// Undoes lessons, all or none.
    pub async fn undo(&self, teacher: &str, which: Undo, dry_run: bool) -> Result<Undone, Error> {
        let hub = self.clone();
        let teacher = Name::from(teacher);
        self.in_turn(async move {
            let ids = hub.oldest_first(which).await?;
            hub.expect_write_of(ids.len());
            let mut standing = Vec::new();
            let mut undone_at = None;
            for turn in ids.chunks(READ_PER_TURN).map(Vec::from) {
                match hub.with(|gateway| gateway.rules.log().plan_undo(turn)).await?? {
                    Plan::Write(Change::Undo(ids)) => standing.extend(ids),
                    Plan::Write(_) => unreachable!("the plan of an undo is an undo"),
                    Plan::Done(revision) => undone_at = undone_at.max(Some(revision)),
                }
            }
            let undone = standing.len();
            let revision = match undone_at {
                Some(revision) if undone == 0 => revision,
                _ if dry_run || undone == 0 => hub.write(teacher, Vec::new()).await?,
                _ => hub.write(teacher, vec![Change::Undo(standing)]).await?,
            };
            Ok(Undone { revision, undone })
        })
        .await
    }

    /// In this order, no part of the undo revives a lesson that a later part takes back.
    async fn oldest_first(&self, which: Undo) -> Result<Vec<Uuid>, Error> {
        match which {
            Undo::Since(revision) => self.scan(revision, |lesson, _| Some(lesson.id)).await,
            Undo::Import(import) => {
                let ids = self.scan(Revision(0), move |lesson, _| {
                    (lesson.import == Some(import)).then_some(lesson.id)
                });
                let ids = Some(ids.await?).filter(|ids| !ids.is_empty());
                ids.ok_or_else(|| Error::NotFound(format!("there is no import {import}")))
            }
            Undo::Ids(ids) => {
                let mut dated = Vec::new();
                for turn in ids.chunks(READ_PER_TURN).map(Vec::from) {
                    let found = self.with(|gateway| {
                        let taught_at = |id| Some(gateway.rules.log().lesson(id)?.0.revision);
                        Vec::from_iter(turn.into_iter().map(|id| (taught_at(id), id)))
                    });
                    dated.extend(found.await?);
                }
                dated.sort_unstable();
                dated.dedup();
                Ok(dated.into_iter().map(|(_, id)| id).collect())
            }
        }
    }
}
