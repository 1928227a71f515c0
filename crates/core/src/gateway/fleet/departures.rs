//! Robots that are gone, remembered for the agents that were away when they went.

use std::collections::{BTreeMap, BTreeSet};

use crate::wire::Run;
use crate::{Moment, Name};

/// An agent that misses a forgotten departure takes the robot for silent, and asks.
const MOST_DEPARTURES: usize = 16_384;

/// The latest departures of one kind.
#[derive(Default)]
pub struct Departures {
    /// Each with the run that it has left, if it said `leave`.
    by_name: BTreeMap<Name, (Moment, Option<Run>)>,
    by_time: BTreeSet<(Moment, Name)>,
}

impl Departures {
    pub fn get(&self, name: &str) -> Option<Moment> {
        self.by_name.get(name).map(|(at, _)| *at)
    }

    pub fn run(&self, name: &str) -> Option<Run> {
        self.by_name.get(name)?.1
    }

    pub fn insert(&mut self, name: &Name, at: Moment, run: Option<Run>) {
        self.remove(name);
        self.by_name.insert(name.clone(), (at, run));
        self.by_time.insert((at, name.clone()));
    }

    pub fn remove(&mut self, name: &Name) {
        if let Some((at, _)) = self.by_name.remove(name) {
            self.by_time.remove(&(at, name.clone()));
        }
    }

    /// The one to forget, if there are too many.
    pub fn excess(&self) -> Option<Name> {
        let (_, oldest) = self.by_time.first()?;
        (self.by_name.len() > MOST_DEPARTURES).then(|| oldest.clone())
    }
}
