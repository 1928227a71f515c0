//! A fitted learner, which knows where it may act.

use std::sync::OnceLock;

use crate::calibration::Calibration;
use crate::voter::{Prediction, Voter};
use crate::{Certainty, Settings, Training};

/// With fewer lessons than this, everything is new.
const LEAST_LESSONS: usize = 5;

/// A fitted learner. The order of lessons and of columns never changes what it says.
pub struct Predictor {
    training: Training,
    settings: Settings,
    voter: Voter,
    /// Worked out when it is first needed. Many fits are replaced before they are ever sure.
    calibration: OnceLock<Calibration>,
}

impl Predictor {
    /// Fits the lessons. Panics if there are none.
    pub fn fit(training: Training, settings: Settings) -> Self {
        let voter = Voter::fit(&training, settings.method);
        Self { training, settings, voter, calibration: OnceLock::new() }
    }

    /// Each action's support in a row of finite numbers.
    pub fn predict(&self, row: &[f64]) -> Prediction {
        self.voter.predict(row)
    }

    /// Whether `action` may be done alone in the row for which `prediction` was made.
    pub fn certainty(&self, row: &[f64], prediction: &Prediction, action: usize) -> Certainty {
        let has_enough = self.training.lessons.len() >= LEAST_LESSONS;
        if !has_enough || prediction.novel {
            return Certainty::New;
        }
        let by_coverage = self.voter.coverage(row, action);
        if by_coverage != Certainty::Sure {
            return by_coverage;
        }
        let support = prediction.support[action];
        if support >= self.settings.threshold(prediction)
            && support >= self.calibration().least_support
        {
            return Certainty::Sure;
        }
        Certainty::Unsure
    }

    /// Whether its guesses are too often wrong, and no better than always the commonest action.
    pub fn is_chance(&self) -> bool {
        self.calibration().is_chance
    }

    fn calibration(&self) -> &Calibration {
        self.calibration.get_or_init(|| Calibration::of(&self.training, &self.settings))
    }

    /// Up to `limit` lessons, by the order they were pushed in, that most shaped a prediction.
    pub fn behind(&self, row: &[f64], limit: usize) -> Vec<usize> {
        self.voter.behind(row, limit)
    }

    /// Does now any fitting that was put off, so that later predictions are quick.
    pub fn prepare(&self) {
        self.voter.prepare();
        self.calibration();
    }
}
