//! The scripted teacher's lessons.

use tutela_core::gateway::Question;
use tutela_core::log::Refusal;
use tutela_core::{Answer, Lesson, Revision};
use tutela_hub::Hub;
use tutela_worlds::Simulation;
use uuid::Uuid;

use crate::SCRIPT;

/// The lesson with which the script answers `question`.
pub(super) fn answer(simulation: &impl Simulation, question: &Question) -> anyhow::Result<Lesson> {
    let action = simulation.answer(&question.situation).map_err(anyhow::Error::from_boxed)?;
    let also = simulation.also(&question.situation).into_iter().collect();
    let answer = Answer { action, also, barred: question.situation.barred.clone() };
    let lesson = question.situation.answered(simulation.task(), &answer);
    Ok(Lesson { question: Some(question.id.to_string()), ..lesson })
}

/// Teaches `lesson`, in place of any that it contradicts.
pub(super) async fn teach(hub: &Hub, lesson: Lesson) -> Result<Revision, tutela_hub::Error> {
    match hub.teach(SCRIPT, Uuid::new_v4(), lesson.clone()).await {
        Err(tutela_hub::Error::Refused(Refusal::Conflict(replaces))) => {
            hub.teach(SCRIPT, Uuid::new_v4(), Lesson { replaces, ..lesson }).await
        }
        taught => taught,
    }
}
