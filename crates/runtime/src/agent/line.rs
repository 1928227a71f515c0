//! A line from a robot's program.

use std::collections::BTreeMap;

use serde::Deserialize;
use tutela_core::limits::MAX_INPUT_BYTES;
use tutela_core::name::check_name;
use tutela_core::practice::{End, Feedback};
use tutela_core::task::{Misfit, Role};
use tutela_core::{ActionId, Observation, Reading, Readings, Shown, State, Value};

use super::reply::{Code, Refusal};

/// A line from a robot's program, by name.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `robot` and `state`")]
pub struct Line {
    pub(super) robot: String,
    pub(super) role: Option<String>,
    pub(super) team: Option<String>,
    state: Option<Readings>,
    allowed: Option<Vec<String>>,
    context: Option<String>,
    picture: Option<String>,
    did: Option<String>,
    reward: Option<Reading>,
    end: Option<End>,
    pub(super) outcomes: Option<BTreeMap<String, u32>>,
    #[serde(default)]
    failed: bool,
    #[serde(default)]
    alive: bool,
    #[serde(default)]
    pub(super) leave: bool,
}

/// What a line asks for, in positions.
pub enum Request {
    /// An action.
    Decide(Observation),
    /// Nothing, but it may bring fresh values to share, and a reward.
    Alive(Option<State>, f64),
}

impl Request {
    /// What the robot has observed, if the line says.
    pub fn observed(&self) -> Option<&[Value]> {
        match self {
            Self::Decide(observation) => Some(&observation.observed),
            Self::Alive(observed, _) => observed.as_deref(),
        }
    }
}

impl Line {
    /// Reads a line, without its line break.
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(
                Code::TooLarge.because(format!("a line has at most {MAX_INPUT_BYTES} bytes"))
            );
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let line: Self = serde_json::from_slice(bytes).map_err(|error| explain(bytes, &error))?;
        for (field, name) in [("robot", Some(&line.robot)), ("team", line.team.as_ref())] {
            let placed = |cause| Misfit(format!("`{field}`: {cause}"));
            name.map_or(Ok(()), |name| check_name(name)).map_err(placed)?;
        }
        Ok(line)
    }

    /// What the line asks of a robot of `role`.
    pub fn request(&self, role: &Role) -> Result<Request, Misfit> {
        let observed = self.state.as_ref().map(|state| role.observation(state)).transpose()?;
        let reward = self.reward().map_err(in_field("reward"))?;
        if self.alive && self.end.is_some() {
            return Err(Misfit("`end` comes with the last `state`, and not with `alive`".into()));
        }
        if self.alive {
            return Ok(Request::Alive(observed, reward));
        }
        let missing = || Misfit("a line needs `state`, `alive` or `leave`".into());
        let barred = self.allowed.as_deref().map(|allowed| role.masked(allowed)).transpose();
        let waiting = &role.action(role.while_waiting).name;
        let shuns_waiting = self.allowed.as_ref().is_some_and(|allowed| !allowed.contains(waiting));
        Ok(Request::Decide(Observation {
            observed: observed.ok_or_else(missing)?,
            barred: barred.map_err(in_field("allowed"))?.unwrap_or_default(),
            failed: self.failed,
            did: self.did(role).map_err(in_field("did"))?,
            shown: self.shown()?,
            feedback: Feedback { reward, end: self.end, shuns_waiting },
        }))
    }

    fn reward(&self) -> Result<f64, Misfit> {
        match &self.reward {
            None => Ok(0.0),
            Some(Reading::Number(reward)) if reward.is_finite() => Ok(*reward),
            Some(other) => Err(Misfit(format!("expected a finite number, found {other}"))),
        }
    }

    fn did(&self, role: &Role) -> Result<Option<ActionId>, Misfit> {
        let did = self.did.as_deref().map(|name| role.action_named(name)).transpose()?;
        if did.is_some_and(|action| role.action(action).is_message()) {
            return Err(Misfit("that is a message, which the agent sends by itself".into()));
        }
        Ok(did)
    }

    fn shown(&self) -> Result<Option<Box<Shown>>, Misfit> {
        let shown = Shown::parse(self.context.clone(), self.picture.as_deref())?;
        Ok((!shown.is_empty()).then(|| Box::new(shown)))
    }
}

fn in_field(field: &str) -> impl Fn(Misfit) -> Misfit {
    move |cause| Misfit(format!("`{field}`: {cause}"))
}

/// Reads a bad line again to find the field, which is too slow to track for every good one.
fn explain(bytes: &[u8], error: &serde_json::Error) -> Refusal {
    let mut reader = serde_json::Deserializer::from_slice(bytes);
    let path = serde_path_to_error::deserialize::<_, Line>(&mut reader).err();
    let path = path.map(|error| error.path().to_string()).filter(|path| path.len() > 1);
    let place = path.map(|path| format!("`{path:.300}`: ")).unwrap_or_default();
    let around = &bytes[error.column().saturating_sub(3).min(bytes.len())..];
    let around = String::from_utf8_lossy(&around[..around.len().min(6)]).to_lowercase();
    let hint = if error.is_syntax() && (around.contains("nan") || around.contains("inf")) {
        r#"; JSON has no bare NaN or Infinity, so write "nan", "inf" or "-inf", in quotes"#
    } else {
        ""
    };
    Code::Unreadable.because(format!("{place}{:.600}{hint}", error.to_string()))
}
