//! Bounded samples of what robots have lately done, against which a rule is previewed.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};

use crate::task::{RoleId, Task};
use crate::{ActionId, Moment, Revision, Situation};

/// The most decisions in one report, and that the hub keeps for one role.
const MOST_REPORTED: usize = 128;
const MOST_KEPT: usize = 1024;
/// States of more features than this are sampled in proportionally smaller numbers.
const NARROW: usize = 16;
/// A decision that is this much older than another counts for 1/e as much.
const FADE_MS: f64 = 30_000.0;

fn fewer_if_wide(most: usize, situation: &Situation) -> usize {
    (most * NARROW / situation.state.len().max(NARROW)).max(most / 16)
}

/// A number that looks random. Sampling must not disturb a robot's own generator.
fn draw(seed: impl Hash) -> u64 {
    FixedState::default().hash_one(seed)
}

/// A uniform sample of the decisions that a host's robots have made since its last report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct DecisionSample {
    /// How many decisions it stands for.
    count: u64,
    decisions: Vec<(Situation, ActionId)>,
}

impl DecisionSample {
    /// Offers a decision. `round` should differ from one report to the next.
    pub fn add(&mut self, situation: &Situation, action: ActionId, round: u64) {
        self.count += 1;
        let is_whole = self.decisions.len() as u64 == self.count - 1;
        if is_whole && self.decisions.len() < fewer_if_wide(MOST_REPORTED, situation) {
            return self.decisions.push((situation.clone(), action));
        }
        let place = draw((round, self.count)) % self.count;
        if let Some(kept) = self.decisions.get_mut(place as usize) {
            *kept = (situation.clone(), action);
        }
    }
}

/// A decision that the hub has heard of.
#[derive(Debug)]
pub struct RecentDecision {
    pub(super) situation: Situation,
    pub(super) action: ActionId,
    /// The newest entry that its host had.
    pub(super) revision: Revision,
}

/// The hub's sample of the fleet's recent decisions.
///
/// Each decision is weighted by how many it stands for and by how late it is. Those with the highest
/// ratio of weight to a random number stay, which is known as priority sampling. Weights grow with
/// time without bound, so their logarithms are kept.
#[derive(Default)]
pub(super) struct RecentDecisions {
    roles: BTreeMap<RoleId, OfRole>,
    offered: u64,
}

#[derive(Default)]
struct OfRole {
    kept: Vec<Weighted>,
    /// The highest priority that has been turned away.
    threshold: Option<f64>,
}

struct Weighted {
    decision: Arc<RecentDecision>,
    weight: f64,
    priority: f64,
}

impl RecentDecisions {
    /// Takes a host's sample, but for what does not fit the task.
    pub fn add(&mut self, sample: DecisionSample, revision: Revision, task: &Task, now: Moment) {
        let DecisionSample { count, mut decisions } = sample;
        decisions.truncate(MOST_REPORTED);
        let stands_for = (count as f64 / decisions.len() as f64).max(1.0);
        let weight = stands_for.ln() + now.0 as f64 / FADE_MS;
        for (situation, action) in decisions {
            self.offered += 1;
            let chance = (draw((self.offered, now.0)) as f64 + 1.0) / u64::MAX as f64;
            let priority = weight - chance.ln();
            if !situation.fits(task) {
                continue;
            }
            let of_role = self.roles.entry(situation.policy.role).or_default();
            if of_role.threshold.is_none_or(|threshold| priority > threshold) {
                let room = fewer_if_wide(MOST_KEPT, &situation);
                let decision = Arc::new(RecentDecision { situation, action, revision });
                of_role.kept.push(Weighted { decision, weight, priority });
                of_role.thin(room);
            }
        }
    }

    /// A role's decisions, each with its weight among them.
    pub fn of(&self, role: RoleId) -> Vec<(Arc<RecentDecision>, f64)> {
        let Some(OfRole { kept, threshold }) = self.roles.get(&role) else { return Vec::new() };
        let weight =
            |kept: &Weighted| threshold.map_or(kept.weight, |least| least.max(kept.weight));
        let greatest = kept.iter().map(weight).fold(f64::NEG_INFINITY, f64::max);
        kept.iter().map(|kept| (kept.decision.clone(), (weight(kept) - greatest).exp())).collect()
    }
}

impl OfRole {
    /// Thins only now and then, so that each decision costs the same on average.
    fn thin(&mut self, room: usize) {
        if self.kept.len() >= 2 * room {
            self.kept.select_nth_unstable_by(room, |a, b| b.priority.total_cmp(&a.priority));
            self.threshold = Some(self.kept[room].priority);
            self.kept.truncate(room);
        }
    }
}
