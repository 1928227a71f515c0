//! A relay's port: the agents' link, as at a hub, and nothing else.

use std::io;
use std::net::TcpListener;

use actix_web::dev::ServerHandle;
use actix_web::http::StatusCode;
use actix_web::web::{self, Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use rustls::ServerConfig;
use tutela_core::wire::{Mismatch, PROTOCOL};
use tutela_runtime::bus::{HostEnd, LINK_PATH};
use tutela_runtime::nats::messages::TokenHash;
use tutela_runtime::nats::{BusClient, Finding};

use super::access::bearer;
use super::connection::Connection;
use super::link::{accept, listen, speak};
use super::version::{self, VersionCheck};
use super::{Problem, server, socket};
use crate::OWNER;
use crate::relay::{Admission, Keyring};
use crate::tokens::hash;

pub fn serve(
    listener: TcpListener,
    tls: Option<ServerConfig>,
    client: BusClient,
    keyring: Keyring,
) -> io::Result<ServerHandle> {
    let (client, keyring) = (Data::new(client), Data::new(keyring));
    let versions = Data::new(VersionCheck::new("relay"));
    let server = server::serve(listener, tls, move |config| {
        config
            .app_data(client.clone())
            .app_data(keyring.clone())
            .app_data(versions.clone())
            .route(LINK_PATH, web::get().to(link))
            .route("/healthz", web::get().to(health))
            .default_service(web::to(elsewhere));
    })?;
    let handle = server.handle();
    actix::spawn(server);
    Ok(handle)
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
    keyring: Data<Keyring>,
    versions: Data<VersionCheck>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse, Problem> {
    let refused = Problem::unauthorized;
    let token = bearer(&request).ok_or(refused("send a token as `Authorization: Bearer TOKEN`"))?;
    let digest = hash(token);
    let token = TokenHash::new(digest);
    let robot = match keyring.admit(token).await {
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
        // A line that closes at once lets the hub list the agent as unreached.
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
                () = keyring.revocation(token) => {
                    tracing::info!(token = robot.as_deref(), "a revoked agent is cut off");
                }
            }
        }
        socket::sent(session.close(None)).await;
    });
    Ok(response)
}

/// A relay is of use while the hub is down, so that is no failure here.
async fn health(client: Data<BusClient>, keyring: Data<Keyring>) -> Result<&'static str, Problem> {
    match (client.connection().is_up(), keyring.is_filled()) {
        (false, _) => Err(unavailable("the relay cannot reach the bus")),
        (true, false) => Err(unavailable("the relay has not yet heard from a hub")),
        (true, true) => Ok("ok\n"),
    }
}

async fn elsewhere() -> Result<HttpResponse, Problem> {
    Err(Problem::not_found("this is a relay, for agents alone; the hub has the API and the page"))
}
