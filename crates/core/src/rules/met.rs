//! Which bool and choice values a rule covers without naming them.
//!
//! Whoever writes "otherwise, forward" may not have thought of a value that has never come up. So
//! a rule covers the values that had been met when it was made, and those that answers agree on.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use smallvec::SmallVec;

use crate::task::{Misfit, Role};
use crate::{Reading, Revision, Value};

/// How many answers are remembered for one value, in case the first are undone.
const MOST_AGREEING: usize = 16;
/// How many answers against a rule are remembered.
const MOST_OPPOSING: usize = 256;

/// One value of a bool or a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Level {
    feature: u16,
    position: u16,
}

impl Level {
    pub fn new(feature: usize, position: usize) -> Self {
        Self { feature: feature as u16, position: position as u16 }
    }

    /// The known bool and choice values of a state.
    pub fn all_in(role: &Role, state: &[Value]) -> impl Iterator<Item = Self> {
        let values = role.features.iter().zip(state).enumerate();
        values.filter_map(|(at, (feature, value))| {
            feature.kind.levels()?;
            Some(Self::new(at, value.choice()?))
        })
    }

    pub fn feature(self) -> usize {
        self.feature.into()
    }

    fn is_in(self, state: &[Value]) -> bool {
        state[self.feature()].choice() == Some(self.position.into())
    }
}

/// Some of a role's bool and choice values.
#[derive(Clone, Debug, Default)]
pub(super) struct Levels(pub HashSet<Level>);

impl Levels {
    /// Reads a rule's `met`. A feature that it lacks is newer than the rule, which so assumed
    /// that feature's `before`.
    pub fn named(met: &IndexMap<String, Vec<Reading>>, role: &Role) -> Result<Self, Misfit> {
        let refused = |cause: String| Misfit(format!("`met`: {cause}"));
        let mut levels = HashSet::default();
        for (name, values) in met.iter().filter(|(name, _)| !role.retired.contains(name)) {
            let at = role.feature_named(name).map_err(|misfit| refused(misfit.0))?.index();
            let kind = &role.features[at].kind;
            kind.levels().ok_or_else(|| refused(format!("`{name}` is no bool or choice")))?;
            for reading in values {
                let value = kind.value(reading);
                let value = value.map_err(|cause| refused(format!("feature `{name}`: {cause}")))?;
                levels.extend(value.choice().map(|position| Level::new(at, position)));
            }
        }
        let assumed = role.features.iter().map(|feature| {
            feature.before.filter(|_| !met.contains_key(&feature.name)).unwrap_or(Value::NULL)
        });
        levels.extend(Level::all_in(role, &Vec::from_iter(assumed)));
        Ok(Self(levels))
    }

    /// The values by name, with a list for each bool and choice that `is_wanted`.
    pub fn names(
        &self,
        role: &Role,
        is_wanted: impl Fn(usize) -> bool,
    ) -> IndexMap<String, Vec<Reading>> {
        let wanted = role.features.iter().enumerate().filter(|(at, _)| is_wanted(*at));
        let lists = wanted.filter_map(|(at, feature)| {
            let positions = 0..feature.kind.levels()?;
            let met = positions.filter(|&position| self.0.contains(&Level::new(at, position)));
            let values = met.map(|position| feature.kind.reading(position.into()));
            Some((feature.name.clone(), values.collect()))
        });
        lists.collect()
    }
}

/// How many of a role's live lessons have each value.
#[derive(Clone, Debug, Default)]
pub(super) struct LevelCounts(Vec<Vec<u32>>);

impl LevelCounts {
    pub fn of(&mut self, level: Level) -> &mut u32 {
        let position = usize::from(level.position);
        self.0.resize(self.0.len().max(level.feature() + 1), Vec::new());
        let counts = &mut self.0[level.feature()];
        counts.resize(counts.len().max(position + 1), 0);
        &mut counts[position]
    }

    pub fn met(&self) -> impl Iterator<Item = Level> {
        self.0.iter().enumerate().flat_map(|(feature, counts)| {
            let met = counts.iter().enumerate().filter(|(_, count)| **count > 0);
            met.map(move |(position, _)| Level::new(feature, position))
        })
    }
}

/// What answers have said since a rule was made, about the values that it had not met.
#[derive(Clone, Debug, Default)]
pub(super) struct LaterAnswers {
    agreeing: HashMap<Level, SmallVec<[Revision; 2]>>,
    /// Each answer against the rule, with the values that were new to the rule then. Any of them
    /// may be the reason, so the rule keeps out of the states that have them all.
    opposing: Vec<(Revision, Vec<Level>)>,
}

impl LaterAnswers {
    /// Notes an answer with these unmet values, and says whether it is worth remembering.
    pub fn add(&mut self, answer: Revision, agrees: bool, unmet: &[Level]) -> bool {
        if !agrees {
            let new: Vec<_> = unmet.iter().copied().filter(|&level| !self.agrees(level)).collect();
            let repeats = self.opposing.iter().filter(|(_, known)| *known == new).count();
            let has_room = repeats < MOST_AGREEING && self.opposing.len() < MOST_OPPOSING;
            let is_kept = has_room && !new.is_empty();
            self.opposing.extend(is_kept.then_some((answer, new)));
            return is_kept;
        }
        let mut is_kept = false;
        for &level in unmet {
            let answers = self.agreeing.entry(level).or_default();
            if answers.len() < MOST_AGREEING {
                answers.push(answer);
                is_kept = true;
            }
        }
        is_kept
    }

    pub fn remove(&mut self, answer: Revision) {
        self.opposing.retain(|(revision, _)| *revision != answer);
        self.agreeing.retain(|_, answers| {
            answers.retain(|revision| *revision != answer);
            !answers.is_empty()
        });
    }

    fn agrees(&self, level: Level) -> bool {
        self.agreeing.contains_key(&level)
    }

    /// Whether answers let the rule cover `level` in `state`.
    pub fn admits(&self, level: Level, state: &[Value]) -> bool {
        let opposes = |(_, new): &(Revision, Vec<Level>)| {
            new.contains(&level) && new.iter().all(|other| other.is_in(state))
        };
        self.agrees(level) && !self.opposing.iter().any(opposes)
    }

    /// Whether an answer keeps the rule from `state`.
    pub fn opposes(&self, state: &[Value]) -> bool {
        self.opposing.iter().any(|(_, new)| new.iter().all(|level| level.is_in(state)))
    }

    /// The values that answers let the rule cover in every state.
    pub fn admitted(&self) -> impl Iterator<Item = Level> {
        self.agreeing.keys().copied().filter(|&level| self.opposed().all(|other| other != level))
    }

    /// The values that answers keep the rule from, in some states at least.
    pub fn opposed(&self) -> impl Iterator<Item = Level> {
        self.opposing.iter().flat_map(|(_, new)| new).copied()
    }
}
