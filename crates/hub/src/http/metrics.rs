//! The status, for Prometheus.

use std::fmt;

use actix_web::web::Data;
use actix_web::{HttpResponse, get};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;

use super::Problem;
use super::access::Reader;
use crate::Hub;
use crate::views::{RoleStatus, Status};

/// The status in the OpenMetrics text format.
// Client generators do not know the second type, which is a kind of the first.
#[utoipa::path(responses((status = 200, content((String = "text/plain"), (String = "application/openmetrics-text")))))]
#[get("/metrics")]
pub async fn metrics(_reader: Reader, hub: Data<Hub>) -> Result<HttpResponse, Problem> {
    let mut registry = Registry::with_prefix("tutela");
    let mut body = String::new();
    registry.register_collector(Box::new(hub.status().await?));
    text::encode(&mut body, &registry).expect("a string takes any text");
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(HttpResponse::Ok().content_type(kind).body(body))
}

type OfRole = fn(&RoleStatus) -> Option<f64>;

const OF_ROLES: [(&str, &str, OfRole); 10] = [
    ("lessons", "Live lessons", |role| Some(role.lessons as f64)),
    ("autonomy", "The share of recent replies decided alone", |role| role.autonomy),
    ("waiting_share", "The share of robots' recent time spent waiting", |role| {
        Some(role.waiting_share)
    }),
    ("done", "Whether the teaching is done", |role| Some(role.done.is.into())),
    ("errors_rising", "Whether checks have got worse", |role| Some(role.rising.errors.into())),
    ("new_situations_rising", "Whether robots ask again after a quiet time", |role| {
        Some(role.rising.new_situations.into())
    }),
    ("error_low", "The low end of the error rate's 95% interval", |role| Some(role.checks.low)),
    ("error_high", "The high end of the error rate's 95% interval", |role| Some(role.checks.high)),
    ("disputes", "Disputed states", |role| Some(role.disputes as f64)),
    ("disagreements", "Unsettled disagreements of shadow mode", |role| {
        Some(role.disagreements as f64)
    }),
];

impl Collector for Status {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let most_missing = self.missing.iter().map(|gap| gap.counts.entries).max().unwrap_or(0);
        let is_stopped = self.missing.iter().any(|gap| gap.stops_robots);
        let ahead = self.missing.iter().map(|gap| gap.agents).sum();
        for (name, help, value) in [
            ("revision", "The log's newest entry", self.revision.0),
            ("questions", "Open questions and checks", self.questions),
            ("paused", "Whether the fleet is paused", self.paused.into()),
            ("unreached", "Robots that a pause has not reached", self.unreached.count),
            (
                "stopped_by_loss",
                "Whether robots wait for a choice about missing entries",
                is_stopped.into(),
            ),
            (
                "refused_agents",
                "Addresses that agents were lately refused from",
                self.refused_agents.len() as u64,
            ),
            ("store_error", "Whether the last write failed", self.store_error.is_some().into()),
            (
                "missing_entries",
                "The most entries that an agent holds and the hub lacks",
                most_missing,
            ),
            ("agents_ahead", "Agents that hold entries which the hub lacks", ahead),
            ("checks_answered", "Blind checks with live answers", self.checks.answered),
            ("checks_wrong", "Those in which the robot was wrong", self.checks.wrong),
        ] {
            encoder
                .encode_descriptor(name, help, None, MetricType::Gauge)?
                .encode_gauge(&(value as f64))?;
        }
        for (name, help, value) in [
            ("decisions", "Actions chosen", self.decisions as f64),
            ("messages", "What robots sent to their teams", self.messages as f64),
            (
                "waited_seconds",
                "The time robots spent on questions",
                self.waited_ms as f64 / 1000.0,
            ),
        ] {
            let mut counter = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
            counter.encode_counter::<[(&str, &str); 0], _, f64>(&value, None)?;
        }
        for (name, help, value) in OF_ROLES {
            let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            for (role, status) in &self.roles {
                let Some(value) = value(status) else { continue };
                family.encode_family(&[("role", role.as_str())])?.encode_gauge(&value)?;
            }
        }
        let help = "What robots have achieved, as their programs or worlds count it";
        let mut family = encoder.encode_descriptor("outcomes", help, None, MetricType::Gauge)?;
        for (name, count) in &self.outcomes {
            let labels = [("outcome", name.as_str())];
            family.encode_family(&labels)?.encode_gauge(&(count.total as f64))?;
        }
        let mut family = encoder.encode_descriptor("robots", "Robots", None, MetricType::Gauge)?;
        for (role, RoleStatus { robots, .. }) in &self.roles {
            let counts = [robots.acting, robots.waiting, robots.paused, robots.offline];
            for (status, count) in
                ["acting", "waiting", "paused", "offline"].into_iter().zip(counts)
            {
                let labels = [("role", role.as_str()), ("status", status)];
                family.encode_family(&labels)?.encode_gauge(&(count as f64))?;
            }
        }
        Ok(())
    }
}
