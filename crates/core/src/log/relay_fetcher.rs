//! Fetching the log for the many hosts behind one relay.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::fetch_cache::FetchCache;
use super::{Batch, EntryId};
use crate::Moment;
use crate::routing::ConnectionId;

/// How long a request is waited for, at least and at most. In between, it is twice the last wait.
const LEAST_PATIENCE_MS: u64 = 1000;
const MOST_PATIENCE_MS: u64 = 8000;
/// The hub hangs up on a line that is silent for long, and a new host does nothing but fetch.
const KEEP_ALIVE_MS: u64 = 10_000;

/// Something for a relay to do.
#[derive(Debug, PartialEq)]
pub enum FetchStep {
    /// Fetch from the hub, on this line.
    Ask(ConnectionId, Option<EntryId>),
    /// Send this to the line's host.
    Answer(ConnectionId, Arc<Batch>),
}

struct Request {
    line: ConnectionId,
    sent: Moment,
}

/// Answers hosts' fetches from what has already crossed the bus, and asks the hub for the rest.
///
/// One request is under way at a time. So however many hosts are behind, a pause queues on the bus
/// behind one stretch at most. A `Fetcher` serves one run of one hub.
#[derive(Default)]
pub struct Fetcher {
    cache: FetchCache,
    /// The hub's newest batch. An answer has its head and pauses, and never an older one's.
    newest: Option<Arc<Batch>>,
    /// The lines that the hub has spoken on, and so has checked the tokens of. Each has the time
    /// since which its fetches may all have been kept from the hub.
    admitted: BTreeMap<ConnectionId, Moment>,
    /// What each line has asked for, in the order of their turns.
    waiting: IndexMap<ConnectionId, Option<EntryId>, RandomState>,
    request: Option<Request>,
    last_wait_ms: u64,
}

impl Fetcher {
    /// Takes a host's fetch.
    pub fn fetch(
        &mut self,
        line: ConnectionId,
        mark: Option<EntryId>,
        now: Moment,
    ) -> Vec<FetchStep> {
        let step = self.shortcut(line, mark);
        if step.is_some() {
            self.waiting.shift_remove(&line);
        } else {
            self.waiting.insert(line, mark);
        }
        step.into_iter().chain(self.ask(now)).chain(self.keep_alive(line, now)).collect()
    }

    /// Takes a batch that the hub has sent to `lines`. The relay passes it on to those itself.
    pub fn hear(
        &mut self,
        lines: &[ConnectionId],
        batch: &Arc<Batch>,
        now: Moment,
    ) -> Vec<FetchStep> {
        for &line in lines {
            self.admitted.entry(line).or_insert(now);
        }
        self.cache.add(batch);
        if self.newest.as_ref().is_none_or(|newest| newest.head.revision <= batch.head.revision) {
            self.newest = Some(batch.clone());
        }
        let asked = batch.unknown.or(batch.after);
        let mut steps = Vec::new();
        for (line, mark) in std::mem::take(&mut self.waiting) {
            if mark == asked && lines.contains(&line) {
                continue;
            }
            match self.shortcut(line, mark) {
                Some(step) => steps.push(step),
                // Hosts that come from one other log are all told the same.
                None if mark == asked && self.admitted.contains_key(&line) => {
                    steps.push(FetchStep::Answer(line, batch.clone()));
                }
                None => drop(self.waiting.insert(line, mark)),
            }
        }
        if let Some(request) = self.request.take_if(|sent| !self.waiting.contains_key(&sent.line)) {
            self.last_wait_ms = now.since(request.sent);
        }
        steps.extend(self.ask(now));
        steps
    }

    /// Gives up a request that has had no answer, and lets the next line have its turn.
    pub fn tick(&mut self, now: Moment) -> Option<FetchStep> {
        let patience_ms = (2 * self.last_wait_ms).clamp(LEAST_PATIENCE_MS, MOST_PATIENCE_MS);
        if let Some(request) = self.request.take_if(|request| now.since(request.sent) > patience_ms)
        {
            self.last_wait_ms = patience_ms;
            if let Some(mark) = self.waiting.shift_remove(&request.line) {
                self.waiting.insert(request.line, mark);
            }
        }
        self.ask(now)
    }

    /// Forgets a line that has ended.
    pub fn close(&mut self, line: ConnectionId) {
        self.admitted.remove(&line);
        self.waiting.shift_remove(&line);
        self.request.take_if(|request| request.line == line);
    }

    /// What to do about a fetch that needs no turn, since no entries have to cross the bus for it.
    fn shortcut(&self, line: ConnectionId, mark: Option<EntryId>) -> Option<FetchStep> {
        let newest = self.newest.as_deref()?;
        if mark == Some(newest.head) {
            return Some(FetchStep::Ask(line, mark));
        }
        let entries =
            self.cache.after(mark).filter(|_| self.admitted.contains_key(&line))?.to_vec();
        let batch = Batch { after: mark, entries, unknown: None, ..newest.clone() };
        Some(FetchStep::Answer(line, Arc::new(batch)))
    }

    /// Fetches from the head now and then, which brings no entries and shows that the host lives.
    fn keep_alive(&mut self, line: ConnectionId, now: Moment) -> Option<FetchStep> {
        let head = self.newest.as_ref()?.head;
        let since =
            self.admitted.get_mut(&line).filter(|since| now.since(**since) > KEEP_ALIVE_MS)?;
        *since = now;
        Some(FetchStep::Ask(line, Some(head)))
    }

    /// A line whose stretch is kept waits only to be admitted, which the next heartbeat does.
    fn ask(&mut self, now: Moment) -> Option<FetchStep> {
        if self.request.is_some() {
            return None;
        }
        let mut waiting = self.waiting.iter();
        let (&line, &mark) = waiting.find(|(_, mark)| self.cache.after(**mark).is_none())?;
        self.request = Some(Request { line, sent: now });
        Some(FetchStep::Ask(line, mark))
    }
}
