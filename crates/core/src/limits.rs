//! The sizes past which input is refused.

/// The largest task file, request body or agent line.
pub const MAX_INPUT_BYTES: usize = 1 << 20;
/// The most features of a role.
pub const MAX_FEATURES: usize = 1024;
/// The most values of a scan or a vector.
pub const MAX_ARRAY_LENGTH: usize = 4096;
/// The most values of all a role's scans and vectors together.
pub const MAX_ARRAY_VALUES: usize = 4 * MAX_ARRAY_LENGTH;
/// The most actions of a role, messages included.
pub const MAX_ACTIONS: usize = 1024;
/// The most roles of a task.
pub const MAX_ROLES: usize = 1024;
/// The most values of a choice.
pub const MAX_CHOICES: usize = 1024;
/// The most that the choices and units of a task's heard features add up to.
pub const MAX_HEARD_BYTES: usize = 16 << 20;
/// The longest name of anything.
pub const MAX_NAME_BYTES: usize = 256;
/// The most live lessons in one policy.
pub const MAX_LESSONS: usize = 1_000_000;
/// The most live rules of a role.
pub const MAX_RULES: usize = 4096;
/// The most conditions of a rule.
pub const MAX_CONDITIONS: usize = 64;
/// The longest text that a robot attaches to an observation.
pub const MAX_CONTEXT_BYTES: usize = 1024;
/// The largest picture.
pub const MAX_PICTURE_BYTES: usize = 1 << 20;
/// The most different outcomes that one agent or simulation counts.
pub const MAX_OUTCOMES: usize = 32;
/// The most robots that are paused by name.
pub const MAX_PAUSED_ROBOTS: usize = 1024;
/// The most robots that an agent with a robot token carries.
pub const MAX_ROBOTS_OF_TOKEN: usize = 4096;
/// The most that a hub fetches back from an agent at once, as JSON.
pub const MAX_RECOVERED_BYTES: usize = 1 << 30;
/// The most entries that a host waits for, each announced on another connection.
pub const MAX_AWAITED_ENTRIES: usize = 16;
