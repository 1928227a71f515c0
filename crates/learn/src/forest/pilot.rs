//! Pilot trees: small trees that show which inputs matter, and how hard the examples are to explain.

use super::direction::Directions;
use super::inputs::{Inputs, Vote};
use super::tree::{Grower, Path};

/// A direction was fitted to the very examples that it parts, so its gains flatter it.
const DIRECTION: f64 = 0.85;
/// A bool or a choice's value has one cut where a number has many to pick from. It also tends to
/// switch between rules, which pays only further down the tree. So pilot trees do not judge it.
const FLAG: f64 = 2.0;
/// What is left of the weight of an input that the pilot trees never cut.
const UNUSED: f64 = 0.3;

const PILOTS: usize = 4;
pub(super) const MOST_EXAMPLES: usize = 512;
/// Pilot trees leave smaller nodes alone.
const LEAST_NODE: usize = 6;

/// What each of a direction's weights adds to the complexity, beside 1 for a cut.
const TERM: f64 = 0.5;

/// What the pilot trees found.
#[derive(Debug)]
pub(super) struct PilotFindings {
    /// Which inputs the trees prefer. In a small node many inputs part the examples by chance, and
    /// the one that has mattered elsewhere is the better bet.
    pub(super) weights: Vec<f64>,
    /// A pilot's mean count of cuts, with a charge for the directions that it used, and one for
    /// each example that it left unexplained.
    pub(super) complexity: f64,
}

impl PilotFindings {
    pub(super) fn of(inputs: &Inputs, directions: &Directions) -> Self {
        let by_kind = |input| match input {
            _ if inputs.is_direction(input) => DIRECTION,
            _ if inputs.is_flag(input) => FLAG,
            _ => 1.0,
        };
        let mut weights: Vec<f64> = (0..inputs.count()).map(by_kind).collect();
        let (gains, complexity) = pilot(inputs, directions, &weights);
        let most = gains.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        for (weight, gain) in weights.iter_mut().zip(gains).filter(|(weight, _)| **weight != FLAG) {
            *weight *= UNUSED + (1.0 - UNUSED) * (gain / most).sqrt();
        }
        Self { weights, complexity }
    }
}

/// Each input's gains, and the complexity.
fn pilot(inputs: &Inputs, directions: &Directions, weights: &[f64]) -> (Vec<f64>, f64) {
    let (mut gains, mut cuts) = (vec![0.0; inputs.count()], 0.0);
    let mut grower = Grower::for_pilots(inputs, weights);
    for pilot in 0..PILOTS {
        let mut charges = vec![0.0; inputs.count() - directions.count()];
        charges.extend(directions.term_counts().map(|terms| TERM * terms as f64));
        let mut examples: Vec<_> = inputs.examples().take(MOST_EXAMPLES).collect();
        let mut pending = vec![(Path::pilot(pilot), &mut examples[..])];
        while let Some((path, examples)) = pending.pop() {
            if examples.len() >= LEAST_NODE
                && let Some((cut, count)) = grower.split(path, examples)
            {
                gains[cut.input] += cut.gain * examples.len() as f64;
                cuts += 1.0 + std::mem::take(&mut charges[cut.input]);
                let (below, above) = examples.split_at_mut(count);
                pending.extend([(path.child(true), above), (path.child(false), below)]);
            } else {
                let most = inputs.votes(examples).map(Vote::share).fold(0.0, f32::max);
                cuts += f64::from(1.0 - most) * examples.len() as f64;
            }
        }
    }
    (gains, cuts / PILOTS as f64)
}
