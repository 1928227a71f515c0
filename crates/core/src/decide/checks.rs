//! Which decisions made alone go to the teacher as checks.

use rand::Rng;

use super::View;
use crate::task::Checks;
use crate::{Revision, Situation, State};

/// The state that a robot was last checked or taught in.
struct Checked {
    state: State,
    /// When the policy of that time began.
    since: Revision,
}

#[derive(Default)]
pub(super) struct CheckSampler {
    /// Kept while the robot stays there, under that policy.
    checked: Option<Box<Checked>>,
}

impl CheckSampler {
    /// A random rank, if this decision is drawn for a check. The lowest ranks reach the teacher.
    ///
    /// Automatic checks draw a robot that stands still only once, since it would fill the teacher's
    /// queue with one and the same card.
    pub fn draw(&mut self, view: &View, at: &Situation, rng: &mut impl Rng) -> Option<u32> {
        let since = view.log.check_record(view.role.id).since();
        self.checked.take_if(|checked| {
            checked.since != since || !view.role.same_situation(&checked.state, &at.state)
        });
        let rate = view.log.check_rate(at);
        if rate == 0.0 || self.checked.is_some() || !rng.random_bool(rate) {
            return None;
        }
        // Until the fit is done, the policy that is on its way out decides.
        if view.log.fitted_to(&at.policy) < since {
            return None;
        }
        self.skip(view, at);
        Some(rng.random())
    }

    /// Draws no automatic check until the robot has moved on, or the policy has changed.
    pub fn skip(&mut self, view: &View, at: &Situation) {
        if view.role.checks == Checks::Auto && view.log.is_checked(view.role) {
            let since = view.log.check_record(view.role.id).since();
            self.checked = Some(Box::new(Checked { state: at.state.clone(), since }));
        }
    }
}
