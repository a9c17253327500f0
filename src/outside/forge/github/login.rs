//! The login that GitHub's own command line holds.

use std::process::Stdio;
use std::time::Duration;

use secrecy::SecretString;
use url::{Position, Url};

use super::endpoints::Endpoints;
use crate::domain::text;

/// `gh` may wait for a keyring that nobody unlocks.
const PATIENCE: Duration = Duration::from_secs(5);

/// None if `gh` is absent, logged out or silent.
pub async fn from_gh(endpoints: &Endpoints) -> Option<SecretString> {
    let mut gh = tokio::process::Command::new("gh");
    gh.args(["auth", "token", "--hostname", &host(endpoints)?]).stdin(Stdio::null()).kill_on_drop(true);
    let printed = text::decode(&tokio::time::timeout(PATIENCE, gh.output()).await.ok()?.ok()?.stdout);
    let token = printed.trim();
    (!token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic())).then(|| token.into())
}

/// The server's name, unless its token would then be sent to an API somewhere else.
fn host(endpoints: &Endpoints) -> Option<String> {
    let host = |url: &str| Some(Url::parse(url).ok()?[Position::BeforeHost..Position::AfterPort].to_owned());
    let server = host(&endpoints.server)?;
    let belongs = |url: &str| host(url).is_some_and(|api| api == server || api == format!("api.{server}"));
    (belongs(&endpoints.api) && belongs(&endpoints.graphql)).then_some(server)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_is_used_only_for_its_own_server() {
        assert_eq!(host(&Endpoints::default()).as_deref(), Some("github.com"));
        assert_eq!(host(&Endpoints::for_server("https://git.example:8443")).as_deref(), Some("git.example:8443"));
        assert_eq!(host(&Endpoints { api: "https://other.example".into(), ..Endpoints::default() }), None);
    }
}
