//! The route that lets unsure robots go ahead.

use actix_web::put;
use actix_web::web::{Data, Json};
use serde::Serialize;
use tutela_core::Revision;
use utoipa::ToSchema;

use super::Reply;
use super::access::Teacher;
use super::body::Body;
use crate::{Hub, SetCloseCalls};

#[derive(Serialize, ToSchema)]
struct CloseCallsSet {
    /// The revision from which it holds.
    revision: Revision,
}

/// Lets a role act on its best guess where it is unsure, or makes it wait again.
#[utoipa::path(request_body = SetCloseCalls, responses((status = 200, body = CloseCallsSet)))]
#[put("/api/close-calls")]
pub async fn set_close_calls(
    teacher: Teacher,
    hub: Data<Hub>,
    body: Body<SetCloseCalls>,
) -> Reply<CloseCallsSet> {
    let revision = hub.set_close_calls(&teacher.0.token.name, body.0).await?;
    Ok(Json(CloseCallsSet { revision }))
}
