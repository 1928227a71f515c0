//! Which decisions made alone go to the teacher as checks.

use rand::Rng;

use super::View;
use crate::task::Checks;
use crate::{Situation, State};

#[derive(Default)]
pub(super) struct CheckSampler {
    /// The state that the robot was checked in, while it stays there.
    checked: Option<Box<State>>,
}

impl CheckSampler {
    /// A random rank, if this decision is drawn for a check. The lowest ranks reach the teacher.
    ///
    /// Automatic checks draw a robot that stands still only once, since it would fill the teacher's
    /// queue with one and the same card.
    pub fn draw(&mut self, view: &View, at: &Situation, rng: &mut impl Rng) -> Option<u32> {
        self.checked.take_if(|checked| !view.role.same_situation(checked, &at.state));
        let rate = view.log.policy(&at.policy).check_rate(view.role);
        if rate == 0.0 || self.checked.is_some() || !rng.random_bool(rate) {
            return None;
        }
        self.checked = (view.role.checks == Checks::Auto).then(|| Box::new(at.state.clone()));
        Some(rng.random())
    }
}
