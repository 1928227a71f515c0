//! What Tutela promises of tasks, lessons and a robot's decisions.

#![allow(clippy::unwrap_used)]

mod advice;
mod arrays;
mod asking;
mod catching_up;
mod caution;
mod changes;
mod close_calls;
mod confirming;
mod decider;
mod deciding;
mod either;
mod failing;
mod following;
mod limits;
mod members;
mod redoing;
mod refitting;
mod replacing;
mod rig;
mod ros_topics;
mod rules;
mod showing;
mod task_files;
mod teams;
mod trials;
mod undoing;
mod usage;
