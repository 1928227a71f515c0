//! What teachers and the owner ask of the hub.

use std::rc::Rc;

use tutela_core::practice::{Stage, TrialRef};
use tutela_core::recovery::Fetched;
use tutela_core::wire::ExampleBatch;
use tutela_core::{Lesson, Name};
use uuid::Uuid;

use crate::oracle::RuleRecord;
use crate::task::Kind;

#[derive(Clone, Debug)]
pub enum Request {
    Teach(Uuid, Box<Lesson>),
    /// Lessons that are all in order, each with a new id.
    Import(Vec<Lesson>),
    Rule(Box<RuleRecord>),
    /// Puts a rule before another, or else last.
    MoveRule(Uuid, Option<Uuid>),
    Undo(Vec<Uuid>),
    Pause(Option<Name>),
    Resume(Option<Name>),
    SavePauses,
    NextEdition,
    Stage(Stage),
    /// Undoes a practice trial, or else brings it back.
    UndoTrial(TrialRef, bool),
    /// Takes a robot's share out of the fleet's table, or else puts it back.
    Share(Name, bool),
    /// Whether one role may guess, or else all.
    CloseCalls(Option<Kind>, bool),
    Retire(Name),
    Guide(Guide),
    /// Steps of guided robots, which become lessons.
    Examples(ExampleBatch),
    /// The owner's choice about entries that the hub lacks.
    Settle(Rc<Fetched>),
}

/// A teacher's order to one robot, outside any trial.
#[derive(Clone, Debug)]
pub struct Guide {
    pub robot: Name,
    pub action: usize,
    pub is_renewal: bool,
    /// The drive that it teaches in, if it does.
    pub showing: Option<Uuid>,
}
