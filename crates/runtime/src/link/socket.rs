//! One connection over a WebSocket.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use percent_encoding::percent_decode;
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error, Message};
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream};
use tutela_core::Name;
use tutela_core::wire::PROTOCOL;
use url::Url;

use super::LinkError;
use crate::bus::{self, HubEnd, LINK_PATH, MAX_MESSAGE_BYTES, PROTOCOL_HEADER};

/// The header in which a hub names the robot token that opened a connection.
const ROBOT_HEADER: &str = "tutela-robot";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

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
    // Without Nagle's delay, which would hold a team update for 40 ms.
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
pub(super) async fn carry(socket: Socket, HubEnd { tx, mut rx }: HubEnd) {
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
