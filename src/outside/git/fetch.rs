//! Fetches commits by id, and only the objects that the store lacks.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, panic, thread};

use backon::{BackoffBuilder, ExponentialBuilder};
use git2::{AutotagOption, FetchOptions, Oid, Repository};
use reqwest::StatusCode;

use url::Url;

use super::ancestry::{self, Fork};
use super::error::Error;
use super::transport::Session;
use super::{libgit2, objects};
use crate::outside::net::Remote;

const SNAPSHOT: Extent = Extent { depth: 1, time: Duration::from_secs(600) };
/// History only helps a review along, so it is not worth a long wait.
const HISTORY: Extent = Extent { depth: 50, time: Duration::from_secs(30) };
/// How far back to look for a merge base, in turn. To git, the last means all of history.
const MERGE_BASE_DEPTHS: [i32; 3] = [64, 1024, i32::MAX];
/// After a fault: a quarter of a second, one second and four.
const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_factor(4.0).with_max_times(3);

const KNOWN_REFS: &str = "refs/known";
/// libgit2 negotiates in rounds of twenty commits. Fewer keep a fetch to one round.
const MAX_OFFERS: usize = 16;

const CHECK_NETWORK: &str = "check the network, the proxy variables and ca-file, then run again";
const CHECK_ACCESS: &str = "check the repository's name, and that the token may read its code";
const CHECK_COMMIT: &str = "the commit may have been replaced by a force-push, so run again";

/// Fetches into the store in a folder, one fetch at a time. Each opens the store anew, so that readers do not wait
/// for the network.
#[derive(Debug)]
pub struct Fetcher(Mutex<PathBuf>);

#[derive(Clone, Copy)]
struct Extent {
    depth: i32,
    time: Duration,
}

impl Extent {
    fn options(self) -> FetchOptions<'static> {
        let mut options = FetchOptions::new();
        options.depth(self.depth).download_tags(AutotagOption::None);
        options
    }
}

impl Fetcher {
    pub fn new(dir: PathBuf) -> Self {
        Self(Mutex::new(dir))
    }

    /// Fetches those of the commits that are absent or lack files.
    pub fn commits(&self, remote: &Remote, commits: &[Oid]) -> Result<(), Error> {
        let dir = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let repository = libgit2::open_isolated(&dir)?;
        let mut whole = HashSet::new();
        let (present, missing): (BTreeSet<Oid>, _) =
            commits.iter().partition(|&&id| objects::is_complete(&repository, id, &mut whole));
        if missing.is_empty() {
            return Ok(());
        }
        present.into_iter().try_for_each(|id| remember(&repository, id))?;
        offer_known(&repository, &mut whole)?;
        download(repository, remote, &missing, SNAPSHOT)?;
        let repository = libgit2::open_isolated(&dir)?;
        missing.into_iter().try_for_each(|id| remember(&repository, id))
    }

    /// Fetches the latest ancestors of a commit.
    pub fn history(&self, remote: &Remote, commit: Oid) -> Result<(), Error> {
        self.deepen(remote, &BTreeSet::from([commit]), HISTORY)
    }

    /// Fetches as much history of two commits as it takes to be sure. None if they share none.
    pub fn merge_base(&self, remote: &Remote, base: Oid, head: Oid) -> Result<Option<Oid>, Error> {
        self.commits(remote, &[base, head])?;
        let mut depths = MERGE_BASE_DEPTHS.into_iter();
        loop {
            let fork = ancestry::fork(&self.open()?, base, head);
            match (fork, depths.next()) {
                (Fork::At(commit), _) => return Ok(Some(commit)),
                (Fork::Unknown, Some(depth)) => {
                    self.deepen(remote, &BTreeSet::from([base, head]), Extent { depth, ..SNAPSHOT })?;
                }
                (Fork::Unknown | Fork::Unrelated, _) => return Ok(None),
            }
        }
    }

    /// Fetches the tip of the remote's branch. None if it has no such branch.
    pub fn branch_tip(&self, remote: &Remote, branch: &str) -> Result<Option<Oid>, Error> {
        let dir = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let repository = libgit2::open_isolated(&dir)?;
        offer_known(&repository, &mut HashSet::new())?;
        let name = format!("refs/heads/{branch}");
        let refspec = format!("+{name}:{name}");
        talk_to(repository, remote, SNAPSHOT.time, |origin| {
            origin.fetch(&[&refspec], Some(&mut SNAPSHOT.options()), None)
        })?;
        Ok(libgit2::open_isolated(&dir)?.refname_to_id(&name).ok())
    }

    fn deepen(&self, remote: &Remote, commits: &BTreeSet<Oid>, extent: Extent) -> Result<(), Error> {
        let dir = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let repository = libgit2::open_isolated(&dir)?;
        commits.iter().try_for_each(|&id| remember(&repository, id))?;
        offer_known(&repository, &mut HashSet::new())?;
        download(repository, remote, commits, extent)
    }

    fn open(&self) -> Result<Repository, Error> {
        Ok(libgit2::open_isolated(&self.0.lock().unwrap_or_else(PoisonError::into_inner))?)
    }
}

/// Notes a commit whose files later fetches need not bring again.
pub fn remember(repository: &Repository, commit: Oid) -> Result<(), Error> {
    repository.reference(&format!("{KNOWN_REFS}/{commit}"), commit, true, "")?;
    Ok(())
}

/// The server leaves out whatever the store's refs reach. So the refs keep only commits with all their files, which
/// those of a partial clone lack, and each is declared shallow, which claims nothing about its ancestors.
fn offer_known(repository: &Repository, whole: &mut HashSet<Oid>) -> Result<(), Error> {
    let mut offers = Vec::new();
    for mut reference in repository.references()?.collect::<Result<Vec<_>, _>>()? {
        match reference.target() {
            Some(id) if offers.len() < MAX_OFFERS && objects::is_complete(repository, id, whole) => {
                offers.push(format!("{id}\n"));
            }
            _ => reference.delete()?,
        }
    }
    let path = repository.path().join("shallow");
    fs::write(&path, offers.concat()).map_err(|cause| Error::Write { path, cause })
}

fn download(repository: Repository, remote: &Remote, ids: &BTreeSet<Oid>, extent: Extent) -> Result<(), Error> {
    let refspecs: Vec<String> = ids.iter().map(|id| format!("+{id}:{KNOWN_REFS}/{id}")).collect();
    talk_to(repository, remote, extent.time, |origin| origin.download(&refspecs, Some(&mut extent.options())))
}

/// Runs on a thread of its own, because reqwest's blocking client cannot live on an async one.
fn talk_to(
    repository: Repository,
    remote: &Remote,
    time: Duration,
    ask: impl Fn(&mut git2::Remote) -> Result<(), git2::Error> + Send,
) -> Result<(), Error> {
    let work = move || with_retries(&repository, remote, time, ask);
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|payload| panic::resume_unwind(payload))
}

fn with_retries(
    repository: &Repository,
    remote: &Remote,
    time: Duration,
    ask: impl Fn(&mut git2::Remote) -> Result<(), git2::Error>,
) -> Result<(), Error> {
    let url = public_url(&remote.url)?;
    let failed = |cause, remedy: &str| Error::Fetch { url: url.to_string(), cause, remedy: remedy.into() };
    let deadline = Instant::now() + time;
    let session = Session::new(url.clone(), remote, deadline).map_err(|cause| failed(cause, CHECK_NETWORK))?;
    let mut delays = BACKOFF.build();
    loop {
        let Err(error) = session.run(|| ask(&mut repository.remote_anonymous(url.as_str())?)) else { return Ok(()) };
        let cause = error.message().to_owned();
        if session.take_refusal().is_some_and(is_final) {
            return Err(failed(cause, &format!("{CHECK_ACCESS}, which needs {}", remote.right)));
        }
        if cause.contains("not our ref") {
            return Err(failed(cause, CHECK_COMMIT));
        }
        let Some(delay) = delays.next().filter(|&delay| Instant::now() + delay < deadline) else {
            return Err(failed(cause, CHECK_NETWORK));
        };
        tracing::debug!("fetching again after: {cause}");
        thread::sleep(delay);
    }
}

fn is_final(status: StatusCode) -> bool {
    !status.is_server_error() && !matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT)
}

/// The URL without any credentials written into it, so that it is safe to show.
fn public_url(text: &str) -> Result<Url, Error> {
    let mut url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(Error::Fetch {
        url: "the repository".into(),
        cause: "its address is not an http or https URL".into(),
        remedy: "check the variable that names the server, such as GITHUB_SERVER_URL".into(),
    })?;
    // These fail only for a URL without a host.
    let _ = (url.set_username(""), url.set_password(None));
    Ok(url)
}
