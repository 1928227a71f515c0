//! Choosing where to cut a node.

use super::inputs::Inputs;
use super::sample::Sample;
use super::sweep::Sweep;
use super::trial::Trial;
use crate::dice::Dice;
use crate::span::Span;

/// A rough tree's gains are lowered at random by up to this share, which settles near ties.
const JITTER: f64 = 0.05;
/// A careful tree tries this many cuts on every input, to pick those that it searches in full.
const TRIALS: usize = 4;
/// How many inputs it picks.
const FINALISTS: usize = 3;

/// How a tree looks for cuts.
#[derive(Clone, Copy)]
pub(super) enum Style {
    /// One random cut on every input. These trees disagree wherever lessons are sparse.
    Rough,
    /// The best cut on the most promising of a random half of the inputs. These find sharp rules.
    Careful,
}

/// Parts the examples whose `input` is above `at` from the others.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) input: usize,
    pub(super) at: f64,
    /// By how much it lowers the Gini impurity of the node.
    pub(super) gain: f64,
}

/// Chooses cuts, with working space that is kept from one node to the next.
pub(super) struct Cutter<'a> {
    inputs: &'a Inputs,
    /// By how much each input's gains are multiplied when cuts are compared.
    weights: &'a [f64],
    sample: Sample<'a>,
    trial: Trial,
    sweep: Sweep,
    scores: Vec<f64>,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(inputs: &'a Inputs, weights: &'a [f64]) -> Self {
        let (sample, trial) = (Sample::new(inputs), Trial::new(inputs.count()));
        let scores = vec![0.0; inputs.count()];
        Self { inputs, weights, sample, trial, sweep: Sweep::default(), scores }
    }

    /// A cut with examples on both sides, unless they are all of one class or all equal.
    pub(super) fn choose(
        &mut self,
        examples: &[u32],
        style: Style,
        dice: &mut Dice,
    ) -> Option<Cut> {
        if self.inputs.count() == 0 {
            return None;
        }
        self.sample.draw(examples, dice)?;
        let cut = match style {
            Style::Rough => self.rough(dice),
            Style::Careful => self.careful(dice).or_else(|| self.rough(dice)),
        };
        cut.or_else(|| self.any(examples, dice))
    }

    fn rough(&mut self, dice: &mut Dice) -> Option<Cut> {
        self.trial.anywhere(&self.sample, dice);
        let gains = self.trial.gains().iter().zip(self.weights);
        for (score, (gain, weight)) in self.scores.iter_mut().zip(gains) {
            *score = gain * weight * (1.0 - JITTER * dice.fraction());
        }
        let input = take_highest(&mut self.scores)?;
        Some(Cut { input, at: self.trial.cuts()[input], gain: self.trial.gains()[input] })
    }

    fn careful(&mut self, dice: &mut Dice) -> Option<Cut> {
        self.screen(dice);
        let mut best = None;
        let mut most = -1.0;
        for _ in 0..FINALISTS {
            let Some(input) = take_highest(&mut self.scores) else { break };
            if let Some((gain, gap)) = self.sweep.best(&self.sample, self.inputs.values(input))
                && gain * self.weights[input] > most
            {
                most = gain * self.weights[input];
                // Anywhere in the gap, so that the trees disagree inside it.
                best = Some(Cut { input, at: gap.at(dice.fraction()), gain });
            }
        }
        best
    }

    /// Scores a random half of the inputs by their best trial cut.
    fn screen(&mut self, dice: &mut Dice) {
        self.scores.fill(-1.0);
        for _ in 0..TRIALS.min(self.sample.len() / 2 + 1) {
            self.trial.between_classes(&self.sample, dice);
            for (score, &gain) in self.scores.iter_mut().zip(self.trial.gains()) {
                *score = if gain > *score { gain } else { *score };
            }
        }
        for (score, weight) in self.scores.iter_mut().zip(self.weights) {
            let draw = dice.fraction();
            *score = if draw < 0.5 { *score * weight * (1.0 - JITTER * draw) } else { -1.0 };
        }
    }

    /// For when the rows of the sample are equal, which the rest need not be.
    fn any(&self, examples: &[u32], dice: &mut Dice) -> Option<Cut> {
        (0..self.inputs.count()).find_map(|input| {
            let values = self.inputs.values(input);
            let span = Span::of(examples.iter().map(|&example| values[example as usize]));
            (!span.is_point()).then(|| Cut { input, at: span.at(dice.fraction()), gain: 0.0 })
        })
    }
}

/// Strikes out the highest score and returns its place. Negative scores and NaN are out already.
fn take_highest(scores: &mut [f64]) -> Option<usize> {
    let highest = scores.iter().fold(0.0, |most, &score| if score > most { score } else { most });
    let place = scores.iter().position(|&score| score == highest)?;
    scores[place] = -1.0;
    Some(place)
}
