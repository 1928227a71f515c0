//! The stretches of a number's line in which lessons lie.

use smallvec::{SmallVec, smallvec};

use crate::span::Span;

/// An empty gap of more than this share of a span parts it in two, so that one wild reading does
/// not vouch for all that lies between it and the rest. Such a gap spans the middle.
const WIDEST_GAP: f64 = 0.6;
const MOST_ISLANDS: usize = 8;

/// Spans that together hold some values, with wide gaps left out.
#[derive(Debug)]
pub(super) struct Islands(SmallVec<[Span; 2]>);

impl Islands {
    /// A gap no longer than `bridged` never parts two islands.
    pub fn of(values: &[f64], bridged: f64) -> Self {
        let mut islands: SmallVec<[Span; 2]> = smallvec![Span::of(values.iter().copied())];
        let mut next = 0;
        while next < islands.len() && islands.len() < MOST_ISLANDS {
            let span = islands[next];
            let gap = gap_at_middle(values, span);
            if span.scale(gap.high) - span.scale(gap.low) > WIDEST_GAP && gap.length() > bridged {
                islands[next].high = gap.low;
                islands.push(Span { low: gap.high, ..span });
            } else {
                next += 1;
            }
        }
        Self(islands)
    }

    pub fn longest(&self) -> Span {
        let longest = self.0.iter().copied().max_by(|a, b| a.length().total_cmp(&b.length()));
        longest.unwrap_or(self.0[0])
    }

    pub fn are_near(&self, value: f64, margin: f64) -> bool {
        self.0.iter().any(|island| island.low - margin <= value && value <= island.high + margin)
    }
}

fn gap_at_middle(values: &[f64], span: Span) -> Span {
    let middle = span.at(0.5);
    let mut gap = span;
    for &value in values {
        gap.low = if value <= middle && value > gap.low { value } else { gap.low };
        gap.high = if value > middle && value < gap.high { value } else { gap.high };
    }
    gap
}
