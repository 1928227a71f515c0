//! The search for lessons that their neighbours speak against.

use std::sync::Arc;

use crate::log::LogState;
use crate::policy::doubtful;
use crate::task::Task;
use crate::{PolicyKey, Revision, Taught};

/// Of a larger policy, only the newest lessons are judged.
const MOST_LESSONS: usize = 5000;
/// Fewer lessons are judged where they would hold more values than this.
const MOST_VALUES: usize = 200_000;
/// The most lessons of one policy that one review casts doubt on.
const MOST_DOUBTED: usize = 64;

/// The work of judging each of a policy's lessons by the others. It can run on any thread.
pub struct Review {
    task: Arc<Task>,
    policy: PolicyKey,
    lessons: Vec<Arc<Taught>>,
}

/// The result of a [`Review`].
pub struct Reviewed {
    pub(super) task: Arc<Task>,
    pub(super) policy: PolicyKey,
    pub(super) doubted: Vec<Revision>,
}

impl Review {
    pub(super) fn of(policy: PolicyKey, log_state: &LogState) -> Self {
        let task = log_state.task().clone();
        let width = task.role(policy.role).width().max(1);
        let most = MOST_LESSONS.min(MOST_VALUES / width);
        let own = log_state.policy(&policy);
        let lessons = if own.count() <= most {
            own.lessons().cloned().collect()
        } else {
            let newest = log_state.live().rev().filter(|lesson| lesson.situation.policy == policy);
            newest.take(most).cloned().collect()
        };
        Self { task, policy, lessons }
    }

    /// Does the work.
    pub fn run(self) -> Reviewed {
        let doubted = doubtful(self.task.role(self.policy.role), self.lessons);
        let unconfirmed = doubted.iter().filter(|lesson| !lesson.is_confirmed);
        let doubted = unconfirmed.take(MOST_DOUBTED).map(|lesson| lesson.revision).collect();
        Reviewed { task: self.task, policy: self.policy, doubted }
    }
}
