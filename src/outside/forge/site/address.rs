//! What the address of a pull request or a remote tells by itself.

use url::Url;

use crate::config::ForgeName;

/// A web or SSH address, without any credentials in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    pub host: String,
    /// Such as `https://host:3000`. None for SSH, whose port is not the web server's.
    pub origin: Option<String>,
    pub path: Vec<String>,
}

/// A pull request's address, taken apart.
pub struct PullAddress {
    pub forge: ForgeName,
    pub repo: Address,
    pub number: u64,
}

impl Address {
    /// None for a path on this machine.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let url = match text.split_once(':')? {
            (_, rest) if rest.starts_with("//") => Url::parse(text).ok()?,
            (host, path) => Url::parse(&format!("ssh://{host}/{path}")).ok()?,
        };
        let path = url.path().trim_end_matches('/').trim_end_matches(".git").split('/');
        Some(Self {
            host: url.host_str()?.to_lowercase(),
            origin: matches!(url.scheme(), "http" | "https").then(|| url.origin().ascii_serialization()),
            path: path.filter(|part| !part.is_empty()).map(Into::into).collect(),
        })
    }

    /// A server as a variable names it, where `https://` may be left out.
    pub fn of_server(text: &str) -> Option<Self> {
        let whole = if text.contains("://") { text.into() } else { format!("https://{text}") };
        Self::parse(&whole).filter(|server| server.origin.is_some())
    }

    /// The same host, with only the first folders of the path.
    pub fn cut_to(&self, folders: usize) -> Self {
        Self { path: self.path.iter().take(folders).cloned().collect(), ..self.clone() }
    }

    /// The web address, with no slash at its end.
    pub fn url(&self) -> String {
        let origin = self.origin.clone().unwrap_or_else(|| format!("https://{}", self.host));
        self.path.iter().fold(origin, |url, part| format!("{url}/{part}"))
    }

    /// What follows the server's own address, if this is on it. SSH may have a host of its own below the server's.
    pub fn path_on(&self, server: &Self) -> Option<&[String]> {
        match &self.origin {
            Some(_) if self.origin == server.origin => self.path.strip_prefix(&server.path[..]),
            None if self.host == server.host || self.host.ends_with(&format!(".{}", server.host)) => Some(&self.path),
            _ => None,
        }
    }

    pub fn is_on_this_machine(&self) -> bool {
        let ip = self.host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
        self.host == "localhost" || ip.is_ok_and(|ip| ip.is_loopback())
    }

    /// The forge that the host is named after.
    pub fn forge_in_name(&self) -> Option<ForgeName> {
        let names = [
            ("github", ForgeName::GitHub),
            (".ghe.com", ForgeName::GitHub),
            ("gitlab", ForgeName::GitLab),
            ("gitea", ForgeName::Gitea),
            ("forgejo", ForgeName::Gitea),
            ("codeberg", ForgeName::Gitea),
        ];
        names.into_iter().find(|(name, _)| self.host.contains(name)).map(|(_, forge)| forge)
    }
}

impl PullAddress {
    /// Each forge has its own word before the number. A tab of the page, such as `/files`, may follow.
    pub fn parse(text: &str) -> Option<Self> {
        let address = Address::parse(text).filter(|address| address.origin.is_some())?;
        let found = |at: usize| {
            let (forge, folders) = match address.path[at].as_str() {
                "pull" => (ForgeName::GitHub, at),
                "pulls" if address.forge_in_name() != Some(ForgeName::GitHub) => (ForgeName::Gitea, at),
                "merge_requests" => (ForgeName::GitLab, if address.path[at - 1] == "-" { at - 1 } else { at }),
                _ => return None,
            };
            Some(Self { forge, repo: address.cut_to(folders), number: address.path.get(at + 1)?.parse().ok()? })
        };
        (2..address.path.len()).rev().find_map(found)
    }
}
