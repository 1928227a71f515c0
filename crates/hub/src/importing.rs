//! Imports: planned and followed a little at a time, and stored in one transaction.

use serde::{Deserialize, Serialize};
use tutela_core::log::Import;
use tutela_core::{Lesson, Name, Revision};
use tutela_sheet::LessonFile;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::writing::LESSONS_PER_TURN;
use crate::{Error, Hub};

/// What an import did, or would do.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    /// Its id, by which it can be undone.
    pub import: Uuid,
    /// How many lessons were new.
    pub added: usize,
    /// How many were already live.
    pub skipped: usize,
    /// How many of the new ones contradict another.
    pub contradictions: usize,
    /// The log's revision after it.
    pub revision: Revision,
    /// What was left out or assumed, and where the first contradictions are.
    pub notes: Vec<String>,
}

impl Hub {
    /// Imports lessons, all or none. Unlike answers, they may contradict each other.
    pub async fn import(&self, teacher: &str, lessons: Vec<Lesson>) -> Result<Imported, Error> {
        self.import_lines(teacher, lessons, Vec::new(), false, |_| {}).await
    }

    /// Adds one row of a log to the import `import`. It may contradict or repeat another.
    pub async fn record(
        &self,
        teacher: &str,
        import: Uuid,
        lesson: Lesson,
    ) -> Result<Revision, Error> {
        let (hub, teacher) = (self.clone(), Name::from(teacher));
        self.in_turn(async move {
            let mut plan = Import::new(import);
            plan.keeps_repeats = true;
            let plan = hub.plan_import(plan, vec![lesson], |_| {}).await?;
            hub.write(teacher, plan.changes).await
        })
        .await
    }

    /// Imports a file's lessons, all or none. `on_progress` gets the share that is done.
    pub async fn import_file(
        &self,
        teacher: &str,
        LessonFile { mut lessons, lines, notes }: LessonFile,
        dry_run: bool,
        on_progress: impl Fn(f64) + Send + Sync + 'static,
    ) -> Result<Imported, Error> {
        // A file cannot answer a check, and so cannot sway the error rate.
        lessons.iter_mut().for_each(|lesson| (lesson.chose, lesson.question) = (None, None));
        let mut imported = self.import_lines(teacher, lessons, lines, dry_run, on_progress).await?;
        imported.notes.splice(..0, notes.iter().map(ToString::to_string));
        Ok(imported)
    }

    async fn import_lines(
        &self,
        teacher: &str,
        lessons: Vec<Lesson>,
        lines: Vec<usize>,
        dry_run: bool,
        on_progress: impl Fn(f64) + Send + Sync + 'static,
    ) -> Result<Imported, Error> {
        const MOST_NOTED: usize = 10;
        let (hub, teacher) = (self.clone(), Name::from(teacher));
        self.in_turn(async move {
            hub.expect_write_of(lessons.len());
            let plan = Import::new(Uuid::new_v4());
            let plan = hub.plan_import(plan, lessons, |share| on_progress(share / 2.0)).await?;
            let added = plan.changes.len();
            let changes = if dry_run { Vec::new() } else { plan.changes };
            let written =
                hub.write_showing(teacher, changes, |share| on_progress(0.5 + share / 2.0));
            let noted = plan.contradictions.iter().take(MOST_NOTED).filter_map(|&at| lines.get(at));
            let notes =
                noted.map(|line| format!("line {line} contradicts another lesson")).collect();
            let (import, skipped, contradictions) =
                (plan.id, plan.skipped, plan.contradictions.len());
            Ok(Imported { import, added, skipped, contradictions, revision: written.await?, notes })
        })
        .await
    }

    async fn plan_import(
        &self,
        mut plan: Import,
        lessons: Vec<Lesson>,
        on_progress: impl Fn(f64),
    ) -> Result<Import, Error> {
        let total = lessons.len() as f64;
        let mut rest = lessons.into_iter();
        while rest.len() > 0 {
            let mut turn = rest.by_ref().take(LESSONS_PER_TURN).collect::<Vec<_>>().into_iter();
            let planned = self.with(move |gateway| {
                let rules = &mut gateway.rules;
                turn.try_for_each(|it| rules.plan_imported(&mut plan, it, Uuid::new_v4))
                    .map(|()| plan)
            });
            plan = planned.await??;
            on_progress(1.0 - rest.len() as f64 / total);
        }
        Ok(plan)
    }
}
