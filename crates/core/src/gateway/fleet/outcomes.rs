//! The fleet's outcomes: their totals, and how they have lately gone.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::limits::MAX_OUTCOMES;
use crate::outcomes::Outcomes;
use crate::{Moment, Name};

const PERIOD_MS: u64 = 10_000;
const PERIODS: u64 = 60;
const PERIODS_IN_MINUTE: usize = 6;
/// More than one host may count, so that no one agent can take all the room.
const MOST_NAMES: usize = 2 * MAX_OUTCOMES;

/// How often one thing has come about in the fleet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OutcomeCount {
    /// Since the agents and simulations started.
    pub total: u64,
    /// In the last six periods of `trend`.
    pub last_minute: u64,
    /// In each period of ten seconds, for up to ten minutes. The last is still under way.
    pub trend: Vec<u64>,
}

struct Counted {
    total: u64,
    /// The period in which it was first heard of.
    first: u64,
    /// The latest periods in which it grew, each with how much.
    growth: VecDeque<(u64, u64)>,
}

#[derive(Default)]
pub struct FleetOutcomes(BTreeMap<Name, Counted>);

fn period(now: Moment) -> u64 {
    now.since(Moment::default()) / PERIOD_MS
}

impl FleetOutcomes {
    /// Takes a host's totals in place of its last. A host's first are of no known time.
    pub fn report(&mut self, before: Option<&Outcomes>, totals: &Outcomes, now: Moment) {
        let period = period(now);
        for (name, total) in totals.iter() {
            if self.0.len() >= MOST_NAMES && !self.0.contains_key(name) {
                continue;
            }
            let new = Counted { total: 0, first: period, growth: VecDeque::new() };
            let counted = self.0.entry(name.clone()).or_insert(new);
            let earlier = before.map_or(0, |before| before.get(name));
            counted.total = counted.total.saturating_sub(earlier).saturating_add(total);
            if before.is_some() && total > earlier {
                counted.grow(total - earlier, period);
            }
        }
    }

    pub fn counts(&self, now: Moment) -> BTreeMap<String, OutcomeCount> {
        let count =
            |(name, counted): (&Name, &Counted)| (name.to_string(), counted.at(period(now)));
        self.0.iter().map(count).collect()
    }
}

impl Counted {
    fn grow(&mut self, more: u64, period: u64) {
        match self.growth.back_mut() {
            Some((last, count)) if *last == period => *count = count.saturating_add(more),
            _ => self.growth.push_back((period, more)),
        }
        self.growth.retain(|(old, _)| old + PERIODS > period);
    }

    fn at(&self, period: u64) -> OutcomeCount {
        let first = self.first.max((period + 1).saturating_sub(PERIODS));
        let grown = |period| self.growth.iter().find(|(at, _)| *at == period);
        let trend = (first..=period).map(|period| grown(period).map_or(0, |(_, count)| *count));
        let trend = Vec::from_iter(trend);
        let minute = trend.iter().rev().take(PERIODS_IN_MINUTE).copied();
        OutcomeCount { total: self.total, last_minute: minute.fold(0, u64::saturating_add), trend }
    }
}
