//! An agent's link: the bus, as MessagePack on a WebSocket.

use actix_web::http::header::{HeaderName, HeaderValue};
use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse, get};
use actix_ws::{AggregatedMessageStream, Session};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::mpsc;
use tutela_core::routing::Peer;
use tutela_core::wire::{Down, Up};
use tutela_runtime::bus::{self, MAX_MESSAGE_BYTES};

use super::access::{Agent, bearer};
use super::version::VersionCheck;
use super::{Problem, websocket};
use crate::auth::Authenticator;
use crate::gateway::messages::{AgentRefused, Connect, Receive};
use crate::{Access, Hub};

/// The header that tells an agent which names its token speaks for.
const ROBOT_HEADER: HeaderName = HeaderName::from_static("tutela-robot");
/// The most messages that wait for one agent.
const BACKLOG: usize = 64;

/// The WebSocket that an agent opens. Its messages are MessagePack, and private to Tutela.
#[utoipa::path(responses((status = 101, description = "The link is open")))]
#[get("/api/link")]
pub async fn link(
    agent: Result<Agent, Problem>,
    hub: Data<Hub>,
    auth: Data<Authenticator>,
    versions: Data<VersionCheck>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse, Problem> {
    if agent.is_err()
        && bearer(&request).is_some()
        && let Some(peer) = request.peer_addr()
    {
        hub.gateway.ask(AgentRefused(peer.ip())).await?;
    }
    let agent = agent?;
    let revocation = auth.revocation(agent.0.hash);
    let name = agent.0.token.name;
    let robot = (agent.0.token.role == Access::Robot).then_some(name.as_str());
    let peer = robot.map_or(Peer::Owner, |robot| Peer::Robot(robot.into()));
    if let Err(refusal) = versions.check(&request, Some(&name)) {
        // Its robots may be driving, so the hub must know of it to list it as unreached.
        let connection = hub.gateway.ask(Connect(peer, mpsc::channel(1).0)).await?;
        hub.gateway.tell(Receive(vec![(connection, None)]));
        return Err(refusal);
    }
    let (response, session, stream) = accept(&request, payload, robot)?;
    actix_web::rt::spawn(async move {
        let (sender, outgoing) = mpsc::channel(BACKLOG);
        let Ok(connection) = hub.gateway.ask(Connect(peer, sender)).await else { return };
        tracing::debug!(token = name, "an agent has connected");
        let take = async |up| hub.gateway.ask(Receive(vec![(connection, Some(up))])).await.is_ok();
        tokio::select! {
            () = listen(stream, session.clone(), take) => {}
            () = speak(outgoing, session.clone()) => {}
            () = revocation => tracing::info!(token = name, "a revoked agent is cut off"),
        }
        // Before the goodbye, which a peer that does not read can hold up.
        hub.gateway.tell(Receive(vec![(connection, None)]));
        tracing::debug!(token = name, "an agent has gone");
        websocket::sent(session.close(None)).await;
    });
    Ok(response)
}

/// Opens an agent's WebSocket, and tells it the name of its token if that is a robot's.
pub fn accept(
    request: &HttpRequest,
    payload: Payload,
    robot: Option<&str>,
) -> Result<(HttpResponse, Session, AggregatedMessageStream), Problem> {
    let opened = actix_ws::handle(request, payload);
    let (mut response, session, stream) = opened.map_err(Problem::unreadable)?;
    let stream = stream.max_frame_size(MAX_MESSAGE_BYTES).aggregate_continuations();
    if let Some(robot) = robot {
        let encoded = utf8_percent_encode(robot, NON_ALPHANUMERIC).to_string();
        let encoded = HeaderValue::try_from(encoded).map_err(Problem::unreadable)?;
        response.headers_mut().insert(ROBOT_HEADER, encoded);
    }
    Ok((response, session, stream.max_continuation_size(MAX_MESSAGE_BYTES)))
}

/// One message at a time, so that an agent that floods the hub only fills its own socket.
pub async fn listen(
    mut stream: AggregatedMessageStream,
    mut replies: Session,
    take: impl AsyncFn(Up) -> bool,
) {
    while let Some(bytes) = websocket::receive(&mut stream, &mut replies).await {
        let message: Up = match bus::decode(&bytes) {
            Ok(message) => message,
            Err(error) => return tracing::warn!(%error, "an agent's message cannot be read"),
        };
        if !take(message).await {
            return;
        }
    }
}

pub async fn speak(mut outgoing: mpsc::Receiver<Down>, mut session: Session) {
    while let Some(message) = outgoing.recv().await
        && websocket::sent(session.binary(bus::encode(&message))).await
    {}
}
