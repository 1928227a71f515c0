//! Undoing lessons and rules: planned a little at a time, and stored in one transaction.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tutela_core::Revision;
use tutela_core::log::{Change, Plan};
use tutela_core::rules::TaughtRule;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Error;
use crate::gateway::GatewayHandle;
use crate::lesson_reader::{READ_PER_PART, scan};
use crate::write::{Planned, Turn, Write};

/// Which lessons and rules to undo.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Undo {
    /// These.
    Ids(Vec<Uuid>),
    /// Those that this import, drive or demonstration brought.
    Import(Uuid),
    /// Those taught after this revision. Later confirmations go too, and are not counted.
    Since(Revision),
}

/// What an undo did.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Undone {
    /// The revision from which they are all undone.
    pub revision: Revision,
    /// How many were not undone already.
    pub undone: usize,
    /// How many of those are rules.
    pub rules: usize,
}

/// Undoes lessons, all or none.
pub struct UndoLessons {
    pub which: Undo,
    pub dry_run: bool,
}

impl Write for UndoLessons {
    /// All but its revision.
    type Reply = Undone;

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, Undone), Error> {
        let since = if let Undo::Since(revision) = self.which { Some(revision) } else { None };
        let closing = closing(&turn.gateway, &self.which).await?;
        let ids = oldest_first(&turn.gateway, self.which).await?;
        turn.expect_lessons(ids.len());
        let mut standing = Vec::new();
        let mut undone_at = None;
        for part in ids.chunks(READ_PER_PART).map(Vec::from) {
            match turn.gateway.read_log(|log| log.plan_undo(part)).await?? {
                Plan::Write(Change::Undo(ids)) => standing.extend(ids),
                Plan::Write(_) => unreachable!("the plan of an undo is an undo"),
                Plan::Done(revision) => undone_at = undone_at.max(Some(revision)),
            }
        }
        let read = turn
            .gateway
            .read_log(|log| HashSet::<_>::from_iter(log.rules().all().map(|rule| rule.id)));
        let rule_ids = read.await?;
        let rules = standing.iter().filter(|id| rule_ids.contains(*id)).count();
        let undone = Undone { revision: Revision::default(), undone: standing.len(), rules };
        if let Some(since) = since {
            let later =
                turn.gateway.read_log(move |log| Vec::from_iter(log.confirmations_after(since)));
            standing.extend(later.await?);
        }
        let planned = match undone_at {
            Some(revision) if standing.is_empty() && closing.is_none() => Planned::Done(revision),
            _ if self.dry_run => Planned::changes([]),
            _ if standing.is_empty() => Planned::changes(closing),
            _ => Planned::changes(closing.into_iter().chain([Change::Undo(standing)])),
        };
        Ok((planned, undone))
    }
}

/// The ids of the rules that are `wanted`, oldest first.
async fn rules(
    gateway: &GatewayHandle,
    wanted: impl Fn(&TaughtRule) -> bool + Send + 'static,
) -> Result<Vec<Uuid>, Error> {
    let ids = gateway.read_log(move |log| {
        log.rules().all().filter(|rule| wanted(rule)).map(|rule| rule.id).collect()
    });
    ids.await
}

/// Ends a drive or demonstration that is undone, or it would teach the same again.
async fn closing(gateway: &GatewayHandle, which: &Undo) -> Result<Option<Change>, Error> {
    let &Undo::Import(id) = which else { return Ok(None) };
    let open = gateway.read_log(move |log| {
        let showing = &log.showings().get(id)?.showing;
        showing.is_open.then(|| Change::Show(showing.closed()))
    });
    open.await
}

/// In this order, no part of the undo revives a lesson that a later part takes back.
async fn oldest_first(gateway: &GatewayHandle, which: Undo) -> Result<Vec<Uuid>, Error> {
    match which {
        Undo::Since(revision) => {
            let mut ids = scan(gateway, revision, |lesson, _| Some(lesson.id)).await?;
            ids.extend(rules(gateway, move |rule| rule.revision > revision).await?);
            Ok(ids)
        }
        Undo::Import(import) => {
            let ids = scan(gateway, Revision(0), move |lesson, _| {
                (lesson.import == Some(import)).then_some(lesson.id)
            });
            let mut ids = ids.await?;
            ids.extend(rules(gateway, move |rule| rule.written.import == Some(import)).await?);
            let is_showing = gateway.read_log(move |log| log.showings().get(import).is_some());
            let is_showing = is_showing.await?;
            let ids = Some(ids).filter(|ids| is_showing || !ids.is_empty());
            ids.ok_or_else(|| Error::NotFound(format!("there is no import {import}")))
        }
        Undo::Ids(ids) => {
            let mut dated = Vec::new();
            for part in ids.chunks(READ_PER_PART).map(Vec::from) {
                let found = gateway.read_log(|log| {
                    let taught_at = |id| Some(log.standing(id)?.0);
                    Vec::from_iter(part.into_iter().map(|id| (taught_at(id), id)))
                });
                dated.extend(found.await?);
            }
            dated.sort_unstable();
            dated.dedup();
            Ok(dated.into_iter().map(|(_, id)| id).collect())
        }
    }
}
