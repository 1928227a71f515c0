//! A relay fetches the log once for all its hosts.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use tutela_core::gateway::Output;
use tutela_core::log::{Batch, FetchStep, Fetcher, Follower, Pauses};
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::wire::{Down, HEARTBEAT_MS, Up};
use tutela_core::{EntryId, Revision};

use crate::bench::{Bench, LEFT};

const LESSONS: usize = 1500;

/// A hub with a long log, and a relay's hosts.
struct Relay {
    bench: Bench,
    fetcher: Fetcher,
    hosts: BTreeMap<ConnectionId, Follower>,
    steps: VecDeque<FetchStep>,
    entries_on_bus: usize,
    most_stretches_on_bus: usize,
}

impl Relay {
    fn new() -> Self {
        let mut bench = Bench::new();
        for front in 0..LESSONS {
            bench.teach(bench.lesson(front as f64, LEFT));
        }
        Self {
            bench,
            fetcher: Fetcher::default(),
            hosts: BTreeMap::new(),
            steps: VecDeque::new(),
            entries_on_bus: 0,
            most_stretches_on_bus: 0,
        }
    }

    fn join(&mut self, mark: Option<EntryId>) -> ConnectionId {
        let now = self.bench.now;
        let line = self.bench.gateway.open(Peer::Owner, now);
        let mut follower = Follower::new(mark, Pauses::default());
        self.steps.extend(self.fetcher.fetch(line, follower.open(now), now));
        self.hosts.insert(line, follower);
        line
    }

    fn deliver(&mut self, line: ConnectionId, batch: &Batch) {
        let now = self.bench.now;
        let follower = self.hosts.get_mut(&line).unwrap();
        if follower.follow(batch, now, |_| Ok::<_, ()>(())).fetch {
            self.steps.extend(self.fetcher.fetch(line, follower.mark(), now));
        }
    }

    /// Lets a heartbeat pass, and carries messages until none is left.
    fn beat(&mut self) {
        self.bench.pass(HEARTBEAT_MS);
        let now = self.bench.now;
        self.steps.extend(self.fetcher.tick(now));
        loop {
            while let Some(step) = self.steps.pop_front() {
                match step {
                    FetchStep::Ask(line, mark) => {
                        self.bench.gateway.receive(line, Up::Fetch(mark), now);
                    }
                    FetchStep::Answer(line, batch) => self.deliver(line, &batch),
                }
            }
            let batches = self.take_batches();
            if batches.is_empty() {
                return;
            }
            let stretches = batches.iter().filter(|(_, batch)| !batch.entries.is_empty());
            self.most_stretches_on_bus = self.most_stretches_on_bus.max(stretches.count());
            for (line, batch) in batches {
                self.entries_on_bus += batch.entries.len();
                self.steps.extend(self.fetcher.hear(&[line], &batch, now));
                self.deliver(line, &batch);
            }
        }
    }

    fn take_batches(&mut self) -> Vec<(ConnectionId, Arc<Batch>)> {
        let outputs = self.bench.gateway.take_outputs().into_iter();
        let batches = outputs.filter_map(|output| match output {
            Output::Send(line, Down::Log(batch)) => Some((line, batch)),
            _ => None,
        });
        batches.collect()
    }

    fn all_have_the_log(&self) -> bool {
        let head = self.bench.gateway.log().head();
        self.hosts.values().all(|host| host.mark() == Some(head))
    }
}

#[test]
fn the_log_crosses_the_bus_once_for_hosts_that_come_together_or_later() {
    let mut relay = Relay::new();
    for _ in 0..3 {
        (0..20).for_each(|_| _ = relay.join(None));
        relay.beat();
        assert!(relay.all_have_the_log());
    }
    relay.join(Some(EntryId { revision: Revision(700), stamp: 7 }));
    relay.beat();
    assert!(relay.all_have_the_log());
    assert_eq!((relay.entries_on_bus, relay.most_stretches_on_bus), (LESSONS + 1, 1));
}

#[test]
fn hosts_at_different_places_have_one_stretch_on_the_bus_at_a_time() {
    let mut relay = Relay::new();
    for place in 0..60 {
        relay.join(Some(EntryId { revision: Revision(place * 25), stamp: 7 }));
    }
    relay.beat();
    assert!(relay.all_have_the_log());
    assert_eq!(relay.most_stretches_on_bus, 1);
    assert!(relay.entries_on_bus < 2 * LESSONS, "{}", relay.entries_on_bus);
}

#[test]
fn a_lost_request_is_made_again() {
    let mut relay = Relay::new();
    (0..3).for_each(|_| _ = relay.join(None));
    relay.steps.clear();
    relay.beat();
    assert_eq!(relay.entries_on_bus, 0);
    (0..5).for_each(|_| relay.beat());
    assert!(relay.all_have_the_log());
}

#[test]
fn a_kept_stretch_goes_only_to_a_line_that_the_hub_took_and_with_the_newest_pauses() {
    let mut relay = Relay::new();
    relay.join(None);
    relay.beat();
    let line = relay.join(None);
    assert!(relay.steps.is_empty());

    relay.bench.gateway.pause(None, "t").unwrap();
    let (_, heartbeat) = relay.take_batches().pop().unwrap();
    let steps = relay.fetcher.hear(&[line], &heartbeat, relay.bench.now);
    let [FetchStep::Answer(to, batch)] = steps.as_slice() else { panic!("{steps:?}") };
    assert!(*to == line && !batch.entries.is_empty() && batch.pauses.fleet());
}

#[test]
fn the_hub_keeps_hearing_of_a_host_that_is_served_from_what_is_kept() {
    let mut relay = Relay::new();
    let line = relay.join(None);
    relay.beat();
    let steps = relay.fetcher.fetch(line, None, relay.bench.now + 15_000);
    assert!(steps.contains(&FetchStep::Ask(line, Some(relay.bench.gateway.log().head()))));
}
