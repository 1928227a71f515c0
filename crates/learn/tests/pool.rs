//! What a fleet makes of its robots' practice.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tutela_learn::q::{Parameters, Pool, Table, Traces, Transition};

const HERE: char = 'a';

/// Practises `action` in some trials of one stay, each of which earns `reward`.
fn practise(table: &mut Table<char>, action: usize, reward: f64, trials: usize) {
    let stay = Transition { state: HERE, action, reward, next: None };
    (0..trials).for_each(|_| table.practise(&stay, &mut Traces::default(), &Parameters::default()));
}

fn robot(action: usize, reward: f64, trials: usize) -> Table<char> {
    let mut table = Table::new(3);
    practise(&mut table, action, reward, trials);
    table
}

/// A robot whose teacher has made much of action 2.
fn misled() -> Table<char> {
    let mut table = Table::new(3);
    let stay = Transition { state: HERE, action: 2, reward: 100.0, next: None };
    table.imitate(&[stay], &Parameters::default());
    table
}

/// Holds `action` for one long trial, in which the state never changes.
fn hold(table: &mut Table<char>, action: usize, reward: f64) {
    let stay = Transition { state: HERE, action, reward, next: Some(HERE) };
    let mut traces = Traces::default();
    (0..100).for_each(|_| table.practise(&stay, &mut traces, &Parameters::default()));
}

fn pooled(robots: &[Table<char>]) -> Table<char> {
    let mut pool = Pool::new(3);
    robots.iter().enumerate().for_each(|(robot, table)| pool.set(&robot, table));
    pool.table()
}

fn choice(robots: &[Table<char>]) -> Option<usize> {
    pooled(robots).greedy(&HERE, |_| true)
}

#[test]
fn one_robots_find_reaches_those_that_have_not_practised_or_have_earned_nothing() {
    let mut robots = vec![Table::new(3), misled()];
    robots.extend((0..50).map(|_| robot(0, 0.0, 20)));
    assert_eq!(choice(&robots), None);
    robots.push(robot(1, 5.0, 1));
    assert_eq!(choice(&robots), Some(1));
}

#[test]
fn a_broken_reward_wins_no_vote_and_gives_no_value() {
    for sign in [1.0, -1.0] {
        for (action, reward) in [(0, 1e300), (0, -1e300), (1, 1e300), (1, -1e300)] {
            let mut broken = robot(action, reward, 1000);
            practise(&mut broken, 2, -1e306, 1);
            for sound in 1..5 {
                let mut robots = vec![robot(1, sign, 3); sound];
                robots.iter_mut().for_each(|table| practise(table, 2, -5.0, 1));
                robots.push(broken.clone());
                let table = pooled(&robots);
                let expected = (sound > 1 || action == 1).then_some(1);
                assert_eq!(table.greedy(&HERE, |_| true), expected);
                assert!((0..3).all(|action| table.entry(&HERE, action).value.abs() < 1.0));
            }
        }
    }
}

#[test]
fn a_lone_vote_gives_no_larger_values_than_another_robot_has() {
    let mut sound = Table::new(3);
    let elsewhere = Transition { state: 'b', action: 0, reward: 10.0, next: None };
    sound.practise(&elsewhere, &mut Traces::default(), &Parameters::default());
    let table = pooled(&[robot(1, 1e12, 1), sound]);
    assert_eq!([table.entry(&HERE, 1).value, table.entry(&'b', 0).value], [1.0, 1.0]);
}

#[test]
fn one_try_is_enough_to_keep_a_find_or_a_punishment() {
    let mut finder = robot(0, 1.0, 10);
    practise(&mut finder, 1, 100.0, 1);
    assert_eq!(choice(&[finder]), Some(1));

    let mut punished = robot(0, -1.0, 10);
    practise(&mut punished, 1, -100.0, 1);
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let table = pooled(&[punished]);
    assert_eq!(table.epsilon_greedy(&HERE, |action| action < 2, 0.0, &mut rng), Some(0));
}

#[test]
fn a_teacher_can_guide_a_fleet_out_of_a_habit() {
    let mut table = robot(0, 1.0, 100);
    let stay = Transition { state: HERE, action: 2, reward: 100.0, next: None };
    table.imitate(&[stay], &Parameters::default());
    assert_eq!(choice(&[table.clone(), table]), Some(2));
}

#[test]
fn more_practice_weighs_more() {
    let veterans = vec![robot(0, 1.0, 50); 2];
    assert_eq!(choice(&[veterans.clone(), vec![robot(1, 9.0, 1); 99]].concat()), Some(0));
    assert_eq!(choice(&[veterans, vec![robot(1, 9.0, 1); 101]].concat()), Some(1));
}

#[test]
fn a_newcomer_does_not_vote_for_a_taught_mistake_that_it_has_hardly_tested() {
    let mut newcomer = misled();
    practise(&mut newcomer, 1, 5.0, 10);
    practise(&mut newcomer, 2, 0.0, 1);
    assert_eq!(newcomer.greedy(&HERE, |_| true), Some(2));
    assert_eq!(choice(&[newcomer]), Some(1));
}

#[test]
fn a_robot_votes_against_an_action_that_left_it_stuck_unless_staying_pays() {
    for (reward, expected) in [(0.0, 1), (1.0, 2)] {
        let mut table = misled();
        hold(&mut table, 2, reward);
        practise(&mut table, 1, 5.0, 1);
        assert_eq!(table.greedy(&HERE, |_| true), Some(2));
        assert_eq!(choice(&[table.clone()]), Some(expected));
        assert_eq!(table.joined(None).greedy(&HERE, |_| true), Some(expected));
    }
}

#[test]
fn the_fleets_row_takes_the_place_of_a_robots_own_only_where_there_is_one() {
    let mut own = robot(0, 1.0, 5);
    let elsewhere = Transition { state: 'b', action: 2, reward: 1.0, next: None };
    own.imitate(&[elsewhere], &Parameters::default());
    let joined = own.joined(Some(&pooled(&[robot(1, 1.0, 1)])));
    assert_eq!([HERE, 'b'].map(|state| joined.greedy(&state, |_| true)), [Some(1), Some(2)]);
}

#[test]
fn only_each_robots_last_table_counts() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut pool, mut robots) = (Pool::new(3), vec![Table::new(3); 5]);
    for _ in 0..500 {
        let number = rng.random_range(0..robots.len());
        let (action, reward) = (rng.random_range(0..3), rng.random_range(-1.0..1.0));
        robots[number] = robot(action, reward, rng.random_range(0..4));
        pool.set(&number, &robots[number]);
        assert_eq!(pool.table(), pooled(&robots));
    }
}
