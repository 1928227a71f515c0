//! What the live feed sends.

use serde::Serialize;
use tutela_core::gateway::{Gateway, Point};
use tutela_core::task::Feature;
use tutela_core::{Moment, Revision};
use utoipa::ToSchema;

use super::{Question, Robot, Status};

const MOST_QUESTIONS: usize = 20;
const MOST_ROBOTS: usize = 48;
/// States whose scans and vectors have more values than this are sent in smaller numbers.
const SHORT_ARRAYS: usize = 256;
const FEWEST: usize = 6;

/// All that the dashboard shows at a glance. Its size does not grow with the fleet.
#[derive(Serialize, ToSchema)]
pub struct Snapshot {
    status: Status,
    questions: Vec<Question>,
    /// Offline ones first.
    robots: Vec<Robot>,
    freed: Vec<Freed>,
    curve: Vec<Point>,
    drift: Vec<Drift>,
}

/// How many robots one of the latest lessons and rules freed.
#[derive(Serialize, ToSchema)]
struct Freed {
    revision: Revision,
    robots: u64,
}

/// A lesson that freed nobody, because this feature's reading drifted.
#[derive(Serialize, ToSchema)]
struct Drift {
    revision: Revision,
    feature: String,
}

impl Snapshot {
    pub fn new(gateway: &Gateway, status: Status, now: Moment) -> Self {
        let task = gateway.log().task();
        let drift =
            |(revision, moved): (_, &Feature)| Drift { revision, feature: moved.name.clone() };
        let freed = |(revision, robots)| Freed { revision, robots };
        let longest =
            task.roles.iter().map(|role| role.array_values).fold(SHORT_ARRAYS, usize::max);
        let fewer = |most: usize| (most * SHORT_ARRAYS / longest).max(FEWEST);
        Self {
            status,
            questions: Question::first(fewer(MOST_QUESTIONS), gateway, now),
            robots: gateway
                .robots(fewer(MOST_ROBOTS))
                .iter()
                .map(|view| Robot::new(view, task))
                .collect(),
            freed: gateway.freed().into_iter().map(freed).collect(),
            curve: gateway.curve().to_vec(),
            drift: gateway.drift(now).into_iter().map(drift).collect(),
        }
    }
}
