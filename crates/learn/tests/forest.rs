//! What the forest does beyond the promises that every classifier keeps.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tutela_learn::{Classifier, Examples, Forest};

/// Of 1,000 fresh rows, how many a forest with `count` examples is sure of, and rightly.
fn surely_right(count: usize, width: usize, rule: impl Fn(&[f64]) -> bool) -> usize {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut row = || (0..width).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f64>>();
    let mut examples = Examples::new(width, 2);
    (0..count).map(|_| row()).for_each(|row| examples.push(&row, rule(&row).into()));
    let forest = Forest::fit(&examples);
    let is_known = |row: &Vec<f64>| forest.opinion(row).support[usize::from(rule(row))] >= 0.8;
    (0..1000).map(|_| row()).filter(is_known).count()
}

#[test]
fn an_oblique_boundary_is_learned_from_few_examples() {
    let known = surely_right(200, 6, |row| row.iter().sum::<f64>() > 0.0);
    assert!(known > 850, "{known}");
}

#[test]
fn columns_that_do_not_matter_are_passed_over() {
    let known = surely_right(200, 40, |row| row[3] > -0.2 && row[17] < 0.4);
    assert!(known > 850, "{known}");
}

#[test]
fn every_example_gets_all_the_votes_however_noisy_the_rest() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let rows: Vec<([f64; 3], usize)> =
        (0..2000).map(|_| (rng.random(), rng.random_range(0..4))).collect();
    let mut examples = Examples::new(3, 4);
    rows.iter().for_each(|(row, class)| examples.push(row, *class));
    let forest = Forest::fit(&examples);
    assert!(rows.iter().all(|(row, class)| forest.opinion(row).support[*class] == 1.0));
}

/// Six numbers, and a choice of three values that says which pair of them sets the class.
fn row_with_a_mode(rng: &mut impl Rng) -> (Vec<f64>, usize) {
    let mode = rng.random_range(0..3_usize);
    let mut row: Vec<f64> = (0..6).map(|_| rng.random_range(-1.0..1.0)).collect();
    row.extend((0..3).map(|value| f64::from(value == mode)));
    let class = usize::from(row[2 * mode] > 0.0) + 2 * usize::from(row[2 * mode + 1] > 0.0);
    (row, class)
}

fn fit_to(rows: &[(Vec<f64>, usize)]) -> Forest {
    let mut examples = Examples::new(rows[0].0.len(), 4);
    rows.iter().for_each(|(row, class)| examples.push(row, *class));
    Forest::fit(&examples)
}

#[test]
fn a_choice_that_decides_which_numbers_matter_is_found_in_any_order() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let rows: Vec<_> = (0..1240).map(|_| row_with_a_mode(&mut rng)).collect();
    let (taught, fresh) = rows.split_at(240);
    let forest = fit_to(taught);
    let known = fresh.iter().filter(|(row, class)| forest.opinion(row).support[*class] >= 0.8);
    let known = known.count();
    assert!(known > 750, "{known}");

    let reversed = |row: &[f64]| row.iter().rev().copied().collect::<Vec<_>>();
    let mirrored: Vec<_> =
        taught.iter().rev().map(|(row, class)| (reversed(row), *class)).collect();
    let mirror = fit_to(&mirrored);
    for (row, _) in &fresh[..50] {
        assert_eq!(forest.opinion(row), mirror.opinion(&reversed(row)));
        let behind = forest.behind(row, 5);
        assert!(!behind.is_empty() && behind.iter().all(|&at| taught[at].0[6..] == row[6..]));
    }
}

#[test]
fn a_mode_with_one_example_does_not_take_its_class_for_every_row() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let mut rows: Vec<_> = (0..440).map(|_| row_with_a_mode(&mut rng)).collect();
    rows[239..].iter_mut().for_each(|(row, _)| row[6..].fill(0.0));
    let (forest, class) = (fit_to(&rows[..240]), rows[239].1);
    let sure = rows[240..].iter().filter(|(row, _)| forest.opinion(row).support[class] >= 0.8);
    let sure = sure.count();
    assert!(sure < 40, "{sure}");
}
