//! The table that a pooled robot chooses from.

use std::sync::Arc;

use tutela_learn::q::{Traces, Transition};

use super::experience::{Stretch, parameters, replay};
use super::fleet_snapshot::PoolVersion;
use super::{Experience, QTable};
use crate::State;
use crate::task::Role;

/// The fleet's table over the robot's own, with what the robot has learned since it got that. Its
/// own table learns beside this one, and is all that it hands in.
pub(crate) struct PooledTable {
    /// That of the fleet's table, if there was one.
    version: Option<PoolVersion>,
    /// The host's epoch at which it was made.
    epoch: u64,
    table: Arc<QTable>,
    /// The table as the trial found it.
    first_table: Arc<QTable>,
    traces: Traces<State>,
}

impl PooledTable {
    /// `unsent` is the robot's practice that the fleet's table cannot hold yet.
    pub fn new<'a>(
        role: &Role,
        own: &QTable,
        fleet: Option<(PoolVersion, Arc<QTable>)>,
        unsent: impl Iterator<Item = &'a Experience>,
        epoch: u64,
    ) -> Self {
        let (version, fleet) = fleet.unzip();
        // The robot's own rows hold that practice already.
        let fleet = fleet.map(|fleet| {
            let mut table = own.joined(Some(&fleet));
            unsent.for_each(|experience| experience.practise(&mut table, role));
            table.only_states_of(&fleet)
        });
        let table = Arc::new(own.joined(fleet.as_ref()));
        Self { version, epoch, first_table: table.clone(), table, traces: Traces::default() }
    }

    /// Whether it is made from this version of the fleet's table, at this epoch of the host.
    pub fn is_of(&self, version: Option<PoolVersion>, epoch: u64) -> bool {
        (self.version, self.epoch) == (version, epoch)
    }

    /// Whether a practice trial may keep it to its end, although the fleet has learned more.
    pub fn may_last(&self, epoch: u64) -> bool {
        self.version.is_some() && self.epoch == epoch
    }

    pub fn table(&self) -> &QTable {
        &self.table
    }

    /// Readies it for another trial.
    pub fn carried_on(self) -> Self {
        Self { first_table: self.table.clone(), traces: Traces::default(), ..self }
    }

    pub fn practise(&mut self, transition: &Transition<State>, role: &Role) {
        Arc::make_mut(&mut self.table).practise(transition, &mut self.traces, &parameters(role));
    }

    /// Goes on as if the trial had had only these stretches.
    pub fn learn_again(&mut self, stretches: [&[Stretch]; 2], role: &Role) {
        self.table = self.first_table.clone();
        self.traces = Traces::default();
        for stretches in stretches {
            replay(Arc::make_mut(&mut self.table), stretches, role);
        }
    }
}
