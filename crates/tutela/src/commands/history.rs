//! `tutela history`, which speaks to a running hub.

use awc::http::Method;
use tutela_core::Lesson;
use tutela_core::gateway::Counts;
use tutela_hub::EventUndone;
use tutela_hub::views::{EventKind, HistoryEvent, HistoryPage};

use super::hub_client::HubClient;
use super::hub_options::HubOptions;
use crate::terminal;

#[derive(clap::Args)]
#[command(mut_args(|arg| {
    let is_of_list = ["limit", "before"].contains(&arg.get_id().as_str());
    arg.global(!is_of_list)
}))]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The most events to list, newest first
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// List only the events before this revision
    #[arg(long, value_name = "REVISION")]
    before: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hub: HubOptions,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Undo an event. Undoing an undo brings back what it undid, exactly as it was
    Undo {
        /// The event's revision, as the list gives it
        revision: u64,
        /// Say what would change, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub async fn run(Args { command, limit, before, json, hub }: Args) -> anyhow::Result<()> {
    let hub = hub.client()?;
    let (reply, text) = match command {
        None => {
            let events = list(&hub, before, limit).await?;
            let lines: Vec<_> = events.iter().map(line).collect::<Result<_, _>>()?;
            (serde_json::to_string(&HistoryPage { events })?, lines.join("\n"))
        }
        Some(Command::Undo { revision, dry_run }) => {
            let route = format!("history/{revision}/undo");
            let reply = hub.json(Method::POST, &route, &[("dry_run", dry_run)], None).await?;
            (reply.to_string(), outcome(&serde_json::from_value(reply)?, dry_run))
        }
    };
    terminal::print(if json { reply } else { text })
}

async fn list(
    hub: &HubClient,
    before: Option<u64>,
    limit: usize,
) -> anyhow::Result<Vec<HistoryEvent>> {
    let mut events = Vec::<HistoryEvent>::new();
    while events.len() < limit {
        let before = events.last().map(|last| last.revision.0).or(before).unwrap_or(u64::MAX);
        let query = [("before", before), ("limit", (limit - events.len()) as u64)];
        let reply = hub.json(Method::GET, "history", &query, None).await?;
        let page: HistoryPage = serde_json::from_value(reply)?;
        if page.events.is_empty() {
            break;
        }
        events.extend(page.events);
    }
    Ok(events)
}

fn line(event: &HistoryEvent) -> serde_json::Result<String> {
    let HistoryEvent { revision, teacher, at, kind, summary, count, undoable, .. } = event;
    let lesson = event.lesson.as_ref().map(|Lesson { state, action, .. }| {
        serde_json::to_string(state).map(|state| format!("{state} -> {action}"))
    });
    let subject = lesson.transpose()?.or_else(|| event.sentence.clone());
    let subject = subject.map(|subject| format!(": {subject}")).unwrap_or_default();
    let reversed = if *kind == EventKind::Undo { "brought back" } else { "undone" };
    let since = match (count - undoable, undoable) {
        (0, _) => String::new(),
        (_, 0) => format!(" ({reversed} since)"),
        (some, _) => format!(" ({some} {reversed} since)"),
    };
    Ok(format!("{:>7}  {at:.19}Z  {teacher}  {summary}{subject}{since}", revision.0))
}

fn outcome(undone: &EventUndone, dry_run: bool) -> String {
    let &EventUndone { revision, brought_back, lessons, rules, confirmations, trials } = undone;
    let verb = match (brought_back, dry_run) {
        (true, true) => "Would bring back",
        (true, false) => "Brought back",
        (false, true) => "Would undo",
        (false, false) => "Undid",
    };
    let counts = Counts { lessons, rules, confirmations, trials };
    format!("{verb} {counts}, as of revision {revision}.")
}
