//! Which of a host's questions go in a report. The work is bounded, but for one pass over them.

use std::cmp::Reverse;

use slab::Slab;

use super::Question;
use crate::ranking::{Assessor, Crowds, score};

/// The most waiting questions that are assessed. They stand for all the others.
const MOST_ASSESSED: usize = 256;
/// One place in this many is for the oldest questions.
const PLACES_PER_OLDEST: usize = 8;

/// The slots of up to `limit` questions on which robots wait, the best and then the oldest, with
/// the robots that wait in each region.
pub(super) fn waiting(
    questions: &mut Slab<Question>,
    limit: usize,
    assessor: &mut Assessor,
) -> (Vec<usize>, Crowds) {
    let open = questions.iter().filter(|(_, question)| question.has_waiting());
    let open = Vec::from_iter(open.map(|(slot, _)| slot));
    let age = |slot: usize| (questions[slot].since, questions[slot].lot);
    let oldest = first(open.clone(), limit.div_ceil(PLACES_PER_OLDEST), age);
    let robots: usize = open.iter().map(|&slot| questions[slot].robots.len()).sum();
    let size = |slot: usize| (Reverse(questions[slot].robots.len()), questions[slot].lot);
    let sample = first(open, MOST_ASSESSED, size);
    sample.iter().chain(&oldest).for_each(|&slot| questions[slot].assess(assessor));

    let crowds = count(questions, &sample, robots);
    let rank = |slot: usize| {
        let Question { robots, benefit, since, lot, .. } = &questions[slot];
        let similar = benefit.as_ref().map_or(0, |benefit| crowds.near(&benefit.regions));
        (Reverse(score(robots.len() as u64, similar, benefit.as_deref())), *since, *lot)
    };
    let mut chosen = first(sample, limit, rank);
    let missing = |chosen: &[usize]| oldest.iter().filter(|slot| !chosen.contains(slot)).count();
    while chosen.len() + missing(&chosen) > limit {
        chosen.pop();
    }
    let rest = Vec::from_iter(oldest.iter().filter(|slot| !chosen.contains(slot)));
    chosen.extend(rest);
    (chosen, crowds)
}

/// Up to `limit` of these kept questions: those that teach most, and of equals the oldest.
pub(super) fn kept(
    questions: &mut Slab<Question>,
    slots: Vec<usize>,
    limit: usize,
    assessor: &mut Assessor,
) -> Vec<usize> {
    slots.iter().for_each(|&slot| questions[slot].assess(assessor));
    first(slots, limit, |slot| {
        let Question { benefit, since, lot, .. } = &questions[slot];
        (Reverse(benefit.as_ref().map_or(u8::MAX, |benefit| benefit.worth)), *since, *lot)
    })
}

/// Shares out among the `sample` those of all waiting `robots` that are not in it.
fn count(questions: &Slab<Question>, sample: &[usize], robots: usize) -> Crowds {
    let sampled: usize = sample.iter().map(|&slot| questions[slot].robots.len()).sum();
    let others_up_to = |place: usize| (robots - sampled) * place / sample.len();
    let mut crowds = Crowds::default();
    for (place, &slot) in sample.iter().enumerate() {
        let Question { robots, benefit, .. } = &questions[slot];
        let weight = robots.len() + others_up_to(place + 1) - others_up_to(place);
        let regions = benefit.iter().flat_map(|benefit| benefit.regions);
        regions.for_each(|region| crowds.add(region, weight as u32));
    }
    crowds
}

/// The `limit` slots with the least ranks, in order.
fn first<R: Ord>(slots: Vec<usize>, limit: usize, rank: impl Fn(usize) -> R) -> Vec<usize> {
    let ranked = slots.into_iter().map(|slot| (rank(slot), slot));
    crate::ranking::least(ranked.collect(), limit).into_iter().map(|(_, slot)| slot).collect()
}
