//! The routes that list doubtful lessons, and confirm one.

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use actix_web::{get, put};
use serde::Deserialize;
use tutela_core::log::Confirmation;
use utoipa::ToSchema;
use uuid::Uuid;

use super::access::{Reader, Teacher};
use super::body::Body;
use super::lessons::Receipt;
use super::questions::Limit;
use super::{Problem, Reply};
use crate::Hub;
use crate::views::Doubts;

const USUAL_LIMIT: usize = 20;
const MAX_LIMIT: usize = 200;

/// The lessons that deserve a second look, the most pressing first.
#[utoipa::path(params(Limit), responses((status = 200, body = Doubts)))]
#[get("/api/doubts")]
pub async fn doubts(_reader: Reader, hub: Data<Hub>, query: Query<Limit>) -> Reply<Doubts> {
    let limit = query.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
    Ok(Json(hub.gateway.read(move |gateway, _| Doubts::first(limit, gateway)).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ConfirmRequest {
    /// The id of a live lesson.
    lesson: Uuid,
}

/// Confirms a lesson, as the same answer to its second look does.
#[utoipa::path(
    request_body = ConfirmRequest,
    responses((status = 201, body = Receipt), (status = 200, body = Receipt, description = "A repeat")),
)]
#[put("/api/confirmations/{id}")]
pub async fn confirm(
    teacher: Teacher,
    hub: Data<Hub>,
    id: Path<Uuid>,
    body: Body<ConfirmRequest>,
) -> Result<(Json<Receipt>, StatusCode), Problem> {
    let confirmation = Confirmation { id: *id, lesson: body.0.lesson };
    let (revision, accepted) = hub.write(&teacher.0.token.name, confirmation).await?;
    Ok(Receipt::reply(*id, revision, accepted))
}
