//! Who may write to a repository. Gitea answers that only to its administrators, so it is put together from lists.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::records::User;
use crate::domain::pull::RepoName;
use crate::outside::forge::rest::{Cause, Client, Result, encode, side_by_side};

/// A run is about one repository, so the lists are read once.
#[derive(Default)]
pub struct Writers {
    /// Every writer, and also every member of a team that may read pull requests.
    assignees: OnceCell<Vec<User>>,
    teams: OnceCell<Vec<Team>>,
    /// Of the teams that write, as far as the token is shown them.
    members: OnceCell<Vec<User>>,
    /// Those whom an event has shown to write.
    noted: RefCell<BTreeSet<String>>,
}

#[derive(Deserialize)]
struct Team {
    id: u64,
    permission: String,
    units_map: Option<BTreeMap<String, String>>,
}

impl Writers {
    pub fn note(&self, login: &str) {
        self.noted.borrow_mut().insert(login.into());
    }

    /// In doubt, no.
    pub async fn include(&self, api: &Client, repo: &RepoName, login: &str) -> Result<bool> {
        let is_among = |users: &[User]| users.iter().any(|user| user.login.eq_ignore_ascii_case(login));
        let route = format!("/repos/{repo}/assignees");
        if !is_among(self.assignees.get_or_try_init(|| api.get(&route)).await?) {
            return Ok(false);
        }
        let teams = self.teams.get_or_try_init(|| teams(api, repo)).await?;
        if teams.iter().all(Team::writes) || self.noted.borrow().contains(login) {
            return Ok(true);
        }
        let route = format!("/repos/{repo}/collaborators/{}/permission", encode(login));
        if let Some(answer) = if_allowed(api.get::<Value>(&route).await)? {
            return Ok(answer["permission"].as_str().is_some_and(is_writing));
        }
        let members = self.members.get_or_try_init(|| writing_members(api, teams)).await?;
        Ok(is_among(members) || is_owner(api, repo, login).await?)
    }
}

impl Team {
    fn writes(&self) -> bool {
        let on_code = self.units_map.as_ref().and_then(|units| units.get("repo.code"));
        matches!(self.permission.as_str(), "admin" | "owner") || on_code.is_some_and(|right| is_writing(right))
    }
}

/// Whether the token's own user may.
pub async fn can_push(api: &Client, repo: &RepoName) -> Result<Option<bool>> {
    Ok(api.get::<Value>(&format!("/repos/{repo}")).await?["permissions"]["push"].as_bool())
}

async fn teams(api: &Client, repo: &RepoName) -> Result<Vec<Team>> {
    match api.get(&format!("/repos/{repo}/teams")).await {
        // A person's repository has none, which Gitea says with 405.
        Err(error) if error.cause == Cause::Rejected => Ok(Vec::new()),
        teams => teams,
    }
}

fn is_writing(right: &str) -> bool {
    matches!(right, "write" | "admin" | "owner")
}

/// A team's members are shown only to one another, and to the organisation's owners.
async fn writing_members(api: &Client, teams: &[Team]) -> Result<Vec<User>> {
    let members = |id: u64| async move { if_allowed(api.list::<User>(&format!("/teams/{id}/members")).await) };
    let lists = side_by_side(teams.iter().filter(|team| team.writes()).map(|team| members(team.id))).await?;
    Ok(lists.into_iter().flatten().flatten().collect())
}

/// Of the organisation. That is all that one outside it is told.
async fn is_owner(api: &Client, repo: &RepoName, login: &str) -> Result<bool> {
    let route = format!("/users/{}/orgs/{}/permissions", encode(login), repo.owner);
    let is_owner = if_allowed(api.get::<Value>(&route).await)?.is_some_and(|answer| answer["is_owner"] == true);
    if !is_owner {
        tracing::warn!(
            "a team here only reads, and this token cannot tell that {login} may write, so their comments are not heeded; \
             if they may, use the token of an account that administers the repository"
        );
    }
    Ok(is_owner)
}

/// Gitea hides some things by saying that they are not found.
fn if_allowed<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if matches!(error.cause, Cause::Forbidden | Cause::NotFound) => Ok(None),
        answer => answer.map(Some),
    }
}
