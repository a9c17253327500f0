//! Loopback HTTP servers for synchronous tests.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

type Handler = Arc<dyn Fn(&Request) -> ResponseTemplate + Send + Sync>;

/// Answers every request with one function, on a thread of its own.
pub struct Server {
    mock: MockServer,
    handler: Handler,
}

/// Hands requests for the given servers to them and refuses all others, so no test can reach another host.
pub struct Proxy {
    server: Server,
    forwarded: Arc<Mutex<Vec<String>>>,
    refused: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(handler: impl Fn(&Request) -> ResponseTemplate + Send + Sync + 'static) -> Self {
        let handler: Handler = Arc::new(handler);
        let responder = handler.clone();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mock = runtime.block_on(async {
            let mock = MockServer::builder().disable_request_recording().start().await;
            Mock::given(any()).respond_with(move |request: &Request| responder(request)).mount(&mock).await;
            mock
        });
        Self { mock, handler }
    }

    pub fn url(&self) -> String {
        self.mock.uri()
    }
}

impl Proxy {
    pub fn start(servers: &[&Server]) -> Self {
        let routes: Vec<_> = servers.iter().map(|server| (server.url() + "/", server.handler.clone())).collect();
        let (forwarded, refused) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(Vec::new())));
        let logs = (forwarded.clone(), refused.clone());
        let server = Server::start(move |request| {
            let url = request.url.to_string();
            let Some((_, handler)) = routes.iter().find(|(prefix, _)| url.starts_with(prefix)) else {
                lock(&logs.1).push(url);
                return ResponseTemplate::new(403);
            };
            lock(&logs.0).push(url);
            handler(request)
        });
        Self { server, forwarded, refused }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn forwarded(&self) -> Vec<String> {
        lock(&self.forwarded).clone()
    }

    pub fn refused(&self) -> Vec<String> {
        lock(&self.refused).clone()
    }
}

/// Ignores poisoning, so that one failed assertion is not buried under others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn header<'a>(headers: &'a http::HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
