//! The agent's reply to a line.

use serde::Serialize;
use tutela_core::host::HostState;
use tutela_core::policy::{Guess, Reason, Verdict};
use tutela_core::practice::Tracking;
use tutela_core::task::{Misfit, Role};
use tutela_core::wire::Status;
use tutela_core::{Moment, Outcome, Revision};

use crate::Decided;

/// What is wrong with a line.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Unreadable,
    TooLarge,
    Misfit,
    Forbidden,
    NameTaken,
    Internal,
}

impl Code {
    pub fn because(self, message: String) -> Refusal {
        Refusal { code: self, message }
    }
}

/// Why a line was not carried out.
#[derive(Clone, Debug, Serialize)]
pub struct Refusal {
    code: Code,
    message: String,
}

impl From<Misfit> for Refusal {
    fn from(misfit: Misfit) -> Self {
        Code::Misfit.because(misfit.0)
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Reply<'a> {
    Decided {
        robot: &'a str,
        r#do: &'a str,
        status: Status,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<Reason>,
        guess: Option<&'a str>,
        confidence: f32,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        guessed: bool,
        revision: Revision,
        connected: bool,
        sent: Vec<&'a str>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        trial_ended: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        tracking: Option<Tracking>,
    },
    Noted {
        robot: &'a str,
        paused: bool,
        connected: bool,
    },
    Refused {
        error: Refusal,
    },
}

impl<'a> Reply<'a> {
    /// The reply for a robot's messages and then its own action.
    pub fn decided(
        host_state: &HostState,
        role: &'a Role,
        robot: &'a str,
        decided: &[Decided],
        now: Moment,
    ) -> Result<Self, Refusal> {
        let Some((Decided { robot: id, step: Some(step) }, messages)) = decided.split_last() else {
            return Err(Code::Internal.because("the decision failed; see the agent's log".into()));
        };
        let name = |action| role.action(action).name.as_str();
        let policy = &step.situation.policy;
        let tried = host_state.best_tried(*id).map(|action| Guess { action, confidence: 1.0 });
        let ruled = host_state.log().ruled(&step.situation).and_then(Verdict::guess);
        let guess = tried
            .or(ruled)
            .or_else(|| host_state.log().policy(policy).guess(role, &step.situation));
        Ok(Self::Decided {
            robot,
            r#do: name(step.action),
            status: step.outcome.status(),
            reason: step.outcome.reason(),
            guess: guess.map(|guess| name(guess.action)),
            confidence: guess.map_or(0.0, |guess| guess.confidence),
            guessed: matches!(step.outcome, Outcome::Guessed { .. }),
            revision: host_state.log().fitted_to(policy),
            connected: host_state.is_connected(),
            sent: messages
                .iter()
                .flat_map(|sent| &sent.step)
                .map(|step| name(step.action))
                .collect(),
            trial_ended: matches!(step.outcome, Outcome::Ends { is_unannounced: true, .. }),
            tracking: host_state.tracking(*id, now),
        })
    }

    pub fn noted(host_state: &HostState, robot: &'a str) -> Self {
        Self::Noted {
            robot,
            paused: host_state.pauses().holds(robot),
            connected: host_state.is_connected(),
        }
    }

    pub fn refused(error: Refusal) -> Self {
        Self::Refused { error }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(out, self)
            .expect("a reply is plain JSON, and memory takes any write");
    }
}
