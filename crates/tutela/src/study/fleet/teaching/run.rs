//! One way of teaching one driving fleet, minute by minute.

use serde::Serialize;
use tutela_core::host::HostState;
use tutela_core::policy::{Reason, Verdict};
use tutela_core::task::RoleId;
use tutela_core::{ActionSet, PolicyKey, Situation};
use tutela_worlds::driving::{Driving, Roads, advise};

use super::person::fine;
use super::teacher::{Teacher, Way};
use crate::sim::{Plan, Stepped};

/// Teaching has ended after a minute in which robots waited for less than this share of the time.
pub(super) const ENDED_BELOW: f64 = 0.01;
/// The length of the teacher's own drive, on which the policy is tried.
const TRIED_DECISIONS: u32 = 10_000;

/// How the fleet did in one minute, and how its policy stood at the end of that.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Minute {
    /// So far.
    pub answers: usize,
    pub waiting_share: f64,
    /// The share of the fleet's time steps that were in collision.
    pub collision_share: f64,
    /// The share of the states on the teacher's own drive in which the policy is not sure.
    pub unsure_share: f64,
    /// The share in which a robot would go ahead with an action that is wrong within the margin.
    pub wrong_share: f64,
}

#[derive(Serialize)]
pub(super) struct Run {
    pub minutes: Vec<Minute>,
    pub rules: usize,
    /// Whether teaching ended before the time ran out.
    pub ended: bool,
}

impl Run {
    pub async fn of(way: Way, most_minutes: usize, plan: Plan) -> anyhow::Result<Self> {
        let mut fleet = Stepped::start(Roads::default(), &plan).await?;
        let mut teacher = Teacher::new(way, plan.seed);
        let mut run = Self { minutes: Vec::new(), rules: 0, ended: false };
        while run.minutes.len() < most_minutes && !run.ended {
            let start_ms = fleet.now_ms();
            let waited_ms = fleet.waited_ms();
            let before = fleet.counts();
            while fleet.now_ms() < start_ms + 60_000 {
                fleet.tick().await?;
                teacher.attend(&mut fleet).await?;
            }
            let after = fleet.counts();
            let grown = |name: &str| (after[name] - before[name]) as f64;
            let robots_ms = plan.worlds as f64 * (fleet.now_ms() - start_ms) as f64;
            let minute = Minute {
                answers: teacher.answers,
                waiting_share: (fleet.waited_ms() - waited_ms) as f64 / robots_ms,
                collision_share: grown("collision_steps") / grown("steps").max(1.0),
                ..try_policy(&fleet.state(), teacher.lets_robots_guess, plan.seed)
            };
            run.ended = minute.waiting_share < ENDED_BELOW;
            run.minutes.push(minute);
        }
        run.rules = teacher.rules;
        fleet.finish().await;
        Ok(run)
    }

    /// The minute with this number from 1, or the last if the run was shorter.
    pub fn at(&self, minute: usize) -> Minute {
        self.minutes[minute.min(self.minutes.len()) - 1]
    }

    pub fn last(&self) -> Minute {
        self.at(usize::MAX)
    }
}

/// Robots stop where they are unsure, so their own decisions hide what lies beyond. The teacher's
/// drive does not.
fn try_policy(host: &HostState, may_guess: bool, seed: u64) -> Minute {
    let mut driving = Driving::new(seed);
    let mut unsure = 0;
    let mut wrong = 0;
    for _ in 0..TRIED_DECISIONS {
        let features = driving.features();
        let policy = PolicyKey { role: RoleId(0), owner: None };
        let situation = Situation { policy, state: features.state(), barred: ActionSet::default() };
        let verdict = host.log().judge(&situation);
        let chosen = match verdict {
            Verdict::Sure(guess) => Some(guess),
            Verdict::Unsure(Reason::Unsure, guess) if may_guess => guess.filter(|guess| {
                host.log().policy(&situation.policy).may_guess(&situation.state, guess.action)
            }),
            _ => None,
        };
        let right = advise(features);
        let differs = chosen.filter(|guess| guess.action.index() != right as usize);
        unsure += u32::from(!matches!(verdict, Verdict::Sure(_)));
        wrong += u32::from(differs.is_some_and(|guess| !fine(features).contains(guess.action)));
        driving.drive(right);
    }
    let share = |count: u32| f64::from(count) / f64::from(TRIED_DECISIONS);
    Minute { unsure_share: share(unsure), wrong_share: share(wrong), ..Minute::default() }
}

/// The share of time steps in collision when the exact script drives this many roads for a minute,
/// after a first minute in which they fill.
pub(super) fn teachers_collision_share(roads: usize, seed: u64) -> f64 {
    const STEPS_A_MINUTE: u64 = 60_000 / tutela_worlds::driving::STEP_MS as u64;
    let share = |road: usize| {
        let mut driving = Driving::new(seed << 32 | road as u64);
        let [start, end] = [1, 2].map(|minutes| {
            while driving.tally().steps < minutes * STEPS_A_MINUTE {
                driving.drive(advise(driving.features()));
            }
            driving.tally()
        });
        (end.collision_steps - start.collision_steps) as f64 / (end.steps - start.steps) as f64
    };
    (0..roads).map(share).sum::<f64>() / roads as f64
}
