//! What the robots of one role observe in one tick, in columns.

use anyhow::{bail, ensure};
use tutela_core::practice::{End, Feedback};
use tutela_core::task::{Packed, Role};
use tutela_core::{ActionId, Observation, Value};

use super::hello::Group;

const BUSY: u8 = 1;
const FAILED: u8 = 2;
const TERMINATED: u8 = 4;
const TRUNCATED: u8 = 8;

/// A byte of flags for each robot; then a column of little-endian doubles for each observed
/// feature, in which a scan or a vector has each robot's values side by side; then a column of
/// bytes for each of the role's own actions, 1 where it is allowed; then, for a `q` role, a column
/// of doubles with the rewards.
pub(super) struct Batch {
    pub bytes: Vec<u8>,
    rows: usize,
    /// For each observed feature and for the end, how many doubles of a robot come before.
    starts: Vec<usize>,
    actions: u16,
    /// What each robot of a `q` role has earned since it last observed.
    earned: Vec<f64>,
}

impl Batch {
    pub fn new(role: &Role, rows: usize) -> Self {
        let actions = role.actions.iter().filter(|action| !action.is_message()).count();
        let mut starts = vec![0];
        for (at, feature) in role.features[..role.observed].iter().enumerate() {
            starts.push(starts[at] + feature.kind.length().max(1));
        }
        let earned = vec![0.0; if role.learns_from_rewards() { rows } else { 0 }];
        let bytes = vec![0; rows * (1 + 8 * starts[role.observed] + actions) + 8 * earned.len()];
        Self { bytes, rows, starts, actions: actions as u16, earned }
    }

    fn column(&self, feature: usize) -> &[[u8; 8]] {
        self.bytes[self.offset(feature)..self.offset(feature + 1)].as_chunks().0
    }

    fn offset(&self, feature: usize) -> usize {
        self.rows * (1 + 8 * self.starts[feature])
    }

    fn masks(&self) -> &[u8] {
        &self.bytes[self.offset(self.starts.len() - 1)..][..self.rows * usize::from(self.actions)]
    }

    /// Adds up the rewards, since a robot that is busy gets them later.
    pub fn earn(&mut self, group: &Group) -> anyhow::Result<()> {
        let rewards = self.bytes[self.bytes.len() - 8 * self.earned.len()..].as_chunks().0;
        for (row, (earned, reward)) in self.earned.iter_mut().zip(rewards).enumerate() {
            let reward = f64::from_le_bytes(*reward);
            *earned += reward;
            let name = || group.member(row).name;
            ensure!(
                earned.is_finite(),
                "robot `{}`: rewards must be finite, and this is {reward:e}",
                name()
            );
            let flags = self.bytes[row];
            let is_ending = flags & (TERMINATED | TRUNCATED) != 0;
            ensure!(
                !is_ending || flags & BUSY == 0,
                "robot `{}` is busy, and a trial can end only with its last state",
                name()
            );
        }
        Ok(())
    }

    /// Refuses what no feature can be, before any robot sees it.
    pub fn check(&self, role: &Role, group: &Group) -> anyhow::Result<()> {
        let flags = &self.bytes[..self.rows];
        let ends = if role.learns_from_rewards() { TERMINATED | TRUNCATED } else { 0 };
        ensure!(
            flags.iter().all(|&it| it <= BUSY | FAILED | ends)
                && self.masks().iter().all(|&it| it <= 1),
            "the flags or masks of role `{}` are out of range; are its columns in the right order?",
            role.name
        );
        for (at, feature) in role.features[..role.observed].iter().enumerate() {
            let Some(levels) = feature.kind.levels() else { continue };
            let fits =
                |value: f64| value.is_nan() || value == (value as usize).min(levels - 1) as f64;
            let mut values = self.column(at).iter().map(|it| f64::from_le_bytes(*it)).enumerate();
            if let Some((row, value)) =
                values.find(|&(row, it)| !fits(it) && flags[row] & BUSY == 0)
            {
                bail!(
                    "robot `{}`, feature `{}`: a {} is a whole number from 0 to {}, or NaN if it \
                     is unknown, and this is {value}",
                    group.member(row).name,
                    feature.name,
                    feature.kind.word(),
                    levels - 1
                );
            }
        }
        Ok(())
    }

    pub fn observation(&mut self, role: &Role, row: usize) -> Option<Observation> {
        let flags = self.bytes[row];
        if flags & BUSY != 0 {
            return None;
        }
        let observed = role.features[..role.observed].iter().enumerate().map(|(at, feature)| {
            let (kind, length) = (&feature.kind, feature.kind.length());
            if !kind.is_array() {
                return kind.bounded(f64::from_le_bytes(self.column(at)[row])).into();
            }
            let numbers = self.column(at)[row * length..][..length].iter().copied();
            let array = kind.array(&Vec::from_iter(numbers.map(f64::from_le_bytes)));
            array.unwrap_or_else(|_| kind.single(Value::NULL))
        });
        let mut observation = Observation {
            failed: flags & FAILED != 0,
            observed: Packed::from_iter(observed).0,
            ..Observation::default()
        };
        for action in (0..self.actions).map(ActionId) {
            if self.masks()[action.index() * self.rows + row] == 0 && action != role.while_waiting {
                observation.barred.insert(action);
            }
        }
        let is_masked = self.masks()[role.while_waiting.index() * self.rows + row] == 0;
        if let Some(earned) = self.earned.get_mut(row) {
            let end = match flags {
                _ if flags & TERMINATED != 0 => Some(End::Terminated),
                _ => (flags & TRUNCATED != 0).then_some(End::Truncated),
            };
            let reward = std::mem::take(earned);
            observation.feedback = Feedback { reward, end, shuns_waiting: is_masked };
        }
        Some(observation)
    }
}
