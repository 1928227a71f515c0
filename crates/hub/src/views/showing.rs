//! Drives and demonstrations, as they are listed.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tutela_core::showing::{ShowingKind, ShowingRecord};
use utoipa::ToSchema;
use uuid::Uuid;

use super::Lessons;

/// Some showings.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct ShowingList {
    /// The demonstrations that are on, and then the others, newest first.
    pub showings: Vec<ShowingRow>,
}

/// One drive or demonstration.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct ShowingRow {
    /// What its lessons name as their `import`.
    pub import: Uuid,
    /// The robot that was shown.
    pub robot: String,
    /// Who moved it.
    pub kind: ShowingKind,
    /// Whether it is a demonstration that is under way.
    pub on: bool,
    /// On whose word it teaches.
    pub teacher: String,
    /// When it began.
    pub at: String,
    /// How many of its lessons are live.
    pub lessons: usize,
}

impl ShowingList {
    pub(crate) fn new(records: &[ShowingRecord], lessons: &Lessons) -> Self {
        let mut counts = HashMap::<Uuid, usize>::new();
        for import in lessons.live.iter().filter_map(|lesson| lesson.import) {
            *counts.entry(import).or_default() += 1;
        }
        let row = |record: &ShowingRecord| ShowingRow {
            import: record.showing.id,
            robot: record.showing.robot.to_string(),
            kind: record.showing.kind,
            on: record.showing.is_on(),
            teacher: record.teacher.to_string(),
            at: record.at.to_string(),
            lessons: counts.get(&record.showing.id).copied().unwrap_or_default(),
        };
        Self { showings: records.iter().map(row).collect() }
    }
}
