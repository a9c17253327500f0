//! The login that GitHub's own command line holds.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use secrecy::SecretString;
use url::{Position, Url};

use super::Endpoints;
use crate::outside::ui::log;

/// `gh` may wait for a keyring that nobody unlocks.
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_TOKEN_BYTES: u64 = 4096;

/// None if `gh` is absent, logged out or silent.
pub fn from_gh(endpoints: &Endpoints) -> Option<SecretString> {
    let mut gh = Command::new("gh");
    gh.args(["auth", "token", "--hostname", &host(endpoints)?]);
    let mut gh = gh.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (output, (tell, told)) = (gh.stdout.take()?, mpsc::channel());
    std::thread::spawn(move || tell.send(std::io::read_to_string(output.take(MAX_TOKEN_BYTES))));
    let printed = told.recv_timeout(PATIENCE);
    let _ = (gh.kill(), gh.wait());
    let printed = printed.ok()?.ok()?;
    let word = Some(printed.trim()).filter(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic()));
    let token = SecretString::from(word?);
    log::hide([token.clone()]);
    tracing::info!("using the login that gh holds");
    Some(token)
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
