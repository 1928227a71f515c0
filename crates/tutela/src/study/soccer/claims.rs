//! The paper's findings, and the comparison that it lacks, each computed from the runs.

use serde::Serialize;
use serde_json::json;

use super::mean::Mean;
use super::run::{FAILS_AT, PLAYS, ROUNDS, Run, TrialResult, failures, in_play};
use crate::study::report::{Claim, Report};

/// A figure of one play in the two evaluations.
#[derive(Serialize)]
pub(super) struct Compared {
    pub play: usize,
    pub after_imitation: Mean,
    pub after_practice: Mean,
    /// Seed by seed, the second less the first.
    pub change: Mean,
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
            after_imitation: Mean::counted(runs, before),
            after_practice: Mean::counted(runs, after),
            change: Mean::over(runs, |run| after(run) - before(run)),
        }
    };
    (0..PLAYS).map(compare).collect()
}

pub(super) fn add(report: &mut Report, taught: &[Run], untaught: &[Run]) {
    let says = "After practice, fewer steps to a goal than after imitation, in each play";
    report.claim("fewer_steps", in_each_play(says, by_play(taught, steps), -1.0));
    let says = "After practice, more reward than after imitation, in each play";
    report.claim("more_reward", in_each_play(says, by_play(taught, |it| it.reward), 1.0));
    report.claim("no_more_failures", no_more_failures(taught));
    report.claim("policy_settles", policy_settles(taught));
    report.claim("mistake_corrected", mistake_corrected(taught));
    report.claim("teaching_helps", teaching_helps(taught, untaught));
}

/// That a figure moves the way of `sign` in every play.
fn in_each_play(says: &str, plays: Vec<Compared>, sign: f64) -> Claim {
    let better = plays.iter().filter(|it| it.change.mean * sign > 0.0).count();
    let is_clear = |it: &&Compared| it.change.low * sign > 0.0 && it.change.high * sign > 0.0;
    let clearly = plays.iter().filter(is_clear).count();
    let overall = |part: fn(&Compared) -> f64| Mean::over(&plays, part).mean;
    let (before, after) =
        (overall(|it| it.after_imitation.mean), overall(|it| it.after_practice.mean));
    Claim {
        holds: better == PLAYS,
        says: says.into(),
        found: format!(
            "From {before:.0} to {after:.0} a trial. So in {better} of {PLAYS} plays, and in \
             {clearly} the interval of the change leaves out zero."
        ),
        figures: json!({"better": better, "clearly_better": clearly, "plays": plays}),
    }
}

fn no_more_failures(runs: &[Run]) -> Claim {
    let by_round = |phase: fn(&Run) -> &[TrialResult]| -> Vec<usize> {
        (0..ROUNDS).map(|round| runs.iter().map(|run| failures(phase(run), round)).sum()).collect()
    };
    let (before, after) = (by_round(|run| &run.before), by_round(|run| &run.after));
    let rounds = before.iter().zip(&after).filter(|(before, after)| after <= before).count();
    let [all_before, all_after] = [&before, &after].map(|rounds| rounds.iter().sum::<usize>());
    Claim {
        holds: rounds == ROUNDS,
        says: format!("After practice, no more failures at {FAILS_AT} steps, in any round"),
        found: format!(
            "From {all_before} to {all_after} of {} trials. So in {rounds} of {ROUNDS} rounds.",
            runs.len() * ROUNDS * PLAYS
        ),
        figures: json!({
            "after_imitation": before,
            "after_practice": after,
            "trials_per_round": runs.len() * PLAYS,
        }),
    }
}

fn policy_settles(runs: &[Run]) -> Claim {
    const TWO_ROUNDS: usize = 2 * PLAYS;
    let first = |run: &Run| run.policy_changes.iter().take(TWO_ROUNDS).sum::<usize>() as f64;
    let last = |run: &Run| run.policy_changes.iter().rev().take(TWO_ROUNDS).sum::<usize>() as f64;
    let change = Mean::over(runs, |run| last(run) - first(run));
    let (first, last) = (Mean::counted(runs, first), Mean::counted(runs, last));
    Claim {
        holds: change.mean < 0.0,
        says: "Policy changes fall from the first rounds of practice to the last".into(),
        found: format!(
            "{} in the first two rounds, {} in the last two.",
            first.words(1),
            last.words(1)
        ),
        figures: json!({"first_rounds": first, "last_rounds": last, "change": change}),
    }
}

fn mistake_corrected(runs: &[Run]) -> Claim {
    let all = || runs.iter().flat_map(|run| &run.mistakes);
    let (taught, corrected) = (all().count(), all().filter(|it| it.corrected).count());
    let misled = runs.iter().filter(|run| !run.mistakes.is_empty()).count();
    let mended = runs.iter().filter(|run| run.mistakes.iter().any(|it| it.corrected)).count();
    Claim {
        holds: 2 * mended > misled,
        says: "A wrong behaviour that was taught is overruled by practice".into(),
        found: format!(
            "So in {mended} of the {misled} runs that were taught one. In all, practice corrected \
             {corrected} of {taught} taught mistakes."
        ),
        figures: json!({
            "mistakes": taught,
            "corrected": corrected,
            "runs_with_a_mistake": misled,
            "runs_with_a_correction": mended,
        }),
    }
}

fn teaching_helps(taught: &[Run], untaught: &[Run]) -> Claim {
    let total = |run: &Run| run.practice.iter().map(steps).sum::<f64>();
    let pairs: Vec<_> = taught.iter().zip(untaught).collect();
    let change = Mean::over(&pairs, |(with, without)| total(with) - total(without));
    let (with, without) = (Mean::counted(taught, total), Mean::counted(untaught, total));
    Claim {
        holds: change.mean < 0.0,
        says: "A taught robot needs fewer steps over its practice than an untaught one".into(),
        found: format!("{} steps, against {}.", with.words(0), without.words(0)),
        figures: json!({"taught": with, "untaught": without, "change": change}),
    }
}
