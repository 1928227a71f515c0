//! TOML values that know their line, so that every error can name its place.

use std::ops::RangeInclusive;

use foldhash::HashSet;
use serde_json::Value as Json;
use toml::Spanned;
use toml::de::DeValue;

use crate::Reading;
use crate::name::{check_name, unknown};

/// What is wrong with a task file, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct TaskError {
    /// The line, from 1.
    pub line: usize,
    /// The key and the cause.
    pub message: String,
}

impl TaskError {
    pub(super) fn at(source: &str, offset: usize, message: String) -> Self {
        let line = 1 + source.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Self { line, message }
    }
}

pub(super) type Parsed<T> = Result<T, TaskError>;

/// A value in a task file.
#[derive(Clone)]
pub(super) struct Node<'a> {
    source: &'a str,
    offset: usize,
    path: String,
    pub key: &'a str,
    value: &'a DeValue<'a>,
}

impl<'a> Node<'a> {
    pub fn root(source: &'a str, value: &'a DeValue<'a>) -> Self {
        Self { source, offset: 0, path: String::new(), key: "", value }
    }

    pub fn error(&self, cause: impl AsRef<str>) -> TaskError {
        let place = if self.path.is_empty() { String::new() } else { format!("{}: ", self.path) };
        TaskError::at(self.source, self.offset, place + cause.as_ref())
    }

    fn expected(&self, what: &str) -> TaskError {
        self.error(format!("expected {what}, found {}", self.value.type_str()))
    }

    fn child(&self, key: &'a str, offset: usize, value: &'a Spanned<DeValue<'a>>) -> Self {
        let dot = if self.path.is_empty() || key.is_empty() { "" } else { "." };
        let path = format!("{}{dot}{key:.60}", self.path);
        Self { source: self.source, offset, path, key, value: value.get_ref() }
    }

    pub fn is_table(&self) -> bool {
        self.value.is_table()
    }

    /// The entries of a table whose keys are names that the user chose.
    pub fn entries(&self) -> Parsed<Vec<Self>> {
        let table = self.value.as_table().ok_or_else(|| self.expected("a table"))?;
        let entries = table.iter().map(|(key, value)| {
            let entry = self.child(key.get_ref(), key.span().start, value);
            check_name(entry.key).map_err(|cause| entry.error(cause))?;
            Ok(entry)
        });
        entries.collect()
    }

    /// Checks that this is a table with no keys but `known`.
    pub fn only(&self, known: &[&str]) -> Parsed<()> {
        match self.entries()?.iter().find(|entry| !known.contains(&entry.key)) {
            Some(stray) => Err(stray.error(unknown("key", stray.key, known.iter().copied()))),
            None => Ok(()),
        }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let (key, value) = self.value.as_table()?.get_key_value(key)?;
        Some(self.child(key.get_ref(), key.span().start, value))
    }

    pub fn need(&self, key: &str) -> Parsed<Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// Reads `key` with `read`, if it is there.
    pub fn maybe<T>(&self, key: &str, read: impl FnOnce(&Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// The entries of the table under `key`, which may be absent.
    pub fn entries_of(&self, key: &str) -> Parsed<Vec<Self>> {
        Ok(self.maybe(key, Self::entries)?.unwrap_or_default())
    }

    /// A list of at most `limit` different names, each as the key of its node.
    pub fn names(&self, limit: usize) -> Parsed<Vec<Self>> {
        let array = self.value.as_array().ok_or_else(|| self.expected("a list of names"))?;
        self.at_most(array.len(), limit, "names")?;
        let (mut names, mut seen) = (Vec::new(), HashSet::default());
        for item in array.iter() {
            let mut item = self.child("", item.span().start, item);
            item.key = item.name()?;
            if !seen.insert(item.key) {
                return Err(item.error(format!("`{}` is listed twice", item.key)));
            }
            names.push(item);
        }
        Ok(names)
    }

    pub fn at_most(&self, count: usize, limit: usize, what: &str) -> Parsed<()> {
        if count > limit {
            return Err(self.error(format!("{count} {what} are over the limit of {limit}")));
        }
        Ok(())
    }

    pub fn text(&self) -> Parsed<String> {
        self.value.as_str().map(Into::into).ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn name(&self) -> Parsed<&'a str> {
        let name = self.value.as_str().ok_or_else(|| self.expected("a name in quotes"))?;
        check_name(name).map_err(|cause| self.error(cause))?;
        Ok(name)
    }

    /// The meaning of one of a few `words`.
    pub fn word<T: Clone>(&self, words: &[(&str, T)]) -> Parsed<T> {
        let name = self.name()?;
        let found = words.iter().find(|(word, _)| *word == name);
        let known = words.iter().map(|(word, _)| *word);
        Ok(found.ok_or_else(|| self.error(unknown("value", name, known)))?.1.clone())
    }

    /// The value with all that it holds. It may be `depth` tables or arrays deep.
    pub fn json(&self, depth: usize) -> Parsed<Json> {
        let inner = |node: &Self| match depth {
            0 => Err(self.error("is nested too deeply")),
            _ => node.json(depth - 1),
        };
        match self.value {
            DeValue::Boolean(flag) => Ok((*flag).into()),
            DeValue::String(text) => Ok(text.as_ref().into()),
            DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix())
                .map(Into::into)
                .map_err(|_| self.error("is too large a whole number")),
            DeValue::Float(_) => self.number().map(Into::into),
            DeValue::Array(items) => {
                items.iter().map(|item| inner(&self.child("", item.span().start, item))).collect()
            }
            DeValue::Table(_) => {
                self.entries()?.iter().map(|entry| Ok((entry.key, inner(entry)?))).collect()
            }
            DeValue::Datetime(_) => Err(self.expected("a number, text, true or false")),
        }
    }

    pub fn flag(&self) -> Parsed<bool> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn number(&self) -> Parsed<f64> {
        let number = match self.value {
            DeValue::Integer(n) => {
                i64::from_str_radix(n.as_str(), n.radix()).ok().map(|n| n as f64)
            }
            DeValue::Float(n) => n.as_str().parse().ok(),
            _ => return Err(self.expected("a number")),
        };
        number.filter(|n: &f64| n.is_finite()).ok_or_else(|| self.error("must be a finite number"))
    }

    pub fn within(&self, range: RangeInclusive<f64>) -> Parsed<f64> {
        let number = self.number()?;
        if !range.contains(&number) {
            let (low, high) = range.into_inner();
            return Err(self.error(format!("must be from {low} to {high}, not {number}")));
        }
        Ok(number)
    }

    pub fn share(&self) -> Parsed<f64> {
        self.within(0.0..=1.0)
    }

    pub fn count(&self) -> Parsed<u32> {
        if !self.value.is_integer() {
            return Err(self.expected("a whole number"));
        }
        Ok(self.within(1.0..=f64::from(u32::MAX))? as u32)
    }

    pub fn reading(&self) -> Parsed<Reading> {
        match self.value {
            DeValue::Boolean(flag) => Ok(Reading::Bool(*flag)),
            DeValue::String(text) => Ok(Reading::Text(text.to_string())),
            DeValue::Integer(_) | DeValue::Float(_) => self.number().map(Reading::Number),
            _ => Err(self.expected("a single value")),
        }
    }
}
