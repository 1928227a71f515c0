//! Keeping a connection open to one of an agent's addresses.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::sync::watch;
use tutela_core::Name;

use super::failback::better_address;
use super::socket::{carry, connect};
use super::{Access, Link, LinkError, LinkEvent};
use crate::{Clock, bus};

/// A connection that lasts this long was a success, so the next try comes at once.
const STEADY: Duration = Duration::from_secs(2);

/// The name of a link's token, if it is a robot's. It speaks for that robot and those below it.
pub type Identity = watch::Receiver<Option<Name>>;

impl Link {
    /// Keeps a connection open to one of the addresses, on a thread of its own, so that neither
    /// network nor disk ever delays a decision.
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
        let mut delays = backoff.build();
        let mut logged = String::new();
        let tls = access.tls();
        self.has_other_addresses = access.urls().len() > 1;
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
                    let began = Clock::start();
                    let (ours, theirs) = bus::connection();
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
                        delays = backoff.build();
                        logged.clear();
                    }
                    error
                }
                // One frozen relay must not end an agent's first start.
                Err(LinkError::Quiet) if self.has_other_addresses => {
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
                self.tell(LinkEvent::Lost(error)).await;
                continue;
            }
            if self.replica.follower().has_log()
                && logged != error.to_string()
                && logged.is_empty() | !error.may_pass()
            {
                logged = error.to_string();
                tracing::warn!("{error}; going on with what is known, and trying again");
            }
            self.tell(LinkEvent::Lost(error)).await;
            tokio::time::sleep(delays.next().unwrap_or_default()).await;
        }
    }
}
