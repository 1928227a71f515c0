//! One team, taught until it stops asking.

use std::collections::BTreeSet;

use anyhow::Context;
use serde::Serialize;
use tutela_core::task::Scope;
use tutela_core::{Outcome, Step};
use tutela_worlds::ball_sorting::{BallSorting, Communication};

use crate::sim::{Plan, QUIET_DECISIONS, Stepped, WIND_DOWN_TICKS};

/// The balls that the cell opens with play out in this time, before the feed brings more.
const OPENING_MS: u64 = 3000;

#[derive(Default, Serialize)]
pub(super) struct Run {
    /// For robot A, and for B.
    pub lessons: [usize; 2],
    /// The different states in which a robot decided.
    pub states: usize,
    pub decisions: usize,
    pub wrong: u64,
    pub messages: u64,
    pub fed: u64,
    pub sorted: u64,
    /// How many decisions came before each lesson.
    pub taught_after: Vec<usize>,
    #[serde(skip)]
    pub opening: Vec<(u64, Step)>,
}

impl Run {
    pub async fn of(communication: Communication, plan: &Plan) -> anyhow::Result<Self> {
        // A policy for each robot, as in the paper.
        let mut fleet = Stepped::start(BallSorting::new(communication, Scope::Own), plan).await?;
        let (mut run, mut states, mut wound) = (Self::default(), BTreeSet::new(), 0);
        while wound < WIND_DOWN_TICKS {
            while let Some(question) = fleet.questions(1).await?.pop() {
                fleet.answer(&question).await?;
            }
            for (_, step) in fleet.decisions() {
                run.taught_after.extend((step.outcome == Outcome::Taught).then_some(run.decisions));
                run.decisions += 1;
                states.insert(step.situation.clone());
                if fleet.now_ms() < OPENING_MS {
                    run.opening.push((fleet.now_ms(), step));
                }
            }
            let quiet = run.decisions - run.taught_after.last().unwrap_or(&0);
            if wound > 0 || quiet as u64 > QUIET_DECISIONS * run.lessons.len() as u64 {
                wound = if fleet.wind_down() { wound + 1 } else { break };
            }
            fleet.tick().await?;
        }
        let balls = fleet.counts();
        let summary = fleet.finish().await;
        Ok(Self {
            lessons: [summary.lessons_by_role[0], summary.lessons_by_role[1]],
            states: states.len(),
            wrong: summary.wrong.context("no decision was judged")?,
            messages: summary.messages,
            fed: balls["fed"],
            sorted: balls["sorted"],
            ..run
        })
    }

    pub fn all_lessons(&self) -> usize {
        self.lessons.iter().sum()
    }
}
