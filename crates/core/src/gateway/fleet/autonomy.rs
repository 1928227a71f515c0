//! How much robots have lately done alone and waited, and the curve of autonomy against lessons.

use std::collections::VecDeque;

use serde::Serialize;
use utoipa::ToSchema;

use crate::Moment;
use crate::task::{RoleId, Task};
use crate::wire::Tally;

/// Recent time is this many seconds. Recent replies are those of this many busy seconds,
const RECENT_SECONDS: usize = 5;
/// and at least this many.
const RECENT_REPLIES: f64 = 50.0;
/// The most points of the curve.
const MOST_POINTS: usize = 128;

/// A point of the autonomy curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Point {
    /// How many lessons were live.
    pub lessons: usize,
    /// The fleet's autonomy, when the next lesson came.
    pub autonomy: f64,
}

/// An amount of one second, and the part of it in which robots needed help.
struct Second {
    began: Moment,
    all: f64,
    helped: f64,
}

/// Amounts for each second, newest first.
#[derive(Default)]
struct Seconds(VecDeque<Second>);

impl Seconds {
    /// Adds to the newest second. Old ones stay while the rest add up to less than `least`.
    fn add(&mut self, all: u64, helped: u64, least: f64, now: Moment) {
        if all == 0 {
            return;
        }
        if self.0.front().is_none_or(|second| now.since(second.began) >= 1000) {
            let mut sum = 0.0;
            let needed = self.0.iter().take_while(|second| {
                let lacks = sum < least;
                sum += second.all;
                lacks
            });
            self.0.truncate(needed.count().max(RECENT_SECONDS - 1));
            self.0.push_front(Second { began: now, all: 0.0, helped: 0.0 });
        }
        self.0[0].all += all as f64;
        self.0[0].helped += helped.min(all) as f64;
    }
}

struct OfRole {
    replies: Seconds,
    time: Seconds,
    /// Whether robots wait only for help. Those that learn from rewards also wait between trials.
    waits_for_help: bool,
}

impl OfRole {
    fn recent_time(&self, now: Moment) -> impl Iterator<Item = &Second> {
        let is_recent =
            move |second: &&Second| now.since(second.began) / 1000 <= RECENT_SECONDS as u64;
        self.time.0.iter().filter(is_recent)
    }
}

pub struct Autonomy {
    roles: Vec<OfRole>,
    pub curve: Vec<Point>,
}

impl Autonomy {
    pub fn new(task: &Task) -> Self {
        let roles = task.roles.iter().map(|role| OfRole {
            replies: Seconds::default(),
            time: Seconds::default(),
            waits_for_help: !role.learns_from_rewards(),
        });
        Self { roles: roles.collect(), curve: Vec::new() }
    }

    /// Takes what each role has done since its host's last report.
    pub fn add(&mut self, growth: &[Tally], now: Moment) {
        for (role, tally) in self.roles.iter_mut().zip(growth) {
            let replies = tally.decisions.saturating_add(tally.waits);
            let helped = tally.helped.saturating_add(tally.waits);
            role.replies.add(replies, helped, RECENT_REPLIES, now);
            let time_ms = tally.acted_ms.saturating_add(tally.waited_ms);
            role.time.add(time_ms, tally.waited_ms, 0.0, now);
        }
    }

    pub fn of(&self, role: RoleId, now: Moment) -> Option<f64> {
        autonomy(std::slice::from_ref(&self.roles[role.index()]), now)
    }

    /// The share of a role's recent time at work in which its robots waited.
    pub fn waiting_share(&self, role: RoleId, now: Moment) -> f64 {
        share_helped(self.roles[role.index()].recent_time(now)).unwrap_or(0.0)
    }

    /// Brings the curve's last point up to date.
    pub fn plot(&mut self, lessons: usize, now: Moment) {
        let Some(autonomy) = autonomy(&self.roles, now) else { return };
        self.curve.truncate(self.curve.partition_point(|point| point.lessons < lessons));
        if self.curve.len() >= MOST_POINTS {
            let gap = |at: &usize| self.curve[at + 1].lessons - self.curve[at - 1].lessons;
            let least_missed = (1..self.curve.len() - 1).min_by_key(gap).unwrap_or(0);
            self.curve.remove(least_missed);
        }
        self.curve.push(Point { lessons, autonomy });
    }
}

/// Replies miss a robot that waits without asking again, and time misses one that moves on at once.
/// So the worse of the two counts.
fn autonomy(roles: &[OfRole], now: Moment) -> Option<f64> {
    let of_replies = share_helped(roles.iter().flat_map(|role| &role.replies.0))?;
    let timed = roles.iter().filter(|role| role.waits_for_help);
    let of_time = share_helped(timed.flat_map(|role| role.recent_time(now)));
    Some(1.0 - of_replies.max(of_time.unwrap_or(0.0)))
}

fn share_helped<'a>(seconds: impl Iterator<Item = &'a Second>) -> Option<f64> {
    let mut all = 0.0;
    let mut helped = 0.0;
    for second in seconds {
        all += second.all;
        helped += second.helped;
    }
    (all > 0.0).then(|| helped / all)
}
