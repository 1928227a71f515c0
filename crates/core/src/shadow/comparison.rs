//! How a policy compares with what robots' own programs chose.

use std::ops::AddAssign;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::Sighting;
use crate::log::LogState;
use crate::policy::Verdict;
use crate::{ActionId, Situation, Taught};

/// The present policy's score beside robots' own programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = Shadow)]
pub struct ShadowScore {
    /// The programs' decisions.
    pub seen: u64,
    /// Those in which it is sure.
    pub sure: u64,
    /// Those in which it is sure, and what the program did is right.
    pub agreed: u64,
}

impl AddAssign for ShadowScore {
    fn add_assign(&mut self, other: Self) {
        self.seen = self.seen.saturating_add(other.seen);
        self.sure = self.sure.saturating_add(other.sure);
        self.agreed = self.agreed.saturating_add(other.agreed);
    }
}

/// A situation in which the policy is sure of another action than a robot's own program chose.
#[derive(Clone, Debug)]
pub struct Disagreement {
    /// What the program did.
    pub sighting: Arc<Sighting>,
    /// Where the policy chooses, once it has sent its messages.
    pub situation: Situation,
    /// What it chooses.
    pub action: ActionId,
    /// The rule that decides, if one does.
    pub rule: Option<Uuid>,
    /// The matching lesson that decides, if one does.
    pub lesson: Option<Arc<Taught>>,
    /// Whether a teacher has sided with the policy since the program was seen, by giving or
    /// confirming its lesson. Nobody has looked at an imported one.
    pub is_settled: bool,
}

/// What a policy makes of some sightings.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Its score.
    pub score: ShadowScore,
    /// Where it differs.
    pub disagreements: Vec<Disagreement>,
    /// Where it once differed, and does no longer.
    pub resolved: Vec<Arc<Sighting>>,
}

impl Comparison {
    /// Puts each sighting to its policy, which must be fitted.
    pub fn of(sightings: Vec<Arc<Sighting>>, log: &LogState) -> Self {
        let mut comparison = Self::default();
        for sighting in sightings {
            let decisions = sighting.decisions;
            let choice = choice(&sighting.situation, log);
            let sure = if choice.is_some() { decisions } else { 0 };
            let found = choice.and_then(|choice| disagreement(&sighting, choice, log));
            let agreed = if found.is_none() { sure } else { 0 };
            comparison.score += ShadowScore { seen: decisions, sure, agreed };
            match found {
                Some(found) => comparison.disagreements.push(found),
                None if sighting.differs => comparison.resolved.push(sighting),
                None => {}
            }
        }
        comparison
    }

    /// Settles the disagreements whose lessons have been confirmed since. This needs the whole log.
    pub fn with_confirmations(mut self, log: &LogState) -> Self {
        let earliest = self.disagreements.iter().map(|found| found.sighting.since).min();
        let ids = earliest.into_iter().flat_map(|earliest| log.confirmations_after(earliest));
        let latest: HashMap<_, _> = ids
            .filter_map(|id| log.confirmation(id))
            .map(|confirmed| (confirmed.lesson, confirmed.revision))
            .collect();
        for found in &mut self.disagreements {
            let confirmed = found.lesson.as_ref().and_then(|lesson| latest.get(&lesson.id));
            found.is_settled |= confirmed > Some(&found.sighting.since);
        }
        self
    }

    /// Adds the comparison of other sightings.
    pub fn extend(&mut self, other: Self) {
        self.score += other.score;
        self.disagreements.extend(other.disagreements);
        self.resolved.extend(other.resolved);
    }

    /// How many disagreements await a teacher.
    pub fn unsettled(&self) -> usize {
        self.disagreements.iter().filter(|found| !found.is_settled).count()
    }
}

/// What a robot would do alone once it has sent its messages, and the situation that it is then in.
fn choice(situation: &Situation, log: &LogState) -> Option<(Situation, ActionId)> {
    let role = log.task().role(situation.policy.role);
    let mut situation = situation.clone();
    // A message leaves itself nothing to tell, so none is sent twice.
    for _ in &role.actions {
        let Verdict::Sure(best) = log.judge(&situation) else { return None };
        if !role.action(best.action).is_message() {
            return Some((log.rules().bind(&situation).into_owned(), best.action));
        }
        role.send(best.action, &mut situation.state);
    }
    None
}

fn disagreement(
    sighting: &Arc<Sighting>,
    (situation, action): (Situation, ActionId),
    log: &LogState,
) -> Option<Disagreement> {
    let did = sighting.did;
    if action == did {
        return None;
    }
    let role = log.task().role(situation.policy.role);
    let rule = log.deciding_rule(&situation);
    let policy = log.policy(&situation.policy);
    let lesson = policy.deciding(role, &situation, action).filter(|_| rule.is_none()).cloned();
    let name = &role.action(did).name;
    let is_as_good = lesson.as_ref().is_some_and(|lesson| lesson.accepts(did))
        || rule.is_some_and(|rule| {
            rule.written.action.as_ref() == Some(name) || rule.written.also.contains(name)
        });
    let is_right = is_as_good && role.allows(did, &situation.state, &situation.barred);
    let rule = rule.map(|rule| rule.id);
    let is_settled =
        |lesson: &Arc<Taught>| lesson.import.is_none() && lesson.revision > sighting.since;
    (!is_right).then(|| Disagreement {
        is_settled: lesson.as_ref().is_some_and(is_settled),
        sighting: sighting.clone(),
        situation,
        action,
        rule,
        lesson,
    })
}
