//! One teacher with one fleet, for a fixed time.

use serde::Serialize;
use tutela_core::gateway::Question;
use tutela_core::policy::Reason;
use tutela_worlds::Simulation;

use crate::sim::{Plan, Stepped};
use crate::study::variant::Variant;

pub(super) const RUN_MS: u64 = 300_000;
pub(super) const ANSWER_MS: u64 = 3000;

/// How the teacher's time is shared out.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Method {
    /// Pooled lessons, in the queue's order.
    Queue,
    /// Pooled lessons, the oldest question first.
    FirstCome,
    /// A policy for each robot, in the queue's order.
    OwnPolicy,
}

#[derive(Serialize)]
pub(super) struct Run {
    pub lessons: usize,
    /// Those of them that answered checks.
    pub checks: usize,
    /// The share of all robots' time that they spent waiting.
    pub waiting_share: f64,
}

impl Run {
    pub async fn of(
        simulation: impl Simulation,
        robots: usize,
        method: Method,
        plan: Plan,
    ) -> anyhow::Result<Self> {
        let plan = Plan { worlds: robots / simulation.robots_per_world(), ..plan };
        let settings = if method == Method::OwnPolicy { "policy = 'own'" } else { "" };
        let mut fleet = Stepped::start(Variant::new(simulation, settings)?, &plan).await?;
        let (mut reading, mut checks) = (None::<(Question, u64)>, 0);
        while fleet.now_ms() < RUN_MS {
            if let Some((question, _)) = reading.take_if(|(_, until)| *until <= fleet.now_ms()) {
                checks += usize::from(question.reason == Reason::Check);
                fleet.answer(&question).await?;
            }
            if reading.is_none() {
                let until = fleet.now_ms() + ANSWER_MS;
                reading = next_question(&mut fleet, method == Method::FirstCome)
                    .await?
                    .map(|question| (question, until));
            }
            fleet.tick().await?;
        }
        let robots_ms = (robots as u64 * fleet.now_ms()) as f64;
        let summary = fleet.finish().await;
        let waiting_share = summary.waited_ms as f64 / robots_ms;
        Ok(Self { lessons: summary.lessons, checks, waiting_share })
    }
}

/// The question at the head of the queue, or with `is_first_come` the oldest.
pub(super) async fn next_question<S: Simulation>(
    fleet: &mut Stepped<S>,
    is_first_come: bool,
) -> anyhow::Result<Option<Question>> {
    let mut first = fleet.questions(1).await?.pop();
    // Optional work keeps its turns. The oldest question is the host's to name, since the hub only gets
    // those that lead its own order.
    if is_first_come
        && let Some(first) = first.as_mut().filter(|first| first.waiting > 0)
        && let Some(oldest) = fleet.state().oldest_question()
    {
        first.situation = oldest.clone();
    }
    Ok(first)
}
