//! Agents that were turned away for their tokens. Their robots may be driving, and hear no pause.

use std::collections::BTreeMap;
use std::net::IpAddr;

use tutela_core::Moment;

/// An agent tries each of its addresses in turn, and one that does not answer takes five seconds.
const REMEMBERED_MS: u64 = 30_000;
const MOST_ADDRESSES: usize = 32;

/// When an agent was last refused from each address. Anybody can be refused, so nothing that the
/// caller has written is kept.
#[derive(Default)]
pub struct RefusedAgents(BTreeMap<IpAddr, Moment>);

impl RefusedAgents {
    pub fn note(&mut self, address: IpAddr, now: Moment) {
        self.0.retain(|_, at| now.since(*at) <= REMEMBERED_MS);
        if self.0.len() < MOST_ADDRESSES || self.0.contains_key(&address) {
            self.0.insert(address, now);
        }
    }

    pub fn recent(&self, now: Moment) -> Vec<String> {
        let recent = self.0.iter().filter(|(_, at)| now.since(**at) <= REMEMBERED_MS);
        recent.map(|(address, _)| address.to_canonical().to_string()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_does_not_push_out_an_agent_that_keeps_trying_and_is_soon_forgotten() {
        let mut refused = RefusedAgents::default();
        (0..=255).for_each(|last| refused.note([10, 0, 0, last].into(), Moment(0)));
        assert_eq!(refused.recent(Moment(0)).len(), MOST_ADDRESSES);
        refused.note([10, 0, 0, 0].into(), Moment(0) + REMEMBERED_MS);
        assert_eq!(refused.recent(Moment(1) + REMEMBERED_MS), ["10.0.0.0"]);
    }
}
