//! The questions of all hosts, merged and in order.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::merged::{MOST_NAMED, Merged, Part};
use super::order::{Candidate, Order, Ranked};
use super::question::{drop_oversized, may_ask};
use super::{Question, QuestionId};
use crate::gateway::connections::HostId;
use crate::log::LogState;
use crate::name::check_name;
use crate::ranking::{Crowds, MOST_REGIONS, Region};
use crate::rules::TaughtRule;
use crate::task::RoleId;
use crate::wire::{Asked, Picture, Report};
use crate::{Mode, Moment, Revision, Situation, Taught};

/// The most questions taken from one report.
const MOST_OF_HOST: usize = 256;
/// The room for all pictures. Past it, questions come without.
const PICTURE_BYTES: usize = 64 << 20;

/// What one host has added to the queue.
#[derive(Default)]
struct Reported {
    ids: Vec<QuestionId>,
    /// How many more questions it has.
    unsent: u64,
    /// How many of those it only keeps.
    unsent_kept: u64,
    crowds: Vec<(Region, u32)>,
}

pub struct Queue {
    mode: Mode,
    open: HashMap<QuestionId, Merged>,
    hosts: HashMap<HostId, Reported>,
    /// The sum of all hosts' crowds.
    crowds: Crowds,
    order: Order,
    picture_bytes: usize,
    /// Those on which robots have begun to wait since [`take_opened`](Self::take_opened).
    opened: Vec<(RoleId, QuestionId)>,
}

impl Queue {
    pub fn new(mode: Mode) -> Self {
        let (open, hosts, crowds, order, opened) = Default::default();
        Self { mode, open, hosts, crowds, order, picture_bytes: 0, opened }
    }

    /// A world's time stands still between its reports.
    fn time(&self, now: Moment) -> Moment {
        if self.mode.is_lockstep() { Moment::default() } else { now }
    }

    /// Takes the questions out of `report`, in place of the host's last. A question that is
    /// missing may only have lost its place in the report, so one that a teacher holds stays.
    pub fn replace(
        &mut self,
        host: &HostId,
        report: &mut Report,
        is_held: impl Fn(QuestionId) -> bool,
        log_state: &LogState,
        now: Moment,
    ) {
        report.questions.truncate(MOST_OF_HOST);
        let mut unsent = report.question_count.saturating_sub(report.questions.len() as u64);
        let sent_kept = report.questions.iter().filter(|asked| asked.waiting == 0).count();
        let unsent_kept = report.kept_count.saturating_sub(sent_kept as u64);
        let revision = report.head.revision;
        let asked = report.questions.drain(..);
        let mut ids: Vec<_> =
            asked.filter_map(|asked| self.add(host, asked, revision, log_state, now)).collect();
        ids.sort_unstable();
        let mut earlier = self.hosts.remove(host).unwrap_or_default();
        earlier.ids.retain(|id| ids.binary_search(id).is_err());
        for id in earlier.ids {
            if unsent > 0 && is_held(id) {
                unsent -= 1;
                ids.push(id);
            } else {
                self.remove(id, host);
            }
        }
        let mut crowds = std::mem::take(&mut report.crowds);
        crowds.truncate(if ids.is_empty() { 0 } else { MOST_REGIONS });
        crowds.retain(|(_, robots)| *robots > 0);
        if crowds != earlier.crowds {
            crowds.iter().for_each(|&(region, robots)| self.crowds.add(region, robots));
            earlier.crowds.iter().for_each(|&(region, robots)| self.crowds.remove(region, robots));
        }
        if !ids.is_empty() {
            let unsent_kept = unsent_kept.min(unsent);
            self.hosts.insert(host.clone(), Reported { ids, unsent, unsent_kept, crowds });
        }
    }

    fn add(
        &mut self,
        host: &HostId,
        mut asked: Asked,
        revision: Revision,
        log_state: &LogState,
        now: Moment,
    ) -> Option<QuestionId> {
        let is_own = asked.robots.iter().all(|robot| host.peer.speaks_for(robot));
        if !is_own || !may_ask(&host.peer, &asked.situation, log_state) {
            return None;
        }
        drop_oversized(&mut asked.context, &mut asked.picture);
        asked.robots.truncate(MOST_NAMED);
        asked.silent.truncate(MOST_NAMED);
        asked.silent.retain(|name| check_name(name).is_ok());
        let Asked { situation, reason, waiting, robots, silent, context, picture, benefit, .. } =
            asked;
        let id = QuestionId::of(&situation, log_state);
        let since = self.time(now).ago(asked.waited_ms);
        let open = self.open.entry(id).or_insert_with(|| Merged {
            situation,
            opened: now,
            picture: None,
            parts: BTreeMap::new(),
        });
        if waiting > 0 && open.is_kept() {
            self.opened.push((open.situation.policy.role, id));
        }
        let fits = |picture: &Picture| self.picture_bytes + picture.len() <= PICTURE_BYTES;
        if let Some(picture) = picture.filter(|picture| open.picture.is_none() && fits(picture)) {
            self.picture_bytes += picture.len();
            open.picture = Some(picture);
        }
        open.parts.insert(
            host.clone(),
            Part { reason, waiting, robots, silent, since, context, benefit, revision },
        );
        Some(id)
    }

    pub fn withdraw(&mut self, host: &HostId) {
        let Reported { ids, crowds, .. } = self.hosts.remove(host).unwrap_or_default();
        crowds.into_iter().for_each(|(region, robots)| self.crowds.remove(region, robots));
        ids.into_iter().for_each(|id| self.remove(id, host));
    }

    fn remove(&mut self, id: QuestionId, host: &HostId) {
        let Some(open) = self.open.get_mut(&id) else { return };
        open.parts.remove(host);
        if open.parts.is_empty() {
            self.picture_bytes -= open.picture.as_ref().map_or(0, |picture| picture.len());
            self.open.remove(&id);
        }
    }

    /// The first `limit` questions on which robots wait, and the first `limit` kept ones.
    pub fn first(&self, limit: usize, log_state: &LogState) -> Ranked {
        let candidates = self.open.iter().filter_map(|(&id, open)| {
            Some(Candidate { id, situation: &open.situation, standing: open.standing(log_state)? })
        });
        self.order.rank(candidates.collect(), &self.crowds, limit)
    }

    /// Gives the next question its turn, if `lesson` answers an open one, by its id or its state.
    pub fn count_answer(
        &mut self,
        lesson: &Taught,
        question: Option<QuestionId>,
        log_state: &LogState,
    ) {
        let own = QuestionId::of(&lesson.situation, log_state);
        let answered = self.open.get(&question.unwrap_or(own));
        if let Some(standing) = answered.and_then(Merged::standing_as_reported) {
            let has_kept = self.open.values().any(Merged::is_kept);
            self.order.count_answer(lesson.revision, &standing, has_kept);
        }
    }

    /// The same for a rule, which counts as one answer however many questions it covers.
    pub fn count_rule(&mut self, rule: &TaughtRule, log_state: &LogState) {
        let covered = self.open.values().filter(|open| {
            let deciding = log_state.deciding_rule(&log_state.rules().bind(&open.situation));
            deciding.is_some_and(|deciding| deciding.id == rule.id)
        });
        let standings = covered.filter_map(|open| Some((open.standing_as_reported()?, open)));
        let largest = standings.max_by_key(|(standing, open)| (standing.waiting, &open.situation));
        if let Some((standing, _)) = largest {
            let has_kept = self.open.values().any(Merged::is_kept);
            self.order.count_answer(rule.revision, &standing, has_kept);
        }
    }

    /// How many there are, with those that hosts did not send.
    pub fn count(&self, log_state: &LogState) -> u64 {
        let shown = self.open.values().filter(|open| open.standing(log_state).is_some()).count();
        self.hosts.values().map(|host| host.unsent).fold(shown as u64, u64::saturating_add)
    }

    /// How many of those are only kept.
    pub fn count_kept(&self, log_state: &LogState) -> u64 {
        let kept = self.open.values().filter(|open| open.is_kept());
        let shown = kept.filter(|open| open.standing(log_state).is_some()).count();
        self.hosts.values().map(|host| host.unsent_kept).fold(shown as u64, u64::saturating_add)
    }

    pub fn question(&self, id: QuestionId, log_state: &LogState, now: Moment) -> Option<Question> {
        self.open.get(&id)?.question(id, &self.crowds, log_state, self.time(now))
    }

    /// The hosts that have more questions than they sent.
    pub fn hosts_with_unsent(&self) -> impl Iterator<Item = &HostId> {
        self.hosts.iter().filter(|(_, reported)| reported.unsent > 0).map(|(host, _)| host)
    }

    /// Where the robots of all other hosts wait, and how many.
    pub fn waiting_on_other_hosts(&self) -> Vec<(Situation, u64)> {
        let has_sent_all = |host| self.hosts.get(host).is_some_and(|reported| reported.unsent == 0);
        let counted = self.open.values().map(|open| {
            let parts = open.parts.iter().filter(|(host, _)| has_sent_all(*host));
            (open, parts.map(|(_, part)| part.waiting).fold(0, u64::saturating_add))
        });
        let waiting = counted.filter(|(_, robots)| *robots > 0);
        waiting.map(|(open, robots)| (open.situation.clone(), robots)).collect()
    }

    pub fn situation(&self, id: QuestionId) -> Option<&Situation> {
        self.open.get(&id).map(|open| &open.situation)
    }

    /// When the hub first heard of a question.
    pub fn opened(&self, id: QuestionId) -> Option<Moment> {
        self.open.get(&id).map(|open| open.opened)
    }

    /// The questions on which robots have begun to wait since the last call, each with its role.
    pub fn take_opened(&mut self) -> Vec<(RoleId, QuestionId)> {
        std::mem::take(&mut self.opened)
    }

    /// Whether a robot of `role` waits on a question.
    pub fn is_asking(&self, role: RoleId) -> bool {
        self.open.values().any(|open| open.situation.policy.role == role && !open.is_kept())
    }

    /// The situations in which robots wait though their hosts have heard `revision`.
    pub fn outlasting(&self, revision: Revision) -> impl Iterator<Item = &Situation> {
        let outlasts = move |open: &&Merged| {
            open.parts.values().any(|part| part.waiting > 0 && part.revision >= revision)
        };
        self.open.values().filter(outlasts).map(|open| &open.situation)
    }
}
