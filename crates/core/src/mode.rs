//! Whether robots, and time, are real or simulated.

/// What a host's robots are, and whose time hosts and hub keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Programs behind an agent. They may go quiet, and have teammates on other hosts.
    Real,
    /// Parts of a world, on the machine's clock. They stay alive, and each team is on one host.
    Simulated,
    /// Parts of a world, on its own clock. Hosts report only when the world says so, and the hub
    /// knows the time only from those reports, so that a run can be repeated exactly.
    Lockstep,
}

impl Mode {
    /// Whether the robots are parts of a world.
    pub fn is_simulated(self) -> bool {
        self != Self::Real
    }

    /// Whether time is the world's too.
    pub fn is_lockstep(self) -> bool {
        self == Self::Lockstep
    }
}
