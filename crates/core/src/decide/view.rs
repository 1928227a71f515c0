//! All that a robot knows when it decides, apart from its situation.

use super::History;
use crate::log::LogState;
use crate::policy::{Guess, Verdict};
use crate::practice::{ActiveGuide, TrialView};
use crate::showing::Driven;
use crate::task::Role;
use crate::{Revision, Situation};

/// What a decider borrows from its host for one decision.
pub struct View<'a> {
    /// The log, with its policies.
    pub log: &'a LogState,
    /// The robot's role.
    pub role: &'a Role,
    /// Its last few decisions.
    pub history: &'a History,
    /// The last entry that resumed it.
    pub resumed: Revision,
    /// Whether a teacher has told it to wait.
    pub is_paused: bool,
    /// Whether the log holds something that the hub has taken back.
    pub is_outdated: bool,
    /// Whether it has just started, and lacks something that its teammates may yet tell it.
    pub awaits_team: bool,
    /// Whether its question has just been answered.
    pub is_freed: bool,
    /// Whether a teacher is driving it.
    pub driven: Option<Driven>,
    /// What a teacher guides it to in its trial.
    pub guide: Option<ActiveGuide>,
    /// How its trial stands, if its role learns from rewards.
    pub trial: Option<TrialView>,
}

impl View<'_> {
    /// Whether the robot may act on `guess`, of which its policy is unsure.
    pub fn may_guess(&self, situation: &Situation, guess: Guess) -> bool {
        self.log.close_calls().go_ahead(self.role)
            && self.log.policy(&situation.policy).may_guess(&situation.state, guess.action)
    }

    /// What the rules and lessons tell the robot to do, in a situation that `never` rules have bound.
    pub fn judge(&self, situation: &Situation) -> Verdict {
        self.log.judge_by_rules(situation, || self.judge_by_policy(situation)).0
    }

    /// A resume never overtakes what was taught before it, so a model that lacks any of that does
    /// not count.
    fn judge_by_policy(&self, situation: &Situation) -> Verdict {
        let policy = self.log.policy(&situation.policy);
        if self.log.unfitted().is_some() && self.log.fitted_to(&situation.policy) < self.resumed {
            policy.judge_without_model(self.role, situation)
        } else {
            policy.judge(self.role, situation)
        }
    }
}
