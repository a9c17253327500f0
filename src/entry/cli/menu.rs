//! What a bare `reviewer` does in a terminal, or with `--web`.

use anyhow::Result;

use super::check::{self, CheckArgs};
use super::output::{self, Format};
use super::pull::{self, Named, Place, Posting, Pr};
use super::review::{self, Local};
use crate::domain::misuse::misuse;
use crate::entry::exit::Exit;
use crate::jobs::launch::Launcher;
use crate::outside::git::Checkout;

const WHICH_PULL: &str = "Which pull request (number or address)?";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    ReviewAndTest,
    Review,
    Check,
}

/// The author of the last commit probably wants to fix it, and anyone else to comment on it.
pub async fn open(launcher: &Launcher, format: Format) -> Result<Exit> {
    let Some(dialog) = output::dialog(launcher) else {
        misuse!("no command was given, and there is no terminal for the menu; add --web, or see `reviewer --help`");
    };
    let mut jobs = [
        (Job::ReviewAndTest, "Review, and run the relevant tests"),
        (Job::Review, "Review, without running tests"),
        (Job::Check, "Check comments on a pull request"),
    ];
    let mut handlings = [(true, "Fix locally"), (false, "Comment on the pull request (runs no tests)")];
    if !Checkout::here(&launcher.environment).is_ok_and(|checkout| checkout.user_wrote_last_commit()) {
        jobs.swap(0, 1);
        handlings.reverse();
    }
    let which_pull = || dialog.line(WHICH_PULL).map(|pull| Named::new(&pull, &Place::default()));
    let job = dialog.pick("What do you want to do?", &jobs)?;
    if job == Job::Check {
        let pull = which_pull()?;
        let just_me = dialog.pick("Whose comments?", &[(false, "All authors"), (true, "Just me")])?;
        return check::check(launcher, format, &CheckArgs { pull, just_me, assume_yes: false }).await;
    }
    if dialog.pick("And with the findings?", &handlings)? {
        let local = Local { fix: true, run_tests: job == Job::ReviewAndTest, ..Local::default() };
        return review::local(launcher, format, &local).await;
    }
    let posting = Posting { post_comments: true, assume_yes: false };
    pull::review(launcher, format, &Pr { pull: which_pull()?, posting, ..Pr::default() }).await
}
