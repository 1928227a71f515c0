//! What the latest lessons and rules did: how many robots each freed, or why none.

use std::collections::{BTreeMap, VecDeque};

use super::queue::Queue;
use crate::gateway::connections::HostId;
use crate::task::{Feature, Role, Task};
use crate::wire::Report;
use crate::{Moment, Revision, Situation};

/// How many lessons and rules are watched.
const WATCHED: usize = 16;
/// The age of a lesson at which drift is looked for. Before it, robots are still observing.
const DRIFT_MS: std::ops::Range<u64> = 750..15_000;

struct Watched {
    revision: Revision,
    /// Its situation, if it is a lesson that answers a robot's question.
    answered: Option<Situation>,
    at: Moment,
    is_reported: bool,
    freed: BTreeMap<HostId, u64>,
}

/// Newest first.
#[derive(Default)]
pub struct LessonEffects(VecDeque<Watched>);

impl LessonEffects {
    pub fn watch(&mut self, revision: Revision, answered: Option<Situation>, at: Moment) {
        let freed = BTreeMap::new();
        self.0.truncate(WATCHED - 1);
        self.0.push_front(Watched { revision, answered, at, is_reported: false, freed });
    }

    pub fn report(&mut self, host: &HostId, report: &Report) {
        for watched in &mut self.0 {
            let revision = watched.revision;
            watched.is_reported |= report.head.revision >= revision;
            if let Some((_, count)) =
                report.freed.iter().find(|&&(by, count)| by == revision && count > 0)
            {
                watched.freed.insert(host.clone(), *count);
            }
        }
    }

    pub fn counts(&self) -> Vec<(Revision, u64)> {
        let reported = self.0.iter().rev().filter(|watched| watched.is_reported);
        let sum = |watched: &Watched| watched.freed.values().copied().fold(0, u64::saturating_add);
        reported.map(|watched| (watched.revision, sum(watched))).collect()
    }

    /// The answers that freed nobody while a robot waits in what is the same situation but for its
    /// numbers, each with the number that moved most.
    pub fn drift<'a>(
        &self,
        queue: &Queue,
        task: &'a Task,
        now: Moment,
    ) -> Vec<(Revision, &'a Feature)> {
        let in_vain = self.0.iter().rev().filter(|Watched { freed, at, .. }| {
            freed.is_empty() && DRIFT_MS.contains(&now.since(*at))
        });
        let drifts = in_vain.filter_map(|Watched { revision, answered, .. }| {
            let answered = answered.as_ref()?;
            let role = task.role(answered.policy.role);
            let waiting = queue.outlasting(*revision);
            let moves = waiting.filter_map(|now| greatest_move(role, answered, now));
            let (_, at) = moves.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
            Some((*revision, &role.features[at]))
        });
        drifts.collect()
    }
}

/// The greatest relative move past a tolerance, and its position, if only measurements moved.
fn greatest_move(role: &Role, then: &Situation, now: &Situation) -> Option<(f64, usize)> {
    if then.policy != now.policy {
        return None;
    }
    let mut greatest = None;
    for (at, feature) in role.features.iter().enumerate() {
        if then.state[at] == now.state[at] {
            continue;
        }
        let (a, b) = then.state[at].get().zip(now.state[at].get())?;
        let (moved, is_past) = if feature.kind.is_array() {
            let (then, now) = (&then.state, &now.state);
            (feature.array_difference(then, now), !feature.arrays_match(then, now))
        } else {
            let moved = feature.kind.is_number().then(|| (a - b).abs() / (a.abs() + b.abs()))?;
            (moved, (a - b).abs() > feature.kind.tolerance())
        };
        if is_past && greatest.is_none_or(|(most, _)| moved > most) {
            greatest = Some((moved, at));
        }
    }
    greatest
}
