//! Teaching one lesson.

use tutela_core::Lesson;
use tutela_core::log::{Change, Plan};
use uuid::Uuid;

use crate::Error;
use crate::gateway::TeacherGateway;
use crate::write::{Planned, QuickWrite};

/// Teaches a lesson under this id. Doing so twice changes nothing.
pub struct Teach(pub Uuid, pub Lesson);

pub struct Accepted {
    pub is_new: bool,
    /// What the robot had chosen, if the lesson answers a blind check.
    pub chose: Option<String>,
}

impl QuickWrite for Teach {
    type Reply = Accepted;

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, Accepted), Error> {
        let Self(id, lesson) = self;
        Ok(match actor.gateway.plan_teach(id, lesson)? {
            (Plan::Done(revision), _) => {
                let chose = actor.gateway.lesson(id).and_then(|(known, _)| known.chose);
                (Planned::Done(revision), Accepted { is_new: false, chose })
            }
            (Plan::Write(change), answers) => {
                let chose = if let Change::Teach(new) = &change { new.chose.clone() } else { None };
                (Planned::Changes(vec![change], answers), Accepted { is_new: true, chose })
            }
        })
    }
}
