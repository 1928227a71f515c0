//! The hub's owner, who is asked about entries that agents hold and the hub lacks.

use std::rc::Rc;

use tutela_core::Moment;
use tutela_core::gateway::Gateway;
use tutela_core::log::Choice;

use crate::environment::Environment;
use crate::request::Request;

#[derive(Default)]
pub struct Owner {
    /// The number of the transfer that carries out the last choice.
    transfer: Option<u64>,
}

impl Owner {
    /// Looks at the hub, and returns a request once the entries of a choice have come.
    pub fn look(
        &mut self,
        gateway: &mut Gateway,
        now: Moment,
        env: &mut Environment,
    ) -> Option<Request> {
        if let Some(transfer) = self.transfer {
            let fetched = gateway.take_fetched(transfer)?;
            self.transfer = None;
            return fetched.ok().map(|fetched| Request::Settle(Rc::new(fetched)));
        }
        if !env.rng.percent(if env.is_settling { 25 } else { 5 }) {
            return None;
        }
        let gaps = Some(gateway.gaps()).filter(|gaps| !gaps.is_empty())?;
        let gap = env.rng.pick(&gaps);
        let choice = if env.rng.percent(75) { Choice::TakeBack } else { Choice::Discard };
        env.trace(format_args!("owner: {choice:?}, {gap:?}"));
        self.transfer = gateway.fetch_missing(&gap.id, choice, now).ok();
        None
    }
}
