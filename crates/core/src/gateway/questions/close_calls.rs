//! How the teacher has lately answered where robots were torn between two actions.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use utoipa::ToSchema;

use super::QuestionId;
use crate::log::LogState;
use crate::task::{Role, RoleId};
use crate::wire::{Asked, CloseCall};
use crate::{ActionId, Answer, Taught};

/// How many questions' guesses are remembered, at least.
const REMEMBERED: usize = 4096;
/// How many of a role's latest answers are the evidence.
const RECENT: usize = 50;
/// So many answers each way along one line suggest that both actions are fine there.
const EACH_WAY: usize = 2;

/// A role's switch for close calls, and the evidence for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct CloseCallStatus {
    /// Whether unsure robots act on their best guess.
    pub guess: bool,
    /// How many close calls were answered lately.
    pub answered: usize,
    /// In how many of them the guess was right.
    pub agreed: usize,
}

#[derive(Default)]
pub(super) struct CloseCallAnswers {
    /// What robots would have guessed. The second map is the older, and is dropped as a whole.
    guesses: [BTreeMap<QuestionId, CloseCall>; 2],
    /// Newest first.
    answers: BTreeMap<RoleId, VecDeque<(CloseCall, Answer)>>,
}

impl CloseCallAnswers {
    pub fn report(&mut self, questions: &[Asked], log: &LogState) {
        for asked in questions.iter().take(REMEMBERED / 16) {
            let Some(call) = asked.close_call.filter(|_| asked.situation.fits(log.task())) else {
                continue;
            };
            if self.guesses[0].len() >= REMEMBERED {
                self.guesses[1] = std::mem::take(&mut self.guesses[0]);
            }
            self.guesses[0].insert(QuestionId::of(&asked.situation, log), call);
        }
    }

    pub fn learn(&mut self, lesson: &Taught, question: QuestionId) {
        let Some(call) = self.call(question) else { return };
        for guesses in &mut self.guesses {
            guesses.remove(&question);
        }
        let recent = self.answers.entry(lesson.situation.policy.role).or_default();
        recent.truncate(RECENT - 1);
        recent.push_front((call, lesson.answer()));
    }

    pub fn status(&self, role: &Role, log: &LogState) -> CloseCallStatus {
        let agrees = |(call, answer): &&(CloseCall, Answer)| answer.accepts(call.guess);
        CloseCallStatus {
            guess: log.close_calls().go_ahead(role),
            answered: self.recent(role.id).count(),
            agreed: self.recent(role.id).filter(agrees).count(),
        }
    }

    /// The two actions that a question is torn between, if its teacher keeps answering both ways.
    pub fn either(&self, question: QuestionId, role: RoleId) -> Option<[ActionId; 2]> {
        let pair = self.call(question)?.pair()?;
        let times = |action: ActionId| {
            let on_line = self.recent(role).filter(|(call, _)| call.pair() == Some(pair));
            on_line.filter(|(_, answer)| answer.accepts(action)).count()
        };
        pair.iter().all(|&action| times(action) >= EACH_WAY).then_some(pair)
    }

    fn call(&self, question: QuestionId) -> Option<CloseCall> {
        self.guesses.iter().find_map(|guesses| guesses.get(&question)).copied()
    }

    fn recent(&self, role: RoleId) -> impl Iterator<Item = &(CloseCall, Answer)> {
        self.answers.get(&role).into_iter().flatten()
    }
}
