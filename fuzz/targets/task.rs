//! A task file is refused with one of its lines, or else robots can run it.

#![no_main]

use tutela_core::task::{Remap, Task};
use tutela_fuzz::Rig;

libfuzzer_sys::fuzz_target!(|source: &str| {
    match source.parse::<Task>() {
        Err(error) => assert!(error.line <= source.split('\n').count()),
        Ok(task) => {
            for role in &task.roles {
                Remap::new(&task, role, &task).expect("a task means what it means");
            }
            let mut rig = Rig::new(source);
            (0..3).for_each(|_| drop(rig.beat()));
        }
    }
});
