//! Q(λ) as in Gu and Hu, "Teaching Robots to Coordinate their Behaviours".
//!
//! [`Stays`] folds a robot's steps and rewards into [`Transition`]s, and a [`Table`] learns from
//! them: all at once when a guided trial ends, or one by one in practice. One step of practice:
//!
//! ```
//! # use rand::SeedableRng;
//! # use tutela_learn::q::{Parameters, Stays, Table, Traces};
//! # let (mut table, mut stays, mut traces) = (Table::new(2), Stays::default(), Traces::default());
//! # let (state, reward, parameters, allowed) = ('a', 0.0, Parameters::default(), |_| true);
//! # let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
//! stays.reward(reward);
//! let action = stays.ongoing(&state).filter(|&action| allowed(action)).or_else(|| {
//!     if let Some(transition) = stays.end(Some(state)) {
//!         table.practise(&transition, &mut traces, &parameters);
//!     }
//!     table.epsilon_greedy(&state, allowed, parameters.explore, &mut rng)
//! });
//! if let Some(action) = action {
//!     stays.step(&state, action);
//! }
//! ```

mod choice;
mod pool;
mod stay;
mod table;
mod traces;
mod update;
mod vote;

pub use pool::Pool;
pub use stay::{MAX_STAY_STEPS, Stays, Transition};
pub use table::{Entry, Table};
pub use traces::Traces;
pub use update::Parameters;

/// Holds a sum of finite numbers at the largest one, so that no infinity or NaN enters a table.
fn saturate(sum: f64) -> f64 {
    sum.clamp(f64::MIN, f64::MAX)
}
