//! `tutela lessons`. It reads a folder directly, and writes through the hub that runs in it, or
//! else through one of its own.

mod doubts;
mod import_undo;
mod list_export;
mod options;

use std::path::PathBuf;

use tutela_core::Revision;
use tutela_hub::Undo;
use tutela_hub::views::{LessonQuery, Order};
use uuid::Uuid;

use self::options::Options;
use super::replay::Columns;

#[derive(clap::Args)]
#[command(mut_args(|arg| arg.global(true)))]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the live lessons, oldest first
    List {
        /// Words from the action, teacher, robot or id, or feature=value
        #[arg(long, value_name = "WORDS")]
        search: Option<String>,
        /// Only those after this revision
        #[arg(long, value_name = "REVISION")]
        after: Option<u64>,
        /// The most to list
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Newest first
        #[arg(long)]
        newest: bool,
        /// Add how much each is used, and whether it is confirmed. The hub must be running
        #[arg(long)]
        usage: bool,
    },
    /// List the lessons that deserve a second look. The hub must be running
    Doubts,
    /// Say that a lesson is right, so that it gets no second look. The hub must be running
    Confirm {
        /// The lesson
        id: Uuid,
    },
    /// Write the live lessons to stdout
    Export,
    /// Add the lessons of some files, or the rows of a log, all or none
    Import {
        /// Lesson files, or the files of a log
        #[arg(required = true)]
        file: Vec<PathBuf>,
        #[command(flatten)]
        columns: Columns,
        /// The task file, for a folder that has no task yet
        #[arg(long, value_name = "FILE")]
        task: Option<PathBuf>,
    },
    /// Take lessons back, for the whole fleet
    Undo(Which),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Which {
    /// These lessons
    #[arg(value_name = "ID")]
    ids: Vec<Uuid>,
    /// All that this import brought
    #[arg(long, value_name = "ID")]
    import: Option<Uuid>,
    /// All that were taught after this revision
    #[arg(long, value_name = "REVISION")]
    since: Option<u64>,
}

pub async fn run(Args { command, options }: Args) -> anyhow::Result<()> {
    match command {
        Command::List { search, after, limit, newest, usage } => {
            let role = options.role.clone();
            let order = newest.then_some(Order::Newest);
            let usage = usage.then_some(true);
            let query = LessonQuery {
                after,
                before: None,
                limit,
                role,
                import: None,
                search,
                order,
                usage,
                deciding: None,
            };
            list_export::list(query, &options).await
        }
        Command::Doubts => doubts::list(&options).await,
        Command::Confirm { id } => doubts::confirm(id, &options).await,
        Command::Export => list_export::export(&options).await,
        Command::Import { file, columns, task } => {
            import_undo::import(&file, &columns, task.as_deref(), &options).await
        }
        Command::Undo(Which { ids, import, since }) => {
            let since = since.map(|revision| Undo::Since(Revision(revision)));
            import_undo::undo(
                import.map(Undo::Import).or(since).unwrap_or(Undo::Ids(ids)),
                &options,
            )
            .await
        }
    }
}
