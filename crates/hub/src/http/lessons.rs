//! The routes that teach, list and undo.

use actix_web::http::StatusCode;
use actix_web::http::header::ContentType;
use actix_web::web::{Data, Json, Path, Query};
use actix_web::{HttpResponse, delete, get, post, put};
use serde::{Deserialize, Serialize};
use tutela_core::log::{LogState, Refusal, Standing};
use tutela_core::{Lesson, Revision};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::access::{Reader, Teacher};
use super::body::Body;
use super::questions::Limit;
use super::{Problem, Reply};
use crate::views::{Disputes, LessonList, LessonQuery, LessonUsage};
use crate::writes::lesson::{Accepted, Teach};
use crate::{Error, Hub, Undo, Undone};

const USUAL_LIMIT: usize = 1000;
const MAX_LIMIT: usize = 10_000;
const USUAL_DISPUTES: usize = 20;
const MAX_DISPUTES: usize = 200;
/// The most contradicted lessons that a refusal shows in full.
const MOST_SHOWN: usize = 20;

/// Live lessons.
#[utoipa::path(params(LessonQuery), responses((status = 200, body = LessonList)))]
#[get("/api/lessons")]
pub async fn lessons(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<LessonQuery>,
) -> Result<HttpResponse, Problem> {
    let limit = Some(query.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT));
    let query = LessonQuery { limit, ..query.into_inner() };
    let live = hub.parts.lessons.live().await?;
    let wants_usage = query.usage == Some(true);
    let mut list = hub.parts.lessons.in_background(move || live.list(&query)).await??;
    list.lessons = hub.gateway.describe(list.lessons).await?;
    list.pictures_full = hub.parts.pictures.is_full();
    if wants_usage {
        let ids = list.lessons.iter().filter_map(|listed| listed.id).collect();
        list.usage = Some(hub.gateway.read(|gateway, _| LessonUsage::of(ids, gateway)).await?);
    }
    json_in_background(&hub, move || Ok(list)).await
}

/// A reply that may be megabytes long, made where that holds up no other request.
async fn json_in_background<T: Serialize>(
    hub: &Hub,
    make: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<HttpResponse, Problem> {
    let encode = |view: T| serde_json::to_vec(&view).expect("views hold nothing that JSON cannot");
    let json = hub.parts.lessons.in_background(move || make().map(encode)).await??;
    Ok(HttpResponse::Ok().content_type(ContentType::json()).body(json))
}

#[derive(Serialize, ToSchema)]
struct LessonStanding {
    #[serde(flatten)]
    lesson: Lesson,
    /// `live`, `undone` or `replaced`.
    standing: &'static str,
    /// If the id is a confirmation's, the lesson whose answer it repeats.
    #[serde(skip_serializing_if = "Option::is_none")]
    confirms: Option<Uuid>,
}

/// One lesson or confirmation, and what has become of it.
#[utoipa::path(responses((status = 200, body = LessonStanding)))]
#[get("/api/lessons/{id}")]
pub async fn lesson(_reader: Reader, hub: Data<Hub>, id: Path<Uuid>) -> Reply<LessonStanding> {
    let id = *id;
    let found = hub.gateway.read(move |gateway, _| {
        let (mut taught, standing) = gateway.lesson(id)?;
        gateway.attachments().describe(&mut taught);
        let confirms = gateway.log().confirmation(id).map(|known| known.lesson);
        Some(LessonStanding { lesson: taught, standing: standing.word(), confirms })
    });
    Ok(Json(found.await?.ok_or(Error::from(Refusal::NoLesson(id)))?))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Receipt {
    id: Uuid,
    revision: Revision,
    /// What the robot had chosen, if the lesson answers a blind check.
    chose: Option<String>,
    /// The lesson that the answer confirms, if it is the same answer to a second look.
    #[serde(skip_serializing_if = "Option::is_none")]
    confirms: Option<Uuid>,
}

impl Receipt {
    pub(super) fn reply(
        id: Uuid,
        revision: Revision,
        accepted: Accepted,
    ) -> (Json<Self>, StatusCode) {
        let Accepted { is_new, chose, confirms } = accepted;
        let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
        (Json(Self { id, revision, chose, confirms }), status)
    }
}

/// Teaches a lesson. The reply comes once it is on disk.
#[utoipa::path(
    request_body = Lesson,
    responses((status = 201, body = Receipt), (status = 200, body = Receipt, description = "A repeat")),
)]
#[put("/api/lessons/{id}")]
pub async fn teach(
    teacher: Teacher,
    hub: Data<Hub>,
    id: Path<Uuid>,
    body: Body<Lesson>,
) -> Result<(Json<Receipt>, StatusCode), Problem> {
    let id = *id;
    if body.0.id.is_some_and(|other| other != id) {
        return Err(Problem::misfit("`id` differs from the one in the path; leave it out"));
    }
    // Only the hub knows what a robot chose.
    match hub.write(&teacher.0.token.name, Teach(id, Lesson { chose: None, ..body.0 })).await {
        Ok((revision, accepted)) => Ok(Receipt::reply(id, revision, accepted)),
        Err(error) => {
            let mut problem = Problem::from(error);
            let ids: Vec<_> = problem.conflicts.iter().copied().take(MOST_SHOWN).collect();
            problem.lessons = hub.gateway.read_log(move |log| live(&ids, log)).await?;
            Err(problem)
        }
    }
}

fn live(ids: &[Uuid], log_state: &LogState) -> Vec<Lesson> {
    let found = ids.iter().filter_map(|&id| log_state.lesson(id));
    let live = found.filter(|(_, standing)| *standing == Standing::Live);
    live.map(|(taught, _)| taught.lesson(log_state.task())).collect()
}

/// Undoes a lesson or a confirmation, for the whole fleet.
#[utoipa::path(responses((status = 200, body = Undone)))]
#[delete("/api/lessons/{id}")]
pub async fn undo_one(teacher: Teacher, hub: Data<Hub>, id: Path<Uuid>) -> Reply<Undone> {
    let id = *id;
    if hub.gateway.read_log(move |log| log.rules().get(id).is_some()).await? {
        return Err(Error::from(Refusal::NoLesson(id)).into());
    }
    Ok(Json(hub.undo(&teacher.0.token.name, Undo::Ids(vec![id]), false).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct DryRun {
    /// Only say what would be undone.
    #[serde(default)]
    dry_run: bool,
}

/// Undoes some lessons and rules, an import, or everything since a revision.
#[utoipa::path(params(DryRun), request_body = Undo, responses((status = 200, body = Undone)))]
#[post("/api/undo")]
pub async fn undo(
    teacher: Teacher,
    hub: Data<Hub>,
    query: Query<DryRun>,
    body: Body<Undo>,
) -> Reply<Undone> {
    Ok(Json(hub.undo(&teacher.0.token.name, body.0, query.dry_run).await?))
}

/// States whose lessons contradict each other, or whose answer keeps being replaced.
#[utoipa::path(params(Limit), responses((status = 200, body = Disputes)))]
#[get("/api/disputes")]
pub async fn disputes(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<Limit>,
) -> Result<HttpResponse, Problem> {
    let limit = query.limit.unwrap_or(USUAL_DISPUTES).min(MAX_DISPUTES);
    let found = hub.gateway.read(move |gateway, now| {
        let total = gateway.roles(now).iter().map(|role| role.disputes).sum();
        (gateway.disputes(limit), total, gateway.log().task().clone())
    });
    let (listed, total, task) = found.await?;
    json_in_background(&hub, move || Ok(Disputes::new(listed, total, &task))).await
}
