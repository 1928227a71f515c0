//! The routes that show what has been learned.

use actix_web::post;
use actix_web::web::{Data, Json};
use serde::Deserialize;
use tutela_core::{PolicyKey, Readings, Situation};
use utoipa::ToSchema;

use super::Reply;
use super::access::Reader;
use super::body::Body;
use crate::Hub;
use crate::views::{Explanation, PolicyPicture, PolicyRequest};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ExplainRequest {
    role: Option<String>,
    /// Needed exactly when each robot has its own policy.
    robot: Option<String>,
    state: Readings,
    /// By default, all actions.
    allowed: Option<Vec<String>>,
}

/// What a robot would do in a state, and the lessons behind that.
#[utoipa::path(request_body = ExplainRequest, responses((status = 200, body = Explanation)))]
#[post("/api/explain")]
pub async fn explain(
    _reader: Reader,
    hub: Data<Hub>,
    body: Body<ExplainRequest>,
) -> Reply<Explanation> {
    let ExplainRequest { role, robot, state, allowed } = body.0;
    let task = hub.gateway.task().await?;
    let situation =
        Situation::named(&task, role.as_deref(), robot.as_deref(), &state, allowed.as_deref())?;
    let key = situation.policy.clone();
    Ok(Json(
        hub.parts
            .lessons
            .with_fitted(key, move |log_state| Explanation::new(&situation, log_state))
            .await?,
    ))
}

/// A policy as a table, or as a map over two features.
#[utoipa::path(request_body = PolicyRequest, responses((status = 200, body = PolicyPicture)))]
#[post("/api/policy")]
pub async fn policy(
    _reader: Reader,
    hub: Data<Hub>,
    body: Body<PolicyRequest>,
) -> Reply<PolicyPicture> {
    let request = body.0;
    let task = hub.gateway.task().await?;
    let role = task.role_or_only(request.role.as_deref())?;
    let key = PolicyKey { role: role.id, owner: role.owner(request.robot.as_deref())? };
    let picture = hub
        .parts
        .lessons
        .with_fitted(key.clone(), move |log_state| PolicyPicture::new(&request, &key, log_state));
    Ok(Json(picture.await??))
}
