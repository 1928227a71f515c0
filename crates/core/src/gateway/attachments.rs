//! Which context and picture each lesson keeps. They are not in the log, so no host gets them.

use std::hash::BuildHasher;

use foldhash::HashMap;
use uuid::Uuid;

use crate::log::{LogState, Standing};
use crate::task::Kind;
use crate::{Lesson, Situation, Taught};

/// A hash of a picture's file. Lessons with the same picture share one copy.
pub type PictureId = [u8; 32];

/// What a lesson keeps of its question.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachment {
    /// Words from the robot's program.
    pub context: Option<String>,
    /// What the robot saw.
    pub picture: Option<PictureId>,
}

impl Attachment {
    /// Whether there is nothing to keep.
    pub fn is_empty(&self) -> bool {
        self.context.is_none() && self.picture.is_none()
    }

    /// This, with `other` filling in what it lacks.
    pub fn or(self, other: &Self) -> Self {
        let context = self.context.or_else(|| other.context.clone());
        Self { context, picture: self.picture.or(other.picture) }
    }
}

/// The attachments of all lessons, live or not.
#[derive(Clone, Default)]
pub struct Attachments {
    of_lessons: HashMap<Uuid, Attachment>,
    /// The newest lesson with an attachment, by a hash of its policy and state.
    newest: HashMap<u64, Uuid>,
}

impl Attachments {
    /// The attachment of a lesson.
    pub fn get(&self, lesson: Uuid) -> Option<&Attachment> {
        self.of_lessons.get(&lesson)
    }

    /// Sets a listed lesson's `context` and `picture`.
    pub fn describe(&self, lesson: &mut Lesson) {
        if let Some(attachment) = lesson.id.and_then(|id| self.get(id)) {
            lesson.context.clone_from(&attachment.context);
            lesson.picture = attachment.picture.is_some();
        }
    }

    /// What a new lesson takes over: from the lessons that it replaces, the newest first, and then
    /// from the last one of the very same state, which may have been undone.
    pub fn inherited(&self, lesson: &Lesson, log: &LogState) -> Attachment {
        if self.of_lessons.is_empty() {
            return Attachment::default();
        }
        let mut replaced = lesson.replaces.clone();
        replaced.sort_by_key(|&id| log.lesson(id).map(|(old, _)| std::cmp::Reverse(old.revision)));
        let meaning = lesson.meaning(log.task()).ok();
        if let Some((situation, _)) = &meaning {
            // A vector may be made anew from its lesson's picture, so that must be of the vector.
            let features = &log.task().role(situation.policy.role).features;
            if features.iter().any(|feature| matches!(feature.kind, Kind::Vector { .. })) {
                let is_here = |old: &Taught| old.situation.state == situation.state;
                replaced.retain(|&id| log.lesson(id).is_some_and(|(old, _)| is_here(old)));
            }
        }
        let same_state = meaning.and_then(|(situation, _)| self.newest.get(&key(&situation)));
        let sources = replaced.iter().chain(same_state).filter_map(|&id| self.get(id));
        sources.fold(Attachment::default(), Attachment::or)
    }

    /// The lessons whose attachments may go to make room: those that are undone or not in the log.
    pub fn unused(&self, log: &LogState) -> Vec<Uuid> {
        let is_unused =
            |id: &Uuid| matches!(log.lesson(*id), None | Some((_, Standing::Undone(_))));
        self.of_lessons.keys().copied().filter(is_unused).collect()
    }

    pub(super) fn update(
        &mut self,
        removed: &[Uuid],
        added: Vec<(Uuid, Attachment)>,
        log: &LogState,
    ) {
        for id in removed {
            self.of_lessons.remove(id);
        }
        for (id, attachment) in added {
            self.of_lessons.insert(id, attachment);
            self.learn(id, log);
        }
    }

    /// Notes the state of a lesson that is in the log.
    pub(super) fn learn(&mut self, id: Uuid, log: &LogState) {
        let Some((lesson, _)) = self.get(id).and_then(|_| log.lesson(id)) else { return };
        let newest = self.newest.entry(key(&lesson.situation)).or_insert(id);
        if log.lesson(*newest).is_none_or(|(other, _)| other.revision < lesson.revision) {
            *newest = id;
        }
    }

    /// Notes every state anew, since a change of task may move its values.
    pub(super) fn retask(&mut self, log: &LogState) {
        self.newest.clear();
        for id in Vec::from_iter(self.of_lessons.keys().copied()) {
            self.learn(id, log);
        }
    }
}

impl FromIterator<(Uuid, Attachment)> for Attachments {
    fn from_iter<I: IntoIterator<Item = (Uuid, Attachment)>>(stored: I) -> Self {
        Self { of_lessons: stored.into_iter().collect(), newest: HashMap::default() }
    }
}

fn key(situation: &Situation) -> u64 {
    foldhash::quality::FixedState::default().hash_one((&situation.policy, &situation.state))
}
