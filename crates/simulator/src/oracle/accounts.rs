//! What the oracle keeps for each agent and each robot.

use super::decision::Decision;
use super::delays::Delays;
use super::failures::Failures;
use super::known_log::KnownLog;
use super::pauses::KnownPauses;

#[derive(Default)]
pub struct AgentAccount {
    pub known_log: KnownLog,
    pub pauses: KnownPauses,
    pub delays: Delays,
    /// When it last got a message from the hub.
    pub heard_hub: u64,
}

/// What a robot has done since it last joined its agent.
#[derive(Default)]
pub struct RobotAccount {
    /// The latest decision on its latest line, unless that was refused.
    pub last: Option<Decision>,
    pub failures: Failures,
    /// When it last followed a guide.
    pub guided: Option<u64>,
}
