//! Team updates between agents at the hub itself and their teammates at relays.

use tokio::sync::mpsc;
use tutela_core::routing::Peer;
use tutela_core::wire::{Down, Up};
use tutela_runtime::nats::Teams;

use crate::Error;
use crate::gateway::GatewayHandle;
use crate::gateway::messages::{Connect, Receive};

/// The most messages that wait for the bus. They come from all the hub's own agents.
const BACKLOG: usize = 4096;

/// Joins the gateway's team router to the teams on the bus, until the hub stops.
pub async fn carry(gateway: GatewayHandle, mut teams: Teams) -> Result<(), Error> {
    let (sender, mut said) = mpsc::channel(BACKLOG);
    let bus = gateway.ask(Connect(Peer::Bus, sender)).await?;
    let connection = teams.open(Peer::Owner);
    loop {
        let heard = tokio::select! {
            message = said.recv() => match message.ok_or(Error::Stopped)? {
                Down::TeamUpdates(updates) => teams.say(connection, updates).await,
                // Retirements, and heartbeats, which serve as a clock.
                message => {
                    teams.heed(&message);
                    teams.sweep();
                    continue;
                }
            },
            message = teams.next() => teams.hear(message).await,
        };
        for (_, updates) in heard {
            gateway.ask(Receive(vec![(bus, Some(Up::TeamUpdates(updates)))])).await?;
        }
    }
}
