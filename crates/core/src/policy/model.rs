//! What a learner that generalises makes of lessons with nulls, choices and barred actions.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;
use tutela_learn::{Classifier, Examples, Forest, Mixture};

use super::encoding::Encoding;
use super::{Guess, Reason, Verdict};
use crate::task::{Learner, Role, Task};
use crate::{ActionId, PolicyKey, Revision, Situation, Taught, Value};

/// With fewer lessons than this, only a match is trusted.
const LEAST_LESSONS: usize = 5;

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
        let mut groups = HashMap::<Nulls, Vec<_>>::default();
        for lesson in self.lessons {
            groups.entry(nulls(&lesson.situation.state)).or_default().push(lesson);
        }
        let fitted = groups.into_iter().map(|(nulls, group)| (nulls, Choices::fit(role, group)));
        let model = Model(fitted.collect());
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
            voters.for_each(|voter| voter.classifier.prepare());
        }
        self
    }
}

/// The positions of a state's nulls.
type Nulls = SmallVec<[u16; 8]>;

fn nulls(state: &[Value]) -> Nulls {
    (0..).zip(state).filter_map(|(at, value)| value.is_null().then_some(at)).collect()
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

    pub fn behind(&self, role: &Role, situation: &Situation, limit: usize) -> Vec<Arc<Taught>> {
        let Some(choices) = self.0.get(&nulls(&situation.state)) else { return Vec::new() };
        let (_, voter) = choices.judge(role, situation);
        let behind = voter.classifier.behind(&voter.encoding.row(&situation.state), limit);
        behind.into_iter().map(|at| voter.lessons[at].clone()).collect()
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
        let second = first.actions.iter().filter_map(|&action| {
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

/// One classifier, fitted to some lessons.
struct Voter {
    lessons: Vec<Arc<Taught>>,
    /// The classes, sorted by name so that their order in the task changes nothing.
    actions: Vec<ActionId>,
    encoding: Encoding,
    classifier: Box<dyn Classifier>,
}

impl Voter {
    fn fit(role: &Role, lessons: Vec<Arc<Taught>>) -> Self {
        let name = |action: ActionId| role.action(action).name.as_str();
        let by_name: BTreeMap<_, _> =
            lessons.iter().map(|it| (name(it.action), it.action)).collect();
        let actions: Vec<ActionId> = by_name.into_values().collect();
        let encoding = Encoding::new(role, &lessons);
        let width = encoding.row(&lessons[0].situation.state).len();
        let mut examples = Examples::new(width, actions.len());
        for lesson in &lessons {
            let class = actions.partition_point(|&action| name(action) < name(lesson.action));
            examples.push(&encoding.row(&lesson.situation.state), class);
        }
        let classifier: Box<dyn Classifier> = match role.learner {
            Learner::Mixture => Box::new(Mixture::fit(&examples)),
            _ => Box::new(Forest::fit(&examples)),
        };
        Self { lessons, actions, encoding, classifier }
    }

    /// The action with the most support, among those that pass `keep`.
    fn best(&self, support: &[f32], keep: impl Fn(ActionId) -> bool) -> Option<Guess> {
        let guesses = self.actions.iter().zip(support).filter(|(action, _)| keep(**action));
        let best = guesses.rev().max_by(|(_, a), (_, b)| a.total_cmp(b));
        best.map(|(&action, &confidence)| Guess { action, confidence })
    }

    fn favourite(&self, state: &[Value]) -> ActionId {
        let opinion = self.classifier.opinion(&self.encoding.row(state));
        self.best(&opinion.support, |_| true).map_or(self.actions[0], |guess| guess.action)
    }

    fn judge(&self, role: &Role, Situation { state, barred, .. }: &Situation) -> Verdict {
        let opinion = self.classifier.opinion(&self.encoding.row(state));
        let guess = self.best(&opinion.support, |action| role.allows(action, state, barred));
        let most = opinion.support.iter().copied().fold(0.0, f32::max);
        let is_new =
            opinion.novel || self.lessons.len() < LEAST_LESSONS || self.encoding.is_unseen(state);
        match guess {
            _ if is_new => Verdict::Unsure(Reason::New, guess),
            Some(best) if best.confidence >= most => {
                let threshold = opinion.threshold.filter(|_| !role.one_threshold);
                let is_sure = best.confidence >= threshold.unwrap_or(role.sure_above);
                if is_sure { Verdict::Sure(best) } else { Verdict::Unsure(Reason::Unsure, guess) }
            }
            _ => Verdict::Unsure(Reason::NotAllowed, guess),
        }
    }
}
