//! Who may write to a repository. Gitea answers that only to its administrators, so it is put together from lists.

use std::collections::BTreeMap;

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
    members: OnceCell<Vec<Vec<User>>>,
}

#[derive(Deserialize)]
struct Team {
    id: u64,
    permission: String,
    units_map: Option<BTreeMap<String, String>>,
}

impl Writers {
    /// `Forbidden` if a team only reads, and the token may not ask who is in it.
    pub async fn include(&self, api: &Client, repo: &RepoName, login: &str) -> Result<bool> {
        let is_among = |users: &[User]| users.iter().any(|user| user.login.eq_ignore_ascii_case(login));
        let route = format!("/repos/{repo}/assignees");
        if !is_among(self.assignees.get_or_try_init(|| api.get(&route)).await?) {
            return Ok(false);
        }
        let teams = self.teams.get_or_try_init(|| teams(api, repo)).await?;
        if teams.iter().all(Team::writes) {
            return Ok(true);
        }
        match api.get::<Value>(&format!("/repos/{repo}/collaborators/{}/permission", encode(login))).await {
            Ok(answer) => return Ok(answer["permission"].as_str().is_some_and(is_writing)),
            Err(error) if error.cause != Cause::Forbidden => return Err(error),
            Err(_) => {}
        }
        let members = self.members.get_or_try_init(|| side_by_side(teams.iter().map(|team| team.members(api)))).await?;
        let own: Vec<&Team> = teams.iter().zip(members).filter(|(_, users)| is_among(users)).map(|it| it.0).collect();
        // An assignee who is in no team is a collaborator, and those are listed only if they write.
        Ok(own.is_empty() || own.into_iter().any(Team::writes))
    }
}

impl Team {
    fn writes(&self) -> bool {
        let on_code = self.units_map.as_ref().and_then(|units| units.get("repo.code"));
        matches!(self.permission.as_str(), "admin" | "owner") || on_code.is_some_and(|right| is_writing(right))
    }

    async fn members(&self, api: &Client) -> Result<Vec<User>> {
        match api.list(&format!("/teams/{}/members", self.id)).await {
            // Teams are hidden from those outside the organisation.
            Err(error) if error.cause == Cause::NotFound => Err(api.error(Cause::Forbidden, "a team's members")),
            members => members,
        }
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
