//! The routes by which a tracker's frames come in, and are shown.

use actix_web::web::{Data, Json, Query};
use actix_web::{get, post};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::monitor::{Frame, Pose, Tracking};
use tutela_core::task::Misfit;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::Reply;
use super::access::{Reader, Tracker};
use super::body::Body;
use crate::monitor::Look;
use crate::{Error, Hub};

const MOST_LISTED: usize = 256;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FrameRequest {
    team: String,
    /// Made by the sender, so that a retry pays nothing.
    frame: Uuid,
    /// By name. What the tracker cannot see, it leaves out.
    #[serde(default)]
    #[schema(value_type = IndexMap<String, Pose>)]
    poses: IndexMap<String, serde_json::Value>,
    #[serde(default)]
    events: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Tracked {
    /// Whether the frame had come before, and so paid nothing.
    repeat: bool,
}

/// Takes a tracking frame, and pays its rewards.
#[utoipa::path(request_body = FrameRequest, responses((status = 200, body = Tracked)))]
#[post("/api/tracking")]
pub async fn track(
    Tracker(_tracker): Tracker,
    hub: Data<Hub>,
    body: Body<FrameRequest>,
) -> Reply<Tracked> {
    let FrameRequest { team, frame: id, poses, events } = body.0;
    let read = |(name, pose): (String, serde_json::Value)| {
        let misfit =
            |cause| Misfit(format!("the pose of `{name:.256}`: {:.300}", format!("{cause}")));
        Ok((name.as_str().into(), serde_path_to_error::deserialize(pose).map_err(misfit)?))
    };
    let poses = poses.into_iter().map(read).collect::<Result<_, Misfit>>()?;
    Ok(Json(Tracked { repeat: !hub.track(team.into(), id, Frame { poses, events }).await? }))
}

#[derive(Deserialize, IntoParams)]
struct TeamQuery {
    /// By default, the first 256.
    team: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct TeamList {
    teams: Vec<Team>,
}

#[derive(Serialize, ToSchema)]
struct Team {
    team: String,
    #[serde(flatten)]
    tracking: Tracking,
}

/// The latest poses of the teams that trackers follow.
#[utoipa::path(params(TeamQuery), responses((status = 200, body = TeamList)))]
#[get("/api/tracking")]
pub async fn teams(_reader: Reader, hub: Data<Hub>, query: Query<TeamQuery>) -> Reply<TeamList> {
    let task = hub.with(|gateway| gateway.rules.ledger().task().clone()).await?;
    let sights = hub.0.monitor.send(Look(query.into_inner().team, MOST_LISTED));
    let sights = sights.await.map_err(Error::from)?;
    let listed =
        sights.iter().map(|it| Team { team: it.team.to_string(), tracking: it.tracking(&task) });
    Ok(Json(TeamList { teams: listed.collect() }))
}
