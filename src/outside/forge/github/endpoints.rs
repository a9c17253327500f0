//! Where a GitHub instance answers.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::config::Environment;
use crate::domain::pull::{PullRequest, RepoName};

const PUBLIC_SERVER: &str = "https://github.com";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'/');

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoints {
    pub server: String,
    pub api: String,
    pub graphql: String,
}

impl Endpoints {
    /// The usual layout for a server's web address. Any host that GitHub does not run is an Enterprise Server.
    pub fn for_server(url: &str) -> Self {
        let server = url.trim().trim_end_matches('/');
        let hosted = |host: &&str| host.eq_ignore_ascii_case("github.com") || host.ends_with(".ghe.com");
        let (api, graphql) = match server.strip_prefix("https://").filter(hosted) {
            Some(host) => (format!("https://api.{host}"), format!("https://api.{host}/graphql")),
            None => (format!("{server}/api/v3"), format!("{server}/api/graphql")),
        };
        Self { server: server.into(), api, graphql }
    }

    pub fn from_environment(environment: &Environment) -> Self {
        let mut endpoints = environment.get("GITHUB_SERVER_URL").map(Self::for_server).unwrap_or_default();
        for (variable, url) in [("GITHUB_API_URL", &mut endpoints.api), ("GITHUB_GRAPHQL_URL", &mut endpoints.graphql)]
        {
            if let Some(given) = environment.get(variable) {
                *url = given.trim_end_matches('/').into();
            }
        }
        endpoints
    }

    /// The pull request at a web address, which must be on this server: the token was given for no other.
    pub fn locate(&self, address: &str) -> Result<(RepoName, u64), String> {
        let url = Url::parse(address.trim()).ok();
        let found = match url.iter().flat_map(Url::path_segments).flatten().collect::<Vec<_>>()[..] {
            [owner, repo, "pull", number, ..] => format!("{owner}/{repo}").parse().ok().zip(number.parse().ok()),
            _ => None,
        };
        let Some((found, url)) = found.zip(url) else {
            return Err(format!(
                "`{address}` is not a pull request; give its number, or its address like {PUBLIC_SERVER}/OWNER/NAME/pull/7"
            ));
        };
        let host = url.host_str().map(|host| host.trim_start_matches("www."));
        if Url::parse(&self.server).is_ok_and(|server| server.host_str() != host) {
            let (server, origin) = (&self.server, url.origin().ascii_serialization());
            return Err(format!("that pull request is not on {server}; set GITHUB_SERVER_URL to {origin}"));
        }
        Ok(found)
    }

    pub fn repo_url(&self, repo: &RepoName) -> String {
        format!("{}/{repo}", self.server.trim_end_matches('/'))
    }
}

impl Default for Endpoints {
    fn default() -> Self {
        Self::for_server(PUBLIC_SERVER)
    }
}

pub(super) fn pull_route(pull: &PullRequest) -> String {
    format!("/repos/{}/pulls/{}", pull.repo, pull.number)
}

/// A name as it stands in a path or a query. Slashes stay, as GitHub expects of branch names.
pub(super) fn encode(name: &str) -> String {
    utf8_percent_encode(name, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_server_has_its_layout() {
        assert_eq!(Endpoints::default().graphql, "https://api.github.com/graphql");
        assert_eq!(Endpoints::for_server("https://acme.ghe.com").api, "https://api.acme.ghe.com");
        let enterprise = Endpoints::for_server("https://git.example/");
        assert_eq!(enterprise.api, "https://git.example/api/v3");
        assert_eq!(enterprise.graphql, "https://git.example/api/graphql");
    }

    #[test]
    fn a_branch_name_cannot_end_the_path() {
        assert_eq!(encode("fix/#1+é&%"), "fix/%231%2B%C3%A9%26%25");
    }
}
