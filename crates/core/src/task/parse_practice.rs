//! Reads a role's `rewards` and `q` tables.

use super::node::{Node, Parsed};
use super::{QSettings, Reward, RewardKind, Role, Scope};

pub(super) fn add(node: &Node, role: &mut Role) -> Parsed<()> {
    if !role.learns_from_rewards() {
        return match node.get("rewards").or_else(|| node.get("q")) {
            Some(table) => Err(table.error("this table needs `learner = \"q\"`")),
            None => Ok(()),
        };
    }
    if let Some(number) = role.features.iter().find(|feature| feature.kind.levels().is_none()) {
        return Err(node.need("learner")?.error(format!(
            "the q learner needs discrete features, and `{}` is a {}; \
             turn it into a bool or a choice",
            number.name,
            number.kind.word()
        )));
    }
    role.rewards = node.entries_of("rewards")?.iter().map(reward).collect::<Parsed<_>>()?;
    role.q = node.maybe("q", settings)?.unwrap_or_default();
    if role.q.pooled && role.policy == Scope::Own {
        let cause = "robots that are taught apart cannot pool practice; set `policy = \"role\"`";
        return Err(node.need("q")?.need("pooled")?.error(cause));
    }
    Ok(())
}

fn reward(node: &Node) -> Parsed<Reward> {
    node.only(&["event", "value", "ends_trial", "closer_to", "per_metre"])?;
    let kind = if let Some(target) = node.get("closer_to") {
        node.only(&["closer_to", "per_metre"])?;
        let per_metre = node.need("per_metre")?.number()?;
        RewardKind::Progress { closer_to: target.name()?.into(), per_metre }
    } else {
        node.only(&["event", "value", "ends_trial"])?;
        RewardKind::Event {
            event: node.need("event")?.name()?.into(),
            value: node.need("value")?.number()?,
            ends_trial: node.maybe("ends_trial", Node::flag)?.unwrap_or(false),
        }
    };
    Ok(Reward { name: node.key.into(), kind })
}

fn settings(node: &Node) -> Parsed<QSettings> {
    node.only(&["rate", "discount", "trace_decay", "explore", "max_steps", "pooled"])?;
    let default = QSettings::default();
    let share = |key, default| Ok(node.maybe(key, Node::share)?.unwrap_or(default));
    Ok(QSettings {
        rate: share("rate", default.rate)?,
        discount: share("discount", default.discount)?,
        trace_decay: share("trace_decay", default.trace_decay)?,
        explore: share("explore", default.explore)?,
        max_steps: node.maybe("max_steps", Node::count)?.unwrap_or(default.max_steps),
        pooled: node.maybe("pooled", Node::flag)?.unwrap_or(default.pooled),
    })
}
