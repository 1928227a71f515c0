//! A client of a running hub's HTTP API, for the commands that speak to one.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, anyhow};
use awc::http::Method;
use awc::{Client, ClientRequest, Connector};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;
use tutela_core::log::Choice;
use tutela_core::recovery::Gap;
use tutela_hub::views::{Doubts, LessonList, LessonQuery, Order, ShowingList};
use tutela_hub::{Imported, NOTICE_HEADER, Recovered, Undo, Undone};
use tutela_runtime::link::Access;
use tutela_sheet::{Format, ImportOptions};
use uuid::Uuid;

use crate::failure::{bad_input, require};

/// Long enough for a hub to store the largest import.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct HubClient {
    client: Client,
    url: String,
}

fn file_query(format: Option<Format>, role: Option<&str>) -> Vec<(&'static str, String)> {
    let format = format.map(|format| if format == Format::Csv { "csv" } else { "jsonl" });
    let given = [("format", format), ("role", role)].into_iter();
    given.filter_map(|(key, value)| Some((key, value?.to_owned()))).collect()
}

impl HubClient {
    pub fn new(access: &Access) -> Self {
        let builder = Client::builder().connector(Connector::new().rustls_0_23(access.tls()));
        let builder = builder.bearer_auth(access.token()).disable_redirects().timeout(PATIENCE);
        Self {
            client: builder.finish(),
            url: access.urls()[0].as_str().trim_end_matches('/').into(),
        }
    }

    /// The lessons that `query` asks for, however many pages they take.
    pub async fn list(&self, mut query: LessonQuery) -> anyhow::Result<LessonList> {
        let mut lessons = Vec::new();
        let mut usage = query.usage.map(|_| BTreeMap::new());
        let wanted = query.limit.unwrap_or(usize::MAX);
        loop {
            query.limit = Some(wanted - lessons.len());
            let reply =
                self.call(self.request(Method::GET, "lessons", &query)?, Vec::new()).await?;
            let page: LessonList = serde_json::from_slice(&reply)?;
            let Some(last) = page.lessons.last().and_then(|lesson| lesson.revision) else {
                return Ok(LessonList { lessons, usage, ..page });
            };
            let bound = if query.order == Some(Order::Newest) {
                &mut query.before
            } else {
                &mut query.after
            };
            *bound = Some(last.0);
            lessons.extend(page.lessons);
            if let Some(usage) = &mut usage {
                usage.extend(page.usage.unwrap_or_default());
            }
        }
    }

    /// The file, and what the hub says that it leaves out.
    pub async fn export(
        &self,
        format: Format,
        role: Option<&str>,
    ) -> anyhow::Result<(Vec<u8>, Option<String>)> {
        let query = file_query(Some(format), role);
        self.send(self.request(Method::GET, "export", &query)?, Vec::new()).await
    }

    /// Imports some files, which stand end to end in `file` and have these `sizes`.
    pub async fn import(
        &self,
        file: Vec<u8>,
        sizes: &[usize],
        options: &ImportOptions,
        dry_run: bool,
    ) -> anyhow::Result<Imported> {
        let mut query = file_query(options.format, options.role.as_deref());
        query.extend(options.columns.action.iter().map(|column| ("action", column.clone())));
        query.extend(options.columns.ignore.iter().map(|column| ("ignore", column.clone())));
        query.extend(sizes[..sizes.len() - 1].iter().map(|size| ("size", size.to_string())));
        query.push(("dry_run", dry_run.to_string()));
        let request = self.request(Method::POST, "imports", &query)?;
        Ok(serde_json::from_slice(&self.call(request, file).await?)?)
    }

    pub async fn undo(&self, which: &Undo, dry_run: bool) -> anyhow::Result<Undone> {
        let request = self.request(Method::POST, "undo", &[("dry_run", dry_run)])?;
        Ok(serde_json::from_slice(&self.call(request, serde_json::to_vec(which)?).await?)?)
    }

    pub async fn doubts(&self) -> anyhow::Result<Doubts> {
        let request = self.request(Method::GET, "doubts", &[("limit", u32::MAX)])?;
        Ok(serde_json::from_slice(&self.call(request, Vec::new()).await?)?)
    }

    /// Confirms `lesson` under `id`, and returns the hub's receipt.
    pub async fn confirm(&self, id: Uuid, lesson: Uuid) -> anyhow::Result<Value> {
        let request = self.client.put(format!("{}/api/confirmations/{id}", self.url));
        let body = serde_json::to_vec(&serde_json::json!({ "lesson": lesson }))?;
        Ok(serde_json::from_slice(&self.call(request, body).await?)?)
    }

    /// Retires a robot, and says whether the hub has stored that.
    pub async fn retire(&self, robot: &str) -> anyhow::Result<bool> {
        let name = utf8_percent_encode(robot, NON_ALPHANUMERIC);
        let request = self.client.delete(format!("{}/api/robots/{name}", self.url));
        let reply: Value = serde_json::from_slice(&self.call(request, Vec::new()).await?)?;
        Ok(reply["stored"] == true)
    }

    pub async fn set_close_calls(&self, role: Option<&str>, guess: bool) -> anyhow::Result<()> {
        let request = self.client.put(format!("{}/api/close-calls", self.url));
        let body = serde_json::json!({"role": role, "guess": guess});
        self.call(request.content_type("application/json"), body.to_string().into()).await.map(drop)
    }

    /// Sets a robot's `guide` or `demonstration`, and gives the id that its lessons have, if any.
    pub async fn show(
        &self,
        robot: &str,
        way: &str,
        body: &Value,
    ) -> anyhow::Result<Option<String>> {
        let name = utf8_percent_encode(robot, NON_ALPHANUMERIC);
        let request = self.client.put(format!("{}/api/robots/{name}/{way}", self.url));
        let body = serde_json::to_vec(body)?;
        let reply: Value = serde_json::from_slice(&self.call(request, body).await?)?;
        Ok(reply["import"].as_str().map(String::from))
    }

    pub async fn showings(&self) -> anyhow::Result<ShowingList> {
        let request = self.client.get(format!("{}/api/showings", self.url));
        Ok(serde_json::from_slice(&self.call(request, Vec::new()).await?)?)
    }

    pub async fn status(&self) -> anyhow::Result<Value> {
        let request = self.client.get(format!("{}/api/status", self.url));
        Ok(serde_json::from_slice(&self.call(request, Vec::new()).await?)?)
    }

    pub async fn missing(&self) -> anyhow::Result<Vec<Gap>> {
        let mut status = self.status().await?;
        Ok(serde_json::from_value(status["missing"].take())?)
    }

    pub async fn recover(&self, id: &str, choice: Choice) -> anyhow::Result<Recovered> {
        let is_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        require!(is_id, "`{id}` is no id; `tutela recover` lists them");
        let request = self.client.post(format!("{}/api/missing/{id}", self.url));
        let body = serde_json::to_vec(&serde_json::json!({ "choice": choice }))?;
        Ok(serde_json::from_slice(&self.call(request, body).await?)?)
    }

    /// Any route under `/api`, with JSON both ways.
    pub async fn json(
        &self,
        method: Method,
        route: &str,
        query: &impl Serialize,
        body: Option<Value>,
    ) -> anyhow::Result<Value> {
        let body = body.map(|body| body.to_string().into_bytes()).unwrap_or_default();
        Ok(serde_json::from_slice(&self.call(self.request(method, route, query)?, body).await?)?)
    }

    fn request(
        &self,
        method: Method,
        route: &str,
        query: &impl Serialize,
    ) -> anyhow::Result<ClientRequest> {
        Ok(self.client.request(method, format!("{}/api/{route}", self.url)).query(query)?)
    }

    async fn call(&self, request: ClientRequest, body: Vec<u8>) -> anyhow::Result<Vec<u8>> {
        Ok(self.send(request, body).await?.0)
    }

    /// The reply's body, and its notice.
    async fn send(
        &self,
        request: ClientRequest,
        body: Vec<u8>,
    ) -> anyhow::Result<(Vec<u8>, Option<String>)> {
        let sent = request.send_body(body).await;
        let mut response = sent.map_err(|cause| anyhow!("cannot reach {}: {cause}", self.url))?;
        let reply = response.body().limit(usize::MAX).await.context("the hub's reply broke off")?;
        let status = response.status();
        if status.is_success() {
            let notice = response.headers().get(NOTICE_HEADER).and_then(|text| text.to_str().ok());
            return Ok((reply.into(), notice.map(String::from)));
        }
        let problem: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let error = match problem["error"]["message"].as_str() {
            Some(message) => anyhow!("{message}"),
            None => anyhow!("{} answered {status}", self.url),
        };
        Err(if status.is_client_error() { bad_input(error) } else { error })
    }
}
