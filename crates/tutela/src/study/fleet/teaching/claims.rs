//! What the ways of teaching are meant to achieve.

use indicatif::HumanCount;
use serde_json::json;

use super::run::{Minute, Run};
use super::teacher::Way;
use super::{EARLY, LATE, Teaching, percent};
use crate::study::Estimate;
use crate::study::report::{Claim, Report, Verdict};

/// The fleet whose answers those of the largest are compared with.
const SMALL_SIZE: usize = 100;
const MOST_GROWTH: f64 = 1.5;
const MOST_RULES: usize = 25;
/// The fleet and the teacher drive on different roads, and collisions are rare, so they differ by chance.
const MOST_COLLISIONS: f64 = 1.5;

pub(super) fn add(report: &mut Report, teaching: &Teaching) {
    let largest = teaching.sizes[teaching.sizes.len() - 1];
    let unsure = |minute: Minute| minute.unsure_share;
    let waiting = |minute: Minute| minute.waiting_share;
    report.claim("either_ends_doubt", either(teaching, EARLY, unsure, 1.0, "decisions are unsure"));
    report.claim(
        "either_ends_waiting",
        either(teaching, LATE, waiting, 5.0, "the time is spent waiting"),
    );
    report.claim("best_question_halves_doubt", best_question(teaching));
    if largest > SMALL_SIZE {
        report.claim("answers_hardly_grow", growth(teaching, largest));
    }
    report.claim("close_calls_end_waiting", close_calls(teaching, largest));
    report.claim("rules_end_teaching", rules(teaching, largest));
}

fn words(robots: usize) -> HumanCount {
    HumanCount(robots as u64)
}

fn either(
    teaching: &Teaching,
    minute: usize,
    share: fn(Minute) -> f64,
    bound: f64,
    what: &str,
) -> Claim {
    let robots = teaching.reference;
    let runs = teaching.runs(Way::Either, robots);
    let found = percent(runs, minute, share);
    let answers = Estimate::median(runs, |run| run.at(minute).answers as f64);
    Claim {
        verdict: Verdict::below(found, bound),
        says: format!(
            "With \"either\" and {} robots, under {bound}% of {what} after {minute} minutes",
            words(robots)
        ),
        found: format!("{}%, after {} answers.", found.words(2), answers.words(0)),
        figures: json!({"robots": robots, "percent": found, "answers": answers}),
    }
}

fn best_question(teaching: &Teaching) -> Claim {
    let robots = teaching.reference;
    let [best, oldest] = [Way::OneAction, Way::FirstCome].map(|way| teaching.runs(way, robots));
    let pairs = Vec::from_iter(best.iter().zip(oldest));
    let unsure = |run: &Run| run.at(EARLY).unsure_share;
    let ratio = Estimate::median(&pairs, |(best, oldest)| unsure(best) / unsure(oldest));
    let [best, oldest] = [best, oldest].map(|runs| percent(runs, EARLY, |one| one.unsure_share));
    Claim {
        verdict: Verdict::below(ratio, 0.5),
        says: format!(
            "With one action an answer, the queue leaves {} robots under half as many unsure \
             decisions after {EARLY} minutes as first come, first served",
            words(robots)
        ),
        found: format!("{}%, against {}%.", best.words(1), oldest.words(1)),
        figures: json!({"robots": robots, "percent": best, "against": oldest, "ratio": ratio}),
    }
}

fn growth(teaching: &Teaching, largest: usize) -> Claim {
    let [small, large] = [SMALL_SIZE, largest].map(|robots| teaching.runs(Way::Either, robots));
    let answers = |run: &Run| run.last().answers as f64;
    let [few, many] = [small, large].map(|runs| Estimate::median(runs, answers));
    let have_ended = small.iter().chain(large).all(|run| run.ended);
    let caveat = if have_ended { "" } else { " Time ran out before some runs had ended." };
    Claim {
        verdict: Verdict::in_every(large, |run| {
            run.ended && answers(run) <= MOST_GROWTH * few.value
        }),
        says: format!(
            "With \"either\", {} robots take at most {MOST_GROWTH} times the answers of \
             {SMALL_SIZE} until they wait under 1% of the time",
            words(largest)
        ),
        found: format!("{} answers, against {}.{caveat}", many.words(0), few.words(0)),
        figures: json!({"robots": largest, "answers": many, "against": few, "ended": have_ended}),
    }
}

fn close_calls(teaching: &Teaching, robots: usize) -> Claim {
    let runs = teaching.runs(Way::CloseCalls, robots);
    let minutes = Estimate::median(runs, |run| run.minutes.len() as f64);
    let waiting = percent(runs, usize::MAX, |minute| minute.waiting_share);
    let wrong = percent(runs, usize::MAX, |minute| minute.wrong_share);
    let holds = |run: &Run| run.ended && run.minutes.len() <= LATE && run.last().wrong_share < 0.01;
    Claim {
        verdict: Verdict::in_every(runs, holds),
        says: format!(
            "With close calls, {} robots wait under 1% of the time within {LATE} minutes, and \
             under 1% of decisions are wrong",
            words(robots)
        ),
        found: format!(
            "{}% waiting and {}% wrong, after {} minutes.",
            waiting.words(2),
            wrong.words(2),
            minutes.words(0)
        ),
        figures: json!({"robots": robots, "minutes": minutes, "waiting_percent": waiting,
                        "wrong_percent": wrong}),
    }
}

fn rules(teaching: &Teaching, robots: usize) -> Claim {
    let runs = teaching.runs(Way::Rules, robots);
    let own = teaching.teachers_collision_share;
    let count = Estimate::median(runs, |run| run.rules as f64);
    let waiting = percent(runs, usize::MAX, |minute| minute.waiting_share);
    let collisions = percent(runs, usize::MAX, |minute| minute.collision_share);
    let holds = |run: &Run| {
        run.ended && run.rules <= MOST_RULES && run.last().collision_share <= MOST_COLLISIONS * own
    };
    Claim {
        verdict: Verdict::in_every(runs, holds),
        says: format!(
            "With at most {MOST_RULES} rules, {} robots wait under 1% of the time, and collide at \
             most {MOST_COLLISIONS} times as much as the teacher",
            words(robots)
        ),
        found: format!(
            "{} rules, {}% waiting, and {}% of the time in collision against {:.3}%.",
            count.words(0),
            waiting.words(2),
            collisions.words(3),
            100.0 * own
        ),
        figures: json!({"robots": robots, "rules": count, "waiting_percent": waiting,
                        "collision_percent": collisions, "teachers_percent": 100.0 * own}),
    }
}
