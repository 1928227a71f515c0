//! A pooled role's table, and whose practice is in it.

use serde::Serialize;
use tutela_core::PolicyKey;
use tutela_core::practice::FleetTable;
use tutela_core::task::Role;
use utoipa::ToSchema;

use super::trial::Choice;

/// What a role's robots have learned together.
#[derive(Default, Serialize, ToSchema)]
pub struct PoolView {
    role: String,
    /// Whether the task pools the role's practice. If not, the rest is empty.
    pooled: bool,
    /// How many robots have a share.
    robots: usize,
    /// How many practice trials are in those shares.
    trials: u64,
    /// Whether it lacks a share, because an undo or a redo is still being learned.
    relearning: bool,
    /// The states in which an action has won the robots' vote.
    q: Vec<Choice>,
    /// The robots whose shares a teacher has taken out.
    taken_out: Vec<String>,
}

impl PoolView {
    pub(crate) fn new(fleet: &mut FleetTable) -> Self {
        let snapshot = &fleet.snapshot().table;
        let (role, log) = (fleet.role(), fleet.log());
        let taught = log.taught(&PolicyKey { role: role.id, owner: None });
        Self {
            role: role.name.clone(),
            pooled: true,
            robots: fleet.robots(),
            trials: snapshot.practised,
            relearning: snapshot.is_provisional,
            q: Choice::all(role, &snapshot.table(role), taught),
            taken_out: log.taken_out().map(|robot| robot.to_string()).collect(),
        }
    }

    pub(crate) fn not_pooled(role: &Role) -> Self {
        Self { role: role.name.clone(), ..Self::default() }
    }
}
