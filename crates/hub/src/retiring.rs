//! Taking robots out of the fleet: one that a teacher retires, and those of a revoked token.

use std::sync::Arc;
use std::time::Duration;

use tutela_core::Name;

use crate::error::aside;
use crate::http::Keys;
use crate::{Error, Hub};

/// How often the tokens that have robots are looked up. Another process may revoke one.
const RECHECK: Duration = Duration::from_millis(500);

impl Hub {
    /// Retires a robot, and says whether that is stored. It holds either way.
    pub(crate) async fn retire(&self, name: Name) -> Result<bool, Error> {
        let unknown = Error::NotFound(format!("no agent has had a robot `{name:.256}`"));
        if !self.with(move |gateway| gateway.rules.retire(&name, gateway.now())).await? {
            return Err(unknown);
        }
        Ok(self.0.fleet_file.flush().await)
    }

    pub(crate) async fn keep_freeing_revoked(self, keys: Arc<Keys>) {
        loop {
            tokio::time::sleep(RECHECK).await;
            match self.free_revoked(keys.clone()).await {
                Ok(()) => {}
                Err(Error::Stopped) => return,
                Err(error) => tracing::warn!(%error, "the tokens cannot be read"),
            }
        }
    }

    async fn free_revoked(&self, keys: Arc<Keys>) -> Result<(), Error> {
        // Listed first, so that a token that is added meanwhile is not taken for a revoked one.
        let mut revoked = self.with(|gateway| gateway.rules.tokens()).await?;
        if revoked.is_empty() {
            return Ok(());
        }
        for (_, name) in aside(move || keys.tokens().robots()).await?? {
            revoked.remove(name.as_str());
        }
        for token in revoked {
            self.with(move |gateway| gateway.rules.free_share(&token, gateway.now())).await?;
        }
        Ok(())
    }
}
