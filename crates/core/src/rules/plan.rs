//! What a teacher's request about a rule would write, or why it may not.

use uuid::Uuid;

use super::met::Level;
use super::{Meaning, Rule, RuleChange, RuleLog, RuleRefusal, TaughtRule, sentence};
use crate::limits::{MAX_INPUT_BYTES, MAX_RULES};
use crate::log::{Change, Plan, Refusal, Standing};
use crate::task::{Misfit, Remap, Task};
use crate::{ActionId, Situation};

impl RuleLog {
    /// Plans to teach `rule` under `id`. `asked` is the situation of its question.
    pub fn plan(&self, id: Uuid, rule: &Rule, asked: Option<&Situation>) -> Result<Plan, Refusal> {
        let mut meaning = Meaning::new(rule, self.task())?;
        let role = self.task().role(meaning.role);
        let mut replaces = rule.replaces.clone();
        replaces.sort_unstable();
        replaces.dedup();
        if let Some((known, standing)) = self.get(id) {
            let is_same =
                known.meaning.says_same_as(&meaning) && known.written.replaces == replaces;
            return match standing {
                Standing::Undone(_) => Err(RuleRefusal::Undone(id).into()),
                _ if !is_same => Err(RuleRefusal::Reused(id).into()),
                _ if rule.before.is_some() && rule.before != known.written.before => {
                    self.plan_move(id, rule.before)
                }
                _ => Ok(Plan::Done(known.revision)),
            };
        }
        let replaced = replaces.iter().map(|&id| self.neighbour(id, role.id, "replaces"));
        let replaced: Vec<_> = replaced.collect::<Result<_, _>>()?;
        rule.before.map(|before| self.neighbour(before, role.id, "before")).transpose()?;
        if self.list(role.id).rules().len() >= MAX_RULES + replaced.len() {
            return Err(RuleRefusal::Full.into());
        }
        if rule.met.is_none() {
            self.fill_in_met(&mut meaning, &replaced, asked);
        }
        let before = rule.before;
        let written = Rule { id: Some(id), before, replaces, ..meaning.written(rule, role) };
        Ok(Plan::Write(addition(written)?))
    }

    fn fill_in_met(
        &self,
        meaning: &mut Meaning,
        replaced: &[&TaughtRule],
        asked: Option<&Situation>,
    ) {
        let role = self.task().role(meaning.role);
        // Such a replacement only moves the rule, which must not come to cover more by that.
        if let Some(same) = replaced.iter().find(|old| old.meaning.says_same_as(meaning)) {
            meaning.met = same.meaning.met.clone();
        } else {
            meaning.met = self.met(role.id);
            for opposed in self.opposed_levels(replaced) {
                meaning.met.0.remove(&opposed);
            }
            meaning.met.0.extend(replaced.iter().flat_map(|old| &old.meaning.met.0));
        }
        if let Some(asked) = asked.filter(|asked| asked.policy.role == role.id) {
            meaning.met.0.extend(Level::all_in(role, &asked.state));
        }
    }

    /// The values that answers have kept these rules, or those that they replaced, from covering.
    fn opposed_levels(&self, rules: &[&TaughtRule]) -> Vec<Level> {
        let mut levels = Vec::new();
        let mut pending = rules.to_vec();
        while let Some(rule) = pending.pop() {
            levels.extend(self.list(rule.meaning.role).opposed_levels(rule));
            let earlier = rule.written.replaces.iter().filter_map(|&id| self.get(id));
            let kept = earlier.filter(|(_, standing)| *standing == Standing::Replaced);
            pending.extend(kept.map(|(rule, _)| &**rule));
        }
        levels
    }

    /// Plans to put a rule before another, or else last.
    pub fn plan_move(&self, id: Uuid, before: Option<Uuid>) -> Result<Plan, Refusal> {
        let (rule, _) = self.get(id).ok_or(RuleRefusal::Unknown(id))?;
        let role = rule.meaning.role;
        self.neighbour(id, role, "id")?;
        before.map(|before| self.neighbour(before, role, "before")).transpose()?;
        let ids = self.list(role).rules().iter().map(|rule| rule.id);
        let next = ids.skip_while(|&other| other != id).nth(1);
        if before == next || before == Some(id) {
            return Ok(Plan::Done(self.changed(role)));
        }
        Ok(Plan::Write(Change::Rule(RuleChange::Move { id, before })))
    }

    /// Refuses an answer with an action that a `never` bars.
    pub(crate) fn refuse_barred(
        &self,
        situation: &Situation,
        actions: impl IntoIterator<Item = ActionId>,
    ) -> Result<(), Misfit> {
        let role = self.task().role(situation.policy.role);
        for action in actions {
            let mut nevers = self.list(role.id).barring(situation);
            if let Some(never) = nevers.find(|never| never.meaning.actions.contains(&action)) {
                let name = &role.action(action).name;
                let words = sentence(&never.written, role);
                return Err(Misfit(format!(
                    "action `{name}` is barred by rule {}: {words}",
                    never.id
                )));
            }
        }
        Ok(())
    }

    /// What an entry of another log does in this one, if anything. The rules that it names may
    /// have been replaced or undone here.
    pub(crate) fn adopt(
        &self,
        change: &RuleChange,
        their_task: Option<&Task>,
    ) -> Result<Option<Change>, Refusal> {
        let is_live = |id: &Uuid| self.live(*id).is_some();
        let plan = match change {
            RuleChange::Move { id, before }
                if is_live(id) && before.as_ref().is_none_or(is_live) =>
            {
                self.plan_move(*id, *before)?
            }
            RuleChange::Move { .. } => return Ok(None),
            RuleChange::Add(rule) => {
                let id = rule.id.ok_or(Misfit("its rule has no id".into()))?;
                if self.get(id).is_some() {
                    return Ok(None);
                }
                if let Some(theirs) = their_task {
                    let remap =
                        Remap::new(theirs, theirs.role_or_only(rule.role.as_deref())?, self.task());
                    remap.map_err(|error| Misfit(error.to_string()))?;
                }
                let replaces = rule.replaces.iter().copied().filter(is_live).collect();
                let adapted =
                    Rule { before: rule.before.filter(is_live), replaces, ..rule.content() };
                self.plan(id, &adapted, None)?
            }
        };
        let Plan::Write(mut adopted) = plan else { return Ok(None) };
        if let (Change::Rule(RuleChange::Add(new)), RuleChange::Add(old)) = (&mut adopted, change) {
            new.import = old.import;
        }
        Ok(Some(adopted))
    }
}

/// The change that adds a rule, unless its `met` makes it too large for one message.
pub(super) fn addition(rule: Rule) -> Result<Change, Misfit> {
    if serde_json::to_vec(&rule).is_ok_and(|json| json.len() > MAX_INPUT_BYTES) {
        let limit = MAX_INPUT_BYTES >> 20;
        return Err(Misfit(format!(
            "with its `met` the rule is over {limit} MiB; give a shorter one"
        )));
    }
    Ok(Change::Rule(RuleChange::Add(Box::new(rule))))
}
