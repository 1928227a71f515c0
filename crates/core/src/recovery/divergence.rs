//! A host's search, back from its newest entry, for the last one that the hub knows.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::messages::{STRETCH, task_hash};
use super::{EntryCounts, FromHost, LogStore, Offer};
use crate::log::{Change, Entry, Scope};
use crate::{EntryId, Revision};

#[derive(Debug)]
pub(super) struct DivergenceSearch {
    /// The entries that are known so far to be missing.
    offer: Offer,
    /// Whom those entries pause or resume, each with the pause that they end on, if they do.
    paused: BTreeMap<Scope, Option<Revision>>,
    /// The entries that the hub is being asked about.
    stretch: Vec<Arc<Entry>>,
}

impl DivergenceSearch {
    pub fn new<S: LogStore>(head: EntryId, store: &mut S) -> Result<Self, S::Error> {
        Ok(Self {
            offer: Offer { first: head, head, counts: EntryCounts::default(), task: None },
            paused: BTreeMap::new(),
            stretch: stretch_before(head.revision.next(), store)?,
        })
    }

    pub fn probe(&self) -> FromHost {
        FromHost::Probe(self.stretch.iter().map(|entry| entry.mark).collect())
    }

    /// Whether the probe that ended with `last` is the present one.
    pub fn awaits(&self, last: EntryId) -> bool {
        self.stretch.last().is_some_and(|entry| entry.mark == last)
    }

    /// Takes the newest entry of the probe that the hub knows. Returns the offer once it is whole.
    pub fn advance<S: LogStore>(
        &mut self,
        newest: Option<Revision>,
        store: &mut S,
    ) -> Result<Option<Offer>, S::Error> {
        let stretch = std::mem::take(&mut self.stretch);
        for entry in stretch.iter().rev().take_while(|entry| Some(entry.mark.revision) > newest) {
            self.offer.first = entry.mark;
            self.offer.counts.add(entry);
            match &entry.change {
                Change::Task(source) => drop(self.offer.task.get_or_insert(task_hash(source))),
                Change::Pause { robot, paused } => {
                    self.paused
                        .entry(robot.clone())
                        .or_insert(paused.then_some(entry.mark.revision));
                }
                _ => {}
            }
        }
        if newest.is_some() || self.offer.first.revision == Revision(0) {
            return Ok(Some(self.offer));
        }
        self.stretch = stretch_before(self.offer.first.revision, store)?;
        Ok(None)
    }

    /// Whom the missing entries leave paused, each with the entry that does.
    pub fn pauses(&self) -> impl Iterator<Item = (Scope, Revision)> {
        self.paused.iter().filter_map(|(scope, since)| Some((scope.clone(), (*since)?)))
    }
}

/// The text of the last task that was set before the entry at `end`.
pub(super) fn task_before<S: LogStore>(
    mut end: Revision,
    store: &mut S,
) -> Result<Option<String>, S::Error> {
    while end > Revision(0) {
        for entry in stretch_before(end, store)?.iter().rev() {
            if let Change::Task(source) = &entry.change {
                return Ok(Some(source.clone()));
            }
        }
        end = Revision(end.0.saturating_sub(STRETCH as u64));
    }
    Ok(None)
}

fn stretch_before<S: LogStore>(end: Revision, store: &mut S) -> Result<Vec<Arc<Entry>>, S::Error> {
    let from = end.0.saturating_sub(STRETCH as u64);
    store.read(Revision(from), (end.0 - from) as usize)
}
