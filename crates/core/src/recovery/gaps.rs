//! The hosts that hold entries which the hub lacks. The hub keeps a few numbers for each line, and
//! takes no entry until the owner has chosen.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{EntryCounts, LogIndex, Offer};
use crate::log::KnownLoss;
use crate::routing::{ConnectionId, Peer};
use crate::wire::Report;
use crate::{EntryId, Name, Revision};

const MOST_GAPS: usize = 32;
/// So that no robot's token can crowd out the others.
const MOST_GAPS_OF_TOKEN: usize = 2;
const MOST_NAMED: usize = 8;

/// Whether missing entries can be fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = MissingSource)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The agent holds them, and is connected.
    Connected,
    /// The agent holds them, and has gone away.
    Away,
    /// The agent was told that they take something back, and never got them. All counts are zero.
    Announced,
}

/// Entries that the hub lacks and an agent knows of. All but `agent` is that agent's own word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Gap {
    /// Names these entries at this agent, for the owner's choice.
    pub id: String,
    /// The token of the agent that reported them, and that they would be fetched from.
    #[schema(value_type = String)]
    pub agent: Name,
    /// How many agents hold exactly these entries, that one included.
    pub agents: u64,
    /// A few of their robots.
    #[schema(value_type = Vec<String>)]
    pub robots: Vec<Name>,
    /// The revision of the first entry, in the agent's log.
    pub from: Revision,
    /// Whether they can be fetched, and so taken back.
    pub source: Source,
    /// Whether the robots that lack them wait until the owner has chosen.
    pub stops_robots: bool,
    /// What the entries hold.
    #[serde(flatten)]
    pub counts: EntryCounts,
}

impl Gap {
    /// What is missing and who says so, in the owner's words.
    pub fn describe(&self) -> String {
        let Self { agent, counts, .. } = self;
        let others = match self.agents {
            0 | 1 => String::new(),
            agents => format!(" and {} more", agents - 1),
        };
        let who = format!("the agent `{agent}`{others}");
        match self.source {
            Source::Connected => format!("{counts}, held by {who}"),
            Source::Away => format!("{counts}, held by {who}, now away"),
            Source::Announced => format!("an undo or a replacement that only {who} heard of"),
        }
    }
}

struct Holder {
    peer: Peer,
    offer: Offer,
    robots: Vec<Name>,
    source: Source,
}

impl Holder {
    fn stops_robots(&self) -> bool {
        self.source == Source::Announced || self.offer.counts.restrains_robots()
    }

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
            source: self.source,
            stops_robots: self.stops_robots(),
            counts: self.offer.counts,
        }
    }
}

fn key(offer: &Offer) -> (Revision, i64, i64, EntryCounts) {
    (offer.first.revision, offer.first.stamp, offer.head.stamp, offer.counts)
}

#[derive(Default)]
pub(crate) struct Gaps {
    connected: BTreeMap<ConnectionId, Holder>,
    /// Gaps that stop robots, and that no connection can send. An agent's going mends no log.
    remembered: Vec<Holder>,
    loss: KnownLoss,
}

impl Gaps {
    pub fn set(&mut self, line: ConnectionId, peer: Peer, offer: Offer) {
        let span = offer.head.revision.0.checked_sub(offer.first.revision.0);
        let is_sound = span.is_some() && span == offer.counts.entries.checked_sub(1);
        if !is_sound || self.get(line) == Some(&offer) {
            return;
        }
        self.remembered.retain(|holder| holder.peer != peer || holder.offer.head != offer.head);
        let holder = Holder { peer, offer, robots: Vec::new(), source: Source::Connected };
        self.connected.entry(line).or_insert(holder).offer = offer;
        self.update_loss();
    }

    /// Takes a host's word that the log of `head` takes back something which this one holds.
    pub fn announce(&mut self, peer: Peer, head: EntryId) {
        let offer = Offer { first: head, head, counts: EntryCounts::default(), task: None };
        if self.remember(Holder { peer, offer, robots: Vec::new(), source: Source::Announced }) {
            self.update_loss();
        }
    }

    pub fn get(&self, line: ConnectionId) -> Option<&Offer> {
        self.connected.get(&line).map(|holder| &holder.offer)
    }

    pub fn close(&mut self, line: ConnectionId) {
        if let Some(holder) = self.connected.remove(&line) {
            self.remember(Holder { source: Source::Away, ..holder });
            self.update_loss();
        }
    }

    /// Drops what the owner has chosen about. An offer that is settled in part goes on stopping
    /// robots until its host has counted the rest.
    pub fn settle(&mut self, index: &LogIndex) {
        let settled = self.connected.extract_if(.., |_, holder| index.knows(holder.offer.first));
        let settled = Vec::from_iter(settled.map(|(_, holder)| holder));
        self.remembered.retain(|holder| !index.accounts_for(holder.offer.head));
        for holder in settled.into_iter().filter(|holder| !index.knows(holder.offer.head)) {
            self.remember(Holder { source: Source::Away, ..holder });
        }
        self.update_loss();
    }

    /// The robot tokens whose gaps outlast their connections.
    pub fn tokens(&self) -> impl Iterator<Item = &Name> {
        self.remembered.iter().filter_map(|holder| holder.peer.token())
    }

    /// Drops the word of a revoked token, whose connections are closed.
    pub fn forget(&mut self, token: &Name) {
        self.remembered.retain(|holder| holder.peer.token() != Some(token));
        self.update_loss();
    }

    pub fn loss(&self) -> KnownLoss {
        self.loss
    }

    /// Keeps a gap if it stops robots and is new, and its token has room. Says whether it did.
    fn remember(&mut self, holder: Holder) -> bool {
        let own = Vec::from_iter(self.remembered.iter().filter(|own| own.peer == holder.peer));
        let is_kept = holder.stops_robots()
            && own.len() < MOST_GAPS_OF_TOKEN
            && own.iter().all(|own| own.offer.head != holder.offer.head);
        self.remembered.extend(is_kept.then_some(holder));
        is_kept
    }

    fn holders(&self) -> impl Iterator<Item = &Holder> {
        self.connected.values().chain(&self.remembered)
    }

    fn update_loss(&mut self) {
        let stopping = self.holders().filter(|holder| holder.stops_robots());
        let ends_at = stopping.map(|holder| holder.offer.head.revision).max();
        if ends_at != self.loss.ends_at {
            self.loss = KnownLoss { version: self.loss.version + 1, ends_at };
        }
    }

    /// Takes robots' names from a report, whatever task it is in.
    pub fn note_robots(&mut self, line: ConnectionId, report: &Report) {
        let Some(Holder { peer, robots, .. }) = self.connected.get_mut(&line) else { return };
        let names = report.robots.iter().map(|robot| &robot.name);
        *robots = names.filter(|name| peer.speaks_for(name)).take(MOST_NAMED).cloned().collect();
    }

    /// The gap with this id, and the connection that can send its entries, if one can.
    pub fn find(&self, id: &str) -> Option<(Option<ConnectionId>, Offer)> {
        let connected = self.connected.iter().rev().map(|(line, holder)| (Some(*line), holder));
        let remembered = self.remembered.iter().map(|holder| (None, holder));
        let (line, holder) = connected.chain(remembered).find(|(_, holder)| holder.id() == id)?;
        Some((line, holder.offer))
    }

    /// Those that stop robots first, and then the largest, since settling one settles every part of it.
    pub fn list(&self) -> Vec<Gap> {
        let mut gaps = HashMap::new();
        for holder in self.holders() {
            let gap = gaps.entry(key(&holder.offer)).or_insert_with(|| holder.gap());
            gap.agents += u64::from(holder.source == gap.source);
            let room = MOST_NAMED - gap.robots.len();
            gap.robots.extend(holder.robots.iter().take(room).cloned());
        }
        let mut gaps: Vec<_> = gaps.into_values().collect();
        let rank = |gap: &Gap| (gap.stops_robots, gap.counts.entries);
        gaps.sort_by(|a, b| rank(b).cmp(&rank(a)).then(a.id.cmp(&b.id)));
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
