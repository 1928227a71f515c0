//! Which decisions made alone go to the teacher as checks.

use rand::Rng;

use super::Decider;
use crate::Situation;
use crate::policy::Policy;
use crate::task::{Checks, Role};

impl Decider {
    /// A check's ticket, if this decision is drawn for one.
    ///
    /// Automatic checks draw a robot that stands still only once, since it would fill the teacher's
    /// queue with one and the same card.
    pub(super) fn draw(&mut self, role: &Role, policy: &Policy, at: &Situation) -> Option<u32> {
        self.checked.take_if(|checked| !role.same_situation(checked, &at.state));
        let rate = policy.check_rate(role);
        if rate == 0.0 || self.checked.is_some() || !self.rng.random_bool(rate) {
            return None;
        }
        self.checked = (role.checks == Checks::Auto).then(|| Box::new(at.state.clone()));
        Some(self.rng.random())
    }
}
