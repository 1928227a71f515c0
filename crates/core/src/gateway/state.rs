//! The [`Gateway`]: its parts, and all that can be read from it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::attachments::Attachments;
use super::connections::Connections;
use super::disputes::Disputes;
use super::fleet::Fleet;
use super::history::History;
use super::log_cache::LogCache;
use super::missing_entries::MissingEntries;
use super::questions::{OpenQuestions, Seen};
use super::robot_queries::RobotQueries;
use super::shadow::Shadow;
use super::{
    CloseCallStatus, Dispute, Doubtful, OutcomeCount, Point, Question, QuestionId, Tab, Unreached,
};
use crate::log::{Change, Entry, LogError, LogState, Standing};
use crate::policy::Score;
use crate::practice::{Stage, Tracking, TrackingState};
use crate::recovery::Gap;
use crate::routing::hubs::LogLength;
use crate::rules::FleetActivity;
use crate::shadow::{ShadowSample, ShadowScore};
use crate::task::{Feature, Learner, Role};
use crate::wire::{Down, RobotView, Tally};
use crate::{EntryId, Lesson, Mode, Moment, Name, Revision, Shown, Situation, Taught};

/// The most unidentified agents that are named.
const MOST_NAMED: usize = 32;

/// All that the hub knows and decides.
pub struct Gateway {
    pub(super) mode: Mode,
    pub(super) log_state: LogState,
    pub(super) log_cache: LogCache,
    /// Pauses that hold, and that the log lacks, each with its teacher. `None` is the fleet's.
    pub(super) unsaved_pauses: BTreeMap<Option<Name>, Name>,
    pub(super) history: History,
    pub(super) retractions: u64,
    pub(super) questions: OpenQuestions,
    pub(super) seen: Seen,
    pub(super) attachments: Attachments,
    pub(super) disputes: Disputes,
    pub(super) activity: FleetActivity,
    pub(super) fleet: Fleet,
    pub(super) shadow: Shadow,
    pub(super) connections: Connections,
    pub(super) queries: RobotQueries,
    pub(super) missing: MissingEntries,
    pub(super) last_heartbeat: Moment,
    pub(super) heartbeats: usize,
}

/// How one role is doing.
#[derive(Clone, Debug, PartialEq)]
pub struct RoleSummary {
    /// Its live lessons.
    pub lessons: usize,
    /// Its live rules that choose an action.
    pub rules: usize,
    /// Its robots now, and all that they have done.
    pub tally: Tally,
    /// The share of its recent replies that were decided alone, and at most that of time not waited.
    pub autonomy: Option<f64>,
    /// The share of its robots' recent time at work in which they waited.
    pub waiting_share: f64,
    /// Whether one of its robots waits on a question.
    pub is_asking: bool,
    /// What has got worse after a quiet time.
    pub rising: Rising,
    /// The time since it last had a new question.
    pub since_new_ms: Option<u64>,
    /// The blind checks of the policy that runs now.
    pub checks: Score,
    /// Whether its close calls go ahead, and how its guesses have done.
    pub close_calls: CloseCallStatus,
    /// How many of its states are disputed.
    pub disputes: usize,
    /// Those of them whose live lessons still contradict each other.
    pub unsettled: usize,
    /// Its latest score in shadow mode.
    pub shadow: ShadowScore,
    /// The states in which it disagrees with a robot's own program, and that await a teacher.
    pub disagreements: usize,
    /// Its stage, if it has the `q` learner.
    pub stage: Option<Stage>,
}

/// What has got worse for a role after a quiet time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Rising {
    /// Its latest checks are over `max_error`, and clearly worse than those before.
    pub errors: bool,
    /// Its robots ask about new situations again.
    pub new_situations: bool,
}

impl Gateway {
    /// Starts from a log's first entry. [`append`](Self::append) the rest.
    pub fn new(first: &Entry, mode: Mode) -> Result<Self, LogError> {
        let log_state = LogState::read([first])?;
        let mut gateway = Self {
            mode,
            log_cache: LogCache::default(),
            unsaved_pauses: BTreeMap::new(),
            history: History::default(),
            retractions: 0,
            questions: OpenQuestions::new(mode),
            seen: Seen::default(),
            attachments: Attachments::default(),
            disputes: Disputes::default(),
            activity: FleetActivity::default(),
            fleet: Fleet::new(log_state.task()),
            shadow: Shadow::new(),
            connections: Connections::default(),
            queries: RobotQueries::default(),
            missing: MissingEntries::default(),
            last_heartbeat: Moment::default(),
            heartbeats: 0,
            log_state,
        };
        gateway.history.follow(first, &gateway.log_state);
        gateway.log_cache.push(first);
        gateway.log_cache.publish();
        gateway.missing.follow(first);
        Ok(gateway)
    }

    /// What the log adds up to.
    pub fn log(&self) -> &LogState {
        &self.log_state
    }

    /// The context and picture that each lesson keeps.
    pub fn attachments(&self) -> &Attachments {
        &self.attachments
    }

    /// Up to `limit` entries of the log, starting with the one at `from`.
    pub fn read_log(&self, from: Revision, limit: usize) -> Vec<Entry> {
        let revisions = (from.0..=self.log_state.head().revision.0).take(limit);
        revisions.map(|revision| self.log_cache.entry(revision as usize)).collect()
    }

    /// The entry at `revision`, which the log must have.
    pub fn entry(&self, revision: Revision) -> Entry {
        self.log_cache.entry(revision.0 as usize)
    }

    /// Who did what, and when.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The message with what follows `last`. After the newest entry, that is a heartbeat.
    pub(super) fn log_after(&mut self, last: EntryId) -> Down {
        self.log_cache.after(Some(last), &self.log_state, self.missing.loss())
    }

    /// How far the log has come.
    pub fn log_length(&self) -> LogLength {
        let settlements = self.missing.index().count_settlements();
        LogLength { head: self.log_state.head().revision, settlements }
    }

    /// How many entries have undone, replaced or brought back a lesson.
    pub fn retractions(&self) -> u64 {
        self.retractions
    }

    /// The hashes of the tokens that the log has revoked.
    pub fn revoked(&self) -> &BTreeSet<[u8; 32]> {
        self.missing.index().revoked()
    }

    /// The entries that hosts have reported and the log lacks.
    pub fn gaps(&self) -> Vec<Gap> {
        self.missing.gaps()
    }

    /// A lesson by name, and what has become of it. An undone one is as it was written, since it
    /// may not fit today's task.
    pub fn lesson(&self, id: Uuid) -> Option<(Lesson, Standing)> {
        let Some((taught, standing)) = self.log_state.lesson(id) else {
            return self.confirmation(id);
        };
        let Standing::Undone(_) = standing else {
            return Some((taught.lesson(self.log_state.task()), standing));
        };
        let Entry { teacher, at, change, .. } = self.entry(taught.revision);
        let Change::Teach(written) = change else { return None };
        let teacher = Some(teacher.to_string());
        let at = Some(at.to_string());
        Some((
            Lesson { revision: Some(taught.revision), teacher, at, question: None, ..*written },
            standing,
        ))
    }

    /// A confirmation, as the answer that its teacher gave.
    fn confirmation(&self, id: Uuid) -> Option<(Lesson, Standing)> {
        let known = self.log_state.confirmation(id)?;
        let entry = self.entry(known.revision);
        let answer = Lesson {
            id: Some(id),
            revision: Some(known.revision),
            teacher: Some(entry.teacher.to_string()),
            at: Some(entry.at.to_string()),
            question: None,
            replaces: Vec::new(),
            chose: None,
            import: None,
            ..self.lesson(known.lesson)?.0
        };
        Some((answer, known.undone.map_or(Standing::Live, Standing::Undone)))
    }

    /// The lessons that deserve a second look, the most pressing first.
    pub fn doubtful(&self) -> Vec<Doubtful> {
        self.questions.second_looks.doubtful(&self.log_state)
    }

    /// About how many decisions a lesson has driven since the hub started or the task changed.
    pub fn uses(&self, lesson: &Taught) -> u64 {
        self.questions.second_looks.uses(lesson.revision)
    }

    /// The `limit` most contested states.
    pub fn disputes(&self, limit: usize) -> Vec<Dispute> {
        self.disputes.list(limit, &self.log_state)
    }

    /// The first `limit` questions and checks, most useful first.
    pub fn questions(&self, limit: usize, now: Moment) -> Vec<Question> {
        let ids = self.questions.order(limit, &self.log_state);
        ids.into_iter().filter_map(|id| self.question(id, now)).collect()
    }

    /// How many questions and checks there are, with those that hosts did not send.
    pub fn question_count(&self) -> u64 {
        self.questions.count(&self.log_state)
    }

    /// How many of those no robot waits on.
    pub fn optional_count(&self) -> u64 {
        self.questions.count_optional(&self.log_state)
    }

    /// A question or check, while it is open.
    pub fn question(&self, id: QuestionId, now: Moment) -> Option<Question> {
        let question = self.questions.get(id, &self.log_state, now)?;
        // A `never` may be newer than the question.
        let mut situation = self.log_state.rules().bind(&question.situation).into_owned();
        situation.leave_an_answer(self.log_state.task().role(situation.policy.role));
        Some(Question { situation, ..question })
    }

    /// The teacher who lately answered a question, unless that answer is undone.
    pub fn answered_by(&self, id: QuestionId) -> Option<Name> {
        self.questions.answered.teacher(id, &self.log_state)
    }

    /// The teacher of another tab than `tab` that holds a question.
    pub fn taken_by(&self, tab: &Tab, id: QuestionId, now: Moment) -> Option<Name> {
        self.questions.taken_by(tab, id, now)
    }

    /// What was shown with the question that `lesson` names, or else with one in its situation.
    pub fn shown_for(&self, lesson: &Lesson) -> Shown {
        let named = lesson.question.as_ref().and_then(|question| question.parse().ok());
        let Some(id) = named.or_else(|| self.questions.asked_in(lesson, &self.log_state)) else {
            return Shown::default();
        };
        let open = self.questions.get(id, &self.log_state, Moment::default());
        open.map(|question| question.shown()).unwrap_or_default().or(self.seen.get(id))
    }

    /// The situation of the question that a rule names.
    pub fn situation_of(&self, question: &str) -> Option<Situation> {
        self.questions.situation(question.parse().ok()?, &self.log_state)
    }

    /// Where robots wait and how many, but for the hosts that have more questions than they send.
    /// Those count their own, in reply to [`Query::Frees`](crate::wire::Query::Frees).
    pub fn waiting_robots(&self) -> Vec<(Situation, u64)> {
        self.questions.waiting_on_other_hosts()
    }

    /// What the fleet has lately decided, and by which rules.
    pub fn activity(&self) -> &FleetActivity {
        &self.activity
    }

    /// What robots' own programs have chosen in shadow mode.
    pub fn sightings(&self) -> &ShadowSample {
        self.shadow.sample()
    }

    /// What the fleet has achieved, by name.
    pub fn outcomes(&self, now: Moment) -> BTreeMap<String, OutcomeCount> {
        self.fleet.hosts().outcomes().counts(now)
    }

    /// All blind checks whose answers are live.
    pub fn checks(&self) -> Score {
        self.log_state.checks()
    }

    /// The median time of recent answers.
    pub fn ms_per_answer(&self) -> Option<u64> {
        self.questions.ms_per_answer()
    }

    /// How many robots each of the latest lessons and rules freed, once a host has reported on it.
    pub fn freed(&self) -> Vec<(Revision, u64)> {
        self.questions.freed()
    }

    /// The latest answers that freed nobody because a reading drifted, each with that feature.
    pub fn drift(&self, now: Moment) -> Vec<(Revision, &Feature)> {
        self.questions.drift(self.log_state.task(), now)
    }

    /// How each role is doing, in the task's order.
    pub fn roles(&self, now: Moment) -> Vec<RoleSummary> {
        let roles = self.log_state.task().roles.iter().zip(self.fleet.hosts().tallies());
        let summaries = roles.map(|(role, tally)| RoleSummary {
            lessons: self.log_state.count(role.id),
            rules: self.log_state.rules().list(role.id).choosing(),
            tally,
            autonomy: self.fleet.autonomy().of(role.id, now),
            waiting_share: self.fleet.autonomy().waiting_share(role.id, now),
            is_asking: self.questions.is_asking(role.id),
            rising: self.rising(role),
            since_new_ms: self.questions.last_new(role.id).map(|at| now.since(at)),
            checks: self.log_state.check_record(role.id).score(),
            close_calls: self.questions.close_calls(role, &self.log_state),
            disputes: self.disputes.count(role.id),
            unsettled: self.disputes.unsettled(role.id),
            shadow: self.shadow.score(role.id).0,
            disagreements: self.shadow.score(role.id).1,
            stage: (role.learner == Learner::Q)
                .then(|| self.log_state.practice_log().stage(role).0),
        });
        summaries.collect()
    }

    fn rising(&self, role: &Role) -> Rising {
        Rising {
            errors: self.log_state.check_record(role.id).errors_are_rising(role),
            new_situations: self.questions.is_rising(role.id),
        }
    }

    /// Autonomy against lessons.
    pub fn curve(&self) -> &[Point] {
        &self.fleet.autonomy().curve
    }

    /// Up to `limit` robots, offline ones first.
    pub fn robots(&self, limit: usize) -> Vec<RobotView> {
        self.fleet.hosts().sample(limit)
    }

    /// The robots that a pause is not known to have reached.
    pub fn unreached(&self) -> Unreached {
        self.fleet.unreached(self.log_state.pauses(), self.missing.index(), &self.connections)
    }

    /// The agents' robots that are in `team`, even those not heard since the hub started.
    pub fn team_members(&self, team: &str) -> Vec<Name> {
        self.fleet.registry().in_team(team).cloned().collect()
    }

    /// A team's tracking, with what is lost of that which its members need.
    pub fn tracking(&self, team: &TrackingState) -> Tracking {
        let (task, registry) = (self.log().task(), self.fleet.registry());
        let members = registry
            .in_team(&team.team)
            .filter_map(|name| Some((&**name, task.role_named(&registry.robot(name)?.role).ok()?)));
        team.tracking(task, members)
    }

    /// Some of the agents that have connected, and have named no robot.
    pub fn unidentified_agents(&self) -> Vec<Name> {
        self.fleet.registry().unidentified().take(MOST_NAMED).cloned().collect()
    }

    /// The names of the robot tokens that have a share of the fleet.
    pub fn tokens(&self) -> BTreeSet<Name> {
        self.fleet.registry().tokens().chain(self.missing.tokens()).cloned().collect()
    }
}
