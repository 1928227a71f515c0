//! Teaching or confirming one lesson.

use tutela_core::Lesson;
use tutela_core::log::{Change, Confirmation, Plan};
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
    /// The lesson that it confirms, if it is no lesson itself.
    pub confirms: Option<Uuid>,
}

impl QuickWrite for Teach {
    type Reply = Accepted;

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, Accepted), Error> {
        let Self(id, lesson) = self;
        Ok(match actor.gateway.plan_teach(id, lesson)? {
            (Plan::Done(revision), _) => {
                let chose = actor.gateway.lesson(id).and_then(|(known, _)| known.chose);
                let confirms = actor.gateway.log().confirmation(id).map(|known| known.lesson);
                (Planned::Done(revision), Accepted { is_new: false, chose, confirms })
            }
            (Plan::Write(change), answers) => {
                let (chose, confirms) = match &change {
                    Change::Teach(new) => (new.chose.clone(), None),
                    Change::Confirm(confirmation) => (None, Some(confirmation.lesson)),
                    _ => unreachable!("the plan of an answer is a lesson or a confirmation"),
                };
                (
                    Planned::Changes(vec![change], answers),
                    Accepted { is_new: true, chose, confirms },
                )
            }
        })
    }
}

impl QuickWrite for Confirmation {
    type Reply = Accepted;

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, Accepted), Error> {
        let accepted = |is_new| Accepted { is_new, chose: None, confirms: Some(self.lesson) };
        Ok(match actor.gateway.log().plan_confirm(self)? {
            Plan::Done(revision) => (Planned::Done(revision), accepted(false)),
            Plan::Write(change) => (Planned::changes([change]), accepted(true)),
        })
    }
}
