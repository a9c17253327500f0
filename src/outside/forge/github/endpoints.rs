//! Where a GitHub instance answers.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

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
