//! The routes that import lesson files, and list the imports.

use actix_web::web::{Data, Json, Payload, Query};
use actix_web::{HttpRequest, get, post};
use serde::Deserialize;
use tokio::task::spawn_blocking;
use tutela_sheet::{Format, LessonFile};
use utoipa::{IntoParams, ToSchema};

use super::access::{Reader, Teacher};
use super::{Problem, Reply, body};
use crate::views::Imports;
use crate::{Error, Hub, Imported};

/// The largest file that is imported over HTTP.
pub const MAX_IMPORT_BYTES: usize = 256 << 20;

/// A mistyped `dry_run` must not import, so unknown keys are refused.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct ImportQuery {
    /// `csv` or `jsonl`. By default, the content decides.
    format: Option<String>,
    /// The role of lessons that name none.
    role: Option<String>,
    /// Only say what would be imported.
    #[serde(default)]
    dry_run: bool,
}

/// A file's bytes, as the API's description has them.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct Binary(Vec<u8>);

/// A form leaves a field that is not filled in empty.
pub fn given(field: Option<String>) -> Option<String> {
    field.filter(|text| !text.is_empty())
}

pub fn format(word: Option<String>) -> Result<Option<Format>, Problem> {
    let parsed = given(word).map(|word| word.parse()).transpose();
    parsed.map_err(|cause| Problem::unreadable(format!("`format`: {cause}")))
}

/// Imports a lesson file, all or nothing.
#[utoipa::path(
    tag = "files",
    params(ImportQuery),
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses((status = 200, body = Imported)),
)]
#[post("/api/imports")]
pub async fn import(
    teacher: Teacher,
    hub: Data<Hub>,
    query: Query<ImportQuery>,
    request: HttpRequest,
    payload: Payload,
) -> Reply<Imported> {
    let ImportQuery { format: word, role, dry_run } = query.into_inner();
    let format = format(word)?;
    let role = given(role);
    let bytes = body::bytes(&request, payload, MAX_IMPORT_BYTES).await?;
    let task = hub.gateway.task().await?;
    let file =
        spawn_blocking(move || LessonFile::read(&task, &*bytes, format, role.as_deref(), |_| {}));
    let file = file.await.map_err(Error::from)?.map_err(Problem::misfit)?;
    Ok(Json(hub.import_file(&teacher.0.token.name, file, dry_run, |_| {}).await?))
}

/// The latest imports that have live lessons.
#[utoipa::path(tag = "files", responses((status = 200, body = Imports)))]
#[get("/api/imports")]
pub async fn imports(_reader: Reader, hub: Data<Hub>) -> Reply<Imports> {
    let live = hub.parts.lessons.live().await?;
    Ok(Json(hub.parts.lessons.in_background(move || live.imports()).await?))
}
