//! The routes by which a tracker's frames come in, and are shown.

use actix_web::web::{Data, Json, Query};
use actix_web::{get, post};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::name::speaks_for;
use tutela_core::practice::{Frame, Pose, Taken, Tracking, TrackingState};
use tutela_core::task::Misfit;
use tutela_runtime::Clock;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::access::{Reader, Tracker};
use super::body::Body;
use super::{Problem, Reply};
use crate::practice::guides::ARRIVAL;
use crate::practice::monitor::{GetTracking, Track};
use crate::{Access, Error, Hub};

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
    Tracker(caller): Tracker,
    hub: Data<Hub>,
    body: Body<FrameRequest>,
) -> Reply<Tracked> {
    let FrameRequest { team, frame: id, poses, events } = body.0;
    if caller.token.role == Access::Robot {
        check_own_team(&hub, &caller.token.name, &team).await?;
    }
    let read = |(name, pose): (String, serde_json::Value)| {
        let misfit =
            |cause| Misfit(format!("the pose of `{name:.256}`: {:.300}", format!("{cause}")));
        Ok((name.as_str().into(), serde_path_to_error::deserialize(pose).map_err(misfit)?))
    };
    let poses = poses.into_iter().map(read).collect::<Result<_, Misfit>>()?;
    let current = hub.gateway.read_log(|log| (log.task().clone(), log.task_version()));
    let (task, task_version) = current.await?;
    let frame = Frame { poses, events };
    let message = Track { team: team.as_str().into(), id, frame, task, task_version };
    let taken = hub.parts.monitor.send(message).await.map_err(Error::from)??;
    if taken == Taken::Paid
        && let Err(error) = hub.parts.trials.with_file(move |file| file.add_frame(&team, id)).await
    {
        tracing::warn!("after a restart, frame {id} could pay again: {error}");
    }
    Ok(Json(Tracked { repeat: taken == Taken::Repeat }))
}

/// Any robot may join any team, so one member is not enough: all must be the token's own.
async fn check_own_team(hub: &Hub, token: &str, team: &str) -> Result<(), Problem> {
    let began = Clock::start();
    let members = loop {
        let team = team.to_owned();
        let members = hub.gateway.read(move |gateway, _| gateway.team_members(&team)).await?;
        if !members.is_empty() || began.elapsed() >= ARRIVAL {
            break members;
        }
        tokio::time::sleep(ARRIVAL / 10).await;
    };
    let cause = match members.iter().find(|robot| !speaks_for(token, robot)) {
        Some(other) => format!("robot `{other}` is in it"),
        None if members.is_empty() => "none of them is in it".into(),
        None => return Ok(()),
    };
    Err(Problem::forbidden(format!(
        "token `{token}` posts only for a team of its own robots, and `{team:.256}` is not one: \
         {cause}; use a token from `tutela token add NAME --role tracker`"
    )))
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
    let states = hub.parts.monitor.send(GetTracking(query.into_inner().team, MOST_LISTED));
    let states = states.await.map_err(Error::from)?;
    let listed = hub.gateway.read(move |gateway, _| {
        let team = |state: &TrackingState| Team {
            team: state.team.to_string(),
            tracking: gateway.tracking(state),
        };
        states.iter().map(team).collect()
    });
    Ok(Json(TeamList { teams: listed.await? }))
}
