//! The routes that teach, preview, list, move, undo and suggest rules.

use std::sync::Arc;

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use actix_web::{delete, get, put};
use serde::{Deserialize, Serialize};
use tutela_core::log::{Change, Plan, Refusal, Standing};
use tutela_core::rules::{
    Preview, Rule, RuleChange, RuleLog, RuleRefusal, TaughtRule, records, sentence, suggest,
};
use tutela_core::{Revision, wire};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::access::{Reader, Teacher};
use super::body::Body;
use super::imports::given;
use super::{Problem, Reply};
use crate::views::{ListedRule, Reach, RuleListing, RulePreview, RuleReceipt, Suggestions};
use crate::writes::rule::{MoveRule, TeachRule};
use crate::{Error, Hub, Undo, Undone};

#[derive(Deserialize, IntoParams)]
struct ListQuery {
    /// Only the rules of this role.
    role: Option<String>,
}

/// The live rules, by role and then in order, each with its record.
#[utoipa::path(params(ListQuery), responses((status = 200, body = RuleListing)))]
#[get("/api/rules")]
pub async fn rules(_reader: Reader, hub: Data<Hub>, query: Query<ListQuery>) -> Reply<RuleListing> {
    let read = hub
        .gateway
        .read(|gateway, _| (gateway.log().rules().clone(), gateway.activity().uses().clone()));
    let (log, uses) = read.await?;
    let task = log.task().clone();
    let only = given(query.into_inner().role);
    let only = only.map(|name| task.role_named(&name).map(|role| role.id)).transpose()?;
    if log.count() == 0 {
        return Ok(Json(RuleListing { rules: Vec::new() }));
    }
    let lessons = hub.parts.lessons.live().await?;
    let listing = hub.parts.lessons.in_background(move || {
        let mut listed = Vec::new();
        for role in task.roles.iter().filter(|role| only.is_none_or(|only| only == role.id)) {
            let list = log.list(role.id);
            for (taught, record) in list.rules().iter().zip(records(list, role, &lessons.live)) {
                listed.push(ListedRule::new(taught, record, uses.of(taught), list, &task));
            }
        }
        RuleListing { rules: listed }
    });
    Ok(Json(listing.await?))
}

#[derive(Deserialize, IntoParams)]
struct SuggestQuery {
    /// The id of an open question.
    question: String,
}

/// A few simple rules that cover a question, and agree with the lessons so far.
#[utoipa::path(params(SuggestQuery), responses((status = 200, body = Suggestions)))]
#[get("/api/rules/suggested")]
pub async fn suggested(
    _reader: Reader,
    hub: Data<Hub>,
    query: Query<SuggestQuery>,
) -> Reply<Suggestions> {
    let question = query.into_inner().question;
    let id = question.clone();
    let found = hub
        .gateway
        .read(move |gateway, _| Some((gateway.situation_of(&id)?, gateway.log().rules().clone())));
    let closed = || Problem::not_found(format!("no question `{question:.40}` is open"));
    let (asked, log) = found.await?.ok_or_else(closed)?;
    let lessons = hub.parts.lessons.live().await?;
    let found = hub.parts.lessons.in_background(move || suggest(&log, &asked, &lessons.live));
    let for_question = |found| Rule { question: Some(question.clone()), ..found };
    Ok(Json(Suggestions { rules: found.await?.into_iter().map(for_question).collect() }))
}

#[derive(Serialize, ToSchema)]
struct RuleStanding {
    #[serde(flatten)]
    rule: Rule,
    /// `live`, `undone` or `replaced`.
    standing: &'static str,
}

/// The rule with this id and what has become of it, among all rules.
async fn find(hub: &Hub, id: Uuid) -> Result<(Arc<TaughtRule>, Standing, RuleLog), Error> {
    let log = hub.gateway.read_log(|log| log.rules().clone()).await?;
    let (taught, standing) = log.get(id).ok_or(Refusal::from(RuleRefusal::Unknown(id)))?;
    Ok((taught.clone(), standing, log))
}

/// One rule, and what has become of it.
#[utoipa::path(responses((status = 200, body = RuleStanding)))]
#[get("/api/rules/{id}")]
pub async fn rule(_reader: Reader, hub: Data<Hub>, id: Path<Uuid>) -> Reply<RuleStanding> {
    let (taught, standing, log) = find(&hub, *id).await?;
    let role = log.task().role_or_only(taught.written.role.as_deref()).ok();
    Ok(Json(RuleStanding { rule: taught.listed(role), standing: standing.word() }))
}

/// A mistyped `dry_run` must not teach, so unknown keys are refused.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct TeachQuery {
    /// Only say what the rule would change.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum RuleReply {
    Saved(RuleReceipt),
    Previewed(RulePreview),
}

/// Teaches a rule, or says what it would change. The reply comes once it is on disk.
#[utoipa::path(
    params(TeachQuery),
    request_body = Rule,
    responses(
        (status = 201, body = RuleReceipt),
        (status = 200, body = RuleReply, description = "A repeat, or a dry run"),
    ),
)]
#[put("/api/rules/{id}")]
pub async fn teach_rule(
    teacher: Teacher,
    hub: Data<Hub>,
    id: Path<Uuid>,
    query: Query<TeachQuery>,
    body: Body<Rule>,
) -> Result<(Json<RuleReply>, StatusCode), Problem> {
    let id = *id;
    if body.0.id.is_some_and(|other| other != id) {
        return Err(Problem::misfit("`id` differs from the one in the path; leave it out"));
    }
    if query.dry_run {
        return Ok((Json(RuleReply::Previewed(preview(&hub, id, body.0).await?)), StatusCode::OK));
    }
    let (revision, is_new) = hub.write(&teacher.0.token.name, TeachRule(id, body.0)).await?;
    let (sentence, reach) = describe(&hub, id).await?;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((Json(RuleReply::Saved(RuleReceipt { id, revision, sentence, reach })), status))
}

async fn describe(hub: &Hub, id: Uuid) -> Result<(String, Reach), Error> {
    let (taught, _, log) = find(hub, id).await?;
    let described = hub.parts.lessons.in_background(move || {
        let role = log.task().role(taught.meaning.role);
        (sentence(&taught.written, role), Reach::of(id, log.list(role.id), role))
    });
    described.await
}

async fn preview(hub: &Hub, id: Uuid, asked: Rule) -> Result<RulePreview, Error> {
    let planned = hub.gateway.read(move |gateway, _| {
        let Plan::Write(Change::Rule(RuleChange::Add(new))) = gateway.plan_rule(id, &asked)? else {
            return Ok(None);
        };
        let preview = Preview::new(gateway.log().rules(), &new)?;
        let decisions = gateway.activity().decisions(preview.role().id);
        Ok::<_, Refusal>(Some((new, preview, decisions, gateway.waiting_robots())))
    });
    let Some((new, preview, decisions, waiting)) = planned.await?? else {
        // It is live already, so it changes nothing.
        let (sentence, reach) = describe(hub, id).await?;
        return Ok(RulePreview { sentence, reach, ..RulePreview::default() });
    };
    let (elsewhere, _) = hub.gateway.find(wire::Query::Frees(new)).await?;
    let lessons = hub.parts.lessons.live().await?;
    let previewed = hub.parts.lessons.in_background(move || {
        let known = waiting.iter().map(|(situation, robots)| (situation, *robots));
        let frees = preview.count_freed(known).saturating_add(elsewhere.frees);
        RulePreview { frees, ..RulePreview::new(&preview, &decisions, &lessons.live) }
    });
    previewed.await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RulePlace {
    /// The rule that it is to go before. Without one, it goes last.
    before: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
struct RuleMoved {
    id: Uuid,
    /// The revision from which it has this place.
    revision: Revision,
}

/// Gives a rule another place in its role's order. Its age stays.
#[utoipa::path(request_body = RulePlace, responses((status = 200, body = RuleMoved)))]
#[put("/api/rules/{id}/place")]
pub async fn move_rule(
    teacher: Teacher,
    hub: Data<Hub>,
    id: Path<Uuid>,
    body: Body<RulePlace>,
) -> Reply<RuleMoved> {
    let write = MoveRule { id: *id, before: body.0.before };
    let (revision, ()) = hub.write(&teacher.0.token.name, write).await?;
    Ok(Json(RuleMoved { id: *id, revision }))
}

/// Undoes a rule, for the whole fleet.
#[utoipa::path(responses((status = 200, body = Undone)))]
#[delete("/api/rules/{id}")]
pub async fn undo_rule(teacher: Teacher, hub: Data<Hub>, id: Path<Uuid>) -> Reply<Undone> {
    find(&hub, *id).await?;
    Ok(Json(hub.undo(&teacher.0.token.name, Undo::Ids(vec![*id]), false).await?))
}
