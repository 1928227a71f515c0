//! Request bodies: bounded in size and time, and read with errors that name the field.

use std::time::Duration;

use actix_web::dev::Payload;
use actix_web::http::{StatusCode, header};
use actix_web::web::{self, Bytes};
use actix_web::{FromRequest, HttpRequest};
use futures_util::StreamExt;
use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};
use tutela_core::limits::MAX_INPUT_BYTES;

use super::Problem;
use super::access::credential;
use super::connection::SEND_PATIENCE;

/// The time that each byte of a body buys its sender, who must so keep up 1 KB a second.
const TIME_PER_BYTE: Duration = Duration::from_millis(1);

/// A JSON body, whatever its `Content-Type`.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned + 'static> FromRequest for Body<T> {
    type Error = Problem;
    type Future = LocalBoxFuture<'static, Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let payload = web::Payload::from_request(request, payload);
        let request = request.clone();
        Box::pin(async move {
            let payload = payload.await.map_err(Problem::unreadable)?;
            parse(&bytes(&request, payload, MAX_INPUT_BYTES).await?).map(Self)
        })
    }
}

/// The whole body, unless it is longer than `limit`, stalls, or outlasts its sender's token.
pub async fn bytes(
    request: &HttpRequest,
    mut payload: web::Payload,
    limit: usize,
) -> Result<Bytes, Problem> {
    let too_large = || {
        let message = format!("the body is over the limit of {} MiB", limit >> 20);
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
    };
    let stated = request.headers().get(header::CONTENT_LENGTH);
    let stated = stated.and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if stated.is_some_and(|length| length > limit) {
        return Err(too_large());
    }
    let too_slow = |_| {
        Problem::new(
            StatusCode::REQUEST_TIMEOUT,
            "too_slow",
            "the body came too slowly, or stopped",
        )
    };
    let mut body = Vec::new();
    let mut deadline = Instant::now() + SEND_PATIENCE;
    while let Some(chunk) = timeout_at(deadline, payload.next()).await.map_err(too_slow)? {
        let chunk = chunk.map_err(Problem::unreadable)?;
        if body.len() + chunk.len() > limit {
            return Err(too_large());
        }
        body.extend_from_slice(&chunk);
        deadline += TIME_PER_BYTE * chunk.len() as u32;
        deadline = deadline.min(Instant::now() + SEND_PATIENCE);
    }
    credential(request).map_or(Ok(()), |token| token.check())?;
    Ok(body.into())
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Problem> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut reader = serde_json::Deserializer::from_slice(json);
    let unreadable =
        |cause: String| Problem::unreadable(format!("the body cannot be read: {cause:.500}"));
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|cause| unreadable(cause.to_string()))?;
    reader.end().map(|()| value).map_err(|cause| unreadable(cause.to_string()))
}
