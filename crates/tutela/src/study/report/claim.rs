//! A claim, and the verdict on it.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::study::Estimate;

/// Something that the runs show, or fail to.
#[derive(Serialize)]
pub struct Claim {
    /// Whether they do.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The claim, in a sentence.
    pub says: String,
    /// What was found, in a sentence.
    pub found: String,
    /// The figures behind that, as a JSON object.
    #[serde(flatten)]
    pub figures: Value,
}

/// What the runs say of a claim. One with several parts gets the least of their verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// They contradict it.
    Fails,
    /// The interval lies on both sides, or there is none.
    Unclear,
    /// They show it.
    Holds,
}

impl Verdict {
    /// On a claim that `estimate` is less than `bound`.
    pub fn below(estimate: Estimate, bound: f64) -> Self {
        Self::of(estimate.high < bound, estimate.low >= bound)
    }

    /// On a claim that `estimate` is more than `bound`.
    pub fn above(estimate: Estimate, bound: f64) -> Self {
        Self::of(estimate.low > bound, estimate.high <= bound)
    }

    /// On a claim that every run has a property, which needs no interval.
    pub fn in_every<T>(runs: impl IntoIterator<Item = T>, has: impl FnMut(T) -> bool) -> Self {
        if runs.into_iter().all(has) { Self::Holds } else { Self::Fails }
    }

    fn of(holds: bool, fails: bool) -> Self {
        match (holds, fails) {
            (true, _) => Self::Holds,
            (_, true) => Self::Fails,
            _ => Self::Unclear,
        }
    }

    /// Its name in JSON and CSS, its sign, and its words.
    pub(super) fn names(self) -> (&'static str, char, &'static str) {
        match self {
            Self::Fails => ("fails", '✗', "Does not hold"),
            Self::Unclear => ("unclear", '?', "Unclear"),
            Self::Holds => ("holds", '✓', "Holds"),
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"holds": *self == Self::Holds, "verdict": self.names().0}).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, Unclear};
    use super::*;

    #[test]
    fn each_kind_of_verdict_goes_both_ways() {
        let cases: [(&[f64], _, _); 6] = [
            (&[-9.0, -10.0, -11.0], Holds, Fails),
            (&[9.0, 10.0, 11.0], Fails, Holds),
            (&[-30.0, -1.0, 2.0], Unclear, Unclear),
            (&[0.0, 0.0, 0.0], Fails, Fails),
            (&[-10.0], Unclear, Unclear),
            (&[], Unclear, Unclear),
        ];
        for (runs, below, above) in cases {
            let mean = Estimate::mean(runs, |&run| run);
            assert_eq!([Verdict::below(mean, 0.0), Verdict::above(mean, 0.0)], [below, above]);
        }
        assert_eq!(Verdict::in_every([16, 16, 16], |lessons| lessons <= 16), Holds);
        assert_eq!(Verdict::in_every([16, 16, 17], |lessons| lessons <= 16), Fails);
    }
}
