//! Rules, with what the hub knows about each.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tutela_core::rules::{
    Preview, RecentDecision, Record, Rule, RuleList, TaughtRule, covered_by, sentence,
};
use tutela_core::task::{Role, Task};
use tutela_core::{Lesson, Revision, Taught};
use utoipa::ToSchema;
use uuid::Uuid;

/// The most overruled lessons that a preview names.
const MOST_OVERRULED: usize = 1000;
/// The most objections that are shown with a rule.
const MOST_OBJECTIONS: usize = 20;

/// Whether a rule can ever apply.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Reach {
    /// The rules that leave it no state. Empty if it can apply.
    pub covered_by: Vec<Uuid>,
    /// Why it decides nothing, in words.
    pub notes: Vec<String>,
}

impl Reach {
    pub(crate) fn of(id: Uuid, list: &RuleList, role: &Role) -> Self {
        let covered_by = covered_by(list, role, id);
        let is_never = |rule: &Arc<TaughtRule>| !rule.written.never.is_empty();
        let mut covers = list.rules().iter().filter(|rule| covered_by.contains(&rule.id));
        let note = if covers.any(is_never) {
            "this rule can never apply: wherever no earlier rule covers it, a `never` bars its actions"
        } else {
            "this rule can never apply, because earlier rules cover it; move it before them, unless \
             it is meant for robots whose `allowed` or failures bar their actions"
        };
        let mut notes = Vec::from_iter((!covered_by.is_empty()).then(|| note.to_owned()));
        let rule = list.rules().iter().find(|rule| rule.id == id);
        if let Some(feature) = rule.and_then(|rule| list.unmet_feature(rule, role)) {
            notes.push(format!(
                "no value of `{}` has come up yet, so robots ask once about each before this rule \
                 covers it",
                feature.name
            ));
        }
        Self { covered_by, notes }
    }
}

/// A rule is on disk.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RuleReceipt {
    /// Its id.
    pub id: Uuid,
    /// Its place in the log.
    pub revision: Revision,
    /// The rule in words.
    pub sentence: String,
    /// Whether it can apply.
    #[serde(flatten)]
    pub reach: Reach,
}

/// What a rule would change.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct RulePreview {
    /// How many waiting robots it would free.
    pub frees: u64,
    /// The share of recent decisions that would differ.
    pub changes: f64,
    /// How many decisions that share was found from.
    pub sampled: usize,
    /// The first 1,000 lessons that it would overrule.
    pub overrules: Vec<Uuid>,
    /// How many it would overrule in all.
    pub overrules_total: usize,
    /// How many lessons it covers, and agrees with.
    pub agrees: usize,
    /// The rule in words.
    pub sentence: String,
    /// Whether it could apply.
    #[serde(flatten)]
    pub reach: Reach,
}

impl RulePreview {
    /// All but `frees`, which only the hosts know.
    pub(crate) fn new(
        preview: &Preview,
        decisions: &[(Arc<RecentDecision>, f64)],
        lessons: &[Arc<Taught>],
    ) -> Self {
        let overruled = lessons.iter().filter(|lesson| preview.overrules(lesson));
        let mut overrules = Vec::from_iter(overruled.map(|lesson| lesson.id));
        let overrules_total = overrules.len();
        overrules.truncate(MOST_OVERRULED);
        Self {
            frees: 0,
            changes: preview.changes(decisions),
            sampled: decisions.len(),
            overrules,
            overrules_total,
            agrees: lessons.iter().filter(|lesson| preview.agrees_with(lesson)).count(),
            sentence: sentence(&preview.rule().written, preview.role()),
            reach: Reach::of(preview.rule().id, preview.list(), preview.role()),
        }
    }
}

/// The live rules, by role and then in order.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RuleListing {
    /// The rules.
    pub rules: Vec<ListedRule>,
}

/// A live rule, and how it has fared.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedRule {
    /// The rule.
    #[serde(flatten)]
    pub rule: Rule,
    /// How many decisions it has made or, as a `never`, has had a say in.
    pub uses: u64,
    /// The answers since it was made that agree with it.
    #[serde(rename = "for")]
    pub agreeing: usize,
    /// Those that do not.
    pub against: usize,
    /// The older lessons that it overrules.
    pub overruled: usize,
    /// Whether two answers against it have each survived a second look.
    pub contested: bool,
    /// The latest 20 such answers.
    pub objections: Vec<Lesson>,
    /// If it is contested, a rule to replace it that would fit.
    pub narrower: Option<Rule>,
    /// Whether it can apply.
    #[serde(flatten)]
    pub reach: Reach,
}

impl ListedRule {
    pub(crate) fn new(
        rule: &TaughtRule,
        record: Record,
        uses: u64,
        list: &RuleList,
        task: &Task,
    ) -> Self {
        let role = task.role(rule.meaning.role);
        let latest = &record.objections[record.objections.len().saturating_sub(MOST_OBJECTIONS)..];
        Self {
            rule: rule.listed(Some(role)),
            uses,
            agreeing: record.agreeing,
            against: record.against,
            overruled: record.overruled,
            contested: record.is_contested(),
            objections: latest.iter().map(|lesson| lesson.lesson(task)).collect(),
            narrower: record.narrower,
            reach: Reach::of(rule.id, list, role),
        }
    }
}

/// Rules that cover a question, and agree with the lessons.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Suggestions {
    /// The best first. Each can be taught as it is.
    pub rules: Vec<Rule>,
}
