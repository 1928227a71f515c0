//! Sharing a bounded table among tokens, so that none can fill it for the rest.

use std::collections::BTreeMap;

use crate::limits::MAX_ROBOTS_OF_TOKEN;
use crate::routing::Peer;

/// The most rows of one robot token: its robots, and as many again that have gone silent.
pub const TOKEN_SHARE: usize = 2 * MAX_ROBOTS_OF_TOKEN;
/// The rows that every token gets, even in a table that is full.
const RESERVED: usize = 64;

/// Counts whose rows a table holds.
pub struct Shares {
    capacity: usize,
    total: usize,
    held: BTreeMap<Peer, usize>,
}

impl Shares {
    /// The shares of an empty table with room for `capacity` rows.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, total: 0, held: BTreeMap::new() }
    }

    /// Whether `peer` may have one more row.
    pub fn has_room(&self, peer: &Peer) -> bool {
        let held = self.held.get(peer).copied().unwrap_or(0);
        let is_within_share = held < TOKEN_SHARE || !matches!(peer, Peer::Robot(_));
        held < RESERVED || is_within_share && self.total < self.capacity
    }

    /// Counts a new row.
    pub fn add(&mut self, peer: &Peer) {
        self.total += 1;
        *self.held.entry(peer.clone()).or_default() += 1;
    }

    /// Frees a row.
    pub fn remove(&mut self, peer: &Peer) {
        let Some(held) = self.held.get_mut(peer) else { return };
        self.total -= 1;
        *held -= 1;
        if *held == 0 {
            self.held.remove(peer);
        }
    }

    /// Who holds any rows.
    pub fn holders(&self) -> impl Iterator<Item = &Peer> {
        self.held.keys()
    }
}
