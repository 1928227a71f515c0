//! The pauses that an agent has been told of, and the resumes that lifted them.

use super::history::{History, Intent, Log, Node};
use super::scopes::{SCOPES, Scopes, bits, scopes_of};
use super::sent::Sent;

#[derive(Default)]
pub struct KnownPauses {
    /// For each scope, the last message that said that it was paused.
    paused: [Option<Sent>; SCOPES],
    /// For each scope, the number of the entry that last lifted its pause.
    resumed: [Option<usize>; SCOPES],
    newest_step: u64,
}

impl KnownPauses {
    /// Notes a batch, unless a newer one has overtaken it.
    pub fn note(&mut self, sent: Sent) {
        if sent.step >= self.newest_step {
            self.newest_step = sent.step;
            bits(sent.paused).for_each(|bit| self.paused[bit] = Some(sent));
        }
    }

    /// Forgets the pauses that a resume has lifted for an agent with this log.
    pub fn lift(&mut self, log: Log, history: &History) {
        for bit in 0..SCOPES {
            let Some(told) = self.paused[bit] else { continue };
            let resume = find_resume(log, 1 << bit, told);
            self.resumed[bit] = resume.or(self.resumed[bit]);
            if resume.is_some() || is_resumed_elsewhere(log, 1 << bit, told, history) {
                self.paused[bit] = None;
            }
        }
    }

    pub fn holds(&self, robot: &str) -> bool {
        bits(scopes_of(robot)).any(|bit| self.paused[bit].is_some())
    }

    /// The number of the entry that last let a robot go on.
    pub fn last_resume(&self, robot: &str) -> Option<usize> {
        bits(scopes_of(robot)).filter_map(|bit| self.resumed[bit]).max()
    }
}

fn sets(node: &Node, scope: Scopes, is_paused: bool) -> bool {
    matches!(node.intent, Intent::Pause(of, paused) if of == scope && paused == is_paused)
}

/// The first resume that was stored after a message was sent, or that follows the log which its
/// hub had.
fn find_resume(log: Log, scope: Scopes, told: Sent) -> Option<usize> {
    let goes_on = log.has_entry(told.head);
    let is_later =
        |node: &&Node| if goes_on { node.number > told.head } else { node.step >= told.step };
    let resumes = log.entries().take_while(is_later).filter(|node| sets(node, scope, false));
    resumes.last().map(|node| node.number)
}

/// Whether a hub that lacks part of the agent's log has a later resume. That lifts no pause which
/// the missing part holds.
fn is_resumed_elsewhere(log: Log, scope: Scopes, told: Sent, history: &History) -> bool {
    let is_paused = log.paused & scope != 0;
    let own_pause = is_paused.then(|| log.entries().find(|node| sets(node, scope, true))).flatten();
    let later = history.all()[told.head + 1..].iter();
    later.filter(|node| sets(node, scope, false)).any(|resume| {
        let hubs_log = history.log(resume.number);
        (resume.step >= told.step || hubs_log.has_entry(told.head))
            && !hubs_log.has_entry(log.number)
            && own_pause.is_none_or(|pause| hubs_log.has_settled(pause.number))
    })
}
