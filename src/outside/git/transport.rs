//! Git's smart HTTP transport on reqwest, so that fetches share the proxy and certificates of our other clients.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use git2::transport::{Service, SmartSubtransport, SmartSubtransportStream, Transport};
use reqwest::StatusCode;
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use secrecy::ExposeSecret;
use url::Url;

use crate::domain::text;
use crate::outside::net::Remote;

/// The longest silence between two pieces of an answer.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_MESSAGE_CHARS: usize = 200;
const ADVERTISEMENT: &str = "/info/refs?service=git-upload-pack";

thread_local! {
    /// libgit2 builds transports through one global factory, on the thread that fetches.
    static CURRENT: RefCell<Option<Session>> = const { RefCell::new(None) };
}

/// The requests of one fetch. libgit2 never sees the token.
#[derive(Clone)]
pub struct Session {
    client: Client,
    remote: Remote,
    deadline: Instant,
    learned: Arc<Mutex<Learned>>,
}

/// What the answers so far have shown.
struct Learned {
    /// The repository's URL, which a redirect changes if the repository was renamed.
    base: String,
    refusal: Option<StatusCode>,
}

/// One request, which libgit2 writes, and its answer, which libgit2 then reads.
struct Exchange {
    session: Session,
    service: Service,
    body: Vec<u8>,
    response: Option<Response>,
}

/// The factory that is registered with libgit2.
pub fn connect(remote: &git2::Remote<'_>) -> Result<Transport, git2::Error> {
    let session = CURRENT.with_borrow(Clone::clone).ok_or_else(|| git2::Error::from_str("no fetch is under way"))?;
    Transport::smart(remote, true, session)
}

impl Session {
    pub fn new(url: Url, remote: &Remote, deadline: Instant) -> Result<Self, String> {
        let client = remote.network.blocking_client(STALL_TIMEOUT).map_err(|error| format!("{error:#}"))?;
        let learned = Learned { base: url.as_str().trim_end_matches('/').to_owned(), refusal: None };
        Ok(Self { client, remote: remote.clone(), deadline, learned: Arc::new(Mutex::new(learned)) })
    }

    /// Carries the HTTP requests that libgit2 makes during `fetch`.
    pub fn run<T>(&self, fetch: impl FnOnce() -> T) -> T {
        CURRENT.set(Some(self.clone()));
        let result = fetch();
        CURRENT.set(None);
        result
    }

    /// The status with which the server last turned a request down.
    pub fn take_refusal(&self) -> Option<StatusCode> {
        self.learned().refusal.take()
    }

    fn list_refs(&self) -> io::Result<Response> {
        let url = format!("{}{ADVERTISEMENT}", self.learned().base);
        let response = self.send(self.client.get(url))?;
        // The client follows redirects within one origin only.
        if let Some(base) = response.url().as_str().strip_suffix(ADVERTISEMENT) {
            self.learned().base = base.to_owned();
        }
        Ok(response)
    }

    fn upload_pack(&self, body: Vec<u8>) -> io::Result<Response> {
        let request = self.client.post(format!("{}/git-upload-pack", self.learned().base));
        let request = request.header(CONTENT_TYPE, "application/x-git-upload-pack-request");
        self.send(request.header(ACCEPT, "application/x-git-upload-pack-result").body(body))
    }

    fn send(&self, mut request: RequestBuilder) -> io::Result<Response> {
        if let Some(token) = &self.remote.token {
            request = request.basic_auth(self.remote.user, Some(token.expose_secret()));
        }
        let explain =
            |error: reqwest::Error| io::Error::other(format!("{:#}", anyhow::Error::new(error.without_url())));
        let response = request.send().map_err(explain)?;
        let status = response.status();
        if !status.is_success() {
            self.learned().refusal = Some(status);
            return Err(io::Error::other(format!("the server answered {status}")));
        }
        Ok(response)
    }

    fn learned(&self) -> MutexGuard<'_, Learned> {
        self.learned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SmartSubtransport for Session {
    fn action(&self, _url: &str, service: Service) -> Result<Box<dyn SmartSubtransportStream>, git2::Error> {
        Ok(Box::new(Exchange { session: self.clone(), service, body: Vec::new(), response: None }))
    }

    fn close(&self) -> Result<(), git2::Error> {
        Ok(())
    }
}

impl Read for Exchange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.session.deadline {
            return Err(io::Error::other("the transfer took too long"));
        }
        if let Some(response) = &mut self.response {
            return response.read(buffer);
        }
        let response = match self.service {
            Service::UploadPackLs => self.session.list_refs()?,
            Service::UploadPack => self.session.upload_pack(std::mem::take(&mut self.body))?,
            Service::ReceivePackLs | Service::ReceivePack => return Err(io::ErrorKind::Unsupported.into()),
        };
        let length = self.response.insert(response).read(buffer)?;
        match &buffer[..length] {
            // In a shallow fetch, libgit2 would drop the server's message and say "unexpected packet type".
            [_, _, _, _, b'E', b'R', b'R', b' ', message @ ..] => {
                let message = text::one_line(&text::decode(message).replace(char::is_control, " "));
                Err(io::Error::other(text::shorten(&message, MAX_MESSAGE_CHARS).into_owned()))
            }
            _ => Ok(length),
        }
    }
}

impl Write for Exchange {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.body.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
