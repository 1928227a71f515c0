//! Team updates between agents at the hub itself and their teammates at relays.

use tokio::sync::mpsc;
use tutela_core::gateway::Peer;
use tutela_core::wire::{Down, Up};
use tutela_runtime::nats::Teams;

use crate::{Error, Hub};

/// The most messages that wait for the bus. They come from all the hub's own agents.
const BACKLOG: usize = 4096;

/// Joins the gateway's team router to the teams on the bus, until the hub stops.
pub async fn carry(hub: Hub, mut teams: Teams) -> Result<(), Error> {
    let (sender, mut said) = mpsc::channel(BACKLOG);
    let trunk = hub.with(|gateway| gateway.open(Peer::Bus, sender)).await?;
    let line = teams.open(Peer::Owner);
    loop {
        let heard = tokio::select! {
            message = said.recv() => match message.ok_or(Error::Stopped)? {
                Down::TeamUpdates(updates) => teams.say(line, updates).await,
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
            hub.with(move |it| it.receive(trunk, Up::TeamUpdates(updates))).await?;
        }
    }
}
