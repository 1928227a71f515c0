//! Logistic regression with a penalty on large weights.

use super::points::{add, dot};
use crate::classifier::Support;

/// The penalty on the squared weights, beside a loss that is summed over the examples.
const PENALTY: f32 = 0.1;
const STEPS: usize = 60;
/// Each example also has this constant, whose weight is its class's bias.
const CONSTANT: f32 = 0.3;

/// A weight for each class and component, and after each class's weights its bias.
#[derive(Debug)]
pub(super) struct Linear {
    weights: Vec<f32>,
    width: usize,
}

impl Linear {
    /// Nesterov's accelerated descent, for a fixed count of steps: the cost is linear in the
    /// examples. Points must be centred, with a mean squared length of about 1.
    pub fn fit(examples: &[(&[f32], usize)], width: usize, class_count: usize) -> Self {
        let count = examples.len().max(1) as f32;
        // The loss curves by at most half the points' variance.
        let rate = 1.0 / (0.5 * count + PENALTY);
        let mut ahead = Self { weights: vec![0.0; (width + 1) * class_count], width };
        let mut reached = ahead.weights.clone();
        for step in 0..STEPS {
            let gradient = ahead.gradient(examples);
            let momentum = step as f32 / (step + 3) as f32;
            for ((ahead, reached), slope) in
                ahead.weights.iter_mut().zip(&mut reached).zip(gradient)
            {
                let next = *ahead - rate * slope;
                *ahead = next + momentum * (next - *reached);
                *reached = next;
            }
        }
        Self { weights: reached, width }
    }

    fn gradient(&self, examples: &[(&[f32], usize)]) -> Vec<f32> {
        let mut gradient = Vec::from_iter(self.weights.iter().map(|weight| PENALTY * weight));
        for &(point, class) in examples {
            let mut errors = self.beliefs(point);
            errors[class] -= 1.0;
            for (slopes, error) in gradient.chunks_exact_mut(self.width + 1).zip(errors) {
                add(slopes, error, point);
                slopes[self.width] += error * CONSTANT;
            }
        }
        gradient
    }

    /// Each class's probability.
    pub fn beliefs(&self, point: &[f32]) -> Support {
        let score =
            |weights: &[f32]| dot(&weights[..self.width], point) + weights[self.width] * CONSTANT;
        let mut beliefs: Support = self.weights.chunks_exact(self.width + 1).map(score).collect();
        let highest = beliefs.iter().copied().fold(f32::MIN, f32::max);
        beliefs.iter_mut().for_each(|score| *score = libm::expf(*score - highest));
        let total: f32 = beliefs.iter().sum();
        beliefs.iter_mut().for_each(|belief| *belief /= total);
        beliefs
    }
}
