//! The hosts that hold entries which the hub lacks. The hub keeps a few numbers for each line, and
//! takes no entry until the owner has chosen.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Counts, Offer};
use crate::gateway::{ConnectionId, Peer};
use crate::wire::Report;
use crate::{Name, Revision};

const MOST_GAPS: usize = 32;
/// So that no robot's token can crowd out the others.
const MOST_GAPS_OF_TOKEN: usize = 2;
const MOST_NAMED: usize = 8;

/// Entries that the hub lacks and an agent holds. All but `agent` is that agent's own word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Gap {
    /// Names these entries at this agent, for the owner's choice.
    pub id: String,
    /// The token of the agent that they would be fetched from.
    #[schema(value_type = String)]
    pub agent: Name,
    /// How many agents hold exactly these entries, that one included.
    pub agents: u64,
    /// A few of their robots.
    #[schema(value_type = Vec<String>)]
    pub robots: Vec<Name>,
    /// The revision of the first entry, in the agent's log.
    pub from: Revision,
    /// What the entries hold.
    #[serde(flatten)]
    pub counts: Counts,
}

struct Holder {
    peer: Peer,
    offer: Offer,
    robots: Vec<Name>,
}

impl Holder {
    /// It changes with the offer, so the owner chooses about exactly what was shown.
    fn id(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (&self.peer, key(&self.offer)).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    fn gap(&self) -> Gap {
        Gap {
            id: self.id(),
            agent: match &self.peer {
                Peer::Robot(token) => token.clone(),
                _ => "owner".into(),
            },
            agents: 0,
            robots: Vec::new(),
            from: self.offer.first.revision,
            counts: self.offer.counts,
        }
    }
}

fn key(offer: &Offer) -> (Revision, i64, i64, Counts) {
    (offer.first.revision, offer.first.stamp, offer.head.stamp, offer.counts)
}

#[derive(Default)]
pub(crate) struct Offers(BTreeMap<ConnectionId, Holder>);

impl Offers {
    pub fn set(&mut self, line: ConnectionId, peer: Peer, offer: Offer) {
        let span = offer.head.revision.0.checked_sub(offer.first.revision.0);
        if span.is_some() && span == offer.counts.entries.checked_sub(1) {
            self.0.entry(line).or_insert(Holder { peer, offer, robots: Vec::new() }).offer = offer;
        }
    }

    pub fn get(&self, line: ConnectionId) -> Option<&Offer> {
        self.0.get(&line).map(|holder| &holder.offer)
    }

    pub fn remove(&mut self, line: ConnectionId) {
        self.0.remove(&line);
    }

    pub fn retain(&mut self, keep: impl Fn(&Offer) -> bool) {
        self.0.retain(|_, holder| keep(&holder.offer));
    }

    /// Takes robots' names from a report, whatever task it is in.
    pub fn note_robots(&mut self, line: ConnectionId, report: &Report) {
        let Some(Holder { peer, robots, .. }) = self.0.get_mut(&line) else { return };
        let names = report.robots.iter().map(|robot| &robot.name);
        *robots = names.filter(|name| peer.speaks_for(name)).take(MOST_NAMED).cloned().collect();
    }

    pub fn find(&self, id: &str) -> Option<(ConnectionId, Offer)> {
        let found = self.0.iter().rfind(|(_, holder)| holder.id() == id);
        found.map(|(line, holder)| (*line, holder.offer))
    }

    /// The largest first, since settling one settles every part of it.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = HashMap::new();
        for holder in self.0.values() {
            let gap = gaps.entry(key(&holder.offer)).or_insert_with(|| holder.gap());
            gap.agents += 1;
            let room = MOST_NAMED - gap.robots.len();
            gap.robots.extend(holder.robots.iter().take(room).cloned());
        }
        let mut gaps: Vec<_> = gaps.into_values().collect();
        gaps.sort_by(|a, b| b.counts.entries.cmp(&a.counts.entries).then(a.id.cmp(&b.id)));
        let mut shown = HashMap::<Name, usize>::new();
        gaps.retain(|gap| {
            let count = shown.entry(gap.agent.clone()).or_default();
            *count += 1;
            *count <= MOST_GAPS_OF_TOKEN
        });
        gaps.truncate(MOST_GAPS);
        gaps
    }
}
