//! A relay's copy of the hashes of the hub's tokens. It lets agents in while the hub is down.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::sync::watch;
use tokio::time::timeout;
use tutela_core::Name;
use tutela_core::wire::Run;
use tutela_runtime::nats::messages::{self, Keys, KeysWanted, TokenHash};
use tutela_runtime::nats::{BusClient, Finding, Inbox};

use super::certificate::RelayCertificate;
use crate::Error;

/// How long an agent with an unknown token is kept waiting for the hub's word.
const PATIENCE: Duration = Duration::from_secs(2);
/// The announcements after which a token is surely unknown. The first may have been on its way already.
const CONFIRMATIONS: u64 = 2;

/// What comes of a token.
pub enum Admission {
    /// It is the owner's, or the named robot's.
    Granted(Option<Name>),
    Refused,
    /// It may be new, and the hub is not there to ask.
    Unknown,
}

#[derive(Clone, Default)]
pub struct TokenCache {
    keys: watch::Sender<Keys>,
    /// Counts the announcements that found the copy up to date.
    confirmed: watch::Sender<u64>,
}

impl TokenCache {
    /// Keeps a copy up to date, on this thread, until `client` leaves.
    pub(super) async fn start(
        client: &BusClient,
        tls: Option<Arc<RelayCertificate>>,
    ) -> Result<Self, Error> {
        let connection = client.connection();
        let answers = connection.inbox(&messages::keys(connection.run())).await?;
        let token_cache = Self::default();
        actix::spawn(token_cache.clone().refresh(client.clone(), answers, tls));
        Ok(token_cache)
    }

    async fn refresh(
        self,
        client: BusClient,
        mut answers: Inbox<Keys>,
        tls: Option<Arc<RelayCertificate>>,
    ) {
        let wanted = KeysWanted { public_key: tls.as_ref().map(|tls| tls.public_key.clone()) };
        let mut finding = client.finding();
        let mut asked: Option<Run> = None;
        let mut held: Option<(Run, u64)> = None;
        loop {
            tokio::select! {
                Ok(()) = finding.changed() => {
                    let Finding::Hub(hub, beacon) = finding.borrow().clone() else { continue };
                    if held == Some((hub, beacon.keys_edition)) {
                        self.confirmed.send_modify(|count| *count += 1);
                    } else {
                        asked = Some(hub);
                        client.connection().publish(&messages::for_keys(hub), &wanted).await;
                    }
                }
                Some((hub, keys)) = answers.next() => if asked == Some(hub) {
                    held = Some((hub, keys.edition));
                    tls.as_ref().inspect(|tls| tls.install(&keys.chain));
                    self.keys.send_replace(keys);
                },
                else => return,
            }
        }
    }

    /// Looks a token up. One that is not in the copy may have been added just now.
    pub async fn admit(&self, token: TokenHash) -> Admission {
        let mut keys = self.keys.subscribe();
        let mut confirmed = self.confirmed.subscribe();
        let enough = *confirmed.borrow() + CONFIRMATIONS;
        let verdict = async {
            tokio::select! {
                Ok(keys) = keys.wait_for(|keys| keys.tokens.contains_key(&token)) => {
                    Admission::Granted(keys.tokens[&token].clone())
                }
                _ = confirmed.wait_for(|count| *count >= enough) => Admission::Refused,
            }
        };
        timeout(PATIENCE, verdict).await.unwrap_or(Admission::Unknown)
    }

    /// Ends when a token is revoked.
    pub async fn revocation(&self, token: TokenHash) {
        self.keys.subscribe().wait_for(|keys| !keys.tokens.contains_key(&token)).await.ok();
    }

    /// Whether the hub has yet said whom to let in.
    pub fn is_filled(&self) -> bool {
        !self.keys.borrow().tokens.is_empty()
    }
}
