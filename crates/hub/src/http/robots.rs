//! The routes that show robots, pause them and retire them.

use actix_web::web::{self, Data, Json, Path};
use actix_web::{delete, get, put};
use serde::{Deserialize, Serialize};
use tutela_core::wire::{Query, RobotSearch, Status};
use tutela_core::{Name, Revision};
use utoipa::{IntoParams, ToSchema};

use super::access::{Reader, Teacher};
use super::body::Body;
use super::{Problem, Reply};
use crate::Hub;
use crate::gateway::messages::Retire;
use crate::views::{Robot, RobotDetail};

const USUAL_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;
/// Each word is sought in every robot's name.
const MAX_WORDS: usize = 16;

#[derive(Deserialize, IntoParams)]
struct RobotQuery {
    /// The name to go on after.
    after: Option<String>,
    /// The most to list.
    limit: Option<usize>,
    /// Words that must each be part of a robot's name or of its team's.
    search: Option<String>,
    /// Only robots of this role.
    role: Option<String>,
    /// Only robots that are doing this.
    #[param(inline)]
    status: Option<Status>,
    /// By default, `bytes`.
    #[param(inline)]
    order: Option<NameOrder>,
}

/// How names are ordered.
#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum NameOrder {
    /// `a-10` goes before `a-2`.
    Bytes,
    /// `a-2` goes before `a-10`.
    Natural,
}

#[derive(Serialize, ToSchema)]
struct RobotList {
    robots: Vec<Robot>,
    /// How many match, on this page or another.
    total: u64,
}

/// Robots, in order of name.
#[utoipa::path(params(RobotQuery), responses((status = 200, body = RobotList)))]
#[get("/api/robots")]
pub async fn robots(
    _reader: Reader,
    hub: Data<Hub>,
    query: web::Query<RobotQuery>,
) -> Reply<RobotList> {
    let RobotQuery { after, limit, search, role, status, order } = query.into_inner();
    let words = search.unwrap_or_default().to_lowercase();
    let words = Vec::from_iter(words.split_whitespace().map(String::from));
    if words.len() > MAX_WORDS {
        return Err(Problem::unreadable(format!("`search` has at most {MAX_WORDS} words")));
    }
    let task = hub.gateway.task().await?;
    let role = role.map(|name| task.role_named(&name).map(|role| role.id)).transpose()?;
    let search = RobotSearch {
        words,
        role,
        status,
        is_natural: order == Some(NameOrder::Natural),
        after: after.map(Name::from),
        limit: limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT),
    };
    let (found, task) = hub.gateway.find(Query::Robots(search)).await?;
    Ok(Json(RobotList {
        robots: found.robots.iter().map(|view| Robot::new(view, &task)).collect(),
        total: found.matches,
    }))
}

/// One robot, with its recent decisions.
#[utoipa::path(responses((status = 200, body = RobotDetail)))]
#[get("/api/robots/{name}")]
pub async fn robot(_reader: Reader, hub: Data<Hub>, name: Path<String>) -> Reply<RobotDetail> {
    let (found, task) = hub.gateway.find(Query::Robot(name.as_str().into())).await?;
    let unknown = || Problem::not_found(format!("there is no robot `{name:.256}`"));
    RobotDetail::new(&found, &task).map(Json).ok_or_else(unknown)
}

#[derive(Serialize, ToSchema)]
struct Retired {
    retired: String,
    /// False for a retirement that holds but could not be stored yet.
    stored: bool,
}

/// Retires a robot that is gone for good. It leaves its team and the lists until it is heard again.
#[utoipa::path(responses((status = 200, description = "It is retired", body = Retired)))]
#[delete("/api/robots/{name}")]
pub async fn retire(_teacher: Teacher, hub: Data<Hub>, name: Path<String>) -> Reply<Retired> {
    if !hub.gateway.ask(Retire(name.as_str().into())).await? {
        return Err(Problem::not_found(format!("no agent has had a robot `{name:.256}`")));
    }
    let stored = hub.parts.fleet_file.flush().await;
    Ok(Json(Retired { retired: name.into_inner(), stored }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PauseRequest {
    paused: bool,
    /// By default, the whole fleet.
    robot: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Paused {
    paused: bool,
    /// Null for a pause that holds but could not be stored yet.
    revision: Option<Revision>,
}

/// Pauses or resumes the fleet, or one robot.
#[utoipa::path(request_body = PauseRequest, responses((status = 200, body = Paused)))]
#[put("/api/pause")]
pub async fn pause(teacher: Teacher, hub: Data<Hub>, body: Body<PauseRequest>) -> Reply<Paused> {
    let PauseRequest { paused, robot: name } = body.0;
    let revision = hub.pause(&teacher.0.token.name, name.map(Name::from), paused).await?;
    Ok(Json(Paused { paused, revision }))
}
