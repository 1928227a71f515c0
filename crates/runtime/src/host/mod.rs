//! The `Host` and `Robot` actors, and the handle through which an agent or a world drives them.

mod actor;
mod feed;
mod guard;
mod handle;
mod robot;
mod shared;

pub use actor::Host;
pub use guard::HostGuard;
pub use handle::HostHandle;
pub use shared::Decided;
