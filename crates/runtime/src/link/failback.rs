//! Going back to a better address than the one in use.
//!
//! A hub that has the agent's log is better than one that lacks some of it. Between two that are
//! alike in this, the one that was listed first is better.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use rustls::ClientConfig;
use tokio::sync::watch;
use tokio_tungstenite::tungstenite::Message;
use tutela_core::EntryId;
use tutela_core::recovery::{FromHost, FromHub};
use tutela_core::wire::{Down, Up};
use url::Url;

use super::Access;
use super::socket::connect;
use crate::bus;

/// The time between two rounds of asking.
const EVERY: Duration = Duration::from_secs(1);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

/// Where a link stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// The newest entry that its host uses.
    pub kept: Option<EntryId>,
    /// Whether the hub in use lacks some of its log.
    pub is_ahead: bool,
}

/// Asks the other addresses until one is better than the `current` one, and returns its index.
pub(super) async fn better_address(
    access: Access,
    current: usize,
    tls: Arc<ClientConfig>,
    position: watch::Receiver<Position>,
) -> usize {
    loop {
        tokio::time::sleep(EVERY).await;
        for (index, url) in access.urls().iter().enumerate().filter(|(index, _)| *index != current)
        {
            let Position { kept, is_ahead } = *position.borrow();
            let Some(kept) = kept.filter(|_| is_ahead || index < current) else { continue };
            let asking = knows(url, access.token(), &tls, kept);
            let answer = tokio::time::timeout(ANSWER_TIMEOUT, asking).await;
            if answer.ok().flatten().is_some_and(|knows| (!knows, index) < (is_ahead, current)) {
                return index;
            }
        }
    }
}

/// Whether the hub at `url` has this entry or has settled it, if it answers.
async fn knows(url: &Url, token: &str, tls: &Arc<ClientConfig>, id: EntryId) -> Option<bool> {
    let (mut socket, _) = connect(url, token, tls).await.ok()?;
    let probe = Message::binary(bus::encode(&Up::Recovery(FromHost::Probe(vec![id]))));
    while let Ok(message) = socket.next().await? {
        let Message::Binary(bytes) = message else { continue };
        match bus::decode(&bytes).ok()? {
            Down::Log(_) => socket.send(probe.clone()).await.ok()?,
            Down::Recovery(FromHub::Known { newest, .. }) => return Some(newest.is_some()),
            Down::Away(_) => break,
            _ => {}
        }
    }
    None
}
