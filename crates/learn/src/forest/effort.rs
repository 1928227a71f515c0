//! How hard trees search for cuts.

use crate::Examples;

/// Among more numbers than this, some part any node by luck.
const FEW_NUMBERS: usize = 10;
/// With fewer examples than this for each number, so do a few.
const EXAMPLES_PER_NUMBER: usize = 14;

/// A hard search makes trees agree. That is right only where a good cut is seldom luck.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effort {
    Light,
    Hard,
}

impl Effort {
    pub(super) fn suiting(examples: &Examples) -> Self {
        let is_number = |&column: &usize| !is_flag(examples.rows().map(|row| row[column]));
        let numbers = (0..examples.width()).filter(is_number).take(FEW_NUMBERS + 1).count();
        let is_safe = numbers <= FEW_NUMBERS && examples.len() >= EXAMPLES_PER_NUMBER * numbers;
        if is_safe { Self::Hard } else { Self::Light }
    }

    /// How many random cuts a rough tree tries on every input.
    pub(super) fn rough_probes(self) -> usize {
        match self {
            Self::Light => 1,
            Self::Hard => 4,
        }
    }

    /// The largest share of the inputs that a careful tree considers.
    pub(super) fn careful_share(self) -> f64 {
        match self {
            Self::Light => 0.5,
            Self::Hard => 1.0,
        }
    }
}

/// Whether there are no more than two different values.
pub(super) fn is_flag(mut values: impl Iterator<Item = f64>) -> bool {
    let first = values.next();
    let mut others = values.filter(|&value| Some(value) != first);
    others.next().is_none_or(|second| others.all(|other| other == second))
}
