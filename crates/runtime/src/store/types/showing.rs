//! A drive or a demonstration, as stored.

use serde::{Deserialize, Serialize};
use tutela_core::Name;
use tutela_core::showing::{Showing, ShowingKind};
use uuid::Uuid;

use super::Storable;

#[derive(Serialize, Deserialize)]
pub struct StoredShowing {
    id: Uuid,
    robot: Name,
    kind: StoredKind,
    is_open: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredKind {
    Drive,
    Demonstration,
}

impl Storable for Showing {
    type Stored = StoredShowing;

    fn to_stored(&self) -> StoredShowing {
        let kind = match self.kind {
            ShowingKind::Drive => StoredKind::Drive,
            ShowingKind::Demonstration => StoredKind::Demonstration,
        };
        StoredShowing { id: self.id, robot: self.robot.clone(), kind, is_open: self.is_open }
    }

    fn from_stored(StoredShowing { id, robot, kind, is_open }: StoredShowing) -> Self {
        let kind = match kind {
            StoredKind::Drive => ShowingKind::Drive,
            StoredKind::Demonstration => ShowingKind::Demonstration,
        };
        Self { id, robot, kind, is_open }
    }
}
