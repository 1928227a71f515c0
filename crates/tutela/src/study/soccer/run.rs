//! One striker through the paper's phases, as the monitor recorded it.

use anyhow::ensure;
use indexmap::IndexMap;
use serde::Serialize;
use tutela_core::State;
use tutela_core::practice::{Ending, QTable, Stage, Trajectory, Trial};
use tutela_hub::views::TrialQuery;
use tutela_worlds::soccer::{Behaviour, Features, Play, Strikers, Teacher};
use tutela_worlds::{Phase, Simulation};

use crate::sim::{Plan, Stepped};

pub(super) const PLAYS: usize = Play::ALL.len();
pub(super) const ROUNDS: usize = 6;
/// The paper counts a trial that has not scored by now as a failure.
pub(super) const FAILS_AT: u32 = 1500;

#[derive(Clone, Copy, Serialize)]
pub(super) struct TrialResult {
    /// With those that the robot spent standing and asking.
    pub steps: u32,
    pub reward: f64,
    pub scored: bool,
}

impl TrialResult {
    pub fn of(trial: &Trial) -> Self {
        let scored = trial.ending == Ending::Terminated;
        Self { steps: trial.steps + trial.asked, reward: trial.reward, scored }
    }

    pub fn has_failed(&self) -> bool {
        !self.scored || self.steps > FAILS_AT
    }
}

/// A state in which imitation left the robot with a behaviour that the teacher never means there.
#[derive(Default, Serialize)]
pub(super) struct Mistake {
    /// The four bits, as the paper writes them.
    pub state: String,
    /// The same by name.
    pub features: IndexMap<&'static str, bool>,
    pub taught: &'static str,
    pub after_practice: &'static str,
    /// Whether that is a behaviour which the teacher does mean.
    pub corrected: bool,
    #[serde(skip)]
    pub values: State,
}

impl Mistake {
    /// Its state in words.
    pub fn words(&self) -> String {
        let words = self.features.iter().map(|(name, value)| format!("{name} is {value}"));
        Vec::from_iter(words).join(", ")
    }
}

/// The trials of each phase, in order. A robot with no teacher has only `practice`.
#[derive(Default, Serialize)]
pub(super) struct Run {
    pub seed: u64,
    pub guided: Vec<TrialResult>,
    pub before: Vec<TrialResult>,
    pub practice: Vec<TrialResult>,
    pub after: Vec<TrialResult>,
    /// In how many states each practice trial changed the greedy behaviour.
    pub policy_changes: Vec<usize>,
    pub mistakes: Vec<Mistake>,
    /// The table after each guided and each practice trial.
    #[serde(skip)]
    pub tables: Vec<QTable>,
    /// For each play, the last evaluation's first goal.
    #[serde(skip)]
    pub goals: [Option<Trajectory>; PLAYS],
}

impl Run {
    pub async fn of(is_taught: bool, plan: &Plan) -> anyhow::Result<Self> {
        let mut fleet = Stepped::start(Strikers::default(), plan).await?;
        let role = fleet.simulation().task().roles[0].clone();
        let (mut run, mut last) = (Self { seed: plan.seed, ..Self::default() }, None);
        for phase in Strikers::PHASES {
            if !is_taught && phase.stage != Stage::Practise {
                continue;
            }
            let trials = play(&mut fleet, phase, &mut last).await?;
            let results = trials.iter().map(TrialResult::of);
            *match phase.stage {
                Stage::Imitate => &mut run.guided,
                Stage::Practise => &mut run.practice,
                Stage::Perform if run.practice.is_empty() => &mut run.before,
                Stage::Perform => &mut run.after,
            } = results.collect();
            if phase.stage != Stage::Perform {
                run.tables.extend(trials.iter().map(|trial| trial.table.table(&role)));
            } else if !run.after.is_empty() {
                let goals =
                    trials.into_iter().zip(0..).filter(|it| it.0.ending == Ending::Terminated);
                goals.for_each(|(trial, at)| _ = run.goals[at % PLAYS].get_or_insert(trial.trail));
            }
        }
        fleet.finish().await;

        let blank = QTable::new(role.actions.len());
        let taught = run.guided.len().checked_sub(1).map_or(&blank, |last| &run.tables[last]);
        let practised = &run.tables[run.guided.len()..];
        let earlier = [taught].into_iter().chain(practised);
        run.policy_changes =
            practised.iter().zip(earlier).map(|(now, then)| now.policy_changes(then)).collect();
        run.mistakes = mistakes(taught, practised.last().unwrap_or(taught));
        Ok(run)
    }

    pub fn steps(&self) -> u64 {
        let phases = [&self.guided, &self.before, &self.practice, &self.after];
        phases.into_iter().flatten().map(|trial| u64::from(trial.steps)).sum()
    }
}

/// Plays a phase, and reads its trials back from the hub. `last` is the last one read.
async fn play(
    fleet: &mut Stepped<Strikers>,
    phase: Phase,
    last: &mut Option<i64>,
) -> anyhow::Result<Vec<Trial>> {
    fleet.play(phase).await?;
    let query = TrialQuery { after: *last, q: Some(false), ..TrialQuery::default() };
    let mut trials = Vec::new();
    for listed in fleet.hub().trials(query).await?.trials {
        trials.push(fleet.hub().trial(listed.id).await?);
        *last = Some(listed.number);
    }
    let (found, wanted) = (trials.len(), phase.trials as usize);
    ensure!(found == wanted, "the monitor recorded {found} of {wanted} trials");
    Ok(trials)
}

fn mistakes(taught: &QTable, practised: &QTable) -> Vec<Mistake> {
    let mistake = |(state, _): (&State, _)| {
        let bits: [bool; 4] = std::array::from_fn(|feature| state[feature].is_true());
        let greedy =
            |table: &QTable| Behaviour::ALLOWED.get(table.greedy(state, |_| true)?).copied();
        let (before, after) = (greedy(taught)?, greedy(practised)?);
        Teacher::is_mistake(Features::from(bits), before).then(|| Mistake {
            state: bits.map(|bit| if bit { "1" } else { "0" }).concat(),
            features: Features::NAMES.into_iter().zip(bits).collect(),
            taught: before.name(),
            after_practice: after.name(),
            corrected: !Teacher::is_mistake(bits.into(), after),
            values: state.clone(),
        })
    };
    taught.rows().filter_map(mistake).collect()
}

/// The mean of a figure over the trials of one play.
pub(super) fn in_play(trials: &[TrialResult], play: usize, figure: fn(&TrialResult) -> f64) -> f64 {
    trials.iter().skip(play).step_by(PLAYS).map(figure).sum::<f64>() / ROUNDS as f64
}

/// The five trials, or what is known of each, of one round.
pub(super) fn in_round<T>(trials: &[T], round: usize) -> &[T] {
    &trials[round * PLAYS..][..PLAYS]
}

pub(super) fn failures(trials: &[TrialResult], round: usize) -> usize {
    in_round(trials, round).iter().filter(|trial| trial.has_failed()).count()
}
