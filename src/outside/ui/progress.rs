//! A line for each agent while the model works. Nothing is drawn unless standard error is a terminal.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

const WORKING: &str = "{spinner:.cyan} {prefix:14} {pos}/{len} {elapsed:.dim} {msg:.red}";

pub struct Progress {
    display: MultiProgress,
    bars: RefCell<HashMap<String, ProgressBar>>,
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

    pub fn end(&self, worker: &str, succeeded: bool) {
        let bars = self.bars.borrow();
        let Some(bar) = bars.get(worker) else { return };
        bar.inc(1);
        if !succeeded {
            bar.set_message("failed");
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
        Self { display: MultiProgress::with_draw_target(target), bars: RefCell::default() }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
