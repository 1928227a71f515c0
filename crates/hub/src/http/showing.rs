//! The routes that guide a robot, and that let it learn from its own program.

use actix_web::web::{Data, Json, Path, Query};
use actix_web::{get, put};
use serde::{Deserialize, Serialize};
use tutela_core::Revision;
use tutela_core::showing::ShowingRecord;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::access::{Reader, Teacher};
use super::body::Body;
use super::{Problem, Reply};
use crate::Hub;
use crate::showing::GuideOrder;
use crate::showing::demonstrations::SetDemonstration;
use crate::views::ShowingList;

const USUAL_GUIDE_MS: u64 = 5000;
const MAX_GUIDE_MS: u64 = 86_400_000;
const MAX_WAIT_MS: u64 = 60_000;
const USUAL_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct GuideRequest {
    action: String,
    /// By default 5,000, but outside `q` roles a guide holds for at most 450. With 0 it ends.
    for_ms: Option<u64>,
    /// For how long the robot waits for another guide once this one lapses. At most 60,000.
    #[serde(default)]
    then_wait_ms: u64,
    /// Whether only to prolong a guide to this action that still holds.
    #[serde(default)]
    renew: bool,
    /// Whether the robot learns from it. By default it does.
    teach: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct Guided {
    /// The action that the robot is now guided to.
    guide: Option<String>,
    /// The `import` of the lessons that this drive teaches, by which they can be undone.
    #[serde(skip_serializing_if = "Option::is_none")]
    import: Option<Uuid>,
}

/// Has a robot run an action. It answers once the robot's host has heard.
#[utoipa::path(request_body = GuideRequest, responses((status = 200, body = Guided)))]
#[put("/api/robots/{name}/guide")]
pub async fn guide(
    teacher: Teacher,
    hub: Data<Hub>,
    name: Path<String>,
    body: Body<GuideRequest>,
) -> Reply<Guided> {
    let GuideRequest { action, for_ms, then_wait_ms, renew, teach } = body.0;
    let for_ms = for_ms.unwrap_or(USUAL_GUIDE_MS);
    if for_ms > MAX_GUIDE_MS {
        return Err(Problem::misfit(format!("`for_ms` is at most {MAX_GUIDE_MS}, a day")));
    }
    if then_wait_ms > MAX_WAIT_MS {
        return Err(Problem::misfit(format!("`then_wait_ms` is at most {MAX_WAIT_MS}, a minute")));
    }
    let order = GuideOrder {
        robot: name.as_str().into(),
        action,
        for_ms,
        then_wait_ms,
        is_renewal: renew,
        teaches: teach.unwrap_or(true),
        author: hub.author(&teacher.0.token.name),
    };
    let progress = hub.parts.drives.guide(order).await?;
    Ok(Json(Guided { guide: progress.guide, import: progress.showing.drive }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DemonstrationRequest {
    /// Whether the robot's `did` teaches.
    on: bool,
}

#[derive(Serialize, ToSchema)]
struct Demonstration {
    on: bool,
    /// The `import` of its lessons, by which they can be undone. Null if there was none to end.
    import: Option<Uuid>,
    /// The entry from which this holds.
    revision: Revision,
}

/// Lets a robot learn from what its own program `did`, or ends that.
#[utoipa::path(request_body = DemonstrationRequest, responses((status = 200, body = Demonstration)))]
#[put("/api/robots/{name}/demonstration")]
pub async fn demonstrate(
    teacher: Teacher,
    hub: Data<Hub>,
    name: Path<String>,
    body: Body<DemonstrationRequest>,
) -> Reply<Demonstration> {
    let on = body.0.on;
    let write = SetDemonstration { robot: name.as_str().into(), is_on: on };
    let author = hub.author(&teacher.0.token.name);
    let (revision, import) = write.run(author, &hub.gateway, &hub.parts.writer).await?;
    Ok(Json(Demonstration { on, import, revision }))
}

#[derive(Deserialize, IntoParams)]
struct ShowingQuery {
    /// Only those of this robot.
    robot: Option<String>,
    /// The most to list.
    limit: Option<usize>,
}

/// Drives and demonstrations: those that are on, and then the others, newest first.
#[utoipa::path(params(ShowingQuery), responses((status = 200, body = ShowingList)))]
#[get("/api/showings")]
pub async fn showings(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<ShowingQuery>,
) -> Reply<ShowingList> {
    let ShowingQuery { robot, limit } = query.into_inner();
    let limit = limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
    let records = hub.gateway.read_log(move |log| {
        let is_wanted = |record: &&ShowingRecord| {
            robot.as_deref().is_none_or(|robot| *record.showing.robot == *robot)
        };
        let wanted = || log.showings().newest_first().filter(is_wanted);
        let others = wanted().filter(|record| !record.showing.is_on());
        Vec::from_iter(
            wanted().filter(|record| record.showing.is_on()).chain(others).take(limit).cloned(),
        )
    });
    let records = records.await?;
    if records.is_empty() {
        return Ok(Json(ShowingList::default()));
    }
    let lessons = hub.parts.lessons.live().await?;
    Ok(Json(hub.parts.lessons.in_background(move || ShowingList::new(&records, &lessons)).await?))
}
