//! The hub's side of NATS: it announces the hub, and brings relays' connections to the gateway.

mod announcer;
mod connections;
mod teams;

use std::path::Path;

use actix::{Arbiter, ArbiterHandle};
use sha2::{Digest, Sha256};
use tokio::sync::oneshot;
use tutela_core::Name;
use tutela_runtime::nats::{Bus, Connection, Teams, messages};

use self::announcer::Announcer;
use self::connections::Connections;
use crate::error::At;
use crate::gateway::GatewayHandle;
use crate::{Error, Folder, Hub, Tokens};

/// Keeps a hub on a bus, on a thread of its own, until it is dropped.
pub struct Bridge(ArbiterHandle);

impl Bridge {
    /// Puts the hub that runs in `data` on the bus, under `name` or else one of its own. It does
    /// not wait for the bus. Call it inside an actix `System`.
    pub async fn start(
        hub: &Hub,
        data: &Path,
        bus: Bus,
        name: Option<Name>,
    ) -> Result<Self, Error> {
        let gateway = hub.gateway.clone();
        let folder = Folder::open(data)?;
        let name = match name {
            Some(name) => name,
            None => own_name(hub, &folder).await?,
        };
        tracing::info!("this hub's name on the bus is `{name}`");
        let bridge = Self(Arbiter::new().handle());
        let (started, start) = oneshot::channel();
        bridge.0.spawn_fn(move || {
            actix::spawn(
                async move { started.send(spawn(gateway, folder, &bus, name).await).ok() },
            );
        });
        start.await.map_err(|_| Error::Stopped)??;
        Ok(bridge)
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// A name that lasts through restarts, and that neither another folder nor a copy of this one has.
async fn own_name(hub: &Hub, folder: &Folder) -> Result<Name, Error> {
    let task = hub.gateway.task().await?.name.clone();
    let path = folder.path().canonicalize().at(folder.path())?;
    let digest = Sha256::new()
        .chain_update(Tokens::open(folder)?.owner_secret()?)
        .chain_update(path.as_os_str().as_encoded_bytes());
    Ok(format!("{task:.50}-{}", hex::encode(&digest.finalize()[..4])).into())
}

/// Separate tasks, so that a gateway that is busy with an import delays no revocation.
async fn spawn(gateway: GatewayHandle, folder: Folder, bus: &Bus, name: Name) -> Result<(), Error> {
    let nats = Connection::open(bus, "tutela hub").await?;
    let requests = nats.inbox(&messages::for_keys(nats.run())).await?;
    let ups = nats.inbox(&messages::to_hub(nats.run())).await?;
    let announcer = Announcer::new(nats.clone(), name.clone(), folder)?;
    let log = announcer::watch_log(gateway.clone()).await?;
    actix::spawn(Connections::new(gateway.clone(), nats.clone(), announcer.tokens()).carry(ups));
    actix::spawn(teams::carry(gateway, Teams::new(nats, name)));
    actix::spawn(announcer.run(requests, log));
    Ok(())
}
