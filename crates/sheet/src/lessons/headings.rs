//! What a lesson file's columns are called.

use std::collections::HashSet;

use tutela_core::task::Task;

use super::escape::escape;
use crate::names::fold;
use crate::{Names, Problem};

/// Stands before a feature's name where that could be taken for another column's.
const PREFIX: &str = "state.";

/// The parts of a lesson besides its state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Action,
    Also,
    Role,
    Robot,
    Allowed,
    Id,
}

impl Part {
    pub const ALL: [Self; 6] =
        [Self::Action, Self::Also, Self::Role, Self::Robot, Self::Allowed, Self::Id];

    pub fn name(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Also => "also",
            Self::Role => "role",
            Self::Robot => "robot",
            Self::Allowed => "allowed",
            Self::Id => "id",
        }
    }
}

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Field<'a> {
    Part(Part),
    /// A feature of any role, even a retired one.
    Feature(&'a str),
}

/// A feature's heading, which no part and no other feature has.
pub(super) fn heading(feature: &str) -> String {
    let folded = fold(feature);
    let is_taken = folded.starts_with(PREFIX) || Part::ALL.iter().any(|part| part.name() == folded);
    if is_taken { format!("{PREFIX}{feature}") } else { feature.to_owned() }
}

/// Every heading that a task's lesson files may have.
pub(super) struct Headings<'a> {
    pub fields: Vec<Field<'a>>,
    /// One for each field.
    pub names: Names,
    /// The features' own names. Their fields follow the parts'.
    features: Names,
}

impl<'a> Headings<'a> {
    pub fn new(task: &'a Task) -> Self {
        let live = task.roles.iter().flat_map(|role| &role.features).map(|feature| &feature.name);
        let retired = task.roles.iter().flat_map(|role| &role.retired);
        let mut seen = HashSet::new();
        let features: Vec<_> = live.chain(retired).filter(|name| seen.insert(*name)).collect();
        let parts = Part::ALL.into_iter();
        let names = parts.clone().map(|part| part.name().to_owned());
        Self {
            fields: parts
                .map(Field::Part)
                .chain(features.iter().map(|f| Field::Feature(f)))
                .collect(),
            names: Names::new(names.chain(features.iter().map(|name| heading(name)))),
            features: Names::new(features),
        }
    }

    /// The headings as they stand in a file, by which its header is found.
    pub fn as_written(&self) -> Names {
        Names::new(self.names.as_slice().iter().map(|name| escape(name)))
    }

    /// The field that a heading means. Any feature may be written with the prefix.
    pub fn find(&self, typed: &str) -> Result<Option<Field<'a>>, Problem> {
        if let Some(index) = self.names.find(typed)? {
            return Ok(Some(self.fields[index]));
        }
        let bare = typed.trim().strip_prefix(PREFIX).unwrap_or(typed);
        Ok(self.feature(typed)?.or(self.feature(bare)?))
    }

    /// The feature of this name.
    pub fn feature(&self, name: &str) -> Result<Option<Field<'a>>, Problem> {
        Ok(self.features.find(name)?.map(|index| self.fields[Part::ALL.len() + index]))
    }
}
