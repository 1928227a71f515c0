//! `tutela lessons doubts` and `confirm`. Only a running hub knows how lessons are used.

use tutela_core::gateway::Doubt;
use tutela_hub::views::DoubtfulLesson;
use uuid::Uuid;

use super::list_export::describe;
use super::options::Options;
use crate::failure::require;
use crate::terminal;

pub async fn list(options: &Options) -> anyhow::Result<()> {
    require!(options.role.is_none(), "doubts are listed for every role; leave out --role");
    let found = options.running_hub()?.doubts().await?;
    if options.json {
        return terminal::print(serde_json::to_string(&found)?);
    }
    for DoubtfulLesson { lesson, why, uses, .. } in &found.doubts {
        terminal::print(format!("{}  ({}; uses: {uses})", describe(lesson), words(*why)))?;
    }
    eprintln!("{} of {} doubtful lessons", found.doubts.len(), found.total);
    Ok(())
}

fn words(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::OverrulesConfirmed => "it overrules a confirmed lesson",
        Doubt::AgainstRule => "it goes against a rule",
        Doubt::Halts => "it leaves a robot standing, which few lessons do",
        Doubt::Repeated => "a robot does it over and over",
        Doubt::OverturnsMany => "it replaces many lessons",
        Doubt::Surprising => "a robot was sure of another action",
        Doubt::Neighbours => "similar lessons teach another action",
        Doubt::Wavered => "it was answered both ways, and drives many decisions",
        Doubt::MuchUsed => "it drives many decisions",
    }
}

pub async fn confirm(lesson: Uuid, options: &Options) -> anyhow::Result<()> {
    require!(!options.dry_run, "a confirmation has no dry run; it can be undone");
    let id = Uuid::new_v4();
    let receipt = options.running_hub()?.confirm(id, lesson).await?;
    if options.json {
        return terminal::print(receipt.to_string());
    }
    terminal::print(format!("Confirmed. To take that back: tutela lessons undo {id}"))
}
