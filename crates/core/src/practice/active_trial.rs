//! A trial under way: the robot's table, its traces, and all that it has done so far.

use std::mem::take;
use std::sync::Arc;

use rand::Rng;
use tutela_learn::q::{Stays, Traces, Transition};
use uuid::Uuid;

use super::experience::{Stretch, parameters, replay};
use super::fleet_snapshot::PoolVersion;
use super::pooled_table::PooledTable;
use super::{
    Advice, AdvisedTable, Ending, Experience, Feedback, QSnapshot, QTable, RobotContext, Stage,
    Tracker, TrackingState, Trajectory, Trial, TrialResult,
};
use crate::log::LogState;
use crate::task::{Role, RoleId, Task};
use crate::{ActionId, Name, Revision, Situation, State};

/// How a robot's trial stands when it decides.
#[derive(Clone, Copy)]
pub enum TrialView {
    /// It goes on.
    Running {
        /// Whether the robot's table is about to come, or to learn a guided trial.
        awaits_table: bool,
        /// Whether the monitor's rewards are reaching the robot.
        tracker: Tracker,
    },
    /// It has just ended.
    Ended {
        /// Whether Tutela ended it, rather than the robot's own program.
        is_unannounced: bool,
        /// What came of it, unless it was interrupted.
        result: Option<TrialResult>,
    },
}

pub(crate) struct ActiveTrial {
    pub robot: Name,
    /// What the positions refer to.
    pub task: Arc<Task>,
    role: RoleId,
    pub stage: Stage,
    /// The entry that set the stage.
    pub staged_at: Revision,
    /// The host's epoch at which it was last found to be current.
    pub epoch: u64,
    /// Whether it goes on with a play whose trial was interrupted.
    pub began_mid_play: bool,
    pub history: QSnapshot,
    pub table: Arc<QTable>,
    /// The table as the trial found it.
    first_table: Arc<QTable>,
    /// What a robot of a pooled role chooses from.
    pooled: Option<PooledTable>,
    /// How many of the fleet's practice trials that holds.
    pub fleet_trials: u64,
    stays: Stays<State>,
    /// Whether the table or the advice behind the open stay has changed, so that it must not go on.
    must_choose: bool,
    traces: Traces<State>,
    /// The stretches that a silent tracker has ended.
    earlier: Vec<Stretch>,
    stretch: Stretch,
    /// How many of its transitions a later frame vouches for.
    covered: usize,
    /// The latest frame, as its epoch and sequence.
    frame: Option<(u64, u64)>,
    trajectory: Trajectory,
    /// The id that came with its first guide.
    pub guided_id: Option<Uuid>,
    /// What lessons and rules say in its latest state.
    advice: Option<Advice>,
    /// The best action that the robot has tried or been advised there.
    pub best: Option<ActionId>,
    pub steps: u32,
    pub asked: u32,
    pub reward: f64,
}

impl ActiveTrial {
    pub fn new(robot: &RobotContext, table: Arc<QTable>, history: QSnapshot, epoch: u64) -> Self {
        let (stage, staged_at) = robot.log.practice_log().stage(robot.role);
        Self {
            robot: robot.name.clone(),
            task: robot.log.task().clone(),
            role: robot.role.id,
            stage,
            staged_at,
            epoch,
            began_mid_play: false,
            history,
            first_table: table.clone(),
            table,
            pooled: None,
            fleet_trials: 0,
            stays: Stays::default(),
            must_choose: false,
            traces: Traces::default(),
            earlier: Vec::new(),
            stretch: Vec::new(),
            covered: 0,
            frame: None,
            trajectory: Trajectory::default(),
            guided_id: None,
            advice: None,
            best: None,
            steps: 0,
            asked: 0,
            reward: 0.0,
        }
    }

    pub fn role(&self) -> &Role {
        self.task.role(self.role)
    }

    /// Credits the last step with a finite reward. Before the first, nothing has earned it.
    pub fn earn(&mut self, reward: f64) {
        self.stays.reward(reward);
        if self.steps > 0 {
            self.reward = (self.reward + reward).clamp(f64::MIN, f64::MAX);
        }
    }

    /// Notes the latest frame. If it is a new one, the tracker outlived all transitions so far.
    pub fn see(&mut self, poses: &TrackingState) {
        let frame = Some((poses.epoch, poses.sequence));
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.covered = self.stretch.len();
        }
    }

    /// Unlearns all since the tracker's last frame: a reward that nobody saw is not "no reward".
    pub fn lose_tracker(&mut self) {
        self.stays = Stays::default();
        if self.stretch.is_empty() {
            return;
        }
        self.stretch.truncate(take(&mut self.covered));
        self.earlier.extend(Some(take(&mut self.stretch)).filter(|kept| !kept.is_empty()));
        self.traces = Traces::default();
        if self.stage == Stage::Practise {
            self.learn_again();
        }
    }

    /// Goes on with a practice trial as if it had begun with this table.
    pub fn rebase(&mut self, table: Arc<QTable>, history: QSnapshot) {
        self.first_table = table;
        self.history = history;
        self.must_choose = true;
        self.learn_again();
    }

    fn learn_again(&mut self) {
        self.table = self.first_table.clone();
        let table = Arc::make_mut(&mut self.table);
        let role = self.task.role(self.role);
        replay(table, &self.earlier, role);
        replay(table, std::slice::from_ref(&self.stretch), role);
        self.learn_pooled_again();
    }

    /// Whether it lacks a pooled table to choose from, or should take up this newer `version`.
    pub fn needs_pooled(&self, version: Option<PoolVersion>) -> bool {
        let is_under_way = self.stage == Stage::Practise && self.steps > 0;
        self.pooled.as_ref().is_none_or(|pooled| {
            !(pooled.is_of(version, self.epoch) || is_under_way && pooled.may_last(self.epoch))
        })
    }

    /// Goes on as if it had begun with the pooled table that is made from its own.
    pub fn set_pooled(&mut self, make: impl FnOnce(&QTable) -> PooledTable) {
        if self.stage == Stage::Practise {
            self.pooled = Some(make(&self.first_table));
            self.must_choose = true;
            self.learn_pooled_again();
        } else {
            self.pooled = Some(make(&self.table));
        }
    }

    fn learn_pooled_again(&mut self) {
        if let Some(pooled) = &mut self.pooled {
            let stretches = [&self.earlier, std::slice::from_ref(&self.stretch)];
            pooled.learn_again(stretches, self.task.role(self.role));
        }
    }

    /// What the robot chooses from.
    fn advised_table(&self) -> AdvisedTable<'_> {
        AdvisedTable {
            table: self.pooled.as_ref().map_or(&self.table, PooledTable::table),
            practised: self.fleet_trials.max(self.history.practised),
            advice: self.advice.as_ref(),
        }
    }

    /// Whether a teacher's correction holds in the latest state.
    pub fn is_corrected(&self) -> bool {
        self.advice.as_ref().is_some_and(|advice| advice.is_correction)
    }

    /// The best action in the latest state, if practice prefers it to what was advised.
    pub fn overruling(&self) -> Option<ActionId> {
        let advice = self.advice.as_ref()?;
        self.best.filter(|best| !advice.actions.contains(best))
    }

    /// Looks up the best action that the robot has tried or been advised in `situation`, and may
    /// take.
    pub fn find_best(&mut self, log: &LogState, situation: &Situation) -> Option<ActionId> {
        let role = log.task().role(situation.policy.role);
        let advice = Advice::of(log, situation);
        let id = |advice: &Option<Advice>| advice.as_ref().map(|advice| advice.id);
        self.must_choose |= id(&advice) != id(&self.advice);
        self.advice = advice;
        let best = self.advised_table().greedy(&situation.state, allowed(role, situation));
        self.best = best.map(|action| ActionId(action as u16));
        self.best
    }

    /// Figure 4 of the paper: go on with the stay, or else learn from it and choose ε-greedily.
    pub fn explore(
        &mut self,
        role: &Role,
        situation: &Situation,
        feedback: Feedback,
        rng: &mut impl Rng,
    ) -> Option<ActionId> {
        let state = &situation.state;
        // A robot that has lost a sensor or a teammate is taught what to do, and does not guess.
        if self.best.is_none() && state.iter().any(|value| value.is_null()) {
            return None;
        }
        let shunned = feedback.shuns_waiting.then_some(role.while_waiting.index());
        let may_try = |action| allowed(role, situation)(action) && Some(action) != shunned;
        let must_choose = take(&mut self.must_choose);
        let ongoing = self.stays.ongoing(state).filter(|&action| may_try(action) && !must_choose);
        let action = ongoing.or_else(|| {
            let ended = self.stays.end(Some(state.clone()));
            self.learn(ended);
            self.advised_table().epsilon_greedy(state, may_try, self.role().q.explore, rng)
        });
        action.map(|action| ActionId(action as u16))
    }

    /// How it is recorded, should it end this way. The rest of a play is no result, but a guided
    /// trial begins wherever its teacher does.
    pub fn recorded_as(&self, ending: Ending) -> Ending {
        let is_partial = self.began_mid_play && self.stage != Stage::Imitate;
        if is_partial { Ending::Interrupted } else { ending }
    }

    /// Whether the monitor is to record it, should it end this way.
    pub fn is_worth_keeping(&self, ending: Ending) -> bool {
        match (self.stage, self.recorded_as(ending)) {
            (Stage::Imitate | Stage::Perform, Ending::Interrupted) => false,
            (Stage::Perform, _) => self.steps > 0 || self.asked > 0,
            _ => self.steps > 0,
        }
    }

    /// Counts an action. A message takes no time, and so is no step.
    pub fn step(&mut self, state: &State, action: ActionId, poses: Option<&TrackingState>) {
        if self.stage != Stage::Perform {
            let ended = self.stays.step(state, action.index());
            self.learn(ended);
        }
        if !self.role().action(action).is_message() {
            self.add_point(Some(action), poses);
            self.steps += 1;
        }
    }

    /// Adds a point to the trajectory.
    pub fn add_point(&mut self, action: Option<ActionId>, poses: Option<&TrackingState>) {
        let Some(poses) = poses else { return };
        self.trajectory.add(self.steps, action, poses, &self.robot, self.task.role(self.role));
    }

    fn learn(&mut self, transition: Option<Transition<State>>) {
        let Some(transition) = transition else { return };
        if self.stage == Stage::Practise {
            let parameters = parameters(self.role());
            Arc::make_mut(&mut self.table).practise(&transition, &mut self.traces, &parameters);
            if let Some(pooled) = &mut self.pooled {
                pooled.practise(&transition, self.task.role(self.role));
            }
        }
        self.stretch.push(transition);
    }

    /// Ends the trial in `state`, and gives back what it chose from, if that was pooled.
    pub fn end(mut self, id: Uuid, ending: Ending, state: &State) -> (Trial, Option<PooledTable>) {
        let last = match ending {
            Ending::Terminated => self.stays.end(None),
            Ending::Truncated => self.stays.end(Some(state.clone())),
            // Nobody knows what came of the last stay.
            Ending::Interrupted => None,
        };
        self.learn(last);
        let ending = self.recorded_as(ending);
        self.earlier.push(take(&mut self.stretch));
        let role = self.task.role(self.role);
        let follows = self.history.last;
        if self.stage == Stage::Practise {
            self.history.last = Some(id);
            self.history.practised += 1;
            self.history.generation += 1;
        }
        let trial = Trial {
            id: self.guided_id.unwrap_or(id),
            robot: self.robot,
            stage: self.stage,
            ending,
            steps: self.steps,
            asked: self.asked,
            reward: self.reward,
            follows,
            table: self.history.holding(role, &self.table),
            experience: Experience::new(role, &self.earlier),
            trail: self.trajectory,
        };
        (trial, self.pooled.map(PooledTable::carried_on))
    }
}

/// Whether a Q table's column is an action that may be taken in `situation`.
fn allowed(role: &Role, situation: &Situation) -> impl Fn(usize) -> bool {
    |action| role.allows(ActionId(action as u16), &situation.state, &situation.barred)
}
