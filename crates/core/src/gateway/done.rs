//! The one verdict on whether a role's teaching is done.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::RoleSummary;
use super::questions::QUIET_MS;
use crate::practice::Stage;
use crate::task::Role;

/// The least share of decisions that a finished role makes alone.
const LEAST_AUTONOMY: f64 = 0.99;

/// Whether the teacher can walk away from a role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Done {
    /// Whether nothing stands against that.
    pub is: bool,
    /// What does, in sentences.
    pub why: Vec<String>,
}

impl Done {
    /// Judges a role by its figures. Checks and other optional questions that are open play no part.
    pub fn judge(role: &Role, summary: &RoleSummary) -> Self {
        let mut why = Vec::new();
        why.extend(untaught(summary));
        why.extend(idle_robots(summary));
        why.extend(contradictions(summary));
        why.extend(dependence(summary));
        why.extend(novelty(summary));
        why.extend(errors(role, summary));
        Self { is: why.is_empty(), why }
    }
}

fn untaught(summary: &RoleSummary) -> Option<String> {
    let reason = match summary.stage {
        None if summary.lessons == 0 && summary.rules == 0 => "Nothing has been taught yet.",
        None | Some(Stage::Perform) => return None,
        Some(Stage::Imitate) => "Its stage is imitate, so robots move only while they are guided.",
        Some(Stage::Practise) => "Its stage is practise, so robots still try actions at random.",
    };
    Some(reason.into())
}

fn idle_robots(summary: &RoleSummary) -> Vec<String> {
    let [acting, waiting, paused, offline] = summary.tally.robots;
    let robots = |count| counted(count, "robot is", "robots are");
    // A robot that learns from rewards also waits between two trials, for nothing but its world.
    let is_between_trials =
        summary.stage.is_some() && !summary.is_asking && summary.autonomy == Some(1.0);
    let mut reasons = Vec::new();
    if waiting > 0 && !is_between_trials {
        reasons.push(format!("{} waiting.", robots(waiting)));
    }
    if offline > 0 {
        reasons.push(format!("{} offline.", robots(offline)));
    }
    if acting == 0 && waiting == 0 && paused > 0 {
        reasons.push(format!("{} paused, and none is at work.", robots(paused)));
    }
    if summary.tally.robots == [0; 4] {
        reasons.push("No robot is connected.".into());
    }
    reasons
}

fn contradictions(summary: &RoleSummary) -> Option<String> {
    let unsettled = counted(summary.unsettled as u64, "contradiction is", "contradictions are");
    (summary.unsettled > 0).then(|| format!("{unsettled} not settled."))
}

fn dependence(summary: &RoleSummary) -> Option<String> {
    let Some(autonomy) = summary.autonomy else {
        return Some("There are no recent decisions to judge by.".into());
    };
    let percent = (autonomy * 1000.0).floor() / 10.0;
    (autonomy < LEAST_AUTONOMY).then(|| format!("Autonomy is {percent}%, and must reach 99%."))
}

fn novelty(summary: &RoleSummary) -> Option<String> {
    let since_new_ms = summary.since_new_ms.filter(|since_new_ms| *since_new_ms < QUIET_MS)?;
    Some(format!("Something new came up {} s ago.", since_new_ms / 1000))
}

fn errors(role: &Role, summary: &RoleSummary) -> Option<String> {
    let checks = summary.checks;
    let is_checked = role.is_checked(summary.rules);
    let only_repeats = !is_checked && summary.rules == 0 && !role.learner.is_fitted();
    let reason = if summary.rising.errors && is_checked {
        "Errors are rising."
    } else if only_repeats || checks.high <= f64::from(role.max_error) {
        return None;
    } else if !is_checked {
        "The task turns checks off, so the error rate is unknown."
    } else if checks.answered == 0 {
        "No check of the present policy has been answered, so its error rate is unknown."
    } else {
        let high = (checks.high * 1000.0).ceil() / 10.0;
        let limit = (role.max_error * 10_000.0).round() / 100.0;
        return Some(format!("The error rate could be {high}%, and must be {limit}% or less."));
    };
    Some(reason.into())
}

fn counted(count: u64, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}
