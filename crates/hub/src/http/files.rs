//! The routes that take and give lesson files.

use actix_web::http::header::ContentDisposition;
use actix_web::web::{Data, Json, Payload, Query};
use actix_web::{HttpRequest, HttpResponse, get, post};
use serde::Deserialize;
use tutela_sheet::{Format, LessonFile, write_lessons};
use utoipa::IntoParams;

use super::access::{Reader, Teacher};
use super::{Problem, Reply, body};
use crate::error::aside;
use crate::views::{Imports, LessonQuery, Lessons};
use crate::{Hub, Imported};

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

#[derive(Deserialize, IntoParams)]
struct ExportQuery {
    /// `csv`, the default, or `jsonl`.
    format: Option<String>,
    /// Only the lessons of this role.
    role: Option<String>,
}

/// A form leaves a field that is not filled in empty.
fn given(field: Option<String>) -> Option<String> {
    field.filter(|text| !text.is_empty())
}

fn format(word: Option<String>) -> Result<Option<Format>, Problem> {
    let parsed = given(word).map(|word| word.parse()).transpose();
    parsed.map_err(|cause| Problem::unreadable(format!("`format`: {cause}")))
}

/// Imports a lesson file, all or nothing.
#[utoipa::path(
    params(ImportQuery),
    request_body(content = String, content_type = "text/csv"),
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
    let (format, role) = (format(word)?, given(role));
    let bytes = body::bytes(&request, payload, MAX_IMPORT_BYTES).await?;
    let task = hub.with(|gateway| gateway.rules.ledger().task().clone()).await?;
    let file = aside(move || LessonFile::read(&task, &*bytes, format, role.as_deref(), |_| {}));
    let file = file.await?.map_err(Problem::misfit)?;
    Ok(Json(hub.import_file(&teacher.0.token.name, file, dry_run, |_| {}).await?))
}

/// The latest imports that have live lessons.
#[utoipa::path(responses((status = 200, body = Imports)))]
#[get("/api/imports")]
pub async fn imports(_reader: Reader, hub: Data<Hub>) -> Reply<Imports> {
    let live = hub.with(|gateway| Lessons::of(gateway.rules.ledger())).await?;
    Ok(Json(aside(move || live.imports()).await?))
}

/// The live lessons, as a file.
#[utoipa::path(params(ExportQuery), responses((status = 200, body = String, content_type = "text/csv")))]
#[get("/api/export")]
pub async fn export(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<ExportQuery>,
) -> Result<HttpResponse, Problem> {
    let ExportQuery { format: word, role } = query.into_inner();
    let format = format(word)?.unwrap_or(Format::Csv);
    let live = hub.with(|gateway| Lessons::of(gateway.rules.ledger())).await?;
    let written = aside(move || {
        let (task, mut file) = (live.task.clone(), Vec::new());
        let list = live.list(&LessonQuery { role: given(role), ..LessonQuery::default() })?;
        write_lessons(&task, &list.lessons, format, &mut file).map_err(Problem::misfit)?;
        Ok::<_, Problem>(file)
    });
    let (kind, name) = match format {
        Format::Csv => ("text/csv; charset=utf-8", "lessons.csv"),
        Format::Jsonl => ("application/jsonl", "lessons.jsonl"),
    };
    let file = written.await??;
    Ok(HttpResponse::Ok()
        .content_type(kind)
        .insert_header(ContentDisposition::attachment(name))
        .body(file))
}
