//! What a lesson file holds.

use std::collections::BTreeMap;

use tutela_core::{Lesson, Shown};

use super::rules::FileRule;
use crate::Note;

/// A file's lessons. Each fits the task, and is spelled as the task spells its names.
#[derive(Debug, Clone, Default)]
pub struct LessonFile {
    /// In the file's order.
    pub lessons: Vec<Lesson>,
    /// For each lesson, its line of the file, from 1.
    pub lines: Vec<usize>,
    /// The context and picture of the lessons that have any, by position.
    pub shown: BTreeMap<usize, Shown>,
    /// Its rules, in the file's order.
    pub rules: Vec<FileRule>,
    /// What was left out or assumed, for the user to see.
    pub notes: Vec<Note>,
}

impl LessonFile {
    pub(super) fn push(&mut self, lesson: Lesson, line: usize) {
        self.lessons.push(lesson);
        self.lines.push(line);
    }
}
