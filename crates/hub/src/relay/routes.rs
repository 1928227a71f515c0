//! A relay's routes: the agents' link, as at a hub, and nothing else.

use actix_web::http::StatusCode;
use actix_web::web::{self, Data, Payload, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse};
use tutela_core::wire::{Mismatch, PROTOCOL};
use tutela_runtime::bus::{HostEnd, LINK_PATH};
use tutela_runtime::nats::messages::TokenHash;
use tutela_runtime::nats::{BusClient, Finding};

use super::token_cache::{Admission, TokenCache};
use crate::OWNER;
use crate::http::access::bearer;
use crate::http::connection::Connection;
use crate::http::link::{accept, listen, speak};
use crate::http::version::{self, VersionCheck};
use crate::http::{Problem, websocket};
use crate::tokens::hash;

pub fn routes(
    client: BusClient,
    token_cache: TokenCache,
) -> impl Fn(&mut ServiceConfig) + Clone + Send {
    let client = Data::new(client);
    let token_cache = Data::new(token_cache);
    let versions = Data::new(VersionCheck::new("relay"));
    move |config| {
        config
            .app_data(client.clone())
            .app_data(token_cache.clone())
            .app_data(versions.clone())
            .route(LINK_PATH, web::get().to(link))
            .route("/healthz", web::get().to(health))
            .default_service(web::to(elsewhere));
    }
}

fn unavailable(message: &str) -> Problem {
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message)
}

fn hub_mismatch(client: &BusClient) -> Option<Mismatch> {
    let Finding::OtherVersion(hub) = *client.finding().borrow() else { return None };
    Some(Mismatch(("hub", hub), ("relay", PROTOCOL)))
}

async fn link(
    client: Data<BusClient>,
    token_cache: Data<TokenCache>,
    versions: Data<VersionCheck>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse, Problem> {
    let refused = Problem::unauthorized;
    let token = bearer(&request).ok_or(refused("send a token as `Authorization: Bearer TOKEN`"))?;
    let digest = hash(token);
    let token = TokenHash::new(digest);
    let robot = match token_cache.admit(token).await {
        Admission::Granted(robot) => robot,
        Admission::Refused => {
            if let Some(peer) = request.peer_addr() {
                client.report_refusal(peer.ip());
            }
            return Err(refused("this token is wrong, revoked, or no robot's"));
        }
        Admission::Unknown => {
            versions.check(&request, None)?;
            return Err(match hub_mismatch(&client) {
                Some(mismatch) => version::refusal(mismatch),
                None => unavailable("the relay has no hub to check the token"),
            });
        }
    };
    if let Err(refusal) = versions.check(&request, Some(robot.as_deref().unwrap_or(OWNER))) {
        // A connection that closes at once lets the hub list the agent as unreached.
        client.connect(Some((token, robot))).await;
        return Err(refusal);
    }
    Connection::of(&request).assign(digest);
    let (response, session, stream) = accept(&request, payload, robot.as_deref())?;
    actix_web::rt::spawn(async move {
        if let Some(HostEnd { tx, rx }) = client.connect(Some((token, robot.clone()))).await {
            let take = async |message| tx.send(message).await.is_ok();
            tokio::select! {
                () = listen(stream, session.clone(), take) => {}
                () = speak(rx, session.clone()) => {}
                () = token_cache.revocation(token) => {
                    tracing::info!(token = robot.as_deref(), "a revoked agent is cut off");
                }
            }
        }
        websocket::sent(session.close(None)).await;
    });
    Ok(response)
}

/// A relay is of use while the hub is down, so that is no failure here.
async fn health(
    client: Data<BusClient>,
    token_cache: Data<TokenCache>,
) -> Result<&'static str, Problem> {
    match (client.connection().is_up(), token_cache.is_filled()) {
        (false, _) => Err(unavailable("the relay cannot reach the bus")),
        (true, false) => Err(unavailable("the relay has not yet heard from a hub")),
        (true, true) => Ok("ok\n"),
    }
}

async fn elsewhere() -> Result<HttpResponse, Problem> {
    Err(Problem::not_found("this is a relay, for agents alone; the hub has the API and the page"))
}
