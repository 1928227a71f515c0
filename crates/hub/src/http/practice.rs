//! The routes of `q` roles: stages, trials and tables.

use actix_web::web::{Data, Json, Path, Query};
use actix_web::{delete, get, post, put};
use serde::{Deserialize, Serialize};
use tutela_core::Revision;
use tutela_core::practice::Stage;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::access::{Reader, Teacher};
use super::body::Body;
use super::{Problem, Reply};
use crate::Hub;
use crate::hub::Parts;
use crate::practice::writes::{RollBack, SetUndone};
use crate::views::{TableView, TrajectoryView, TrialList, TrialQuery};

/// The entry from which a change holds.
#[derive(Serialize, ToSchema)]
pub(super) struct Written {
    pub revision: Revision,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct StageRequest {
    /// May be left out if the task has one `q` role.
    role: Option<String>,
    /// `imitate`, `practise` or `perform`.
    stage: String,
}

/// Sets the stage of a `q` role.
#[utoipa::path(request_body = StageRequest, responses((status = 200, body = Written)))]
#[put("/api/stage")]
pub async fn stage(teacher: Teacher, hub: Data<Hub>, body: Body<StageRequest>) -> Reply<Written> {
    let StageRequest { role, stage: word } = body.0;
    let wanted: Stage = word.parse()?;
    Ok(Json(Written { revision: hub.set_stage(&teacher.0.token.name, role, wanted).await? }))
}

/// Recorded trials, each with the robot's table afterwards.
#[utoipa::path(params(TrialQuery), responses((status = 200, body = TrialList)))]
#[get("/api/trials")]
pub async fn trials(_reader: Reader, hub: Data<Hub>, query: Query<TrialQuery>) -> Reply<TrialList> {
    Ok(Json(hub.trials(query.into_inner()).await?))
}

/// Where things went during a trial.
#[utoipa::path(responses((status = 200, body = TrajectoryView)))]
#[get("/api/trials/{id}/trajectory")]
pub async fn trajectory(_reader: Reader, hub: Data<Hub>, id: Path<Uuid>) -> Reply<TrajectoryView> {
    let Some(tracked) = hub.parts.trials.trajectory(*id).await? else {
        let cause = "nothing tracked it, or it is too old";
        return Err(Problem::not_found(format!("trial {id} has no trajectory: {cause}")));
    };
    Ok(Json(tracked.into()))
}

/// Takes a trial out of every table that holds it.
#[utoipa::path(responses((status = 200, body = Written)))]
#[delete("/api/trials/{id}")]
pub async fn undo_trial(teacher: Teacher, hub: Data<Hub>, id: Path<Uuid>) -> Reply<Written> {
    let undo = SetUndone { trials: hub.parts.trials.clone(), id: *id, is_undone: true };
    Ok(Json(Written { revision: hub.write(&teacher.0.token.name, undo).await?.0 }))
}

/// Brings an undone trial back.
#[utoipa::path(responses((status = 200, body = Written)))]
#[post("/api/trials/{id}/redo")]
pub async fn redo_trial(teacher: Teacher, hub: Data<Hub>, id: Path<Uuid>) -> Reply<Written> {
    let redo = SetUndone { trials: hub.parts.trials.clone(), id: *id, is_undone: false };
    Ok(Json(Written { revision: hub.write(&teacher.0.token.name, redo).await?.0 }))
}

#[derive(Deserialize, IntoParams)]
pub(super) struct TableQuery {
    /// May be left out if the robot has practised, or the task has one `q` role.
    pub role: Option<String>,
}

/// A robot's Q table.
#[utoipa::path(params(TableQuery), responses((status = 200, body = TableView)))]
#[get("/api/robots/{name}/q")]
pub async fn table(
    _reader: Reader,
    hub: Data<Hub>,
    name: Path<String>,
    query: Query<TableQuery>,
) -> Reply<TableView> {
    let role = query.role.as_deref();
    let Parts { trials: recorded, relearner, lessons, .. } = &*hub.parts;
    Ok(Json(recorded.table(name.as_str().into(), role, relearner, lessons).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RollbackRequest {
    /// One of the robot's own.
    trial: Uuid,
}

/// Rolls a robot back to the table that a trial recorded.
#[utoipa::path(request_body = RollbackRequest, responses((status = 200, body = Written)))]
#[put("/api/robots/{name}/q")]
pub async fn roll_back(
    teacher: Teacher,
    hub: Data<Hub>,
    name: Path<String>,
    body: Body<RollbackRequest>,
) -> Reply<Written> {
    let back = RollBack(hub.parts.trials.clone(), name.as_str().into(), body.0.trial);
    Ok(Json(Written { revision: hub.write(&teacher.0.token.name, back).await?.0 }))
}
