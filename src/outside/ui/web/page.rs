//! The page as the rest of the program sees it: something to show things on, and to wait for.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::timeout;

use super::board::Board;
use super::desk::Desk;
use super::question::Question;
use super::workers::{Worker, Workers};
use crate::domain::change::Change;
use crate::domain::coverage::FileCoverage;
use crate::domain::highlight::Highlighter;
use crate::domain::review::{Review, Subject};
use crate::domain::text::shorten;
use crate::door::Visible;
use crate::outside::ui::dialog::Screen;
use crate::outside::ui::log;
use crate::report::page::{diff, markdown, review};
use crate::report::transcript;

/// A test run can print without end.
const MAX_MESSAGES: usize = 2_000;
const MAX_MESSAGE_CHARS: usize = 4_000;
/// A page that is away for no longer than this is being reloaded.
const RELOAD: Duration = Duration::from_secs(3);
/// How long an open page has to take in the end.
const FAREWELL: Duration = Duration::from_secs(2);

/// Like standard error, the page is the whole process's.
static PAGE: OnceLock<Page> = OnceLock::new();

#[derive(Default)]
pub struct Page {
    pub(super) board: Board,
    pub(super) desk: Desk,
    /// Told when the reader presses Close.
    pub(super) closed: Notify,
    /// Whether the last answer came from the page, and not from the terminal.
    pub(super) answered_last: AtomicBool,
    shown: OnceLock<Shown>,
    workers: Mutex<Workers>,
    unseen_notices: Mutex<Vec<Value>>,
    is_unread: AtomicBool,
}

/// The change, with what it takes to colour it.
pub struct Shown {
    pub change: Arc<Change>,
    pub head: Visible,
    pub highlight: Highlighter,
}

impl Page {
    /// None without `--web`.
    pub fn current() -> Option<&'static Self> {
        PAGE.get()
    }

    pub(super) fn create() -> &'static Self {
        log::copy_to(|text| PAGE.get().into_iter().for_each(|page| page.show(Screen::Notice(text))));
        PAGE.get_or_init(Self::default)
    }

    /// A command has one change.
    pub fn show_change(&self, subject: &Subject, coverage: &[FileCoverage], shown: Shown) {
        let shown = self.shown.get_or_init(|| shown);
        self.board.set("change", diff::change(subject, &shown.change, coverage));
        self.is_unread.store(true, Ordering::Relaxed);
    }

    pub fn show_review(&self, review: &Review) {
        self.board.set("findings", review.findings.iter().map(review::finding).collect());
        self.board.set("account", review::account(review));
    }

    /// The screens since the last heading are one step, which the page shows with its question.
    pub fn show(&self, screen: Screen) {
        let screen = match screen {
            Screen::Heading(title) => return self.begin_step(title),
            Screen::Review(review, _) => return self.show_review(review),
            Screen::Fixed(position) => return self.board.append("fixed", position.into(), usize::MAX),
            Screen::Notice(text) => {
                let text = shorten(text, MAX_MESSAGE_CHARS);
                self.board.append("messages", json!(text), MAX_MESSAGES);
                notice(&text)
            }
            Screen::Finding(position, finding, _) => {
                self.board.set_entry("findings", position, review::finding(finding));
                json!({"kind": "finding", "position": position})
            }
            Screen::Quote(title, text) => json!({"kind": "quote", "title": title, "body": markdown::of_model(text)}),
            Screen::Problem(title, text) => json!({"kind": "quote", "title": title, "body": [{"text": text}]}),
            Screen::Comment(opening, thread, code) => review::comment(opening, thread, code),
            Screen::Patch(patch) => json!({"kind": "patch", "text": patch}),
            Screen::Delivery(delivery) => {
                let write = |(title, text): (_, String)| json!({"title": title, "body": markdown::of_comment(&text)});
                let writes: Vec<_> = transcript::writes(delivery).into_iter().map(write).collect();
                json!({"kind": "delivery", "writes": writes})
            }
        };
        self.board.append("step", screen, MAX_MESSAGES);
    }

    /// Keeps a notice until the next question, also if another step begins first.
    pub(super) fn keep_in_sight(&self, text: &str) {
        self.unseen().push(notice(text));
    }

    fn begin_step(&self, title: &str) {
        let heading = json!({"kind": "heading", "text": title});
        self.board.set("step", [heading].into_iter().chain(self.unseen().clone()).collect());
    }

    fn unseen(&self) -> MutexGuard<'_, Vec<Value>> {
        self.unseen_notices.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn show_work(&self, worker: &str, change: impl FnOnce(&mut Worker)) {
        let mut workers = self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        change(workers.named(worker));
        self.board.set("progress", workers.to_json());
    }

    /// Gives the question's number.
    pub(super) fn ask(&self, question: &Question) -> u64 {
        let number = self.desk.open(question.form.clone());
        let mut shown = json!(question);
        shown["number"] = number.into();
        self.board.set("question", shown);
        self.unseen().clear();
        self.is_unread.store(false, Ordering::Relaxed);
        number
    }

    /// The colours of the file at a position in the change. This parses it, which takes a while.
    pub(super) fn colours(&self, position: usize) -> Option<Value> {
        let Shown { change, head, highlight } = self.shown.get()?;
        let file = change.files.get(position)?;
        let head = head.cleared(&file.path).unwrap_or_default();
        Some(json!(diff::colours(file, head.as_str(), *highlight)))
    }

    pub fn cancel_questions(&self) {
        self.desk.shut();
    }

    /// Waits until there is something to look at.
    pub async fn has_content(&self) {
        self.board.has_any(&["change", "question"]).await;
    }

    /// Whether a change is shown about which nothing was asked, so that nobody need have seen it yet.
    pub fn is_unread(&self) -> bool {
        self.is_unread.load(Ordering::Relaxed)
    }

    /// Says that the work is done, and waits until the reader presses Close or has closed the last tab.
    pub async fn stay_up(&self, exit_code: u8) {
        // Listening first, so that an instant Close is heard.
        let closed = self.closed.notified();
        self.board.set("ending", json!({"exitCode": exit_code, "staysUp": true}));
        let mut readers = self.board.readers();
        let deserted = async {
            loop {
                let _ = readers.wait_for(|count| *count == Some(0)).await;
                if timeout(RELOAD, readers.changed()).await.is_err() {
                    return;
                }
            }
        };
        tokio::select! {
            () = closed => {}
            () = deserted => {}
        }
    }

    /// Says that the command ends. A page hangs up once it has heard that.
    pub async fn end(&self, exit_code: u8) {
        self.board.set("ending", json!({"exitCode": exit_code, "staysUp": false}));
        let _ = timeout(FAREWELL, self.board.readers().wait_for(|count| count.unwrap_or(0) == 0)).await;
    }
}

fn notice(text: &str) -> Value {
    json!({"kind": "notice", "text": text})
}
