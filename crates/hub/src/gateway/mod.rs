//! The `TeacherGateway` actor, its messages, and the handle that sends them.

mod actor;
mod handle;
pub mod messages;

pub use actor::{ForMonitor, Request, TeacherGateway};
pub use handle::GatewayHandle;
