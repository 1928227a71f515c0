//! One question, merged from the hosts that have it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Question, QuestionId};
use crate::gateway::connections::HostId;
use crate::log::LogState;
use crate::policy::{Reason, Verdict};
use crate::ranking::{Benefit, Crowds};
use crate::wire::Picture;
use crate::{Moment, Name, Revision, Situation};

/// The most robots that a question names.
pub const MOST_NAMED: usize = 8;

/// One host's share of a question.
pub struct Part {
    pub reason: Reason,
    pub waiting: u64,
    pub robots: Vec<Name>,
    pub silent: Vec<Name>,
    pub since: Moment,
    pub context: Option<String>,
    pub benefit: Option<Benefit>,
    /// The newest entry that the host had.
    pub revision: Revision,
}

pub struct Merged {
    pub situation: Situation,
    pub opened: Moment,
    pub picture: Option<Picture>,
    pub parts: BTreeMap<HostId, Part>,
}

/// What a question's place in the queue depends on.
pub struct Standing<'a> {
    pub waiting: u64,
    pub since: Moment,
    pub benefit: Option<&'a Benefit>,
}

impl<'a> Standing<'a> {
    fn of(parts: impl Iterator<Item = &'a Part> + Clone) -> Option<Self> {
        let benefits = parts.clone().filter_map(|part| part.benefit.as_ref());
        Some(Self {
            since: parts.clone().map(|part| part.since).min()?,
            waiting: parts.map(|part| part.waiting).fold(0, u64::saturating_add),
            benefit: benefits.max_by_key(|benefit| (benefit.revision, benefit.worth)),
        })
    }
}

impl Merged {
    /// Whether no robot waits on it.
    pub fn is_kept(&self) -> bool {
        self.parts.values().all(|part| part.waiting == 0)
    }

    /// The parts that count: not those of hosts that have yet to hear the answer, nor those that
    /// merely keep a question on which others wait.
    fn parts<'a>(&'a self, log: &LogState) -> impl Iterator<Item = &'a Part> + Clone + use<'a> {
        let changed = log.changed(&self.situation.policy);
        let lags = move |part: &Part| part.revision < changed;
        let is_answered =
            self.parts.values().any(lags) && matches!(log.judge(&self.situation), Verdict::Sure(_));
        let open = self.parts.values().filter(move |part| !(is_answered && lags(part)));
        let has_waiting = open.clone().any(|part| part.waiting > 0);
        open.filter(move |part| (part.waiting > 0) == has_waiting)
    }

    /// Nothing, if it is answered.
    pub fn standing(&self, log: &LogState) -> Option<Standing<'_>> {
        Standing::of(self.parts(log))
    }

    /// As it stood before any answer that its hosts have yet to hear.
    pub fn standing_as_reported(&self) -> Option<Standing<'_>> {
        Standing::of(self.parts.values())
    }

    /// As a teacher gets it, unless it is answered.
    pub fn question(
        &self,
        id: QuestionId,
        crowds: &Crowds,
        log: &LogState,
        now: Moment,
    ) -> Option<Question> {
        let Standing { waiting, since, benefit } = self.standing(log)?;
        let parts = self.parts(log);
        let robots = BTreeSet::from_iter(parts.clone().flat_map(|part| &part.robots));
        let silent = BTreeSet::from_iter(parts.clone().flat_map(|part| &part.silent));
        // By content, since the order of hosts is that of their random runs.
        let oldest = parts.min_by_key(|part| (part.since, &part.robots, &part.context))?;
        Some(Question {
            id,
            situation: self.situation.clone(),
            reason: oldest.reason,
            waiting,
            similar: waiting.max(benefit.map_or(0, |benefit| crowds.near(&benefit.regions))),
            robots: robots.into_iter().take(MOST_NAMED).cloned().collect(),
            silent: silent.into_iter().take(MOST_NAMED).cloned().collect(),
            waited_ms: now.since(since),
            context: oldest.context.clone(),
            picture: self.picture.clone(),
            lesson: None,
            held_by: None,
            either: None,
        })
    }
}
