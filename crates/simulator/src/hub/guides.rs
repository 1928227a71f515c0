//! Guides on their way through the hub. Each waits for a reading of its host's clock.

use std::collections::BTreeMap;

use tutela_core::Moment;
use tutela_core::gateway::{Found, Gateway};
use tutela_core::wire::{Drive, HostTime, Query};

use crate::request::Guide;
use crate::task::ACTIONS;

/// Longer than a guide may hold, which is for the host to enforce.
const ASKED_MS: u64 = 2000;

/// By the number of the query, each with when the hub was given it.
#[derive(Default)]
pub struct Guides(BTreeMap<u64, (Guide, Moment)>);

impl Guides {
    pub fn give(&mut self, guide: Guide, gateway: &mut Gateway, now: Moment) {
        self.0.insert(gateway.query(Query::Robot(guide.robot.clone()), now), (guide, now));
    }

    /// Takes the result of a query, and sends the guide that waited for it.
    pub fn send(&mut self, query: u64, found: Found, gateway: &mut Gateway, now: Moment) {
        let Some((guide, given)) = self.0.remove(&query) else { return };
        let Some(reading) = found.progress.and_then(|progress| progress.showing.now) else {
            return;
        };
        let drive = Drive {
            action: ACTIONS[guide.action].into(),
            given: HostTime { ms: reading.ms - (now.0 - given.0), ..reading },
            for_ms: ASKED_MS,
            then_wait_ms: 0,
            is_renewal: guide.is_renewal,
            showing: guide.showing,
        };
        gateway.query(Query::Drive(guide.robot, drive), now);
    }
}
