//! A host's link to the hub: it follows the log, stores it, and passes the news on.

mod access;
mod copy;
mod error;
mod failback;
mod held_back;
mod pin;
mod socket;
mod storage;

use std::time::Duration;

pub use access::{Access, crypto};
pub use copy::LogCopy;
pub use error::LinkError;
pub use socket::Identity;
use tokio::sync::{mpsc, watch};
use tutela_core::log::Learned;
use tutela_core::recovery::{MemoryLog, Received, Replica};
use tutela_core::wire::{Down, Missing, Up};
use tutela_core::{Moment, Name};

use self::failback::Position;
use self::storage::Storage;
use crate::Clock;
use crate::bus::HostEnd;
use crate::nats::Member;

/// What a link tells its host.
pub enum News {
    /// A line is open, and the pauses and undos that the host missed are known.
    Connected(mpsc::Sender<Up>),
    /// A line is open to a relay that has no hub. It carries team updates alone.
    HubAway(mpsc::Sender<Up>),
    /// A line is open to a hub that lacks some of the host's log. It carries reports and team updates.
    Ahead(mpsc::Sender<Up>),
    /// The line has closed, or none could be opened.
    Lost(LinkError),
    /// What is new in the log. It is already stored.
    Learned(Learned),
    /// Anything else from the hub.
    Down(Down),
}

/// A host's link to the hub, across the lines that come and go.
pub struct Link {
    replica: Replica,
    storage: Storage,
    position: watch::Sender<Position>,
    news: mpsc::Sender<News>,
    clock: Clock,
    /// Whether there is another address to try, should a relay lose the bus.
    has_other_doors: bool,
    /// What the hub is to call an agent until it names a robot.
    name: Option<Name>,
}

impl Link {
    /// A link that goes on from `copy`, if there is one, and the news for its host.
    pub fn new(copy: Option<LogCopy>) -> (Self, mpsc::Receiver<News>) {
        Self::with(match copy {
            Some(copy) => Storage::Copy(Box::new(copy)),
            None => Storage::Memory(MemoryLog::default()),
        })
    }

    fn with(mut storage: Storage) -> (Self, mpsc::Receiver<News>) {
        let (news, receiver) = mpsc::channel(16);
        let follower = storage.copy().map(|copy| copy.follower()).unwrap_or_default();
        let link = Self {
            replica: Replica::new(follower),
            storage,
            position: watch::Sender::default(),
            news,
            clock: Clock::start(),
            has_other_doors: false,
            name: None,
        };
        (link, receiver)
    }

    /// Has the link give this name on each line, before it asks for anything.
    pub fn named(self, name: Name) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Follows a hub in this process, on this thread, for as long as it runs.
    pub fn in_memory(end: HostEnd) -> mpsc::Receiver<News> {
        let (mut link, news) = Self::with(Storage::Nowhere);
        actix::spawn(async move {
            let error = link.follow(end, false).await;
            link.tell(News::Lost(error)).await;
        });
        news
    }

    /// Follows a hub over NATS, on this thread, for as long as the host and `member` last.
    pub fn on_bus(member: Member) -> mpsc::Receiver<News> {
        let (mut link, news) = Self::new(None);
        actix::spawn(async move {
            while !link.is_done()
                && let Some(end) = member.line(None).await
            {
                let error = link.follow(end, false).await;
                link.tell(News::Lost(error)).await;
            }
        });
        news
    }

    /// Whether the host has gone.
    pub fn is_done(&self) -> bool {
        self.news.is_closed()
    }

    /// Passes news on to the host.
    pub async fn tell(&self, news: News) {
        let parts = match news {
            News::Learned(learned) => learned.into_parts().into_iter().map(News::Learned).collect(),
            news => vec![news],
        };
        for part in parts {
            self.news.send(part).await.ok();
        }
    }

    /// Follows one line until it fails. One that `may_die` without closing is given up when quiet.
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
                    let received = self.replica.follow(&batch, self.now(), &mut self.storage);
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
                Ok(Some(down)) => self.tell(News::Down(down)).await,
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

    /// The hub that comes back may have another log, so the line counts as a new one.
    async fn lose_hub(&mut self, missing: Missing, is_at_relay: bool, end: &HostEnd) {
        self.begin(end);
        if self.replica.follower().has_log() {
            if is_at_relay {
                tracing::warn!("{}; going on with what is known", LinkError::Away(missing));
            }
            self.tell(News::HubAway(end.tx.clone())).await;
        }
    }

    /// Whether a relay that lacks this is not worth staying at even for teammates' team updates.
    fn is_useless(&self, missing: Missing) -> bool {
        !self.replica.follower().has_log() || missing == Missing::Bus && self.has_other_doors
    }

    async fn act(&mut self, received: Received<LinkError>, end: &HostEnd) -> Result<(), LinkError> {
        let Received { learned, send, connects, ahead, failed } = received;
        if let Some(learned) = learned {
            self.tell(News::Learned(learned)).await;
        }
        send.into_iter().for_each(|message| drop(end.tx.try_send(message)));
        if connects {
            // A relay may have had no hub to pass the first one to.
            self.say_hello(end);
            self.tell(News::Connected(end.tx.clone())).await;
        }
        if let Some(offer) = ahead {
            tracing::warn!(
                "the hub lacks {} of this log; going on with what is known until the hub's owner \
                 chooses with `tutela recover`",
                offer.counts
            );
            self.say_hello(end);
            self.tell(News::Ahead(end.tx.clone())).await;
        }
        let kept = self.replica.follower().kept();
        self.position.send_replace(Position { kept, is_ahead: self.replica.is_ahead() });
        failed.map_or(Ok(()), Err)?;
        let held_back = self.replica.follower().held_back();
        self.storage.copy().map_or(Ok(()), |copy| copy.hold_back(held_back))
    }

    fn now(&self) -> Moment {
        self.clock.now()
    }
}
