//! What a lesson file holds.

use std::collections::BTreeMap;

use tutela_core::{Lesson, Shown};

use super::rules::FileRule;
use crate::{Line, Note};

/// A file's lessons. Each fits the task, and is spelled as the task spells its names.
#[derive(Debug, Clone, Default)]
pub struct LessonFile {
    /// In the file's order.
    pub lessons: Vec<Lesson>,
    /// Where each lesson was read.
    pub lines: Vec<Line>,
    /// The context and picture of the lessons that have any, by position.
    pub shown: BTreeMap<usize, Shown>,
    /// Its rules, in the file's order.
    pub rules: Vec<FileRule>,
    /// What was left out or assumed, for the user to see.
    pub notes: Vec<Note>,
}

impl LessonFile {
    pub(super) fn push(&mut self, lesson: Lesson, line: Line) {
        self.lessons.push(lesson);
        self.lines.push(line);
    }

    /// Says how many lessons and rules are not of the `role` that was given for them.
    pub(super) fn note_other_roles(&mut self, role: Option<&str>) {
        let Some(role) = role else { return };
        let lessons = self.lessons.iter().map(|lesson| &lesson.role);
        let named = lessons.chain(self.rules.iter().map(|line| &line.rule.role)).flatten();
        let count = named.filter(|named| *named != role).count();
        self.notes.extend((count > 0).then(|| Note::OtherRole { role: role.into(), count }));
    }

    pub(super) fn append(&mut self, mut next: Self) {
        let earlier = self.lessons.len();
        self.shown.extend(next.shown.into_iter().map(|(at, shown)| (earlier + at, shown)));
        let later = |rule: FileRule| FileRule { after: earlier + rule.after, ..rule };
        self.rules.extend(next.rules.into_iter().map(later));
        self.lessons.append(&mut next.lessons);
        self.lines.append(&mut next.lines);
        next.notes.retain(|note| !self.notes.contains(note));
        self.notes.append(&mut next.notes);
    }
}
