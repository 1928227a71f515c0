//! Keeping the log and the tokens' file agreed on which tokens are revoked.
//!
//! The file decides who gets in, and any process may revoke a token there. The log carries each
//! revocation to the agents, from which a restored hub can take it back.

use std::time::Duration;

use tutela_core::log::Change;

use crate::error::aside;
use crate::{Error, Hub, OWNER};

const EVERY: Duration = Duration::from_millis(200);
/// The wait after a failure, such as a full disk.
const RETRY: Duration = Duration::from_secs(10);

impl Hub {
    pub(crate) async fn keep_sharing_revocations(self) {
        loop {
            let wait = match self.share_revocations().await {
                Ok(()) => EVERY,
                Err(Error::Stopped) => return,
                Err(error) => {
                    tracing::warn!("a revocation has yet to be shared with the agents: {error}");
                    RETRY
                }
            };
            tokio::time::sleep(wait).await;
        }
    }

    /// Gives the file and the log each the revocations that only the other has.
    pub(crate) async fn share_revocations(&self) -> Result<(), Error> {
        let logged = self.with(|gateway| gateway.rules.revoked().clone()).await?;
        let hub = self.clone();
        let mut unlogged = aside(move || hub.0.tokens.reconcile(&logged)).await??;
        if unlogged.is_empty() {
            return Ok(());
        }
        let hub = self.clone();
        self.in_turn(async move {
            let logged = hub.with(|gateway| gateway.rules.revoked().clone()).await?;
            unlogged.retain(|revocation| !logged.contains(&revocation.hash));
            hub.write(OWNER.into(), unlogged.into_iter().map(Change::Revoke).collect()).await
        })
        .await
        .map(drop)
    }
}
