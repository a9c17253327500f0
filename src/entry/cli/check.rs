//! `check`: were earlier comments addressed?

use anyhow::Result;
use serde_json::{Value, json};
use std::path::Path;

use super::output::{self, Format};
use super::pull::{self, Named, Posting};
use crate::domain::misuse::misuse;
use crate::domain::text::count;
use crate::door::Visible;
use crate::entry::exit::Exit;
use crate::jobs::check::concern::Concern;
use crate::jobs::check::{batch, decide};
use crate::jobs::launch::{self, Launcher};
use crate::outside::forge::Forge;
use crate::outside::git::Checkout;
use crate::outside::ui::{Page, Screen, log};
use crate::report::{terminal, transcript};
use crate::review::Run;
use crate::review::recheck::check::{self, Assessment, Standing};
use crate::task::Failure;

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub pull: Named,
    /// Only the threads and comments that you began
    #[arg(long)]
    pub just_me: bool,
    /// Ask nothing, and take the best action on the reviewer's own threads only
    #[arg(long, short = 'y')]
    pub assume_yes: bool,
}

type Assessed<'a> = [(Concern<'a>, Assessment)];

pub async fn check(launcher: &Launcher, format: Format, check: &CheckArgs) -> Result<Exit> {
    if !matches!(format, Format::Text | Format::Json) {
        misuse!("`check` has no such report; give --format text or --format json");
    }
    let forge = pull::connect(
        launcher,
        &check.pull,
        &Posting { post_comments: check.assume_yes, assume_yes: check.assume_yes },
    )
    .await?;
    if !forge.has_token() && !forge.profile().shows_talk_to_all {
        misuse!("{} shows comments only to a token; {}", forge.profile().name, forge.profile().token_remedy);
    }
    let target = check.pull.fetch(&*forge).await?;
    let settings = launcher.overrides.settings(&*target.policy)?;
    let models = launcher.required_models(&settings)?;
    let run = launch::without_readings(target, settings, models.into())?;
    let conversation = run.plan.history.conversation.as_ref().expect("a pull request has a conversation");
    let mut concerns = Concern::all(&conversation.discussion);
    let me = if check.just_me { Some(me(&*forge, &conversation.discussion.viewer).await?) } else { None };
    if let Some(me) = &me {
        log::say(&format!("Checking only what {me} began."));
        concerns.retain(|concern| concern.opening.author.eq_ignore_ascii_case(me));
    }

    let items: Vec<_> = concerns.iter().map(Concern::item).collect();
    let assessments = check::assess(&run.code, &run.runner, &items, "", &run.plan.language()).await;
    run.runner.clear_progress();
    let exit = completeness(&run)?;
    let assessed: Vec<_> = concerns.iter().copied().zip(assessments).collect();
    let may_write = forge.has_token() && !run.plan.settings.dry_run && exit != Exit::OverBudget;
    let dialog = if may_write && !check.assume_yes { output::dialog(launcher) } else { None };
    let head = &run.code.head;
    let updates = match &dialog {
        Some(dialog) => decide(&**dialog, head, &assessed).inspect_err(|_| log::say("Nothing was sent."))?,
        None if may_write && check.assume_yes => batch::unattended(conversation, run.plan.instance(), &assessed),
        None => Vec::new(),
    };
    // A person who was asked has seen each comment already.
    let unseen = if dialog.is_none() { &assessed[..] } else { &[] };
    if let Some(page) = Page::current() {
        show_on(page, head, unseen, &assessed);
    }
    match format {
        Format::Json => output::print_json(&as_json(&run, me.as_deref(), &assessed))?,
        _ => output::print(&as_text(head, unseen, &assessed))?,
    }
    match batch::send(&*forge, conversation, &concerns, &updates).await? {
        0 => log::say("Nothing was sent."),
        sent => log::say(&format!("Sent {}.", count(sent, "update"))),
    }
    Ok(exit)
}

/// git's `github.user`, else whoever has git's email, else whoever the token belongs to.
async fn me(forge: &dyn Forge, viewer: &str) -> Result<String> {
    let checkout = Checkout::discover(Path::new(".")).ok();
    let config = |key| checkout.as_ref()?.config(key);
    let configured = match (config("github.user"), config("user.email")) {
        (None, Some(email)) => forge.login_of(&email).await,
        (login, _) => login,
    };
    let Some(login) = configured.or((!viewer.is_empty()).then(|| viewer.into())) else {
        misuse!(
            "cannot tell who you are on {}; run `git config github.user LOGIN`, or give a token",
            forge.profile().name
        );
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
    let refused = records.iter().all(|record| matches!(record.failure, Some(Failure::OutOfBudget(_))));
    Ok(if refused && run.runner.spent().tokens() == 0 { Exit::OverBudget } else { Exit::Incomplete })
}

fn show_on(page: &Page, head: &Visible, unseen: &Assessed, all: &Assessed) {
    page.show(Screen::Heading("Comments"));
    for (concern, assessment) in unseen {
        page.show(Screen::Comment(concern.opening, concern.thread, &concern.code(head)));
        assessment.passages().for_each(|(title, text)| page.show(Screen::Quote(&title, text)));
    }
    page.show(Screen::Notice(&tally(all)));
}

fn as_text(head: &Visible, unseen: &Assessed, all: &Assessed) -> String {
    let describe = |(concern, assessment): &(Concern, Assessment)| {
        let comment = transcript::comment(concern.opening, concern.thread, &concern.code(head));
        let passages = assessment.passages().map(|(title, text)| terminal::quote(&title, text));
        passages.fold(comment, |all, passage| all + "\n" + &passage)
    };
    unseen.iter().map(describe).chain([tally(all)]).collect::<Vec<_>>().join("\n\n")
}

fn tally(assessed: &Assessed) -> String {
    let counts = [Standing::Fixed, Standing::Open, Standing::Discussion, Standing::Uncertain].map(|state| {
        format!("{} {}", assessed.iter().filter(|(_, assessment)| assessment.state == state).count(), state.name())
    });
    match assessed.len() {
        0 => "There is no comment to check.".into(),
        total => format!("{}: {}.", count(total, "comment"), counts.join(", ")),
    }
}

fn as_json(run: &Run, me: Option<&str>, assessed: &Assessed) -> Value {
    let entry = |(concern, assessment): &(Concern, Assessment)| {
        json!({
            "url": concern.opening.url,
            "author": concern.opening.author,
            "file": concern.thread.map(|thread| &thread.path),
            "line": concern.thread.and_then(|thread| thread.line),
            "resolved": concern.thread.map(|thread| thread.resolved),
            "comment": concern.opening.words(),
            "state": assessment.state.name(),
            "reason": assessment.reason,
            "reply": assessment.reply,
            "action": concern.best_action(assessment),
        })
    };
    let comments: Vec<_> = assessed.iter().map(entry).collect();
    json!({"head_sha": run.plan.subject.head_sha, "me": me, "comments": comments, "usage": run.runner.spent()})
}
