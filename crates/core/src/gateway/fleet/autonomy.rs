//! The share of recent decisions that robots made alone, and its curve against lessons.

use std::collections::VecDeque;

use serde::Serialize;
use utoipa::ToSchema;

use crate::Moment;
use crate::task::{RoleId, Task};
use crate::wire::Tally;

/// Recent decisions are those of this many busy seconds,
const RECENT_SECONDS: usize = 5;
/// and at least this many.
const RECENT_DECISIONS: f64 = 50.0;
/// The most points of the curve.
const MOST_POINTS: usize = 128;

/// A point of the autonomy curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Point {
    /// How many lessons were live.
    pub lessons: usize,
    /// The share of recent decisions made alone, when the next lesson came.
    pub autonomy: f64,
}

struct Second {
    began: Moment,
    decisions: f64,
    helped: f64,
}

pub struct Autonomy {
    /// For each role, newest first.
    recent: Vec<VecDeque<Second>>,
    pub curve: Vec<Point>,
}

impl Autonomy {
    pub fn new(task: &Task) -> Self {
        Self { recent: task.roles.iter().map(|_| VecDeque::new()).collect(), curve: Vec::new() }
    }

    /// Takes what each role has done since its host's last report.
    pub fn add(&mut self, growth: &[Tally], now: Moment) {
        for (recent, tally) in
            self.recent.iter_mut().zip(growth).filter(|(_, new)| new.decisions > 0)
        {
            if recent.front().is_none_or(|second| now.since(second.began) >= 1000) {
                let mut decisions = 0.0;
                let needed = recent.iter().take_while(|second| {
                    let lacks = decisions < RECENT_DECISIONS;
                    decisions += second.decisions;
                    lacks
                });
                recent.truncate(needed.count().max(RECENT_SECONDS - 1));
                recent.push_front(Second { began: now, decisions: 0.0, helped: 0.0 });
            }
            recent[0].decisions += tally.decisions as f64;
            recent[0].helped += tally.helped.min(tally.decisions) as f64;
        }
    }

    pub fn of(&self, role: RoleId) -> Option<f64> {
        share_alone(self.recent[role.index()].iter())
    }

    /// Brings the curve's last point up to date.
    pub fn plot(&mut self, lessons: usize) {
        let Some(autonomy) = share_alone(self.recent.iter().flatten()) else { return };
        self.curve.truncate(self.curve.partition_point(|point| point.lessons < lessons));
        if self.curve.len() >= MOST_POINTS {
            let gap = |at: &usize| self.curve[at + 1].lessons - self.curve[at - 1].lessons;
            let least_missed = (1..self.curve.len() - 1).min_by_key(gap).unwrap_or(0);
            self.curve.remove(least_missed);
        }
        self.curve.push(Point { lessons, autonomy });
    }
}

fn share_alone<'a>(seconds: impl Iterator<Item = &'a Second>) -> Option<f64> {
    let (all, helped) =
        seconds.fold((0.0, 0.0), |sum, next| (sum.0 + next.decisions, sum.1 + next.helped));
    (all > 0.0).then(|| 1.0 - helped / all)
}
