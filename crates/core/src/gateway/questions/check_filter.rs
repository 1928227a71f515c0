//! Which of the checks that robots draw are worth a teacher's time.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::log::LogState;
use crate::task::Checks;
use crate::wire::Check;
use crate::{Mode, Moment, Taught};

/// A state was just taught while its lesson is among this many newest,
const NEWEST: usize = 32;
/// and for at most this long, so that a world of few states is still checked.
const JUST_TAUGHT_MS: u64 = 30_000;

pub struct CheckFilter {
    mode: Mode,
    /// The lessons that teachers gave last, newest first.
    taught: VecDeque<(Arc<Taught>, Moment)>,
}

impl CheckFilter {
    pub fn new(mode: Mode) -> Self {
        Self { mode, taught: VecDeque::new() }
    }

    /// Notes a lesson. Nobody has just looked at an imported one.
    pub fn learn(&mut self, lesson: &Arc<Taught>, now: Moment) {
        if lesson.import.is_none() {
            self.taught.truncate(NEWEST - 1);
            self.taught.push_front((lesson.clone(), now));
        }
    }

    /// Whether the answer to a check would say something of the policy that runs now.
    pub fn admits(&self, check: &Check, log_state: &LogState, now: Moment) -> bool {
        !is_outdated(check, log_state) && !self.repeats_lesson(check, log_state, now)
    }

    /// Whether an automatic check would ask what a teacher has just said.
    fn repeats_lesson(&self, check: &Check, log_state: &LogState, now: Moment) -> bool {
        let role = log_state.task().role(check.situation.policy.role);
        let is_fresh = |at: Moment| self.mode.is_lockstep() || now.since(at) < JUST_TAUGHT_MS;
        is_automatic(check, log_state)
            && self.taught.iter().any(|(lesson, at)| {
                is_fresh(*at)
                    && lesson.situation.policy == check.situation.policy
                    && lesson.situation.barred == check.situation.barred
                    && role.same_situation(&lesson.situation.state, &check.situation.state)
            })
    }
}

/// Whether a blind check is of a policy that has since given way to another.
pub fn is_outdated(check: &Check, log_state: &LogState) -> bool {
    let since = log_state.check_record(check.situation.policy.role).since();
    check.chose.is_some() && check.revision < since
}

/// Whether an automatic check is one too many for a role with this many `robots`.
///
/// Tickets are uniform, so this leaves a fair sample that is as large as one robot's would be.
pub fn is_surplus(check: &Check, robots: u64, log_state: &LogState) -> bool {
    is_automatic(check, log_state) && u64::from(check.rank).saturating_mul(robots) > u32::MAX.into()
}

fn is_automatic(check: &Check, log_state: &LogState) -> bool {
    let role = log_state.task().role(check.situation.policy.role);
    check.chose.is_some() && role.checks == Checks::Auto
}
