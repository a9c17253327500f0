//! Who is who in a project.

use serde::Deserialize;

use super::routes;
use crate::domain::pull::RepoName;
use crate::outside::forge::rest::{Client, Result, encode};

/// The lowest role that may push.
const DEVELOPER: u32 = 30;

#[derive(Debug, Clone, Default, Deserialize)]
pub struct User {
    pub id: u64,
    pub username: String,
}

#[derive(Deserialize)]
struct Member {
    username: String,
    access_level: u32,
}

impl User {
    /// A note's author has no field for it, but GitLab names the users of access tokens and service accounts itself.
    pub fn is_bot(&self) -> bool {
        match self.username.split('_').collect::<Vec<_>>()[..] {
            ["project" | "group", id, bot, ..] => id.parse::<u64>().is_ok() && bot.starts_with("bot"),
            ["service", "account", ..] => true,
            _ => false,
        }
    }
}

/// Members of the groups above count too.
pub async fn can_write(api: &Client, repo: &RepoName, login: &str) -> Result<bool> {
    if login.is_empty() {
        return Ok(false);
    }
    // The search also finds those whose name only holds the login.
    let found: Vec<Member> =
        api.list(&format!("{}/members/all?query={}", routes::project(repo), encode(login))).await?;
    Ok(found.iter().any(|member| member.username.eq_ignore_ascii_case(login) && member.access_level >= DEVELOPER))
}
