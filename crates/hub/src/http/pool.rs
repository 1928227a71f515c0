//! The routes of pooled practice.

use actix_web::web::{Data, Json, Path, Query};
use actix_web::{delete, get, put};

use super::Reply;
use super::access::{Reader, Teacher};
use super::practice::{TableQuery, Written};
use crate::Hub;
use crate::practice::writes::SetShare;
use crate::views::PoolView;

/// The table that a role's robots have learned together.
#[utoipa::path(params(TableQuery), responses((status = 200, body = PoolView)))]
#[get("/api/pool")]
pub async fn pool(_reader: Reader, hub: Data<Hub>, query: Query<TableQuery>) -> Reply<PoolView> {
    Ok(Json(hub.parts.pools.view(query.role.as_deref(), &hub.parts.lessons).await?))
}

/// Takes a robot's practice out of its role's table, with all that it practises from now on.
#[utoipa::path(responses((status = 200, body = Written)))]
#[delete("/api/robots/{name}/share")]
pub async fn take_share_out(
    teacher: Teacher,
    hub: Data<Hub>,
    name: Path<String>,
) -> Reply<Written> {
    set_share(&teacher, &hub, &name, true).await
}

/// Puts a robot's practice back.
#[utoipa::path(responses((status = 200, body = Written)))]
#[put("/api/robots/{name}/share")]
pub async fn put_share_back(
    teacher: Teacher,
    hub: Data<Hub>,
    name: Path<String>,
) -> Reply<Written> {
    set_share(&teacher, &hub, &name, false).await
}

async fn set_share(teacher: &Teacher, hub: &Hub, robot: &str, is_out: bool) -> Reply<Written> {
    let write = SetShare { trials: hub.parts.trials.clone(), robot: robot.into(), is_out };
    Ok(Json(Written { revision: hub.write(&teacher.0.token.name, write).await?.0 }))
}
