//! The few directions along which vectors differ most: their principal components.

use super::points::{Points, add, dot};
use crate::rng::Rng;

const AXES: usize = 6;
const ITERATIONS: usize = 12;

#[derive(Debug)]
pub(super) struct Axes(Vec<Vec<f32>>);

impl Axes {
    /// Finds one after another, by power iteration.
    pub fn of(points: &Points) -> Self {
        let mut axes = Vec::<Vec<f32>>::new();
        let mut rng = Rng::new(0);
        while axes.len() < AXES.min(points.width()) {
            let mut along = Vec::from_iter(points.iter().map(|_| rng.fraction() as f32 - 0.5));
            let mut axis = Vec::new();
            for _ in 0..ITERATIONS {
                axis = vec![0.0; points.width()];
                points.iter().zip(&along).for_each(|(point, &along)| add(&mut axis, along, point));
                for earlier in &axes {
                    let shared = dot(earlier, &axis);
                    add(&mut axis, -shared, earlier);
                }
                let length = dot(&axis, &axis).sqrt().max(1e-12);
                axis.iter_mut().for_each(|value| *value /= length);
                along = points.iter().map(|point| dot(point, &axis)).collect();
            }
            axes.push(axis);
        }
        Self(axes)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// How far along each a point lies.
    pub fn project(&self, point: &[f32]) -> impl Iterator<Item = f32> {
        self.0.iter().map(move |axis| dot(axis, point))
    }
}
