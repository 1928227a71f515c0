//! Which drives may teach. A drive is one teacher's unbroken run of guides to one robot.

use std::collections::{BTreeSet, HashMap};

use tutela_core::{Moment, Name};
use uuid::Uuid;

use crate::write::Author;

/// A guide that comes this long after the last one begins another drive.
const GAP_MS: u64 = 2000;
/// For how long after its last guide a drive's examples are taken.
const GRACE_MS: u64 = 60_000;

/// A teacher's word that a robot may hand in examples of some actions.
#[derive(Clone)]
pub struct Permit {
    pub robot: Name,
    pub author: Author,
    pub actions: BTreeSet<String>,
    guided: Moment,
}

#[derive(Default)]
pub struct Permits {
    permits: HashMap<Uuid, Permit>,
    /// The drive that each robot is on.
    current: HashMap<Name, Uuid>,
}

impl Permits {
    /// Notes a guide of any kind, and gives the drive that it goes on with, if there is one.
    pub fn prolong(&mut self, robot: &str, teacher: &str, now: Moment) -> Option<Uuid> {
        let id = *self.current.get(robot)?;
        let permit = self.permits.get_mut(&id)?;
        if *permit.author.teacher != *teacher || now.since(permit.guided) > GAP_MS {
            self.end(robot);
            return None;
        }
        permit.guided = now;
        Some(id)
    }

    /// Lets `action` teach in the robot's drive, which is `new_id` if it is on none.
    pub fn grant(
        &mut self,
        robot: &Name,
        action: &str,
        author: &Author,
        new_id: Uuid,
        now: Moment,
    ) -> Uuid {
        self.permits.retain(|_, permit| now.since(permit.guided) <= GRACE_MS);
        self.current.retain(|_, id| self.permits.contains_key(id));
        let id = *self.current.entry(robot.clone()).or_insert(new_id);
        let permit = self.permits.entry(id).or_insert_with(|| Permit {
            robot: robot.clone(),
            author: author.clone(),
            actions: BTreeSet::new(),
            guided: now,
        });
        permit.actions.insert(action.into());
        id
    }

    /// Has the robot's next guide begin another drive.
    pub fn end(&mut self, robot: &str) {
        self.current.remove(robot);
    }

    pub fn get(&self, id: Uuid, now: Moment) -> Option<&Permit> {
        self.permits.get(&id).filter(|permit| now.since(permit.guided) <= GRACE_MS)
    }
}
