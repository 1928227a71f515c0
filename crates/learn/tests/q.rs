//! Q(λ) against values worked out by hand, with β = 0.1, γ = 0.9 and so γλ = 0.81.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tutela_learn::q::{MAX_STAY_STEPS, Parameters, Stays, Table, Traces, Transition};

fn stay(state: char, action: usize, reward: f64, next: Option<char>) -> Transition<char> {
    Transition { state, action, reward, next }
}

fn taught(trials: &[&[Transition<char>]]) -> Table<char> {
    let mut table = Table::new(3);
    for trial in trials {
        table.imitate(trial, &Parameters::default());
    }
    table
}

#[track_caller]
fn assert_value(table: &Table<char>, state: char, action: usize, expected: f64) {
    let value = table.entry(&state, action).value;
    assert!((value - expected).abs() < 1e-12, "Q({state}, {action}) is {value}, not {expected}");
}

fn choices(table: &Table<char>, allowed: fn(usize) -> bool, explore: f64) -> Vec<usize> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    (0..3000).filter_map(|_| table.epsilon_greedy(&'a', allowed, explore, &mut rng)).collect()
}

fn distinct(choices: Vec<usize>) -> Vec<usize> {
    BTreeSet::from_iter(choices).into_iter().collect()
}

#[test]
fn a_goal_is_credited_back_along_the_trial() {
    let table = taught(&[&[
        stay('a', 0, 1.0, Some('b')),
        stay('b', 1, 2.0, Some('c')),
        stay('c', 2, 100.0, None),
    ]]);
    assert_value(&table, 'a', 0, 0.1 + 0.2 * 0.81 + 10.0 * 0.6561);
    assert_value(&table, 'b', 1, 0.2 + 10.0 * 0.81);
    assert_value(&table, 'c', 2, 10.0);
    assert_value(&table, 'a', 1, 0.0);
}

#[test]
fn a_second_visit_replaces_the_trace() {
    // The surprises are 10, then 0.9 × 1, then 10 − 1.0729.
    let table = taught(&[&[
        stay('a', 0, 10.0, Some('b')),
        stay('b', 0, 0.0, Some('a')),
        stay('a', 0, 10.0, None),
    ]]);
    assert_value(&table, 'a', 0, 1.0729 + 0.89271);
    assert_value(&table, 'b', 0, 0.09 + 0.89271 * 0.81);
}

#[test]
fn traces_are_cleared_between_trials() {
    let table = taught(&[&[stay('a', 0, 10.0, None)], &[stay('b', 0, 50.0, None)]]);
    assert_value(&table, 'a', 0, 1.0);
}

#[test]
fn only_a_truncated_trial_takes_the_value_of_its_last_state() {
    let table = taught(&[
        &[stay('z', 1, 100.0, None)],
        &[stay('a', 0, 1.0, Some('z'))],
        &[stay('b', 0, 1.0, None)],
    ]);
    assert_value(&table, 'a', 0, 0.1 * (1.0 + 0.9 * 10.0));
    assert_value(&table, 'b', 0, 0.1);
}

#[test]
fn an_untried_action_counts_as_zero_in_the_next_state() {
    let table = taught(&[&[stay('z', 1, -100.0, None)], &[stay('a', 0, 1.0, Some('z'))]]);
    assert_value(&table, 'a', 0, 0.1);
}

#[test]
fn exploring_does_not_cut_the_traces() {
    let mut table = taught(&[&[stay('b', 0, 10.0, None)]]);
    let mut traces = Traces::default();
    for transition in [stay('a', 0, 0.0, Some('b')), stay('b', 2, 20.0, None)] {
        table.practise(&transition, &mut traces, &Parameters::default());
    }
    assert_value(&table, 'a', 0, 0.09 + 2.0 * 0.81);
    let explored = table.entry(&'b', 2);
    assert_eq!((explored.tried, explored.taught), (true, 0));
}

#[test]
fn the_largest_rewards_leave_a_table_finite() {
    let rewards = [f64::MAX, f64::MAX, f64::MIN, f64::MIN].repeat(50);
    let trial: Vec<_> = rewards.iter().map(|&reward| stay('a', 0, reward, Some('a'))).collect();
    let mut table = Table::new(1);
    table.imitate(&trial, &Parameters { rate: 1.0, ..Parameters::default() });
    assert!(table.entry(&'a', 0).value.is_finite());
}

#[test]
fn performing_chooses_only_among_tried_and_allowed_actions() {
    let table = taught(&[&[stay('a', 1, -5.0, None)], &[stay('a', 2, -9.0, None)]]);
    assert_eq!(table.greedy(&'a', |_| true), Some(1));
    assert_eq!(table.greedy(&'a', |action| action != 1), Some(2));
    assert_eq!(table.greedy(&'a', |action| action == 0), None);
    assert_eq!(table.greedy(&'b', |_| true), None);
}

#[test]
fn ties_go_to_what_was_taught() {
    let mut table = taught(&[&[stay('a', 1, 0.0, None)]]);
    table.practise(&stay('a', 0, 0.0, None), &mut Traces::default(), &Parameters::default());
    assert_eq!(table.greedy(&'a', |_| true), Some(1));
    assert_eq!(distinct(choices(&table, |_| true, 0.0)), [1]);
}

#[test]
fn an_untaught_robot_favours_no_action() {
    assert_eq!(distinct(choices(&Table::new(3), |_| true, 0.0)), [0, 1, 2]);
}

#[test]
fn exploration_keeps_to_its_share_and_to_what_is_allowed() {
    let table = taught(&[&[stay('a', 1, 5.0, None)]]);
    let chosen = choices(&table, |action| action != 0, 0.2);
    // Half of the 600 random choices fall on the best action anyway.
    assert!((240..360).contains(&chosen.iter().filter(|&&action| action == 2).count()));
    assert_eq!(distinct(chosen), [1, 2]);
    assert!(choices(&table, |_| false, 0.5).is_empty());
}

#[test]
fn policy_changes_count_overruled_and_new_states() {
    let earlier = taught(&[&[stay('a', 0, 1.0, None)], &[stay('b', 0, 1.0, None)]]);
    let mut later = earlier.clone();
    for transition in [stay('a', 1, 9.0, None), stay('b', 0, 9.0, None), stay('c', 0, 9.0, None)] {
        later.imitate(&[transition], &Parameters::default());
    }
    assert_eq!(later.policy_changes(&earlier), 2);
}

#[test]
fn a_table_is_restored_from_its_rows() {
    let table = taught(&[&[stay('a', 0, 1.0, Some('b')), stay('b', 2, 3.0, None)]]);
    let mut restored = Table::new(table.actions());
    for (state, row) in table.rows() {
        for (action, &entry) in row.iter().enumerate() {
            restored.restore(state, action, entry);
        }
    }
    assert_eq!(restored, table);
}

#[test]
fn a_stay_sums_its_rewards_until_the_state_or_the_action_changes() {
    let mut stays = Stays::default();
    let mut transitions = Vec::new();
    stays.reward(1000.0);
    for (state, action, reward) in [('a', 0, 1.0), ('a', 0, 2.0), ('a', 1, 4.0), ('b', 1, 8.0)] {
        transitions.extend(stays.step(&state, action));
        stays.reward(reward);
    }
    transitions.extend(stays.end(None));
    assert_eq!(
        transitions,
        [stay('a', 0, 3.0, Some('a')), stay('a', 1, 4.0, Some('b')), stay('b', 1, 8.0, None)]
    );
    assert_eq!(stays.end(None), None);
}

#[test]
fn an_action_that_changes_nothing_is_chosen_anew() {
    let mut stays = Stays::default();
    for step in 1..=MAX_STAY_STEPS {
        assert_eq!(stays.step(&'a', 2), None);
        assert_eq!(stays.ongoing(&'a'), (step < MAX_STAY_STEPS).then_some(2));
    }
    assert_eq!(stays.step(&'a', 2), Some(stay('a', 2, 0.0, Some('a'))));
}
