//! Teachers' requests, one write at a time: planned, stored, appended and acknowledged.

use std::collections::VecDeque;
use std::rc::Rc;

use jiff::Timestamp;

use tutela_core::gateway::{Answers, Gateway};
use tutela_core::log::{Change, Confirmation, Entry, Import, Plan, Refusal};
use tutela_core::practice::{PracticeChange, Stage};
use tutela_core::recovery::{Draft, Fetched};
use tutela_core::wire::Run;
use tutela_core::{Lesson, Moment, Name};
use uuid::Uuid;

use super::{Disk, Folder};
use crate::edition::Kind;
use crate::events::{AtHub, Event};
use crate::oracle::{Intent, LessonRecord, scope};
use crate::teacher::overrule;
use crate::world::World;
use crate::{Checked, Promise, require};

#[derive(Clone, Debug)]
pub enum Request {
    Teach(Uuid, Box<Lesson>),
    /// Lessons that are all in order, each with a new id.
    Import(Vec<Lesson>),
    Undo(Vec<Uuid>),
    Pause(Option<Name>),
    Resume(Option<Name>),
    SavePauses,
    NextEdition,
    Stage(Stage),
    /// Whether one role may guess, or else all.
    CloseCalls(Option<Kind>, bool),
    Retire(Name),
    /// The owner's choice about entries that the hub lacks.
    Settle(Rc<Fetched>),
}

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

fn refused(cause: impl ToString) -> (Promise, String) {
    (Promise::Lessons, format!("a sound request was refused: {}", cause.to_string()))
}

fn changes(plan: Plan) -> Vec<Change> {
    if let Plan::Write(change) = plan { vec![change] } else { Vec::new() }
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
        world: &mut World,
    ) -> Checked {
        if let Request::Pause(robot) = &request {
            pause(robot.as_deref(), gateway, world)?;
        }
        self.requests.push_back(request);
        Ok(())
    }

    /// Begins the next write, unless one is under way.
    pub fn begin(
        &mut self,
        gateway: &mut Gateway,
        folder: &mut Folder,
        world: &mut World,
    ) -> Checked {
        while self.is_idle()
            && let Some(request) = self.requests.pop_front()
        {
            let at = Timestamp::from_millisecond(world.now.cast_signed()).expect("runs are short");
            let mut answers = Answers::new();
            let entries = if let Request::Settle(fetched) = &request {
                let drafts = plan_settlement(fetched, folder, at, world)?;
                let stamp = || world.rng.bits().cast_signed();
                gateway.log_end().entries_of_drafts(drafts, "owner".into(), at, stamp)
            } else {
                let changes = plan(&request, &mut answers, gateway, folder, world)?;
                let stamp = || world.rng.bits().cast_signed();
                gateway.log_end().entries(changes, "ann".into(), at, stamp)
            };
            if !entries.is_empty() {
                self.write = Some(Write { request, entries, answers });
                world.after(1..80, Event::Hub(AtHub::Written(self.run)));
            }
        }
        Ok(())
    }

    pub fn finish(
        &mut self,
        gateway: &mut Gateway,
        now: Moment,
        disk: &mut Disk,
        world: &mut World,
    ) -> Checked {
        let Some(write) = self.write.take() else { return Ok(()) };
        if world.now < disk.full_until {
            world.journal.count("writes refused by a full disk");
            return Ok(());
        }
        let folder = &mut disk.folder;
        let before = folder.head();
        write.commit(folder, world);
        if let Request::Teach(id, _) = write.request
            && let Some(last) = write.entries.last()
            && matches!(last.change, Change::Teach(_) | Change::Confirm(_))
        {
            folder.acknowledged.push((id, last.mark.revision));
        }
        gateway.follow(&write.entries, &write.answers, now).map_err(refused)?;
        gateway.publish();
        world.oracle.history.check_vanished(before, gateway.log())?;
        world.oracle.check_settlement(before, &write.entries)?;
        world.oracle.history.check_hub(gateway.log(), folder)
    }

    /// A write under way may reach the disk, though nobody is told.
    pub fn crash(self, folder: &mut Folder, world: &mut World) {
        if let Some(write) = self.write.filter(|_| world.rng.percent(50)) {
            world.journal.count("writes stored but never acknowledged");
            write.commit(folder, world);
        }
    }
}

impl Write {
    /// Stores the entries, and tells the oracle what the teacher meant by each.
    fn commit(&self, folder: &mut Folder, world: &mut World) {
        for entry in &self.entries {
            let head = folder.head();
            let edition = world.oracle.history.at(head).edition;
            let intent = match (&entry.change, &self.request) {
                (Change::Pause { robot, paused }, _) => {
                    Intent::Pause(scope(robot.as_deref()), *paused)
                }
                (Change::Practice(change), _) => match **change {
                    PracticeChange::Stage { stage, .. } => Intent::Stage(stage),
                    _ => unreachable!("no teacher asks for {change:?}"),
                },
                (_, Request::Settle(_)) => world.oracle.recovered_intent(entry, &self.entries),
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
                (_, Request::Undo(ids)) => {
                    Intent::Undo(world.oracle.history.at(head).not_undone(ids))
                }
                (_, &Request::CloseCalls(kind, guess)) => {
                    Intent::CloseCalls(Kind::bits(kind), guess)
                }
                (_, Request::NextEdition) => Intent::Task(edition.next()),
                (change, request) => unreachable!("{request:?} wrote {change:?}"),
            };
            world.journal.count(intent.counted_as());
            world.trace(format_args!("hub stores {}: {intent:?}", entry.mark.revision));
            world.oracle.store(Some(head), entry.mark, intent);
            folder.log.push(entry.clone());
        }
    }
}

fn pause(robot: Option<&str>, gateway: &mut Gateway, world: &mut World) -> Checked {
    world.oracle.pause(scope(robot));
    gateway.pause(robot).map_err(refused)
}

fn plan(
    request: &Request,
    answers: &mut Answers,
    gateway: &mut Gateway,
    folder: &mut Folder,
    world: &mut World,
) -> Checked<Vec<Change>> {
    let head = world.oracle.history.at(folder.head());
    Ok(match request {
        Request::Teach(id, lesson) => plan_teach(*id, lesson, answers, gateway, folder, world)?,
        Request::Import(lessons) => {
            let mut import = Import::new(world.rng.id());
            let add = |lesson| gateway.plan_imported(&mut import, answers, lesson, Uuid::nil);
            // The task may have changed since the file was written.
            lessons.iter().cloned().try_for_each(add).map_or(Vec::new(), |()| import.changes)
        }
        Request::Undo(ids) => {
            let plan = gateway.log().plan_undo(ids.iter().copied());
            let are_known = ids.iter().all(|id| head.has_id(*id));
            require!(Lessons, plan.is_ok() == are_known, "undoing {ids:?} gave {plan:?}");
            plan.map(changes).unwrap_or_default()
        }
        Request::Pause(robot) => {
            pause(robot.as_deref(), gateway, world)?;
            Vec::new()
        }
        Request::Resume(robot) => {
            vec![gateway.log().plan_pause(robot.as_deref(), false).map_err(refused)?]
        }
        Request::SavePauses | Request::Retire(_) | Request::Settle(_) => Vec::new(),
        Request::NextEdition => {
            let task = head.edition.next().source().parse().map_err(refused)?;
            changes(gateway.log().plan_task(&task).map_err(refused)?)
        }
        Request::CloseCalls(kind, guess) => {
            let role = kind.map(|kind| kind.name().into());
            changes(gateway.log().plan_close_calls(role, *guess).map_err(refused)?)
        }
        Request::Stage(stage) => {
            let change = PracticeChange::Stage { role: Kind::Player.name().into(), stage: *stage };
            vec![Change::Practice(Box::new(change))]
        }
    })
}

fn plan_settlement(
    fetched: &Fetched,
    folder: &Folder,
    at: Timestamp,
    world: &mut World,
) -> Checked<Vec<Draft>> {
    fetched.plan(&folder.log, &"owner".into(), at).or_else(|misfit| {
        let is_task_old =
            world.oracle.hubs_log().edition.number < world.oracle.history.last_edition();
        require!(Memory, is_task_old, "the owner's choice was refused: {misfit}");
        world.journal.count("choices refused for an older task");
        world.request(0..1, Request::NextEdition);
        Ok(Vec::new())
    })
}

fn plan_teach(
    id: Uuid,
    lesson: &Lesson,
    answers: &mut Answers,
    gateway: &mut Gateway,
    folder: &mut Folder,
    world: &mut World,
) -> Checked<Vec<Change>> {
    let head = world.oracle.history.at(folder.head());
    let record = LessonRecord::new(id, lesson, head.edition);
    let conflicts = head.conflicts(&record);
    match gateway.plan_teach(id, lesson.clone()) {
        Ok((Plan::Write(change), answered)) => {
            *answers = answered;
            require!(Lessons, !head.has_id(id), "lesson {id} would be doubled");
            if let Change::Confirm(Confirmation { lesson, .. }) = change {
                let is_repeat =
                    head.live().any(|old| old.id == lesson && record.repeats(old, head.edition));
                require!(Lessons, is_repeat, "{id} would confirm {lesson}, and says otherwise");
                return Ok(vec![change]);
            }
            require!(Lessons, conflicts.is_empty(), "{id} would overwrite {conflicts:?}");
            return Ok(vec![change]);
        }
        Ok((Plan::Done(revision), _)) => {
            world.journal.count("answers repeated");
            folder.acknowledged.push((id, revision));
            world.oracle.history.check_hub(gateway.log(), folder)?;
        }
        Err(Refusal::Conflict(ids)) => {
            let is_right = ids.iter().all(|id| conflicts.contains(id));
            require!(Lessons, is_right, "{id} contradicts {conflicts:?}, not {ids:?}");
            world.journal.count("answers that contradict");
            overrule(lesson, ids, world);
        }
        Err(refusal) => {
            world.journal.count("answers refused");
            world.trace(format_args!("refused: {refusal}"));
        }
    }
    Ok(Vec::new())
}
