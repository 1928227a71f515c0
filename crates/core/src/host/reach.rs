//! How far a host's messages get.

/// Whom a host's connection reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// There is no connection.
    Nobody,
    /// A relay carries team updates, but has no hub.
    Teammates,
    /// A hub that lacks some of the host's log. It sees the robots, but gets no questions or
    /// trials, since nothing that it teaches would reach them.
    HubBehind,
    /// The hub whose log the host follows.
    Hub,
}
