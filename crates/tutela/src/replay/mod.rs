//! Robots living through a recorded log, row by row, and being taught on the way.

mod by_action;
mod results;
mod row;

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Context;
pub use by_action::{ActionErrors, ByAction, Commonest};
pub use results::Summary;
pub use row::{ChosenBy, RowResult};
use tutela_core::host::RobotId;
use tutela_core::task::RoleId;
use tutela_core::{ActionId, Lesson, Mode, Observation, Outcome, Shown, State, Step};
use tutela_hub::Hub;
use tutela_runtime::HostHandle;
use tutela_runtime::link::Link;

use crate::sim::launch_host;
use crate::{SCRIPT, Stop};

/// The time that a row takes after a check, so that a person gets to answer some.
const CHECK_TIME: Duration = Duration::from_millis(100);

/// A log, and how to live through it.
pub struct Replay<'a> {
    /// The role that the rows are of. It only observes.
    pub role: RoleId,
    /// Each row's state, and the action that the log has for it.
    pub rows: &'a [(State, Option<ActionId>)],
    /// Whether the log's actions teach. If so, the hub must keep the world's clock.
    pub is_scripted: bool,
    /// How many consecutive segments to play side by side.
    pub robots: usize,
    /// The most rows for each robot.
    pub steps: Option<u32>,
    /// Drives the checks.
    pub seed: u64,
    /// The import that the log's lessons belong to, by which they can be undone together.
    pub import: uuid::Uuid,
    /// Counts the rows.
    pub progress: indicatif::ProgressBar,
    /// Ends the replay early.
    pub stop: Stop,
}

/// One robot's part of the log.
struct Segment {
    robot: RobotId,
    rows: Range<usize>,
    /// Whether it has asked about its next row.
    has_asked: bool,
}

impl Replay<'_> {
    /// Plays the log to its end. Call it inside an [`actix::System`].
    pub async fn run(&self, hub: &Hub) -> anyhow::Result<(Summary, Vec<RowResult>)> {
        let mode = if self.is_scripted { Mode::Lockstep } else { Mode::Simulated };
        let handle = launch_host(Link::in_memory(hub.connect()), mode).await?;
        let began_at = handle.state().log().head().revision;
        let mut segments = self.segments(&handle).await;
        let mut results = Vec::with_capacity(self.rows.len());
        let play = async {
            while !segments.is_empty() {
                let (epoch, played) = (handle.epoch(), results.len());
                for segment in &mut segments {
                    self.play(hub, &handle, segment, &mut results).await?;
                }
                segments.retain(|segment| !segment.rows.is_empty());
                self.progress.set_position(results.len() as u64);
                if results.len() == played {
                    handle.until(|handle| handle.epoch() > epoch).await;
                } else if !self.is_scripted && results[played..].iter().any(|it| it.checked) {
                    tokio::time::sleep(CHECK_TIME).await;
                }
            }
            anyhow::Ok(())
        };
        self.stop.run_until_cancelled(play).await.transpose()?;
        results.sort_by_key(|result| result.row);
        let summary =
            results::sum_up(&mut results, self.role, self.rows, handle.state().log(), began_at);
        handle.dismiss().await;
        Ok((summary, results))
    }

    async fn segments(&self, handle: &Rc<HostHandle>) -> Vec<Segment> {
        let guard = handle.lock().await;
        let start = |robot| self.rows.len() * robot / self.robots;
        let most = self.steps.map_or(self.rows.len(), |steps| steps as usize);
        let segment = |robot: usize| {
            let seed = self.seed.wrapping_add((robot as u64) << 32);
            Segment {
                robot: guard.join(format!("robot-{}", robot + 1).into(), self.role, None, seed),
                rows: start(robot)..start(robot + 1).min(start(robot) + most),
                has_asked: false,
            }
        };
        (0..self.robots).map(segment).filter(|segment| !segment.rows.is_empty()).collect()
    }

    /// Has a robot decide its next row, and moves it on unless it must wait.
    async fn play(
        &self,
        hub: &Hub,
        handle: &Rc<HostHandle>,
        segment: &mut Segment,
        results: &mut Vec<RowResult>,
    ) -> anyhow::Result<()> {
        let row = segment.rows.start;
        if segment.has_asked && handle.state().is_asking(segment.robot) {
            return Ok(());
        }
        let step = self.decide(handle, segment.robot, row).await?;
        let (by, action) = match step.outcome {
            Outcome::Asks(_) if self.is_scripted => {
                let action = self.teach(hub, handle, &step, row).await?;
                // It does what it was told, which ends its question.
                self.decide(handle, segment.robot, row).await?;
                (ChosenBy::Teacher, action)
            }
            Outcome::Alone { .. } | Outcome::Guessed { .. } | Outcome::Taught
                if segment.has_asked =>
            {
                (ChosenBy::Teacher, step.action)
            }
            Outcome::Alone { .. } | Outcome::Guessed { .. } | Outcome::Taught => {
                (ChosenBy::Robot, step.action)
            }
            outcome => {
                segment.has_asked |= matches!(outcome, Outcome::Asks(_));
                return Ok(());
            }
        };
        let checked = by == ChosenBy::Robot && step.outcome.check().is_some();
        if checked && self.is_scripted {
            self.teach(hub, handle, &step, row).await?;
        }
        results.push(RowResult { row, by, action, checked });
        (segment.rows.start, segment.has_asked) = (row + 1, false);
        Ok(())
    }

    async fn decide(
        &self,
        handle: &Rc<HostHandle>,
        robot: RobotId,
        row: usize,
    ) -> anyhow::Result<Step> {
        let context = Some(format!("Row {} of {}", row + 1, self.rows.len()));
        let shown = Some(Box::new(Shown { context, picture: None }));
        let (guard, mut decided) = (handle.lock().await, Vec::new());
        guard.observe(robot, Observation { shown, ..self.rows[row].0.clone().into() }, 1);
        guard.collect(&mut decided).await;
        let step = decided.pop().and_then(|decided| decided.step);
        step.with_context(|| format!("the robot panicked at row {}", row + 1))
    }

    /// Teaches the log's action for a row that has been decided, and waits until it is learned.
    async fn teach(
        &self,
        hub: &Hub,
        handle: &HostHandle,
        step: &Step,
        row: usize,
    ) -> anyhow::Result<ActionId> {
        let action = self.rows[row].1.with_context(|| format!("row {} has no action", row + 1))?;
        let task = handle.state().log().task().clone();
        let mut lesson = step.situation.lesson(&task, action);
        lesson.question = Some(Lesson::ASKED.into());
        lesson.chose =
            step.outcome.check().map(|_| task.role(self.role).action(step.action).name.clone());
        handle.caught_up(hub.import_row(SCRIPT, self.import, lesson).await?).await;
        Ok(action)
    }
}
