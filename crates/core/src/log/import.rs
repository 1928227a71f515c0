//! Bringing in many lessons at once.

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::{Change, LogState, Refusal};
use crate::limits::MAX_LESSONS;
use crate::rules::{ImportedRule, ImportedRules, Rule, TaughtRule};
use crate::task::Misfit;
use crate::{ActionSet, Answer, Lesson, PolicyKey, Situation, State};

/// What an import would write. Unlike a teacher's answer, it may contradict other lessons.
#[derive(Debug, Default)]
pub struct Import {
    /// What its lessons name as their `import`.
    pub id: Uuid,
    /// One change for each lesson and rule that is new, or is written again to keep its age.
    pub changes: Vec<Change>,
    /// How many lessons were already live.
    pub skipped: usize,
    /// The positions, from 0, of the new lessons that contradict a live or an earlier one.
    pub contradictions: Vec<usize>,
    /// Whether a lesson that is live already is written again, to count as one more vote.
    pub keeps_repeats: bool,
    /// What has become of its rules.
    pub rules: ImportedRules,
    /// How many of the changes write something again.
    rewritten: usize,
    ids: HashSet<Uuid>,
    answers: Answers,
    added: HashMap<PolicyKey, usize>,
}

/// The answers that the import has given so far, by state.
type Answers = HashMap<(PolicyKey, State), HashSet<Answer>>;

impl Import {
    /// The plan of an import that has no lessons yet.
    pub fn new(id: Uuid) -> Self {
        Self { id, ..Self::default() }
    }

    /// How many lessons are new.
    pub fn added(&self) -> usize {
        self.changes.len() - self.rules.added() - self.rewritten
    }

    /// Whether `rule` would overrule one of the new lessons, if it came after them.
    fn goes_against(&self, rule: &TaughtRule) -> bool {
        self.answers.iter().any(|((policy, state), answers)| {
            let (policy, state) = (policy.clone(), state.clone());
            let situation = Situation { policy, state, barred: ActionSet::default() };
            answers.iter().any(|answer| rule.meaning.may_overrule(&situation, answer.action))
        })
    }
}

impl LogState {
    /// Adds the next lesson to `plan`, and returns its id unless it is skipped. It keeps its own id
    /// if that is free, or gets one from `new_id`.
    pub fn plan_imported(
        &self,
        plan: &mut Import,
        lesson: Lesson,
        new_id: impl FnOnce() -> Uuid,
    ) -> Result<Option<Uuid>, Refusal> {
        let position = plan.added() + plan.skipped;
        let placed = |misfit| Misfit(format!("lesson {}: {misfit}", position + 1));
        let (situation, answer) = lesson.meaning(self.task()).map_err(placed)?;
        let role = self.task().role(situation.policy.role);
        lesson
            .chose
            .as_deref()
            .map(|chose| role.action_named(chose))
            .transpose()
            .map_err(placed)?;
        let policy = self.policy(&situation.policy);
        plan.rules.add_lesson(role, &situation);
        let is_live = policy.has(&situation.state, &answer);
        if is_live && !plan.keeps_repeats && !plan.rules.may_overrule(&situation, answer.action) {
            plan.skipped += 1;
            return Ok(None);
        }
        let added = plan.added.entry(situation.policy.clone()).or_default();
        *added += 1;
        if policy.count() + *added > MAX_LESSONS {
            return Err(Refusal::Full);
        }
        let with_live = policy.contradicting(&situation.state, &answer).next().is_some();
        if note(&mut plan.answers, &situation, &answer) || with_live {
            plan.contradictions.push(position);
        }
        let own_id = lesson.id.filter(|&id| !self.is_taken(id) && plan.ids.insert(id));
        let (id, import) = (Some(own_id.unwrap_or_else(new_id)), Some(plan.id));
        let meant = situation.answered(self.task(), &answer);
        let stored = Lesson { id, import, chose: lesson.chose, question: lesson.question, ..meant };
        plan.changes.push(Change::Teach(Box::new(stored)));
        Ok(id)
    }

    /// Adds the next rule to `plan`, with its own id if that is free, or else one from `new_id`.
    pub fn plan_imported_rule(
        &self,
        plan: &mut Import,
        rule: &Rule,
        mut new_id: impl FnMut() -> Uuid,
    ) -> Result<(), Refusal> {
        let own_id = rule.id.filter(|&id| !self.is_taken(id) && plan.ids.insert(id));
        match plan.rules.plan(self.rules(), rule, own_id.unwrap_or_else(&mut new_id), plan.id)? {
            ImportedRule::New(change) => plan.changes.push(change),
            ImportedRule::Live(known) if plan.goes_against(known) => {
                self.renew(plan, known, new_id)?
            }
            ImportedRule::Live(_) => {}
        }
        Ok(())
    }

    /// Writes a live rule again after the import's lessons, which are older in their file, and then
    /// the exceptions that it already has.
    fn renew(
        &self,
        plan: &mut Import,
        rule: &TaughtRule,
        mut new_id: impl FnMut() -> Uuid,
    ) -> Result<(), Refusal> {
        let planned = plan.changes.len();
        plan.changes.push(plan.rules.renew(self.rules(), rule, new_id(), plan.id)?);
        let newer = self.live_after(rule.age);
        for exception in newer.filter(|it| rule.meaning.may_overrule(&it.situation, it.action)) {
            let meant = exception.situation.answered(self.task(), &exception.answer());
            let (id, import, replaces) = (Some(new_id()), Some(plan.id), vec![exception.id]);
            plan.changes.push(Change::Teach(Box::new(Lesson { id, import, replaces, ..meant })));
        }
        plan.rewritten += plan.changes.len() - planned;
        Ok(())
    }
}

/// Adds an answer, and says whether it contradicts an earlier one.
fn note(answers: &mut Answers, situation: &Situation, answer: &Answer) -> bool {
    let earlier = answers.entry((situation.policy.clone(), situation.state.clone())).or_default();
    earlier.insert(answer.clone());
    earlier.iter().any(|other| answer.contradicts(other))
}
