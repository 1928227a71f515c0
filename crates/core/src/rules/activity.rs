//! What robots have decided, and by which rules: noted on each host, and added up on the hub.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::sample::{DecisionSample, RecentDecisions};
use super::{RecentDecision, RuleLog, TaughtRule};
use crate::limits::MAX_RULES;
use crate::log::LogState;
use crate::task::RoleId;
use crate::{ActionId, Moment, Revision, Situation};

/// How many decisions each rule has had a part in. Rules go by their age here, so that a
/// replacement which says the same goes on counting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RuleUses(BTreeMap<Revision, u64>);

impl RuleUses {
    /// The count of one rule.
    pub fn of(&self, rule: &TaughtRule) -> u64 {
        self.0.get(&rule.age).copied().unwrap_or(0)
    }

    fn add(&mut self, age: Revision, more: u64) {
        let count = self.0.entry(age).or_default();
        *count = count.saturating_add(more);
    }
}

/// What a host's robots have decided between two reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    sample: DecisionSample,
    uses: RuleUses,
}

/// What a host has yet to report.
#[derive(Default)]
pub(crate) struct HostActivity {
    unreported: Activity,
    reports: u64,
}

impl HostActivity {
    /// Notes a decision in a bound situation, and says whether a rule made it.
    pub fn note(&mut self, situation: &Situation, action: ActionId, log: &LogState) -> bool {
        self.unreported.sample.add(situation, action, self.reports);
        let list = log.rules().list(situation.policy.role);
        if list.rules().is_empty() {
            return false;
        }
        // Practice may have overruled it.
        let deciding =
            log.deciding_rule(situation).filter(|rule| rule.meaning.actions.contains(&action));
        for rule in list.barring(situation).chain(deciding) {
            self.unreported.uses.add(rule.age, 1);
        }
        deciding.is_some()
    }

    /// Takes as much as one report has room for.
    pub fn take(&mut self) -> Activity {
        self.reports += 1;
        let uses = std::iter::from_fn(|| self.unreported.uses.0.pop_first()).take(MAX_RULES);
        let uses = RuleUses(uses.collect());
        Activity { sample: std::mem::take(&mut self.unreported.sample), uses }
    }
}

/// What all hosts have reported since the hub started.
#[derive(Default)]
pub struct FleetActivity {
    recent: RecentDecisions,
    uses: RuleUses,
}

impl FleetActivity {
    /// Adds the report of a host that has the log up to `revision`.
    pub(crate) fn add(
        &mut self,
        activity: Activity,
        revision: Revision,
        log: &RuleLog,
        now: Moment,
    ) {
        self.recent.add(activity.sample, revision, log.task(), now);
        for (age, count) in activity.uses.0.into_iter().filter(|(age, _)| log.has_rule_at(*age)) {
            self.uses.add(age, count);
        }
    }

    /// Forgets the decisions, which are in the old task's positions.
    pub(crate) fn retask(&mut self) {
        self.recent = RecentDecisions::default();
    }

    /// A sample of a role's recent decisions, each with its weight among them.
    pub fn decisions(&self, role: RoleId) -> Vec<(Arc<RecentDecision>, f64)> {
        self.recent.of(role)
    }

    /// Each rule's uses.
    pub fn uses(&self) -> &RuleUses {
        &self.uses
    }
}
