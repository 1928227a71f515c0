//! The routes of the history.

use std::collections::BTreeMap;

use actix_web::web::{Data, Json, Path, Query};
use actix_web::{get, post};
use serde::{Deserialize, Serialize};
use tutela_core::Revision;
use tutela_core::gateway::Gateway;
use tutela_core::log::Standing;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::access::{Reader, Teacher};
use super::{Problem, Reply};
use crate::views::{HistoryEvent, HistoryPage};
use crate::writes::event::UndoEvent;
use crate::{EventUndone, Hub};

const USUAL_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;
const MAX_IDS: usize = 100;

#[derive(Deserialize, IntoParams)]
struct HistoryQuery {
    /// Only the events before this revision.
    before: Option<u64>,
    /// The most to list.
    limit: Option<usize>,
}

/// Who taught, undid, imported, paused or switched what, and when.
#[utoipa::path(params(HistoryQuery), responses((status = 200, body = HistoryPage)))]
#[get("/api/history")]
pub async fn history(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<HistoryQuery>,
) -> Reply<HistoryPage> {
    let before = Revision(query.before.unwrap_or(u64::MAX));
    let limit = query.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
    let events = hub.gateway.read(move |gateway, _| {
        let events = gateway.history().before(before).take(limit);
        events.map(|event| HistoryEvent::new(event, gateway)).collect()
    });
    Ok(Json(HistoryPage { events: events.await? }))
}

/// A mistyped `dry_run` must change nothing, so unknown keys are refused.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct UndoQuery {
    /// One lesson, confirmation, rule or trial of the event. By default, all.
    only: Option<Uuid>,
    /// Only say what would change.
    #[serde(default)]
    dry_run: bool,
}

/// Undoes an event. If that is an undo, this brings back what it undid, exactly as it was.
#[utoipa::path(params(UndoQuery), responses((status = 200, body = EventUndone)))]
#[post("/api/history/{revision}/undo")]
pub async fn undo_event(
    teacher: Teacher,
    hub: Data<Hub>,
    revision: Path<u64>,
    query: Query<UndoQuery>,
) -> Reply<EventUndone> {
    let write = UndoEvent {
        revision: Revision(*revision),
        only: query.only,
        dry_run: query.dry_run,
        trials: hub.parts.trials.clone(),
    };
    let (revision, undone) = hub.write(&teacher.0.token.name, write).await?;
    Ok(Json(EventUndone { revision, ..undone }))
}

#[derive(Deserialize, IntoParams)]
struct StandingsQuery {
    /// Ids of lessons, confirmations and rules, with commas between.
    #[serde(default)]
    #[param(required = false)]
    ids: String,
}

#[derive(Serialize, ToSchema)]
struct Standings {
    /// By id. One that the hub does not know is left out.
    standings: BTreeMap<String, Fate>,
}

/// What has become of a lesson, a confirmation or a rule.
#[derive(Serialize, ToSchema)]
struct Fate {
    /// `live`, `undone` or `replaced`.
    standing: &'static str,
    /// The revision that undid it.
    undone_at: Option<Revision>,
    /// The teacher who did that.
    undone_by: Option<String>,
}

impl Fate {
    fn of(id: Uuid, gateway: &Gateway) -> Option<Self> {
        let log = gateway.log();
        let standing = match log.standing(log.confirmed_or(id)) {
            Some((_, standing)) => standing,
            None => log.confirmation(id)?.undone.map_or(Standing::Live, Standing::Undone),
        };
        let undone_at = standing.undone_at();
        let undone_by = undone_at.map(|revision| gateway.entry(revision).teacher.to_string());
        Some(Self { standing: standing.word(), undone_at, undone_by })
    }
}

/// What has become of some lessons, confirmations and rules.
#[utoipa::path(params(StandingsQuery), responses((status = 200, body = Standings)))]
#[get("/api/standings")]
pub async fn standings(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<StandingsQuery>,
) -> Reply<Standings> {
    let ids: Result<Vec<Uuid>, _> = query.ids.split_terminator(',').map(str::parse).collect();
    let ids = ids.map_err(|cause| Problem::unreadable(format!("`ids`: {cause}")))?;
    if ids.len() > MAX_IDS {
        return Err(Problem::misfit(format!("`ids` holds at most {MAX_IDS} ids")));
    }
    let known = hub.gateway.read(move |gateway, _| {
        ids.into_iter().filter_map(|id| Some((id.to_string(), Fate::of(id, gateway)?))).collect()
    });
    Ok(Json(Standings { standings: known.await? }))
}
