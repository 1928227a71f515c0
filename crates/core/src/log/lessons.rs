//! Every lesson ever taught, and which of them are live.

use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use uuid::Uuid;

use crate::task::RoleId;
use crate::{PolicyKey, Revision, Taught};

/// What has become of a lesson or a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It shapes its policy.
    Live,
    /// A lesson that is not undone replaces it, directly or through a chain.
    Replaced,
    /// It was taken back, at this revision.
    Undone(Revision),
}

impl Standing {
    /// The entry that undid it, if it is undone.
    pub fn undone_at(self) -> Option<Revision> {
        match self {
            Self::Undone(revision) => Some(revision),
            Self::Live | Self::Replaced => None,
        }
    }

    /// The API's word for it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Replaced => "replaced",
            Self::Undone(_) => "undone",
        }
    }
}

#[derive(Debug)]
struct Record {
    lesson: Arc<Taught>,
    /// Its role in today's task, if that still has it. An undone lesson's own may be an older id.
    role: Option<RoleId>,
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

    /// Follows a change of task. `namesakes` has the new id of each of the old task's roles.
    pub fn move_roles(&mut self, namesakes: &[Option<RoleId>]) {
        for record in self.0.values_mut() {
            record.role = record.role.and_then(|role| namesakes[role.index()]);
        }
    }

    /// A lesson that is not of `policy`, among `id` and those that an undone one passes a cover to.
    pub fn stranger_in_chain(&self, id: Uuid, policy: &PolicyKey) -> Option<Uuid> {
        let mut todo = vec![id];
        let mut seen = HashSet::default();
        while let Some(id) = todo.pop() {
            let Some(Record { lesson, role, undone, .. }) = self.0.get(&id) else { continue };
            if *role != Some(policy.role) || lesson.situation.policy.owner != policy.owner {
                return Some(id);
            }
            if undone.is_some() && seen.insert(id) {
                todo.extend(&lesson.replaces);
            }
        }
        None
    }

    pub fn add(&mut self, lesson: Arc<Taught>) -> Turnover {
        let gone = self.cover(&lesson.replaces, true);
        let role = Some(lesson.situation.policy.role);
        self.0.insert(lesson.id, Record { lesson: lesson.clone(), role, undone: None, covers: 0 });
        Turnover { gone, come: vec![lesson] }
    }

    /// Returns the lesson as it then is, if it is live and this changes it.
    pub fn set_confirmed(&mut self, id: Uuid, is_confirmed: bool) -> Option<Arc<Taught>> {
        let record = self.0.get_mut(&id)?;
        if record.lesson.is_confirmed == is_confirmed {
            return None;
        }
        Arc::make_mut(&mut record.lesson).is_confirmed = is_confirmed;
        (record.standing() == Standing::Live).then(|| record.lesson.clone())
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

    /// Brings back an undone lesson, which is given in today's positions.
    pub fn redo(&mut self, lesson: Arc<Taught>) -> Turnover {
        let record = &mut self.0[&lesson.id];
        record.role = Some(lesson.situation.policy.role);
        record.lesson = lesson.clone();
        record.undone = None;
        if record.covers > 0 {
            return Turnover::default();
        }
        Turnover { gone: self.cover(&lesson.replaces, true), come: vec![lesson] }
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
