//! The databases that a host writes to as its robots decide.

use std::path::Path;

use tutela_core::host::HostState;
use tutela_core::practice::{MAX_TRIAL_BYTES, StoreOp};

use super::TeamStore;
use super::practice::PracticeStore;
use crate::store::StoreError;

pub(crate) struct AgentStores {
    practice: PracticeStore,
    teams: TeamStore,
}

impl AgentStores {
    /// Gives `state` the practice that is stored in `folder`.
    pub fn load(
        folder: &Path,
        teams: TeamStore,
        state: &mut HostState,
    ) -> Result<Self, StoreError> {
        Ok(Self { practice: PracticeStore::load(folder, state)?, teams })
    }

    /// Takes what `state` has to store, and stores it if there is anywhere to.
    pub fn save(stores: Option<&mut Self>, state: &mut HostState) {
        let store_ops = state.take_store_ops();
        let changes = state.take_team_changes();
        for store_op in &store_ops {
            if let StoreOp::Complain(robot) = store_op {
                tracing::error!(
                    "a trial of `{robot}` is not recorded: it is over {} MiB; use fewer \
                 states or a lower max_steps",
                    MAX_TRIAL_BYTES >> 20
                );
            }
        }
        if let Some(stores) = stores {
            stores.practice.write(store_ops);
            stores.teams.write(changes);
        }
    }

    /// Waits until all is stored, and closes the files.
    pub async fn close(self) {
        self.practice.close().await;
        self.teams.close().await;
    }
}
