//! The lessons that examples become.

use foldhash::HashSet;
use uuid::Uuid;

use super::{ShowingKind, ShowingRecord};
use crate::limits::MAX_LESSONS;
use crate::log::{Change, LogState};
use crate::wire::Example;
use crate::{ActionSet, Answer, Lesson, Taught};

/// The lessons that `example` would replace, or `None` if it adds nothing to the log.
///
/// A drive is a teacher's latest word, and replaces all that it contradicts. A demonstration
/// replaces only what is older than itself, and yields to what a teacher has said since. Where
/// demonstrations contradict each other or themselves both lessons stand, so that the teacher is asked to settle it.
pub(super) fn replaced_by(example: &Example, log: &LogState) -> Option<Vec<Uuid>> {
    let Example { showing, situation, action, .. } = example;
    let answer =
        Answer { action: *action, also: ActionSet::default(), barred: situation.barred.clone() };
    let policy = log.policy(&situation.policy);
    let demonstration = demonstration_of(*showing, log);
    let is_newer = |lesson: &Taught| demonstration.is_some_and(|own| lesson.revision > own.began);
    let mut replaced = Vec::new();
    for lesson in policy.contradicting(&situation.state, &answer) {
        match (is_newer(lesson), lesson.import) {
            (false, _) => replaced.push(lesson.id),
            (true, Some(id)) if demonstration_of(id, log).is_some() => {}
            (true, _) => return None,
        }
    }
    replaced.sort_unstable();
    let is_known = in_force(example, log).any(|lesson| lesson.answer() == answer);
    (!replaced.is_empty() || !is_known).then_some(replaced)
}

fn demonstration_of(id: Uuid, log: &LogState) -> Option<&ShowingRecord> {
    log.showings().get(id).filter(|record| record.showing.kind == ShowingKind::Demonstration)
}

/// The newest lesson of each answer in an example's very state, unless a rule overrules it.
pub(super) fn in_force<'a>(
    Example { situation, .. }: &'a Example,
    log: &'a LogState,
) -> impl Iterator<Item = &'a Taught> {
    let newest = log.policy(&situation.policy).answers(&situation.state).filter_map(<[_]>::last);
    newest.map(|lesson| &**lesson).filter(|lesson| !log.rules().overrules(lesson))
}

/// The changes that teach `examples`, each under its id. Planning them again changes nothing.
///
/// They come from a robot, so any that does not fit the task is passed over.
pub fn plan_lessons(examples: &[(Uuid, Example)], log: &LogState) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut ids = HashSet::default();
    let mut places = HashSet::default();
    for (id, example) in examples.iter().filter(|(_, example)| example.fits(log.task())) {
        let situation = &example.situation;
        let is_new = !log.is_taken(*id) && !log.showings().is_closed(example.showing);
        let has_room = log.policy(&situation.policy).count() + changes.len() < MAX_LESSONS;
        if is_new
            && has_room
            && let Some(replaces) = replaced_by(example, log)
            && ids.insert(id)
            && places.insert((&situation.policy, &situation.state))
        {
            changes.push(Change::Teach(Box::new(Lesson {
                id: Some(*id),
                import: Some(example.showing),
                replaces,
                ..situation.lesson(log.task(), example.action)
            })));
        }
    }
    changes
}
