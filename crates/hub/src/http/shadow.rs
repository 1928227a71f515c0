//! The routes of shadow mode.

use actix_web::web::{Data, Json, Query};
use actix_web::{delete, get};
use serde::Serialize;
use utoipa::ToSchema;

use super::Reply;
use super::access::{Reader, Teacher};
use super::questions::Limit;
use crate::Hub;
use crate::views::Disagreements;

const USUAL_LIMIT: usize = 5;
const MAX_LIMIT: usize = 200;

/// Where the policy is sure of another action than a robot's own program chose. The limit is of
/// the states in each group.
#[utoipa::path(params(Limit), responses((status = 200, body = Disagreements)))]
#[get("/api/shadow")]
pub async fn disagreements(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<Limit>,
) -> Reply<Disagreements> {
    let limit = query.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
    let (comparisons, task) = hub.parts.shadow.score().await?;
    let listed = move || Disagreements::new(&comparisons, limit, &task);
    Ok(Json(hub.parts.lessons.in_background(listed).await?))
}

#[derive(Serialize, ToSchema)]
struct Cleared {
    /// False if the score has started afresh, but that could not be stored yet.
    stored: bool,
}

/// Forgets what robots' own programs have chosen, as after a change to those. No lesson changes.
#[utoipa::path(responses((status = 200, body = Cleared)))]
#[delete("/api/shadow")]
pub async fn clear_shadow(_teacher: Teacher, hub: Data<Hub>) -> Reply<Cleared> {
    Ok(Json(Cleared { stored: hub.parts.shadow.clear().await? }))
}
