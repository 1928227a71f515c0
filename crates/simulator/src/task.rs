//! The task, in the editions that it goes through, and its words as the oracle holds them.

use tutela_core::task::Role;
use tutela_core::{ActionSet, Reading, Readings};

use crate::rng::Rng;

pub const FEATURES: [&str; 8] =
    ["red", "full", "person", "mate_busy", "gap", "busy", "sent_busy", "mate_full"];
pub const RED: usize = 0;
pub const FULL: usize = 1;
pub const PERSON: usize = 2;
pub const MATE_BUSY: usize = 3;
pub const GAP: usize = 4;
pub const BUSY: usize = 5;
pub const SENT_BUSY: usize = 6;
pub const MATE_FULL: usize = 7;

pub const ACTIONS: [&str; 5] = ["wait", "left", "right", "push", "tell"];
pub const WAIT: usize = 0;
pub const LEFT: usize = 1;
pub const RIGHT: usize = 2;
pub const PUSH: usize = 3;
pub const TELL: usize = 4;

/// A gap far beyond the usual ones.
pub const FAR: f64 = 1000.0;

/// A value for each of [`FEATURES`], with bools as 0 and 1. Those of other roles are null.
pub type Facts = [Option<f64>; 8];
/// A bit for each of [`ACTIONS`].
pub type Actions = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Has a table, and shares `full`.
    Sorter,
    /// Has a number, and sends `busy` in a message.
    Carrier,
    /// Learns from rewards, and has no team.
    Player,
}

/// A bit for each [`Kind`].
pub type Kinds = u8;

impl Kind {
    /// The bit of `kind`, or else those of all.
    pub fn bits(kind: Option<Self>) -> Kinds {
        kind.map_or(!0, |kind| 1 << kind as u8)
    }

    pub fn name(self) -> &'static str {
        ["sorter", "carrier", "player"][self as usize]
    }

    pub fn named(name: &str) -> Self {
        let mut kinds = [Self::Sorter, Self::Carrier, Self::Player].into_iter();
        kinds.find(|kind| kind.name() == name).expect("the task has no other roles")
    }

    /// The feature that says whether any teammate of the other role says true.
    pub fn heard(self) -> Option<usize> {
        [Some(MATE_BUSY), Some(MATE_FULL), None][self as usize]
    }
}

/// Each edition reorders everything. 1 adds `push`, 2 adds `person`, and 3 retires `red`.
#[derive(Clone, Copy, Debug)]
pub struct Edition {
    pub number: u8,
    pub sorter_policy: &'static str,
    pub carrier_learner: &'static str,
    pub silent_after_ms: u64,
    /// Of the carrier's `gap`.
    pub tolerance: f64,
    pub ask_after_failures: u32,
    /// Whether the file is so long that it fills a batch.
    pub is_long: bool,
}

impl Edition {
    pub fn draw(rng: &mut Rng) -> Self {
        let carrier_learner = rng.pick(&["table", "table", "forest", "forest", "mixture"]);
        let has_tolerance = carrier_learner == "table" || rng.percent(50);
        Self {
            number: rng.pick(&[0, 0, 1, 2]),
            sorter_policy: rng.pick(&["role", "role", "own"]),
            carrier_learner,
            silent_after_ms: rng.pick(&[400, 700, 2000]),
            tolerance: if has_tolerance { 0.3 } else { 0.0 },
            ask_after_failures: rng.pick(&[2, 3]),
            is_long: rng.percent(3),
        }
    }

    pub fn next(self) -> Self {
        Self { number: self.number + 1, ..self }
    }

    pub fn has_own_policy(self, kind: Kind) -> bool {
        kind == Kind::Sorter && self.sorter_policy == "own"
    }

    pub fn is_fitted(self, kind: Kind) -> bool {
        kind == Kind::Carrier && self.carrier_learner != "table"
    }

    pub fn has(self, feature: usize) -> bool {
        match feature {
            PERSON => self.number >= 2,
            RED => self.number < 3,
            _ => true,
        }
    }

    pub fn features(self) -> impl Iterator<Item = usize> + Clone {
        (0..FEATURES.len()).filter(move |&feature| self.has(feature))
    }

    pub fn features_of(self, kind: Kind) -> impl Iterator<Item = usize> + Clone {
        let features: &[usize] = match kind {
            Kind::Sorter => &[RED, FULL, PERSON, MATE_BUSY],
            Kind::Carrier => &[GAP, BUSY, SENT_BUSY, MATE_FULL],
            Kind::Player => &[FULL],
        };
        features.iter().copied().filter(move |&feature| self.has(feature))
    }

    pub fn actions(self, kind: Kind) -> Actions {
        let push = self.number >= 1;
        let tell = kind == Kind::Carrier;
        1 << WAIT | 1 << LEFT | 1 << RIGHT | u8::from(push) << PUSH | u8::from(tell) << TELL
    }

    fn join(self, parts: &[&str], between: &str) -> String {
        let mut parts: Vec<_> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
        if self.number % 2 == 1 {
            parts.reverse();
        }
        parts.join(between)
    }

    pub fn source(self) -> String {
        let Self { number, sorter_policy, carrier_learner, silent_after_ms, .. } = self;
        let Self { tolerance, ask_after_failures, .. } = self;
        let only = |holds: bool, text| if holds { text } else { "" };
        let actions = ["'wait'", "'left'", "'right'", only(number >= 1, "'push'")];
        let actions = self.join(&actions, ", ");
        let common = format!(
            "actions = [{actions}]\nwhile_waiting = 'wait'\nask_after_failures = {ask_after_failures}"
        );
        let person = only(self.has(PERSON), "person = { type = 'bool', before = false }");
        let red = only(self.has(RED), "red = 'bool'");
        let observes = self.join(&[red, "full = 'bool'", person], ", ");
        let retired = only(!self.has(RED), "'red'");
        let sorter = format!(
            "[roles.sorter]\n{common}\npolicy = '{sorter_policy}'\nretired = [{retired}]
            observes = {{ {observes} }}\nshares = ['full']
            hears.mate_busy = {{ role = 'carrier', feature = 'busy' }}"
        );
        let gap = format!("gap = {{ type = 'number', tolerance = {tolerance} }}");
        let observes = self.join(&[&gap, "busy = 'bool'"], ", ");
        let carrier = format!(
            "[roles.carrier]\n{common}\nlearner = '{carrier_learner}'
            observes = {{ {observes} }}\nmessages.tell = {{ busy = false }}
            hears.mate_full = {{ role = 'sorter', feature = 'full' }}"
        );
        let pooled = number != 1;
        let player = format!(
            "[roles.player]\n{common}\nlearner = 'q'\nobserves = {{ full = 'bool' }}
            q = {{ explore = 0.2, max_steps = 8, pooled = {pooled} }}"
        );
        let roles = self.join(&[&sorter, &player, &carrier], "\n");
        let comment = "#".repeat(if self.is_long { 1 << 16 } else { 0 });
        format!("name = 'v{number}'\nsilent_after_ms = {silent_after_ms}\n{roles}\n{comment}")
    }
}

fn position(names: &[&str], name: &str) -> usize {
    names.iter().position(|known| *known == name).expect("the task has no other names")
}

pub fn action_named(name: &str) -> usize {
    position(&ACTIONS, name)
}

pub fn actions_named(names: &[String]) -> Actions {
    names.iter().fold(0, |all, name| all | 1 << action_named(name))
}

pub fn names(actions: Actions) -> Vec<String> {
    let listed = ACTIONS.iter().enumerate().filter(|(action, _)| actions >> action & 1 == 1);
    listed.map(|(_, name)| (*name).into()).collect()
}

pub fn actions_of(role: &Role, set: &ActionSet) -> Actions {
    set.iter().map(|action| 1 << action_named(&role.action(action).name)).sum()
}

pub fn facts_of(role: &Role, state: &[tutela_core::Value]) -> Facts {
    let mut facts = Facts::default();
    for (feature, value) in role.features.iter().zip(state) {
        facts[position(&FEATURES, &feature.name)] = value.get();
    }
    facts
}

pub fn facts_in(readings: &Readings) -> Facts {
    let mut facts = Facts::default();
    for (name, reading) in &readings.0 {
        facts[position(&FEATURES, name)] = match *reading {
            Reading::Bool(flag) => Some(flag.into()),
            Reading::Number(number) => Some(number),
            _ => None,
        };
    }
    facts
}

pub fn readings(facts: &Facts, features: impl Iterator<Item = usize>) -> Readings {
    let reading = |feature: usize| match facts[feature] {
        None => Reading::Null,
        Some(number) if feature == GAP => Reading::Number(number),
        Some(number) => Reading::Bool(number == 1.0),
    };
    Readings(features.map(|feature| (FEATURES[feature].into(), reading(feature))).collect())
}

/// The message, if it would tell the team nothing new.
pub fn needless(facts: &Facts) -> Actions {
    u8::from(facts[BUSY] == facts[SENT_BUSY]) << TELL
}
