//! States whose lessons contradict each other, or whose answer keeps being replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use uuid::Uuid;

use crate::log::{LogState, Standing};
use crate::task::RoleId;
use crate::{ActionId, PolicyKey, State, Taught};

/// One changed answer is a correction. This many suggest that the teacher sees something that the
/// robot does not.
const SUSPICIOUS_CHANGES: usize = 2;

/// A state that needs a teacher's second look.
#[derive(Clone, Debug)]
pub struct Dispute {
    /// Whose lessons they are.
    pub policy: PolicyKey,
    /// Where.
    pub state: State,
    /// Its live lessons by action, the most taught first.
    pub sides: Vec<(ActionId, Vec<Arc<Taught>>)>,
    /// How often its answer has been contradicted or replaced.
    pub changes: usize,
    /// Whether that is so often that a feature is probably missing.
    pub missing_feature: bool,
}

type Place = (PolicyKey, State);

#[derive(Default)]
struct History {
    /// The lessons that contradicted or replaced another here.
    changes: Vec<Uuid>,
    is_contradicted: bool,
    is_listed: bool,
}

/// Only states that have been contested are kept, so that listing reads no other lesson.
#[derive(Default)]
pub(super) struct Disputes {
    places: BTreeMap<Place, History>,
    /// Whether every place needs a review, or else which do.
    is_outdated: bool,
    outdated: BTreeSet<Place>,
}

fn place(lesson: &Taught) -> Place {
    (lesson.situation.policy.clone(), lesson.situation.state.clone())
}

fn is_contradicted(lesson: &Taught, log_state: &LogState) -> bool {
    let policy = log_state.policy(&lesson.situation.policy);
    policy.contradicting(&lesson.situation.state, &lesson.answer()).next().is_some()
}

fn answers<'a>(place: &Place, log_state: &'a LogState) -> impl Iterator<Item = &'a [Arc<Taught>]> {
    log_state.policy(&place.0).answers(&place.1)
}

impl History {
    fn review(&mut self, place: &Place, log_state: &LogState) {
        let is_suspicious = self.changes.len() >= SUSPICIOUS_CHANGES;
        self.is_contradicted =
            answers(place, log_state).any(|same| is_contradicted(&same[0], log_state));
        self.is_listed =
            self.is_contradicted || is_suspicious && answers(place, log_state).next().is_some();
    }
}

impl Disputes {
    pub fn add(&mut self, lesson: &Taught, log_state: &LogState) {
        let mut is_change = is_contradicted(lesson, log_state);
        // Taking one side of a contradiction settles it, and is no new answer.
        let is_new = || {
            let agrees =
                |other: &Arc<Taught>| other.accepts(lesson.action) && other.id != lesson.id;
            !answers(&place(lesson), log_state).any(|same| same.iter().any(agrees))
        };
        let is_new = !lesson.replaces.is_empty() && is_new();
        for (old, standing) in lesson.replaces.iter().filter_map(|&id| log_state.lesson(id)) {
            if !matches!(standing, Standing::Undone(_)) {
                // An undo may bring it back beside a lesson that it contradicts.
                self.places.entry(place(old)).or_default();
                is_change |= is_new
                    && !old.answer().overlaps(&lesson.answer())
                    && place(old) == place(lesson);
                self.is_outdated = true;
            }
        }
        if is_change {
            let place = place(lesson);
            let history = self.places.entry(place.clone()).or_default();
            history.changes.push(lesson.id);
            history.review(&place, log_state);
        }
    }

    /// Notes an undo. Unless that brings back what the lesson replaced, only its own place changes.
    pub fn remove(&mut self, lesson: &Taught) {
        self.is_outdated |= !lesson.replaces.is_empty();
        self.outdated.extend(Some(place(lesson)).filter(|place| self.places.contains_key(place)));
    }

    pub fn settle(&mut self, log_state: &LogState) {
        let review = |place: &Place, history: &mut History| {
            history.changes.retain(|&id| standing_lesson(id, log_state).is_some());
            history.review(place, log_state);
        };
        for place in std::mem::take(&mut self.outdated) {
            if let Some(history) = self.places.get_mut(&place) {
                review(&place, history);
            }
        }
        if std::mem::take(&mut self.is_outdated) {
            self.places.iter_mut().for_each(|(place, history)| review(place, history));
        }
    }

    /// Finds the places again in a new task's positions. Retiring a feature can make new ones.
    pub fn retask(&mut self, log_state: &LogState) {
        let changes =
            std::mem::take(&mut self.places).into_values().flat_map(|history| history.changes);
        for lesson in changes.filter_map(|id| standing_lesson(id, log_state)) {
            self.places.entry(place(lesson)).or_default().changes.push(lesson.id);
        }
        for (lesson, standing) in log_state.lessons_after(crate::Revision(0)) {
            let is_live = standing == Standing::Live;
            if standing == Standing::Replaced || is_live && is_contradicted(lesson, log_state) {
                self.places.entry(place(lesson)).or_default();
            }
        }
        self.is_outdated = true;
    }

    fn of(&self, role: RoleId) -> impl Iterator<Item = &History> {
        let from = (PolicyKey { role, owner: None }, State::new());
        let of_role = self.places.range(from..);
        of_role.take_while(move |((policy, _), _)| policy.role == role).map(|(_, history)| history)
    }

    pub fn count(&self, role: RoleId) -> usize {
        self.of(role).filter(|history| history.is_listed).count()
    }

    pub fn unsettled(&self, role: RoleId) -> usize {
        self.of(role).filter(|history| history.is_contradicted).count()
    }

    /// The `limit` most contested.
    pub fn list(&self, limit: usize, log_state: &LogState) -> Vec<Dispute> {
        let mut listed: Vec<_> =
            self.places.iter().filter(|(_, history)| history.is_listed).collect();
        listed.sort_by_key(|(_, history)| std::cmp::Reverse(history.changes.len()));
        let disputes = listed.into_iter().take(limit).map(|(place, history)| {
            let mut sides = BTreeMap::<ActionId, Vec<_>>::new();
            for same in answers(place, log_state) {
                sides.entry(same[0].action).or_default().extend_from_slice(same);
            }
            let mut sides = Vec::from_iter(sides);
            sides.sort_by_key(|(_, lessons)| std::cmp::Reverse(lessons.len()));
            let (policy, state) = place.clone();
            let changes = history.changes.len();
            let missing_feature = changes >= SUSPICIOUS_CHANGES;
            Dispute { policy, state, sides, changes, missing_feature }
        });
        disputes.collect()
    }
}

/// The lesson, unless it is undone.
fn standing_lesson(id: Uuid, log_state: &LogState) -> Option<&Arc<Taught>> {
    let (lesson, standing) = log_state.lesson(id)?;
    (!matches!(standing, Standing::Undone(_))).then_some(lesson)
}
