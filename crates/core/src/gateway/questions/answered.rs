//! Who has lately answered which question.

use std::collections::{BTreeMap, VecDeque};

use uuid::Uuid;

use super::QuestionId;
use crate::log::{Change, Confirmation, Entry, LogState, Plan, Refusal, Standing};
use crate::rules::RuleChange;
use crate::{Lesson, Name};

/// How many answers are remembered.
const REMEMBERED: usize = 1024;

/// The question that each lesson of a write answers. It goes with the write from plan to append.
pub type Answers = BTreeMap<Uuid, QuestionId>;

struct Given {
    question: QuestionId,
    /// Of the lesson, the confirmation or the rule.
    id: Uuid,
    teacher: Name,
}

/// Newest first.
#[derive(Default)]
pub struct Answered(VecDeque<Given>);

impl Answered {
    /// Lessons and rules name their questions in the log, so those are known after a restart too.
    pub fn follow(&mut self, entry: &Entry, answers: &Answers) {
        let question = match &entry.change {
            Change::Teach(lesson) => lesson.question.as_ref().and_then(|id| id.parse().ok()),
            Change::Rule(RuleChange::Add(rule)) => {
                rule.question.as_ref().and_then(|id| id.parse().ok())
            }
            Change::Confirm(confirmation) => answers.get(&confirmation.id).copied(),
            _ => None,
        };
        if let (Some(question), &[id]) = (question, entry.change.taught()) {
            self.0.truncate(REMEMBERED - 1);
            self.0.push_front(Given { question, id, teacher: entry.teacher.clone() });
        }
    }

    fn to(&self, question: QuestionId) -> impl Iterator<Item = &Given> {
        self.0.iter().filter(move |given| given.question == question)
    }

    pub fn teacher(&self, question: QuestionId, log: &LogState) -> Option<Name> {
        Some(self.to(question).find(|given| log.undone_at(given.id).is_none())?.teacher.clone())
    }

    /// The plan for `answer`, if it only repeats the lesson that `question` already has. A twin
    /// would stay live when that lesson is undone.
    pub fn plan(
        &self,
        id: Uuid,
        answer: &Lesson,
        question: QuestionId,
        log: &LogState,
    ) -> Option<Result<Plan, Refusal>> {
        let mut lessons = self.to(question).filter_map(|given| log.lesson(given.id));
        let (lesson, _) = lessons.find(|(_, standing)| *standing == Standing::Live)?;
        let (situation, _) = answer.meaning(log.task()).ok()?;
        let is_twin = !log.is_taken(id)
            && answer.chose.is_none()
            && situation == lesson.situation
            && lesson.is_repeated_by(answer, log.task())
            // Only a newer lesson overrules a rule.
            && log.deciding_rule(&log.rules().bind(&situation)).is_none();
        is_twin.then(|| log.plan_confirm(Confirmation { id, lesson: lesson.id }))
    }
}
