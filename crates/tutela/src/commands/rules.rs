//! `tutela rules`, which speaks to a running hub.

use anyhow::Context;
use awc::http::Method;
use serde_json::json;
use tutela_core::rules::Rule;
use tutela_hub::Undone;
use tutela_hub::views::{ListedRule, RuleListing, RulePreview, RuleReceipt, Suggestions};
use uuid::Uuid;

use super::hub_options::HubOptions;
use crate::failure::bad_input;
use crate::terminal;

const NO_QUERY: &[(&str, &str)] = &[];

#[derive(clap::Args)]
#[command(mut_args(|arg| arg.global(true)))]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print the hub's reply as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hub: HubOptions,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the live rules, in order
    List {
        /// Only this role's rules
        #[arg(long)]
        role: Option<String>,
    },
    /// Teach a rule
    Add {
        /// The rule as JSON: {"when": [{"feature": "front", "below": 0.5}], "action": "stop"}
        rule: String,
        /// Say what it would change, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Give a rule another place in the order
    Move {
        /// The rule
        id: Uuid,
        /// The rule that it is to go before [default: it goes last]
        #[arg(long, value_name = "ID")]
        before: Option<Uuid>,
    },
    /// Take a rule back, for the whole fleet
    Undo {
        /// The rule
        id: Uuid,
    },
    /// Suggest rules that cover a question, and agree with the lessons
    Suggest {
        /// The question's id
        question: String,
    },
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let hub = args.hub.client()?;
    let (reply, text) = match args.command {
        Command::List { role } => {
            let query = Vec::from_iter(role.map(|role| ("role", role)));
            let reply = hub.json(Method::GET, "rules", &query, None).await?;
            let RuleListing { rules } = serde_json::from_value(reply.clone())?;
            let lines: Vec<_> = rules.iter().map(describe).collect::<Result<_, _>>()?;
            (reply, or_else(&lines, "There are no rules."))
        }
        Command::Add { rule, dry_run } => {
            let rule = serde_json::from_str::<Rule>(&rule).context("the rule cannot be read");
            let rule = rule.map_err(bad_input)?;
            let route = format!("rules/{}", rule.id.unwrap_or_else(Uuid::new_v4));
            let query = [("dry_run", dry_run)];
            let reply = hub.json(Method::PUT, &route, &query, Some(json!(rule))).await?;
            let text = match dry_run {
                true => previewed(serde_json::from_value(reply.clone())?),
                false => added(serde_json::from_value(reply.clone())?),
            };
            (reply, text)
        }
        Command::Move { id, before } => {
            let body = Some(json!({ "before": before }));
            let reply =
                hub.json(Method::PUT, &format!("rules/{id}/place"), &NO_QUERY, body).await?;
            (reply, format!("Moved rule {id}."))
        }
        Command::Undo { id } => {
            let reply = hub.json(Method::DELETE, &format!("rules/{id}"), &NO_QUERY, None).await?;
            let Undone { revision, .. } = serde_json::from_value(reply.clone())?;
            (reply, format!("Undid rule {id}, as of revision {revision}."))
        }
        Command::Suggest { question } => {
            let query = [("question", question)];
            let reply = hub.json(Method::GET, "rules/suggested", &query, None).await?;
            let Suggestions { rules } = serde_json::from_value(reply.clone())?;
            let lines: Vec<_> = rules.iter().map(offer).collect::<Result<_, _>>()?;
            (reply, or_else(&lines, "No simple rule agrees with the lessons so far."))
        }
    };
    terminal::print(if args.json { reply.to_string() } else { text })
}

fn or_else(lines: &[String], otherwise: &str) -> String {
    if lines.is_empty() { otherwise.into() } else { lines.join("\n") }
}

fn with_notes(text: String, notes: &[String]) -> String {
    notes.iter().fold(text, |text, note| format!("{text}\n    note: {note}"))
}

fn describe(listed: &ListedRule) -> serde_json::Result<String> {
    let ListedRule { rule, uses, agreeing, against, .. } = listed;
    let id = rule.id.unwrap_or_default();
    let role = rule.role.as_deref().unwrap_or_default();
    let sentence = rule.sentence.as_deref().unwrap_or_default();
    let mut text = format!("{id}  {role}: {sentence}");
    text += &format!("\n    uses: {uses}; answers for it: {agreeing}; against it: {against}");
    if listed.contested {
        text += "\n    It is contested.";
    }
    if let Some(narrower) = &listed.narrower {
        text += &format!(" This would fit: {}", offer(narrower)?);
    }
    Ok(with_notes(text, &listed.reach.notes))
}

/// A rule in words, and as `tutela rules add` takes it.
fn offer(rule: &Rule) -> serde_json::Result<String> {
    let json = serde_json::to_string(&Rule { sentence: None, ..rule.clone() })?;
    Ok(format!("{}\n    {json}", rule.sentence.as_deref().unwrap_or_default()))
}

fn added(receipt: RuleReceipt) -> String {
    with_notes(format!("Added rule {}: {}", receipt.id, receipt.sentence), &receipt.reach.notes)
}

fn previewed(preview: RulePreview) -> String {
    let RulePreview { sentence, frees, changes, overrules_total, reach, .. } = preview;
    let effects = format!(
        "robots freed: {frees}; recent decisions changed: {:.0}%; lessons overruled: {overrules_total}",
        changes * 100.0
    );
    with_notes(format!("{sentence}\n    {effects}"), &reach.notes)
}
