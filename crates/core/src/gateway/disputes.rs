//! States whose lessons contradict each other, or whose answer keeps being replaced.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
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
    /// Its live lessons by action, the most taught first. Where some contradict each other, those
    /// that contradict none, such as a second choice, are left out.
    pub sides: Vec<Side>,
    /// How often its answer has been replaced, and how many lessons go against the largest side.
    pub changes: usize,
    /// Whether that is so often that a feature is probably missing.
    pub missing_feature: bool,
}

/// The lessons of a disputed state that teach one action.
#[derive(Clone, Debug)]
pub struct Side {
    /// That action.
    pub action: ActionId,
    /// The lessons.
    pub lessons: Vec<Arc<Taught>>,
    /// The other sides' lessons that contradict them. Undoing these settles the dispute.
    pub against: Vec<Uuid>,
}

type Place = (PolicyKey, State);

#[derive(Default)]
struct History {
    /// The lessons that replaced another answer here, even those that are undone.
    replacements: Vec<Uuid>,
    changes: usize,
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

/// The groups of lessons that make up each side.
fn sides<'a>(place: &Place, log_state: &'a LogState) -> BTreeMap<ActionId, Vec<&'a [Arc<Taught>]>> {
    let mut groups = Vec::from_iter(answers(place, log_state));
    if groups.iter().any(|same| is_contradicted(&same[0], log_state)) {
        groups.retain(|same| is_contradicted(&same[0], log_state));
    }
    let mut sides = BTreeMap::<_, Vec<_>>::new();
    groups.into_iter().for_each(|same| sides.entry(same[0].action).or_default().push(same));
    sides
}

impl History {
    fn review(&mut self, place: &Place, log_state: &LogState) {
        self.is_contradicted =
            answers(place, log_state).any(|same| is_contradicted(&same[0], log_state));
        self.changes = self.replacements.iter().filter(|&&id| stands(id, log_state)).count();
        if self.is_contradicted {
            let sides = sides(place, log_state);
            let sizes = sides.values().map(|groups| groups.iter().map(|same| same.len()).sum());
            self.changes += sizes.clone().sum::<usize>() - sizes.max().unwrap_or(0);
        }
        // A teacher who confirms the last answer has seen the warning, and stands by it.
        let mut lessons = answers(place, log_state).flatten().peekable();
        let is_suspicious = self.changes >= SUSPICIOUS_CHANGES
            && lessons.peek().is_some()
            && !lessons.any(|lesson| lesson.is_confirmed);
        self.is_listed = self.is_contradicted || is_suspicious;
    }
}

impl Disputes {
    pub fn add(&mut self, lesson: &Taught, log_state: &LogState) {
        let mut is_change = false;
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
            self.places.entry(place(lesson)).or_default().replacements.push(lesson.id);
        }
        self.note(lesson, log_state);
    }

    /// Notes a lesson whose undo is taken back. It may contradict one that was taught meanwhile.
    pub fn bring_back(&mut self, lesson: &Taught, log_state: &LogState) {
        self.is_outdated |= !lesson.replaces.is_empty();
        self.note(lesson, log_state);
    }

    /// Notes that the lesson with this id has gained or lost a confirmation.
    pub fn review_lesson(&mut self, id: Uuid, log_state: &LogState) {
        if let Some((lesson, Standing::Live)) = log_state.lesson(id) {
            self.note(lesson, log_state);
        }
    }

    fn note(&mut self, lesson: &Taught, log_state: &LogState) {
        let place = place(lesson);
        if is_contradicted(lesson, log_state) || self.places.contains_key(&place) {
            self.places.entry(place.clone()).or_default();
            self.outdated.insert(place);
        }
    }

    /// Notes an undo. Unless that brings back what the lesson replaced, only its own place changes.
    pub fn remove(&mut self, lesson: &Taught) {
        self.is_outdated |= !lesson.replaces.is_empty();
        self.outdated.extend(Some(place(lesson)).filter(|place| self.places.contains_key(place)));
    }

    pub fn settle(&mut self, log_state: &LogState) {
        for place in std::mem::take(&mut self.outdated) {
            if let Some(history) = self.places.get_mut(&place) {
                history.review(&place, log_state);
            }
        }
        if std::mem::take(&mut self.is_outdated) {
            self.places.iter_mut().for_each(|(place, history)| history.review(place, log_state));
        }
    }

    /// Finds the places again in a new task's positions. Retiring a feature can make new ones.
    pub fn retask(&mut self, log_state: &LogState) {
        let histories = std::mem::take(&mut self.places).into_values();
        let ids = histories.flat_map(|history| history.replacements);
        for (lesson, _) in
            ids.filter(|&id| stands(id, log_state)).filter_map(|id| log_state.lesson(id))
        {
            self.places.entry(place(lesson)).or_default().replacements.push(lesson.id);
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

    /// The `limit` most contested. Those that hold robots up come first.
    pub fn list(&self, limit: usize, log_state: &LogState) -> Vec<Dispute> {
        let mut listed: Vec<_> =
            self.places.iter().filter(|(_, history)| history.is_listed).collect();
        listed.sort_by_key(|(_, history)| Reverse((history.is_contradicted, history.changes)));
        let disputes = listed.into_iter().take(limit).map(|(place, &History { changes, .. })| {
            let sides = sides(place, log_state).into_iter();
            let mut sides = Vec::from_iter(sides.map(|(action, groups)| {
                let against = against(&groups, place, log_state);
                Side { action, lessons: groups.concat(), against }
            }));
            sides.sort_by_key(|side| Reverse(side.lessons.len()));
            let (policy, state) = place.clone();
            let missing_feature = changes >= SUSPICIOUS_CHANGES;
            Dispute { policy, state, sides, changes, missing_feature }
        });
        disputes.collect()
    }
}

/// The lessons that contradict a side, with those that undoing them would bring back to do so.
fn against(side: &[&[Arc<Taught>]], place: &Place, log_state: &LogState) -> Vec<Uuid> {
    let is_rival = |lesson: &Taught| {
        lesson.situation.state == place.1
            && side.iter().any(|same| same[0].answer().contradicts(&lesson.answer()))
    };
    let mut pending = VecDeque::from_iter(answers(place, log_state).flatten());
    let mut rivals = IndexSet::<Uuid, RandomState>::default();
    while let Some(lesson) = pending.pop_front() {
        if !stands(lesson.id, log_state) || is_rival(lesson) && rivals.insert(lesson.id) {
            pending.extend(lesson.replaces.iter().filter_map(|&id| Some(log_state.lesson(id)?.0)));
        }
    }
    rivals.into_iter().collect()
}

fn stands(id: Uuid, log_state: &LogState) -> bool {
    log_state.undone_at(id).is_none()
}
