//! What the log says of drives and demonstrations.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Name, Revision};

/// Who moves a robot while it is shown what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ShowingKind {
    /// A teacher, with guides.
    Drive,
    /// Its own program, which says what it `did`.
    Demonstration,
}

impl ShowingKind {
    /// Its name, as the API has it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Drive => "drive",
            Self::Demonstration => "demonstration",
        }
    }
}

/// One drive or demonstration. An entry opens it, and another may close it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Showing {
    /// What its lessons name as their `import`.
    pub id: Uuid,
    /// The robot that is shown.
    pub robot: Name,
    /// Who moves it.
    pub kind: ShowingKind,
    /// Whether it may gain lessons. A drive also needs the hub's permit, which soon runs out.
    pub is_open: bool,
}

impl Showing {
    /// Whether it is a demonstration that is under way.
    pub fn is_on(&self) -> bool {
        self.is_open && self.kind == ShowingKind::Demonstration
    }

    /// The same one, closed.
    pub fn closed(&self) -> Self {
        Self { is_open: false, ..self.clone() }
    }
}

/// A showing, with the entry that opened it.
#[derive(Clone, Debug)]
pub struct ShowingRecord {
    /// How it stands.
    pub showing: Showing,
    /// On whose word it teaches.
    pub teacher: Name,
    /// When it began, for display.
    pub at: jiff::Timestamp,
    /// Where it began.
    pub began: Revision,
}

/// Every showing, oldest first.
#[derive(Debug, Default)]
pub struct Showings {
    records: IndexMap<Uuid, ShowingRecord, RandomState>,
    /// Each robot's latest demonstration.
    demonstrations: BTreeMap<Name, Uuid>,
}

impl Showings {
    /// Follows an entry. What is closed stays so.
    pub(crate) fn apply(&mut self, record: ShowingRecord) {
        let Showing { id, ref robot, is_open, .. } = record.showing;
        if let Some(known) = self.records.get_mut(&id) {
            known.showing.is_open &= is_open;
            return;
        }
        if record.showing.is_on() {
            let earlier = self.demonstrations.insert(robot.clone(), id);
            earlier.inspect(|earlier| self.records[earlier].showing.is_open = false);
        }
        self.records.insert(id, record);
    }

    /// Closes all that teach on the word of a teacher whose token is revoked.
    pub(crate) fn revoke(&mut self, teacher: &str) {
        for record in self.records.values_mut().filter(|record| *record.teacher == *teacher) {
            record.showing.is_open = false;
        }
    }

    /// The showing with this id.
    pub fn get(&self, id: Uuid) -> Option<&ShowingRecord> {
        self.records.get(&id)
    }

    /// Whether this showing has ended. A drive is in the log only from its first lesson on.
    pub fn is_closed(&self, id: Uuid) -> bool {
        self.get(id).is_some_and(|record| !record.showing.is_open)
    }

    /// The demonstration that is under way on `robot`.
    pub fn demonstration(&self, robot: &str) -> Option<&ShowingRecord> {
        self.get(*self.demonstrations.get(robot)?).filter(|record| record.showing.is_open)
    }

    /// All of them, newest first.
    pub fn newest_first(&self) -> impl Iterator<Item = &ShowingRecord> {
        self.records.values().rev()
    }
}
