//! How much lessons are used, and which deserve a second look.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tutela_core::Lesson;
use tutela_core::gateway::{Doubt, Doubtful, Gateway};
use utoipa::ToSchema;
use uuid::Uuid;

/// What is known of a lesson, besides what it teaches.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct LessonUsage {
    /// About how many decisions it has driven since the hub started or the task changed.
    pub uses: u64,
    /// Whether it has survived a second look.
    pub confirmed: bool,
}

impl LessonUsage {
    pub(crate) fn of(ids: Vec<Uuid>, gateway: &Gateway) -> BTreeMap<Uuid, Self> {
        let usage = ids.into_iter().filter_map(|id| {
            let (lesson, _) = gateway.log().lesson(id)?;
            Some((id, Self { uses: gateway.uses(lesson), confirmed: lesson.is_confirmed }))
        });
        usage.collect()
    }
}

/// A lesson that deserves a second look.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DoubtfulLesson {
    /// The lesson.
    pub lesson: Lesson,
    /// The most pressing reason.
    pub why: Doubt,
    /// Whether its second look goes before the robots that wait.
    pub urgent: bool,
    /// About how many decisions it has driven.
    pub uses: u64,
}

/// Some lessons that deserve a second look.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Doubts {
    /// The most pressing first.
    pub doubts: Vec<DoubtfulLesson>,
    /// How many there are.
    pub total: usize,
}

impl Doubts {
    pub(crate) fn first(limit: usize, gateway: &Gateway) -> Self {
        let doubtful = gateway.doubtful();
        let total = doubtful.len();
        let named = |Doubtful { lesson, doubt, uses }| DoubtfulLesson {
            lesson: lesson.lesson(gateway.log().task()),
            why: doubt,
            urgent: doubt.is_urgent(),
            uses,
        };
        Self { doubts: doubtful.into_iter().take(limit).map(named).collect(), total }
    }
}
