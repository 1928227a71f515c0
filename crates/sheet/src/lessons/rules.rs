//! The rules of a JSON Lines file, which stand among its lessons in order of age.

use std::collections::VecDeque;
use std::io::{self, Write};

use tutela_core::rules::{Rule, RuleLog};
use tutela_core::task::RoleId;
use tutela_core::{Lesson, Revision};

use super::Format;
use super::write::{PictureSource, write_json};
use crate::Line;

/// A rule of a file.
#[derive(Debug, Clone)]
pub struct FileRule {
    /// The rule, which fits the task.
    pub rule: Rule,
    /// How many lessons come before it.
    pub after: usize,
    /// Where it was read.
    pub line: Line,
}

/// The rules that an export has yet to write, oldest first, each with its age.
pub struct RuleWriter(VecDeque<(Revision, Rule)>);

impl RuleWriter {
    /// The live rules of one role, or of all.
    pub fn new(log: &RuleLog, role: Option<RoleId>) -> Self {
        let roles = log.task().roles.iter().map(|role| role.id);
        let wanted = roles.filter(|&id| role.is_none_or(|role| role == id));
        let mut rules = Vec::from_iter(wanted.flat_map(|role| log.list(role).exported()));
        rules.sort_by_key(|(age, _)| *age);
        Self(rules.into())
    }

    /// What to tell the user, if a file of this format cannot hold the rules, or the pictures and
    /// context of `attached` lessons.
    pub fn notice(&self, format: Format, attached: usize) -> Option<String> {
        let count = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let rules = format!("CSV leaves rules out; to keep the {}", count(self.0.len(), "rule"));
        let pictures = format!("the pictures and context of {}", count(attached, "lesson"));
        let loss = match (self.0.len(), attached) {
            (0, 0) => return None,
            (_, 0) => rules,
            (0, _) => format!("CSV leaves out {pictures}; to keep them"),
            _ => format!("{rules}, and {pictures}"),
        };
        (format == Format::Csv).then(|| format!("{loss}, export JSON Lines"))
    }

    /// Writes the next lessons as JSON Lines, each after the rules that are older. With no lessons,
    /// it writes the rules that are left.
    pub fn write(
        &mut self,
        mut lessons: &[Lesson],
        pictures: PictureSource<'_>,
        mut writer: impl Write,
    ) -> io::Result<()> {
        let is_end = lessons.is_empty();
        while let Some((age, rule)) = self.0.front() {
            let older = lessons.partition_point(|lesson| lesson.revision < Some(*age));
            if older == lessons.len() && !is_end {
                break;
            }
            write_json(&lessons[..older], pictures, &mut writer)?;
            lessons = &lessons[older..];
            writeln!(writer, "{}", serde_json::to_string(rule)?)?;
            self.0.pop_front();
        }
        write_json(lessons, pictures, writer)
    }
}
