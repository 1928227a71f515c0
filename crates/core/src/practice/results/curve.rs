//! A role's whole history of trials, in a bounded number of periods.

use serde::Serialize;
use utoipa::ToSchema;

use super::figures::Sums;
use super::{Figures, Goals, TrialResult};
use crate::practice::Stage;

/// When these are full, they are merged in pairs.
const MAX_PERIODS: usize = 40;

/// The trials of one stage within a run of the role's trials.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = PracticePoint)]
pub struct CurvePoint {
    /// Their stage.
    pub stage: Stage,
    /// How many trials the role had by the end of that run.
    pub upto: i64,
    /// When the last trial of that run was recorded, in RFC 3339.
    pub at: String,
    /// How they went.
    #[serde(flatten)]
    pub figures: Figures,
}

struct Period {
    /// The number of its last trial.
    last: i64,
    at: String,
    by_stage: [Sums; Stage::ALL.len()],
}

impl Period {
    fn merged(pair: &[Self]) -> Self {
        let by_stage = std::array::from_fn(|stage| pair.iter().map(|p| p.by_stage[stage]).sum());
        Self { last: pair[1].last, at: pair[1].at.clone(), by_stage }
    }
}

#[derive(Default)]
pub(super) struct Curve {
    periods: Vec<Period>,
    /// How often they have been merged. Each is of two to this power trials.
    merges: u32,
    /// How many more trials the last one takes.
    room: u64,
}

impl Curve {
    /// Makes a place for a trial that is later than all before, without counting it.
    pub fn extend(&mut self, result: &TrialResult) {
        if self.room == 0 && self.periods.len() == MAX_PERIODS {
            self.periods = self.periods.chunks(2).map(Period::merged).collect();
            self.merges += 1;
        }
        let open = self.periods.pop_if(|_| self.room > 0);
        self.room = self.room.checked_sub(1).unwrap_or((1 << self.merges) - 1);
        let by_stage = open.map(|period| period.by_stage).unwrap_or_default();
        self.periods.push(Period { last: result.number, at: result.at.clone(), by_stage });
    }

    /// Adds `sums` where a trial has its place.
    pub fn count(&mut self, result: &TrialResult, sums: Sums) {
        let at = self.periods.partition_point(|period| period.last < result.number);
        if let Some(period) = self.periods.get_mut(at) {
            period.by_stage[result.stage as usize] += sums;
        }
    }

    pub fn trials(&self, stage: Stage) -> i64 {
        self.periods.iter().map(|period| period.by_stage[stage as usize].trials).sum()
    }

    pub fn points(&self, goals: Goals) -> Vec<CurvePoint> {
        let mut points = Vec::new();
        let mut upto = 0;
        for Period { at, by_stage, .. } in &self.periods {
            upto += by_stage.iter().map(|sums| sums.trials).sum::<i64>();
            for (stage, sums) in Stage::ALL.into_iter().zip(by_stage) {
                let point = |figures| CurvePoint { stage, upto, at: at.clone(), figures };
                points.extend(sums.figures(goals).map(point));
            }
        }
        points
    }
}
