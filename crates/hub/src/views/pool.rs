//! A pooled role's table, and whose practice is in it.

use serde::Serialize;
use tutela_core::PolicyKey;
use tutela_core::log::LogState;
use tutela_core::practice::QSnapshot;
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
    /// The states in which an action has won the robots' vote, or that have advice.
    q: Vec<Choice>,
    /// The robots whose shares a teacher has taken out.
    taken_out: Vec<String>,
}

impl PoolView {
    /// The table of so many `robots`. `log` has the role's lessons.
    pub(crate) fn new(role: &Role, snapshot: &QSnapshot, robots: usize, log: &LogState) -> Self {
        let policy = PolicyKey { role: role.id, owner: None };
        Self {
            role: role.name.clone(),
            pooled: true,
            robots,
            trials: snapshot.practised,
            relearning: snapshot.is_provisional,
            q: Choice::rows(&snapshot.table(role), snapshot.practised, &policy, log),
            taken_out: log.practice_log().taken_out().map(|robot| robot.to_string()).collect(),
        }
    }

    pub(crate) fn not_pooled(role: &Role) -> Self {
        Self { role: role.name.clone(), ..Self::default() }
    }
}
