//! The routes that import lesson files, and list the imports.

use std::fmt::Display;

use actix_web::web::{Data, Json, Payload, Query};
use actix_web::{HttpRequest, get, post};
use tokio::task::spawn_blocking;
use tutela_sheet::{Format, ImportOptions, LessonFile, LogOptions};
use utoipa::{IntoParams, ToSchema};

use super::access::{Reader, Teacher};
use super::{Problem, Reply, body};
use crate::views::Imports;
use crate::{Error, Hub, Imported};

/// The largest file that is imported over HTTP.
pub const MAX_IMPORT_BYTES: usize = 256 << 20;

#[derive(Default, IntoParams)]
#[into_params(parameter_in = Query)]
struct ImportQuery {
    /// `csv` or `jsonl`. By default, the content decides.
    format: Option<String>,
    /// The role of lessons that name none.
    role: Option<String>,
    /// The columns of a log whose values together name the action.
    #[param(required = false)]
    action: Vec<String>,
    /// Columns to leave out.
    #[param(required = false)]
    ignore: Vec<String>,
    /// If the body is several files end to end, the size in bytes of each but the last.
    #[param(required = false)]
    size: Vec<usize>,
    /// Only say what would be imported.
    #[param(required = false)]
    dry_run: bool,
}

impl ImportQuery {
    /// By hand, since keys may be repeated. A mistyped `dry_run` must not import, so an unknown one
    /// is refused.
    fn read(pairs: Vec<(String, String)>) -> Result<Self, Problem> {
        let mut query = Self::default();
        for (key, value) in pairs {
            let bad = |cause: &dyn Display| Problem::unreadable(format!("`{key:.60}`: {cause}"));
            match key.as_str() {
                "format" => query.format = Some(value),
                "role" => query.role = given(Some(value)),
                "action" => query.action.extend(given(Some(value))),
                "ignore" => query.ignore.extend(given(Some(value))),
                "size" => query.size.push(value.parse().map_err(|cause| bad(&cause))?),
                "dry_run" => query.dry_run = value.parse().map_err(|cause| bad(&cause))?,
                _ => {
                    return Err(bad(
                        &"unknown; expected format, role, action, ignore, size or dry_run",
                    ));
                }
            }
        }
        Ok(query)
    }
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

/// Imports lesson files or a log, all or nothing.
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
    query: Query<Vec<(String, String)>>,
    request: HttpRequest,
    payload: Payload,
) -> Reply<Imported> {
    let ImportQuery { format: word, role, action, ignore, size, dry_run } =
        ImportQuery::read(query.0)?;
    let columns = LogOptions { action, ignore, ..LogOptions::default() };
    let options = ImportOptions { format: format(word)?, role, columns };
    let mut rest = body::bytes(&request, payload, MAX_IMPORT_BYTES).await?;
    let split = |size| (size <= rest.len()).then(|| rest.split_to(size));
    let files: Option<Vec<_>> = size.into_iter().map(split).collect();
    let mut files =
        files.ok_or(Problem::unreadable("`size`: the body is shorter than the sizes"))?;
    files.push(rest);
    let task = hub.gateway.task().await?;
    let file = spawn_blocking(move || {
        LessonFile::read(&task, files.iter().map(|file| &file[..]), &options, |_| {})
    });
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
