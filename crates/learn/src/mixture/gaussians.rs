//! A mixture of axis-aligned Gaussians, fitted by expectation maximisation.

use smallvec::SmallVec;

use crate::span::squared_distance;

const MOST_COMPONENTS: usize = 16;
const ROUNDS: usize = 8;
/// Added to every variance (a column spans 1), so that no component collapses onto equal values.
const LEAST_VARIANCE: f64 = 1e-4;

type Shares = SmallVec<[f64; MOST_COMPONENTS]>;

#[derive(Debug)]
struct Component {
    /// The logarithm of its weight times its density at the mean, less a term that all share.
    log_peak: f64,
    mean: Vec<f64>,
    precision: Vec<f64>,
}

#[derive(Debug)]
pub(super) struct Gaussians {
    components: Vec<Component>,
}

impl Gaussians {
    /// Doubles the number of components while Akaike's criterion improves.
    pub(super) fn fit(points: &[&[f64]]) -> Self {
        let mut best = Self::maximise(points, &vec![Shares::from_elem(1.0, 1); points.len()]);
        let mut best_score = best.score(points);
        let mut count = 2;
        while count <= MOST_COMPONENTS.min(points.len() / 2) {
            let next = Self::with_components(points, count);
            let score = next.score(points);
            if score <= best_score {
                break;
            }
            (best, best_score, count) = (next, score, count * 2);
        }
        best
    }

    pub(super) fn log_density(&self, point: &[f64]) -> f64 {
        self.expect(point).1
    }

    /// Starts from evenly spaced points as centres, each with the points that are nearest to it.
    fn with_components(points: &[&[f64]], count: usize) -> Self {
        let nearest_centre = |point: &&[f64]| {
            let distance = |centre| squared_distance(point, points[centre * points.len() / count]);
            let nearest = (0..count).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            (0..count).map(|centre| f64::from(Some(centre) == nearest)).collect()
        };
        let mut mixture =
            Self::maximise(points, &points.iter().map(nearest_centre).collect::<Vec<_>>());
        for _ in 0..ROUNDS {
            let shares: Vec<_> = points.iter().map(|point| mixture.expect(point).0).collect();
            mixture = Self::maximise(points, &shares);
        }
        mixture
    }

    /// Each component's share of a point, and the logarithm of the density there.
    fn expect(&self, point: &[f64]) -> (Shares, f64) {
        let mut shares: Shares = self.components.iter().map(|it| it.log_density(point)).collect();
        let log_density = normalise(&mut shares);
        (shares, log_density)
    }

    fn maximise(points: &[&[f64]], shares: &[Shares]) -> Self {
        let component = |index| Component::fit(points, shares.iter().map(move |of| of[index]));
        Self { components: (0..shares[0].len()).filter_map(component).collect() }
    }

    /// The log likelihood less the number of parameters.
    fn score(&self, points: &[&[f64]]) -> f64 {
        let parameters = self.components.len() * (2 * points[0].len() + 1);
        points.iter().map(|point| self.log_density(point)).sum::<f64>() - parameters as f64
    }
}

impl Component {
    /// Nothing if its shares add up to less than half a point.
    fn fit(points: &[&[f64]], shares: impl Iterator<Item = f64>) -> Option<Self> {
        let mut total = 0.0;
        let mut sums = vec![(0.0, 0.0); points[0].len()];
        for (point, share) in points.iter().zip(shares) {
            total += share;
            for ((sum, squares), value) in sums.iter_mut().zip(*point) {
                *sum += share * value;
                *squares += share * value * value;
            }
        }
        if total < 0.5 {
            return None;
        }
        let moments = sums.iter().map(|(sum, squares)| {
            let mean = sum / total;
            (mean, 1.0 / (squares / total - mean * mean + LEAST_VARIANCE))
        });
        let (mean, precision): (Vec<_>, Vec<_>) = moments.unzip();
        let log_height = precision.iter().copied().map(libm::log).sum::<f64>() / 2.0;
        Some(Self {
            log_peak: libm::log(total / points.len() as f64) + log_height,
            mean,
            precision,
        })
    }

    fn log_density(&self, point: &[f64]) -> f64 {
        let offsets = point.iter().zip(&self.mean).map(|(value, mean)| value - mean);
        let terms =
            offsets.zip(&self.precision).map(|(offset, precision)| offset * offset * precision);
        self.log_peak - terms.sum::<f64>() / 2.0
    }
}

/// Turns the logarithms of weights into shares that sum to 1, and returns that of their total.
pub(super) fn normalise(logs: &mut [f64]) -> f64 {
    let largest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logs.iter_mut().for_each(|log| *log = libm::exp(*log - largest));
    let total: f64 = logs.iter().sum();
    logs.iter_mut().for_each(|weight| *weight /= total);
    largest + libm::log(total)
}
