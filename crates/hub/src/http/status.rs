//! The routes that say who and what the hub is.

use actix_web::get;
use actix_web::web::{Data, Json};
use serde::Serialize;
use tutela_core::Revision;
use tutela_core::task::TaskView;
use utoipa::ToSchema;

use super::access::Reader;
use super::{Problem, Reply};
use crate::views::Status;
use crate::{Hub, Token};

/// Says that the hub is answering.
#[utoipa::path(security(()), responses((status = 200, body = String)))]
#[get("/healthz")]
pub async fn health(hub: Data<Hub>) -> Result<&'static str, Problem> {
    Ok(hub.gateway.read(|_, _| "ok\n").await?)
}

/// The caller's token.
#[utoipa::path(responses((status = 200, body = Token)))]
#[get("/api/me")]
pub async fn me(reader: Reader) -> Json<Token> {
    Json(Token { added: None, ..reader.0.token })
}

#[derive(Serialize, ToSchema)]
struct CurrentTask {
    #[serde(flatten)]
    task: TaskView,
    /// The entry that set it.
    revision: Revision,
}

/// The task, with its derived features and actions.
#[utoipa::path(responses((status = 200, body = CurrentTask)))]
#[get("/api/task")]
pub async fn task(_reader: Reader, hub: Data<Hub>) -> Reply<CurrentTask> {
    let current = hub.gateway.read_log(|log| CurrentTask {
        task: log.task().as_ref().into(),
        revision: log.task_version().revision,
    });
    Ok(Json(current.await?))
}

/// How the fleet and the teaching are going.
#[utoipa::path(responses((status = 200, body = Status)))]
#[get("/api/status")]
pub async fn status(_reader: Reader, hub: Data<Hub>) -> Reply<Status> {
    Ok(Json(hub.status().await?))
}
