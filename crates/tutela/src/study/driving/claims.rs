//! The driving study's claims. Each method stops at a limit that the study sets, so methods are
//! compared after the same number of lessons, and never by how many they took.

use indexmap::IndexMap;
use serde_json::json;

use super::run::{TEST_EVERY, TestDrive};
use crate::study::Estimate;
use crate::study::report::{Claim, Report, Verdict};

/// Each seed's test drives, in order.
type Seeds = Vec<Vec<TestDrive>>;

const COMPARISONS: [(&str, &str, [&str; 2]); 3] = [
    (
        "default_beats_mixture",
        "The default learner collides less than the mixture",
        ["default", "questions_and_corrections"],
    ),
    (
        "corrections_beat_teacher",
        "Questions and corrections collide less than the teacher's picks",
        ["questions_and_corrections", "teacher_picks"],
    ),
    (
        "boundaries_beat_one_threshold",
        "A threshold for each boundary collides less than one for all",
        ["boundary_thresholds", "one_threshold"],
    ),
];

pub(super) fn add(report: &mut Report, tests: &IndexMap<&str, &Seeds>, untaught: &[TestDrive]) {
    report.claim("default_drives_safely", drives_safely(&last(tests["default"])));
    for (name, says, [one, other]) in COMPARISONS {
        report.claim(name, collides_less(says, [one, other], tests[one], tests[other], untaught));
    }
}

fn percent(test: &TestDrive) -> f64 {
    100.0 * test.collision_share
}

fn last(seeds: &Seeds) -> Vec<TestDrive> {
    seeds.iter().filter_map(|tests| tests.last().copied()).collect()
}

fn drives_safely(tests: &[TestDrive]) -> Claim {
    let mean = Estimate::mean_count(tests, percent);
    let lessons = Estimate::median(tests, |test| test.lessons as f64).value;
    let median = Estimate::median(tests, |test| test.collision_share).value;
    Claim {
        verdict: Verdict::below(mean, 0.1),
        says: "On average, the default learner collides in under 0.1% of time steps".into(),
        found: format!("{}% after {lessons} lessons.", mean.words(2)),
        figures: json!({"lessons": lessons, "collision_share": median, "mean_percent": mean}),
    }
}

/// Compares the last test of `one` with the test of `other` after as many lessons, to the nearest
/// that it has.
fn collides_less(
    says: &str,
    methods: [&str; 2],
    one: &Seeds,
    other: &Seeds,
    untaught: &[TestDrive],
) -> Claim {
    let ours = last(one);
    let matched = ours.iter().zip(other).filter_map(|(ours, tests)| {
        tests.iter().find(|test| test.lessons + TEST_EVERY / 2 > ours.lessons).or(tests.last())
    });
    let theirs: Vec<_> = matched.copied().collect();
    let change = Estimate::difference(&ours, &theirs, percent);
    // To beat a method that has learned nothing is no success.
    let pairs: Vec<_> = ours.iter().zip(untaught).collect();
    let past_half = Estimate::mean(&pairs, |(ours, none)| percent(ours) - percent(none) / 2.0);
    let has_learned = Verdict::below(past_half, 0.0);
    let but = match has_learned {
        Verdict::Holds => "",
        _ => " It is not shown to halve the collisions of never steering.",
    };
    let [ours, theirs] = [&ours, &theirs].map(|tests| {
        let lessons = Estimate::median(tests, |test| test.lessons as f64).value;
        format!("{:.2}% after {lessons}", Estimate::mean(tests, percent).value)
    });
    Claim {
        verdict: Verdict::below(change, 0.0).min(has_learned),
        says: format!("{says}, after about as many lessons"),
        found: format!(
            "A mean of {ours} lessons, against {theirs}: a difference of {} points.{but}",
            change.words(2)
        ),
        figures: json!({"methods": methods, "change_percent": change}),
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, Unclear};
    use super::*;

    fn drive(lessons: usize, collision_share: f64) -> TestDrive {
        TestDrive { lessons, collision_share, unsure_share: 0.0, wrong_share: 0.0 }
    }

    #[test]
    fn methods_are_compared_after_as_many_lessons() {
        let verdict = |ours, theirs| {
            let one = vec![vec![drive(504, ours)]; 3];
            let other = vec![vec![drive(400, 0.5), drive(500, theirs), drive(1008, 0.04)]; 3];
            collides_less("", [""; 2], &one, &other, &[drive(0, 0.16); 3]).verdict
        };
        assert_eq!(verdict(0.05, 0.06), Holds);
        assert_eq!(verdict(0.03, 0.02), Fails, "a lower limit on lessons is no merit");
        assert_eq!(verdict(0.15, 0.16), Fails, "neither has learned");
    }

    #[test]
    fn a_good_median_does_not_hide_bad_seeds() {
        let verdict =
            |shares: [f64; 3]| drives_safely(&shares.map(|share| drive(350, share))).verdict;
        assert_eq!(verdict([0.0, 0.0001, 0.0002]), Holds);
        assert_eq!(verdict([0.0, 0.0001, 0.02]), Unclear);
        assert_eq!(verdict([0.02, 0.021, 0.022]), Fails);
    }
}
