//! What the page shows, in named sections. A reader gets all of them first, and then each one that changes.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::Stream;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use crate::outside::ui::log;
use crate::report::defuse;

/// Changes that follow each other this closely go out as one.
const PAUSE: Duration = Duration::from_millis(15);
/// After a large event the next one waits longer, so that a flood of output does not swamp the page.
const PAUSE_A_BYTE: Duration = Duration::from_nanos(500);
const MAX_PAUSE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Board {
    sections: watch::Sender<Sections>,
    /// How many pages are open. None until the first one is.
    readers: watch::Sender<Option<usize>>,
}

#[derive(Default)]
struct Sections {
    version: u64,
    /// Each with the version at which it last changed.
    by_name: BTreeMap<&'static str, (u64, Value)>,
}

/// Counts as an open page until it is dropped.
struct Reader {
    sections: watch::Receiver<Sections>,
    version: u64,
    count: watch::Sender<Option<usize>>,
}

impl Board {
    pub fn set(&self, name: &'static str, value: Value) {
        let value = harmless(value);
        self.change(name, |section| std::mem::replace(section, value) != *section);
    }

    /// Replaces an entry of a section that is a list.
    pub fn set_entry(&self, name: &'static str, position: usize, value: Value) {
        let value = harmless(value);
        self.change(name, |list| list.get_mut(position).is_some_and(|entry| std::mem::replace(entry, value) != *entry));
    }

    /// Adds to a section that is a list, of which the first entry and the latest `limit` are kept.
    pub fn append(&self, name: &'static str, value: Value, limit: usize) {
        let value = harmless(value);
        self.change(name, |section| {
            let mut list = if let Value::Array(list) = section.take() { list } else { Vec::new() };
            list.push(value);
            if list.len() - 1 > limit {
                list.remove(1);
            }
            *section = list.into();
            true
        });
    }

    /// Waits until one of these sections has been set.
    pub async fn has_any(&self, names: &[&str]) {
        let has_any = |sections: &Sections| names.iter().any(|name| sections.by_name.contains_key(name));
        let _ = self.sections.subscribe().wait_for(has_any).await;
    }

    pub fn readers(&self) -> watch::Receiver<Option<usize>> {
        self.readers.subscribe()
    }

    /// Never ends. Each item is a JSON object of sections, on one line.
    pub fn follow(&self) -> impl Stream<Item = String> + use<> {
        self.readers.send_modify(|count| *count = Some(count.unwrap_or(0) + 1));
        let mut reader = Reader { sections: self.sections.subscribe(), version: 0, count: self.readers.clone() };
        reader.sections.mark_changed();
        futures::stream::unfold((reader, Instant::now()), |(mut reader, rested)| async move {
            reader.sections.changed().await.ok()?;
            sleep_until(rested.max(Instant::now() + PAUSE)).await;
            let news = reader.news();
            let rested = Instant::now() + PAUSE_A_BYTE.mul_f64(news.len() as f64).min(MAX_PAUSE);
            Some((news, (reader, rested)))
        })
    }

    /// `edit` says whether it changed anything.
    fn change(&self, name: &'static str, edit: impl FnOnce(&mut Value) -> bool) {
        self.sections.send_if_modified(|sections| {
            let (version, section) = sections.by_name.entry(name).or_default();
            let has_changed = edit(section);
            if has_changed {
                sections.version += 1;
                *version = sections.version;
            }
            has_changed
        });
    }
}

impl Reader {
    fn news(&mut self) -> String {
        let sections = self.sections.borrow_and_update();
        let changed = sections.by_name.iter().filter(|(_, (version, _))| *version > self.version);
        let news: BTreeMap<_, _> = changed.map(|(name, (_, section))| (name, section)).collect();
        self.version = sections.version;
        serde_json::to_string(&news).expect("values with names can be serialised")
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.count.send_modify(|count| *count = count.map(|count| count - 1));
    }
}

/// All that the page gets passes here, and loses credentials and the characters that hide or reorder text.
pub fn harmless(value: Value) -> Value {
    match value {
        Value::String(text) => defuse::printable(&log::redact(&text)).into(),
        Value::Array(list) => list.into_iter().map(harmless).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, harmless(value))).collect(),
        other => other,
    }
}
