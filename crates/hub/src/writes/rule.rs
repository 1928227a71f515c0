//! Teaching and moving a rule. It is undone as a lesson is.

use tutela_core::log::{Change, Plan};
use tutela_core::rules::{Rule, RuleChange};
use uuid::Uuid;

use crate::Error;
use crate::gateway::TeacherGateway;
use crate::write::{Planned, QuickWrite};

/// Teaches a rule under this id. The reply says whether it is new.
pub struct TeachRule(pub Uuid, pub Rule);

impl QuickWrite for TeachRule {
    type Reply = bool;

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, bool), Error> {
        let plan = actor.gateway.plan_rule(self.0, &self.1)?;
        let is_new = matches!(plan, Plan::Write(Change::Rule(RuleChange::Add(_))));
        Ok((planned(plan), is_new))
    }
}

/// Puts a rule before another, or else last.
pub struct MoveRule {
    pub id: Uuid,
    pub before: Option<Uuid>,
}

impl QuickWrite for MoveRule {
    type Reply = ();

    fn plan(self, actor: &mut TeacherGateway) -> Result<(Planned, ()), Error> {
        Ok((planned(actor.gateway.log().rules().plan_move(self.id, self.before)?), ()))
    }
}

fn planned(plan: Plan) -> Planned {
    match plan {
        Plan::Done(revision) => Planned::Done(revision),
        Plan::Write(change) => Planned::changes([change]),
    }
}
