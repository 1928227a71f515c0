//! Limits on what a hub stores.

/// The most that a hub stores of pictures and context. Each start reads all of it, and an export of
/// it must stay within the size of a lesson file.
pub const MAX_STORED_MIB: i64 = 512;
