//! What a tracker sees at one moment.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Name;
use crate::name::check_name;
use crate::task::Misfit;

/// The most poses, and the most events, of a frame or a team.
pub const MAX_THINGS: usize = 256;
/// Room for any coordinates on Earth, with none for a sum that overflows.
const LARGEST: f64 = 1e9;

/// Where something is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pose {
    /// In metres.
    pub x: f64,
    /// In metres.
    pub y: f64,
    /// In radians, anticlockwise from the x axis.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<f64>,
}

impl Pose {
    pub(super) fn distance(self, other: Self) -> f64 {
        ((self.x - other.x).powi(2) + (self.y - other.y).powi(2)).sqrt()
    }
}

/// One image of a tracker.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// Robots and other things, each once. What it cannot see, it leaves out.
    pub poses: Vec<(Name, Pose)>,
    /// What has just happened.
    pub events: Vec<String>,
}

impl Frame {
    /// Refuses a frame that is too large, or has a bad name or pose.
    pub fn check(&self) -> Result<(), Misfit> {
        if self.poses.len().max(self.events.len()) > MAX_THINGS {
            return Err(Misfit(format!(
                "a frame has at most {MAX_THINGS} poses, and as many events"
            )));
        }
        for (name, pose) in &self.poses {
            check_name(name).map_err(|cause| Misfit(format!("`poses`: {cause}")))?;
            let parts = [("x", pose.x), ("y", pose.y), ("heading", pose.heading.unwrap_or(0.0))];
            let is_bad = |(_, value): &(&str, f64)| !(-LARGEST..=LARGEST).contains(value);
            if let Some((part, value)) = parts.into_iter().find(is_bad) {
                let cause = format!("`{part}` is {value:e}, and must be within ±{LARGEST:e}");
                return Err(Misfit(format!("the pose of `{name}`: {cause}")));
            }
        }
        Ok(())
    }
}
