//! Finding the states that are within tolerance of another.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};

use crate::task::Role;
use crate::{State, Value};

/// A map from the states of one role, searchable by tolerance.
///
/// States are sorted by a hash of what must be equal, then by their first feature that has a
/// tolerance, so the candidates for a match lie side by side.
#[derive(Clone, Debug)]
pub struct Nearby<T>(BTreeMap<(u64, Value, State), T>);

impl<T> Default for Nearby<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

/// The hash, the first value that has a tolerance, and that tolerance.
fn place(role: &Role, state: &[Value]) -> (u64, f64, f64) {
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    let mut pivot = None;
    for (feature, value) in role.features.iter().zip(state) {
        let tolerance = feature.kind.tolerance();
        match value.get() {
            Some(number) if tolerance > 0.0 => pivot = pivot.or(Some((number, tolerance))),
            _ => value.hash(&mut hasher),
        }
    }
    let (pivot, tolerance) = pivot.unwrap_or_default();
    (hasher.finish(), pivot, tolerance)
}

fn key(role: &Role, state: &[Value]) -> (u64, Value, State) {
    let (hash, pivot, _) = place(role, state);
    (hash, pivot.into(), State::from_slice(state))
}

impl<T> Nearby<T> {
    /// What is kept for exactly this state.
    pub fn get(&self, role: &Role, state: &[Value]) -> Option<&T> {
        self.0.get(&key(role, state))
    }

    /// What is kept for exactly this state, made if need be.
    pub fn entry(&mut self, role: &Role, state: &[Value]) -> &mut T
    where
        T: Default,
    {
        self.0.entry(key(role, state)).or_default()
    }

    /// Forgets exactly this state.
    pub fn remove(&mut self, role: &Role, state: &[Value]) {
        self.0.remove(&key(role, state));
    }

    /// What is kept for each state that is the same situation as `state`.
    pub fn near<'a>(&'a self, role: &'a Role, state: &'a [Value]) -> impl Iterator<Item = &'a T> {
        let (hash, pivot, tolerance) = place(role, state);
        // Twice as wide, so that rounding loses nothing; the filter below is exact.
        let low = Value::from((pivot - 2.0 * tolerance).max(f64::MIN));
        let high = Value::from((pivot + 2.0 * tolerance).min(f64::MAX));
        self.0
            .range((hash, low, State::new())..)
            .take_while(move |((other, pivot, _), _)| *other == hash && *pivot <= high)
            .filter_map(|((_, _, other), kept)| role.same_situation(state, other).then_some(kept))
    }

    /// Every state, with what is kept for it.
    pub fn iter(&self) -> impl Iterator<Item = (&State, &T)> {
        self.0.iter().map(|((_, _, state), kept)| (state, kept))
    }

    /// Whether no state is kept.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
