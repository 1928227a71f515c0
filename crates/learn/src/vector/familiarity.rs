//! Whether a vector is like those that were taught. A classifier is as sure of a kind of thing that
//! it has never seen as of any other, so its beliefs cannot tell.
//!
//! A vector is familiar if its nearest lessons are about as near as those of a lesson usually are.
//! Robots ask about what is unusual, so the first lessons lie farther apart than everyday things
//! do. The fewer there are, the more the closest of them set the standard.

use super::points::{Points, squared_distance};

const NEIGHBOURS: usize = 3;
/// A class with this many lessons goes by the median of their distances.
const LESSONS_FOR_MEDIAN: f32 = 120.0;
/// A familiar vector may be this many times as far. Where all distances are alike, that takes in all.
const SLACK: f32 = 1.1;
/// What the standard of all lessons weighs beside a class's own, in lessons.
const SHARED_WEIGHT: f32 = 5.0;
/// A single lesson vouches for what is this share of the reach from it.
const OF_ONE_LESSON: f32 = 0.6;
/// Only so many lessons are measured, which keeps the cost linear.
const MOST_MEASURED: usize = 256;

#[derive(Debug)]
pub(super) struct Familiarity {
    classes: Vec<usize>,
    /// How far from its neighbours a vector may be, by the class of the nearest.
    reaches: Vec<f32>,
}

/// How a vector lies among the lessons.
struct Neighbours {
    nearest: usize,
    to_nearest: f32,
    /// The root of the mean squared distance to the nearest few. With none it is NaN, so that
    /// nothing is familiar.
    to_all: f32,
}

impl Familiarity {
    /// Any stretch of the points must be a fair sample.
    pub fn of(points: &Points, classes: Vec<usize>, class_count: usize) -> Self {
        let mut measured = vec![Vec::new(); class_count];
        for (at, point) in points.iter().enumerate().take(MOST_MEASURED) {
            measured[classes[at]].push(Neighbours::of(point, points, Some(at)).to_all);
        }
        let mut counts = vec![0; class_count];
        classes.iter().for_each(|&class| counts[class] += 1);
        let shared = standard(measured.concat(), classes.len());
        let reach = |(distances, count): (Vec<f32>, usize)| {
            let weight = distances.len() as f32;
            let sum = weight * standard(distances, count) + SHARED_WEIGHT * shared;
            SLACK * sum / (weight + SHARED_WEIGHT)
        };
        Self { reaches: measured.into_iter().zip(counts).map(reach).collect(), classes }
    }

    pub fn knows(&self, points: &Points, point: &[f32]) -> bool {
        let Neighbours { nearest, to_nearest, to_all } = Neighbours::of(point, points, None);
        let reach = self.reaches[self.classes[nearest]];
        to_all <= reach || to_nearest <= OF_ONE_LESSON * reach
    }
}

/// The distance that is usual among `count` lessons, from a sample of them.
fn standard(mut distances: Vec<f32>, count: usize) -> f32 {
    distances.sort_unstable_by(f32::total_cmp);
    let share = count as f32 / (count as f32 + LESSONS_FOR_MEDIAN);
    let place = distances.len().saturating_sub(1) as f32 * share;
    distances.get(place as usize).copied().unwrap_or(0.0)
}

impl Neighbours {
    fn of(point: &[f32], points: &Points, itself: Option<usize>) -> Self {
        let mut nearest = [(f32::INFINITY, 0); NEIGHBOURS];
        for (at, other) in points.iter().enumerate().filter(|(at, _)| Some(*at) != itself) {
            let squared = squared_distance(point, other);
            if squared < nearest[NEIGHBOURS - 1].0 {
                nearest[NEIGHBOURS - 1] = (squared, at);
                nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        let found = nearest.iter().map(|(squared, _)| *squared).filter(|it| it.is_finite());
        let mean = found.clone().sum::<f32>() / found.count() as f32;
        Self { nearest: nearest[0].1, to_nearest: nearest[0].0.sqrt(), to_all: mean.sqrt() }
    }
}
