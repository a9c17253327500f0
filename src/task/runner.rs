//! Gets each task its answer: from the store, from a model, or from someone outside.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use tracing::{debug, info, warn};

use super::advance::Advance;
use super::answer::Answer;
use super::answerer::Answerer;
use super::budget::{Budget, Promise};
use super::cap::Cap;
use super::definition::Task;
use super::dialogue::Dialogue;
use super::ids::ItemIds;
use super::models::Models;
use super::prompts;
use super::record::{Failure, Record};
use super::request::Requests;
use super::shared_part::SharedPart;
use super::step::Step;
use super::store::{Receipt, TaskStore};
use super::tools::Tools;
use crate::config::Settings;
use crate::domain::usage::Usage;
use crate::door::Cleared;
use crate::outside::llm::Model;
use crate::outside::ui::Progress;

pub struct Setup<'a> {
    pub store: TaskStore,
    pub answerer: Answerer,
    pub tools: Tools,
    pub cap: Cap,
    pub settings: &'a Settings,
    pub date: &'a str,
    pub progress: Progress,
}

/// The prompt files of the tasks that must be answered before the pipeline can go on.
#[derive(Debug, thiserror::Error)]
#[error("tasks are waiting for answers")]
pub struct Waiting(pub Vec<PathBuf>);

pub struct Runner {
    store: TaskStore,
    answerer: Answerer,
    tools: Arc<Tools>,
    budget: Budget,
    slots: Semaphore,
    allowed_time: Duration,
    max_tool_turns: usize,
    date: String,
    progress: Progress,
    log: RefCell<Log>,
}

struct Log {
    deadline: Instant,
    records: Vec<Record>,
    waiting: Vec<String>,
    /// Of the tasks that had no answer.
    shared_parts: Vec<SharedPart>,
}

impl Runner {
    pub fn new(setup: Setup) -> Self {
        let Setup { store, answerer, tools, cap, settings, date, progress } = setup;
        let allowed_time = settings.deadline.0;
        Self {
            store,
            progress,
            answerer,
            tools: Arc::new(tools),
            budget: Budget::new(cap),
            slots: Semaphore::new(settings.concurrency.get().min(Semaphore::MAX_PERMITS)),
            allowed_time,
            max_tool_turns: settings.max_tool_turns,
            date: date.into(),
            log: RefCell::new(Log {
                deadline: Instant::now() + allowed_time,
                records: Vec::new(),
                waiting: Vec::new(),
                shared_parts: Vec::new(),
            }),
        }
    }

    /// A task about several items, and the ids that it gives them: `wanted`, unless it was offered under others.
    pub fn task_about(
        &self,
        step: Step,
        number: usize,
        wanted: ItemIds,
        text: impl Fn(&ItemIds) -> Cleared,
    ) -> (Task, ItemIds) {
        let task = Task::numbered(step, number, text(&wanted.by_position()));
        let ids = self.store.ids_offered(&task, &wanted).unwrap_or(wanted);
        (task.with_ids(&ids, text(&ids)), ids)
    }

    pub async fn run<A: Answer>(&self, task: &Task) -> Result<A, Failure> {
        self.run_within(task, 0).await
    }

    /// `position` says whose share the task is in. Tasks at one position, which share a prefix, stay together.
    pub async fn run_within<A: Answer>(&self, task: &Task, position: usize) -> Result<A, Failure> {
        let worker = task.worker();
        let mut record = Record { worker: worker.into(), ..Record::default() };
        self.progress.begin(worker);
        let result = self.answer(task, position, &mut record).await.map_err(|failure| self.as_first_worded(failure));
        let succeeded = matches!(result, Ok(_) | Err(Failure::Waiting | Failure::TooLong(_)));
        self.progress.end(worker, succeeded, record.usage);
        match &result {
            Ok(_) => info!("{}: {} answer bytes, {} tool calls", task.id, record.answer_bytes, record.tool_calls),
            Err(Failure::Waiting) => self.log.borrow_mut().waiting.push(task.id.clone()),
            Err(failure) => {
                // The run's report gives each cause once, however many tasks share it.
                info!("{}: {}", task.id, if failure.is_too_long() { "too long" } else { "failed" });
                debug!("{}: {failure}", task.id);
                record.failure = Some(failure.clone());
            }
        }
        self.log.borrow_mut().records.push(record);
        result
    }

    /// Stores an answer that was put together from a task's parts, so that the whole counts as answered.
    pub fn settle<A: Answer>(&self, task: &Task, answer: &A) {
        let mut log = self.log.borrow_mut();
        let parts = log.records.iter_mut().filter(|record| record.worker == task.worker());
        parts.for_each(|record| drop(record.failure.take_if(|failure| failure.is_too_long())));
        let model = self.model().map(|model| model.name.clone()).unwrap_or_default();
        self.save(task, answer, &Receipt { model, usage: Usage::default() });
    }

    /// Keeps room for answers that are still to be asked for.
    pub fn promise(&self, amount: Usage) -> Promise<'_> {
        self.budget.promise(amount)
    }

    pub fn advance(&self) -> &Advance {
        &self.budget.advance
    }

    /// Time that a person spent deciding does not count against the model.
    pub fn restart_clock(&self) {
        self.log.borrow_mut().deadline = Instant::now() + self.allowed_time;
    }

    pub fn model(&self) -> Option<&Model> {
        match &self.answerer {
            Answerer::Model(models, _) => Some(models.main()),
            _ => None,
        }
    }

    /// With a model, what this run spent. Otherwise what the answers cost, as far as receipts tell.
    pub fn spent(&self) -> Usage {
        match self.answerer {
            Answerer::Model(..) => self.budget.spent(),
            _ => self.log.borrow().records.iter().map(|record| record.usage).sum(),
        }
    }

    /// The display would tear whatever is printed or asked next.
    pub fn clear_progress(&self) {
        self.progress.clear();
    }

    /// Why the first task that failed did.
    pub fn failure(&self) -> Option<Failure> {
        self.log.borrow().records.iter().find_map(|record| record.failure.clone())
    }

    /// What the tasks so far took.
    pub fn records(&self) -> Vec<Record> {
        self.log.borrow().records.clone()
    }

    /// Whether a task of any other step than this one waits for its answer.
    pub fn waits_for_more_than(&self, step: Step) -> bool {
        self.log.borrow().waiting.iter().any(|id| id.split('.').next() != Some(step.name()))
    }

    pub fn stop_if_waiting(&self) -> Result<(), Waiting> {
        let waiting: Vec<_> = self.log.borrow().waiting.iter().map(|id| self.store.prompt_path(id)).collect();
        if waiting.is_empty() { Ok(()) } else { Err(Waiting(waiting)) }
    }

    /// What the tasks that were offered have in common.
    pub fn shared_parts(&self) -> Vec<SharedPart> {
        self.log.borrow().shared_parts.clone()
    }

    /// Tasks that fail for one cause get one failure, which is then reported once.
    fn as_first_worded(&self, failure: Failure) -> Failure {
        let log = self.log.borrow();
        let mut earlier = log.records.iter().filter_map(|record| record.failure.as_ref());
        earlier.find(|earlier| earlier.has_same_cause(&failure)).cloned().unwrap_or(failure)
    }

    async fn answer<A: Answer>(&self, task: &Task, position: usize, record: &mut Record) -> Result<A, Failure> {
        self.store.retire_stale(task);
        if let Some(answer) = self.stored(task, record)? {
            return Ok(answer);
        }
        // The date is no part of the task's hash, so that a run can resume on the next day.
        let instructions =
            format!("{}\n\n{}", task.step.instructions(), prompts::fill("date", &[("date", &self.date)]));
        let instructions = self.tools.tree.door.text(&instructions);
        let offered = self.store.offer(task, &instructions).map_err(|error| Failure::Other(format!("{error:#}")))?;
        if let Some(part) = offered {
            part.add_to(&mut self.log.borrow_mut().shared_parts);
        }
        match &self.answerer {
            Answerer::Model(models, share) if share.is_none_or(|share| position % share.count + 1 == share.index) => {
                let deadline = self.log.borrow().deadline;
                if Instant::now() >= deadline {
                    return Err(Failure::PastDeadline);
                }
                timeout_at(deadline, self.ask(models, task, &instructions, record))
                    .await
                    .unwrap_or(Err(Failure::PastDeadline))
            }
            Answerer::Model(..) | Answerer::Outside(_) => Err(Failure::Waiting),
            Answerer::Nobody => Err(Failure::Other("its task was not answered".into())),
        }
    }

    fn stored<A: Answer>(&self, task: &Task, record: &mut Record) -> Result<Option<A>, Failure> {
        let Some(text) = self.store.answer(&task.id) else { return Ok(None) };
        let receipt = self.store.receipt(&task.id);
        let Answerer::Model(models, _) = &self.answerer else {
            record.usage = receipt.map_or(Usage { cost: None, ..Usage::default() }, |receipt| receipt.usage);
            record.answer_bytes = text.len();
            return self.take_from_outside(task, &text);
        };
        let same_model =
            receipt.is_none_or(|receipt| models.for_step(task.step).any(|host| host.name() == receipt.model));
        let answer = task.read(&text).ok().filter(|_| same_model);
        match answer {
            Some(_) => record.answer_bytes = text.len(),
            None => self.store.set_aside(&task.id, "stale"),
        }
        Ok(answer)
    }

    /// An unusable answer is asked for again once.
    fn take_from_outside<A: Answer>(&self, task: &Task, text: &str) -> Result<Option<A>, Failure> {
        let problem = match task.read(text) {
            Ok(answer) => return Ok(Some(answer)),
            Err(problem) => crate::domain::text::shorten(&problem, 300).into_owned(),
        };
        if matches!(self.answerer, Answerer::Nobody) || self.store.was_set_aside(&task.id, "unusable") {
            return Err(Failure::Other(format!("its answer could not be used: {problem}")));
        }
        warn!("out/{}.json could not be used, and is now in set-aside/: {problem}. Answer the task again.", task.id);
        self.store.set_aside(&task.id, "unusable");
        Ok(None)
    }

    async fn ask<A: Answer>(
        &self,
        models: &Models,
        task: &Task,
        instructions: &Cleared,
        record: &mut Record,
    ) -> Result<A, Failure> {
        let _slot = self.slots.acquire().await;
        let deadline = self.log.borrow().deadline;
        let mut first_failure = None;
        let mut hosts = models.for_step(task.step).peekable();
        while let Some(host) = hosts.next() {
            let has_fallback = hosts.peek().is_some();
            let requests =
                Requests { task, host, budget: &self.budget, progress: &self.progress, deadline, has_fallback };
            let (tools, max_tool_turns) = (&self.tools, self.max_tool_turns);
            match (Dialogue { requests, instructions, tools, max_tool_turns, record }).hold().await {
                Ok(answer) => {
                    record.fallback = first_failure.map(|_| host.name().into());
                    self.save(task, &answer, &Receipt { model: host.name().into(), usage: record.usage });
                    return Ok(answer);
                }
                Err(
                    failure @ (Failure::TooLong(_)
                    | Failure::OutOfBudget(_)
                    | Failure::BudgetLost(..)
                    | Failure::PastDeadline),
                ) => {
                    return Err(failure);
                }
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        Err(first_failure.unwrap_or(Failure::Waiting))
    }

    /// The answer is in hand, so failing to store it costs only a later resume.
    fn save<A: Answer>(&self, task: &Task, answer: &A, receipt: &Receipt) {
        if let Err(error) = self.store.save(&task.id, answer, receipt) {
            warn!("{error:#}");
        }
    }
}
