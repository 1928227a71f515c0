//! One role's results: its curve, and its robots ranked by their recent trials.

use std::cmp::Ordering;
use std::collections::VecDeque;

use foldhash::HashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::curve::Curve;
use super::figures::Sums;
use super::{CurvePoint, Figures, Goals, TrialResult};
use crate::Name;
use crate::name::natural_order;
use crate::practice::Stage;

/// A robot is judged by this many trials.
const RECENT: usize = 10;
/// More are kept, to take the place of those that are undone.
const KEPT: usize = 3 * RECENT;

/// How many trials count, by stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct TrialCounts {
    /// The guided ones.
    pub imitate: i64,
    /// Those of practice.
    pub practise: i64,
    /// Those in which robots performed.
    pub perform: i64,
}

/// A robot, with its last ten trials that were not guided.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct RankedRobot {
    /// Who.
    #[schema(value_type = String)]
    pub robot: Name,
    /// The best robot has 1.
    pub rank: usize,
    /// How those trials went.
    #[serde(flatten)]
    pub figures: Figures,
}

/// One role's results.
pub struct RoleResults {
    goals: Goals,
    curve: Curve,
    /// Each robot's last trials by number, oldest first. The sums of an undone one are 0.
    latest: HashMap<Name, VecDeque<(i64, Sums)>>,
}

impl RoleResults {
    pub(super) fn new(goals: Goals) -> Self {
        Self { goals, curve: Curve::default(), latest: HashMap::default() }
    }

    /// Makes a place for a trial that is later than all before, without counting it.
    pub(super) fn extend(&mut self, result: &TrialResult) {
        self.curve.extend(result);
        // A guided trial says how the teacher did, and not the robot.
        if result.stage != Stage::Imitate {
            let latest = self.latest.entry(result.robot.clone()).or_default();
            if latest.len() == KEPT {
                latest.pop_front();
            }
            latest.push_back((result.number, Sums::default()));
        }
    }

    /// Adds `sums` wherever a trial has a place.
    pub(super) fn count(&mut self, result: &TrialResult, sums: Sums) {
        self.curve.count(result, sums);
        let mut latest = self.latest.get_mut(&result.robot).into_iter().flatten();
        if let Some((_, held)) = latest.rfind(|(number, _)| *number == result.number) {
            *held += sums;
        }
    }

    /// Whether the role has goals.
    pub fn has_goals(&self) -> bool {
        self.goals != Goals::None
    }

    /// How many trials count.
    pub fn trials(&self) -> TrialCounts {
        let [imitate, practise, perform] = Stage::ALL.map(|stage| self.curve.trials(stage));
        TrialCounts { imitate, practise, perform }
    }

    /// All trials, oldest first, in at most 40 points for each stage.
    pub fn curve(&self) -> Vec<CurvePoint> {
        self.curve.points(self.goals)
    }

    /// The recent trials of all robots together, if there are any.
    pub fn recent(&self) -> Option<Figures> {
        self.latest.values().map(recent).sum::<Sums>().figures(self.goals)
    }

    /// The robots that have recent trials, best first.
    pub fn ranking(&self) -> Vec<RankedRobot> {
        let robots = self.latest.iter();
        let mut robots: Vec<_> = robots
            .filter_map(|(robot, latest)| Some((robot, recent(latest).figures(self.goals)?)))
            .collect();
        robots.sort_unstable_by(|(name, figures), (other_name, other)| {
            best_first(figures, other).then_with(|| natural_order(name, other_name))
        });
        let ranked = robots.into_iter().zip(1..);
        ranked
            .map(|((robot, figures), rank)| RankedRobot { robot: robot.clone(), rank, figures })
            .collect()
    }
}

fn recent(latest: &VecDeque<(i64, Sums)>) -> Sums {
    latest.iter().rev().map(|(_, sums)| *sums).filter(|sums| sums.trials > 0).take(RECENT).sum()
}

/// Among robots that reach goals, reward comes last: one that takes a long way round may earn more.
fn best_first(one: &Figures, other: &Figures) -> Ordering {
    let share = |figures: &Figures| figures.goals.unwrap_or(0) as f64 / figures.trials as f64;
    let by_steps =
        if share(one) > 0.0 { one.steps.total_cmp(&other.steps) } else { Ordering::Equal };
    share(other).total_cmp(&share(one)).then(by_steps).then(other.reward.total_cmp(&one.reward))
}
