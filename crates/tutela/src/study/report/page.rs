//! A report as one HTML file that needs nothing else.

use std::fmt::{Display, Formatter, Result};

use html_escape::encode_quoted_attribute as text;
use indexmap::IndexMap;
use serde::Serialize;

use super::{Claim, Figure};

/// What the page shows. Its first four fields also open `results.json`.
#[derive(Serialize)]
pub(super) struct Page {
    pub study: &'static str,
    pub version: &'static str,
    pub seeds: Vec<u64>,
    pub claims: IndexMap<String, Claim>,
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub lead: String,
    #[serde(skip)]
    pub blocks: Vec<Block>,
    #[serde(skip)]
    pub has_means: bool,
}

pub(super) enum Block {
    Heading(String),
    Text(String),
    Table(Vec<String>, Vec<Vec<String>>),
    Figure(Figure),
}

impl Display for Page {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { study, version, seeds, claims, title, lead, blocks, .. } = self;
        let (title, lead, style) = (text(title), text(lead), include_str!("page.css"));
        let (count, first) = (seeds.len(), seeds.first().unwrap_or(&1));
        writeln!(
            f,
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Tutela</title>
<style>{style}</style>
<header><p class="kicker">Tutela study · {study}</p><h1>{title}</h1><p>{lead}</p></header>
<main>
<ul class="claims">"#
        )?;
        for claim in claims.values() {
            let (tone, mark, verdict) = claim.verdict.names();
            let [says, found] = [&claim.says, &claim.found].map(text);
            writeln!(
                f,
                r#"<li class="{tone}"><span>{mark} {verdict}</span><b>{says}</b><p>{found}</p>"#
            )?;
        }
        writeln!(f, "</ul>")?;
        blocks.iter().try_for_each(|block| block.fmt(f))?;
        let figures = match count {
            ..2 => "One seed gives no intervals",
            _ if self.has_means => "Figures are means over them, with 95% intervals by Student's t",
            2..6 => "Figures are medians over them, with their range",
            _ => "Figures are medians over them, with 95% intervals",
        };
        writeln!(
            f,
            r#"</main>
<footer>Seeds: {count}, from {first}. {figures}. A claim that compares is judged by the 95%
interval of a mean. The numbers are in <a href="results.json">results.json</a>. Made by
<code>tutela study {study}</code>, version {version}.</footer>
</html>"#
        )
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Heading(heading) => writeln!(f, "<h2>{}</h2>", text(heading)),
            Self::Text(words) => writeln!(f, "<p>{}</p>", text(words)),
            Self::Table(headings, rows) => {
                write!(f, r#"<div class="panel" tabindex="0"><table><thead><tr>"#)?;
                headings.iter().try_for_each(|it| write!(f, "<th>{}", text(it)))?;
                writeln!(f, "<tbody>")?;
                for row in rows {
                    write!(f, "<tr>")?;
                    row.iter().try_for_each(|cell| write!(f, "<td>{}", text(cell)))?;
                }
                writeln!(f, "</table></div>")
            }
            Self::Figure(Figure { name, caption, svg }) => {
                let (name, caption) = (text(name), text(caption));
                writeln!(
                    f,
                    r#"<figure><div class="panel" tabindex="0" role="img" aria-label="{caption}">
{svg}</div><figcaption>{caption} <a href="{name}.svg">SVG</a></figcaption></figure>"#
                )
            }
        }
    }
}
