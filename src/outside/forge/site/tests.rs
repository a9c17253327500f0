use secrecy::ExposeSecret;

use super::{Clues, Site};
use crate::config::Environment;
use crate::config::ForgeName::{GitHub, GitLab, Gitea};

const TOKENS: &str = "GITEA_TOKEN=tea GITLAB_TOKEN=lab";
const GITEA_JOB: &str = "GITHUB_SERVER_URL=https://git.corp/ GITHUB_API_URL=http://inner:3000/api/v1";

fn environment(variables: &str) -> Environment {
    variables.split_whitespace().filter_map(|pair| pair.split_once('=')).collect()
}

#[test]
fn an_address_names_its_forge_server_repository_and_number() {
    for (address, variables, forge, server, repo) in [
        ("https://codeberg.org/a/b/pulls/7/files#diff", "", Gitea, "https://codeberg.org", "a/b"),
        ("http://corp:3000/git/a/pulls/pulls/7/", "", Gitea, "http://corp:3000/git", "a/pulls"),
        (" https://gitlab.com/a/b/c/-/merge_requests/7/diffs?x=1", "", GitLab, "https://gitlab.com", "a/b/c"),
        ("https://me:pw@Corp.test/a/b/merge_requests/7", "", GitLab, "https://corp.test", "a/b"),
        ("https://corp/lab/a/b/-/merge_requests/7", "GITLAB_URL=https://corp/lab/", GitLab, "https://corp/lab", "a/b"),
        ("https://github.com/a/b/pull/7", "GITEA_URL=https://corp", GitHub, "https://github.com", "a/b"),
    ] {
        let clues = Clues { pull: Some(address), named: Some(Gitea), ..Clues::default() };
        let site = Site::find(&clues, &environment(variables));
        let expected = (forge, server.into(), Some((repo.parse().unwrap(), 7)));
        assert_eq!(
            (site.forge, site.server().unwrap().url(), site.server().unwrap().locate(address)),
            expected,
            "{address}"
        );
    }
}

#[test]
fn a_remote_is_known_by_a_variable_its_name_its_files_or_the_only_token() {
    let cases = [
        ("git@github.com:a/b.git", TOKENS, ".gitlab-ci.yml", Some((GitHub, "https://github.com"))),
        ("git@work:a/b.git", "", "", Some((GitHub, "https://github.com"))),
        ("git@gitlab.com:a/b/c.git", "", "", Some((GitLab, "https://gitlab.com"))),
        ("ssh://git@altssh.gitlab.com:443/a/b", "", "", Some((GitLab, "https://gitlab.com"))),
        ("https://codeberg.org/a/b.git", "", "", Some((Gitea, "https://codeberg.org"))),
        (
            "ssh://git@git.corp:2222/a/b.git",
            "GITEA_URL=http://git.corp:3000",
            "",
            Some((Gitea, "http://git.corp:3000")),
        ),
        ("https://git.corp/a/b", "GITLAB_HOST=git.corp", "", Some((GitLab, "https://git.corp"))),
        ("https://git.corp/sub/a/b", "", ".forgejo/workflows/ci.yml", Some((Gitea, "https://git.corp/sub"))),
        ("https://git.corp/a/b", "GITLAB_TOKEN=lab", "", Some((GitLab, "https://git.corp"))),
        ("https://git.corp/a/b", "GITHUB_SERVER_URL=https://git.corp", ".gitea/x", Some((GitHub, "https://git.corp"))),
        ("https://git.corp/a/b", TOKENS, "", None),
    ];
    for (remote, variables, path, expected) in cases {
        let clues = Clues { remote: Some(remote), paths: &[path.into()], ..Clues::default() };
        let site = Site::find(&clues, &environment(variables));
        let found = site.unknown_host.is_none().then(|| (site.forge, site.server().unwrap().url()));
        assert_eq!(found, expected.map(|(forge, server)| (forge, server.into())), "{remote} with {variables}");
    }
}

#[test]
fn a_token_goes_only_to_the_server_that_it_is_for() {
    for (address, variables, expected) in [
        ("https://gitlab.com/a/b/-/merge_requests/7", "", Some("lab")),
        ("http://gitlab.com/a/b/-/merge_requests/7", "", None),
        ("https://gitlab.com.evil.test/a/b/-/merge_requests/7", "", None),
        ("https://gitlab.com/a/b/-/merge_requests/7", "GITLAB_URL=https://git.corp", None),
        ("https://git.corp/a/b/-/merge_requests/7", "GITLAB_HOST=git.corp", Some("lab")),
        ("https://git.corp/a/b/-/merge_requests/7", "GITEA_URL=https://git.corp", None),
        ("https://gitlab.com/a/b/-/merge_requests/7", "CI_SERVER_URL=https://gitlab.com GITLAB_HOST=git.corp", None),
        ("https://git.corp/a/b/-/merge_requests/7", "CI_SERVER_URL=https://git.corp", Some("lab")),
        ("https://git.corp/a/b/pulls/7", "", None),
        ("https://git.corp/a/b/pulls/7", "GITEA_URL=https://git.corp/", Some("tea")),
        ("https://git.corp:8443/a/b/pulls/7", "GITEA_URL=https://git.corp", None),
        ("https://sub.git.corp/a/b/pulls/7", "GITEA_URL=https://git.corp", None),
        ("http://127.0.0.1:3000/a/b/pulls/7", "", Some("tea")),
        ("http://127.0.0.1:3000/a/b/pulls/7", "GITEA_URL=https://git.corp", None),
        ("https://git.corp/a/b/pulls/7", GITEA_JOB, Some("hub")),
        ("https://other.corp/a/b/pulls/7", GITEA_JOB, None),
    ] {
        let environment = environment(&format!("{TOKENS} {variables}"));
        let site = Site::find(&Clues { pull: Some(address), ..Clues::default() }, &environment);
        let token = site.server().unwrap().token(&environment, Some("hub".into()));
        assert_eq!(token.as_ref().map(|token| token.expose_secret()), expected, "{address} with {variables}");
    }
}

#[test]
fn a_runner_names_its_own_forge_and_api() {
    let site = Site::find(&Clues::default(), &environment(GITEA_JOB));
    assert_eq!(
        (site.forge, site.server().unwrap().url(), site.server().unwrap().api("")),
        (Gitea, "https://git.corp".into(), "http://inner:3000/api/v1".into())
    );
    let nowhere = Site::find(&Clues { named: Some(Gitea), ..Clues::default() }, &environment("")).server().unwrap_err();
    assert!(nowhere.to_string().contains("GITEA_URL"));
}
