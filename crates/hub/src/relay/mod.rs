//! A relay: a door for agents onto NATS. It stores nothing.

mod certificate;
mod keyring;

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::dev::ServerHandle;
use tutela_runtime::nats::BusClient;

use self::certificate::Borrowed;
pub(crate) use self::keyring::{Admission, Keyring};
use crate::http::{self, reachable, refusal};
use crate::tls::Identity;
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
    pub async fn start(client: BusClient, Listen { address, tls }: &Listen) -> Result<Self, Error> {
        let (tls, borrowed) = match tls {
            Some((certificate, key)) => (Some(Identity::read(certificate, key)?.config), None),
            None if address.ip().to_canonical().is_loopback() => (None, None),
            None => {
                let borrowed = Arc::new(Borrowed::new());
                (Some(borrowed.clone().config()), Some(borrowed))
            }
        };
        let listener = TcpListener::bind(address).map_err(refusal(*address))?;
        let address = listener.local_addr().map_err(refusal(*address))?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        let keyring = Keyring::start(&client, borrowed).await?;
        let server =
            http::relay::serve(listener, tls, client, keyring).map_err(refusal(address))?;
        Ok(Self { url: format!("{scheme}://{}", reachable(address)), server })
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
