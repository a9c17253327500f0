//! One pull request with everything around it, and what people see there.

use std::path::PathBuf;

use tempfile::TempDir;

use super::checkout;
use super::event::Event;
use super::git::{Edit, WorkTree};
use super::github::GitHub;
use super::github::dialect::Forge;
use super::github::people::{MAINTAINER, PERSONAL, is_ours};
use super::github::talk::{Place, Review, Thread};
use super::job::{Action, Job, Process};
use super::model::{API_KEY, CLAUDE, Model};
use super::run::claims_clean;
use super::sample::{self, Defect};
use super::server::Proxy;

pub struct World {
    pub github: GitHub,
    pub model: Model,
    pub proxy: Proxy,
    process: Process,
    root: TempDir,
}

impl World {
    /// The sample pull request.
    pub fn new() -> Self {
        Self::with(&[], &[])
    }

    /// The sample pull request, with further files in its base and in its change.
    pub fn with(base: &[Edit], change: &[Edit]) -> Self {
        Self::only(base, &[&sample::change(), change].concat())
    }

    /// The sample repository, with a pull request that holds nothing but `change`.
    pub fn only(base: &[Edit], change: &[Edit]) -> Self {
        Self::only_on(Forge::GitHub, base, change)
    }

    /// The sample pull request on any forge.
    pub fn on(forge: Forge) -> Self {
        Self::only_on(forge, &[], &sample::change())
    }

    pub fn only_on(forge: Forge, base: &[Edit], change: &[Edit]) -> Self {
        let root = TempDir::new().unwrap();
        let github = GitHub::start(forge, &root.path().join("github"), &[&sample::base(), base].concat(), change);
        let model = Model::start();
        let proxy = Proxy::start(&[&github.server, &model.server]);
        Self { github, model, proxy, process: Process::default(), root }
    }

    /// The action on `pull_request`, with a default checkout, a token that can post, and a model.
    pub fn action(&self) -> Action<'_> {
        Action::new(self)
    }

    /// A command in an empty folder, with a model and no GitHub token.
    pub fn cli(&self, args: &[&str]) -> Job<'_> {
        Job::new(self, args)
            .env("ANTHROPIC_API_KEY", API_KEY)
            .env("ANTHROPIC_BASE_URL", &self.model.url())
            .env("ANTHROPIC_MODEL", CLAUDE)
    }

    /// `pr` or `check` on the pull request's address, with a person's token.
    pub fn by_address(&self, command: &str, flags: &[&str]) -> Job<'_> {
        let address = self.github.state().pull_url();
        self.cli(&[&[command, &address], flags].concat()).token(PERSONAL)
    }

    pub fn forge(&self) -> Forge {
        self.github.state().forge
    }

    /// A developer's clone, on the pull request's branch.
    pub fn clone_branch(&self) -> WorkTree {
        checkout::clone(&self.folder("clone"), &self.github.state())
    }

    /// A new, empty folder that lasts as long as the world.
    pub fn folder(&self, name: &str) -> PathBuf {
        TempDir::with_prefix_in(name, &self.root).unwrap().keep()
    }

    /// A writer's comment in the conversation, and the action that it starts.
    pub fn told(&self, words: &str) -> (u64, Action<'_>) {
        let comment = self.github.say(MAINTAINER, words);
        (comment, self.action().event(Event::IssueComment(comment)))
    }

    pub fn process(&self) -> Process {
        self.process.clone()
    }

    pub fn push(&self, edits: &[Edit]) {
        self.github.state().pull.push(edits);
    }

    pub fn head(&self) -> String {
        self.github.state().pull.head.clone()
    }

    /// Runs the action once with a model that finds these defects, and forgets the prompts.
    #[track_caller]
    pub fn review(&self, defects: &[&Defect]) {
        self.model.finds(defects);
        self.action().run().complete();
        self.model.forget();
    }

    /// The product's submitted reviews, oldest first.
    pub fn reviews(&self) -> Vec<Review> {
        // Elsewhere, a review with no body only carries a comment.
        let counts_empty = self.forge() == Forge::GitHub;
        self.github
            .state()
            .talk
            .reviews
            .iter()
            .filter(|review| review.submitted && is_ours(&review.author) && (counts_empty || !review.body.is_empty()))
            .cloned()
            .collect()
    }

    /// What people see of the body of the product's latest review.
    #[track_caller]
    pub fn body(&self) -> String {
        visible(&self.reviews().last().expect("no review was posted").body)
    }

    /// The threads that the product began and people can see.
    pub fn threads(&self) -> Vec<Thread> {
        let talk = &self.github.state().talk;
        talk.threads
            .iter()
            .filter(|thread| talk.is_public(thread) && is_ours(&thread.opening().author))
            .cloned()
            .collect()
    }

    pub fn threads_on(&self, defect: &Defect) -> Vec<Thread> {
        self.threads().into_iter().filter(|thread| visible(&thread.opening().body).contains(&defect.mark)).collect()
    }

    #[track_caller]
    pub fn thread_on(&self, defect: &Defect) -> Thread {
        let mut threads = self.threads_on(defect);
        assert_eq!(threads.len(), 1, "expected one thread on `{}`\n{}", defect.mark, self.published());
        threads.remove(0)
    }

    /// Each defect has one thread, at its own place, and the product began no other.
    #[track_caller]
    pub fn assert_posted(&self, defects: &[&Defect]) {
        for defect in defects {
            assert_eq!(self.thread_on(defect).place, Place::of(defect), "the place of `{}`", defect.mark);
        }
        assert_eq!(self.threads().len(), defects.len(), "further threads were posted\n{}", self.published());
    }

    /// Whether the body of one of the product's reviews names the defect, apart from the prompt for a coding agent.
    pub fn is_listed(&self, defect: &Defect) -> bool {
        let lists = |body: String| {
            body.split("<summary>Prompt for a coding agent").take(1).any(|text| text.contains(&defect.mark))
        };
        self.reviews().iter().any(|review| lists(visible(&review.body)))
    }

    /// Whether the product's latest review says that all is well.
    pub fn claims_clean(&self) -> bool {
        !self.reviews().is_empty() && claims_clean(&self.body())
    }

    /// Everything that the product wrote on the pull request, hidden comments included.
    pub fn published(&self) -> String {
        let reviews = self.reviews().into_iter().map(|review| review.body);
        let talk = &self.github.state().talk;
        let inline = talk.threads.iter().filter(|thread| talk.is_public(thread)).flat_map(|thread| &thread.comments);
        let comments = inline.chain(&talk.conversation).filter(|comment| is_ours(&comment.author));
        reviews.chain(comments.map(|comment| comment.body.clone())).collect::<Vec<_>>().join("\n")
    }

    /// The states that the head's commit status `reviewer` has had, oldest first.
    pub fn statuses(&self) -> Vec<String> {
        let state = self.github.state();
        let ours =
            state.project.statuses.iter().filter(|it| it["sha"] == *state.pull.head && it["context"] == "reviewer");
        ours.map(|status| status["state"].as_str().unwrap().into()).collect()
    }

    pub fn reactions_to(&self, comment: u64) -> Vec<String> {
        let state = self.github.state();
        state.project.reactions.iter().filter(|(to, _)| *to == comment).map(|(_, reaction)| reaction.clone()).collect()
    }

    /// Whether any request tried to change something on GitHub.
    pub fn wrote_to_github(&self) -> bool {
        self.github.state().calls.iter().any(|call| call.writes())
    }
}

/// Markdown without its hidden comments.
pub fn visible(markdown: &str) -> String {
    let mut pieces = markdown.split("<!--");
    let first = pieces.next().unwrap_or_default();
    pieces.fold(first.into(), |text, piece| text + piece.split_once("-->").map_or(piece, |(_, rest)| rest))
}
