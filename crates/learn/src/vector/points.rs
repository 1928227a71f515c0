//! The vectors of some examples, centred and scaled alike.

/// Sums are kept in this many parts, so that they fill vector registers and still come out the same
/// on every machine.
const LANES: usize = 8;
/// Vectors that differ by less are treated as equal.
const LEAST_SPREAD: f64 = 1e-6;

/// Vectors with a mean of zero and a mean squared length of 1.
#[derive(Debug)]
pub(super) struct Points {
    mean: Vec<f64>,
    spread: f64,
    values: Vec<f32>,
}

impl Points {
    /// There must be one vector at least.
    pub fn new(vectors: &[&[f64]]) -> Self {
        let count = vectors.len() as f64;
        let mut mean = vec![0.0; vectors[0].len()];
        for vector in vectors {
            mean.iter_mut().zip(*vector).for_each(|(mean, value)| *mean += value / count);
        }
        let squares = vectors.iter().map(|vector| crate::span::squared_distance(vector, &mean));
        let spread = (squares.sum::<f64>() / count).sqrt().max(LEAST_SPREAD);
        let mut points = Self { mean, spread, values: Vec::new() };
        points.values = vectors.iter().flat_map(|vector| points.place(vector)).collect();
        points
    }

    /// Another vector on the same scale.
    pub fn place(&self, vector: &[f64]) -> Vec<f32> {
        let offsets = vector.iter().zip(&self.mean).map(|(value, mean)| value - mean);
        offsets.map(|offset| (offset / self.spread) as f32).collect()
    }

    pub fn width(&self) -> usize {
        self.mean.len()
    }

    pub fn iter(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width())
    }
}

fn sum_of(first: &[f32], second: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (first, first_rest) = first.as_chunks::<LANES>();
    let (second, second_rest) = second.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in first.iter().zip(second) {
        (0..LANES).for_each(|lane| sums[lane] += term(a[lane], b[lane]));
    }
    let rest = first_rest.iter().zip(second_rest).map(|(a, b)| term(*a, *b));
    sums.into_iter().chain(rest).sum()
}

pub(super) fn dot(first: &[f32], second: &[f32]) -> f32 {
    sum_of(first, second, |a, b| a * b)
}

pub(super) fn squared_distance(first: &[f32], second: &[f32]) -> f32 {
    sum_of(first, second, |a, b| (a - b) * (a - b))
}

/// Adds `factor` times `vector` to `sum`.
pub(super) fn add(sum: &mut [f32], factor: f32, vector: &[f32]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}
