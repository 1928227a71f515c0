//! The route by which the owner chooses about entries that the hub lacks.

use actix_web::post;
use actix_web::web::{Data, Json, Path};
use serde::Deserialize;
use tutela_core::log::Choice;
use utoipa::ToSchema;

use super::Reply;
use super::access::Owner;
use super::body::Body;
use crate::writes::recovery::{Settle, fetch};
use crate::{Hub, OWNER, Recovered};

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
    let choice = body.0.choice;
    let fetched = fetch(&hub.gateway, id.into_inner(), choice).await?;
    let counts = fetched.counts;
    let (revision, ()) = hub.write(OWNER, Settle(fetched)).await?;
    let verb = if choice == Choice::TakeBack { "taken back" } else { "discarded" };
    tracing::info!("the owner has {verb} {counts}");
    hub.parts.revocations.share().await?;
    Ok(Json(Recovered { choice, revision, counts }))
}
