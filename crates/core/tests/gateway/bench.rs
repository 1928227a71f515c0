//! A gateway with a clock, a store that never fails, and hosts that say what they are told to.

use tutela_core::gateway::{Gateway, Output, Question};
use tutela_core::log::{Change, Entry, Plan};
use tutela_core::policy::Reason;
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::task::RoleId;
use tutela_core::wire::{Asked, Down, Head, Report, RobotView, Run, Status, Tally, Up};
use tutela_core::{ActionId, EntryId, Lesson, Mode, Moment, PolicyKey, Revision, Situation};
use uuid::Uuid;

pub const TASK: &str = r#"
name = "test"
[roles.a]
actions = ["wait", "left", "right"]
while_waiting = "wait"
shares = ["red"]
[roles.a.observes]
red = "bool"
front = "number"
"#;
pub const LEFT: ActionId = ActionId(1);
pub const RIGHT: ActionId = ActionId(2);

pub struct Bench {
    pub gateway: Gateway,
    pub now: Moment,
    pub ids: u128,
    /// The stamp of every entry that it writes.
    pub stamp: i64,
}

pub struct Host {
    pub line: ConnectionId,
    pub head: Head,
}

pub fn situation(front: f64) -> Situation {
    let policy = PolicyKey { role: RoleId(0), owner: None };
    let state = [true.into(), front.into()].into_iter().collect();
    Situation { policy, state, barred: Default::default() }
}

pub fn asked(front: f64, waiting: u64, waited_ms: u64) -> Asked {
    let (situation, reason, robots) = (situation(front), Reason::New, vec!["r1".into()]);
    Asked {
        close_call: None,
        situation,
        reason,
        waiting,
        robots,
        silent: Vec::new(),
        waited_ms,
        context: None,
        picture: None,
        benefit: None,
    }
}

/// Makes a report say that its host has one acting robot.
pub fn has(name: &str, age_ms: u64) -> impl Fn(&mut Report) {
    move |report| {
        report.tallies[0].robots[Status::Acting as usize] = 1;
        report.robots = vec![RobotView {
            name: name.into(),
            role: RoleId(0),
            team: None,
            status: Status::Acting,
            paused: report.head.paused.is_some(),
            paused_by_name: None,
            state: situation(0.0).state,
            action: LEFT,
            revision: Revision(report.head.run.0),
            age_ms,
            quiet_ms: 0,
        }];
    }
}

impl Bench {
    pub fn new() -> Self {
        Self::on(Mode::Real)
    }

    pub fn on(mode: Mode) -> Self {
        let (mark, change) =
            (EntryId { revision: Revision(0), stamp: 7 }, Change::Task(TASK.into()));
        let first = Entry { mark, teacher: "t".into(), at: Default::default(), change };
        Self { gateway: Gateway::new(&first, mode).unwrap(), now: Moment(0), ids: 0, stamp: 7 }
    }

    pub fn join(&mut self, run: u64) -> Host {
        self.join_as(Peer::Owner, run)
    }

    pub fn join_as(&mut self, peer: Peer, run: u64) -> Host {
        let (task_version, revision) =
            (self.gateway.log().task_version(), self.gateway.log().head().revision);
        let head = Head {
            run: Run(run),
            sequence: 0,
            clock_ms: 0,
            task_version,
            revision,
            paused: None,
            simulated: false,
        };
        Host { line: self.gateway.open(peer, self.now), head }
    }

    pub fn report(&mut self, host: &mut Host, fill: impl FnOnce(&mut Report)) {
        host.head.sequence += 1;
        host.head.clock_ms = self.now.0;
        let (questions, checks, robots, left, freed, uses) = Default::default();
        let (head, tallies) = (host.head, vec![Tally::default()]);
        let mut report = Report {
            head,
            tallies,
            questions,
            question_count: 0,
            kept_count: 0,
            sightings: Vec::new(),
            outcomes: Default::default(),
            crowds: Vec::new(),
            checks,
            robots,
            left,
            freed,
            uses,
            activity: Default::default(),
        };
        fill(&mut report);
        self.send(host, Up::Report(Box::new(report)));
    }

    pub fn ask(&mut self, host: &mut Host, questions: Vec<Asked>) {
        self.report(host, |report| report.questions = questions);
    }

    pub fn send(&mut self, host: &Host, message: Up) {
        self.gateway.receive(host.line, message, self.now);
    }

    pub fn pass(&mut self, ms: u64) {
        for _ in 0..ms / 50 {
            self.now = self.now + 50;
            self.gateway.tick(self.now);
        }
    }

    /// What was sent to `host` since the last call. What went to others is dropped.
    pub fn sent_to(&mut self, host: &Host) -> Vec<Down> {
        let outputs = self.gateway.take_outputs().into_iter();
        let sent = outputs.filter_map(|output| match output {
            Output::Send(line, message) if line == host.line => Some(message),
            _ => None,
        });
        sent.collect()
    }

    pub fn questions(&self) -> Vec<Question> {
        self.gateway.questions(100, self.now)
    }

    pub fn fronts(&self) -> Vec<f64> {
        self.questions().iter().map(|it| it.situation.state[1].get().unwrap()).collect()
    }

    pub fn robots(&self) -> [u64; 4] {
        self.gateway.roles(self.now)[0].tally.robots
    }

    pub fn lesson(&self, front: f64, action: ActionId) -> Lesson {
        situation(front).lesson(self.gateway.log().task(), action)
    }

    pub fn teach(&mut self, lesson: Lesson) -> Uuid {
        self.ids += 1;
        let id = Uuid::from_u128(self.ids);
        if let (Plan::Write(change), answers) = self.gateway.plan_teach(id, lesson).unwrap() {
            self.gateway.follow(&self.draft(vec![change]), &answers, self.now).unwrap();
            self.gateway.publish();
        }
        id
    }

    pub fn answer(&mut self, question: &Question, action: ActionId) -> Uuid {
        let lesson = question.situation.lesson(self.gateway.log().task(), action);
        self.teach(Lesson { question: Some(question.id.to_string()), ..lesson })
    }

    pub fn draft(&self, changes: Vec<Change>) -> Vec<Entry> {
        self.gateway.log_end().entries(changes, "t".into(), Default::default(), || self.stamp)
    }

    pub fn write_as(&mut self, teacher: &str, changes: Vec<Change>) {
        let end = self.gateway.log_end();
        let entries = end.entries(changes, teacher.into(), Default::default(), || self.stamp);
        self.gateway.append(&entries, self.now).unwrap();
    }

    pub fn write(&mut self, changes: Vec<Change>) {
        self.gateway.append(&self.draft(changes), self.now).unwrap();
    }
}
