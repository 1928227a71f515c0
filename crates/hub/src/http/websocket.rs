//! What the live feed and the agents' links share.

use std::time::Duration;

use actix_ws::{AggregatedMessage, AggregatedMessageStream, Closed, Session};
use tokio::time::timeout;

/// A peer that has read nothing of its backlog for this long is dropped.
const PATIENCE: Duration = Duration::from_secs(10);

/// Waits for a send, and says whether the peer is worth another.
pub async fn sent(send: impl Future<Output = Result<(), Closed>>) -> bool {
    matches!(timeout(PATIENCE, send).await, Ok(Ok(())))
}

/// The next binary message, or `None` at the end. Pings are answered on the way.
pub async fn receive(
    stream: &mut AggregatedMessageStream,
    session: &mut Session,
) -> Option<actix_web::web::Bytes> {
    loop {
        match stream.recv().await?.ok()? {
            AggregatedMessage::Binary(bytes) => return Some(bytes),
            AggregatedMessage::Ping(bytes) => sent(session.pong(&bytes)).await.then_some(())?,
            AggregatedMessage::Close(_) => return None,
            AggregatedMessage::Text(_) | AggregatedMessage::Pong(_) => {}
        }
    }
}
