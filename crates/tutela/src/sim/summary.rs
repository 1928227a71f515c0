//! What a run came to.

use std::fmt;
use std::time::Duration;

use indexmap::IndexMap;
use serde::Serialize;
use tutela_core::host::HostState;
use tutela_core::practice::{Stage, TrialResult};
use tutela_core::{Moment, Revision};
use tutela_worlds::{Counts, Simulation};

/// What one host did.
#[derive(Default)]
pub(super) struct Totals {
    pub robots: usize,
    pub decisions: u64,
    pub wrong: u64,
    pub is_judged: bool,
    pub panicked: u64,
    pub counts: Counts,
    pub phases: Vec<PhaseSummary>,
    messages: u64,
    waited_ms: u64,
    lessons_by_role: IndexMap<String, usize>,
    lessons_live: usize,
}

impl Totals {
    /// Takes what the host has counted, and the lessons after `began_at`.
    pub fn read(&mut self, host_state: &HostState, began_at: Revision, now: Moment) {
        for tally in host_state.tallies(now) {
            self.messages += tally.messages;
            self.waited_ms += tally.waited_ms;
        }
        let (log_state, roles) = (host_state.log(), &host_state.log().task().roles);
        self.lessons_live = roles.iter().map(|role| log_state.count(role.id)).sum();
        self.lessons_by_role = roles.iter().map(|role| (role.name.clone(), 0)).collect();
        for lesson in log_state.live_after(began_at) {
            self.lessons_by_role[lesson.situation.policy.role.index()] += 1;
        }
    }
}

/// What one phase of a scripted run came to, over all robots.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PhaseSummary {
    /// Its stage.
    pub stage: Stage,
    /// The trials that were played to their end.
    pub trials: u64,
    /// Their steps, added up.
    pub steps: u64,
    /// Their rewards, added up.
    pub reward: f64,
}

impl PhaseSummary {
    pub(super) fn new(stage: Stage) -> Self {
        Self { stage, trials: 0, steps: 0, reward: 0.0 }
    }

    pub(super) fn count(&mut self, TrialResult { stage, steps, reward }: TrialResult) {
        self.add(&Self { stage, trials: 1, steps: steps.into(), reward: reward.into() });
    }

    fn add(&mut self, other: &Self) {
        self.trials += other.trials;
        self.steps += other.steps;
        self.reward += other.reward;
    }
}

impl fmt::Display for PhaseSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stage, trials, steps, reward } = *self;
        let [steps, reward] = [steps as f64, reward].map(|sum| sum / trials.max(1) as f64);
        let stage = stage.word();
        write!(
            f,
            "{stage:10} {trials} trials, with {steps:.1} steps and a reward of {reward:.1} each"
        )
    }
}

/// What a run came to.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// How many robots there were.
    pub robots: usize,
    /// The actions that they chose, messages included.
    pub decisions: u64,
    /// The lessons taught in this run, less those taken back.
    pub lessons: usize,
    /// The same, for each role.
    pub lessons_by_role: IndexMap<String, usize>,
    /// All live lessons, with those of earlier runs.
    pub lessons_live: usize,
    /// The decisions that the scripted teacher would not accept, if there is one to judge them.
    pub wrong: Option<u64>,
    /// What robots sent to their teams.
    pub messages: u64,
    /// The time that robots spent waiting, added up.
    pub waited_ms: u64,
    /// The robots that stopped because of a fault in Tutela.
    pub panicked: u64,
    /// The phases of a scripted run with a `q` role.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<PhaseSummary>,
    /// How long the run took.
    pub seconds: f64,
    /// The worlds' own totals, under the simulation's name for them.
    #[serde(flatten)]
    pub counts: IndexMap<&'static str, Counts>,
}

impl Summary {
    pub(super) fn of(simulation: &impl Simulation, hosts: Vec<Totals>, took: Duration) -> Self {
        let sum = |part: fn(&Totals) -> u64| hosts.iter().map(part).sum();
        let is_judged = hosts.iter().all(|host| host.is_judged || host.decisions == 0);
        let mut counts = Counts::new();
        for (name, count) in hosts.iter().flat_map(|host| &host.counts) {
            *counts.entry(name).or_default() += count;
        }
        let mut phases = hosts[0].phases.clone();
        for host in &hosts[1..] {
            phases.iter_mut().zip(&host.phases).for_each(|(all, one)| all.add(one));
        }
        Self {
            phases,
            robots: hosts.iter().map(|host| host.robots).sum(),
            decisions: sum(|host| host.decisions),
            lessons: hosts[0].lessons_by_role.values().sum(),
            lessons_by_role: hosts[0].lessons_by_role.clone(),
            lessons_live: hosts[0].lessons_live,
            wrong: is_judged.then(|| sum(|host| host.wrong)),
            messages: sum(|host| host.messages),
            waited_ms: sum(|host| host.waited_ms),
            panicked: sum(|host| host.panicked),
            seconds: took.as_secs_f64(),
            counts: [(simulation.counts_name(), counts)].into(),
        }
    }
}

fn listed(counts: impl IntoIterator<Item = (impl fmt::Display, impl fmt::Display)>) -> String {
    let counts = counts.into_iter().map(|(name, count)| format!("{name} {count}"));
    counts.collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "robots     {}", self.robots)?;
        writeln!(f, "lessons    {} ({})", self.lessons, listed(&self.lessons_by_role))?;
        let wrong = self.wrong.map(|wrong| format!(" ({wrong} wrong)")).unwrap_or_default();
        writeln!(f, "decisions  {}{wrong}", self.decisions)?;
        writeln!(f, "messages   {}", self.messages)?;
        for (name, counts) in self.counts.iter().filter(|(_, counts)| !counts.is_empty()) {
            writeln!(f, "{name:10} {}", listed(counts))?;
        }
        self.phases.iter().try_for_each(|phase| writeln!(f, "{phase}"))?;
        write!(f, "seconds    {:.2}", self.seconds)
    }
}
