//! The order in which a host takes its link's events.

use std::collections::VecDeque;

use tokio::sync::mpsc;
use tutela_core::log::Parts;

use crate::link::LinkEvent;

/// With this many events deferred, the link has to wait.
const MOST_DEFERRED: usize = 1024;

/// A link's events, with a large write in parts. A pause that comes meanwhile holds from the next
/// part on, and all that is not of the log follows the last.
pub(super) struct Feed {
    events: mpsc::Receiver<LinkEvent>,
    parts: Option<Parts>,
    deferred: VecDeque<LinkEvent>,
}

impl Feed {
    pub fn new(events: mpsc::Receiver<LinkEvent>) -> Self {
        Self { events, parts: None, deferred: VecDeque::new() }
    }

    /// The next event, or nothing once the link has gone.
    pub async fn next(&mut self) -> Option<LinkEvent> {
        let mut parts = match self.parts.take() {
            Some(parts) => {
                // Otherwise tokio looks for robots' requests only after many parts.
                tokio::task::yield_now().await;
                parts
            }
            None => match self.next_whole().await? {
                LinkEvent::Learned(learned) if learned.is_large() => Parts::new(learned),
                event => return Some(event),
            },
        };
        self.read_ahead(&mut parts);
        let Some(part) = parts.next_part() else { return Some(LinkEvent::Learned(parts.finish())) };
        self.parts = Some(parts);
        Some(LinkEvent::Learned(part))
    }

    async fn next_whole(&mut self) -> Option<LinkEvent> {
        match self.deferred.pop_front() {
            None => self.events.recv().await,
            event => event,
        }
    }

    fn read_ahead(&mut self, parts: &mut Parts) {
        // What follows another log does not go on from these parts.
        while !matches!(self.deferred.back(), Some(LinkEvent::Learned(_)))
            && self.deferred.len() < MOST_DEFERRED
            && let Ok(event) = self.events.try_recv()
        {
            match event {
                LinkEvent::Learned(learned) if !learned.anew => parts.add(learned),
                event => self.deferred.push_back(event),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use tutela_core::log::{Change, Entry, Learned, Pauses};
    use tutela_core::{EntryId, Revision};
    use uuid::Uuid;

    use super::*;

    fn news(revisions: std::ops::Range<u64>, is_paused: bool) -> Learned {
        let entry = |revision| Entry {
            mark: EntryId { revision: Revision(revision), stamp: 0 },
            teacher: "t".into(),
            at: Default::default(),
            change: Change::Undo(vec![Uuid::nil()]),
        };
        let pauses = Pauses { fleet: is_paused.then(Default::default), ..Pauses::default() };
        Learned { anew: false, entries: revisions.map(entry).map(Arc::new).collect(), pauses }
    }

    /// What a host gets after the first part of a large write, if `later` comes just then. `None`
    /// is an event that is not of the log.
    async fn after_first_part(later: Vec<LinkEvent>) -> Vec<Option<Learned>> {
        let (link, events) = mpsc::channel(16);
        let mut feed = Feed::new(events);
        link.try_send(LinkEvent::Learned(news(0..5000, false))).unwrap();
        feed.next().await.unwrap();
        later.into_iter().for_each(move |event| link.try_send(event).unwrap());
        let mut taken = Vec::new();
        while let Some(event) = feed.next().await {
            taken.push(if let LinkEvent::Learned(learned) = event { Some(learned) } else { None });
        }
        taken
    }

    #[actix::test]
    async fn a_pause_overtakes_the_rest_of_a_large_write_and_no_entry_does() {
        let pause = LinkEvent::Learned(news(5000..5001, true));
        let taken = after_first_part(vec![LinkEvent::Fetching, pause]).await;
        let [parts @ .., Some(last), None] = &taken[..] else { panic!("{taken:?}") };
        assert_eq!(*last, news(0..0, true));
        let parts = Vec::from_iter(parts.iter().map(|part| part.as_ref().unwrap()));
        assert!(parts.iter().all(|part| part.pauses.fleet() && part.pauses.is_outdated()));
        let entries = Vec::from_iter(parts.iter().flat_map(|part| part.entries.clone()));
        assert_eq!(entries, news(256..5001, true).entries);
    }

    #[actix::test]
    async fn another_log_and_what_follows_it_come_after_the_last_part() {
        let later = [Learned { anew: true, ..news(0..2, false) }, news(2..3, true)];
        let taken = after_first_part(later.clone().map(LinkEvent::Learned).into()).await;
        assert!(taken.ends_with(&later.map(Some)));
        assert_eq!(taken[taken.len() - 3], Some(news(0..0, false)));
    }
}
