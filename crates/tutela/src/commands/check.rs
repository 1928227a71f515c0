//! `tutela check`.

use std::path::PathBuf;

use serde_json::json;
use tutela_core::task::TaskView;

use crate::options::default_folder;
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The task file
    task: PathBuf,
    /// Print the task, its ROS topics and its default data folder as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let task = files::task(&args.task)?;
    if args.json {
        let (view, data) = (TaskView::from(&task), default_folder(&task));
        return terminal::print(json!({"task": view, "ros": task.ros, "data": data}));
    }
    terminal::print(format_args!("`{}` is a valid task.", task.name))?;
    for role in &task.roles {
        let features = role
            .features
            .iter()
            .map(|feature| format!("{} ({})", feature.name, feature.kind.word()));
        let actions = role.actions.iter().map(|action| action.name.as_str());
        terminal::print(format_args!(
            "\nrole {}\n  features  {}\n  actions   {}\n  learner   {}",
            role.name,
            features.collect::<Vec<_>>().join(", "),
            actions.collect::<Vec<_>>().join(", "),
            format!("{:?}", role.learner).to_lowercase(),
        ))?;
    }
    Ok(())
}
