//! Choosing where to cut a node.

use super::inputs::Inputs;
use crate::dice::Dice;
use crate::span::Span;

/// How a tree looks for cuts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// One random cut on every input.
    Rough,
    /// The best cut on each of a random half of the inputs.
    Careful,
}

/// Parts the examples whose `input` is above `at` from the others.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) input: usize,
    pub(super) at: f64,
}

pub(super) struct Cutter<'a> {
    inputs: &'a Inputs,
    candidates: Vec<usize>,
    sample: Vec<u32>,
    labels: Vec<u8>,
    totals: Vec<u32>,
    label_of: Vec<u8>,
    values: Vec<f64>,
    keys: Vec<u64>,
    below: Vec<u32>,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(inputs: &'a Inputs) -> Self {
        Self {
            inputs,
            candidates: vec![],
            sample: vec![],
            labels: vec![],
            totals: vec![],
            label_of: vec![255; inputs.class_count()],
            values: vec![],
            keys: vec![],
            below: vec![],
        }
    }

    pub(super) fn choose(
        &mut self,
        examples: &[u32],
        style: Style,
        dice: &mut Dice,
    ) -> Option<Cut> {
        let inputs = self.inputs;
        let first = inputs.class(examples[0]);
        let odd = *examples.iter().find(|&&e| inputs.class(e) != first)?;
        let cap = 128;
        self.sample.clear();
        if examples.len() <= cap {
            self.sample.extend_from_slice(examples);
        } else {
            self.sample.extend([examples[0], odd]);
            let start = dice.below(examples.len());
            self.sample.extend(examples[start..].iter().chain(examples).take(cap - 2));
        }
        self.labels.clear();
        self.totals.clear();
        for &e in &self.sample {
            let label = &mut self.label_of[inputs.class(e)];
            if *label == 255 {
                *label = self.totals.len() as u8;
                self.totals.push(0);
            }
            self.totals[*label as usize] += 1;
            self.labels.push(*label);
        }
        for &e in &self.sample {
            self.label_of[inputs.class(e)] = 255;
        }
        self.candidates.clear();
        self.candidates.extend(0..inputs.count());
        let mut wanted = (inputs.count() as f64 * if style == Style::Careful { 0.5 } else { 1.0 })
            .ceil() as usize;
        let mut best: Option<(f64, Cut)> = None;
        let handicap = 0.9;
        while wanted > 0 && !self.candidates.is_empty() {
            let input = self.candidates.swap_remove(dice.below(self.candidates.len()));
            let values = inputs.values(input);
            self.values.clear();
            self.values.extend(self.sample.iter().map(|&e| values[e as usize]));
            let found = if style == Style::Careful { self.best(dice) } else { self.random(dice) };
            let Some((mut gain, at)) = found else { continue };
            wanted -= 1;
            if inputs.is_direction(input) {
                gain *= handicap;
            }
            if best.is_none_or(|(most, _)| gain > most) {
                best = Some((gain, Cut { input, at }));
            }
        }
        best.map(|(_, cut)| cut).or_else(|| {
            (0..inputs.count()).find_map(|input| {
                let span = Span::of(examples.iter().map(|&e| inputs.values(input)[e as usize]));
                (!span.is_point()).then(|| Cut { input, at: span.at(dice.fraction()) })
            })
        })
    }

    fn random(&mut self, dice: &mut Dice) -> Option<(f64, f64)> {
        let span = Span::of(self.values.iter().copied());
        if span.is_point() {
            return None;
        }
        let at = span.at(dice.fraction());
        self.below.clear();
        self.below.resize(self.totals.len(), 0);
        for (&value, &label) in self.values.iter().zip(&self.labels) {
            self.below[label as usize] += u32::from(value <= at);
        }
        let (mut count, mut bb, mut bt, mut tt) = (0, 0, 0, 0);
        for (&b, &t) in self.below.iter().zip(&self.totals) {
            count += b;
            bb += b * b;
            bt += b * t;
            tt += t * t;
        }
        Some((gain(self.values.len() as u32, count, bb, bt, tt), at))
    }

    fn best(&mut self, dice: &mut Dice) -> Option<(f64, f64)> {
        self.keys.clear();
        self.keys.extend(self.values.iter().enumerate().map(|(i, v)| {
            let bits = v.to_bits();
            let key = bits ^ ((bits as i64 >> 63) as u64 | 1 << 63);
            key & !255 | i as u64
        }));
        self.keys.sort_unstable();
        self.below.clear();
        self.below.resize(self.totals.len(), 0);
        let tt = self.totals.iter().map(|t| t * t).sum();
        let (mut bb, mut bt) = (0, 0);
        let (mut most, mut place) = (-1.0, 0);
        for (i, pair) in self.keys.windows(2).enumerate() {
            let label = self.labels[pair[0] as u8 as usize] as usize;
            bb += 2 * self.below[label] + 1;
            bt += self.totals[label];
            self.below[label] += 1;
            let g = gain(self.values.len() as u32, i as u32 + 1, bb, bt, tt);
            if g > most && (pair[0] ^ pair[1]) > 255 {
                (most, place) = (g, i);
            }
        }
        if most < 0.0 {
            return None;
        }
        let value = |i: usize| self.values[self.keys[i] as u8 as usize];
        Some((most, Span { low: value(place), high: value(place + 1) }.at(dice.fraction())))
    }
}

fn gain(n: u32, count: u32, bb: u32, bt: u32, tt: u32) -> f64 {
    let (n, c) = (f64::from(n), f64::from(count));
    (n * n * f64::from(bb) - 2.0 * n * c * f64::from(bt) + c * c * f64::from(tt)) / (c * (n - c))
}
