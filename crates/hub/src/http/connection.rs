//! One client's connection: whose it is, and how long it may make no progress.

use std::io;
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use actix_web::HttpRequest;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::occupancy::{Holder, Occupancy, Place};
use crate::tokens::Hash;

/// How long a client may keep the server waiting for what it has yet to send.
pub const SEND_PATIENCE: Duration = Duration::from_secs(10);
/// How long a client may leave a reply unread.
const READ_PATIENCE: Duration = Duration::from_secs(30);

/// A port's connections, each as the means to close it.
pub type Connections = Arc<Mutex<Occupancy<CancellationToken>>>;

pub struct Connection {
    pub is_tls: bool,
    all: Connections,
    closing: CancellationToken,
    state: Mutex<State>,
}

struct State {
    place: Place,
    /// Since when the next request is awaited. `None` during a handler, and on a WebSocket.
    idle_since: Option<Instant>,
    /// Since when the client has taken none of what is written to it.
    blocked_since: Option<Instant>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Connection {
    /// Takes a new connection, closing another if there is no room.
    pub fn admit(all: &Connections, from: IpAddr, is_tls: bool) -> Arc<Self> {
        let closing = CancellationToken::new();
        let mut occupancy = lock(all);
        if let Some(other) = occupancy.make_room() {
            other.cancel();
        }
        let place = occupancy.insert(Holder::Anonymous(from), false, closing.clone());
        let state = State { place, idle_since: Some(Instant::now()), blocked_since: None };
        Arc::new(Self { is_tls, all: all.clone(), closing, state: state.into() })
    }

    pub fn of(request: &HttpRequest) -> &Arc<Self> {
        request.conn_data().expect("the server gives each request its connection")
    }

    /// Counts it against a token that was found valid.
    pub fn assign(&self, token: Hash) {
        self.move_to(Holder::Token(token), false);
    }

    pub fn begin_request(&self) {
        lock(&self.state).idle_since = None;
    }

    pub fn end_request(&self) {
        lock(&self.state).idle_since = Some(Instant::now());
    }

    pub fn become_socket(&self) {
        let holder = lock(&self.state).place.holder;
        self.move_to(holder, true);
    }

    fn move_to(&self, holder: Holder, is_socket: bool) {
        let mut state = lock(&self.state);
        let mut occupancy = lock(&self.all);
        if let Some(closing) = occupancy.remove(state.place) {
            state.place = occupancy.insert(holder, is_socket, closing);
        }
    }

    pub fn close(&self) {
        self.closing.cancel();
    }

    /// Ends when the connection is to be dropped.
    pub async fn given_up(&self) {
        let overdue = async {
            while self.deadline().is_none_or(|deadline| deadline > Instant::now()) {
                // No deadline that is set meanwhile can come before this.
                let next_look = Instant::now() + SEND_PATIENCE;
                sleep_until(self.deadline().map_or(next_look, |due| due.min(next_look))).await;
            }
        };
        self.closing.run_until_cancelled(overdue).await;
    }

    fn deadline(&self) -> Option<Instant> {
        let state = lock(&self.state);
        let to_read = state.blocked_since.map(|since| since + READ_PATIENCE);
        to_read.or(state.idle_since.map(|since| since + SEND_PATIENCE))
    }

    fn note_write(&self, is_blocked: bool) {
        let mut state = lock(&self.state);
        if is_blocked {
            state.blocked_since.get_or_insert_with(Instant::now);
        } else {
            state.blocked_since = None;
            state.idle_since = state.idle_since.map(|_| Instant::now());
        }
    }
}

/// A socket that tells its connection whether the client reads.
pub struct Socket {
    pub stream: TcpStream,
    pub connection: Arc<Connection>,
}

impl Drop for Socket {
    fn drop(&mut self) {
        let place = lock(&self.connection.state).place;
        lock(&self.connection.all).remove(place);
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(task, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(task, bytes);
        self.connection.note_write(written.is_pending());
        written
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(task)
    }
}
