//! A classifier, with what turns lessons into its examples and its opinions into actions.

use crate::classifier::Support;
use crate::coverage::Coverage;
use crate::covered::CoveredColumns;
use crate::encoding::Encoding;
use crate::vector::VectorClassifier;
use crate::{Certainty, Classifier, Column, Method, Training};

/// What a learner makes of one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// For each action, the share of the belief that it is right.
    pub support: Support,
    /// The row is far from everything taught, so `support` is only a guess.
    pub novel: bool,
    /// The support needed to act, from a learner that works out its own.
    pub threshold: Option<f32>,
}

pub(crate) struct Voter {
    encoding: Encoding,
    classifier: Box<dyn Classifier>,
    covered: Option<CoveredColumns>,
    coverage: Coverage,
}

impl Voter {
    pub fn fit(training: &Training, method: Method) -> Self {
        let encoding = Encoding::new(training);
        let examples = encoding.examples(training);
        let classifier =
            match training.columns.iter().filter(|it| **it == Column::Component).count() {
                0 => method.fit(&examples),
                components => Box::new(VectorClassifier::fit(&examples, components, method)),
            };
        let covered = CoveredColumns::of(training);
        let narrowed = covered.as_ref().map(|columns| columns.training(training));
        let coverage = Coverage::of(narrowed.as_ref().unwrap_or(training));
        Self { encoding, classifier, covered, coverage }
    }

    pub fn coverage(&self, row: &[f64], action: usize) -> Certainty {
        match &self.covered {
            Some(columns) => self.coverage.certainty(&columns.row(row), action),
            None => self.coverage.certainty(row, action),
        }
    }

    pub fn predict(&self, row: &[f64]) -> Prediction {
        let opinion = self.classifier.opinion(&self.encoding.row(row));
        let support = self.encoding.support_by_action(&opinion.support);
        Prediction { support, novel: opinion.novel, threshold: opinion.threshold }
    }

    pub fn behind(&self, row: &[f64], limit: usize) -> Vec<usize> {
        self.classifier.behind(&self.encoding.row(row), limit)
    }

    pub fn prepare(&self) {
        self.classifier.prepare();
    }
}
