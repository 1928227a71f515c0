//! The dashboard's files. They hold no data, so they need no token.

use actix_web::http::Method;
use actix_web::{HttpRequest, HttpResponse};
use tutela_web::Assets;

use super::Problem;

pub async fn page(request: HttpRequest) -> Result<HttpResponse, Problem> {
    let (method, path) = (request.method(), request.path());
    let name = path.strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    // A debug build reads from disk, so only listed names are looked up.
    let is_page = method == Method::GET && Assets::iter().any(|it| it == name);
    let Some(file) = is_page.then(|| Assets::get(name)).flatten() else {
        return Err(Problem::not_found(format!("there is no route {method} {path:.200}")));
    };
    Ok(HttpResponse::Ok().content_type(file.metadata.mimetype()).body(file.data.into_owned()))
}
