//! The scripted teacher of ball sorting.

use tutela_core::{ActionId, Situation};

use super::task::{Communication, MESSAGE, PASS, SORT_LEFT, SORT_RIGHT, WAIT};

pub(super) fn answer(communication: Communication, question: &Situation) -> ActionId {
    let is = |feature: usize| question.state[feature].is_true();
    let (red, yellow, blue, empty) = (is(0), is(1), is(2), is(3));
    // The rest of the state is what else it observes, then what it has sent, then what it hears.
    let (has_news, teammate_empty, full, teammate_full) = match communication {
        Communication::Shared => (false, is(4), false, false),
        Communication::Active => (empty != is(4), is(5), false, false),
        Communication::Combined => (is(4) != is(5), is(6), is(4), is(7)),
    };
    let own_colour = if question.policy.role.index() == 0 { red } else { blue };
    match () {
        () if has_news => MESSAGE,
        () if empty => WAIT,
        () if own_colour => SORT_LEFT,
        () if !yellow => PASS,
        () if !teammate_full && (full || teammate_empty) => PASS,
        () if full => WAIT,
        () => SORT_RIGHT,
    }
}
