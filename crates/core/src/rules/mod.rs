//! Rules: a teacher's word on a whole region of states, where a lesson is about one.
//!
//! A [`Rule`] is written by name, and its [`Meaning`] is in the task's positions. The [`RuleLog`]
//! follows the log, and gives each role a [`RuleList`], which robots consult when they decide. The
//! rest helps a teacher to write rules: previews, suggestions, and each rule's record.

mod activity;
mod covering;
mod cuts;
mod import;
mod index;
mod list;
mod log;
mod meaning;
mod met;
mod plan;
mod preview;
mod record;
mod refusal;
mod region;
mod rule;
mod sample;
mod sentence;
mod spans;
mod subject;
mod suggest;

pub(crate) use activity::HostActivity;
pub use activity::{Activity, FleetActivity, RuleUses};
pub use covering::covered_by;
pub(crate) use import::ImportedRule;
pub use import::ImportedRules;
pub use list::{RuleList, Ruling, TaughtRule};
pub use log::RuleLog;
pub use meaning::Meaning;
pub use preview::Preview;
pub use record::{Record, records};
pub use refusal::RuleRefusal;
pub use rule::{Condition, Rule, RuleChange};
pub use sample::RecentDecision;
pub use sentence::sentence;
pub use suggest::suggest;
