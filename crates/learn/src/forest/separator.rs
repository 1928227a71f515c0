//! A sparse linear separator: squared hinge loss with a lasso penalty, by Newton's method.

const ROUNDS: usize = 10;
const LASSO: f64 = 0.3;
/// A small ridge penalty keeps each round's system positive definite.
const RIDGE: f64 = 0.01;
/// A weight under this share of the largest is dropped.
const NEGLIGIBLE: f64 = 0.01;

/// Weights that give most points a product of at least 1. Each point is `width` numbers that end
/// with a 1 for the offset, and is negated if it belongs on the other side.
pub(super) fn fit(points: &[f64], width: usize) -> Vec<f64> {
    let mut weights = vec![0.0; width];
    let mut gram = vec![0.0; width * width];
    let mut target = vec![0.0; width];
    let mut counted = vec![false; points.len() / width];
    for round in 0..ROUNDS {
        // Only points inside the margin count, and few cross it from one round to the next.
        for (point, counted) in points.chunks_exact(width).zip(&mut counted) {
            let inside = dot(point, &weights) < 1.0;
            if inside != *counted {
                *counted = inside;
                let sign = if inside { 1.0 } else { -1.0 };
                for (row, &value) in point.iter().enumerate() {
                    target[row] += sign * value;
                    for (sum, other) in gram[row * width..][..=row].iter_mut().zip(point) {
                        *sum += sign * value * other;
                    }
                }
            }
        }
        // The lasso, as a ridge that is steeper for weights that were small.
        let mut system = gram.clone();
        for (at, weight) in weights.iter().enumerate() {
            let size: f64 = if round == 0 { 1.0 } else { weight.abs() + 1e-6 };
            system[at * width + at] += if at + 1 == width { RIDGE } else { RIDGE + LASSO / size };
        }
        weights = solve(system, target.clone());
    }
    let largest = weights[..width - 1].iter().fold(0.0_f64, |most, weight| most.max(weight.abs()));
    weights
        .iter()
        .map(|&weight| if weight.abs() > largest * NEGLIGIBLE { weight } else { 0.0 })
        .collect()
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

/// Cholesky's method, given the lower triangle of a positive definite matrix. It is written out
/// because linear algebra libraries choose their kernels by processor, which changes the rounding.
fn solve(mut matrix: Vec<f64>, mut vector: Vec<f64>) -> Vec<f64> {
    let width = vector.len();
    for row in 0..width {
        for column in 0..=row {
            let known = dot(&matrix[row * width..][..column], &matrix[column * width..][..column]);
            let rest = matrix[row * width + column] - known;
            matrix[row * width + column] =
                if row == column { rest.sqrt() } else { rest / matrix[column * width + column] };
        }
        let known = dot(&matrix[row * width..][..row], &vector);
        vector[row] = (vector[row] - known) / matrix[row * width + row];
    }
    for row in (0..width).rev() {
        let known: f64 = (row + 1..width).map(|at| matrix[at * width + row] * vector[at]).sum();
        vector[row] = (vector[row] - known) / matrix[row * width + row];
    }
    vector
}
