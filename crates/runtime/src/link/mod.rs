//! A host's link to the hub: it follows the log, stores it, and passes the news on.

mod access;
mod copy;
mod error;
mod pin;
mod socket;

use std::time::{Duration, Instant};

pub use access::{Access, crypto};
pub use copy::LogCopy;
pub use error::LinkError;
pub use socket::Identity;
use tokio::sync::mpsc;
use tutela_core::Mark;
use tutela_core::log::{Batch, Follower, Learned};
use tutela_core::wire::{Down, Up};

use crate::bus::HostEnd;

/// How long a hub may say nothing before its line counts as dead: a dozen heartbeats.
const PATIENCE: Duration = Duration::from_secs(3);
const MOST_PATIENCE: Duration = Duration::from_secs(100);
/// How long a fetch gets to be answered before it is made again.
const FETCH_AGAIN: Duration = Duration::from_secs(1);

/// What a link tells its host.
pub enum News {
    /// A line is open, and the hub's pauses are known.
    Connected(mpsc::Sender<Up>),
    /// The line has closed, or none could be opened.
    Lost(LinkError),
    /// What is new in the log. It is already stored.
    Learned(Learned),
    /// Anything else from the hub.
    Down(Down),
}

/// A host's link to the hub, across the lines that come and go.
pub struct Link {
    follower: Follower,
    copy: Option<LogCopy>,
    news: mpsc::Sender<News>,
    has_log: bool,
    /// Doubles when a line times out, in case it was only slow and the batch large.
    patience: Duration,
    fetched: Option<(Option<Mark>, Instant)>,
}

impl Link {
    /// A link that goes on from `copy`, if there is one, and the news for its host.
    pub fn new(copy: Option<LogCopy>) -> (Self, mpsc::Receiver<News>) {
        let (news, receiver) = mpsc::channel(16);
        let follower = copy.as_ref().map(LogCopy::follower).unwrap_or_default();
        let has_log = follower.mark().is_some();
        (Self { follower, copy, news, has_log, patience: PATIENCE, fetched: None }, receiver)
    }

    /// Follows a hub in this process, on this thread, for as long as it runs.
    pub fn in_memory(end: HostEnd) -> mpsc::Receiver<News> {
        let (mut link, news) = Self::new(None);
        actix::spawn(async move {
            let error = link.follow(end, false).await;
            link.tell(News::Lost(error)).await;
        });
        news
    }

    /// Whether the host has gone.
    pub fn is_done(&self) -> bool {
        self.news.is_closed()
    }

    /// Passes news on to the host.
    pub async fn tell(&self, news: News) {
        self.news.send(news).await.ok();
    }

    /// Follows one line until it fails. One that `may_die` without closing is given up when quiet.
    pub async fn follow(&mut self, mut end: HostEnd, may_die: bool) -> LinkError {
        let mut is_announced = false;
        self.fetched = None;
        self.fetch(&end);
        while !self.is_done() {
            let down = match may_die {
                true => tokio::time::timeout(self.patience, end.rx.recv()).await,
                false => Ok(end.rx.recv().await),
            };
            match down {
                Ok(Some(Down::Log(batch))) => {
                    if let Err(error) = self.take(&batch, &end).await {
                        return error;
                    }
                    if self.has_log && !std::mem::replace(&mut is_announced, true) {
                        self.tell(News::Connected(end.tx.clone())).await;
                    }
                }
                Ok(Some(down)) => self.tell(News::Down(down)).await,
                Ok(None) => break,
                Err(_) => {
                    self.patience = MOST_PATIENCE.min(self.patience * 2);
                    return LinkError::Quiet;
                }
            }
        }
        LinkError::Closed
    }

    async fn take(&mut self, batch: &Batch, end: &HostEnd) -> Result<(), LinkError> {
        let followed = self.follower.follow(batch);
        if let Some(learned) = followed.learned {
            if let Some(copy) = &mut self.copy
                && let Err(error) = copy.store(&learned)
            {
                // An entry must be stored before it is used, but a pause waits for no disk.
                let mut pauses = copy.pauses().clone();
                pauses.adopt(&learned.pauses, batch.head.revision);
                self.follower = Follower::new(copy.mark(), pauses.clone());
                self.tell(News::Learned(Learned { anew: false, entries: Vec::new(), pauses }))
                    .await;
                return Err(error);
            }
            self.has_log |= learned.anew;
            self.tell(News::Learned(learned)).await;
        }
        if followed.fetch {
            self.fetch(end);
        }
        if self.follower.mark() == Some(batch.head) {
            self.patience = PATIENCE;
        }
        Ok(())
    }

    /// Asks for the log from the mark on. Heartbeats pile up behind a slow batch, and each would
    /// ask for the next one again.
    fn fetch(&mut self, end: &HostEnd) {
        let mark = self.follower.mark();
        if self.fetched.is_none_or(|(asked, at)| asked != mark || at.elapsed() > FETCH_AGAIN) {
            self.fetched = Some((mark, Instant::now()));
            end.tx.try_send(Up::Fetch(mark)).ok();
        }
    }
}
