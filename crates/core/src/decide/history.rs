//! A robot's last few decisions, packed into a ring of bytes.

use crate::task::{Kind, Role};
use crate::wire::{DecisionSource, TimelineEntry};
use crate::{ActionId, Moment, Outcome, State, Step, Value};

const SOURCES: [DecisionSource; 5] = [
    DecisionSource::Asked,
    DecisionSource::Taught,
    DecisionSource::Alone,
    DecisionSource::Shadow,
    DecisionSource::Paused,
];

// An entry is its time and count, and then what equal decisions have in common: the source, the
// action, a bit for each barred action, and the state.
const COUNT: usize = 8;
const SHARED: usize = 12;
const SOURCE: usize = 13;
const ACTION: usize = 14;
const BARRED: usize = 16;
/// The bit of the source that marks a disagreement in shadow mode.
const DIFFERS: u8 = 0x80;

fn size(kind: &Kind) -> usize {
    match kind {
        Kind::Bool => 1,
        Kind::Choice { .. } => 2,
        Kind::Number { .. } | Kind::Scan(_) | Kind::Vector { .. } => 8,
    }
}

fn state_offset(role: &Role) -> usize {
    BARRED + role.actions.len().div_ceil(8)
}

fn width(role: &Role) -> usize {
    let features: usize = role.features.iter().map(|feature| size(&feature.kind)).sum();
    state_offset(role) + features + 8 * role.array_values
}

/// Writes a decision as an entry.
fn pack(entry: &mut Vec<u8>, role: &Role, step: &Step, is_shared: bool, now: Moment) {
    let source = match step.outcome {
        Outcome::Alone { .. } | Outcome::Guessed { .. } => DecisionSource::Alone,
        Outcome::Taught | Outcome::Guided => DecisionSource::Taught,
        Outcome::Asks(_) | Outcome::Waits(_) | Outcome::Ends { .. } => DecisionSource::Asked,
        Outcome::Paused => DecisionSource::Paused,
        Outcome::Shadow { .. } => DecisionSource::Shadow,
    };
    let source = source as u8 | if step.differs() { DIFFERS } else { 0 };
    let [low, high] = step.action.0.to_le_bytes();
    entry.clear();
    entry.extend_from_slice(&now.0.to_le_bytes());
    entry.extend_from_slice(&1_u32.to_le_bytes());
    entry.extend_from_slice(&[is_shared.into(), source, low, high]);
    entry.resize(state_offset(role), 0);
    for action in step.situation.barred.iter() {
        entry[BARRED + action.index() / 8] |= 1 << (action.index() % 8);
    }
    for (feature, value) in role.features.iter().zip(&step.situation.state) {
        let level = || value.choice().map_or(0, |level| level as u16 + 1);
        match feature.kind {
            Kind::Bool => entry.push(level() as u8),
            Kind::Choice { .. } => entry.extend_from_slice(&level().to_le_bytes()),
            Kind::Number { .. } | Kind::Scan(_) | Kind::Vector { .. } => {
                entry.extend_from_slice(&bytes(value))
            }
        }
    }
    for value in &step.situation.state[role.features.len()..] {
        entry.extend_from_slice(&bytes(value));
    }
}

fn bytes(value: &Value) -> [u8; 8] {
    value.get().unwrap_or(f64::NAN).to_le_bytes()
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn unpack(entry: &[u8], role: &Role, now: Moment) -> TimelineEntry {
    let is_barred =
        |action: &ActionId| entry[BARRED + action.index() / 8] >> (action.0 % 8) & 1 == 1;
    let mut at = state_offset(role);
    let state = role.features.iter().map(|feature| {
        let bits = little_endian(&entry[at..at + size(&feature.kind)]);
        at += size(&feature.kind);
        match feature.kind.levels() {
            None => f64::from_bits(bits).into(),
            Some(_) => (bits as usize).checked_sub(1).map_or(Value::NULL, Value::from),
        }
    });
    let arrays = entry[..width(role)].rchunks_exact(8).take(role.array_values).rev();
    let state = state.chain(arrays.map(|bytes| f64::from_bits(little_endian(bytes)).into()));
    TimelineEntry {
        age_ms: now.since(Moment(little_endian(&entry[..COUNT]) as i64)),
        count: little_endian(&entry[COUNT..SHARED]) as u32,
        state: state.collect(),
        barred: role.action_ids().filter(is_barred).collect(),
        action: ActionId(little_endian(&entry[ACTION..BARRED]) as u16),
        source: SOURCES[usize::from(entry[SOURCE] & !DIFFERS)],
        differs: entry[SOURCE] & DIFFERS != 0,
        shared: entry[SHARED] == 1,
    }
}

/// A robot's last few decisions. Equal ones in a row take one entry, so a long wait pushes
/// nothing out.
pub struct History {
    bytes: Vec<u8>,
    /// Where the oldest entry starts.
    oldest: u32,
    depth: u16,
}

impl History {
    /// An empty history with room for `depth` entries.
    pub fn new(depth: u16) -> Self {
        Self { bytes: Vec::new(), oldest: 0, depth }
    }

    fn newest(&self, width: usize) -> Option<usize> {
        let end = if self.oldest == 0 { self.bytes.len() } else { self.oldest as usize };
        end.checked_sub(width)
    }

    /// Adds a decision. `entry` is a buffer to pack it in, which spares an allocation.
    pub fn push(
        &mut self,
        entry: &mut Vec<u8>,
        role: &Role,
        step: &Step,
        is_shared: bool,
        now: Moment,
    ) {
        pack(entry, role, step, is_shared, now);
        let width = entry.len();
        let oldest = self.oldest as usize;
        if let Some(at) = self.newest(width)
            && self.bytes[at + SOURCE..at + width] == entry[SOURCE..]
        {
            let count = &mut self.bytes[at + COUNT..at + SHARED];
            count.copy_from_slice(&(little_endian(count) as u32).saturating_add(1).to_le_bytes());
        } else if self.bytes.len() < usize::from(self.depth) * width {
            self.bytes.reserve_exact(usize::from(self.depth) * width - self.bytes.len());
            self.bytes.extend_from_slice(entry);
        } else {
            self.bytes[oldest..oldest + width].copy_from_slice(entry);
            self.oldest =
                if oldest + width == self.bytes.len() { 0 } else { (oldest + width) as u32 };
        }
    }

    /// Keeps `depth` entries from now on.
    pub fn resize(&mut self, role: &Role, depth: u16) {
        self.bytes.rotate_left(self.oldest as usize);
        self.bytes.drain(..self.bytes.len().saturating_sub(usize::from(depth) * width(role)));
        self.bytes.shrink_to(usize::from(depth) * width(role));
        self.oldest = 0;
        self.depth = depth;
    }

    /// The state and action of the last decision, if the robot acted on it.
    pub fn last_choice(&self, role: &Role) -> Option<(State, ActionId)> {
        let last = self.last(role, Moment::default())?;
        matches!(last.source, DecisionSource::Alone | DecisionSource::Taught)
            .then_some((last.state, last.action))
    }

    /// The newest entry.
    pub fn last(&self, role: &Role, now: Moment) -> Option<TimelineEntry> {
        self.newest(width(role)).map(|at| unpack(&self.bytes[at..], role, now))
    }

    /// Every entry, oldest first.
    pub fn timeline(&self, role: &Role, now: Moment) -> Vec<TimelineEntry> {
        let (newer, older) = self.bytes.split_at(self.oldest as usize);
        let entries = older.chunks(width(role)).chain(newer.chunks(width(role)));
        entries.map(|entry| unpack(entry, role, now)).collect()
    }
}
