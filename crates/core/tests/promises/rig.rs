//! A log, and hosts that follow it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, from_value, json};
use tutela_core::host::{HostState, Reach, RobotId};
use tutela_core::log::{Change, Entry, Import, Learned, LogState, Pauses, Plan, Refusal};
use tutela_core::policy::Reason;
use tutela_core::practice::{Feedback, PracticeChange, Stage, StoreOp, Trial};
use tutela_core::task::{Task, TaskChangeError};
use tutela_core::wire::{FromMonitor, Guide, Query, Run, TeamList, TeamLists, TeamUpdates, Up};
use tutela_core::{Decider, EntryId, Lesson, Mode, Moment, Observation, Outcome, Revision};
use uuid::Uuid;

/// A task whose one role, `r`, has these settings and observes these features.
pub fn task(settings: &str, observes: &str) -> String {
    format!(
        "name = 't'\n[roles.r]\nactions = ['wait', 'left', 'right']\nwhile_waiting = 'wait'\n\
         {settings}\n[roles.r.observes]\n{observes}\n"
    )
}

pub fn entry(revision: u64, change: Change) -> Arc<Entry> {
    let mark = EntryId { revision: Revision(revision), stamp: 0 };
    Arc::new(Entry { mark, teacher: "ann".into(), at: jiff::Timestamp::UNIX_EPOCH, change })
}

pub struct Log {
    pub entries: Vec<Arc<Entry>>,
    pub log_state: LogState,
}

impl Log {
    pub fn new(source: &str) -> Self {
        let first = entry(0, Change::Task(source.into()));
        Self { log_state: LogState::read([&*first]).unwrap(), entries: vec![first] }
    }

    pub fn write(&mut self, change: Change) {
        let entry = entry(self.entries.len() as u64, change);
        self.log_state.apply(&entry).unwrap();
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
        self.carry_out(self.log_state.plan_teach(id, &from_value(lesson).unwrap())?);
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
        self.log_state.plan_imported(&mut import, lesson, || id).unwrap();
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
        self.carry_out(self.log_state.plan_undo([id]).unwrap());
    }

    pub fn stage(&mut self, stage: Stage) {
        self.write(Change::Practice(Box::new(PracticeChange::Stage { role: "r".into(), stage })));
    }

    pub fn retask(&mut self, source: &str) -> Result<(), TaskChangeError> {
        self.carry_out(self.log_state.plan_task(&source.parse::<Task>().unwrap())?);
        Ok(())
    }

    pub fn host(&self) -> Host {
        self.host_of_run(0)
    }

    pub fn host_of_run(&self, run: u64) -> Host {
        let mut log_state = LogState::read(self.entries.iter().map(|entry| &**entry)).unwrap();
        log_state.fit_all();
        let mut host_state = HostState::new(Run(run), Mode::Real, log_state, Pauses::default());
        host_state.set_reach(Reach::Hub, Moment(0));
        Host { host_state, now: Moment(0), deciders: BTreeMap::new() }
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
    pub host_state: HostState,
    pub now: Moment,
    deciders: BTreeMap<RobotId, Decider>,
}

impl Host {
    /// Takes the entries that it lacks, and leaves the fitting for later.
    pub fn learn(&mut self, log: &Log) {
        let entries = log.entries[self.host_state.log().head().revision.0 as usize + 1..].to_vec();
        let learned = Learned { anew: false, entries, pauses: log.log_state.pauses().clone() };
        self.host_state.learn(&learned, self.now).unwrap();
    }

    pub fn fit(&mut self) {
        while let Some(fit) = self.host_state.next_fit() {
            self.host_state.install(fit.run());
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
            asked_ms: self.now.0,
        }));
        let task_version = self.host_state.log().task_version();
        self.host_state.take_team_lists(TeamLists { task_version, lists }, self.now);
        robot
    }

    pub fn join_unlisted(&mut self, name: &str, role: &str, team: Option<&str>) -> RobotId {
        let role = self.host_state.log().task().role_named(role).unwrap().id;
        let robot = self.host_state.join(name.into(), role, team, self.now);
        self.deciders.insert(robot, Decider::new(robot, 0));
        robot
    }

    pub fn observe(&mut self, state: Json) -> Reply {
        self.line(json!({"state": state}))
    }

    /// The reply to a line of the agent protocol. Its robot is `r1` unless it names one.
    pub fn line(&mut self, line: Json) -> Reply {
        let name = line["robot"].as_str().unwrap_or("r1");
        let robot = self.host_state.robot(name).unwrap_or_else(|| self.join(name, "r", None));
        let role = self.host_state.role(robot).clone();
        let observed = role.observation(&from_value(line["state"].clone()).unwrap()).unwrap();
        let allowed: Option<Vec<String>> = from_value(line["allowed"].clone()).unwrap();
        self.host_state.listen(robot, Some(&observed), self.now);
        let observation = Observation {
            barred: allowed.map(|allowed| role.masked(&allowed).unwrap()).unwrap_or_default(),
            failed: line["failed"] == true,
            did: line["did"].as_str().map(|did| role.action_named(did).unwrap()),
            feedback: Feedback {
                reward: line["reward"].as_f64().unwrap_or(0.0),
                end: from_value(line["end"].clone()).unwrap(),
                shuns_waiting: true,
            },
            ..observed.into()
        };
        let (decider, mut steps) = (self.deciders.get_mut(&robot).unwrap(), Vec::new());
        self.host_state.decide(decider, observation, self.now, u32::MAX, |step| steps.push(step));
        let last = steps.last().unwrap();
        let reply = match last.outcome {
            Outcome::Asks(reason) => Reply::Asks(reason),
            Outcome::Waits(_) | Outcome::Ends { .. } => Reply::Waits,
            Outcome::Paused => Reply::Paused,
            _ => {
                let names = steps.iter().map(|step| role.action(step.action).name.as_str());
                return Reply::Does(Vec::from_iter(names).join(" "));
            }
        };
        assert_eq!(last.action, role.while_waiting);
        reply
    }

    /// Has the monitor say that it holds no tables.
    pub fn recall_nothing(&mut self) {
        let tables = FromMonitor::Tables { after: None, tables: Vec::new(), more: false };
        self.host_state.hear_monitor(tables, self.now);
    }

    /// Guides `r1` for good, and says whether the guide was taken.
    pub fn guide(&mut self, action: &str) -> bool {
        let permit = Some(Uuid::from_u128(self.now.0 as u128));
        let guide = Guide { action: action.into(), for_ms: 1 << 40, permit };
        self.host_state.reply(&Query::Guide("r1".into(), guide), self.now).progress.guide.is_some()
    }

    /// The trials that have ended since the last call, which the monitor then has.
    pub fn trials(&mut self) -> Vec<Arc<Trial>> {
        let held = |op| if let StoreOp::Hold(trial) = op { Some(trial) } else { None };
        let trials = Vec::from_iter(self.host_state.take_store_ops().into_iter().filter_map(held));
        if let Some(last) = trials.last() {
            self.host_state.hear_monitor(FromMonitor::Recorded(last.id), self.now);
        }
        trials
    }

    /// The team updates that are due.
    pub fn updates(&mut self) -> Vec<TeamUpdates> {
        let messages = self.host_state.tell(self.now).into_iter();
        messages
            .filter_map(|up| if let Up::TeamUpdates(it) = up { Some(it) } else { None })
            .collect()
    }

    pub fn hear(&mut self, updates: Vec<TeamUpdates>) {
        updates.into_iter().for_each(|updates| self.host_state.hear(updates, self.now));
    }
}
