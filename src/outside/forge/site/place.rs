//! Chooses the forge and its server from what the caller gave. Nothing here asks the network.

use super::address::{Address, PullAddress};
use super::known::{self, Known};
use super::server::Server;
use crate::config::{Environment, ForgeName};
use crate::domain::misuse::Misuse;

/// Files by which a repository shows where it is hosted.
const CI_FILES: [(&str, ForgeName); 3] =
    [(".gitea/", ForgeName::Gitea), (".forgejo/", ForgeName::Gitea), (".gitlab-ci.yml", ForgeName::GitLab)];

/// Each counts only where those before it say nothing.
#[derive(Default)]
pub struct Clues<'a> {
    /// What names the pull request, which may be its address.
    pub pull: Option<&'a str>,
    /// The setting `forge`.
    pub named: Option<ForgeName>,
    pub remote: Option<&'a str>,
    /// The repository's files.
    pub paths: &'a [String],
}

#[derive(Debug, Clone)]
pub struct Site {
    pub forge: ForgeName,
    /// The remote's host, if nothing tells which forge it is, and GitHub is only assumed.
    pub unknown_host: Option<String>,
    server: Option<Server>,
}

impl Site {
    pub fn find(clues: &Clues, environment: &Environment) -> Self {
        let mut known = known::servers(environment);
        let (found, repo) = match clues.pull.and_then(PullAddress::parse) {
            Some(pull) => (Some(pull.forge), Some(pull.repo)),
            None => {
                let remote = clues.remote.and_then(Address::parse);
                (clues.named.or_else(|| recognise(remote.as_ref(), clues.paths, &known, environment)), remote)
            }
        };
        let forge = found.unwrap_or(ForgeName::GitHub);
        known.retain(|known| known.forge == forge);
        // A name with no dot is an alias of SSH's, and says nothing of the server.
        let repo = repo.filter(|repo| repo.origin.is_some() || repo.host.contains('.'));
        let is_github_set = !known.is_empty() || environment.get("GITHUB_API_URL").is_some();
        let unknown_host = repo.as_ref().filter(|_| found.is_none() && !is_github_set).map(|repo| repo.host.clone());

        let holds_repo = |server: &Address| repo.as_ref().is_none_or(|repo| repo.path_on(server).is_some());
        if let Some(found) = known.iter().find(|known| holds_repo(&known.server)) {
            // A job may hold the token for another server than its own, and then names that one.
            let named: Vec<&Known> = known.iter().filter(|known| !known.runs_this_job).collect();
            let is_trusted = named.is_empty() || named.iter().any(|named| named.server.origin == found.server.origin);
            let server = Server { forge, address: found.server.clone(), known: Some(found.clone()), is_trusted };
            return Self { forge, unknown_host, server: Some(server) };
        }
        let public = known::public_server(forge).filter(holds_repo);
        // Gitea may live in a folder of its host, whereas on GitLab such folders are groups.
        let folders = |repo: &Address| if forge == ForgeName::Gitea { repo.path.len().saturating_sub(2) } else { 0 };
        let address = public.clone().or(repo.as_ref().map(|repo| repo.cut_to(folders(repo))));
        let is_trusted =
            known.is_empty() && (public.is_some() || address.as_ref().is_some_and(Address::is_on_this_machine));
        Self { forge, unknown_host, server: address.map(|address| Server { forge, address, known: None, is_trusted }) }
    }

    pub fn server(&self) -> Result<&Server, Misuse> {
        let (_, variable) = known::variables(self.forge);
        let remedy = format!("nothing here names the server; give the pull request's address, or set {variable}");
        self.server.as_ref().ok_or(Misuse(remedy))
    }
}

fn recognise(
    remote: Option<&Address>,
    paths: &[String],
    known: &[Known],
    environment: &Environment,
) -> Option<ForgeName> {
    let Some(remote) = remote else { return known.first().map(|known| known.forge) };
    let by_variable = known.iter().find(|known| remote.path_on(&known.server).is_some()).map(|known| known.forge);
    let by_files = || CI_FILES.iter().find(|(name, _)| paths.iter().any(|path| path.starts_with(name))).map(|it| it.1);
    let by_token = || {
        let forges = [ForgeName::GitHub, ForgeName::Gitea, ForgeName::GitLab].into_iter();
        let with_token: Vec<_> = forges.filter(|&forge| environment.get(known::variables(forge).0).is_some()).collect();
        // A token for GitHub is common on any machine, and tells nothing of this host.
        if let [only @ (ForgeName::Gitea | ForgeName::GitLab)] = with_token[..] { Some(only) } else { None }
    };
    by_variable.or_else(|| remote.forge_in_name()).or_else(by_files).or_else(by_token)
}
