//! Announcing the hub, and telling relays whom to let in.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::StreamExt;
use serde_bytes::ByteBuf;
use tokio::sync::watch;
use tokio::time::MissedTickBehavior;
use tutela_core::Name;
use tutela_core::routing::hubs::LogLength;
use tutela_core::wire::{PROTOCOL, Run};
use tutela_runtime::nats::messages::{self, BEACON, Beacon, Keys, KeysWanted, TokenHash};
use tutela_runtime::nats::{Connection, Inbox};

use crate::gateway::GatewayHandle;
use crate::tokens::hash;
use crate::{Error, Folder, Tokens, tls};

/// How often the tokens are read, and the hub announced. A revocation takes about this long.
const EVERY: Duration = Duration::from_millis(200);

/// The tokens that may open a connection, each with its name if it is a robot's.
pub type Admitted = BTreeMap<TokenHash, Option<Name>>;

pub struct Announcer {
    nats: Connection,
    beacon: Beacon,
    folder: Folder,
    tokens: Tokens,
    owner: TokenHash,
    admitted: watch::Sender<Admitted>,
}

impl Announcer {
    pub fn new(nats: Connection, name: Name, folder: Folder) -> Result<Self, Error> {
        let tokens = Tokens::open(&folder)?;
        let owner = TokenHash::new(hash(&tokens.owner_secret()?));
        let beacon =
            Beacon { protocol: PROTOCOL, name, keys_edition: 0, log: LogLength::default() };
        let admitted = watch::Sender::default();
        let mut announcer = Self { nats, beacon, folder, tokens, owner, admitted };
        announcer.read_tokens()?;
        Ok(announcer)
    }

    pub fn tokens(&self) -> watch::Receiver<Admitted> {
        self.admitted.subscribe()
    }

    pub async fn run(mut self, mut requests: Inbox<KeysWanted>, log: watch::Receiver<LogLength>) {
        let mut ticks = tokio::time::interval(EVERY);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = ticks.tick() => {
                    if let Err(error) = self.read_tokens() {
                        tracing::warn!(%error, "the tokens cannot be read");
                    }
                    self.beacon.log = *log.borrow();
                    self.nats.publish(BEACON, &self.beacon).await;
                }
                Some((relay, wanted)) = requests.next() => self.answer(relay, wanted).await,
            }
        }
    }

    fn read_tokens(&mut self) -> Result<(), Error> {
        let robots = self.tokens.robots()?.into_iter();
        let robots = robots.map(|(hash, name)| (TokenHash::new(hash), Some(name.into())));
        let admitted: Admitted = robots.chain([(self.owner, None)]).collect();
        if *self.admitted.borrow() != admitted {
            self.admitted.send_replace(admitted);
            self.beacon.keys_edition += 1;
        }
        Ok(())
    }

    async fn answer(&self, relay: Run, wanted: KeysWanted) {
        let chain = wanted.public_key.map(|key| tls::certify(&self.folder, &key)).transpose();
        let chain =
            chain.inspect_err(|error| tracing::warn!(%error, "a relay gets no certificate"));
        let keys = Keys {
            edition: self.beacon.keys_edition,
            tokens: self.admitted.borrow().clone(),
            chain: chain.into_iter().flatten().flatten().map(ByteBuf::from).collect(),
        };
        self.nats.publish(&messages::keys(relay), &keys).await;
    }
}

/// How far the hub's log has come. Its own task asks, so that a busy gateway delays no announcement.
pub async fn watch_log(gateway: GatewayHandle) -> Result<watch::Receiver<LogLength>, Error> {
    let (sender, receiver) = watch::channel(gateway.read(|gateway, _| gateway.log_length()).await?);
    actix::spawn(async move {
        while let Ok(length) = gateway.read(|gateway, _| gateway.log_length()).await {
            sender.send_replace(length);
            tokio::time::sleep(EVERY).await;
        }
    });
    Ok(receiver)
}
