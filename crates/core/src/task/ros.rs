//! How a role's features and actions map to ROS topics. Only the Python package acts on it.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value as Json;

/// A role's `ros` table, with its defaults filled in.
#[derive(Clone, Debug, Serialize)]
pub struct RosMapping {
    pub(super) rate_hz: f64,
    pub(super) stale_after_ms: u32,
    pub(super) picture: Option<Subscription>,
    /// By feature.
    pub(super) observes: IndexMap<String, FeatureSource>,
    /// By topic.
    pub(super) publishes: IndexMap<String, Publication>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Subscription {
    pub topic: String,
    #[serde(rename = "type")]
    pub message_type: String,
    pub stale_after_ms: u32,
    pub latched: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct FeatureSource {
    pub subscription: Subscription,
    /// Absent exactly when a `model` embeds the whole message.
    pub field: Option<String>,
    pub model: Option<String>,
    /// What the field holds for each value of a choice.
    pub values: IndexMap<String, Json>,
    pub no_return: Option<f64>,
    pub yaw_deg: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Publication {
    #[serde(rename = "type")]
    pub message_type: String,
    pub repeat: bool,
    pub joystick: Option<String>,
    /// The fields of each action's message.
    pub actions: IndexMap<String, Json>,
}
