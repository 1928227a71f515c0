//! The paper's findings, and the comparison that it lacks, each computed from the runs.

use serde::Serialize;
use serde_json::json;

use super::run::{FAILS_AT, PLAYS, ROUNDS, Run, TrialResult, failures, in_play};
use crate::study::Estimate;
use crate::study::report::{Claim, Report, Verdict};

/// A figure of one play in the two evaluations.
#[derive(Serialize)]
pub(super) struct Compared {
    pub play: usize,
    pub after_imitation: Estimate,
    pub after_practice: Estimate,
    /// Seed by seed, the second less the first.
    pub change: Estimate,
}

pub(super) fn steps(trial: &TrialResult) -> f64 {
    trial.steps.into()
}

pub(super) fn by_play(runs: &[Run], figure: fn(&TrialResult) -> f64) -> Vec<Compared> {
    let compare = |play| {
        let before = |run: &Run| in_play(&run.before, play, figure);
        let after = |run: &Run| in_play(&run.after, play, figure);
        Compared {
            play: play + 1,
            after_imitation: Estimate::mean_count(runs, before),
            after_practice: Estimate::mean_count(runs, after),
            change: Estimate::mean(runs, |run| after(run) - before(run)),
        }
    };
    (0..PLAYS).map(compare).collect()
}

pub(super) fn add(report: &mut Report, taught: &[Run], untaught: &[Run]) {
    let says = "After practice, fewer steps to a goal than after imitation, in each play";
    report.claim("fewer_steps", in_each_play(says, by_play(taught, steps), Verdict::below));
    let says = "After practice, more reward than after imitation, in each play";
    report
        .claim("more_reward", in_each_play(says, by_play(taught, |it| it.reward), Verdict::above));
    report.claim("no_more_failures", no_more_failures(taught));
    report.claim("policy_settles", policy_settles(taught, untaught));
    report.claim("mistake_corrected", mistake_corrected(taught));
    report.claim("teaching_helps", teaching_helps(taught, untaught));
}

/// The verdict on a claim that each of `changes` is to the `side` of 0, and how many clearly are.
fn each_change(
    changes: impl Iterator<Item = Estimate>,
    side: fn(Estimate, f64) -> Verdict,
) -> (Verdict, usize) {
    let verdicts: Vec<_> = changes.map(|change| side(change, 0.0)).collect();
    let clearly = verdicts.iter().filter(|&&verdict| verdict == Verdict::Holds).count();
    (verdicts.into_iter().min().unwrap_or(Verdict::Unclear), clearly)
}

fn in_each_play(says: &str, plays: Vec<Compared>, side: fn(Estimate, f64) -> Verdict) -> Claim {
    let (verdict, clearly) = each_change(plays.iter().map(|play| play.change), side);
    let overall = |part: fn(&Compared) -> f64| Estimate::mean(&plays, part).value;
    let (before, after) =
        (overall(|it| it.after_imitation.value), overall(|it| it.after_practice.value));
    Claim {
        verdict,
        says: says.into(),
        found: format!(
            "From {before:.0} to {after:.0} a trial. Clear in {clearly} of {PLAYS} plays."
        ),
        figures: json!({"clearly_better": clearly, "plays": plays}),
    }
}

fn no_more_failures(runs: &[Run]) -> Claim {
    let by_round = |phase: fn(&Run) -> &[TrialResult]| -> Vec<usize> {
        (0..ROUNDS).map(|round| runs.iter().map(|run| failures(phase(run), round)).sum()).collect()
    };
    let (before, after) = (by_round(|run| &run.before), by_round(|run| &run.after));
    let changes = (0..ROUNDS).map(|round| {
        Estimate::mean(runs, |run| {
            failures(&run.after, round) as f64 - failures(&run.before, round) as f64
        })
    });
    let (verdict, rounds) = each_change(changes, Verdict::below);
    let [all_before, all_after] = [&before, &after].map(|rounds| rounds.iter().sum::<usize>());
    Claim {
        verdict,
        says: format!("After practice, fewer failures at {FAILS_AT} steps, in each round"),
        found: format!(
            "From {all_before} to {all_after} of {} trials. Clear in {rounds} of {ROUNDS} rounds.",
            runs.len() * ROUNDS * PLAYS
        ),
        figures: json!({
            "after_imitation": before,
            "after_practice": after,
            "trials_per_round": runs.len() * PLAYS,
        }),
    }
}

/// A fall alone shows little: an untaught robot's table starts empty, so its changes fall further.
fn policy_settles(runs: &[Run], untaught: &[Run]) -> Claim {
    const TWO_ROUNDS: usize = 2 * PLAYS;
    let first = |run: &Run| run.policy_changes.iter().take(TWO_ROUNDS).sum::<usize>() as f64;
    let last = |run: &Run| run.policy_changes.iter().rev().take(TWO_ROUNDS).sum::<usize>() as f64;
    let change = Estimate::mean(runs, |run| last(run) - first(run));
    let against_untaught = Estimate::difference(runs, untaught, last);
    let untaught = Estimate::mean_count(untaught, last);
    let first = Estimate::mean_count(runs, first);
    let last = Estimate::mean_count(runs, last);
    Claim {
        verdict: each_change([change, against_untaught].into_iter(), Verdict::below).0,
        says: "Policy changes fall during practice, and end below an untaught robot's".into(),
        found: format!(
            "{} in the first two rounds, and {} in the last two, against {} untaught.",
            first.words(1),
            last.words(1),
            untaught.words(1)
        ),
        figures: json!({"first_rounds": first, "last_rounds": last, "change": change,
                        "untaught_last_rounds": untaught, "against_untaught": against_untaught}),
    }
}

fn mistake_corrected(runs: &[Run]) -> Claim {
    let all = || runs.iter().flat_map(|run| &run.mistakes);
    let (taught, corrected) = (all().count(), all().filter(|it| it.corrected).count());
    let misled: Vec<_> = runs.iter().filter(|run| !run.mistakes.is_empty()).collect();
    let percent = Estimate::mean_count(&misled, |run| {
        let corrected = run.mistakes.iter().filter(|mistake| mistake.corrected).count();
        100.0 * corrected as f64 / run.mistakes.len() as f64
    });
    let in_a_run =
        if misled.is_empty() { String::new() } else { format!(": {}% in a run", percent.words(0)) };
    Claim {
        verdict: Verdict::above(percent, 50.0),
        says: "Practice overrules most of the wrong behaviours that were taught".into(),
        found: format!("It corrected {corrected} of {taught} taught mistakes{in_a_run}."),
        figures: json!({
            "mistakes": taught,
            "corrected": corrected,
            "runs_with_a_mistake": misled.len(),
            "corrected_percent": percent,
        }),
    }
}

fn teaching_helps(taught: &[Run], untaught: &[Run]) -> Claim {
    let total = |run: &Run| run.practice.iter().map(steps).sum::<f64>();
    let change = Estimate::difference(taught, untaught, total);
    let (with, without) =
        (Estimate::mean_count(taught, total), Estimate::mean_count(untaught, total));
    Claim {
        verdict: Verdict::below(change, 0.0),
        says: "A taught robot needs fewer steps over its practice than an untaught one".into(),
        found: format!("{} steps, against {}.", with.words(0), without.words(0)),
        figures: json!({"taught": with, "untaught": without, "change": change}),
    }
}

#[cfg(test)]
mod tests {
    use super::super::run::Mistake;
    use super::Verdict::{Fails, Holds};
    use super::*;

    /// Three runs whose trials take these steps before practice, and from then on.
    fn runs(before: u32, after: u32) -> [Run; 3] {
        let phase = |steps| vec![TrialResult { steps, reward: 0.0, scored: true }; ROUNDS * PLAYS];
        [(); 3].map(|()| Run {
            before: phase(before),
            practice: phase(after),
            after: phase(after),
            ..Run::default()
        })
    }

    #[test]
    fn a_robot_that_does_not_improve_fails_the_claims_on_its_trials() {
        for (after, verdict) in [(400, Holds), (2000, Fails)] {
            let taught = runs(2000, after);
            assert_eq!(in_each_play("", by_play(&taught, steps), Verdict::below).verdict, verdict);
            assert_eq!(no_more_failures(&taught).verdict, verdict);
            assert_eq!(teaching_helps(&taught, &runs(2000, 2000)).verdict, verdict);
        }
    }

    #[test]
    fn a_policy_that_settles_no_better_than_an_untaught_one_fails() {
        let runs = |first, last| {
            [(); 3].map(|()| Run {
                policy_changes: [[first; 15], [last; 15]].concat(),
                ..Run::default()
            })
        };
        assert_eq!(policy_settles(&runs(3, 1), &runs(9, 2)).verdict, Holds);
        assert_eq!(policy_settles(&runs(3, 1), &runs(9, 1)).verdict, Fails);
        assert_eq!(policy_settles(&runs(1, 1), &runs(9, 2)).verdict, Fails);
    }

    #[test]
    fn one_corrected_mistake_in_three_is_not_most() {
        let verdict = |corrected: [bool; 3]| {
            let mistake = |corrected| Mistake { corrected, ..Mistake::default() };
            let run = |()| Run { mistakes: corrected.map(mistake).into(), ..Run::default() };
            mistake_corrected(&[(); 3].map(run)).verdict
        };
        assert_eq!(verdict([true, true, false]), Holds);
        assert_eq!(verdict([true, false, false]), Fails);
    }
}
