//! Folds steps and rewards into transitions.

use serde::{Deserialize, Serialize};

use super::saturate;

/// The most steps in one stay. Without a bound, an action that changes no feature (kicking with
/// no ball) would never be judged, nor chosen anew.
pub const MAX_STAY_STEPS: u32 = 10;

/// One stay in a state under one action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition<S> {
    /// Where the robot was.
    pub state: S,
    /// What it did there.
    pub action: usize,
    /// The sum of the rewards during the stay.
    pub reward: f64,
    /// Where it came to, or `None` if the trial terminated.
    pub next: Option<S>,
}

/// Follows one robot from stay to stay.
#[derive(Clone, Debug, PartialEq)]
pub struct Stays<S>(Option<Stay<S>>);

#[derive(Clone, Debug, PartialEq)]
struct Stay<S> {
    state: S,
    action: usize,
    reward: f64,
    steps: u32,
}

impl<S> Default for Stays<S> {
    fn default() -> Self {
        Self(None)
    }
}

impl<S: Clone + Eq> Stays<S> {
    /// Adds a finite reward to the open stay. Before the first step nothing has earned it, and it
    /// is dropped.
    pub fn reward(&mut self, reward: f64) {
        if let Some(stay) = &mut self.0 {
            stay.reward = saturate(stay.reward + reward);
        }
    }

    /// The action to go on with in `state`, or `None` if it is time to choose again.
    pub fn ongoing(&self, state: &S) -> Option<usize> {
        let stay = self.0.as_ref()?;
        (stay.state == *state && stay.steps < MAX_STAY_STEPS).then_some(stay.action)
    }

    /// Counts a step of `action` in `state`. If that begins a new stay, returns the one it ends.
    pub fn step(&mut self, state: &S, action: usize) -> Option<Transition<S>> {
        let goes_on = self.ongoing(state) == Some(action);
        let ended = if goes_on { None } else { self.end(Some(state.clone())) };
        let begin = || Stay { state: state.clone(), action, reward: 0.0, steps: 0 };
        self.0.get_or_insert_with(begin).steps += 1;
        ended
    }

    /// Ends the open stay, if there is one. `next` is `None` only if the trial terminated: one
    /// that was cut short still has a future, and passes its last state.
    pub fn end(&mut self, next: Option<S>) -> Option<Transition<S>> {
        let Stay { state, action, reward, .. } = self.0.take()?;
        Some(Transition { state, action, reward, next })
    }
}
