//! The routes of the queue.

use actix_web::web::{Data, Json, Query};
use actix_web::{get, post};
use serde::{Deserialize, Serialize};
use tutela_core::gateway::{QuestionId, Tab};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::access::{Reader, Teacher};
use super::body::Body;
use super::{Problem, Reply};
use crate::Hub;
use crate::gateway::messages::{HoldQuestion, ListQuestions};
use crate::views::{Held, Question};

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
    let (listed, total) = hub.gateway.ask(ListQuestions(limit)).await?;
    Ok(Json(Questions { questions: listed, total }))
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
    /// Gives news of `keep` without holding it.
    #[serde(default)]
    away: bool,
}

/// Holds the best question that no other seat holds, or renews a hold.
#[utoipa::path(request_body = NextRequest, responses((status = 200, body = Held)))]
#[post("/api/questions/next")]
pub async fn next(teacher: Teacher, hub: Data<Hub>, body: Body<NextRequest>) -> Reply<Held> {
    let NextRequest { seat, keep, skip, away } = body.0;
    if skip.len() > MAX_LIMIT {
        return Err(Problem::misfit(format!("`skip` holds at most {MAX_LIMIT} questions")));
    }
    let tab = Tab { teacher: teacher.0.token.name.into(), id: seat };
    let skip: Vec<QuestionId> = skip.iter().filter_map(|id| id.parse().ok()).collect();
    Ok(Json(hub.gateway.ask(HoldQuestion { tab, keep, skip, is_away: away }).await?))
}
