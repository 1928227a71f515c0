//! Every log that there has been. Restored backups make them a tree.

use std::collections::BTreeMap;
use std::iter::successors;

use tutela_core::Mark;
use tutela_core::log::Ledger;
use uuid::Uuid;

use super::{Note, Scopes};
use crate::edition::Edition;
use crate::hub::Folder;
use crate::network::Postmark;
use crate::{Checked, require};

#[derive(Debug)]
pub enum Deed {
    Task(Edition),
    Teach(Note),
    Undo(Vec<Uuid>),
    Pause(Scopes, bool),
}

impl Deed {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Task(_) => "task changes stored",
            Self::Teach(note) if note.replaces.is_empty() => "lessons stored",
            Self::Teach(_) => "replacements stored",
            Self::Undo(_) => "undos stored",
            Self::Pause(..) => "pauses and resumes stored",
        }
    }
}

struct Page {
    number: usize,
    parent: Option<usize>,
    step: u64,
    deed: Deed,
    edition: Edition,
    /// The pages of the live lessons, oldest first.
    live: Vec<usize>,
}

impl Page {
    fn note(&self) -> Option<&Note> {
        if let Deed::Teach(note) = &self.deed { Some(note) } else { None }
    }
}

#[derive(Default)]
pub struct Book {
    pages: Vec<Page>,
    by_stamp: BTreeMap<i64, usize>,
}

impl Book {
    pub fn write(&mut self, parent: Option<Mark>, mark: Mark, step: u64, deed: Deed) {
        let edition = match (&deed, parent) {
            (Deed::Task(edition), _) => *edition,
            (_, parent) => self.edition(parent.expect("a log starts with a task")),
        };
        let (number, parent) = (self.pages.len(), parent.map(|mark| self.page(mark).number));
        self.by_stamp.insert(mark.stamp, number);
        self.pages.push(Page { number, parent, step, deed, edition, live: Vec::new() });
        self.pages[number].live = self.find_live(mark);
    }

    /// A lesson is live unless it is undone, or replaced, directly or through a chain, by one that
    /// is not undone.
    fn find_live(&self, head: Mark) -> Vec<usize> {
        let (mut undone, mut replaced, mut live) = (Vec::new(), Vec::new(), Vec::new());
        for page in self.back_from(head) {
            match &page.deed {
                Deed::Undo(ids) => undone.extend_from_slice(ids),
                Deed::Teach(note) if replaced.contains(&note.id) => replaced.extend(&note.replaces),
                Deed::Teach(note) if !undone.contains(&note.id) => {
                    replaced.extend_from_slice(&note.replaces);
                    live.push(page.number);
                }
                _ => {}
            }
        }
        live.reverse();
        live
    }

    fn page(&self, mark: Mark) -> &Page {
        &self.pages[self.by_stamp[&mark.stamp]]
    }

    fn back_from(&self, head: Mark) -> impl Iterator<Item = &Page> {
        successors(Some(self.page(head)), |page| page.parent.map(|parent| &self.pages[parent]))
    }

    pub fn edition(&self, head: Mark) -> Edition {
        self.page(head).edition
    }

    pub fn live(&self, head: Mark) -> impl Iterator<Item = &Note> {
        self.page(head).live.iter().filter_map(|&page| self.pages[page].note())
    }

    /// The ids of all lessons, live or not, newest first.
    pub fn ids(&self, head: Mark) -> Vec<Uuid> {
        self.back_from(head).filter_map(|page| Some(page.note()?.id)).collect()
    }

    pub fn has(&self, head: Mark, id: Uuid) -> bool {
        self.ids(head).contains(&id)
    }

    /// The live lessons that `note` contradicts and does not replace.
    pub fn conflicts(&self, head: Mark, note: &Note) -> Vec<Uuid> {
        let others = self.live(head).filter(|other| note.contradicts(other, self.edition(head)));
        others.map(|other| other.id).filter(|id| !note.replaces.contains(id)).collect()
    }

    pub fn paused(&self, head: Mark) -> Scopes {
        let (mut paused, mut settled) = (0, 0);
        for page in self.back_from(head) {
            if let Deed::Pause(scope, is_paused) = page.deed {
                paused |= if is_paused { scope & !settled } else { 0 };
                settled |= scope;
            }
        }
        paused
    }

    /// Whether the log has a resume that was stored after a message was sent, or that follows
    /// the log which its hub had.
    pub fn has_resumed(&self, head: Mark, scope: Scopes, since: &Postmark) -> bool {
        let then = self.page(since.head).number;
        let goes_on = self.back_from(head).any(|page| page.number == then);
        let is_later =
            |page: &&Page| if goes_on { page.number > then } else { page.step >= since.step };
        let mut later = self.back_from(head).take_while(is_later);
        later.any(|page| matches!(page.deed, Deed::Pause(resumed, false) if resumed == scope))
    }

    pub fn check_ledger(&self, ledger: &Ledger) -> Checked {
        let (head, found) = (ledger.head(), Vec::from_iter(ledger.live().map(|it| it.id)));
        let live = Vec::from_iter(self.live(head).map(|note| note.id));
        require!(Lessons, found == live, "at {head:?} a ledger has {found:?} live, not {live:?}");
        Ok(())
    }

    pub fn check_hub(&self, ledger: &Ledger, folder: &Folder) -> Checked {
        require!(Lessons, ledger.head() == folder.head(), "the hub is not at its log's end");
        for &(id, revision) in &folder.acknowledged {
            let found = ledger.lesson(id).map(|(lesson, _)| lesson.revision);
            require!(Lessons, found == Some(revision), "{id} is at {found:?}, not {revision}");
        }
        self.check_ledger(ledger)
    }
}
