use std::cell::Cell;
use std::collections::BTreeSet;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::*;
use crate::task::Task;

const NOISY: &str = "{ type = 'number', tolerance = 0.05 }";

fn role(kinds: &[&str]) -> Role {
    let features = kinds.iter().enumerate().map(|(at, kind)| format!("f{at} = {kind}\n"));
    let source = format!(
        "name = 't'\n[roles.r]\nactions = ['wait']\nwhile_waiting = 'wait'\n\
         [roles.r.observes]\n{}",
        String::from_iter(features)
    );
    source.parse::<Task>().expect("the task is valid").roles[0].clone()
}

fn random_state(role: &Role, rng: &mut impl Rng) -> State {
    const EXTREMES: [f64; 9] =
        [f64::MIN, -1e30, -0.0625, -5e-324, 0.0, 0.03125, 1e17, f64::MAX, f64::NAN];
    let value = |feature: &crate::task::Feature| match feature.kind.levels() {
        Some(levels) => rng.random_range(0..levels).into(),
        None if rng.random_bool(0.2) => EXTREMES.choose(rng).map_or(0.0, |value| *value).into(),
        None => (f64::from(rng.random_range(-20..20)) / 100.0).into(),
    };
    role.features.iter().map(value).collect()
}

#[test]
fn the_index_finds_what_reading_every_state_would() {
    let roles = [
        role(&[NOISY]),
        role(&[NOISY, "'bool'", NOISY]),
        role(&["'number'", "{ type = 'choice', values = ['a', 'b', 'c'] }", NOISY]),
    ];
    for (seed, role) in (0..30).zip(roles.iter().cycle()) {
        let rng = &mut Xoshiro128PlusPlus::seed_from_u64(seed);
        let mut index = StateIndex::<State>::default();
        let mut all = BTreeSet::new();
        for _ in 0..300 {
            let state = random_state(role, rng);
            assert_eq!(index.get(&state), all.get(&state));

            let found = BTreeSet::from_iter(index.matching(role, &state).map(|(found, _)| found));
            let matching = all.iter().filter(|other| role.same_situation(&state, other));
            assert_eq!(found, matching.collect(), "seed {seed}: {state:?}");

            let least = all.iter().filter_map(|other| distance(role, &state, other)).min();
            let is_nearest =
                |other: &&State| least.is_some() && distance(role, &state, other) == least;
            let found = BTreeSet::from_iter(index.nearest(role, &state, |_| true));
            assert_eq!(found, all.iter().filter(is_nearest).collect(), "seed {seed}: {state:?}");

            if all.remove(&state) || rng.random_bool(0.1) {
                index.remove(&state);
            } else {
                *index.entry(role, &state) = state.clone();
                all.insert(state);
            }
        }
    }
}

/// Ten thousand states in rising order, all with the value 1 at `constant`.
fn ramp(role: &Role, constant: usize) -> StateIndex<()> {
    let mut index = StateIndex::default();
    for step in 0..10_000 {
        let mut state = State::from_elem(f64::from(step).into(), 2);
        state[constant] = 1.0.into();
        index.entry(role, &state);
    }
    index
}

#[test]
fn a_constant_feature_costs_nothing_wherever_it_stands() {
    let role = role(&[NOISY, NOISY]);
    for constant in 0..2 {
        let index = ramp(&role, constant);
        assert!(index.branches.iter().all(|(_, branch)| branch.split.feature() != constant));
        let mut deepest = 0;
        let mut pending = Vec::from_iter(index.root.map(|root| (root, 0)));
        while let Some((node, depth)) = pending.pop() {
            deepest = deepest.max(depth);
            if let Node::Branch(at) = node {
                pending.extend(index.branches[at as usize].sides.map(|side| (side, depth + 1)));
            }
        }
        assert_eq!(deepest, 14);
    }
}

#[test]
fn a_guess_reads_few_states_and_none_that_have_other_nulls() {
    let role = role(&[NOISY, NOISY]);
    let index = ramp(&role, 0);
    let read = Cell::new(0);
    let count = |(): &()| {
        read.set(read.get() + 1);
        true
    };
    assert!(index.nearest(&role, &[Value::NULL, 70.5.into()], count).is_empty());
    assert_eq!(read.get(), 0);
    assert_eq!(index.nearest(&role, &[1.0.into(), 70.4.into()], count).len(), 1);
    assert!(read.get() <= 4, "{}", read.get());
}
