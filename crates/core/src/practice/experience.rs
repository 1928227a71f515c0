//! A trial's transitions as they are stored and sent, by name.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use tutela_learn::q::{Parameters, Traces, Transition};

use super::QTable;
use super::table::{is_discrete, placed, weight};
use crate::task::Role;
use crate::{ActionId, Readings, State};

/// Transitions that follow each other without a gap.
pub(super) type Stretch = Vec<Transition<State>>;

/// All that a table learns from one trial.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experience {
    /// The states that it passed through.
    pub states: Vec<Readings>,
    /// The role's actions at the time.
    pub actions: Vec<String>,
    /// As positions in those two. Where the tracker was silent, a new stretch begins.
    pub stretches: Vec<Vec<Transition<usize>>>,
}

pub(super) fn parameters(role: &Role) -> Parameters {
    let q = role.q;
    Parameters {
        rate: q.rate,
        discount: q.discount,
        trace_decay: q.trace_decay,
        explore: q.explore,
    }
}

/// The online updates of some stretches, made afterwards.
pub(super) fn replay(table: &mut QTable, stretches: &[Stretch], role: &Role) {
    for stretch in stretches {
        let mut traces = Traces::default();
        stretch.iter().for_each(|step| table.practise(step, &mut traces, &parameters(role)));
    }
}

impl Experience {
    pub(super) fn new(role: &Role, stretches: &[Stretch]) -> Self {
        let mut states = IndexSet::<State, RandomState>::default();
        let mut number = |state: &State| states.insert_full(state.clone()).0;
        let mut numbered = |step: &Transition<State>| Transition {
            state: number(&step.state),
            action: step.action,
            reward: step.reward,
            next: step.next.as_ref().map(&mut number),
        };
        let stretches =
            stretches.iter().map(|stretch| stretch.iter().map(&mut numbered).collect()).collect();
        Self {
            states: states.iter().map(|state| role.readings(state)).collect(),
            actions: role.actions.iter().map(|action| action.name.clone()).collect(),
            stretches,
        }
    }

    /// The stretches in `role`'s positions, without what no longer fits them.
    fn placed(&self, role: &Role) -> Vec<Stretch> {
        let states: Vec<_> = self.states.iter().map(|state| placed(role, state)).collect();
        let actions: Vec<_> =
            self.actions.iter().map(|name| role.action_named(name).ok()).collect();
        let state = |number: usize| states.get(number)?.clone();
        let transition = |step: &Transition<usize>| {
            Some(Transition {
                state: state(step.state)?,
                action: (*actions.get(step.action)?)?.index(),
                reward: step.reward,
                next: step.next.map_or(Some(None), |next| state(next).map(Some))?,
            })
        };
        self.stretches
            .iter()
            .map(|stretch| stretch.iter().filter_map(transition).collect())
            .collect()
    }

    /// What was done, and in which state, in `role`'s positions.
    pub(super) fn choices(&self, role: &Role) -> impl Iterator<Item = (State, ActionId)> {
        let steps = self.placed(role).into_iter().flatten();
        steps.map(|step| (step.state, ActionId(step.action as u16)))
    }

    /// Teaches `table` as a guided trial does.
    pub fn imitate(&self, table: &mut QTable, role: &Role) {
        self.placed(role).iter().for_each(|stretch| table.imitate(stretch, &parameters(role)));
    }

    /// Teaches `table` as a practice trial does.
    pub fn practise(&self, table: &mut QTable, role: &Role) {
        replay(table, &self.placed(role), role);
    }

    pub(super) fn is_sound(&self) -> bool {
        self.states.iter().all(is_discrete)
            && self.stretches.iter().flatten().all(|step| step.reward.is_finite())
    }

    pub(super) fn weight(&self) -> usize {
        self.states.iter().map(weight).sum::<usize>()
            + self.actions.iter().map(|name| name.len() + 3).sum::<usize>()
            + self.stretches.iter().map(|stretch| stretch.len() * 72 + 3).sum::<usize>()
    }
}
