//! Counts of what robots achieve, such as deliveries or collisions. Nothing learns from them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Name;
use crate::limits::MAX_OUTCOMES;
use crate::name::check_name;
use crate::task::Misfit;

/// A host's running totals, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcomes(BTreeMap<Name, u64>);

impl Outcomes {
    /// Checks that `more` can be added: its names are sound, and there is room for the new ones.
    pub fn check(&self, more: &BTreeMap<String, u32>) -> Result<(), Misfit> {
        let refusal = |cause| Misfit(format!("`outcomes`: {cause}"));
        more.keys().try_for_each(|name| check_name(name)).map_err(refusal)?;
        let new = more.keys().filter(|name| !self.0.contains_key(name.as_str())).count();
        if self.0.len() + new > MAX_OUTCOMES {
            return Err(refusal(format!("an agent counts at most {MAX_OUTCOMES} different ones")));
        }
        Ok(())
    }

    /// Adds what has passed [`check`](Self::check).
    pub fn add(&mut self, more: &BTreeMap<String, u32>) {
        for (name, &count) in more {
            let total = self.0.entry(name.as_str().into()).or_default();
            *total = total.saturating_add(count.into());
        }
    }

    /// The total of one outcome.
    pub fn get(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// Each name with its total.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, u64)> {
        self.0.iter().map(|(name, total)| (name, *total))
    }
}

impl<N: Into<Name>> FromIterator<(N, u64)> for Outcomes {
    /// Keeps as many totals with sound names as there is room for.
    fn from_iter<I: IntoIterator<Item = (N, u64)>>(totals: I) -> Self {
        let named = totals.into_iter().map(|(name, total)| (name.into(), total));
        let sound = named.filter(|(name, _): &(Name, u64)| check_name(name).is_ok());
        Self(sound.take(MAX_OUTCOMES).collect())
    }
}
