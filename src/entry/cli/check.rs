//! `check`: were earlier comments addressed?

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::output::{self, Format};
use super::pull::{self, Place, Posting, Source};
use crate::domain::misuse::misuse;
use crate::domain::text::{count, shorten};
use crate::domain::thread::Post;
use crate::entry::exit::Exit;
use crate::jobs::check::batch::{self, Update};
use crate::jobs::check::concern::{Action, Concern};
use crate::jobs::launch::{self, Launcher};
use crate::outside::forge::github::Client;
use crate::outside::git::Checkout;
use crate::outside::ui::{Dialog, log};
use crate::report::{defuse, terminal};
use crate::review::Run;
use crate::review::plan::Reach;
use crate::review::recheck::check::{self, Assessment, State};
use crate::review::recheck::words;
use crate::task::Failure;

const MAX_POST_CHARS: usize = 1_500;
const HUNK_LINES: usize = 4;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Judge whether a pull request's comments were addressed, and answer them
    Check(Check),
}

#[derive(clap::Args)]
pub struct Check {
    /// The pull request's number or address
    #[arg(value_name = "N|URL")]
    pub pull: String,
    #[command(flatten)]
    pub place: Place,
    #[command(flatten)]
    pub source: Source,
    /// Only the threads and comments that you began
    #[arg(long)]
    pub just_me: bool,
    /// Ask nothing, and take the best action on the reviewer's own threads only
    #[arg(long, short = 'y')]
    pub assume_yes: bool,
}

type Assessed<'a> = [(Concern<'a>, Assessment)];

pub async fn run(launcher: &Launcher, format: Format, Command::Check(command): &Command) -> Result<Exit> {
    check(launcher, format, command).await
}

pub async fn check(launcher: &Launcher, format: Format, check: &Check) -> Result<Exit> {
    if !matches!(format, Format::Text | Format::Json) {
        misuse!("`check` has no such report; give --format text or --format json");
    }
    let forge = pull::connect(launcher, &Posting { post_comments: check.assume_yes, assume_yes: check.assume_yes })?;
    let (forge, target) = check.source.open(launcher, forge, &check.pull, &check.place).await?;
    let settings = launcher.overrides.settings(&*target.policy)?;
    let models = launcher.required_models(&settings)?;
    let run = launch::start(target, settings, Reach::RepliesOnly, Some(models))?;
    let conversation = run.plan.conversation.as_ref().expect("a pull request has a conversation");
    let mut concerns = Concern::all(&conversation.discussion);
    let me = if check.just_me { Some(me(&forge.client, &conversation.discussion.viewer).await?) } else { None };
    if let Some(me) = &me {
        log::say(&format!("Checking only what {me} began."));
        concerns.retain(|concern| concern.opening.author.eq_ignore_ascii_case(me));
    }

    let items: Vec<_> = concerns.iter().map(Concern::item).collect();
    let assessments = check::assess(&run.code, &run.runner, &items, run.plan.settings.language.as_deref()).await;
    let exit = completeness(&run)?;
    let assessed: Vec<_> = concerns.iter().copied().zip(assessments).collect();
    let may_write = forge.has_token() && !run.plan.settings.dry_run && exit != Exit::OverBudget;
    let dialog = output::dialog(launcher).filter(|_| may_write && !check.assume_yes);
    let updates = match &dialog {
        Some(dialog) => decide(dialog, &assessed).inspect_err(|_| log::say("Nothing was sent."))?,
        None if may_write && check.assume_yes => batch::unattended(conversation, run.plan.instance(), &assessed),
        None => Vec::new(),
    };
    match format {
        Format::Json => output::print(&serde_json::to_string_pretty(&as_json(&run, me.as_deref(), &assessed))?)?,
        _ => output::print(&as_text(&assessed, dialog.is_none()))?,
    }
    match batch::send(&forge.client, conversation, &concerns, &updates).await? {
        0 => log::say("Nothing was sent."),
        sent => log::say(&format!("Sent {}.", count(sent, "update"))),
    }
    Ok(exit)
}

/// git's `github.user`, else whoever has git's email, else whoever the token belongs to.
async fn me(client: &Client, viewer: &str) -> Result<String> {
    let checkout = Checkout::discover(Path::new(".")).ok();
    let config = |key| checkout.as_ref()?.config(key);
    let configured = match (config("github.user"), config("user.email")) {
        (None, Some(email)) => client.login_of(&email).await,
        (login, _) => login,
    };
    let Some(login) = configured.or((!viewer.is_empty()).then(|| viewer.into())) else {
        misuse!("cannot tell who you are on GitHub; run `git config github.user LOGIN`, or give a token");
    };
    Ok(login)
}

/// A comment whose task failed is uncertain, and the exit code says that it was not judged.
fn completeness(run: &Run) -> Result<Exit> {
    let records = run.runner.records();
    let Some(failure) = records.iter().find_map(|record| record.failure.as_ref()) else { return Ok(Exit::Success) };
    if let Failure::Misconfigured(message) = failure {
        misuse!("{message}");
    }
    log::say(&format!("error: not every comment was assessed: {failure}"));
    let refused = records.iter().all(|record| record.failure == Some(Failure::OutOfBudget));
    Ok(if refused && run.runner.spent().tokens() == 0 { Exit::OverBudget } else { Exit::Incomplete })
}

fn decide<'a>(dialog: &Dialog, assessed: &Assessed<'a>) -> Result<Vec<Update<'a>>> {
    let mut updates = Vec::new();
    for (number, (concern, assessment)) in (1..).zip(assessed) {
        dialog.heading(&format!("Comment {number} of {}", assessed.len()));
        dialog.show(|_| describe(concern, assessment));
        let options: Vec<_> = concern.actions(assessment).into_iter().map(|action| (action, label(action))).collect();
        let action = dialog.choose("Action:", &options)?;
        let mut reply = None;
        if action.replies() {
            let text = dialog.edit("Reply:", defuse::markdown(&assessment.reply).trim())?;
            if text.is_empty() {
                log::say("The reply is empty, so this is left unchanged.");
                continue;
            }
            dialog.show(|_| terminal::quote("Your reply", &text));
            if !dialog.confirm("Send this reply, once all comments are answered?")? {
                continue;
            }
            reply = Some(text);
        }
        updates.extend(Update::for_action(*concern, action, reply));
    }
    Ok(updates)
}

fn label(action: Action) -> &'static str {
    match action {
        Action::Resolve => "Fixed: resolve if still open",
        Action::Reply => "Discussion: edit and send a reply",
        Action::Reopen => "Not fully fixed: reply, and reopen if resolved",
        Action::Leave => "Leave unchanged",
    }
}

fn describe(concern: &Concern, assessment: &Assessment) -> String {
    let post = |post: &Post| terminal::quote(&post.author, &shorten(&words(post), MAX_POST_CHARS));
    let hunk: Vec<_> = concern.thread.iter().flat_map(|thread| thread.hunk.lines()).collect();
    let code = hunk[hunk.len().saturating_sub(HUNK_LINES)..].join("\n");
    let mut parts = vec![terminal::quote(&concern.place(), &code), post(concern.opening)];
    parts.extend(concern.thread.iter().flat_map(|thread| &thread.replies).map(post));
    parts.push(terminal::quote(&format!("Verdict: {}", assessment.state.name()), &assessment.reason));
    parts.extend((!assessment.reply.is_empty()).then(|| terminal::quote("Proposed reply", &assessment.reply)));
    parts.join("\n")
}

/// A person who was asked has seen each comment already.
fn as_text(assessed: &Assessed, in_full: bool) -> String {
    let entries = assessed.iter().filter(|_| in_full).map(|(concern, assessment)| describe(concern, assessment));
    let tally = [State::Fixed, State::Open, State::Discussion, State::Uncertain].map(|state| {
        format!("{} {}", assessed.iter().filter(|(_, assessment)| assessment.state == state).count(), state.name())
    });
    let closing = match assessed.len() {
        0 => "There is no comment to check.".into(),
        total => format!("{}: {}.", count(total, "comment"), tally.join(", ")),
    };
    entries.chain([closing]).collect::<Vec<_>>().join("\n\n")
}

fn as_json(run: &Run, me: Option<&str>, assessed: &Assessed) -> Value {
    let entry = |(concern, assessment): &(Concern, Assessment)| {
        json!({
            "url": concern.opening.url,
            "author": concern.opening.author,
            "file": concern.thread.map(|thread| &thread.path),
            "line": concern.thread.and_then(|thread| thread.line),
            "resolved": concern.thread.map(|thread| thread.resolved),
            "comment": words(concern.opening),
            "state": assessment.state.name(),
            "reason": assessment.reason,
            "reply": assessment.reply,
            "action": concern.best_action(assessment),
        })
    };
    let comments: Vec<_> = assessed.iter().map(entry).collect();
    json!({"head_sha": run.plan.subject.head_sha, "me": me, "comments": comments, "usage": run.runner.spent()})
}
