//! Every lesson ever taught, and which of them are live.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use uuid::Uuid;

use crate::{Revision, Taught};

/// What has become of a lesson.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It shapes its policy.
    Live,
    /// A lesson that is not undone replaces it, directly or through a chain.
    Replaced,
    /// It was taken back, at this revision, for good.
    Undone(Revision),
}

#[derive(Debug)]
struct Record {
    lesson: Arc<Taught>,
    undone: Option<Revision>,
    /// How many lessons replace this one and are themselves either not undone or covered.
    covers: u32,
}

impl Record {
    fn standing(&self) -> Standing {
        match self.undone {
            Some(revision) => Standing::Undone(revision),
            None if self.covers > 0 => Standing::Replaced,
            None => Standing::Live,
        }
    }
}

/// The lessons that stopped and started being live.
#[derive(Default)]
pub(super) struct Turnover {
    pub gone: Vec<Arc<Taught>>,
    pub come: Vec<Arc<Taught>>,
}

/// All lessons, oldest first.
#[derive(Debug, Default)]
pub(super) struct Lessons(IndexMap<Uuid, Record, RandomState>);

impl Lessons {
    pub fn get(&self, id: Uuid) -> Option<(&Arc<Taught>, Standing)> {
        self.0.get(&id).map(|record| (&record.lesson, record.standing()))
    }

    pub fn after(
        &self,
        revision: Revision,
    ) -> impl DoubleEndedIterator<Item = (&Arc<Taught>, Standing)> {
        let first = self.0.partition_point(|_, record| record.lesson.revision <= revision);
        self.0[first..].values().map(|record| (&record.lesson, record.standing()))
    }

    /// The lessons that are live or may be again. An undone one keeps the positions of its day.
    pub fn kept_mut(&mut self) -> impl Iterator<Item = &mut Arc<Taught>> {
        let kept = self.0.values_mut().filter(|record| record.undone.is_none());
        kept.map(|record| &mut record.lesson)
    }

    pub fn add(&mut self, lesson: Arc<Taught>) -> Turnover {
        let gone = self.cover(&lesson.replaces, true);
        self.0.insert(lesson.id, Record { lesson: lesson.clone(), undone: None, covers: 0 });
        Turnover { gone, come: vec![lesson] }
    }

    pub fn undo(&mut self, id: Uuid, revision: Revision) -> Turnover {
        let Some(record) = self.0.get_mut(&id) else { return Turnover::default() };
        let was_live = record.standing() == Standing::Live;
        record.undone.get_or_insert(revision);
        if !was_live {
            return Turnover::default();
        }
        let lesson = record.lesson.clone();
        Turnover { come: self.cover(&lesson.replaces, false), gone: vec![lesson] }
    }

    /// Adds or lifts a cover on each of `ids`, and returns the lessons whose standing changed.
    fn cover(&mut self, ids: &[Uuid], covered: bool) -> Vec<Arc<Taught>> {
        let (mut todo, mut changed) = (ids.to_vec(), Vec::new());
        while let Some(id) = todo.pop() {
            let Some(record) = self.0.get_mut(&id) else { continue };
            record.covers = if covered { record.covers + 1 } else { record.covers - 1 };
            if record.covers != u32::from(covered) {
                continue;
            }
            match record.undone {
                // An undone lesson passes its cover on down the chain.
                Some(_) => todo.extend(&record.lesson.replaces),
                None => changed.push(record.lesson.clone()),
            }
        }
        changed
    }
}
