//! Bringing in many lessons at once.

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::{Change, Ledger, Refusal};
use crate::limits::MAX_LESSONS;
use crate::task::Misfit;
use crate::{ActionId, ActionSet, Lesson, PolicyKey, Situation, State};

/// What an import would write. Unlike a teacher's answer, it may contradict other lessons.
#[derive(Debug, Default)]
pub struct Import {
    /// One change for each lesson that is new.
    pub changes: Vec<Change>,
    /// How many lessons were already live.
    pub skipped: usize,
    /// The positions, from 0, of the new lessons that contradict a live or an earlier one.
    pub contradictions: Vec<usize>,
}

/// The answers that the import has given so far, by state.
type Answers = HashMap<(PolicyKey, State), HashSet<(ActionId, ActionSet)>>;

impl Ledger {
    /// Plans the import `import`. A lesson keeps its id if that is free, or gets one from `new_id`.
    pub fn plan_import(
        &self,
        import: Uuid,
        lessons: impl IntoIterator<Item = Lesson>,
        mut new_id: impl FnMut() -> Uuid,
    ) -> Result<Import, Refusal> {
        let mut plan = Import::default();
        let (mut ids, mut answers) = (HashSet::default(), Answers::default());
        let mut added = HashMap::<PolicyKey, usize>::default();
        for (position, lesson) in lessons.into_iter().enumerate() {
            let placed = |misfit| Misfit(format!("lesson {}: {misfit}", position + 1));
            let (situation, action) = lesson.meaning(self.task()).map_err(placed)?;
            let role = self.task().role(situation.policy.role);
            let policy = self.policy(&situation.policy);
            if policy.has(role, &situation, action) {
                plan.skipped += 1;
                continue;
            }
            let added = added.entry(situation.policy.clone()).or_default();
            *added += 1;
            if policy.count() + *added > MAX_LESSONS {
                return Err(Refusal::Full);
            }
            let with_live = policy.contradicting(role, &situation, action).next().is_some();
            if note(&mut answers, &situation, action) || with_live {
                plan.contradictions.push(position);
            }
            let own_id = lesson.id.filter(|&id| self.lesson(id).is_none() && ids.insert(id));
            let (id, import) = (Some(own_id.unwrap_or_else(&mut new_id)), Some(import));
            let stored = Lesson { id, import, ..situation.lesson(self.task(), action) };
            plan.changes.push(Change::Teach(Box::new(stored)));
        }
        Ok(plan)
    }
}

/// Adds an answer, and says whether it contradicts an earlier one.
fn note(answers: &mut Answers, situation: &Situation, action: ActionId) -> bool {
    let earlier = answers.entry((situation.policy.clone(), situation.state.clone())).or_default();
    earlier.insert((action, situation.barred.clone()));
    earlier.iter().any(|(other, barred)| situation.contradicts(action, *other, barred))
}
