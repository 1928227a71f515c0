//! A trial's trajectories, as stored.

use serde::{Deserialize, Serialize};
use tutela_core::practice::{CompactPose, Point, Trajectory};
use tutela_core::{ActionId, Name};

use super::Storable;

#[derive(Serialize, Deserialize)]
pub struct StoredTrajectory {
    names: Vec<Name>,
    actions: Vec<String>,
    points: Vec<StoredPoint>,
    halvings: u32,
}

/// The step, its action, and a pose for each name.
#[derive(Serialize, Deserialize)]
pub struct StoredPoint(u32, Option<u16>, Vec<Option<StoredPose>>);

/// x, y and the heading.
type StoredPose = (f32, f32, Option<f32>);

impl Storable for Trajectory {
    type Stored = StoredTrajectory;

    fn to_stored(&self) -> StoredTrajectory {
        let Self { names, actions, points, halvings } = self;
        StoredTrajectory {
            names: names.clone(),
            actions: actions.clone(),
            points: points.to_stored(),
            halvings: *halvings,
        }
    }

    fn from_stored(
        StoredTrajectory { names, actions, points, halvings }: StoredTrajectory,
    ) -> Self {
        Self { names, actions, points: Vec::from_stored(points), halvings }
    }
}

impl Storable for Point {
    type Stored = StoredPoint;

    fn to_stored(&self) -> StoredPoint {
        let Self(step, action, spots) = self;
        let poses = spots.iter().map(|spot| spot.map(|CompactPose(x, y, heading)| (x, y, heading)));
        StoredPoint(*step, action.map(|action| action.0), poses.collect())
    }

    fn from_stored(StoredPoint(step, action, poses): StoredPoint) -> Self {
        let spots =
            poses.into_iter().map(|pose| pose.map(|(x, y, heading)| CompactPose(x, y, heading)));
        Self(step, action.map(ActionId), spots.collect())
    }
}
