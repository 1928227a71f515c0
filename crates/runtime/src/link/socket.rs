//! Lines over a WebSocket, opened again whenever they close.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use futures_util::{SinkExt, StreamExt};
use percent_encoding::percent_decode;
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error, Message};
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream};
use tutela_core::Name;
use tutela_core::wire::PROTOCOL;
use url::Url;

use super::failback::better_address;
use super::{Access, Link, LinkError, News};
use crate::Clock;
use crate::bus::{self, HubEnd, LINK_PATH, MAX_MESSAGE_BYTES, PROTOCOL_HEADER};

/// The header in which a hub names the robot token that opened a line.
const ROBOT_HEADER: &str = "tutela-robot";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A line that lasts this long was a success, so the next try comes at once.
const STEADY: Duration = Duration::from_secs(2);

/// The name of a link's token, if it is a robot's. It speaks for that robot and those below it.
pub type Identity = watch::Receiver<Option<Name>>;

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

impl Link {
    /// Keeps a line open to one of the addresses, on a thread of its own, so that neither network
    /// nor disk ever delays a decision.
    pub fn dial(mut self, access: Access) -> std::io::Result<Identity> {
        let known = self.storage.copy().and_then(|copy| copy.identity(&access.token_hash()));
        let (identity, receiver) = watch::channel(known);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let redial = move || runtime.block_on(self.redial(&access, &identity));
        std::thread::Builder::new().name("link".into()).spawn(redial)?;
        Ok(receiver)
    }

    async fn redial(mut self, access: &Access, identity: &watch::Sender<Option<Name>>) {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(50))
            .with_max_delay(Duration::from_millis(700))
            .with_jitter()
            .without_max_times();
        let (mut delays, mut logged, tls) = (backoff.build(), String::new(), access.tls());
        self.has_other_doors = access.urls().len() > 1;
        let urls = access.urls();
        let mut current = 0;
        loop {
            let url = &urls[current];
            let mut better = None;
            let error = match connect(url, access.token(), &tls).await {
                Ok((socket, name)) => {
                    tracing::info!("connected to {url}");
                    if let Some(copy) = self.storage.copy() {
                        // If the disk is full, following the log is about to say so.
                        copy.store_identity(&access.token_hash(), name.as_deref()).ok();
                    }
                    identity.send_replace(name);
                    let (began, (ours, theirs)) = (Clock::start(), bus::line());
                    let position = self.position.subscribe();
                    let failback = better_address(access.clone(), current, tls.clone(), position);
                    let carrier = tokio::spawn(async move {
                        tokio::select! {
                            () = carry(socket, theirs) => None,
                            index = failback => Some(index),
                        }
                    });
                    let error = self.follow(ours, true).await;
                    carrier.abort();
                    better = carrier.await.ok().flatten();
                    if began.elapsed() > STEADY {
                        (delays, logged) = (backoff.build(), String::new());
                    }
                    error
                }
                // One frozen relay must not end an agent's first start.
                Err(LinkError::Quiet) if self.has_other_doors => {
                    let cause = "it does not answer".into();
                    LinkError::Unreachable { url: url.to_string(), cause }
                }
                Err(error) => error,
            };
            if self.is_done() {
                return;
            }
            current = better.unwrap_or((current + 1) % urls.len());
            if better.is_some() {
                tracing::info!("leaving {url} for {}", urls[current]);
                self.tell(News::Lost(error)).await;
                continue;
            }
            if self.replica.follower().has_log()
                && logged != error.to_string()
                && logged.is_empty() | !error.may_pass()
            {
                logged = error.to_string();
                tracing::warn!("{error}; going on with what is known, and trying again");
            }
            self.tell(News::Lost(error)).await;
            tokio::time::sleep(delays.next().unwrap_or_default()).await;
        }
    }
}

pub(super) async fn connect(
    url: &Url,
    token: &str,
    tls: &Arc<ClientConfig>,
) -> Result<(Socket, Option<Name>), LinkError> {
    let unreachable = |cause: String| LinkError::Unreachable { url: url.to_string(), cause };
    let address = format!("{}{LINK_PATH}", url.as_str().trim_end_matches('/'));
    let uri = address.replacen("http", "ws", 1).parse();
    let request = ClientRequestBuilder::new(uri.map_err(|_| unreachable("not a URL".into()))?)
        .with_header("authorization", format!("Bearer {token}"))
        .with_header(PROTOCOL_HEADER, PROTOCOL.to_string());
    // Each read clears the whole buffer, which by default is 128 KiB.
    let config = WebSocketConfig::default()
        .read_buffer_size(16 << 10)
        .max_message_size(Some(MAX_MESSAGE_BYTES));
    let connector = Some(Connector::Rustls(tls.clone()));
    // Without Nagle's delay, which would hold a teammate's news for 40 ms.
    let opening =
        tokio_tungstenite::connect_async_tls_with_config(request, Some(config), true, connector);
    match tokio::time::timeout(CONNECT_TIMEOUT, opening).await {
        Ok(Ok((socket, response))) => {
            let name = response.headers().get(ROBOT_HEADER);
            Ok((
                socket,
                name.map(|name| percent_decode(name.as_bytes()).decode_utf8_lossy().into()),
            ))
        }
        Ok(Err(Error::Http(response))) => {
            let body = response.body().as_deref().unwrap_or_default();
            let body: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
            let status = response.status();
            let cause = match (body["error"]["message"].as_str(), status.as_u16()) {
                (Some(message), _) => message.to_owned(),
                // The body need not have come with the head.
                (_, 401 | 403) => "the token is wrong or revoked, or is not a robot's".into(),
                (_, 426) => format!(
                    "it does not speak protocol {PROTOCOL}; run the same version of Tutela on both"
                ),
                _ => format!("it answered {status}"),
            };
            if status.is_server_error() {
                return Err(unreachable(cause));
            }
            Err(LinkError::Refused { url: url.to_string(), cause })
        }
        Ok(Err(Error::Io(error))) => Err(unreachable(error.to_string())),
        Ok(Err(error)) => Err(unreachable(error.to_string())),
        Err(_) => Err(LinkError::Quiet),
    }
}

/// Carries messages both ways until either side ends.
async fn carry(socket: Socket, HubEnd { tx, mut rx }: HubEnd) {
    let (mut sink, mut stream) = socket.split();
    let up = async {
        while let Some(message) = rx.recv().await {
            sink.send(Message::binary(bus::encode(&message))).await.ok()?;
        }
        Some(())
    };
    let down = async {
        while let Some(Ok(message)) = stream.next().await {
            if let Message::Binary(bytes) = message {
                let unreadable = |error: &_| tracing::error!("a message from the hub: {error}");
                tx.send(bus::decode(&bytes).inspect_err(unreadable).ok()?).await.ok()?;
            }
        }
        Some(())
    };
    tokio::select! {
        _ = up => {}
        _ = down => {}
    }
}
