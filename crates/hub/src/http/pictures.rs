//! The routes that give pictures. Client generators read bytes only under a reply's first type.

use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, get};
use tokio::task::spawn_blocking;
use uuid::Uuid;

use super::Problem;
use super::access::Reader;
use super::imports::Binary;
use crate::{Error, Hub};

/// What the robot saw, as PNG or JPEG.
#[utoipa::path(tag = "questions", responses((
    status = 200,
    description = "The picture",
    content(
        (inline(Binary) = "application/octet-stream"),
        (inline(Binary) = "image/png"),
        (inline(Binary) = "image/jpeg"),
    ),
)))]
#[get("/api/questions/{id}/picture")]
pub async fn picture(
    _reader: Reader,
    hub: Data<Hub>,
    id: Path<String>,
) -> Result<HttpResponse, Problem> {
    let id = id.parse().ok();
    let question = hub.gateway.read(move |gateway, now| gateway.question(id?, now)).await?;
    let file = match question.map(|question| (question.picture, question.lesson)) {
        Some((Some(file), _)) => Some(file.to_vec()),
        Some((None, Some(lesson))) => stored(&hub, lesson).await?,
        _ => None,
    };
    file.map(reply).ok_or(Problem::not_found("no open question with this id has a picture"))
}

/// What the robot saw when the lesson was asked for, as PNG or JPEG.
#[utoipa::path(tag = "lessons", responses((
    status = 200,
    description = "The picture",
    content(
        (inline(Binary) = "application/octet-stream"),
        (inline(Binary) = "image/png"),
        (inline(Binary) = "image/jpeg"),
    ),
)))]
#[get("/api/lessons/{id}/picture")]
pub async fn lesson_picture(
    _reader: Reader,
    hub: Data<Hub>,
    id: Path<Uuid>,
) -> Result<HttpResponse, Problem> {
    let file = stored(&hub, *id).await?;
    file.map(reply).ok_or(Problem::not_found("no lesson with this id has a picture"))
}

async fn stored(hub: &Hub, lesson: Uuid) -> Result<Option<Vec<u8>>, Error> {
    let pictures = hub.parts.pictures.clone();
    spawn_blocking(move || pictures.of(lesson)).await?
}

fn reply(file: Vec<u8>) -> HttpResponse {
    // Whatever a robot sent, a browser takes it for one of these and never for a page.
    let kind = if file.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" };
    HttpResponse::Ok().content_type(kind).body(file)
}
