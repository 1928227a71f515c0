//! The ways of teaching, and a teacher who spends the fleet's time on one of them.

use std::str::Lines;

use anyhow::Context;
use serde::Serialize;
use tutela_core::gateway::Question;
use tutela_core::{Answer, Lesson};
use tutela_hub::SetCloseCalls;
use tutela_worlds::Simulation;
use tutela_worlds::driving::{Features, Roads};
use uuid::Uuid;

use super::super::run::{ANSWER_MS, next_question};
use super::person::{Person, SLIPS};
use crate::SCRIPT;
use crate::sim::Stepped;

/// How long it takes to write a rule.
pub(super) const RULE_MS: u64 = 20_000;
/// The minutes of teaching after which close calls may go ahead.
pub(super) const MINUTES_BEFORE_GUESSING: u64 = 10;
/// All that the driving teacher knows, one rule on each line.
const RULES: &str = include_str!("rules.jsonl");

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Way {
    OneAction,
    Either,
    /// As `Either`, and later the robots may guess.
    CloseCalls,
    Rules,
    /// As `OneAction`, but always the oldest question.
    FirstCome,
    EitherWithSlips,
}

impl Way {
    pub fn title(self) -> &'static str {
        match self {
            Self::OneAction => "One action",
            Self::Either => "Either",
            Self::CloseCalls => "Either, then close calls",
            Self::Rules => "Rules",
            Self::FirstCome => "One action, oldest first",
            Self::EitherWithSlips => "Either, with slips",
        }
    }
}

enum Job {
    Rule(&'static str),
    Answer(Question),
    /// The answer contradicted a lesson, and gives way to a second thought that differs.
    Reconsider(Question, Answer),
}

pub(super) struct Teacher {
    way: Way,
    person: Person,
    unwritten: Lines<'static>,
    /// What it is doing, and when that is done.
    job: Option<(Job, u64)>,
    pub lets_robots_guess: bool,
    /// Checks and second thoughts count too.
    pub answers: usize,
    pub rules: usize,
}

impl Teacher {
    pub fn new(way: Way, seed: u64) -> Self {
        let names_one = matches!(way, Way::OneAction | Way::FirstCome);
        let slips = if way == Way::EitherWithSlips { SLIPS } else { 0.0 };
        Self {
            way,
            person: Person::new(!names_one, slips, seed),
            unwritten: if way == Way::Rules { RULES } else { "" }.lines(),
            job: None,
            lets_robots_guess: false,
            answers: 0,
            rules: 0,
        }
    }

    /// Finishes what is due on the world's clock, and takes up the next thing.
    pub async fn attend(&mut self, fleet: &mut Stepped<Roads>) -> anyhow::Result<()> {
        let now_ms = fleet.now_ms();
        if let Some((job, _)) = self.job.take_if(|(_, due_ms)| *due_ms <= now_ms) {
            self.finish(job, fleet).await?;
        }
        let may_guess = self.way == Way::CloseCalls && now_ms >= MINUTES_BEFORE_GUESSING * 60_000;
        if may_guess && !self.lets_robots_guess {
            let switch = SetCloseCalls { role: None, guess: true };
            let revision = fleet.hub().set_close_calls(SCRIPT, switch).await?;
            fleet.follow(revision).await?;
            self.lets_robots_guess = true;
        }
        if self.job.is_some() {
            return Ok(());
        }
        self.job = match self.unwritten.next() {
            Some(rule) => Some((Job::Rule(rule), now_ms + RULE_MS)),
            None => {
                let question = next_question(fleet, self.way == Way::FirstCome).await?;
                question.map(|question| (Job::Answer(question), now_ms + ANSWER_MS))
            }
        };
        Ok(())
    }

    async fn finish(&mut self, job: Job, fleet: &mut Stepped<Roads>) -> anyhow::Result<()> {
        match job {
            Job::Rule(rule) => {
                self.rules += 1;
                let rule = serde_json::from_str(rule)?;
                let revision = fleet.hub().add_rule(SCRIPT, Uuid::new_v4(), rule).await?;
                fleet.follow(revision).await
            }
            Job::Answer(question) => {
                let answer = self.think(&question)?;
                if is_contradicted(fleet, &question, &answer) {
                    self.job =
                        Some((Job::Reconsider(question, answer), fleet.now_ms() + ANSWER_MS));
                    return Ok(());
                }
                teach(fleet, &question, &answer).await
            }
            Job::Reconsider(question, first) => {
                let second = self.think(&question)?;
                teach(fleet, &question, if second.accepts(first.action) { &first } else { &second })
                    .await
            }
        }
    }

    fn think(&mut self, question: &Question) -> anyhow::Result<Answer> {
        self.answers += 1;
        let features = Features::of(&question.situation.state).context("a reading is unknown")?;
        Ok(self.person.answer(features))
    }
}

fn is_contradicted(fleet: &Stepped<Roads>, question: &Question, answer: &Answer) -> bool {
    let host = fleet.state();
    let policy = host.log().policy(&question.situation.policy);
    policy.contradicting(&question.situation.state, answer).next().is_some()
}

async fn teach(
    fleet: &mut Stepped<Roads>,
    question: &Question,
    answer: &Answer,
) -> anyhow::Result<()> {
    let lesson = question.situation.answered(fleet.simulation().task(), answer);
    fleet.teach(Lesson { question: Some(question.id.to_string()), ..lesson }).await
}
