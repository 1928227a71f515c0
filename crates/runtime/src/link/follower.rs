//! Following the hub's log over one connection after another.

use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tutela_core::host::Reach;
use tutela_core::recovery::{MemoryLog, Received, Replica};
use tutela_core::wire::{Down, Missing, Up};
use tutela_core::{Moment, Name};

use super::failback::Position;
use super::storage::Storage;
use super::{LinkError, LinkEvent};
use crate::Clock;
use crate::bus::HostEnd;
use crate::nats::BusClient;
use crate::store::LogCopy;

/// A host's link to the hub, across the connections that come and go.
pub struct Link {
    pub(super) replica: Replica,
    pub(super) storage: Storage,
    pub(super) position: watch::Sender<Position>,
    events: mpsc::Sender<LinkEvent>,
    clock: Clock,
    /// Whether there is another address to try, should a relay lose the bus.
    pub(super) has_other_addresses: bool,
    /// What the hub is to call an agent until it names a robot.
    name: Option<Name>,
}

impl Link {
    /// A link that goes on from `copy`, if there is one, and the events for its host.
    pub fn new(copy: Option<LogCopy>) -> (Self, mpsc::Receiver<LinkEvent>) {
        Self::with(match copy {
            Some(copy) => Storage::Copy(Box::new(copy)),
            None => Storage::Memory(MemoryLog::default()),
        })
    }

    fn with(mut storage: Storage) -> (Self, mpsc::Receiver<LinkEvent>) {
        let (events, receiver) = mpsc::channel(16);
        let follower = storage.copy().map(|copy| copy.follower()).unwrap_or_default();
        let link = Self {
            replica: Replica::new(follower),
            storage,
            position: watch::Sender::default(),
            events,
            clock: Clock::start(),
            has_other_addresses: false,
            name: None,
        };
        (link, receiver)
    }

    /// Has the link give this name on each connection, before it asks for anything.
    pub fn named(self, name: Name) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Follows a hub in this process, on this thread, for as long as it runs.
    pub fn in_memory(end: HostEnd) -> mpsc::Receiver<LinkEvent> {
        let (mut link, events) = Self::with(Storage::Nowhere);
        actix::spawn(async move {
            let error = link.follow(end, false).await;
            link.tell(LinkEvent::Lost(error)).await;
        });
        events
    }

    /// Follows a hub over NATS, on this thread, for as long as the host and `client` last.
    pub fn on_bus(client: BusClient) -> mpsc::Receiver<LinkEvent> {
        let (mut link, events) = Self::new(None);
        actix::spawn(async move {
            while !link.is_done()
                && let Some(end) = client.connect(None).await
            {
                let error = link.follow(end, false).await;
                link.tell(LinkEvent::Lost(error)).await;
            }
        });
        events
    }

    /// Whether the host has gone.
    pub fn is_done(&self) -> bool {
        self.events.is_closed()
    }

    /// Passes an event on to the host.
    pub async fn tell(&self, event: LinkEvent) {
        self.events.send(event).await.ok();
    }

    /// Follows one connection until it fails. One that `may_die` without closing is given up when
    /// quiet.
    pub async fn follow(&mut self, mut end: HostEnd, may_die: bool) -> LinkError {
        self.begin(&end);
        let mut away = None;
        while !self.is_done() {
            let patience = Duration::from_millis(self.replica.follower().patience_ms());
            let down = match may_die {
                true => tokio::time::timeout(patience, end.rx.recv()).await,
                false => Ok(end.rx.recv().await),
            };
            match down {
                Ok(Some(Down::Away(missing))) => {
                    if away.is_none() {
                        self.lose_hub(missing, may_die, &end).await;
                    } else if may_die
                        && matches!(missing, Missing::Version(_))
                        && away.is_some_and(|(what, _)| what != missing)
                    {
                        tracing::warn!("{}", LinkError::Away(missing));
                    }
                    away = away.filter(|(what, _)| *what == missing);
                    let (_, since) = away.get_or_insert((missing, Clock::start()));
                    if may_die && self.is_useless(missing) && since.elapsed() > patience {
                        return LinkError::Away(missing);
                    }
                }
                Ok(Some(Down::Log(batch))) => {
                    away = None;
                    let before = self.replica.follower().mark();
                    let received = self.replica.follow(&batch, self.now(), &mut self.storage);
                    let follower = self.replica.follower();
                    if !follower.has_log() && follower.mark() != before && received.failed.is_none()
                    {
                        self.tell(LinkEvent::Fetching).await;
                    }
                    if let Err(error) = self.act(received, &end).await {
                        return error;
                    }
                }
                Ok(Some(Down::Recovery(message))) => {
                    let received = self.replica.hear(message, self.now(), &mut self.storage);
                    if let Err(error) = self.act(received, &end).await {
                        return error;
                    }
                }
                Ok(Some(down)) => self.tell(LinkEvent::Down(down)).await,
                Ok(None) => break,
                Err(_) => {
                    self.replica.time_out();
                    return LinkError::Quiet;
                }
            }
        }
        LinkError::Closed
    }

    fn say_hello(&self, end: &HostEnd) {
        if let Some(name) = &self.name {
            end.tx.try_send(Up::Hello(name.clone())).ok();
        }
    }

    fn begin(&mut self, end: &HostEnd) {
        self.say_hello(end);
        end.tx.try_send(self.replica.open(self.now())).ok();
    }

    /// The hub that comes back may have another log, so the connection counts as a new one.
    async fn lose_hub(&mut self, missing: Missing, is_at_relay: bool, end: &HostEnd) {
        self.begin(end);
        if self.replica.follower().has_log() {
            if is_at_relay {
                tracing::warn!("{}; going on with what is known", LinkError::Away(missing));
            }
            self.tell(LinkEvent::Connected(Reach::Teammates, end.tx.clone())).await;
        }
    }

    /// Whether a relay that lacks this is not worth staying at even for team updates.
    fn is_useless(&self, missing: Missing) -> bool {
        !self.replica.follower().has_log() || missing == Missing::Bus && self.has_other_addresses
    }

    async fn act(&mut self, received: Received<LinkError>, end: &HostEnd) -> Result<(), LinkError> {
        let Received { learned, send, connects, ahead, failed } = received;
        if let Some(learned) = learned {
            self.tell(LinkEvent::Learned(learned)).await;
        }
        send.into_iter().for_each(|message| drop(end.tx.try_send(message)));
        if connects {
            // A relay may have had no hub to pass the first one to.
            self.say_hello(end);
            self.tell(LinkEvent::Connected(Reach::Hub, end.tx.clone())).await;
        }
        if let Some(offer) = ahead {
            tracing::warn!(
                "the hub lacks {} of this log; going on with what is known until the hub's owner \
                 chooses with `tutela recover`",
                offer.counts
            );
            self.say_hello(end);
            self.tell(LinkEvent::Connected(Reach::HubBehind, end.tx.clone())).await;
        }
        let kept = self.replica.follower().kept();
        self.position.send_replace(Position { kept, is_ahead: self.replica.is_ahead() });
        failed.map_or(Ok(()), Err)?;
        let held_back = self.replica.follower().held_back();
        self.storage.copy().map_or(Ok(()), |copy| Ok(copy.hold_back(held_back)?))
    }

    fn now(&self) -> Moment {
        self.clock.now()
    }
}
