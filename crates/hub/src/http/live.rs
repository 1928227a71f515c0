//! The live feed: whole snapshots, so a page that misses some misses nothing.

use std::time::Duration;

use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse, get};
use actix_ws::{AggregatedMessageStream, Session};

use super::access::Reader;
use super::{Problem, websocket};
use crate::Hub;
use crate::auth::Authenticator;
use crate::gateway::messages::GetSnapshot;
use crate::views::Snapshot;

const PERIOD: Duration = Duration::from_millis(200);
/// A page has nothing to say but control frames.
const MAX_FRAME_BYTES: usize = 1024;

/// A WebSocket on which the hub sends a snapshot five times a second.
#[utoipa::path(responses((status = 101, body = Snapshot, description = "Each message")))]
#[get("/api/live")]
pub async fn live(
    reader: Reader,
    hub: Data<Hub>,
    auth: Data<Authenticator>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse, Problem> {
    let opened = actix_ws::handle_with_protocols(&request, payload, &["tutela"]);
    let (response, session, stream) = opened.map_err(Problem::unreadable)?;
    let stream = stream.max_frame_size(MAX_FRAME_BYTES).aggregate_continuations();
    let stream = stream.max_continuation_size(MAX_FRAME_BYTES);
    actix_web::rt::spawn(feed(hub, session, stream, auth.revocation(reader.0.hash)));
    Ok(response)
}

async fn feed(
    hub: Data<Hub>,
    mut session: Session,
    mut stream: AggregatedMessageStream,
    revocation: impl Future<Output = ()>,
) {
    let mut replies = session.clone();
    let listen = async { while websocket::receive(&mut stream, &mut replies).await.is_some() {} };
    let speak = async {
        while let Ok(json) = hub.gateway.ask(GetSnapshot).await
            && websocket::sent(session.text(json)).await
        {
            tokio::time::sleep(PERIOD).await;
        }
    };
    tokio::select! {
        () = listen => {}
        () = speak => {}
        () = revocation => {}
    }
    websocket::sent(session.close(None)).await;
}
