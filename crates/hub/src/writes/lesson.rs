//! Teaching or confirming one lesson.

use tutela_core::Lesson;
use tutela_core::log::{Change, Confirmation, Plan};
use uuid::Uuid;

use crate::Error;
use crate::gateway::TeacherGateway;
use crate::pictures::NewAttachment;
use crate::write::{Planned, QuickWrite, Turn, Write};

/// Teaches a lesson under this id. Doing so twice changes nothing.
pub struct Teach(pub Uuid, pub Lesson);

pub struct Accepted {
    pub is_new: bool,
    /// What the robot had chosen, if the lesson answers a blind check.
    pub chose: Option<String>,
    /// The lesson that it confirms, if it is no lesson itself.
    pub confirms: Option<Uuid>,
}

impl Write for Teach {
    type Reply = Accepted;

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, Accepted), Error> {
        let (planned, (accepted, attachment)) = Write::plan(PlanAnswer(self), turn).await?;
        if let Some(attachment) = attachment {
            turn.pictures.offer(attachment, &turn.gateway).await?;
        }
        Ok((planned, accepted))
    }
}

/// The gateway's part of [`Teach`].
struct PlanAnswer(Teach);

impl QuickWrite for PlanAnswer {
    type Reply = (Accepted, Option<NewAttachment>);

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, Self::Reply), Error> {
        let Teach(id, lesson) = self.0;
        Ok(match actor.gateway.plan_teach(id, lesson)? {
            (Plan::Done(revision), _) => {
                let chose = actor.gateway.lesson(id).and_then(|(known, _)| known.chose);
                let confirms = actor.gateway.log().confirmation(id).map(|known| known.lesson);
                (Planned::Done(revision), (Accepted { is_new: false, chose, confirms }, None))
            }
            (Plan::Write(change), answers) => {
                let (chose, confirms, attachment) = match &change {
                    Change::Teach(new) => {
                        let gateway = &actor.gateway;
                        let inherited = gateway.attachments().inherited(new, gateway.log());
                        let attachment = NewAttachment::new(id, gateway.shown_for(new), inherited);
                        (new.chose.clone(), None, attachment)
                    }
                    Change::Confirm(confirmation) => (None, Some(confirmation.lesson), None),
                    _ => unreachable!("the plan of an answer is a lesson or a confirmation"),
                };
                let accepted = Accepted { is_new: true, chose, confirms };
                (Planned::Changes(vec![change], answers), (accepted, attachment))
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
