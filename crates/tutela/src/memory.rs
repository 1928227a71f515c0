//! Whether a fleet fits in this machine's memory.

use indicatif::DecimalBytes;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tutela_core::task::Task;

use crate::failure::require;

const BYTES_PER_ROBOT: u64 = 2000;
/// A robot's timeline, its question and its world hold about a dozen states between them.
const BYTES_PER_ARRAY_VALUE: u64 = 100;

/// Refuses a fleet that the system would kill before it was whole.
pub fn require_room(robots: usize) -> anyhow::Result<()> {
    require_bytes(robots, BYTES_PER_ROBOT)
}

/// The same once the task is known, whose scans and vectors take room too.
pub fn require_room_for(robots: usize, task: &Task) -> anyhow::Result<()> {
    let values = task.roles.iter().map(|role| role.array_values as u64).max().unwrap_or(0);
    if values == 0 {
        return Ok(());
    }
    require_bytes(robots, BYTES_PER_ROBOT + values * BYTES_PER_ARRAY_VALUE)
}

fn require_bytes(robots: usize, each: u64) -> anyhow::Result<()> {
    let needed = robots as u64 * each;
    let Some((free, bound)) = limits().into_iter().flatten().min() else { return Ok(()) };
    require!(
        needed <= free,
        "{robots} robots need about {} of memory, at {} KB each, and {} is {bound}; at most {} fit",
        DecimalBytes(needed),
        each / 1000,
        DecimalBytes(free),
        free / each
    );
    Ok(())
}

/// The bytes that are left under each limit that this system has.
fn limits() -> [Option<(u64, &'static str)>; 3] {
    let Ok(mut system) = System::new() else { return [None; 3] };
    system.refresh_memory();
    let process = sysinfo::get_current_pid().ok().and_then(|pid| {
        let memory = ProcessRefreshKind::nothing().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        Some((system.process(pid)?.virtual_memory(), system.process(pid)?.cgroup_limits()))
    });
    let (mapped, group) = process.unwrap_or_default();
    // Not the group's free memory, which counts cached files as used.
    let group = group.map(|group| group.total_memory.saturating_sub(group.rss));
    let space = rlimit::Resource::AS.get_soft().ok().map(|limit| limit.saturating_sub(mapped));
    [
        Some((system.available_memory(), "available")).filter(|(bytes, _)| *bytes > 0),
        group.map(|bytes| (bytes, "left under this control group's limit")),
        space.map(|bytes| (bytes, "left under the address-space limit (ulimit -v)")),
    ]
}
