//! Choosing where to cut a node.

use super::inputs::Inputs;
use super::probe::Probe;
use super::sample::Sample;
use super::sweep::Sweep;
use crate::rng::Rng;
use crate::span::Span;

/// A rough tree's gains are lowered at random by up to this share, which settles near ties.
const JITTER: f64 = 0.05;
/// A careful tree tries this many cuts on every input, to pick those that it searches in full.
const PROBES: usize = 4;
/// How many inputs it picks.
const FINALISTS: usize = 3;
/// Of more inputs than this, a node considers only some. Trees that all choose among very many pick
/// the same ones, and then agree also where they are wrong.
const FEW_INPUTS: f64 = 28.0;
/// About so many of those that have mattered most are considered all the same.
const FAVOURITES: f64 = 3.0;

/// How a tree looks for cuts.
#[derive(Clone, Copy)]
pub(super) enum Style {
    /// Random cuts on every input. These trees disagree wherever lessons are sparse.
    Rough,
    /// The best cut on the most promising inputs. These find sharp rules.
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
    /// How likely each input is to be considered at a node.
    chances: Vec<f64>,
    sample: Sample<'a>,
    probe: Probe,
    sweep: Sweep,
    scores: Vec<f64>,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(inputs: &'a Inputs, weights: &'a [f64]) -> Self {
        let (sample, probe) = (Sample::new(inputs), Probe::new(inputs.count()));
        let scores = vec![0.0; inputs.count()];
        Self {
            inputs,
            weights,
            chances: chances(weights, inputs.distinct_count()),
            sample,
            probe,
            sweep: Sweep::default(),
            scores,
        }
    }

    /// Has it consider every input, however many there are.
    pub(super) fn consider_all(&mut self) {
        self.chances.fill(1.0);
    }

    /// A cut with examples on both sides, unless they are all of one class or all equal.
    pub(super) fn choose(&mut self, examples: &[u32], style: Style, rng: &mut Rng) -> Option<Cut> {
        if self.inputs.count() == 0 {
            return None;
        }
        self.sample.draw(examples, rng)?;
        let cut = match style {
            Style::Rough => self.rough(rng),
            Style::Careful => self.careful(rng).or_else(|| self.rough(rng)),
        };
        cut.or_else(|| self.any(examples, rng))
    }

    fn rough(&mut self, rng: &mut Rng) -> Option<Cut> {
        let weights = self.weights;
        let merit = |cut: &Cut| cut.gain * weights[cut.input];
        let probes = self.inputs.effort().rough_probes().min(self.sample.len() / 2);
        self.probe.measure(&self.sample);
        let cuts = (0..probes).filter_map(|_| self.random_cut(rng));
        cuts.max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }

    /// The best of one random cut on every input.
    fn random_cut(&mut self, rng: &mut Rng) -> Option<Cut> {
        self.probe.anywhere(&self.sample, rng);
        let gains = self.probe.gains().iter().zip(self.weights).zip(&self.chances);
        for (score, ((gain, weight), &chance)) in self.scores.iter_mut().zip(gains) {
            let draw = rng.fraction();
            *score = if draw < chance { gain * weight * (1.0 - JITTER * draw) } else { -1.0 };
        }
        let input = take_highest(&mut self.scores)?;
        Some(Cut { input, at: self.probe.cuts()[input], gain: self.probe.gains()[input] })
    }

    fn careful(&mut self, rng: &mut Rng) -> Option<Cut> {
        self.screen(rng);
        let mut best = None;
        let mut most = -1.0;
        for _ in 0..FINALISTS {
            let Some(input) = take_highest(&mut self.scores) else { break };
            if let Some((gain, gap)) = self.sweep.best(&self.sample, self.inputs.values(input))
                && gain * self.weights[input] > most
            {
                most = gain * self.weights[input];
                // Anywhere in the gap, so that the trees disagree inside it.
                best = Some(Cut { input, at: gap.at(rng.fraction()), gain });
            }
        }
        best
    }

    /// Scores the inputs, or a random share of them, by their best probe cut.
    fn screen(&mut self, rng: &mut Rng) {
        self.scores.fill(-1.0);
        for _ in 0..PROBES.min(self.sample.len() / 2 + 1) {
            self.probe.between_classes(&self.sample, rng);
            for (score, &gain) in self.scores.iter_mut().zip(self.probe.gains()) {
                *score = if gain > *score { gain } else { *score };
            }
        }
        let most = self.inputs.effort().careful_share();
        for (score, (weight, chance)) in
            self.scores.iter_mut().zip(self.weights.iter().zip(&self.chances))
        {
            let draw = rng.fraction();
            *score = if draw < chance.min(most) {
                *score * weight * (1.0 - JITTER * draw)
            } else {
                -1.0
            };
        }
    }

    /// For when the rows of the sample are equal, which the rest need not be.
    fn any(&self, examples: &[u32], rng: &mut Rng) -> Option<Cut> {
        (0..self.inputs.count()).find_map(|input| {
            let values = self.inputs.values(input);
            let span = Span::of(examples.iter().map(|&example| values[example as usize]));
            (!span.is_point()).then(|| Cut { input, at: span.at(rng.fraction()), gain: 0.0 })
        })
    }
}

/// As inputs grow many, a node soon considers only the square root of their number.
fn chances(weights: &[f64], distinct_count: usize) -> Vec<f64> {
    let count = distinct_count as f64;
    let usual = (FEW_INPUTS * FEW_INPUTS / (count * count)).max(1.0 / count.sqrt());
    let merit = |weight: &f64| weight * weight * weight;
    let total: f64 = weights.iter().map(merit).sum();
    weights.iter().map(|weight| usual.max(FAVOURITES * merit(weight) / total)).collect()
}

/// Strikes out the highest score and returns its place. Negative scores and NaN are out already.
fn take_highest(scores: &mut [f64]) -> Option<usize> {
    let highest = scores.iter().fold(0.0, |most, &score| if score > most { score } else { most });
    let place = scores.iter().position(|&score| score == highest)?;
    scores[place] = -1.0;
    Some(place)
}
