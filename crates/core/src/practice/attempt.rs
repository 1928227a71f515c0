//! A trial under way: the robot's table, its traces, and all that it has done so far.

use std::mem::take;
use std::sync::Arc;

use rand::Rng;
use tutela_learn::q::{Stays, Traces, Transition};
use uuid::Uuid;

use super::experience::{Stretch, parameters, replay};
use super::{Ending, Experience, QSnapshot, QTable, Stage, Trajectory, Trial};
use crate::monitor::TrackingState;
use crate::task::{Role, RoleId, Task};
use crate::{ActionId, Name, Revision, State};

pub(crate) struct Attempt {
    pub robot: Name,
    /// What the positions refer to.
    pub task: Arc<Task>,
    role: RoleId,
    /// With the entry that set it.
    pub stage: (Stage, Revision),
    pub history: QSnapshot,
    pub table: Arc<QTable>,
    /// The table as the trial found it.
    first_table: Arc<QTable>,
    stays: Stays<State>,
    traces: Traces<State>,
    /// The stretches that a silent tracker has ended.
    earlier: Vec<Stretch>,
    stretch: Stretch,
    /// How many of its transitions a later frame vouches for.
    covered: usize,
    /// The latest frame, as its epoch and sequence.
    frame: Option<(u64, u64)>,
    trail: Trajectory,
    pub ticket: Option<Uuid>,
    pub steps: u32,
    pub asked: u32,
    pub reward: f64,
}

impl Attempt {
    pub fn new(
        robot: Name,
        task: Arc<Task>,
        role: RoleId,
        stage: (Stage, Revision),
        (table, history): (Arc<QTable>, QSnapshot),
    ) -> Self {
        Self {
            robot,
            task,
            role,
            stage,
            history,
            first_table: table.clone(),
            table,
            stays: Stays::default(),
            traces: Traces::default(),
            earlier: Vec::new(),
            stretch: Vec::new(),
            covered: 0,
            frame: None,
            trail: Trajectory::default(),
            ticket: None,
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
    pub fn see(&mut self, tracking_state: &TrackingState) {
        let frame = Some((tracking_state.epoch, tracking_state.sequence));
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
        self.earlier.extend(Some(take(&mut self.stretch)).filter(|it| !it.is_empty()));
        self.traces = Traces::default();
        if self.stage.0 == Stage::Practise {
            self.table = self.first_table.clone();
            replay(Arc::make_mut(&mut self.table), &self.earlier, self.task.role(self.role));
        }
    }

    /// Figure 4 of the paper: go on with the stay, or else learn from it and choose ε-greedily.
    pub fn explore(
        &mut self,
        state: &State,
        allowed: impl Fn(usize) -> bool,
        rng: &mut impl Rng,
    ) -> Option<usize> {
        self.stays.ongoing(state).filter(|&action| allowed(action)).or_else(|| {
            let ended = self.stays.end(Some(state.clone()));
            self.learn(ended);
            self.table.epsilon_greedy(state, allowed, self.role().q.explore, rng)
        })
    }

    /// Counts an action. A message takes no time, and so is no step.
    pub fn step(
        &mut self,
        state: &State,
        action: ActionId,
        tracking_state: Option<&TrackingState>,
    ) {
        if self.stage.0 != Stage::Perform {
            let ended = self.stays.step(state, action.index());
            self.learn(ended);
        }
        if !self.role().action(action).is_message() {
            self.mark(Some(action), tracking_state);
            self.steps += 1;
        }
    }

    /// Adds a point to the trajectory.
    pub fn mark(&mut self, action: Option<ActionId>, tracking_state: Option<&TrackingState>) {
        if let Some(tracking_state) = tracking_state {
            self.trail.add(
                self.steps,
                action,
                tracking_state,
                &self.robot,
                self.task.role(self.role),
            );
        }
    }

    fn learn(&mut self, transition: Option<Transition<State>>) {
        let Some(transition) = transition else { return };
        if self.stage.0 == Stage::Practise {
            let parameters = parameters(self.role());
            Arc::make_mut(&mut self.table).practise(&transition, &mut self.traces, &parameters);
        }
        self.stretch.push(transition);
    }

    /// Ends the trial in `state`.
    pub fn end(mut self, id: Uuid, ending: Ending, state: &State) -> Trial {
        let last = match ending {
            Ending::Terminated => self.stays.end(None),
            Ending::Truncated => self.stays.end(Some(state.clone())),
            // Nobody knows what came of the last stay.
            Ending::Interrupted => None,
        };
        self.learn(last);
        self.earlier.push(take(&mut self.stretch));
        let (role, stage, follows) = (self.task.role(self.role), self.stage.0, self.history.last);
        if stage == Stage::Practise {
            (self.history.last, self.history.practised) = (Some(id), self.history.practised + 1);
        }
        Trial {
            id: self.ticket.unwrap_or(id),
            robot: self.robot,
            stage,
            ending,
            steps: self.steps,
            asked: self.asked,
            reward: self.reward,
            follows,
            table: self.history.holding(role, &self.table),
            experience: Experience::new(role, &self.earlier),
            trail: self.trail,
        }
    }
}
