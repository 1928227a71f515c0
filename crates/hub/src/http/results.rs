//! The route that gives a practising fleet's results.

use actix_web::get;
use actix_web::web::{Data, Json, Query};

use super::Reply;
use super::access::Reader;
use crate::Hub;
use crate::views::{ResultsQuery, ResultsView};

/// A `q` role's goals, steps and reward over time, and its robots ranked by their recent trials.
#[utoipa::path(params(ResultsQuery), responses((status = 200, body = ResultsView)))]
#[get("/api/practice")]
pub async fn results(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<ResultsQuery>,
) -> Reply<ResultsView> {
    Ok(Json(hub.parts.results.read(&query).await?))
}
