//! Which inputs the trees prefer. In a small node many inputs part the examples by chance, and the
//! one that has mattered elsewhere is the better bet.

use super::inputs::Inputs;
use super::tree::{Grower, Path};

/// A direction was fitted to the very examples that it parts, so its gains flatter it.
const DIRECTION: f64 = 0.85;
/// A bool or a choice's value has one cut where a number has many to pick from. It also tends to
/// switch between rules, which pays only further down the tree. So scouts do not judge it.
const FLAG: f64 = 2.0;
/// What is left of the weight of an input that the scouts never cut.
const UNUSED: f64 = 0.3;

/// Small trees that are grown only to see which inputs matter.
const SCOUTS: usize = 4;
const MOST_EXAMPLES: usize = 512;
/// Scouts leave smaller nodes alone.
const LEAST_NODE: usize = 6;

/// A weight for each input.
pub(super) fn of(inputs: &Inputs) -> Vec<f64> {
    let by_kind = |input| match input {
        _ if inputs.is_direction(input) => DIRECTION,
        _ if inputs.is_flag(input) => FLAG,
        _ => 1.0,
    };
    let mut weights: Vec<f64> = (0..inputs.count()).map(by_kind).collect();
    let gains = scouted_gains(inputs, &weights);
    let most = gains.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    for (weight, gain) in weights.iter_mut().zip(gains).filter(|(weight, _)| **weight != FLAG) {
        *weight *= UNUSED + (1.0 - UNUSED) * (gain / most).sqrt();
    }
    weights
}

fn scouted_gains(inputs: &Inputs, weights: &[f64]) -> Vec<f64> {
    let mut gains = vec![0.0; inputs.count()];
    let mut grower = Grower::new(inputs, weights);
    for scout in 0..SCOUTS {
        let mut examples: Vec<_> = inputs.examples().take(MOST_EXAMPLES).collect();
        let mut pending = vec![(Path::scout(scout), &mut examples[..])];
        while let Some((path, examples)) = pending.pop() {
            if examples.len() >= LEAST_NODE
                && let Some((cut, count)) = grower.split(path, examples)
            {
                gains[cut.input] += cut.gain * examples.len() as f64;
                let (below, above) = examples.split_at_mut(count);
                pending.extend([(path.child(true), above), (path.child(false), below)]);
            }
        }
    }
    gains
}
