//! The HTTP server of a hub or a relay.
//!
//! It is built from the parts of actix's `HttpServer`, which can neither close a connection of its
//! own accord nor see one whose TLS handshake is unfinished. It speaks HTTP/1.1 alone, so that a
//! connection is at one request at a time.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use actix_http::HttpService;
use actix_http::error::DispatchError;
use actix_service::{ServiceFactoryExt, apply_fn_factory, fn_service, map_config};
use actix_web::App;
use actix_web::body::MessageBody;
use actix_web::dev::{AppConfig, Server, Service, ServiceRequest, ServiceResponse};
use actix_web::http::{Method, StatusCode};
use actix_web::middleware::{Next, from_fn};
use actix_web::web::ServiceConfig;
use rustls::ServerConfig;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;

use super::connection::{Connection, Socket};
use super::occupancy::Occupancy;
use super::{access, cross_site};

/// Handlers only wait, so a few threads carry thousands of connections.
const WORKERS: usize = 2;
/// Connections leave the process this many file descriptors, and a quarter of the rest.
const OWN_FILES: u64 = 100;
const FEWEST_CONNECTIONS: u64 = 16;
const MOST_CONNECTIONS: u64 = 50_000;
/// How many connections over its share a worker may hold while others are being closed.
const CLOSING: usize = 16;
/// A connection that finds the system's queue full is tried again only after a second.
const ACCEPT_QUEUE: i32 = 4096;
/// How long a refused request's body is still read, so that its sender gets to see the refusal.
const LINGER: Duration = Duration::from_secs(1);

type Transport = Either<Socket, TlsStream<Socket>>;

/// Serves `routes` on `listener`, once the result is polled.
pub fn serve(
    listener: TcpListener,
    tls: Option<ServerConfig>,
    routes: impl Fn(&mut ServiceConfig) + Clone + Send + 'static,
) -> io::Result<Server> {
    socket2::SockRef::from(&listener).listen(ACCEPT_QUEUE)?;
    let spare = rlimit::Resource::NOFILE.get_soft()?.saturating_sub(OWN_FILES);
    let capacity = (spare / 4 * 3).clamp(FEWEST_CONNECTIONS, MOST_CONNECTIONS) as usize;
    let connections = Arc::new(Mutex::new(Occupancy::new(capacity)));
    let is_tls = tls.is_some();
    let tls = tls.map(|config| TlsAcceptor::from(Arc::new(config)));
    let worker = move || {
        tutela_runtime::panics::contain_on_this_thread();
        let app = App::new()
            .wrap(from_fn(access::bind_hub_to_token))
            .wrap(from_fn(cross_site::refuse_other_sites))
            .wrap(cross_site::headers())
            .wrap(from_fn(note_progress))
            .wrap(from_fn(answer_head_as_get))
            .configure(&routes);
        let http = HttpService::build()
            .client_disconnect_timeout(LINGER)
            .on_connect_ext(|transport: &Transport, data| drop(data.insert(connection(transport))))
            .h1(map_config(app, |()| AppConfig::default()));
        let tls = tls.clone();
        let secured = fn_service(move |socket| shake_hands(socket, tls.clone())).and_then(http);
        let connections = connections.clone();
        apply_fn_factory(secured, move |stream: TcpStream, secured| {
            let admitted = stream.peer_addr().map(|peer| {
                let connection = Connection::admit(&connections, peer.ip(), is_tls);
                (secured.call(Socket { stream, connection: connection.clone() }), connection)
            });
            async move {
                let (serving, connection) = admitted?;
                tokio::select! {
                    ended = serving => ended,
                    () = connection.given_up() => Ok::<_, DispatchError>(()),
                }
            }
        })
    };
    let builder = Server::build()
        .workers(WORKERS)
        .max_concurrent_connections(capacity / WORKERS + CLOSING)
        .disable_signals();
    Ok(builder.listen("tutela", listener, worker)?.run())
}

async fn shake_hands(
    socket: Socket,
    tls: Option<TlsAcceptor>,
) -> Result<(Transport, Option<SocketAddr>), DispatchError> {
    socket.stream.set_nodelay(true)?;
    let peer = socket.stream.peer_addr()?;
    let transport = match tls {
        Some(tls) => Either::Right(tls.accept(socket).await?),
        None => Either::Left(socket),
    };
    Ok((transport, Some(peer)))
}

fn connection(transport: &Transport) -> Arc<Connection> {
    match transport {
        Either::Left(socket) => socket.connection.clone(),
        Either::Right(tls) => tls.get_ref().0.connection.clone(),
    }
}

async fn note_progress(
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let connection = Connection::of(request.request()).clone();
    connection.begin_request();
    let response = next.call(request).await;
    match &response {
        Ok(reply) if reply.status() == StatusCode::SWITCHING_PROTOCOLS => {
            connection.become_socket()
        }
        _ => connection.end_request(),
    }
    response
}

/// actix has noted the method by now, and leaves the body out.
async fn answer_head_as_get(
    mut request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    if request.method() == Method::HEAD {
        request.head_mut().method = Method::GET;
    }
    next.call(request).await
}
