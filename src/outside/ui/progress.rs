//! A line for each agent while the model works, here and on the page. Where standard error is no terminal, only waits
//! are said.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::log;
use super::web::{Page, Worker};
use crate::domain::usage::Usage;

const WORKING: &str = "{spinner:.cyan} {prefix:14} {pos}/{len} {elapsed:.dim} {wide_msg:.red}";
const FAILED: &str = "failed";
/// A log gets one line for all the waits that end within this time of the last one that it was told of.
const QUIET: Duration = Duration::from_secs(15);

pub struct Progress {
    display: MultiProgress,
    bars: RefCell<HashMap<String, ProgressBar>>,
    quiet_until: Cell<Option<Instant>>,
}

/// Says on a worker's line what it waits for, until this is dropped.
pub struct Wait {
    worker: String,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// Verbose logs would tear the display, and say the same, so they replace it.
    pub fn on_terminal() -> Self {
        if tracing::enabled!(tracing::Level::INFO) { Self::hidden() } else { Self::to(ProgressDrawTarget::stderr()) }
    }

    pub fn hidden() -> Self {
        Self::to(ProgressDrawTarget::hidden())
    }

    pub fn begin(&self, worker: &str) {
        on_page(worker, |worker| worker.begun += 1);
        if self.display.is_hidden() {
            return;
        }
        let mut bars = self.bars.borrow_mut();
        let bar = bars.entry(worker.into()).or_insert_with(|| {
            let style = ProgressStyle::with_template(WORKING).unwrap_or_else(|_| ProgressStyle::default_spinner());
            self.display
                .add(ProgressBar::new(0).with_style(style.tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏✓")).with_prefix(worker.to_owned()))
        });
        if bar.is_finished() {
            bar.reset();
            bar.set_length(0);
        }
        bar.inc_length(1);
        bar.enable_steady_tick(Duration::from_millis(120));
    }

    /// `cause` completes "The model host ".
    pub fn wait(&self, worker: &str, cause: &str, time: Duration) -> Wait {
        let text = format!("waiting {} s: the model host {cause}", time.as_secs_f64().ceil());
        let ends = Instant::now() + time;
        if self.display.is_hidden() && self.quiet_until.get().is_none_or(|until| ends > until) {
            self.quiet_until.set(Some(ends + QUIET));
            log::say(&text);
        }
        on_page(worker, |worker| worker.wait = Some(text.clone()));
        let bar = self.bars.borrow().get(worker).filter(|bar| bar.message() != FAILED).cloned();
        Wait { worker: worker.into(), bar: bar.inspect(|bar| bar.set_message(text)) }
    }

    pub fn end(&self, worker: &str, succeeded: bool, usage: Usage) {
        on_page(worker, |worker| {
            worker.ended += 1;
            worker.has_failed |= !succeeded;
            worker.usage += usage;
        });
        let bars = self.bars.borrow();
        let Some(bar) = bars.get(worker) else { return };
        bar.inc(1);
        if !succeeded {
            bar.set_message(FAILED);
        }
        if bar.length() == Some(bar.position()) {
            bar.finish();
        }
    }

    pub fn clear(&self) {
        for (_, bar) in self.bars.borrow_mut().drain() {
            bar.finish_and_clear();
            self.display.remove(&bar);
        }
    }

    fn to(target: ProgressDrawTarget) -> Self {
        Self {
            display: MultiProgress::with_draw_target(target),
            bars: RefCell::default(),
            quiet_until: Cell::default(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        on_page(&self.worker, |worker| worker.wait = None);
        if let Some(bar) = self.bar.as_ref().filter(|bar| bar.message() != FAILED) {
            bar.set_message("");
        }
    }
}

fn on_page(worker: &str, change: impl FnOnce(&mut Worker)) {
    if let Some(page) = Page::current() {
        page.show_work(worker, change);
    }
}
