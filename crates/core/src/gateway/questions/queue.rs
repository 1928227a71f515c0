//! The questions of all hosts, merged and in order.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::question::{drop_oversized, may_ask};
use super::{Question, QuestionId};
use crate::gateway::connections::HostId;
use crate::log::LogState;
use crate::name::check_name;
use crate::policy::{Reason, Verdict};
use crate::task::RoleId;
use crate::wire::{Asked, Picture, Report};
use crate::{Mode, Moment, Name, Revision, Situation};

/// The largest crowd counts as having waited this much longer. So no question that comes more than
/// this after a lone robot's goes before it.
pub const CROWD_HEAD_START_MS: u64 = 15_000;
/// The most questions taken from one report.
const MOST_OF_HOST: usize = 256;
/// The most robots that a question names.
const MOST_NAMED: usize = 8;
/// The room for all pictures. Past it, questions come without.
const PICTURE_BYTES: usize = 64 << 20;

/// One host's share of a question.
struct Part {
    reason: Reason,
    waiting: u64,
    robots: Vec<Name>,
    silent: Vec<Name>,
    since: Moment,
    context: Option<String>,
    /// The newest entry that the host had.
    revision: Revision,
}

struct Open {
    situation: Situation,
    opened: Moment,
    picture: Option<Picture>,
    parts: BTreeMap<HostId, Part>,
}

impl Open {
    /// The parts that count: not those of hosts that have yet to hear the answer.
    fn parts<'a>(
        &'a self,
        log_state: &LogState,
    ) -> impl Iterator<Item = &'a Part> + Clone + use<'a> {
        let changed = log_state.policy(&self.situation.policy).changed();
        let lags = move |part: &Part| part.revision < changed;
        let is_answered = self.parts.values().any(lags)
            && matches!(log_state.judge(&self.situation), Verdict::Sure(_));
        self.parts.values().filter(move |part| !(is_answered && lags(part)))
    }

    /// How many wait and since when, if any do.
    fn weight(&self, log_state: &LogState) -> Option<(u64, Moment)> {
        let weights = self.parts(log_state).map(|part| (part.waiting, part.since));
        weights.reduce(|a, b| (a.0.saturating_add(b.0), a.1.min(b.1)))
    }
}

pub struct Queue {
    mode: Mode,
    open: HashMap<QuestionId, Open>,
    /// Each host's questions, and how many more it has than it sent.
    hosts: HashMap<HostId, (Vec<QuestionId>, u64)>,
    picture_bytes: usize,
    /// The questions that have opened since [`take_opened`](Self::take_opened).
    opened: Vec<(RoleId, QuestionId)>,
}

impl Queue {
    pub fn new(mode: Mode) -> Self {
        let (open, hosts, opened) = Default::default();
        Self { mode, open, hosts, picture_bytes: 0, opened }
    }

    /// A world's time stands still between its reports.
    fn time(&self, now: Moment) -> Moment {
        if self.mode.is_lockstep() { Moment::default() } else { now }
    }

    /// Takes the questions out of `report`, in place of the host's last.
    pub fn replace(
        &mut self,
        host: &HostId,
        report: &mut Report,
        log_state: &LogState,
        now: Moment,
    ) {
        report.questions.truncate(MOST_OF_HOST);
        let unsent = report.question_count.saturating_sub(report.questions.len() as u64);
        let revision = report.head.revision;
        let asked = report.questions.drain(..);
        let mut ids: Vec<_> =
            asked.filter_map(|asked| self.add(host, asked, revision, log_state, now)).collect();
        ids.sort_unstable();
        let (earlier, _) = self.hosts.remove(host).unwrap_or_default();
        for id in earlier.into_iter().filter(|id| ids.binary_search(id).is_err()) {
            self.remove(id, host);
        }
        if !ids.is_empty() {
            self.hosts.insert(host.clone(), (ids, unsent));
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
        if !is_own || asked.waiting == 0 || !may_ask(&host.peer, &asked.situation, log_state) {
            return None;
        }
        drop_oversized(&mut asked.context, &mut asked.picture);
        asked.robots.truncate(MOST_NAMED);
        asked.silent.truncate(MOST_NAMED);
        asked.silent.retain(|name| check_name(name).is_ok());
        let Asked {
            situation, reason, waiting, robots, silent, waited_ms, context, picture, ..
        } = asked;
        let id = QuestionId::of(&situation, log_state);
        let since = self.time(now).ago(waited_ms);
        let open = self.open.entry(id).or_insert_with(|| {
            self.opened.push((situation.policy.role, id));
            Open { situation, opened: now, picture: None, parts: BTreeMap::new() }
        });
        let fits = |picture: &Picture| self.picture_bytes + picture.len() <= PICTURE_BYTES;
        if let Some(picture) = picture.filter(|picture| open.picture.is_none() && fits(picture)) {
            self.picture_bytes += picture.len();
            open.picture = Some(picture);
        }
        open.parts.insert(
            host.clone(),
            Part { reason, waiting, robots, silent, since, context, revision },
        );
        Some(id)
    }

    pub fn withdraw(&mut self, host: &HostId) {
        let (ids, _) = self.hosts.remove(host).unwrap_or_default();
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

    /// The first `limit` questions, most useful first.
    pub fn first(&self, limit: usize, log_state: &LogState) -> Vec<QuestionId> {
        let weighed =
            self.open.iter().filter_map(|(id, open)| Some((open.weight(log_state)?, open, *id)));
        let weighed: Vec<_> = weighed.collect();
        let crowd = weighed.iter().map(|((waiting, _), ..)| *waiting).max().unwrap_or(1);
        let ranked = weighed.into_iter().map(|((waiting, since), open, id)| {
            let head_start = CROWD_HEAD_START_MS as f64 * waiting as f64 / crowd as f64;
            (since.ago(head_start as u64), &open.situation, id)
        });
        let mut ranked: Vec<_> = ranked.collect();
        if limit < ranked.len() {
            ranked.select_nth_unstable(limit);
            ranked.truncate(limit);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., id)| id).collect()
    }

    /// How many there are, with those that hosts did not send.
    pub fn count(&self, log_state: &LogState) -> u64 {
        let shown =
            self.open.values().filter(|open| open.parts(log_state).next().is_some()).count();
        self.hosts.values().map(|(_, unsent)| *unsent).fold(shown as u64, u64::saturating_add)
    }

    pub fn question(&self, id: QuestionId, log_state: &LogState, now: Moment) -> Option<Question> {
        let open = self.open.get(&id)?;
        let (waiting, since) = open.weight(log_state)?;
        let parts = open.parts(log_state);
        let mut robots: Vec<_> = parts.clone().flat_map(|part| &part.robots).collect();
        robots.sort_unstable();
        robots.dedup();
        let silent = BTreeSet::from_iter(parts.clone().flat_map(|part| &part.silent));
        // By content, since the order of hosts is that of their random runs.
        let oldest = parts.min_by_key(|part| (part.since, &part.robots))?;
        Some(Question {
            id,
            situation: open.situation.clone(),
            reason: oldest.reason,
            waiting,
            robots: robots.into_iter().take(MOST_NAMED).cloned().collect(),
            silent: silent.into_iter().take(MOST_NAMED).cloned().collect(),
            waited_ms: self.time(now).since(since),
            context: oldest.context.clone(),
            picture: open.picture.clone(),
            held_by: None,
            either: None,
        })
    }

    /// When the hub first heard of a question.
    pub fn opened(&self, id: QuestionId) -> Option<Moment> {
        self.open.get(&id).map(|open| open.opened)
    }

    /// The questions that were not open at the last call, each with its role.
    pub fn take_opened(&mut self) -> Vec<(RoleId, QuestionId)> {
        std::mem::take(&mut self.opened)
    }

    /// Whether a robot of `role` waits on a question.
    pub fn is_asking(&self, role: RoleId) -> bool {
        self.open.values().any(|open| open.situation.policy.role == role)
    }

    /// The situations in which robots wait though their hosts have heard `revision`.
    pub fn outlasting(&self, revision: Revision) -> impl Iterator<Item = &Situation> {
        let outlasts =
            move |open: &&Open| open.parts.values().any(|part| part.revision >= revision);
        self.open.values().filter(outlasts).map(|open| &open.situation)
    }
}
