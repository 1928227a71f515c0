//! The routes of the queue.

use actix_web::web::{Data, Json, Path, Query};
use actix_web::{HttpResponse, get, post};
use serde::{Deserialize, Serialize};
use tutela_core::gateway::{QuestionId, Tab};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::access::{Reader, Teacher};
use super::body::Body;
use super::imports::Binary;
use super::{Problem, Reply};
use crate::Hub;
use crate::gateway::messages::HoldQuestion;
use crate::views::Question;

const USUAL_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;

#[derive(Deserialize, IntoParams)]
pub struct Limit {
    /// The most to list.
    pub limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Questions {
    questions: Vec<Question>,
    /// How many there are in the whole fleet.
    total: u64,
}

/// The open questions and checks, most useful first.
#[utoipa::path(params(Limit), responses((status = 200, body = Questions)))]
#[get("/api/questions")]
pub async fn questions(_reader: Reader, hub: Data<Hub>, query: Query<Limit>) -> Reply<Questions> {
    let limit = query.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
    let listed = hub.gateway.read(move |gateway, now| Questions {
        questions: Question::first(limit, gateway, now),
        total: gateway.question_count(),
    });
    Ok(Json(listed.await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NextRequest {
    /// Made by the page, one for each tab.
    seat: Uuid,
    /// The question to go on holding.
    keep: Option<String>,
    /// Questions not to take.
    #[serde(default)]
    skip: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Held {
    question: Option<Question>,
    open: bool,
}

/// Holds the best question that no other seat holds, or renews a hold.
#[utoipa::path(request_body = NextRequest, responses((status = 200, body = Held)))]
#[post("/api/questions/next")]
pub async fn next(teacher: Teacher, hub: Data<Hub>, body: Body<NextRequest>) -> Reply<Held> {
    let NextRequest { seat, keep, skip } = body.0;
    if skip.len() > MAX_LIMIT {
        return Err(Problem::misfit(format!("`skip` holds at most {MAX_LIMIT} questions")));
    }
    let tab = Tab { teacher: teacher.0.token.name.into(), id: seat };
    let skip: Vec<QuestionId> = skip.iter().filter_map(|id| id.parse().ok()).collect();
    let question = hub.gateway.ask(HoldQuestion { tab, keep, skip }).await?;
    Ok(Json(Held { open: question.is_some(), question }))
}

/// What the robot saw, as PNG or JPEG.
// Client generators read bytes only under the first of these types.
#[utoipa::path(responses((
    status = 200,
    description = "The picture",
    content(
        (inline(Binary) = "application/octet-stream"),
        (inline(Binary) = "image/png"),
        (inline(Binary) = "image/jpeg"),
    ),
)))]
#[get("/api/questions/{id}/picture")]
pub async fn picture(
    _reader: Reader,
    hub: Data<Hub>,
    id: Path<String>,
) -> Result<HttpResponse, Problem> {
    let id = id.parse().ok();
    let found = hub.gateway.read(move |gateway, now| gateway.question(id?, now)?.picture).await?;
    let bytes = found.ok_or(Problem::not_found("no open question with this id has a picture"))?;
    // Whatever a robot sent, a browser takes it for one of these and never for a page.
    let kind = if bytes.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" };
    Ok(HttpResponse::Ok().content_type(kind).body(bytes.to_vec()))
}
