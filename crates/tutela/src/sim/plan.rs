//! The size and length of a run.

use std::ops::Range;

use crate::Stop;

/// A thread is not worth having for fewer robots than this.
const ROBOTS_PER_THREAD: usize = 2048;

/// The size and length of a run.
#[derive(Clone)]
pub struct Plan {
    /// How many worlds.
    pub worlds: usize,
    /// Drives the worlds and the checks.
    pub seed: u64,
    /// The decisions after which a robot has finished.
    pub steps: Option<u32>,
    /// How many hosts. By default one for each core, in a fleet large enough.
    pub threads: Option<usize>,
    /// How many times faster than its own clock a world runs, unless a script teaches.
    pub speed: f64,
    /// Goes before each robot's and team's name, to tell them from others at the same hub.
    pub prefix: Option<String>,
    /// Counts the decisions.
    pub progress: indicatif::ProgressBar,
    /// Ends the run early.
    pub stop: Stop,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            worlds: 1,
            seed: 1,
            steps: None,
            threads: None,
            speed: 1.0,
            prefix: None,
            progress: indicatif::ProgressBar::hidden(),
            stop: Stop::new(),
        }
    }
}

impl Plan {
    /// The worlds of each host.
    pub(super) fn shares(&self, robots_per_world: usize) -> Vec<Range<usize>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let worth = cores.min(self.worlds * robots_per_world / ROBOTS_PER_THREAD);
        let hosts = self.threads.unwrap_or(worth).min(self.worlds).max(1);
        let start = |host| self.worlds * host / hosts;
        (0..hosts).map(|host| start(host)..start(host + 1)).collect()
    }
}
