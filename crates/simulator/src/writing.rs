//! Teachers' requests, one write at a time: planned, stored, appended and acknowledged.

use tutela_core::gateway::Gateway;
use tutela_core::log::{Change, Entry, Import, Plan, Refusal};
use tutela_core::wire::Run;
use tutela_core::{Lesson, Name};
use uuid::Uuid;

use crate::agenda::{AtHub, Event};
use crate::edition::Edition;
use crate::oracle::{Deed, Note, scope};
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
}

/// Entries on their way to the disk.
pub struct Write {
    request: Request,
    entries: Vec<Entry>,
}

fn refused(cause: impl ToString) -> (Promise, String) {
    (Promise::Lessons, format!("a sound request was refused: {}", cause.to_string()))
}

fn changes(plan: Plan) -> Vec<Change> {
    if let Plan::Write(change) = plan { vec![change] } else { Vec::new() }
}

fn next(edition: Edition) -> Edition {
    Edition { number: edition.number + 1, ..edition }
}

impl World {
    pub fn request(&mut self, request: Request) -> Checked {
        self.trace(format_args!("teacher: {request:?}"));
        let Some(process) = &mut self.hub.process else { return Ok(()) };
        if let Request::Pause(robot) = &request {
            process.gateway.pause(robot.as_deref()).map_err(refused)?;
            self.hub.paused |= scope(robot.as_deref());
        }
        process.requests.push_back(request);
        self.carry_out();
        self.begin_write()
    }

    fn begin_write(&mut self) -> Checked {
        while let Some(mut process) = self.hub.process.take_if(|it| it.write.is_none()) {
            let Some(request) = process.requests.pop_front() else {
                self.hub.process = Some(process);
                break;
            };
            let changes = self.plan(&mut process.gateway, &request)?;
            let (at, stamp) = (jiff::Timestamp::UNIX_EPOCH, || self.dice.bits().cast_signed());
            let entries = Vec::from_iter(process.gateway.entries(changes, "ann".into(), at, stamp));
            if !entries.is_empty() {
                process.write = Some(Write { request, entries });
                self.after(1..80, Event::Hub(AtHub::Written(process.run)));
            }
            self.hub.process = Some(process);
        }
        Ok(())
    }

    fn plan(&mut self, gateway: &mut Gateway, request: &Request) -> Checked<Vec<Change>> {
        let head = self.hub.folder.head();
        Ok(match request {
            Request::Teach(id, lesson) => self.plan_teach(gateway, *id, lesson)?,
            Request::Import(lessons) => {
                let mut import = Import::new(self.dice.id());
                let add = |it: &Lesson| gateway.plan_imported(&mut import, it.clone(), Uuid::nil);
                // The task may have changed since the file was written.
                lessons.iter().try_for_each(add).map_or(Vec::new(), |()| import.changes)
            }
            Request::Undo(ids) => {
                let plan = gateway.ledger().plan_undo(ids.iter().copied());
                let are_known = ids.iter().all(|id| self.book.has(head, *id));
                require!(Lessons, plan.is_ok() == are_known, "undoing {ids:?} gave {plan:?}");
                plan.map(changes).unwrap_or_default()
            }
            Request::Pause(robot) => {
                gateway.pause(robot.as_deref()).map_err(refused)?;
                self.hub.paused |= scope(robot.as_deref());
                Vec::new()
            }
            Request::Resume(robot) => {
                vec![gateway.ledger().plan_pause(robot.as_deref(), false).map_err(refused)?]
            }
            Request::SavePauses => Vec::new(),
            Request::NextEdition => {
                let task = next(self.book.edition(head)).source().parse().map_err(refused)?;
                changes(gateway.ledger().plan_task(&task).map_err(refused)?)
            }
        })
    }

    fn plan_teach(
        &mut self,
        gateway: &mut Gateway,
        id: Uuid,
        lesson: &Lesson,
    ) -> Checked<Vec<Change>> {
        let head = self.hub.folder.head();
        let note = Note::new(id, lesson, self.book.edition(head));
        match gateway.plan_teach(id, lesson.clone()) {
            Ok(Plan::Write(change)) => {
                require!(Lessons, !self.book.has(head, id), "lesson {id} would be doubled");
                let conflicts = self.book.conflicts(head, &note);
                require!(Lessons, conflicts.is_empty(), "{id} would overwrite {conflicts:?}");
                return Ok(vec![change]);
            }
            Ok(Plan::Done(revision)) => {
                self.count("answers repeated");
                self.hub.folder.acknowledged.push((id, revision));
                self.book.check_hub(gateway.ledger(), &self.hub.folder)?;
            }
            Err(Refusal::Conflict(ids)) => {
                let conflicts = self.book.conflicts(head, &note);
                let is_right = ids.iter().all(|id| conflicts.contains(id));
                require!(Lessons, is_right, "{id} contradicts {conflicts:?}, not {ids:?}");
                self.count("answers that contradict");
                self.overrule(lesson, ids);
            }
            Err(refusal) => self.trace(format_args!("refused: {refusal}")),
        }
        Ok(Vec::new())
    }

    pub fn finish_write(&mut self, run: Run) -> Checked {
        let process = self.hub.process.as_mut().filter(|process| process.run == run);
        let Some(write) = process.and_then(|process| process.write.take()) else { return Ok(()) };
        if self.now < self.hub.full_until {
            self.count("writes refused by a full disk");
            return self.begin_write();
        }
        self.commit(&write);
        if let Request::Teach(id, _) = write.request
            && let Some(last) = write.entries.last()
            && matches!(last.change, Change::Teach(_))
        {
            self.hub.folder.acknowledged.push((id, last.mark.revision));
        }
        if let Some(process) = &mut self.hub.process {
            let now = process.clock.read(self.now);
            process.gateway.append(&write.entries, now).map_err(refused)?;
            self.book.check_hub(process.gateway.ledger(), &self.hub.folder)?;
        }
        self.carry_out();
        self.begin_write()
    }

    /// Stores the entries, and tells the oracle what the teacher meant by each.
    pub fn commit(&mut self, Write { request, entries }: &Write) {
        for entry in entries {
            let head = self.hub.folder.head();
            let edition = self.book.edition(head);
            let deed = match (&entry.change, request) {
                (Change::Pause { robot, paused }, _) => {
                    self.hub.paused &= if *paused { !0 } else { !scope(robot.as_deref()) };
                    Deed::Pause(scope(robot.as_deref()), *paused)
                }
                (_, Request::Teach(id, lesson)) => Deed::Teach(Note::new(*id, lesson, edition)),
                (Change::Teach(stored), Request::Import(lessons)) => {
                    let lesson = lessons.iter().find(|lesson| lesson.id == stored.id);
                    let lesson = lesson.expect("an imported lesson keeps an id that is free");
                    Deed::Teach(Note::new(stored.id.unwrap_or_default(), lesson, edition))
                }
                (_, Request::Undo(ids)) => Deed::Undo(ids.clone()),
                (_, Request::NextEdition) => Deed::Task(next(edition)),
                (change, _) => unreachable!("{request:?} wrote {change:?}"),
            };
            self.count(deed.word());
            self.trace(format_args!("hub stores {}: {deed:?}", entry.mark.revision));
            self.book.write(Some(head), entry.mark, self.step, deed);
            self.hub.folder.log.push(entry.clone());
        }
    }
}
