//! What the owner has chosen about entries that a hub had lost.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::history::{Intent, Log, Node, find_live};
use crate::{Checked, require};

/// What the owner has chosen to do without.
#[derive(Default)]
pub struct Discarded {
    /// Whether the owner has discarded anything, if only an undo that nobody could send.
    pub is_chosen: bool,
    entries: BTreeSet<usize>,
    ids: BTreeSet<Uuid>,
    /// The ids whose undos are discarded.
    undos: BTreeSet<Uuid>,
}

impl Discarded {
    pub fn add(&mut self, entry: &Node) {
        self.entries.insert(entry.number);
        self.ids.extend(entry.id());
        self.undos.extend(entry.undone());
    }

    /// Notes an entry that is taken back. A lesson that it undoes need not come back with it.
    pub fn take_back(&mut self, entry: &Node) {
        self.ids.extend(entry.undone());
    }

    pub fn has(&self, entry: usize) -> bool {
        self.entries.contains(&entry)
    }

    /// An agent that goes from one log to another keeps every other lesson and undo.
    pub fn check_move(&self, before: Log, after: Log) -> Checked {
        let undone = BTreeSet::from_iter(before.entries().flat_map(Node::undone));
        let known = BTreeSet::from_iter(after.ids());
        for node in before.entries() {
            let Some(id) = node.id().filter(|id| !known.contains(id)) else { continue };
            let is_idle =
                matches!(node.intent, Intent::Confirm { lesson, .. } if !known.contains(&lesson));
            let is_owed = !undone.contains(&id) && !self.ids.contains(&id) && !is_idle;
            require!(Memory, !is_owed, "an agent forgot {:?}", node.intent);
        }
        let rules = after.rules.kept().map(|rule| rule.id);
        for id in after.live().map(|lesson| lesson.id).chain(rules) {
            let is_undone = undone.contains(&id) && !self.undos.contains(&id);
            require!(Memory, !is_undone, "an agent forgot that {id} was undone");
        }
        Ok(())
    }
}

/// After `lost` entries are taken back, the same lessons are live as if they had followed the log
/// that the hub had `before`.
pub fn check_taken_back(before: Log, lost: &[&Node], after: Log) -> Checked {
    let known = BTreeSet::from_iter(before.ids());
    let is_new = |node: &&Node| node.id().is_none_or(|id| !known.contains(&id));
    let merged = lost.iter().rev().copied().filter(is_new).chain(before.entries());
    let meant = find_live(merged).into_iter().filter_map(Node::lesson).map(|lesson| lesson.id);
    let meant = BTreeSet::from_iter(meant);
    let live = BTreeSet::from_iter(after.live().map(|lesson| lesson.id));
    let wrong = Vec::from_iter(meant.symmetric_difference(&live));
    require!(Memory, wrong.is_empty(), "taking entries back was wrong about {wrong:?}");
    let guessing = lost.iter().fold(before.guessing, |guessing, node| match node.intent {
        Intent::CloseCalls(kinds, false) => guessing & !kinds,
        _ => guessing,
    });
    require!(Memory, after.guessing == guessing, "taking entries back was wrong about guesses");
    Ok(())
}
