//! The scripted teacher's lessons.

use tutela_core::gateway::Question;
use tutela_core::log::Refusal;
use tutela_core::{Answer, Lesson, Revision, Situation};
use tutela_hub::Hub;
use tutela_worlds::Simulation;
use uuid::Uuid;

use crate::SCRIPT;

/// The lesson with which the script answers `question`.
pub(super) fn answer(simulation: &impl Simulation, question: &Question) -> anyhow::Result<Lesson> {
    let lesson = lesson(simulation, &question.situation)?;
    Ok(Lesson { question: Some(question.id.to_string()), ..lesson })
}

/// The same for a robot that asks in `situation`, whose question the hub may not have heard.
pub(super) fn lesson(
    simulation: &impl Simulation,
    situation: &Situation,
) -> anyhow::Result<Lesson> {
    let action = simulation.answer(situation).map_err(anyhow::Error::from_boxed)?;
    let also = simulation.also(situation).into_iter().collect();
    let answer = Answer { action, also, barred: situation.barred.clone() };
    let lesson = situation.answered(simulation.task(), &answer);
    Ok(Lesson { question: Some(Lesson::ASKED.into()), ..lesson })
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
