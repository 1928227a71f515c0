//! Refusing an agent of another version.

use actix_web::HttpRequest;
use actix_web::http::StatusCode;
use dashmap::DashMap;
use tutela_core::wire::{Mismatch, PROTOCOL};
use tutela_runtime::bus::PROTOCOL_HEADER;

use super::Problem;

/// Compares agents' versions with that of this process, and logs each agent that differs once,
/// however often it tries again.
pub struct VersionCheck {
    /// `hub` or `relay`.
    process: &'static str,
    /// The tokens that were refused, by name, each with its agent's protocol.
    refused: DashMap<String, u32>,
}

pub fn refusal(message: impl ToString) -> Problem {
    Problem::new(StatusCode::UPGRADE_REQUIRED, "protocol", message.to_string())
}

impl VersionCheck {
    pub fn new(process: &'static str) -> Self {
        Self { process, refused: DashMap::new() }
    }

    /// `token` names the request's token, if that is known to be valid.
    pub fn check(&self, request: &HttpRequest, token: Option<&str>) -> Result<(), Problem> {
        let header = request.headers().get(PROTOCOL_HEADER);
        let Some(theirs) = header.and_then(|value| value.to_str().ok()?.parse().ok()) else {
            return Err(refusal(format!(
                "only `tutela agent` of protocol {PROTOCOL} connects here"
            )));
        };
        if theirs == PROTOCOL {
            return Ok(());
        }
        let mismatch = Mismatch(("agent", theirs), (self.process, PROTOCOL));
        if let Some(token) = token
            && self.refused.insert(token.into(), theirs) != Some(theirs)
        {
            tracing::warn!(
                "the agent with the token `{token}` is refused, and hears no lesson or pause: \
                 {mismatch}"
            );
        }
        Err(refusal(mismatch))
    }
}
