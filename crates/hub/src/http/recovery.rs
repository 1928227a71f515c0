//! The route by which the owner chooses about entries that the hub lacks.

use actix_web::post;
use actix_web::web::{Data, Json, Path};
use serde::Deserialize;
use tutela_core::log::Choice;
use utoipa::ToSchema;

use super::Reply;
use super::access::Owner;
use super::body::Body;
use crate::{Hub, Recovered};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RecoverRequest {
    choice: Choice,
}

/// Takes back or discards entries that the status lists as `missing`. Only the owner may.
#[utoipa::path(request_body = RecoverRequest, responses((status = 200, body = Recovered)))]
#[post("/api/missing/{id}")]
pub async fn recover(
    Owner(_caller): Owner,
    hub: Data<Hub>,
    id: Path<String>,
    body: Body<RecoverRequest>,
) -> Reply<Recovered> {
    Ok(Json(hub.recover(id.into_inner(), body.0.choice).await?))
}
