//! One robot's ramp, hand and bins.

use rand::Rng;
use serde::Serialize;
use smallvec::SmallVec;
use tutela_core::ActionId;

use super::task::WAIT;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Colour {
    Red,
    Yellow,
    Blue,
}

pub(super) const COLOURS: [Colour; 3] = [Colour::Red, Colour::Yellow, Colour::Blue];

/// What the yellow bin holds, where bins can fill.
pub(super) const BIN_CAPACITY: u8 = 4;
/// How long a full bin stands before it is emptied.
const EMPTYING_TICKS: u8 = 60;

pub(super) struct Station {
    /// The colour of the left bin. The right one is yellow.
    pub own: Colour,
    /// The next ball first.
    pub ramp: SmallVec<[Colour; 16]>,
    pub held: Option<Colour>,
    pub doing: ActionId,
    /// The ticks until the robot decides again.
    pub busy: u8,
    /// The balls that have gone into the left and the right bin.
    pub binned: [u32; 2],
    /// What is in the right bin now, where bins can fill.
    pub filled: u8,
    emptied_in: u8,
    in_burst: bool,
    /// The ticks until the burst or drought ends.
    spell: u8,
}

impl Station {
    /// A station that starts in a drought, so that its first balls play out by themselves.
    pub fn new(own: Colour, ramp: &[Colour]) -> Self {
        Self {
            own,
            ramp: ramp.into(),
            held: None,
            doing: WAIT,
            busy: 0,
            binned: [0; 2],
            filled: 0,
            emptied_in: 0,
            in_burst: false,
            spell: 20,
        }
    }

    pub fn balls(&self) -> usize {
        self.ramp.len() + usize::from(self.held.is_some())
    }

    pub fn is_full(&self) -> bool {
        self.filled >= BIN_CAPACITY
    }

    /// Counts a ball into the right bin, which can fill.
    pub fn fill(&mut self) {
        if !self.is_full() {
            (self.filled, self.emptied_in) = (self.filled + 1, EMPTYING_TICKS);
        }
    }

    pub fn empty_bin_in_time(&mut self) {
        if self.is_full() {
            self.emptied_in -= 1;
            self.filled *= u8::from(self.emptied_in > 0);
        }
    }

    /// The ball that the feed brings in this tick. They come in bursts and droughts, without which
    /// some states would never occur.
    pub fn feed(&mut self, rng: &mut impl Rng) -> Option<Colour> {
        if self.spell == 0 {
            self.in_burst = !self.in_burst;
            self.spell = rng.random_range(if self.in_burst { 2..=6 } else { 6..=28 });
        }
        self.spell -= 1;
        (self.in_burst && rng.random_ratio(3, 5)).then(|| COLOURS[rng.random_range(0..3)])
    }
}
