//! Published experiments, repeated over many seeds on the actors that `sim` uses.

pub mod ball_sorting;
pub mod driving;
mod estimate;
pub mod fleet;
pub mod report;
pub mod soccer;
mod variant;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, ensure};
pub use estimate::Estimate;

use crate::Stop;
use crate::sim::Plan;

/// What every study is given.
pub struct Setup {
    /// Each variant of the experiment runs once with each.
    pub seeds: Range<u64>,
    /// Counts the runs.
    pub progress: indicatif::ProgressBar,
    /// Ends the study early, with an error.
    pub stop: Stop,
}

impl Setup {
    /// The plan for a run of one world.
    pub fn plan(&self, seed: u64) -> Plan {
        Plan { seed, stop: self.stop.clone(), ..Plan::default() }
    }

    /// For each variant, the result of `run` with each seed. Runs share the cores, and each has an
    /// actor system of its own.
    pub fn each<V: Sync, T: Send + Sync>(
        &self,
        variants: &[V],
        run: impl AsyncFn(&V, u64) -> anyhow::Result<T> + Sync,
    ) -> anyhow::Result<Vec<Vec<T>>> {
        let seeds: Vec<u64> = self.seeds.clone().collect();
        let results: Vec<_> = (0..variants.len() * seeds.len()).map(|_| OnceLock::new()).collect();
        self.progress.inc_length(results.len() as u64);
        let next = AtomicUsize::new(0);
        let work = || loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(result) = results.get(at) else { return Ok(()) };
            ensure!(!self.stop.is_cancelled(), "stopped before the end");
            let (variant, seed) = (&variants[at / seeds.len()], seeds[at % seeds.len()]);
            let outcome = actix::System::new().block_on(run(variant, seed));
            let outcome = outcome.inspect_err(|_| next.store(results.len(), Ordering::Relaxed));
            result.set(outcome.with_context(|| format!("seed {seed}"))?).ok();
            self.progress.inc(1);
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|it| it.join().ok().context("a run panicked")?)
        })?;
        let mut results = results.into_iter().filter_map(OnceLock::into_inner);
        Ok(variants.iter().map(|_| results.by_ref().take(seeds.len()).collect()).collect())
    }
}
