//! How a role is named on the decision path.

use serde::{Deserialize, Serialize};

/// A role's position in its task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RoleId(pub u16);

impl RoleId {
    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0.into()
    }
}
