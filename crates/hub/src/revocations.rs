//! What follows when a token is revoked: the log records it, and its robots lose their places.
//!
//! The tokens' file decides who gets in, and any process may revoke a token there. The log carries
//! each revocation to the agents, from which a restored hub can take it back.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tutela_core::log::{Change, Revocation};

use crate::gateway::messages::RevokeToken;
use crate::gateway::{GatewayHandle, TeacherGateway};
use crate::write::{Author, Planned, QuickWrite, WriterHandle};
use crate::{Error, Tokens};

const SHARE_EVERY: Duration = Duration::from_millis(200);
/// The wait after a failure, such as a full disk.
const RETRY: Duration = Duration::from_secs(10);
/// How often the tokens that have robots are looked up.
const FREE_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Revocations {
    pub tokens: Arc<Tokens>,
    pub gateway: GatewayHandle,
    pub writer: WriterHandle,
}

impl Revocations {
    pub async fn keep_sharing(self) {
        loop {
            let wait = match self.share().await {
                Ok(()) => SHARE_EVERY,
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
    pub async fn share(&self) -> Result<(), Error> {
        let logged = self.gateway.read(|gateway, _| gateway.revoked().clone()).await?;
        let tokens = self.tokens.clone();
        let unlogged = spawn_blocking(move || tokens.reconcile(&logged)).await??;
        if !unlogged.is_empty() {
            self.writer.write(Author::owner(), LogRevocations(unlogged)).await?;
        }
        Ok(())
    }

    pub async fn keep_freeing_shares(self) {
        loop {
            tokio::time::sleep(FREE_EVERY).await;
            match self.free_shares().await {
                Ok(()) => {}
                Err(Error::Stopped) => return,
                Err(error) => tracing::warn!(%error, "the tokens cannot be read"),
            }
        }
    }

    async fn free_shares(&self) -> Result<(), Error> {
        // Listed first, so that a token that is added meanwhile is not taken for a revoked one.
        let mut revoked = self.gateway.read(|gateway, _| gateway.tokens()).await?;
        if revoked.is_empty() {
            return Ok(());
        }
        let tokens = self.tokens.clone();
        for (_, name) in spawn_blocking(move || tokens.robots()).await?? {
            revoked.remove(name.as_str());
        }
        revoked.into_iter().for_each(|token| self.gateway.tell(RevokeToken(token)));
        Ok(())
    }
}

struct LogRevocations(Vec<Revocation>);

impl QuickWrite for LogRevocations {
    type Reply = ();

    fn plan(mut self, actor: &mut TeacherGateway) -> Result<(Planned, ()), Error> {
        self.0.retain(|revocation| !actor.gateway.revoked().contains(&revocation.hash));
        Ok((Planned::changes(self.0.into_iter().map(Change::Revoke)), ()))
    }
}
