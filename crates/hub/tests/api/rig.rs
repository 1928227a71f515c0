//! A hub in a temporary folder, and clients for it.

use std::path::Path;
use std::time::Duration;

use awc::http::Method;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use tutela_core::Moment;
use tutela_core::log::{Batch, Follower};
use tutela_core::wire::{Down, PROTOCOL, Up};
use tutela_hub::{Access, Config, Contact, Folder, Hub, Listen, Tokens};
use tutela_runtime::{bus, link};
use uuid::Uuid;

pub const TASK: &str = r#"
name = "test"
[roles.a]
actions = ["wait", "left", "right", "=1+1", "<img src=x onerror=alert(1)>"]
while_waiting = "wait"
[roles.a.observes]
red = "bool"
front = "number"

[roles.'b"\']
actions = ["wait", "go"]
while_waiting = "wait"
policy = "own"
[roles.'b"\'.observes]
red = "bool"
"#;
pub const OWN_ROLE: &str = "b\"\\";

/// Only ever reached by a test that is failing.
const DEADLINE: Duration = Duration::from_secs(60);

pub fn config(data: &Path) -> Config {
    let listen = Some(Listen { address: ([127, 0, 0, 1], 0).into(), tls: None });
    Config {
        data: data.into(),
        task: TASK.parse().unwrap(),
        listen,
        world_clock: false,
        durable: true,
    }
}

pub fn lesson(front: f64, action: &str) -> Value {
    json!({"role": "a", "state": {"red": true, "front": front}, "action": action})
}

pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, future).await.unwrap()
}

pub async fn until(mut holds: impl AsyncFnMut() -> bool) {
    let mut pace = tokio::time::interval(Duration::from_millis(20));
    soon(async {
        while !holds().await {
            pace.tick().await;
        }
    })
    .await;
}

pub struct Rig {
    pub hub: Hub,
    pub owner: Client,
    pub dir: TempDir,
}

impl Rig {
    pub async fn new() -> Self {
        Self::start(TempDir::new().unwrap()).await
    }

    pub async fn start(dir: TempDir) -> Self {
        let hub = Hub::start(config(dir.path())).await.unwrap();
        Self { hub, owner: Client::owner(dir.path()), dir }
    }

    pub async fn restart(self) -> Self {
        self.hub.stop().await;
        Self::start(self.dir).await
    }

    pub fn tokens(&self) -> Tokens {
        Tokens::open(&Folder::open(self.dir.path()).unwrap()).unwrap()
    }

    pub fn client(&self, name: &str, role: Access) -> Client {
        self.owner.with(&self.tokens().add(name, role).unwrap())
    }
}

pub struct Client {
    pub url: String,
    pub token: String,
    http: awc::Client,
}

pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        let mut connector = awc::Connector::new();
        if url.starts_with("https") {
            connector =
                connector.rustls_0_23(link::Access::new(&[url.into()], token).unwrap().tls());
        }
        let http = awc::Client::builder().connector(connector).timeout(DEADLINE).finish();
        Self { url: url.into(), token: token.into(), http }
    }

    pub fn owner(data: &Path) -> Self {
        let Contact { url, token } = Folder::open(data).unwrap().contact().unwrap().unwrap();
        Self::new(&url, &token)
    }

    pub fn with(&self, token: &str) -> Self {
        Self::new(&self.url, token)
    }

    /// A request for a route written as `GET /path`.
    pub fn request(&self, route: &str) -> awc::ClientRequest {
        let (method, path) = route.split_once(' ').unwrap();
        let request =
            self.http.request(method.parse::<Method>().unwrap(), format!("{}{path}", self.url));
        request.bearer_auth(&self.token)
    }

    pub async fn text(&self, route: &str, body: impl Into<String>) -> (u16, String) {
        let mut response = self.request(route).send_body(body.into()).await.unwrap();
        let body = response.body().limit(usize::MAX).await.unwrap();
        (response.status().as_u16(), String::from_utf8_lossy(&body).into())
    }

    pub async fn call(&self, route: &str, body: impl ToString) -> (u16, Value) {
        let (status, text) = self.text(route, body.to_string()).await;
        (status, serde_json::from_str(&text).unwrap_or(Value::Null))
    }

    pub async fn get(&self, path: &str) -> Value {
        let (status, body) = self.call(&format!("GET {path}"), "").await;
        assert_eq!(status, 200, "{body}");
        body
    }

    pub async fn put(&self, id: Uuid, lesson: &Value) -> (u16, Value) {
        self.call(&format!("PUT /api/lessons/{id}"), lesson).await
    }

    pub async fn teach(&self, lesson: &Value) -> Uuid {
        let id = Uuid::new_v4();
        let (status, body) = self.put(id, lesson).await;
        assert_eq!(status, 201, "{body}");
        id
    }

    /// A WebSocket with the token's name, or else the status of the refusal.
    pub async fn socket(&self, path: &str, protocol: u32) -> Result<(Socket, Option<String>), u16> {
        let uri = format!("{}{path}", self.url.replacen("http", "ws", 1)).parse().unwrap();
        let request = ClientRequestBuilder::new(uri);
        let request = if path == bus::LINK_PATH {
            request
                .with_header("authorization", format!("Bearer {}", self.token))
                .with_header(bus::PROTOCOL_HEADER, protocol.to_string())
        } else {
            request.with_sub_protocol("tutela").with_sub_protocol(format!("bearer.{}", self.token))
        };
        match tokio_tungstenite::connect_async(request).await {
            Ok((socket, response)) => {
                let name = response.headers().get("tutela-robot");
                Ok((socket, name.map(|name| name.to_str().unwrap().into())))
            }
            Err(tungstenite::Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    pub async fn link(&self) -> Socket {
        self.socket(bus::LINK_PATH, PROTOCOL).await.unwrap().0
    }

    pub async fn feed(&self) -> Socket {
        self.socket("/api/live", PROTOCOL).await.unwrap().0
    }
}

pub async fn send(socket: &mut Socket, message: &Up) {
    socket.send(Message::binary(bus::encode(message))).await.unwrap();
}

pub async fn receive(socket: &mut Socket) -> Down {
    bus::decode(&soon(socket.next()).await.unwrap().unwrap().into_data()).unwrap()
}

/// Follows the log on `socket` until `is_enough`.
pub async fn follow(socket: &mut Socket, is_enough: impl Fn(&Follower, &Batch) -> bool) {
    let mut follower = Follower::default();
    soon(async {
        loop {
            let Down::Log(batch) = receive(socket).await else { continue };
            if follower.follow(&batch, Moment(0), |_| Ok::<_, ()>(())).fetch {
                send(socket, &Up::Fetch(follower.mark())).await;
            }
            if is_enough(&follower, &batch) {
                return;
            }
        }
    })
    .await;
}
