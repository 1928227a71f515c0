//! `tutela check`.

use std::path::PathBuf;

use serde::Serialize;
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

/// Written without `json!`, which would turn a share of 0.8 into 0.800000011920929.
#[derive(Serialize)]
struct Checked<Ros> {
    task: TaskView,
    ros: Ros,
    data: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let task = files::task(&args.task)?;
    if args.json {
        let checked = Checked { task: (&task).into(), ros: &task.ros, data: default_folder(&task) };
        return terminal::print(serde_json::to_string(&checked)?);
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
