//! Searching the live lessons.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::log::LogState;
use tutela_core::salience::Salience;
use tutela_core::task::{Misfit, Task};
use tutela_core::{Lesson, Revision, Taught};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::LessonUsage;
use super::lesson_search::LessonSearch;

/// The most imports that are listed.
const MOST_IMPORTS: usize = 100;

/// Which live lessons to list.
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LessonQuery {
    /// Only those after this revision.
    pub after: Option<u64>,
    /// Only those before this revision.
    pub before: Option<u64>,
    /// The most to list.
    pub limit: Option<usize>,
    /// Only those of this role.
    pub role: Option<String>,
    /// Only those of this import, drive or demonstration.
    pub import: Option<Uuid>,
    /// Words that must each be part of the action, teacher, robot, id or state, or be `feature=value`.
    pub search: Option<String>,
    /// Which come first.
    #[param(inline)]
    pub order: Option<Order>,
    /// Whether to give each lesson's use too.
    pub usage: Option<bool>,
    /// Whether to name the features that most likely decided each lesson too.
    pub deciding: Option<bool>,
}

/// Which lessons come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// The oldest.
    Oldest,
    /// The newest.
    Newest,
}

/// Some live lessons.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct LessonList {
    /// Those asked for.
    pub lessons: Vec<Lesson>,
    /// How many match the role, the import and the search, on this page or another.
    pub total: usize,
    /// The use of each, by its id, if that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<BTreeMap<Uuid, LessonUsage>>,
    /// Whether new lessons keep no picture or context, because the room for those is used up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pictures_full: bool,
    /// The features that most likely decided each, by its id, if that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deciding: Option<BTreeMap<Uuid, Vec<String>>>,
}

/// The latest imports that have live lessons, oldest first.
#[derive(Serialize, ToSchema)]
pub struct Imports {
    imports: Vec<ImportRow>,
}

#[derive(Serialize, ToSchema)]
struct ImportRow {
    import: Uuid,
    teacher: String,
    at: String,
    /// How many of its lessons are live.
    lessons: usize,
}

/// The live lessons at one moment. They can be searched on any thread.
pub struct Lessons {
    pub task: Arc<Task>,
    /// Oldest first.
    pub live: Vec<Arc<Taught>>,
}

impl Lessons {
    pub fn of(log_state: &LogState) -> Self {
        Self { task: log_state.task().clone(), live: log_state.live().cloned().collect() }
    }

    pub fn list(&self, query: &LessonQuery) -> Result<LessonList, Misfit> {
        let role = query.role.as_deref().map(|name| self.task.role_named(name)).transpose()?;
        let search = query.search.as_deref().unwrap_or_default();
        let searches: Vec<_> =
            self.task.roles.iter().map(|role| LessonSearch::new(search, role)).collect();
        let mut found: Vec<_> = self.live.iter().collect();
        found.retain(|lesson| {
            role.is_none_or(|role| role.id == lesson.situation.policy.role)
                && query.import.is_none_or(|import| lesson.import == Some(import))
                && searches[lesson.situation.policy.role.index()].matches(lesson)
        });
        if query.order == Some(Order::Newest) {
            found.reverse();
        }
        let page = found.iter().filter(|lesson| {
            query.after.is_none_or(|after| lesson.revision > Revision(after))
                && query.before.is_none_or(|before| lesson.revision < Revision(before))
        });
        let page = page.take(query.limit.unwrap_or(usize::MAX));
        let page: Vec<&Taught> = page.map(|lesson| &***lesson).collect();
        Ok(LessonList {
            lessons: page.iter().map(|taught| taught.lesson(&self.task)).collect(),
            total: found.len(),
            usage: None,
            pictures_full: false,
            deciding: (query.deciding == Some(true)).then(|| self.deciding(&page)),
        })
    }

    fn deciding(&self, page: &[&Taught]) -> BTreeMap<Uuid, Vec<String>> {
        let policies = page.iter().map(|lesson| (&lesson.situation.policy, Vec::new()));
        let mut policies = BTreeMap::from_iter(policies);
        for lesson in &self.live {
            if let Some(own) = policies.get_mut(&lesson.situation.policy) {
                own.push(&**lesson);
            }
        }
        let mut deciding = BTreeMap::new();
        for (policy, lessons) in policies {
            let role = self.task.role(policy.role);
            let salience = Salience::new(role, &lessons);
            for lesson in page.iter().filter(|lesson| lesson.situation.policy == *policy) {
                let features = salience.deciding(lesson).into_iter();
                let names = features.map(|feature| role.features[feature.index()].name.clone());
                deciding.insert(lesson.id, names.collect());
            }
        }
        deciding
    }

    pub fn imports(&self) -> Imports {
        let mut imports = IndexMap::<Uuid, (&Taught, usize)>::new();
        for lesson in &self.live {
            if let Some(import) = lesson.import {
                imports.entry(import).or_insert((lesson, 0)).1 += 1;
            }
        }
        let older = imports.len().saturating_sub(MOST_IMPORTS);
        let rows = imports.into_iter().skip(older).map(|(import, (first, lessons))| ImportRow {
            import,
            teacher: first.teacher.to_string(),
            at: first.at.to_string(),
            lessons,
        });
        Imports { imports: rows.collect() }
    }
}

impl LessonQuery {
    /// The lessons of `log_state` that this asks for.
    pub fn run(&self, log_state: &LogState) -> Result<LessonList, Misfit> {
        Lessons::of(log_state).list(self)
    }
}
