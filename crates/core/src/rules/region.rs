//! The states in which a rule's conditions hold.

use super::Condition;
use super::spans::Spans;
use super::subject::Subject;
use crate::limits::MAX_CONDITIONS;
use crate::task::{Feature, Kind, Misfit, Role};
use crate::{Reading, Value};

/// All that a rule asks of one subject.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Test {
    pub subject: Subject,
    pub spans: Spans,
    pub or_unknown: bool,
}

/// Whether conditions hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Truth {
    Yes,
    No,
    /// That depends on a value that is unknown.
    Unknown,
}

/// The states that pass some tests, of which no two have the same subject.
#[derive(Clone, Debug, Default)]
pub(super) struct Region(Vec<Test>);

impl Region {
    pub fn new(when: &[Condition], role: &Role) -> Result<Self, Misfit> {
        if when.len() > MAX_CONDITIONS {
            let count = when.len();
            return Err(Misfit(format!(
                "`when`: a rule has at most {MAX_CONDITIONS} conditions, and this has {count}"
            )));
        }
        let mut region = Self::default();
        for (number, condition) in (1..).zip(when) {
            let refused = |cause: String| Misfit(format!("`when`, condition {number}: {cause}"));
            let id = role.feature_named(&condition.feature).map_err(|misfit| refused(misfit.0))?;
            let feature = &role.features[id.index()];
            let of_feature = |cause| refused(format!("feature `{}`: {cause}", feature.name));
            let spans = spans(condition, feature).map_err(of_feature)?;
            let subject = Subject::of(condition, role, id.index()).map_err(of_feature)?;
            region.narrow(Test { subject, spans, or_unknown: condition.or_unknown });
            if region.is_empty() {
                let cause = "with the earlier conditions on it, the range is empty";
                return Err(of_feature(cause.into()));
            }
        }
        Ok(region)
    }

    pub fn narrow(&mut self, test: Test) {
        match self.0.iter_mut().find(|known| known.subject == test.subject) {
            Some(known) => {
                known.spans = known.spans.intersection(&test.spans);
                known.or_unknown &= test.or_unknown;
            }
            None => self.0.push(test),
        }
    }

    pub fn tests(&self) -> &[Test] {
        &self.0
    }

    pub fn test(&self, subject: Subject) -> Option<&Test> {
        self.0.iter().find(|test| test.subject == subject)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().any(|test| test.spans.is_empty())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|test| other.0.contains(test))
    }

    /// Whether it says which of a feature's values it is about.
    pub fn names(&self, feature: usize) -> bool {
        self.0.iter().any(|test| test.subject.feature == feature && !test.spans.is_all())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().all(|test| {
            other.test(test.subject).is_none_or(|theirs| theirs.spans.overlaps(&test.spans))
        })
    }

    pub fn holds(&self, state: &[Value]) -> Truth {
        let mut truth = Truth::Yes;
        for test in &self.0 {
            match test.subject.read(state) {
                Some(value) if !test.spans.contains(value) => return Truth::No,
                None if !test.or_unknown => truth = Truth::Unknown,
                _ => {}
            }
        }
        truth
    }

    /// Whether each unknown value of `state` has a condition that accepts it.
    pub fn accepts_unknowns(&self, state: &[Value]) -> bool {
        let accepts =
            |feature| self.0.iter().any(|test| test.subject.feature == feature && test.or_unknown);
        state.iter().enumerate().all(|(feature, value)| !value.is_null() || accepts(feature))
    }

    /// The fewest conditions that describe it.
    pub fn conditions(&self, role: &Role) -> Vec<Condition> {
        self.0.iter().flat_map(|test| conditions(test, role)).collect()
    }
}

/// The values that a condition accepts, or what is wrong with it.
fn spans(condition: &Condition, feature: &Feature) -> Result<Spans, String> {
    let kind = &feature.kind;
    let is_number = matches!(kind, Kind::Number { .. } | Kind::Scan(_));
    let Condition { from, below, outside, is, among, or_unknown, .. } = condition;
    match (from.or(*below), outside, is, among) {
        (None, None, None, None) if *or_unknown => Ok(Spans::all()),
        _ if matches!(kind, Kind::Vector { .. }) => {
            Err("a rule cannot look into a vector; it may only have \"or_unknown\": true".into())
        }
        (Some(_), None, None, None) if is_number => {
            range(from.unwrap_or(f64::NEG_INFINITY), below.unwrap_or(f64::INFINITY))
        }
        (None, Some([from, below]), None, None) if is_number => {
            Ok(range(*from, *below)?.complement())
        }
        (None, None, Some(value), None) if !is_number => positions(kind, [value]),
        (None, None, None, Some(values)) if !is_number => positions(kind, values),
        _ if is_number => {
            Err(format!("it is a {}, so give `from`, `below`, both, or `outside`", kind.word()))
        }
        _ => Err(format!("it is a {}, so give either `is` or `in`", kind.word())),
    }
}

fn range(from: f64, below: f64) -> Result<Spans, String> {
    let spans = Spans::between(from, below);
    if spans.is_empty() {
        return Err(format!("the range is empty: no number is at least {from} and below {below}"));
    }
    Ok(spans)
}

fn positions<'a>(
    kind: &Kind,
    values: impl IntoIterator<Item = &'a Reading>,
) -> Result<Spans, String> {
    let position = |reading| {
        let for_null = "null is no value; for an unknown one, give \"or_unknown\": true";
        kind.value(reading)?.choice().ok_or_else(|| for_null.to_owned())
    };
    let positions: Vec<_> = values.into_iter().map(position).collect::<Result<_, _>>()?;
    if positions.is_empty() {
        return Err("`in` is empty, so no value would do".into());
    }
    Ok(Spans::positions(positions))
}

fn conditions(test: &Test, role: &Role) -> Vec<Condition> {
    let feature = &role.features[test.subject.feature];
    let plain = Condition {
        feature: feature.name.clone(),
        degrees: test.subject.degrees(role),
        or_unknown: test.or_unknown,
        ..Condition::default()
    };
    let ranges = test.spans.ranges();
    if test.spans.is_all() {
        return vec![plain];
    }
    if feature.kind.levels().is_some() {
        let values = ranges.iter().map(|&(position, _)| feature.kind.reading(position.into()));
        let mut values = Vec::from_iter(values);
        return vec![match values.len() {
            1 => Condition { is: values.pop(), ..plain },
            _ => Condition { among: Some(values), ..plain },
        }];
    }
    let from = ranges.first().map(|range| range.0).filter(|from| from.is_finite());
    let below = ranges.last().map(|range| range.1).filter(|below| below.is_finite());
    let ends = from.or(below).map(|_| Condition { from, below, ..plain.clone() });
    let gap =
        |pair: &[(f64, f64)]| Condition { outside: Some([pair[0].1, pair[1].0]), ..plain.clone() };
    ends.into_iter().chain(ranges.windows(2).map(gap)).collect()
}
