//! The dashboard's files, which hold no data and so need no token, and its login.

use actix_web::http::Method;
use actix_web::web::{Data, Json};
use actix_web::{HttpRequest, HttpResponse};
use serde_json::{Value, json};
use tutela_web::Assets;

use super::access::bearer;
use super::{Problem, Reply};
use crate::login::Login;

pub async fn page(request: HttpRequest) -> Result<HttpResponse, Problem> {
    let method = request.method();
    let path = request.path();
    let name = path.strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    // A debug build reads from disk, so only listed names are looked up.
    let is_page = method == Method::GET && Assets::iter().any(|listed| listed == name);
    let Some(file) = is_page.then(|| Assets::get(name)).flatten() else {
        return Err(Problem::not_found(format!("there is no route {method} {path:.200}")));
    };
    Ok(HttpResponse::Ok().content_type(file.metadata.mimetype()).body(file.data.into_owned()))
}

/// Trades a one-time code, sent as a token is, for the owner's token. It is no part of the API.
pub async fn log_in(login: Data<Login>, request: HttpRequest) -> Reply<Value> {
    let token = bearer(&request).and_then(|code| login.redeem(code));
    let lapsed = Problem::unauthorized("this link works only once, and for two minutes");
    Ok(Json(json!({"token": token.ok_or(lapsed)?})))
}
