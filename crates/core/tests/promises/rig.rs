//! A log, and crews that follow it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, from_value, json};
use tutela_core::crew::{Bodies, Crew, RobotId};
use tutela_core::log::{Change, Entry, Import, Learned, Ledger, Pauses, Plan, Refusal};
use tutela_core::policy::Reason;
use tutela_core::task::{Task, TaskChangeError};
use tutela_core::wire::{Run, TeamList, TeamLists, Up, Voices};
use tutela_core::{Lesson, Mark, Mind, Moment, Observation, Outcome, Revision};
use uuid::Uuid;

/// A task whose one role, `r`, has these settings and observes these features.
pub fn task(settings: &str, observes: &str) -> String {
    format!(
        "name = 't'\n[roles.r]\nactions = ['wait', 'left', 'right']\nwhile_waiting = 'wait'\n\
         {settings}\n[roles.r.observes]\n{observes}\n"
    )
}

pub fn entry(revision: u64, change: Change) -> Arc<Entry> {
    let mark = Mark { revision: Revision(revision), stamp: 0 };
    Arc::new(Entry { mark, teacher: "ann".into(), at: jiff::Timestamp::UNIX_EPOCH, change })
}

pub struct Log {
    pub entries: Vec<Arc<Entry>>,
    pub ledger: Ledger,
}

impl Log {
    pub fn new(source: &str) -> Self {
        let first = entry(0, Change::Task(source.into()));
        Self { ledger: Ledger::read([&*first]).unwrap(), entries: vec![first] }
    }

    pub fn write(&mut self, change: Change) {
        let entry = entry(self.entries.len() as u64, change);
        self.ledger.apply(&entry).unwrap();
        self.entries.push(entry);
    }

    fn carry_out(&mut self, plan: Plan) {
        if let Plan::Write(change) = plan {
            self.write(change);
        }
    }

    fn next_id(&self) -> Uuid {
        Uuid::from_u128(self.entries.len() as u128)
    }

    pub fn put(&mut self, lesson: Json) -> Result<Uuid, Refusal> {
        let id = self.next_id();
        self.carry_out(self.ledger.plan_teach(id, &from_value(lesson).unwrap())?);
        Ok(id)
    }

    pub fn teach(&mut self, state: Json, action: &str) -> Uuid {
        self.put(json!({"state": state, "action": action})).unwrap()
    }

    /// Adds a lesson as a log's row is added: it may repeat or contradict another.
    pub fn record(&mut self, lesson: Json) -> Uuid {
        let (id, mut import) = (self.next_id(), Import::new(Uuid::nil()));
        import.keeps_repeats = true;
        let lesson: Lesson = from_value(lesson).unwrap();
        self.ledger.plan_imported(&mut import, lesson, || id).unwrap();
        self.write(import.changes.remove(0));
        id
    }

    /// Ten lessons over `x`: `left` from 0 to 4, and `right` from 10 to 14.
    pub fn teach_two_sides(&mut self, rest: &Json) {
        for x in (0..5).chain(10..15) {
            let mut state = rest.clone();
            state["x"] = x.into();
            self.teach(state, if x < 5 { "left" } else { "right" });
        }
    }

    pub fn undo(&mut self, id: Uuid) {
        self.carry_out(self.ledger.plan_undo([id]).unwrap());
    }

    pub fn retask(&mut self, source: &str) -> Result<(), TaskChangeError> {
        self.carry_out(self.ledger.plan_task(&source.parse::<Task>().unwrap())?);
        Ok(())
    }

    pub fn host(&self) -> Host {
        self.host_of_run(0)
    }

    pub fn host_of_run(&self, run: u64) -> Host {
        let mut ledger = Ledger::read(self.entries.iter().map(|entry| &**entry)).unwrap();
        ledger.fit_all();
        let mut crew = Crew::new(Run(run), Bodies::Real, ledger, Pauses::default());
        crew.set_connected(true, Moment(0));
        Host { crew, now: Moment(0), minds: BTreeMap::new() }
    }
}

#[derive(Debug, PartialEq)]
pub enum Reply {
    /// Messages and then an action, with spaces between.
    Does(String),
    Asks(Reason),
    Waits,
    Paused,
}

pub fn does(actions: &str) -> Reply {
    Reply::Does(actions.into())
}

pub struct Host {
    pub crew: Crew,
    pub now: Moment,
    minds: BTreeMap<RobotId, Mind>,
}

impl Host {
    /// Takes the entries that it lacks, and leaves the fitting for later.
    pub fn learn(&mut self, log: &Log) {
        let entries = log.entries[self.crew.ledger().head().revision.0 as usize + 1..].to_vec();
        let learned = Learned { anew: false, entries, pauses: log.ledger.pauses().clone() };
        self.crew.learn(&learned, self.now).unwrap();
    }

    pub fn fit(&mut self) {
        while let Some(fit) = self.crew.next_fit() {
            self.crew.install(fit.run());
        }
    }

    pub fn follow(&mut self, log: &Log) {
        self.learn(log);
        self.fit();
    }

    /// Adds a robot, and has a hub say that it knows of no more teammates.
    pub fn join(&mut self, name: &str, role: &str, team: Option<&str>) -> RobotId {
        let robot = self.join_unlisted(name, role, team);
        let lists = Vec::from_iter(team.map(|team| TeamList {
            team: team.into(),
            after: None,
            members: Vec::new(),
            is_last: true,
            gone: Vec::new(),
        }));
        let layout = self.crew.ledger().layout();
        self.crew.take_team_lists(TeamLists { layout, lists }, self.now);
        robot
    }

    pub fn join_unlisted(&mut self, name: &str, role: &str, team: Option<&str>) -> RobotId {
        let role = self.crew.ledger().task().role_named(role).unwrap().id;
        let robot = self.crew.join(name.into(), role, team, self.now);
        self.minds.insert(robot, Mind::new(robot, 0));
        robot
    }

    pub fn observe(&mut self, state: Json) -> Reply {
        self.line(json!({"state": state}))
    }

    /// The reply to a line of the agent protocol. Its robot is `r1` unless it names one.
    pub fn line(&mut self, line: Json) -> Reply {
        let name = line["robot"].as_str().unwrap_or("r1");
        let robot = self.crew.robot(name).unwrap_or_else(|| self.join(name, "r", None));
        let role = self.crew.role(robot).clone();
        let observed = role.observation(&from_value(line["state"].clone()).unwrap()).unwrap();
        let allowed: Option<Vec<String>> = from_value(line["allowed"].clone()).unwrap();
        self.crew.listen(robot, Some(&observed), self.now);
        let observation = Observation {
            barred: allowed.map(|allowed| role.masked(&allowed).unwrap()).unwrap_or_default(),
            failed: line["failed"] == true,
            ..observed.into()
        };
        let (mind, mut steps) = (self.minds.get_mut(&robot).unwrap(), Vec::new());
        mind.decide(&mut self.crew, observation, self.now, u32::MAX, |step| steps.push(step));
        let last = steps.last().unwrap();
        let reply = match last.outcome {
            Outcome::Asks(reason) => Reply::Asks(reason),
            Outcome::Waits(_) => Reply::Waits,
            Outcome::Paused => Reply::Paused,
            _ => {
                let names = steps.iter().map(|step| role.action(step.action).name.as_str());
                return Reply::Does(Vec::from_iter(names).join(" "));
            }
        };
        assert_eq!(last.action, role.while_waiting);
        reply
    }

    /// The voices that are due.
    pub fn voices(&mut self) -> Vec<Voices> {
        let messages = self.crew.tell(self.now).into_iter();
        messages.filter_map(|up| if let Up::Voices(it) = up { Some(it) } else { None }).collect()
    }

    pub fn hear(&mut self, voices: Vec<Voices>) {
        voices.into_iter().for_each(|voices| self.crew.hear(voices, self.now));
    }
}
