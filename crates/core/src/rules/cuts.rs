//! Looks for the conditions that keep a rule out of the states where it would be wrong.
//!
//! A cut is one more condition. Cuts are ranked by the information gain of Quinlan's FOIL, and the
//! best is added until no example that must be excluded is left.

use std::ops::{Add, Sub};

use super::met::Level;
use super::region::{Region, Test, Truth};
use super::spans::Spans;
use super::subject::Subject;
use crate::Value;
use crate::task::Role;

/// A cut out of the middle of a range fits by chance more easily than a single bound does.
const GAP_DISCOUNT: f64 = 0.8;
/// Cuts out of the middle are tried between at most this many examples.
const MOST_GAP_ENDS: usize = 32;
/// How many of a number's best cuts are given their bounds.
const MOST_CUTS: usize = 4;

/// What a lesson says about a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stance {
    For,
    /// Against it, but perhaps by a slip.
    Doubtful,
    /// The rule must not cover this state.
    Against,
}

pub(super) type Example<'a> = (&'a [Value], Stance);

#[derive(Clone, Copy, Default)]
struct Counts {
    agreeing: f64,
    doubtful: f64,
    against: f64,
}

impl Counts {
    fn of(stance: Stance) -> Self {
        Self {
            agreeing: f64::from(stance == Stance::For),
            doubtful: f64::from(stance == Stance::Doubtful),
            against: f64::from(stance == Stance::Against),
        }
    }

    fn opposing(self) -> f64 {
        self.against + self.doubtful / 2.0
    }

    /// The gain of keeping only these of `all`. The state that the rule is for counts as agreeing.
    fn gain(self, all: Self) -> Option<f64> {
        let purity = |counts: Self| -(counts.opposing() / (counts.agreeing + 1.0)).ln_1p();
        (self.against < all.against).then(|| (self.agreeing + 1.0) * (purity(self) - purity(all)))
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            agreeing: self.agreeing + other.agreeing,
            doubtful: self.doubtful + other.doubtful,
            against: self.against + other.against,
        }
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            agreeing: self.agreeing - other.agreeing,
            doubtful: self.doubtful - other.doubtful,
            against: self.against - other.against,
        }
    }
}

struct Cut {
    spans: Spans,
    gain: f64,
    /// The room round its bound, as a share of the examples' spread. It breaks ties.
    margin: f64,
}

impl Cut {
    fn rank(&self, other: &Self) -> std::cmp::Ordering {
        self.gain.total_cmp(&other.gain).then(self.margin.total_cmp(&other.margin))
    }
}

pub(super) struct Search<'a> {
    pub role: &'a Role,
    pub examples: Vec<Example<'a>>,
    /// A state that the rule must go on covering.
    pub anchor: Option<&'a [Value]>,
    /// Whether a condition may name a value that no agreeing example has.
    pub may_name: &'a dyn Fn(Level) -> bool,
}

impl Search<'_> {
    fn inside(&self, region: &Region) -> Vec<Example<'_>> {
        let holds = |(state, _): &Example| region.holds(state) == Truth::Yes;
        self.examples.iter().copied().filter(holds).collect()
    }

    /// `region` with at most `most` more cuts and nothing against it, if such cuts are found.
    pub fn exclude_all(&self, mut region: Region, most: usize) -> Option<Region> {
        for made in 0.. {
            if self.inside(&region).iter().all(|(_, stance)| *stance != Stance::Against) {
                break;
            }
            region = self.narrowings(&region).into_iter().next().filter(|_| made < most)?;
        }
        Some(region)
    }

    /// `region` with each subject's best cut, the best first.
    pub fn narrowings(&self, region: &Region) -> Vec<Region> {
        let examples = self.inside(region);
        let best = Subject::suggestible(self.role).into_iter().filter_map(|subject| {
            let within = region.test(subject).map_or_else(Spans::all, |test| test.spans.clone());
            let mut cuts = self.cuts(subject, &examples)?;
            cuts.retain(|cut| cut.spans.overlaps(&within));
            Some((subject, cuts.into_iter().max_by(Cut::rank)?))
        });
        let mut best = Vec::from_iter(best);
        best.sort_by(|(_, a), (_, b)| b.rank(a));
        let narrowed = best.into_iter().map(|(subject, cut)| {
            let mut narrower = region.clone();
            let or_unknown = region.test(subject).is_some_and(|test| test.or_unknown);
            narrower.narrow(Test { subject, spans: cut.spans, or_unknown });
            narrower
        });
        narrowed.collect()
    }

    fn cuts(&self, subject: Subject, examples: &[Example]) -> Option<Vec<Cut>> {
        let anchor = match self.anchor {
            Some(state) => Some(subject.read(state)?),
            None => None,
        };
        let known = examples.iter().filter_map(|&(state, stance)| {
            subject.read(state).map(|value| (value, Counts::of(stance)))
        });
        let mut values = Vec::from_iter(known.chain(anchor.map(|at| (at, Counts::default()))));
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let groups = values.chunk_by(|a, b| a.0 == b.0).map(|equal| (equal[0].0, total(equal)));
        let groups = Vec::from_iter(groups);
        Some(match subject.kind(self.role).levels() {
            Some(count) => self.level_cuts(subject, count, &groups, anchor),
            None => number_cuts(&groups, anchor),
        })
    }

    /// The values with nothing against them, and those with more for than against.
    fn level_cuts(
        &self,
        subject: Subject,
        count: usize,
        groups: &[(f64, Counts)],
        anchor: Option<f64>,
    ) -> Vec<Cut> {
        let mut by_level = vec![Counts::default(); count];
        groups.iter().for_each(|&(position, counts)| by_level[position as usize] = counts);
        let cut = |is_good: fn(Counts) -> bool| {
            let kept = Vec::from_iter((0..count).filter(|&position| {
                let counts = by_level[position];
                let is_known = (self.may_name)(Level::new(subject.feature, position));
                anchor == Some(position as f64)
                    || is_good(counts) && (counts.agreeing > 0.0 || is_known)
            }));
            let counts = kept.iter().fold(Counts::default(), |sum, &at| sum + by_level[at]);
            let gain = counts.gain(total(groups))?;
            Some(Cut { spans: Spans::positions(kept), gain, margin: 1.0 })
        };
        let clean = cut(|counts| counts.against == 0.0);
        clean.into_iter().chain(cut(|counts| counts.agreeing >= counts.opposing())).collect()
    }
}

fn total(groups: &[(f64, Counts)]) -> Counts {
    groups.iter().fold(Counts::default(), |sum, &(_, counts)| sum + counts)
}

/// The best ways to drop a run of `groups` that ends in opposing examples, and spares the anchor.
fn number_cuts(groups: &[(f64, Counts)], anchor: Option<f64>) -> Vec<Cut> {
    let Some(last) = groups.len().checked_sub(1) else { return Vec::new() };
    let mut before = vec![Counts::default()];
    groups.iter().for_each(|&(_, counts)| before.push(before[before.len() - 1] + counts));
    let all = before[last + 1];
    let spread = (groups[last].0 - groups[0].0).max(f64::MIN_POSITIVE);

    let opposing = Vec::from_iter((0..=last).filter(|&at| groups[at].1.opposing() > 0.0));
    let ends = opposing.iter().flat_map(|&at| [(None, Some(at)), (Some(at), None)]);
    let gap_ends =
        if anchor.is_none() && opposing.len() <= MOST_GAP_ENDS { &opposing[..] } else { &[] };
    let gaps = gap_ends.iter().enumerate().flat_map(|(rank, &first)| {
        gap_ends[rank..].iter().map(move |&end| (Some(first), Some(end)))
    });
    let runs = ends.chain(gaps).filter_map(|(first, end)| {
        let run = first.unwrap_or(0)..end.unwrap_or(last) + 1;
        let dropped = groups[run.start].0..=groups[run.end - 1].0;
        let discount = if first.is_some() && end.is_some() { GAP_DISCOUNT } else { 1.0 };
        let gain = (all - (before[run.end] - before[run.start])).gain(all)? * discount;
        anchor.is_none_or(|anchor| !dropped.contains(&anchor)).then_some((gain, first, end))
    });
    let mut runs = Vec::from_iter(runs);
    runs.sort_by(|a, b| b.0.total_cmp(&a.0));

    let cuts = runs.into_iter().take(MOST_CUTS).map(|(gain, first, end)| {
        let below = first.map(|at| (at.checked_sub(1).map(|at| groups[at].0), groups[at].0));
        let above = end.map(|at| (groups[at].0, groups.get(at + 1).map(|group| group.0)));
        let from = below.map_or(f64::NEG_INFINITY, |(kept, dropped)| {
            kept.map_or(dropped, |kept| bound_between(kept, dropped))
        });
        let until = above.map_or(f64::INFINITY, |(dropped, kept)| {
            kept.map_or(dropped.next_up(), |kept| bound_between(dropped, kept))
        });
        let spans = Spans::between(from, until).complement();
        let room_below = below.and_then(|(kept, dropped)| Some(dropped - kept?));
        let room = room_below.or(above.and_then(|(dropped, kept)| Some(kept? - dropped)));
        Cut { spans, gain, margin: room.unwrap_or(0.0) / spread }
    });
    cuts.collect()
}

/// A number above `low` and at most `high`, near their middle, with as few digits as may be.
fn bound_between(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok());
    let is_near = |bound: &f64| (bound - middle).abs() <= (high - low) / 4.0 && *bound > low;
    [0.0].into_iter().chain(rounded).find(is_near).unwrap_or(high)
}
