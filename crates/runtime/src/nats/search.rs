//! Looking for the hub, and telling the user how that goes.

use tokio::sync::watch;
use tutela_core::routing::hubs::{AWAY_AFTER_MS, Choice, Hubs};
use tutela_core::wire::{Mismatch, PROTOCOL, Run};
use tutela_core::{Moment, Name};

use super::messages::Beacon;
use crate::Clock;

/// How the search for a hub stands.
#[derive(Clone, Debug)]
pub enum Finding {
    /// No hub that could be followed is there.
    Nobody,
    /// The hub, with its latest beacon.
    Hub(Run, Beacon),
    /// The only hub there is of another version, and speaks this protocol.
    OtherVersion(u32),
    /// There are several, with these names.
    Several(Vec<Name>),
}

pub(super) struct Search {
    hubs: Hubs,
    wanted: Option<Name>,
    found: watch::Sender<Finding>,
    clock: Clock,
    /// What was last logged, so that it is not logged again.
    said: String,
    /// The last hub of another version that would otherwise do, and when it was heard.
    other_version: Option<(Run, u32, Moment)>,
}

impl Search {
    pub fn new(wanted: Option<Name>, found: watch::Sender<Finding>) -> Self {
        let (hubs, clock) = (Hubs::new(wanted.clone()), Clock::start());
        Self { hubs, wanted, found, clock, said: String::new(), other_version: None }
    }

    fn now(&self) -> Moment {
        self.clock.now()
    }

    pub fn hear(&mut self, run: Run, beacon: Beacon) {
        if beacon.protocol != PROTOCOL {
            if self.wanted.as_ref().is_none_or(|wanted| *wanted == beacon.name) {
                self.other_version = Some((run, beacon.protocol, self.now()));
            }
            return;
        }
        self.hubs.hear(run, beacon.name.clone(), beacon.log, self.now());
        if matches!(self.hubs.choose(self.now()), Choice::Hub(chosen, _) if chosen == run) {
            self.found.send_replace(Finding::Hub(run, beacon));
        }
    }

    /// The hub to follow now, if it is there.
    pub fn hub(&mut self, has_bus: bool) -> Option<(Run, Name)> {
        let (finding, trouble) = match self.hubs.choose(self.now()) {
            Choice::Hub(run, name) => {
                if let Some(text) = self.if_unsaid(self.following(&name)) {
                    tracing::info!("{text}");
                }
                return Some((run, name));
            }
            Choice::Several(names) => (Finding::Several(names.clone()), several(&names)),
            Choice::Nobody => match self.other_version() {
                Some((_, protocol)) => {
                    let mismatch = Mismatch(("hub", protocol), ("relay or simulation", PROTOCOL));
                    (Finding::OtherVersion(protocol), mismatch.to_string())
                }
                None => (Finding::Nobody, self.waiting()),
            },
        };
        self.found.send_replace(finding);
        let has_listened = has_bus && self.now().since(Moment(0)) > AWAY_AFTER_MS;
        if has_listened && let Some(text) = self.if_unsaid(trouble) {
            tracing::warn!("{text}");
        }
        None
    }

    /// The run and the protocol of a hub that is there, but of another version.
    pub fn other_version(&self) -> Option<(Run, u32)> {
        let (run, protocol, heard) = self.other_version?;
        (self.now().since(heard) <= AWAY_AFTER_MS).then_some((run, protocol))
    }

    fn if_unsaid(&mut self, text: String) -> Option<&str> {
        (std::mem::replace(&mut self.said, text) != self.said).then_some(&self.said)
    }

    fn following(&self, name: &Name) -> String {
        let mut others = self.hubs.names();
        others.retain(|other| other != name);
        if others.is_empty() || self.wanted.is_some() {
            return format!("following the hub `{name}`");
        }
        let others = listed(&others);
        format!("following the hub `{name}`, and not {others}; give --hub-name to choose")
    }

    fn waiting(&self) -> String {
        let names = self.hubs.names();
        match &self.wanted {
            Some(wanted) if !names.is_empty() && !names.contains(wanted) => {
                format!("waiting for the hub `{wanted}`; the bus has only {}", listed(&names))
            }
            _ => "waiting for the hub, which is `tutela serve` with the same --bus".into(),
        }
    }
}

/// Asks the user to choose among hubs.
pub(super) fn several(names: &[Name]) -> String {
    let way = match names.iter().all(|name| *name == names[0]) {
        true => "serve each with a --hub-name of its own, and choose one by it",
        false => "choose one with --hub-name",
    };
    format!("the bus has {} hubs, {}; {way}", names.len(), listed(names))
}

fn listed(names: &[Name]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
