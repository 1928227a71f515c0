//! Every log that there has been, as its teachers meant it. Restored backups make them a tree.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::ops::Deref;
use std::rc::Rc;

use tutela_core::EntryId;
use tutela_core::log::{Choice, LogState};
use tutela_core::practice::Stage;
use uuid::Uuid;

use super::lesson::LessonRecord;
use super::rule::{RuleOrder, RuleRecord};
use super::scopes::Scopes;
use crate::task::{Edition, Kind, Kinds};
use crate::{Checked, require};

/// What a teacher meant by an entry.
#[derive(Clone, Debug)]
pub enum Intent {
    Task(Edition),
    Teach(LessonRecord),
    Confirm {
        id: Uuid,
        lesson: Uuid,
    },
    Rule(RuleRecord),
    /// Puts a rule before another, or else last.
    MoveRule(Uuid, Option<Uuid>),
    Undo(Vec<Uuid>),
    Pause(Scopes, bool),
    Stage(Stage),
    /// Whether a trial is undone from here on.
    UndoTrial(Uuid, bool),
    /// Whether the player's share is out of the fleet's table from here on.
    Share(bool),
    /// Whether these roles may guess.
    CloseCalls(Kinds, bool),
    /// The owner's choice about the entries with these numbers.
    Settle(Choice, Vec<usize>),
}

impl Intent {
    pub fn counted_as(&self) -> &'static str {
        match self {
            Self::Task(_) => "task changes stored",
            Self::Teach(lesson) if lesson.actions.count_ones() > 1 => "sets of actions stored",
            Self::Teach(lesson) if lesson.replaces.is_empty() => "lessons stored",
            Self::Teach(_) => "replacements stored",
            Self::Confirm { .. } => "confirmations stored",
            Self::Rule(rule) if rule.replaces.is_none() => "rules stored",
            Self::Rule(_) => "rules replaced",
            Self::MoveRule(..) => "rules moved",
            Self::Undo(_) => "undos stored",
            Self::Pause(..) => "pauses and resumes stored",
            Self::Stage(_) => "stages stored",
            Self::UndoTrial(_, true) => "trials undone",
            Self::UndoTrial(_, false) => "trials brought back",
            Self::Share(_) => "shares taken out or put back",
            Self::CloseCalls(..) => "switches of close calls stored",
            Self::Settle(Choice::TakeBack, _) => "losses taken back",
            Self::Settle(Choice::Discard, _) => "losses discarded",
        }
    }
}

/// One entry, and what holds in the log that ends with it.
pub struct Node {
    /// Grows with each entry that any hub stores.
    pub number: usize,
    parent: Option<usize>,
    /// The step of the run in which it was stored.
    pub step: u64,
    pub intent: Intent,
    pub edition: Edition,
    /// The number of the entry that set the task.
    pub task: usize,
    pub stage: Stage,
    pub paused: Scopes,
    /// The roles whose close calls go ahead.
    pub guessing: Kinds,
    pub rules: Rc<RuleOrder>,
    /// The numbers of the live lessons, oldest first.
    live: OnceCell<Vec<usize>>,
}

impl Node {
    pub fn guesses(&self, kind: Kind) -> bool {
        self.guessing & Kind::bits(Some(kind)) != 0
    }

    pub fn lesson(&self) -> Option<&LessonRecord> {
        if let Intent::Teach(lesson) = &self.intent { Some(lesson) } else { None }
    }

    /// The id by which it can be undone, if it can.
    pub fn id(&self) -> Option<Uuid> {
        match &self.intent {
            Intent::Teach(lesson) => Some(lesson.id),
            Intent::Rule(rule) => Some(rule.id),
            Intent::Confirm { id, .. } => Some(*id),
            _ => None,
        }
    }

    pub fn undone(&self) -> &[Uuid] {
        if let Intent::Undo(ids) = &self.intent { ids } else { &[] }
    }
}

#[derive(Default)]
pub struct History {
    nodes: Vec<Node>,
    by_mark: BTreeMap<(u64, i64), usize>,
}

impl History {
    pub fn add(&mut self, parent: Option<EntryId>, mark: EntryId, step: u64, intent: Intent) {
        let number = self.nodes.len();
        let parent = parent.map(|mark| self.at(mark));
        let (edition, task) = match (&intent, parent) {
            (Intent::Task(edition), _) => (*edition, number),
            (_, Some(parent)) => (parent.edition, parent.task),
            (_, None) => unreachable!("a log starts with a task"),
        };
        let mut stage = parent.map(|parent| parent.stage).unwrap_or_default();
        let mut paused = parent.map_or(0, |parent| parent.paused);
        let mut guessing = parent.map_or(0, |parent| parent.guessing);
        let mut rules = parent.map(|parent| parent.rules.clone()).unwrap_or_default();
        match intent {
            Intent::Rule(ref rule) => Rc::make_mut(&mut rules).add(rule, number),
            Intent::MoveRule(id, before) => Rc::make_mut(&mut rules).shift(id, before),
            Intent::Undo(ref ids) => Rc::make_mut(&mut rules).undo(ids),
            Intent::CloseCalls(kinds, true) => guessing |= kinds,
            Intent::CloseCalls(kinds, false) => guessing &= !kinds,
            Intent::Stage(new) => stage = new,
            Intent::Pause(scope, true) => paused |= scope,
            Intent::Pause(scope, false) => paused &= !scope,
            _ => {}
        }
        let parent = parent.map(|parent| parent.number);
        let live = OnceCell::new();
        self.nodes.push(Node {
            number,
            parent,
            step,
            intent,
            edition,
            task,
            stage,
            paused,
            guessing,
            rules,
            live,
        });
        self.by_mark.insert((mark.revision.0, mark.stamp), number);
    }

    /// The log that ends with this entry.
    pub fn at(&self, mark: EntryId) -> Log<'_> {
        self.log(self.by_mark[&(mark.revision.0, mark.stamp)])
    }

    pub fn log(&self, number: usize) -> Log<'_> {
        Log { history: self, head: &self.nodes[number] }
    }

    /// The entries of every log, oldest first.
    pub fn all(&self) -> &[Node] {
        &self.nodes
    }

    /// The number of the newest edition that any log has had.
    pub fn last_edition(&self) -> u8 {
        self.nodes.iter().map(|node| node.edition.number).max().unwrap_or(0)
    }

    pub fn check_log_state(&self, log_state: &LogState) -> Checked {
        let head = log_state.head();
        let found = Vec::from_iter(log_state.live().map(|lesson| lesson.id));
        let live = Vec::from_iter(self.at(head).live().map(|lesson| lesson.id));
        require!(Lessons, found == live, "at {head:?} a log has {found:?} live, not {live:?}");
        for role in &log_state.task().roles {
            let found = log_state.rules().list(role.id).rules().iter().map(|rule| rule.id);
            let live = self.at(head).head.rules.live().map(|placed| &placed.rule);
            let live =
                live.filter(|rule| rule.content.kind.name() == role.name).map(|rule| rule.id);
            require!(Lessons, found.eq(live), "at {head:?} the rules of {} are wrong", role.name);
        }
        let confirmed = self.at(head).confirmed();
        for lesson in log_state.live() {
            let is_right = lesson.is_confirmed == confirmed.contains(&lesson.id);
            require!(Lessons, is_right, "at {head:?} {} is wrongly confirmed or not", lesson.id);
        }
        Ok(())
    }

    /// A lesson that was live `before` a write goes only if that write undid it, or replaced
    /// something in its own policy.
    pub fn check_vanished(&self, before: EntryId, log_state: &LogState) -> Checked {
        let before = self.at(before);
        let after = self.at(log_state.head());
        let still_live = BTreeSet::from_iter(log_state.live().map(|lesson| lesson.id));
        for gone in before.live().filter(|lesson| !still_live.contains(&lesson.id)) {
            let mut written = after.entries().take_while(|node| node.number != before.number);
            let is_meant = written.any(|node| match &node.intent {
                Intent::Undo(ids) => ids.contains(&gone.id),
                Intent::Teach(new) => !new.replaces.is_empty() && new.policy() == gone.policy(),
                _ => false,
            });
            require!(Unrelated, is_meant, "{} vanished after {:?}", gone.id, after.intent);
        }
        Ok(())
    }
}

/// One log: an entry, and all those before it.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    history: &'a History,
    pub head: &'a Node,
}

impl Deref for Log<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.head
    }
}

impl<'a> Log<'a> {
    /// Newest first.
    pub fn entries(self) -> impl Iterator<Item = &'a Node> {
        successors(Some(self.head), |node| node.parent.map(|parent| &self.history.nodes[parent]))
    }

    /// Whether practice may have overruled a rule of the player's: one that was taught in `imitate`
    /// or before any practice, and has been practised since.
    pub fn has_practised_start(self) -> bool {
        let practice = self.entries().filter(|node| node.stage == Stage::Practise);
        let numbers = Vec::from_iter(practice.map(|node| node.number));
        let (Some(&last), Some(&first)) = (numbers.first(), numbers.last()) else { return false };
        let rules = self.head.rules.live();
        let mut choosing = rules.filter(|placed| {
            placed.rule.content.kind == Kind::Player && !placed.rule.content.is_never
        });
        choosing.any(|placed| {
            let is_in_imitate = self.history.nodes[placed.age].stage == Stage::Imitate;
            placed.age < first || is_in_imitate && placed.age < last
        })
    }

    pub fn has_entry(self, number: usize) -> bool {
        self.entries().find(|node| node.number <= number).is_some_and(|node| node.number == number)
    }

    /// Whether it has an entry, or holds the owner's choice about it.
    pub fn has_settled(self, number: usize) -> bool {
        self.entries().any(|node| match &node.intent {
            Intent::Settle(_, lost) if lost.contains(&number) => true,
            _ => node.number == number,
        })
    }

    /// The ids of all that can be undone, newest first.
    pub fn ids(self) -> impl Iterator<Item = Uuid> {
        self.entries().filter_map(Node::id)
    }

    pub fn has_id(self, id: Uuid) -> bool {
        self.ids().any(|known| known == id)
    }

    /// The lessons that have a confirmation which is not undone.
    fn confirmed(self) -> BTreeSet<Uuid> {
        let standing = self.entries().filter_map(|node| match node.intent {
            Intent::Confirm { id, lesson } => self.not_undone(&[id]).first().and(Some(lesson)),
            _ => None,
        });
        standing.collect()
    }

    /// Those of `ids` that no entry has undone. Undoing a lesson again does nothing.
    pub fn not_undone(self, ids: &[Uuid]) -> Vec<Uuid> {
        let undone = BTreeSet::from_iter(self.entries().flat_map(Node::undone));
        ids.iter().filter(|id| !undone.contains(id)).copied().collect()
    }

    pub fn is_share_out(self) -> bool {
        let share =
            |node: &Node| if let Intent::Share(is_out) = node.intent { Some(is_out) } else { None };
        self.entries().find_map(share).unwrap_or(false)
    }

    pub fn undone_trials(self) -> BTreeSet<Uuid> {
        let mut latest = BTreeMap::new();
        for node in self.entries() {
            if let Intent::UndoTrial(id, is_undone) = node.intent {
                latest.entry(id).or_insert(is_undone);
            }
        }
        latest.into_iter().filter_map(|(id, is_undone)| is_undone.then_some(id)).collect()
    }

    /// The entries of the live lessons, oldest first.
    pub fn live_entries(self) -> impl Iterator<Item = &'a Node> {
        let find = || find_live(self.entries()).iter().map(|node| node.number).collect();
        let live = self.head.live.get_or_init(find);
        live.iter().map(|&number| &self.history.nodes[number])
    }

    pub fn live(self) -> impl Iterator<Item = &'a LessonRecord> {
        self.live_entries().filter_map(Node::lesson)
    }

    /// The live lessons that a robot goes by, oldest first, each with the number of its entry.
    pub fn lessons_of(
        self,
        kind: Kind,
        robot: &'a str,
    ) -> impl Iterator<Item = (usize, &'a LessonRecord)> {
        let policy = (kind, self.edition.has_own_policy(kind).then_some(robot));
        let lessons = self.live_entries().filter_map(|node| Some((node.number, node.lesson()?)));
        lessons.filter(move |(_, lesson)| lesson.policy() == policy)
    }

    /// Whether a rule is new, is sure to fit the task, and names no rule that is not live.
    pub fn must_accept(self, rule: &RuleRecord) -> bool {
        let mut named = rule.before.into_iter().chain(rule.replaces);
        let actions = self.edition.actions(rule.content.kind);
        !self.has_id(rule.id)
            && named.all(|id| self.rules.find_live(id).is_some())
            && rule.met.is_none_or(|met| met.number == self.edition.number)
            && rule.content.when.iter().all(|clause| self.edition.has(clause.feature))
            && rule.content.actions.iter().all(|action| actions >> action & 1 == 1)
    }

    /// The ids of the live lessons and rules.
    pub fn live_ids(self) -> impl Iterator<Item = Uuid> {
        let rules = self.head.rules.live().map(|placed| placed.rule.id);
        self.live().map(|lesson| lesson.id).chain(rules)
    }

    /// The live lessons that `lesson` contradicts and does not replace.
    pub fn conflicts(self, lesson: &LessonRecord) -> Vec<Uuid> {
        let others = self.live().filter(|other| lesson.contradicts(other, self.edition));
        others.map(|other| other.id).filter(|id| !lesson.replaces.contains(id)).collect()
    }
}

/// A lesson is live unless it is undone, or replaced, directly or through a chain, by one that is
/// not undone. The result is oldest first.
pub fn find_live<'a>(newest_first: impl Iterator<Item = &'a Node>) -> Vec<&'a Node> {
    let mut undone = BTreeSet::<Uuid>::new();
    let mut replaced = BTreeSet::<Uuid>::new();
    let mut live = Vec::new();
    for node in newest_first {
        undone.extend(node.undone());
        let Some(lesson) = node.lesson() else { continue };
        let is_replaced = replaced.contains(&lesson.id);
        let is_live = !is_replaced && !undone.contains(&lesson.id);
        if is_live || is_replaced {
            replaced.extend(&lesson.replaces);
        }
        if is_live {
            live.push(node);
        }
    }
    live.reverse();
    live
}
