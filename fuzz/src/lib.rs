//! A hub and an agent in mid-run, for the fuzz targets to feed.

use tutela_core::gateway::{Gateway, Output};
use tutela_core::host::{HostState, Reach};
use tutela_core::log::{Change, Entry, Follower, LogState, Pauses};
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::task::{RoleId, Task};
use tutela_core::wire::{Down, Query, Run, Up};
use tutela_core::{
    ActionId, Decider, EntryId, Mode, Moment, Observation, Revision, Situation, State, Value,
};
use uuid::Uuid;

/// A task with every kind of feature.
pub const TASK: &str = include_str!("../seeds/task/team.toml");
/// Parts the messages of one input.
pub const BETWEEN_MESSAGES: u8 = 0xc1;

pub struct Rig {
    pub gateway: Gateway,
    pub host_state: HostState,
    pub now: Moment,
    /// A robot of each role, in one team.
    pub deciders: Vec<Decider>,
    line: ConnectionId,
    follower: Follower,
}

impl Rig {
    pub fn new(source: &str) -> Self {
        let (mark, at) = (EntryId { revision: Revision(0), stamp: 0 }, jiff::Timestamp::UNIX_EPOCH);
        let first = Entry { mark, teacher: "ann".into(), at, change: Change::Task(source.into()) };
        let (log_state, now) = (LogState::read([&first]).unwrap(), Moment(0));
        let mut gateway = Gateway::new(&first, Mode::Real).unwrap();
        let mut host_state = HostState::new(Run(1), Mode::Real, log_state, Pauses::default());
        host_state.set_reach(Reach::Hub, now);
        let join =
            |role: u16| host_state.join(format!("r{role}").into(), RoleId(role), Some("t"), now);
        let roles = 0..gateway.log().task().roles.len() as u16;
        let deciders = roles.map(join).map(|robot| Decider::new(robot, 0)).collect();
        let (line, follower) =
            (gateway.open(Peer::Owner, now), Follower::new(Some(mark), Pauses::default()));
        Self { gateway, host_state, now: Moment(600), deciders, line, follower }
    }

    pub fn task(&self) -> &Task {
        self.gateway.log().task()
    }

    pub fn decide(&mut self, decider: usize, observation: Observation) {
        let decider = &mut self.deciders[decider];
        self.host_state.listen(decider.robot(), Some(&observation.observed), self.now);
        let role = self.host_state.role(decider.robot()).clone();
        self.host_state.decide(decider, observation, self.now, u32::MAX, |step| {
            assert!(role.admits(&step.situation.state));
        });
    }

    /// Has each robot that is still there observe zeros.
    pub fn observe(&mut self) {
        for decider in 0..self.deciders.len() {
            if let Some(robot) = self.host_state.robot(&format!("r{decider}")) {
                let observed =
                    State::from_elem(Value::from(false), self.host_state.role(robot).observed);
                self.decide(decider, observed.into());
            }
        }
    }

    pub fn teach(&mut self, situation: &Situation, action: ActionId) {
        let id = Uuid::from_u128(self.gateway.log().head().revision.0.into());
        let lesson = situation.lesson(self.task(), action);
        if let Ok((tutela_core::log::Plan::Write(change), answers)) =
            self.gateway.plan_teach(id, lesson)
        {
            let at = jiff::Timestamp::UNIX_EPOCH;
            let entries = self.gateway.log_end().entries(vec![change], "ann".into(), at, || 0);
            self.gateway.follow(&entries, &answers, self.now).unwrap();
            self.gateway.publish();
        }
    }

    pub fn up(&mut self, message: Up) {
        self.gateway.receive(self.line, message, self.now);
    }

    pub fn down(&mut self, message: Down) -> Option<Up> {
        match message {
            Down::Log(batch) => {
                let followed = self.follower.follow(&batch, self.now, |_| Ok::<_, ()>(()));
                self.host_state.learn(&followed.learned?, self.now).ok();
                while let Some(fit) = self.host_state.next_fit() {
                    self.host_state.install(fit.run());
                }
            }
            Down::TeamUpdates(updates) => self.host_state.hear(updates, self.now),
            Down::Teams(lists) => self.host_state.take_team_lists(lists, self.now),
            Down::Retired(name) => drop(self.host_state.to_retire(&name, self.now)),
            Down::Taken(name) => self.host_state.yield_name(&name, self.now),
            Down::Query(number, query) => {
                return Some(Up::Reply(number, self.host_state.reply(&query, self.now)));
            }
            Down::Monitor(message) => self.host_state.hear_monitor(message, self.now),
            Down::Recovery(_) => {}
            Down::Away(_) => self.host_state.set_reach(Reach::Teammates, self.now),
        }
        None
    }

    /// Lets a heartbeat pass, in which a teacher looks at everything and answers a question.
    /// Returns the messages that went each way.
    pub fn beat(&mut self) -> (Vec<Up>, Vec<Down>) {
        self.now = self.now + 250;
        let (gateway, now) = (&mut self.gateway, self.now);
        gateway.tick(now);
        gateway.query(Query::Robot("r0".into()), now);
        std::hint::black_box((gateway.roles(now), gateway.unreached(), gateway.robots(64)));
        std::hint::black_box((gateway.freed(), gateway.drift(now), gateway.question_count()));
        if let Some(question) = gateway.questions(64, now).first() {
            let role = self.task().role(question.situation.policy.role);
            self.teach(&question.situation, role.while_waiting);
        }
        let downs = self.gateway.take_outputs().into_iter().filter_map(|output| match output {
            Output::Send(_, message) => Some(message),
            _ => None,
        });
        let downs = Vec::from_iter(downs);
        let mut ups = Vec::from_iter(downs.iter().filter_map(|down| self.down(down.clone())));
        self.observe();
        ups.extend(self.host_state.tell(now));
        ups.iter().for_each(|up| self.up(up.clone()));
        (ups, downs)
    }
}
