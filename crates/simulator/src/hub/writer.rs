//! Teachers' requests, one write at a time: planned, stored, appended and acknowledged.

use std::collections::VecDeque;

use jiff::Timestamp;
use tutela_core::Moment;
use tutela_core::gateway::{Answers, Gateway};
use tutela_core::log::{Change, Confirmation, Entry};
use tutela_core::practice::PracticeChange;
use tutela_core::rules::RuleChange;
use tutela_core::wire::Run;

use super::disk::Disk;
use super::folder::Folder;
use super::plan::{pause, plan, plan_settlement, refused};
use crate::Checked;
use crate::environment::Environment;
use crate::events::{AtHub, Event};
use crate::oracle::{Intent, LessonRecord, scope};
use crate::request::Request;
use crate::task::Kind;

/// Entries on their way to the disk.
struct Write {
    request: Request,
    entries: Vec<Entry>,
    answers: Answers,
}

pub struct Writer {
    run: Run,
    requests: VecDeque<Request>,
    write: Option<Write>,
}

impl Writer {
    pub fn new(run: Run) -> Self {
        Self { run, requests: VecDeque::new(), write: None }
    }

    pub fn is_idle(&self) -> bool {
        self.write.is_none()
    }

    pub fn request(
        &mut self,
        request: Request,
        gateway: &mut Gateway,
        env: &mut Environment,
    ) -> Checked {
        if let Request::Pause(robot) = &request {
            pause(robot.as_deref(), gateway, env)?;
        }
        self.requests.push_back(request);
        Ok(())
    }

    /// Begins the next write, unless one is under way.
    pub fn begin(
        &mut self,
        gateway: &mut Gateway,
        folder: &mut Folder,
        env: &mut Environment,
    ) -> Checked {
        while self.is_idle()
            && let Some(request) = self.requests.pop_front()
        {
            let at = Timestamp::from_millisecond(env.now.cast_signed()).expect("runs are short");
            let mut answers = Answers::new();
            let entries = if let Request::Settle(fetched) = &request {
                let drafts = plan_settlement(fetched, folder, at, env)?;
                let stamp = || env.rng.bits().cast_signed();
                gateway.log_end().entries_of_drafts(drafts, at, stamp)
            } else {
                let changes = plan(&request, &mut answers, gateway, folder, env)?;
                let stamp = || env.rng.bits().cast_signed();
                gateway.log_end().entries(changes, "ann".into(), at, stamp)
            };
            if !entries.is_empty() {
                self.write = Some(Write { request, entries, answers });
                env.after(1..80, Event::Hub(AtHub::Written(self.run)));
            }
        }
        Ok(())
    }

    pub fn finish(
        &mut self,
        gateway: &mut Gateway,
        now: Moment,
        disk: &mut Disk,
        env: &mut Environment,
    ) -> Checked {
        let Some(write) = self.write.take() else { return Ok(()) };
        if env.now < disk.full_until {
            env.recorder.count("writes refused by a full disk");
            return Ok(());
        }
        let folder = &mut disk.folder;
        let before = folder.head();
        write.commit(folder, env);
        if let Request::Teach(id, _) = write.request
            && let Some(last) = write.entries.last()
            && matches!(last.change, Change::Teach(_) | Change::Confirm(_))
        {
            folder.acknowledged.push((id, last.mark.revision));
        }
        gateway.follow(&write.entries, &write.answers, now).map_err(refused)?;
        gateway.publish();
        env.oracle.history.check_vanished(before, gateway.log())?;
        if let Request::Examples(_) = write.request {
            env.recorder.count("drives that taught");
            env.oracle.check_examples(before)?;
        }
        env.oracle.check_settlement(before, &write.entries)?;
        folder.check(gateway.log(), &env.oracle.history)
    }

    /// A write under way may reach the disk, though nobody is told.
    pub fn crash(self, folder: &mut Folder, env: &mut Environment) {
        if let Some(write) = self.write.filter(|_| env.rng.percent(50)) {
            env.recorder.count("writes stored but never acknowledged");
            write.commit(folder, env);
        }
    }
}

impl Write {
    /// Stores the entries, and tells the oracle what the teacher meant by each.
    fn commit(&self, folder: &mut Folder, env: &mut Environment) {
        for entry in &self.entries {
            let head = folder.head();
            let edition = env.oracle.history.at(head).edition;
            let intent = match (&entry.change, &self.request) {
                (Change::Pause { robot, paused }, _) => {
                    Intent::Pause(scope(robot.as_deref()), *paused)
                }
                (Change::Practice(change), _) => match &**change {
                    PracticeChange::Stage { stage, .. } => Intent::Stage(*stage),
                    PracticeChange::Undo(trial) => Intent::UndoTrial(trial.id, true),
                    PracticeChange::Share { is_out, .. } => Intent::Share(*is_out),
                    PracticeChange::Redo(trial) => Intent::UndoTrial(trial.id, false),
                    _ => unreachable!("no teacher asks for {change:?}"),
                },
                (_, Request::Settle(_)) => env.oracle.recovered_intent(entry, &self.entries),
                (&Change::Confirm(Confirmation { lesson, .. }), &Request::Teach(id, _)) => {
                    Intent::Confirm { id, lesson }
                }
                (_, Request::Teach(id, lesson)) => {
                    Intent::Teach(LessonRecord::new(*id, lesson, edition))
                }
                (Change::Teach(stored), Request::Import(lessons)) => {
                    let lesson = lessons.iter().find(|lesson| lesson.id == stored.id);
                    let lesson = lesson.expect("an imported lesson keeps an id that is free");
                    Intent::Teach(LessonRecord::new(stored.id.unwrap_or_default(), lesson, edition))
                }
                (Change::Teach(stored), Request::Examples(_)) => {
                    Intent::Teach(LessonRecord::new(stored.id.unwrap_or_default(), stored, edition))
                }
                (Change::Rule(RuleChange::Add(_)), Request::Rule(rule)) => {
                    Intent::Rule((**rule).clone())
                }
                // A rule that is sent again goes back to where it was meant to be.
                (_, Request::Rule(rule)) => Intent::MoveRule(rule.id, rule.before),
                (_, &Request::MoveRule(id, before)) => Intent::MoveRule(id, before),
                (_, Request::Undo(ids)) => {
                    Intent::Undo(env.oracle.history.at(head).not_undone(ids))
                }
                (_, &Request::CloseCalls(kind, guess)) => {
                    Intent::CloseCalls(Kind::bits(kind), guess)
                }
                (_, Request::NextEdition) => Intent::Task(edition.next()),
                (change, request) => unreachable!("{request:?} wrote {change:?}"),
            };
            env.recorder.count(intent.counted_as());
            env.trace(format_args!("hub stores {}: {intent:?}", entry.mark.revision));
            env.oracle.store(Some(head), entry.mark, intent);
            folder.log.push(entry.clone());
        }
    }
}
