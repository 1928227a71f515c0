//! What the trials of a role have come to.

use serde::{Deserialize, Serialize};
use tutela_core::practice::results::{CurvePoint, Figures, RankedRobot, RoleResults, TrialCounts};
use tutela_core::task::Role;
use utoipa::{IntoParams, ToSchema};

const USUAL_LIMIT: usize = 20;
const MAX_LIMIT: usize = 1000;

/// Whose results to give, and which page of the ranking.
#[derive(Deserialize, IntoParams)]
pub struct ResultsQuery {
    /// May be left out if the task has one `q` role.
    pub role: Option<String>,
    /// A robot whose rank is wanted, on this page or not.
    robot: Option<String>,
    /// By default, `worst`.
    #[param(inline)]
    order: Option<RankOrder>,
    /// How many robots to pass over.
    skip: Option<usize>,
    /// The most robots to list.
    limit: Option<usize>,
}

/// Which robots come first.
#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RankOrder {
    Worst,
    Best,
}

/// What the trials of a role have come to. Undone and interrupted ones do not count.
#[derive(Serialize, ToSchema)]
pub struct ResultsView {
    role: String,
    /// False while the hub has older trials still to count. Each request counts more.
    complete: bool,
    /// Whether an event of the role both pays and ends a trial.
    has_goals: bool,
    trials: TrialCounts,
    /// Each robot's last ten trials that were not guided, all together.
    recent: Option<Figures>,
    /// Oldest first.
    curve: Vec<CurvePoint>,
    /// How many robots have a rank.
    ranked: usize,
    /// The page of them that was asked for.
    robots: Vec<RankedRobot>,
    /// The last in rank.
    worst: Option<RankedRobot>,
    /// The one that was asked for, if it has a rank.
    robot: Option<RankedRobot>,
}

impl ResultsView {
    pub fn new(role: &Role, results: &RoleResults, query: &ResultsQuery, complete: bool) -> Self {
        let mut ranking = results.ranking();
        let worst = ranking.last().cloned();
        let is_wanted = |ranked: &&RankedRobot| Some(&*ranked.robot) == query.robot.as_deref();
        let robot = ranking.iter().find(is_wanted).cloned();
        if query.order != Some(RankOrder::Best) {
            ranking.reverse();
        }
        let limit = query.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
        Self {
            role: role.name.clone(),
            complete,
            has_goals: results.has_goals(),
            trials: results.trials(),
            recent: results.recent(),
            curve: results.curve(),
            ranked: ranking.len(),
            robots: ranking.into_iter().skip(query.skip.unwrap_or(0)).take(limit).collect(),
            worst,
            robot,
        }
    }
}
