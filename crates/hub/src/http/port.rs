//! A bound port and its TLS, for a hub or a relay.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use actix_web::dev::Server;
use actix_web::web::ServiceConfig;
use rustls::ServerConfig;

use super::server;
use crate::Error;
use crate::tls::Identity;

/// Where a hub or a relay listens.
#[derive(Clone, Debug)]
pub struct Listen {
    /// Any address but loopback is served with TLS.
    pub address: SocketAddr,
    /// The PEM files of a certificate and its key, in place of the hub's own.
    pub tls: Option<(PathBuf, PathBuf)>,
}

pub struct Port {
    /// How this machine reaches it.
    pub url: String,
    address: SocketAddr,
    listener: TcpListener,
    tls: Option<ServerConfig>,
}

impl Port {
    /// Binds the port. `own_tls` is called if it needs TLS and no certificate is given.
    pub fn bind(
        Listen { address, tls }: &Listen,
        own_tls: impl FnOnce() -> Result<ServerConfig, Error>,
    ) -> Result<Self, Error> {
        let tls = match tls {
            Some((certificate, key)) => Some(Identity::read(certificate, key)?.config),
            None if address.ip().to_canonical().is_loopback() => None,
            None => Some(own_tls()?),
        };
        let listener = TcpListener::bind(address).map_err(refusal(*address))?;
        let address = listener.local_addr().map_err(refusal(*address))?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        Ok(Self { url: format!("{scheme}://{}", reachable(address)), address, listener, tls })
    }

    /// Serves `routes`, once the result is polled.
    pub fn serve(
        self,
        routes: impl Fn(&mut ServiceConfig) + Clone + Send + 'static,
    ) -> Result<Server, Error> {
        server::serve(self.listener, self.tls, routes).map_err(refusal(self.address))
    }
}

fn refusal(address: SocketAddr) -> impl FnOnce(io::Error) -> Error {
    move |cause| match cause.kind() {
        io::ErrorKind::AddrInUse => Error::PortInUse(address),
        _ => Error::Listen(address, cause),
    }
}

/// An address at which this machine reaches what is bound to `address`.
fn reachable(address: SocketAddr) -> SocketAddr {
    match address {
        _ if !address.ip().is_unspecified() => address,
        SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST, address.port()).into(),
        SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST, address.port()).into(),
    }
}
