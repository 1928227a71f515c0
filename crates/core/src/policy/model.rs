//! What a learner that generalises makes of lessons with nulls, choices and barred actions.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;
use tutela_learn::Method;

use super::voter::{self, Voter};
use super::{Reason, Verdict};
use crate::task::{Role, Task};
use crate::{ActionId, PolicyKey, Revision, Situation, Taught, Value};

/// The work of fitting one policy. It can run on any thread.
pub struct Fit {
    pub(crate) task: Arc<Task>,
    pub(crate) revision: Revision,
    pub(crate) key: PolicyKey,
    pub(crate) lessons: Vec<Arc<Taught>>,
}

/// The result of a [`Fit`].
pub struct Fitted {
    /// Each reading of a log has its own, so this also tells whose lessons were fitted.
    pub(crate) task: Arc<Task>,
    pub(super) revision: Revision,
    pub(super) key: PolicyKey,
    pub(super) model: Model,
}

impl Fit {
    /// Does the work.
    pub fn run(self) -> Fitted {
        let role = self.task.role(self.key.role);
        let fit = |(nulls, group)| (nulls, Choices::fit(role, group));
        let model = Model(by_nulls(self.lessons).into_iter().map(fit).collect());
        Fitted { task: self.task, revision: self.revision, key: self.key, model }
    }
}

impl Fitted {
    /// The policy that was fitted.
    pub fn key(&self) -> &PolicyKey {
        &self.key
    }

    /// Does now what the learner would put off, so that no decision pays for it.
    pub fn prepared(self) -> Self {
        for choices in self.model.0.values() {
            let voters = choices.second.values().chain([&choices.first]);
            voters.for_each(Voter::prepare);
        }
        self
    }
}

/// The positions of a state's nulls.
type Nulls = SmallVec<[u16; 8]>;

fn nulls(state: &[Value]) -> Nulls {
    (0..).zip(state).filter_map(|(at, value)| value.is_null().then_some(at)).collect()
}

fn by_nulls(lessons: Vec<Arc<Taught>>) -> HashMap<Nulls, Vec<Arc<Taught>>> {
    let mut groups = HashMap::<Nulls, Vec<_>>::default();
    for lesson in lessons {
        groups.entry(nulls(&lesson.situation.state)).or_default().push(lesson);
    }
    groups
}

/// The lessons of one policy that the others speak against, the most doubtful first.
///
/// This costs about two fits, for a table too, and can run on any thread.
pub fn doubtful(role: &Role, mut lessons: Vec<Arc<Taught>>) -> Vec<Arc<Taught>> {
    // A second choice differs from its neighbours for a reason.
    lessons.retain(|lesson| lesson.situation.barred.is_empty());
    let mut doubts = Vec::new();
    for group in by_nulls(lessons).into_values() {
        let found = tutela_learn::doubts(&voter::training(role, &group).0, Method::Forest);
        doubts.extend(found.into_iter().map(|(at, against)| (against, group[at].clone())));
    }
    doubts.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.revision.cmp(&b.1.revision)));
    doubts.into_iter().map(|(_, lesson)| lesson).collect()
}

/// A state with nulls is decided only by lessons with the same nulls.
pub(super) struct Model(HashMap<Nulls, Choices>);

impl Model {
    pub fn judge(&self, role: &Role, situation: &Situation) -> Verdict {
        let Some(choices) = self.0.get(&nulls(&situation.state)) else {
            return Verdict::Unsure(Reason::New, None);
        };
        choices.judge(role, situation).0
    }

    pub fn is_chance(&self, state: &[Value]) -> bool {
        self.0.get(&nulls(state)).is_some_and(|choices| choices.first.is_chance())
    }

    pub fn runner_up(
        &self,
        role: &Role,
        situation: &Situation,
        guess: ActionId,
    ) -> Option<ActionId> {
        let (_, voter) = self.0.get(&nulls(&situation.state))?.judge(role, situation);
        let is_other =
            |action| action != guess && role.allows(action, &situation.state, &situation.barred);
        voter.best_supported(&situation.state, is_other)
    }

    pub fn behind(&self, role: &Role, situation: &Situation, limit: usize) -> Vec<Arc<Taught>> {
        let Some(choices) = self.0.get(&nulls(&situation.state)) else { return Vec::new() };
        let (_, voter) = choices.judge(role, situation);
        voter.behind(&situation.state, limit)
    }
}

/// First choices, and for each action what to do when it is barred.
struct Choices {
    first: Voter,
    second: BTreeMap<ActionId, Voter>,
}

impl Choices {
    fn fit(role: &Role, lessons: Vec<Arc<Taught>>) -> Self {
        let those = |keep: &dyn Fn(&Situation) -> bool| -> Vec<_> {
            lessons.iter().filter(|lesson| keep(&lesson.situation)).cloned().collect()
        };
        let free = those(&|situation| situation.barred.is_empty());
        let first = if free.is_empty() || free.len() == lessons.len() {
            Voter::fit(role, lessons.clone())
        } else {
            // A lesson given while the usual action was barred says nothing against that action.
            let usual = Voter::fit(role, free);
            let is_first = |it: &Situation| {
                it.barred.is_empty() || !it.barred.contains(usual.favourite(&it.state))
            };
            Voter::fit(role, those(&is_first))
        };
        let second = first.actions().iter().filter_map(|&action| {
            let without = those(&|situation| situation.barred.contains(action));
            (!without.is_empty()).then(|| (action, Voter::fit(role, without)))
        });
        Self { second: second.collect(), first }
    }

    /// The verdict, and who gave it.
    fn judge(&self, role: &Role, situation: &Situation) -> (Verdict, &Voter) {
        let verdict = self.first.judge(role, situation);
        if let Verdict::Unsure(Reason::NotAllowed, _) = verdict
            && let Some(second) = self.second.get(&self.first.favourite(&situation.state))
        {
            return match second.judge(role, situation) {
                Verdict::Unsure(_, guess) => {
                    (Verdict::Unsure(Reason::NotAllowed, guess.or(verdict.guess())), second)
                }
                sure => (sure, second),
            };
        }
        (verdict, &self.first)
    }
}
