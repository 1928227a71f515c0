//! A task: roles, and for each its features and actions.

mod array;
mod array_kinds;
mod change;
mod feature;
mod naming;
mod node;
mod parse;
mod parse_arrays;
mod parse_features;
mod parse_practice;
mod parse_ros;
mod practice;
mod role;
mod role_id;
mod ros;
mod scan;
mod scan_match;
mod view;

pub use array::{ArrayPlace, FeatureValue, Packed};
pub use change::{Remap, TaskChangeError};
pub use feature::{Combine, Feature, FeatureId, Kind, Source};
pub use naming::Misfit;
pub use node::TaskError;
pub use practice::{QSettings, Reward, RewardKind};
pub use role::{Action, Checks, Learner, Role, Scope};
pub use role_id::RoleId;
pub use ros::RosMapping;
pub(crate) use scan::nearest as nearest_beam;
pub use scan::{Scan, Wedge};
pub(crate) use scan_match::Outline;
pub use view::{ActionView, FeatureView, RoleView, TaskView};

use indexmap::IndexMap;

use crate::name::unknown;

/// A checked task file. Make one with [`str::parse`].
#[derive(Clone, Debug)]
pub struct Task {
    /// What the task is called.
    pub name: String,
    /// What the teacher is to teach, in the task author's words.
    pub description: Option<String>,
    /// How long a robot may say nothing before it counts as silent.
    pub silent_after_ms: u64,
    /// The kinds of robot.
    pub roles: Vec<Role>,
    /// The topics of each role that has any, by its name. Hubs and agents make no use of them.
    pub ros: IndexMap<String, RosMapping>,
    /// The file's text, which is how a task is stored and sent.
    pub source: String,
}

impl Task {
    /// The role with this id.
    pub fn role(&self, id: RoleId) -> &Role {
        &self.roles[id.index()]
    }

    /// The role with this name.
    pub fn role_named(&self, name: &str) -> Result<&Role, Misfit> {
        let names = self.roles.iter().map(|role| role.name.as_str());
        let found = self.roles.iter().find(|role| role.name == name);
        found.ok_or_else(|| Misfit(unknown("role", name, names)))
    }

    /// The role with this name, which may be left out if the task has only one.
    pub fn role_or_only(&self, name: Option<&str>) -> Result<&Role, Misfit> {
        match (name, self.roles.as_slice()) {
            (Some(name), _) => self.role_named(name),
            (None, [only]) => Ok(only),
            (None, _) => Err(Misfit("`role` is needed, because the task has several".into())),
        }
    }
}
