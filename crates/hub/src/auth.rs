//! Whether a token is valid: at a request's start, while its socket is open, and at its commit.

use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;
use tokio::sync::watch;

use crate::tokens::{Hash, hash};
use crate::{Access, Error, OWNER, Token, Tokens};

/// How often the tokens of open sockets are looked up again. Another process may revoke one.
const RECHECK: Duration = Duration::from_millis(200);

/// The tokens, and which of them have sockets open.
pub struct Authenticator {
    tokens: Tokens,
    owner: Hash,
    /// Dropping a sender cuts the sockets of its token.
    in_use: DashMap<Hash, watch::Sender<()>>,
}

impl Authenticator {
    pub fn new(tokens: Tokens, owner_token: &str) -> Self {
        Self { tokens, owner: hash(owner_token), in_use: DashMap::new() }
    }

    /// A future that ends when a token is revoked.
    pub fn revocation(&self, token: Hash) -> impl Future<Output = ()> + use<> {
        let mut valid = self.in_use.entry(token).or_default().subscribe();
        async move { valid.changed().await.unwrap_or_default() }
    }

    pub async fn keep_cutting_revoked(self: Arc<Self>) {
        loop {
            tokio::time::sleep(RECHECK).await;
            // Listed first, so that a token that is added meanwhile is not taken for a revoked one.
            let in_use = self.in_use.iter().map(|entry| *entry.key());
            let in_use: Vec<_> = in_use.filter(|hash| *hash != self.owner).collect();
            if in_use.is_empty() {
                continue;
            }
            match self.tokens.hashes() {
                Ok(valid) => {
                    let revoked = in_use.iter().filter(|hash| !valid.contains(*hash));
                    revoked.for_each(|hash| drop(self.in_use.remove(hash)));
                }
                Err(error) => tracing::warn!(%error, "the tokens cannot be read"),
            }
        }
    }

    pub fn find(&self, hash: Hash) -> Result<Option<Token>, Error> {
        if hash == self.owner {
            return Ok(Some(Token { name: OWNER.into(), role: Access::Owner, added: None }));
        }
        self.tokens.find(hash)
    }
}

/// The token that a request came with, to be checked again when the request takes effect.
#[derive(Clone)]
pub struct Credential {
    pub auth: Arc<Authenticator>,
    pub hash: Hash,
}

impl Credential {
    pub fn check(&self) -> Result<(), Error> {
        self.auth.find(self.hash)?.map(drop).ok_or(Error::Revoked)
    }
}
