//! Listening: the socket, its TLS, and the server on it.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use actix_web::dev::ServerHandle;
use actix_web::web;

use super::access::Keys;
use super::server;
use crate::tls::Identity;
use crate::{Contact, Error, Folder, Hub, Listen, Tokens};

/// A bound port that is not served yet.
pub struct Listener {
    pub contact: Contact,
    address: SocketAddr,
    listener: TcpListener,
    tls: Option<Identity>,
    keys: Keys,
}

impl Listener {
    pub fn open(Listen { address, tls: given }: &Listen, folder: &Folder) -> Result<Self, Error> {
        let tls = match given {
            Some((certificate, key)) => Some(Identity::read(certificate, key)?),
            None if address.ip().to_canonical().is_loopback() => None,
            None => Some(Identity::own(folder)?),
        };
        let listener = TcpListener::bind(address).map_err(refusal(*address))?;
        let address = listener.local_addr().map_err(refusal(*address))?;

        let tokens = Tokens::open(folder)?;
        tokens.set_pins_certificate(given.is_none())?;
        let mut token = tokens.owner_secret()?;
        if let (None, Some(own)) = (given, &tls) {
            token = format!("{token}.{}", own.fingerprint);
        }
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", reachable(address));
        let keys = Keys::new(tokens, &token);
        Ok(Self { contact: Contact { url, token }, address, listener, tls, keys })
    }

    pub fn serve(self, hub: &Hub) -> Result<ServerHandle, Error> {
        let (data, keys) = (web::Data::new(hub.clone()), web::Data::new(self.keys));
        hub.0.gateway_thread.spawn(keys.clone().into_inner().keep_cutting_revoked());
        hub.0.gateway_thread.spawn(hub.clone().keep_freeing_revoked(keys.clone().into_inner()));
        hub.0.keys.get_or_init(|| keys.clone());
        let routes = move |config: &mut web::ServiceConfig| {
            config.app_data(data.clone()).app_data(keys.clone()).configure(super::configure);
        };
        let server = server::serve(self.listener, self.tls.map(|tls| tls.config), routes);
        let server = server.map_err(refusal(self.address))?;
        let handle = server.handle();
        hub.0.gateway_thread.spawn(async move {
            if let Err(error) = server.await {
                tracing::error!(%error, "the hub's server has ended");
            }
        });
        Ok(handle)
    }
}

pub fn refusal(address: SocketAddr) -> impl FnOnce(io::Error) -> Error {
    move |cause| match cause.kind() {
        io::ErrorKind::AddrInUse => Error::PortInUse(address),
        _ => Error::Listen(address, cause),
    }
}

/// An address at which this machine reaches what is bound to `address`.
pub fn reachable(address: SocketAddr) -> SocketAddr {
    match address {
        _ if !address.ip().is_unspecified() => address,
        SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST, address.port()).into(),
        SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST, address.port()).into(),
    }
}
