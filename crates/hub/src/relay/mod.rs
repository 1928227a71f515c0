//! A relay, which carries agents' connections onto NATS. It stores nothing.

mod certificate;
mod routes;
mod token_cache;

use std::sync::Arc;

use actix_web::dev::ServerHandle;
use tutela_runtime::nats::BusClient;

use self::certificate::RelayCertificate;
use self::token_cache::TokenCache;
use crate::http::port::Port;
use crate::{Error, Listen};

/// A running relay.
pub struct Relay {
    url: String,
    server: ServerHandle,
}

impl Relay {
    /// Lets agents in to the hub that `client` finds. Call it inside an actix `System`.
    ///
    /// Off loopback it speaks TLS: with the given certificate, or else with one from the hub.
    pub async fn start(client: BusClient, listen: &Listen) -> Result<Self, Error> {
        let mut certificate = None;
        let port = Port::bind(listen, || {
            Ok(certificate.insert(Arc::new(RelayCertificate::new())).clone().config())
        })?;
        let token_cache = TokenCache::start(&client, certificate).await?;
        let url = port.url.clone();
        let server = port.serve(routes::routes(client, token_cache))?;
        let relay = Self { url, server: server.handle() };
        actix::spawn(server);
        Ok(relay)
    }

    /// Where it listens.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Hangs up on its agents, and frees the port.
    pub async fn stop(&self) {
        self.server.stop(false).await;
    }
}
