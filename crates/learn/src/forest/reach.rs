//! The values of a column that are near enough to those taught. Trees are as sure far from their
//! examples as among them, so their votes cannot tell.

use smallvec::{SmallVec, smallvec};

use super::inputs::Inputs;
use crate::span::Span;

/// An empty gap of more than this share of a span parts it into two islands, so that one wild
/// reading does not vouch for all that lies between it and the rest. Such a gap spans the middle.
const WIDEST_GAP: f64 = 0.6;
const MOST_ISLANDS: usize = 8;
/// Each island reaches out by this share of the longest one's length.
const MARGIN: f64 = 0.5;

/// The reach of every column.
#[derive(Debug)]
pub(super) struct Reaches {
    /// The ends of each column's first island. Most have no other, and these are quick to test.
    lows: Vec<f64>,
    highs: Vec<f64>,
    columns: Vec<Reach>,
}

impl Reaches {
    pub(super) fn of(inputs: &Inputs, spans: &[Span]) -> Self {
        let reach = |(column, &span)| Reach::of(inputs.values(column), span);
        let columns: Vec<_> = spans.iter().enumerate().map(reach).collect();
        let (lows, highs) = columns.iter().map(|it| (it.0[0].low, it.0[0].high)).unzip();
        Self { lows, highs, columns }
    }

    pub(super) fn contain(&self, row: &[f64]) -> bool {
        let ends = self.lows.iter().zip(&self.highs).zip(row);
        let inside = ends.map(|((low, high), value)| usize::from((low <= value) & (value <= high)));
        inside.sum::<usize>() == self.columns.len()
            || self.columns.iter().zip(row).all(|(reach, &value)| reach.contains(value))
    }
}

#[derive(Debug)]
struct Reach(SmallVec<[Span; 2]>);

impl Reach {
    /// The reach of `values`, which cover `span`.
    fn of(values: &[f64], span: Span) -> Self {
        let mut islands: SmallVec<[Span; 2]> = smallvec![span];
        let mut next = 0;
        while next < islands.len() && islands.len() < MOST_ISLANDS {
            match parted(values, islands[next]) {
                Some([lower, upper]) => {
                    islands[next] = lower;
                    islands.push(upper);
                }
                None => next += 1,
            }
        }
        let margin =
            islands.iter().map(|it| MARGIN * it.high - MARGIN * it.low).fold(0.0, f64::max);
        Self(
            islands
                .iter()
                .map(|it| Span { low: it.low - margin, high: it.high + margin })
                .collect(),
        )
    }

    fn contains(&self, value: f64) -> bool {
        self.0.iter().any(|island| island.low <= value && value <= island.high)
    }
}

fn parted(values: &[f64], span: Span) -> Option<[Span; 2]> {
    let middle = span.at(0.5);
    let mut gap = span;
    for &value in values {
        gap.low = if value <= middle && value > gap.low { value } else { gap.low };
        gap.high = if value > middle && value < gap.high { value } else { gap.high };
    }
    let is_wide = span.scale(gap.high) - span.scale(gap.low) > WIDEST_GAP;
    is_wide.then_some([Span { high: gap.low, ..span }, Span { low: gap.high, ..span }])
}
