//! The `Robot` actor: a shell round a mind.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use actix::{Actor, Context, Handler, Message};
use tutela_core::{Mind, Observation};

use crate::floor::{Decided, Floor};

/// One robot, simulated or real.
pub(crate) struct Robot {
    pub mind: Mind,
    pub floor: Rc<Floor>,
}

impl Actor for Robot {
    type Context = Context<Self>;
}

/// Asks a robot what to do.
#[derive(Message)]
#[rtype(result = "()")]
pub(crate) struct Observe {
    pub observation: Observation,
    /// The most decisions to make, messages included.
    pub most: u32,
}

impl Handler<Observe> for Robot {
    type Result = ();

    fn handle(&mut self, Observe { observation, most }: Observe, _: &mut Context<Self>) {
        let (floor, robot) = (&self.floor, self.mind.robot());
        let post = |step| floor.post(Decided { robot, step: Some(step) });
        let decide =
            || self.mind.decide(&mut floor.crew_mut(), observation, floor.now(), most, post);
        // Left to actix, a panic would end this actor without a word, and its driver would wait
        // for ever.
        if catch_unwind(AssertUnwindSafe(decide)).is_err() {
            tracing::error!(robot = ?floor.crew().name(robot), "a robot panicked while deciding");
            floor.post(Decided { robot, step: None });
        }
        floor.finish_one();
    }
}

/// Has a robot hand in the trial under way.
#[derive(Message)]
#[rtype(result = "()")]
pub(crate) struct Interrupt;

impl Handler<Interrupt> for Robot {
    type Result = ();

    fn handle(&mut self, _: Interrupt, _: &mut Context<Self>) {
        self.mind.interrupt(&mut self.floor.crew_mut());
        self.floor.finish_one();
    }
}

#[cfg(test)]
mod tests {
    use tutela_core::crew::Bodies;
    use tutela_core::log::{Change, Entry, Ledger, Pauses};
    use tutela_core::task::RoleId;
    use tutela_core::{Mark, Revision, State};

    use crate::{Host, Pace};

    const TASK: &str = "name = 't'
        [roles.r]
        actions = ['wait']
        while_waiting = 'wait'
        observes = { red = 'bool' }
        messages = { tell = { red = false } }";

    #[actix::test]
    async fn a_panic_in_one_robot_is_reported_and_stops_no_other() {
        let (mark, at) = (Mark { revision: Revision(0), stamp: 0 }, jiff::Timestamp::UNIX_EPOCH);
        let first = Entry { mark, teacher: "t".into(), at, change: Change::Task(TASK.into()) };
        let stored = Some((Ledger::read([&first]).unwrap(), Pauses::default()));
        let news = tokio::sync::mpsc::channel(1).1;
        let floor = Host::launch(news, stored, Bodies::Simulated, Pace::Lockstep).await.unwrap();
        let (turn, mut decided) = (floor.turn().await, Vec::new());
        let [broken, sound] = ["a", "b"].map(|name| turn.join(name.into(), RoleId(0), None, 0));

        // No driver lets a state without values through, and deciding on one panics.
        turn.observe(broken, State::new().into(), 1);
        turn.observe(sound, State::from_slice(&[true.into()]).into(), 1);
        turn.collect(&mut decided).await;
        let outcomes = Vec::from_iter(decided.iter().map(|it| (it.robot, it.step.is_some())));
        assert_eq!(outcomes, [(broken, false), (sound, true)]);
    }
}
