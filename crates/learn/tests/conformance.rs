//! The promises that every classifier keeps.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tutela_learn::{
    Certainty, Column, Evidence, Examples, Method, Opinion, Predictor, Settings, Training,
};

type Lesson = (Vec<f64>, usize);

/// Runs each promise once for each learner.
macro_rules! every_learner {
    ($($promise:ident),* $(,)?) => {
        mod forest {
            $(#[test] fn $promise() { super::$promise(super::Method::Forest) })*
        }
        mod mixture {
            $(#[test] fn $promise() { super::$promise(super::Method::Mixture) })*
        }
    };
}

every_learner!(
    a_simple_rule_is_learned,
    the_order_of_rows_and_columns_changes_no_opinion,
    preparing_changes_no_opinion,
    a_row_far_outside_everything_taught_is_new,
    a_change_in_a_column_that_never_varied_is_new,
    one_wild_reading_does_not_vouch_for_the_values_before_it,
    an_untaught_class_gets_no_support,
    examples_that_contradict_each_other_share_the_support,
    the_examples_behind_an_opinion_start_with_the_row_itself,
    extreme_numbers_give_sound_opinions,
    one_example_or_no_columns_is_enough,
    a_thousand_columns_or_classes_are_fitted,
);

fn examples(lessons: &[Lesson], class_count: usize) -> Examples {
    let mut examples = Examples::new(lessons[0].0.len(), class_count);
    lessons.iter().for_each(|(row, class)| examples.push(row, *class));
    examples
}

/// Random rows, in three classes by a rule on the first two columns.
fn ruled(count: usize, width: usize, seed: u64) -> Vec<Lesson> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let lesson = |_| {
        let row: Vec<f64> = (0..width).map(|_| rng.random()).collect();
        let class = if row[0] < 0.3 { 0 } else { 1 + usize::from(row[0] + row[1] > 1.1) };
        (row, class)
    };
    (0..count).map(lesson).collect()
}

fn assert_sound(opinion: &Opinion) {
    assert!(opinion.support.iter().all(|share| (0.0..=1.0001).contains(share)), "{opinion:?}");
    assert!((opinion.support.iter().sum::<f32>() - 1.0).abs() < 1e-3, "{opinion:?}");
    assert!(opinion.threshold.is_none_or(|it| (0.0..=1.0).contains(&it)), "{opinion:?}");
}

fn a_simple_rule_is_learned(method: Method) {
    let fitted = method.fit(&examples(&ruled(300, 3, 1), 3));
    let is_known = |(row, class): &&Lesson| {
        let opinion = fitted.opinion(row);
        assert_sound(&opinion);
        !opinion.novel && opinion.support[*class] > 0.5
    };
    let known = ruled(500, 3, 2).iter().filter(is_known).count();
    assert!(known > 425, "{known} of 500");
}

fn the_order_of_rows_and_columns_changes_no_opinion(method: Method) {
    for seed in 0..300 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let width = rng.random_range(2..7);
        // Few distinct values make equal rows, and columns that are hard to tell apart.
        let levels = [2, 3, 1000][seed as usize % 3];
        let row = |rng: &mut ChaCha8Rng| -> Vec<f64> {
            (0..width).map(|_| f64::from(rng.random_range(0..levels))).collect()
        };
        let lessons: Vec<Lesson> =
            (0..rng.random_range(1..30)).map(|_| (row(&mut rng), rng.random_range(0..3))).collect();
        let mut columns: Vec<usize> = (0..width).collect();
        columns.shuffle(&mut rng);
        let moved = |row: &[f64]| columns.iter().map(|&at| row[at]).collect::<Vec<_>>();
        let mut shuffled: Vec<_> =
            lessons.iter().map(|(row, class)| (moved(row), *class)).collect();
        shuffled.shuffle(&mut rng);

        let (first, second) =
            (method.fit(&examples(&lessons, 3)), method.fit(&examples(&shuffled, 3)));
        for _ in 0..20 {
            let row = row(&mut rng);
            assert_eq!(first.opinion(&row), second.opinion(&moved(&row)), "seed {seed}");
        }
    }
}

fn preparing_changes_no_opinion(method: Method) {
    let examples = examples(&ruled(400, 5, 3), 3);
    let prepared = method.fit(&examples);
    prepared.prepare();
    for (row, _) in ruled(60, 5, 4) {
        assert_eq!(method.fit(&examples).opinion(&row), prepared.opinion(&row));
    }
}

fn predictor(method: Method, lessons: &[Lesson]) -> Predictor {
    let columns = vec![Column::Number { range: None, tolerance: 0.0 }; lessons[0].0.len()];
    let mut training = Training::new(columns, 3);
    for (row, class) in lessons {
        training.push(row, &[*class as u16], Evidence::default());
    }
    let settings = Settings { method, sure_above: 0.8, one_threshold: false, max_error: 0.05 };
    Predictor::fit(training, settings)
}

fn is_new(predictor: &Predictor, row: &[f64]) -> bool {
    let prediction = predictor.predict(row);
    (0..3).all(|action| predictor.certainty(row, &prediction, action) == Certainty::New)
}

fn a_row_far_outside_everything_taught_is_new(method: Method) {
    let fitted = predictor(method, &ruled(200, 4, 5));
    assert!(!is_new(&fitted, &[0.5; 4]));
    for column in 0..4 {
        for far in [-0.2, 1.2, f64::MAX, f64::MIN] {
            let mut row = [0.5; 4];
            row[column] = far;
            assert!(is_new(&fitted, &row), "{row:?}");
        }
    }
}

fn a_change_in_a_column_that_never_varied_is_new(method: Method) {
    let mut lessons = ruled(100, 3, 6);
    lessons.iter_mut().for_each(|(row, _)| row[2] = 7.0);
    let fitted = predictor(method, &lessons);
    assert!(!is_new(&fitted, &[0.5, 0.5, 7.0]));
    assert!(is_new(&fitted, &[0.5, 0.5, 9.0]));
}

fn one_wild_reading_does_not_vouch_for_the_values_before_it(method: Method) {
    let steps = (0..20).map(|step| (vec![f64::from(step) / 20.0], usize::from(step > 9)));
    let wild = [-400.0, 1000.0, 1e9].map(|wild| (vec![wild], 1));
    let fitted = predictor(method, &Vec::from_iter(steps.chain(wild)));
    for near in [-0.02, 0.5, 0.97, 1e9] {
        assert!(!is_new(&fitted, &[near]), "{near}");
    }
    for far in [-200.0, 10.0, 500.0, 1e6] {
        assert!(is_new(&fitted, &[far]), "{far}");
    }
}

fn an_untaught_class_gets_no_support(method: Method) {
    let fitted = method.fit(&examples(&ruled(50, 2, 7), 5));
    for (row, _) in ruled(50, 2, 8) {
        assert_eq!(fitted.opinion(&row).support[3..], [0.0, 0.0]);
    }
}

fn examples_that_contradict_each_other_share_the_support(method: Method) {
    let lessons: Vec<_> = (0..10).map(|index| (vec![1.0, 2.0], index % 2)).collect();
    let support = method.fit(&examples(&lessons, 2)).opinion(&[1.0, 2.0]).support;
    assert!(support.iter().all(|share| (share - 0.5).abs() < 0.01), "{support:?}");
}

fn the_examples_behind_an_opinion_start_with_the_row_itself(method: Method) {
    let lessons = ruled(80, 3, 9);
    let fitted = method.fit(&examples(&lessons, 3));
    for (index, (row, _)) in lessons.iter().enumerate() {
        let behind = fitted.behind(row, 3);
        assert!(behind.len() <= 3);
        assert_eq!(behind[0], index);
    }
}

fn extreme_numbers_give_sound_opinions(method: Method) {
    let values = [f64::MIN, -1e300, -1.0, -0.0, 0.0, 5e-324, 1.0, 1.0 + f64::EPSILON, f64::MAX];
    for seed in 0..50 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut lesson = |_| {
            let row = (0..3).map(|_| values[rng.random_range(0..values.len())]).collect();
            (row, rng.random_range(0..3))
        };
        let lessons: Vec<Lesson> = (0..2 + seed).map(&mut lesson).collect();
        let fitted = method.fit(&examples(&lessons, 3));
        (0..20).for_each(|index| assert_sound(&fitted.opinion(&lesson(index).0)));
    }
}

fn one_example_or_no_columns_is_enough(method: Method) {
    for row in [vec![], vec![3.0]] {
        let fitted = method.fit(&examples(&[(row.clone(), 1)], 2));
        fitted.prepare();
        let opinion = fitted.opinion(&row);
        assert_eq!((&opinion.support[..], opinion.novel), (&[0.0, 1.0][..], false));
    }
}

fn a_thousand_columns_or_classes_are_fitted(method: Method) {
    let wide = ruled(60, 1024, 10);
    let distinct = ruled(1024, 2, 11).into_iter().zip(0..).map(|((row, _), class)| (row, class));
    for (lessons, class_count) in [(wide, 3), (distinct.collect(), 1024)] {
        let fitted = method.fit(&examples(&lessons, class_count));
        fitted.prepare();
        let (row, class) = &lessons[17];
        assert!(fitted.opinion(row).support[*class] > 0.5);
    }
}
