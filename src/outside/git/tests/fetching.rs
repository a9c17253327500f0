use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wiremock::matchers::{any, basic_auth, method, path};
use wiremock::{Mock, MockServer, Request, Respond, ResponseTemplate};

use super::{Repo, git_command};
use crate::domain::change::Content;
use crate::domain::diff::Side;
use crate::outside::git::Store;
use crate::outside::net::Network;
use crate::outside::net::Remote;

const USER: &str = "test-user";
const TOKEN: &str = "test-token-value";
const BULK_BYTES: usize = 100_000;

/// A pull request whose base has moved on, served by `git http-backend`.
struct Origin {
    repo: Repo,
    server: MockServer,
    sent: Arc<AtomicUsize>,
    fork: String,
    head: String,
}

struct Backend {
    root: PathBuf,
    sent: Arc<AtomicUsize>,
}

impl Respond for Backend {
    fn respond(&self, request: &Request) -> ResponseTemplate {
        let mut command = git_command(&self.root);
        command.arg("http-backend").env("GIT_PROJECT_ROOT", &self.root).envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("PATH_INFO", request.url.path()),
            ("REQUEST_METHOD", request.method.as_str()),
            ("QUERY_STRING", request.url.query().unwrap_or_default()),
            ("CONTENT_TYPE", request.headers.get("content-type").map_or("", |value| value.to_str().unwrap())),
        ]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&request.body).unwrap();
        let output = child.wait_with_output().unwrap().stdout;
        let body = &output[memchr::memmem::find(&output, b"\r\n\r\n").unwrap() + 4..];
        self.sent.fetch_add(body.len(), Ordering::Relaxed);
        ResponseTemplate::new(200).set_body_bytes(body)
    }
}

impl Origin {
    async fn start() -> Self {
        let repo = Repo::new();
        repo.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
        repo.git(&["config", "uploadpack.allowFilter", "true"]);
        let mut random = fastrand::Rng::with_seed(0);
        repo.write("data/bulk", (0..BULK_BYTES).map(|_| random.u8(..)).collect::<Vec<_>>());
        repo.write("src/lib.rs", "one\n");
        let fork = repo.commit("Start");
        repo.git(&["checkout", "-q", "-b", "topic"]);
        repo.write("src/lib.rs", "one\ntwo\n");
        let head = repo.commit("Add two");
        repo.git(&["checkout", "-q", "main"]);
        for _ in 0..25 {
            repo.git(&["commit", "-q", "--allow-empty", "-m", "Move on"]);
        }
        repo.git(&["checkout", "-q", "-b", "merge"]);
        repo.git(&["merge", "-q", "-m", "Merge", "topic"]);

        let (server, sent) = (MockServer::start().await, Arc::default());
        let backend = Backend { root: repo.temp.path().to_owned(), sent: Arc::clone(&sent) };
        Mock::given(basic_auth(USER, TOKEN)).respond_with(backend).mount(&server).await;
        Self { repo, server, sent, fork, head }
    }

    fn remote(&self) -> Remote {
        let url = format!("{}/repo", self.server.uri());
        Remote { url, user: USER, token: Some(TOKEN.into()), right: "`contents: read`", network: Network::default() }
    }

    fn clone_with(&self, branch: &str, options: &[&str]) -> Repo {
        let clone = Repo::new();
        clone.git(&["remote", "add", "origin", &format!("file://{}", self.repo.root.display())]);
        clone.git(&[&["fetch", "-q", "origin", branch], options].concat());
        clone.git(&["sparse-checkout", "set", "docs"]);
        clone.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
        clone
    }

    fn empty_store(&self) -> Store {
        self.repo.new_store(None)
    }

    /// Fetches the change, checks it, and says how many bytes that took.
    fn fetch_into(&self, store: &Store) -> usize {
        store.fetch(&self.remote(), &[&self.fork, &self.head]).unwrap();
        let change = store.change(&self.fork, &self.head).unwrap();
        assert_eq!(change.file("src/lib.rs").unwrap().ranges(Side::Right), [(2, 2)]);
        assert_eq!(store.tree(&self.head).unwrap().read("data/bulk").unwrap().len(), BULK_BYTES);
        self.sent.swap(0, Ordering::Relaxed)
    }
}

#[tokio::test]
async fn only_what_the_checkout_lacks_is_fetched() {
    let origin = Origin::start().await;
    let cases: [(_, &[&str], _); 4] = [
        ("merge", &["--depth=1"], true),
        ("main", &[], true),
        ("merge", &["--filter=blob:none"], false),
        ("merge", &["--depth=1", "--filter=blob:none"], false),
    ];
    for (branch, options, lends_files) in cases {
        let clone = origin.clone_with(branch, options);
        let before = clone.fingerprint();
        let store = clone.store();
        assert_eq!(origin.fetch_into(&store) < BULK_BYTES / 10, lends_files, "{options:?}");
        assert_eq!(origin.fetch_into(&store), 0);
        assert!(!clone.checkout().has_uncommitted_work());
        assert!(clone.fingerprint() == before, "{options:?}");
    }
    assert!(origin.fetch_into(&origin.empty_store()) > BULK_BYTES);

    let unpushed = origin.clone_with("main", &[]);
    unpushed.commit("Not on the server");
    assert!(origin.fetch_into(&unpushed.store()) < BULK_BYTES / 10);
}

#[tokio::test]
async fn a_partial_clone_works_offline_with_what_it_has() {
    let origin = Origin::start().await;
    let clone = origin.clone_with("topic", &["--filter=blob:none"]);
    let store = clone.store();
    let staged = store.staged_tree(&clone.checkout(), &[]).unwrap();
    assert_eq!(store.change(&origin.fork, &staged).unwrap().files[0].content, Content::Unreadable);
}

#[tokio::test]
async fn cut_history_is_deepened_or_said_to_be_cut() {
    let origin = Origin::start().await;
    let store = origin.empty_store();
    store.fetch(&origin.remote(), &[&origin.head]).unwrap();
    let offline = store.history(&origin.head, None);
    assert!(offline.blame("src/lib.rs", 1, 1).unwrap().contains("History is cut"));
    assert!(offline.log("src/lib.rs", 5).unwrap().contains("History is cut"));

    let blame = store.history(&origin.head, Some(origin.remote())).blame("src/lib.rs", 1, 1).unwrap();
    assert_eq!(blame, format!("{:.10} 2024-05-06 Ada: Start\n     1  one", origin.fork));
    store.fetch(&origin.remote(), &[&origin.repo.git(&["rev-parse", "main"])]).unwrap();
}

#[tokio::test]
async fn the_merge_base_is_gits_however_little_is_here() {
    let origin = Origin::start().await;
    let (repo, remote) = (&origin.repo, origin.remote());
    // `main` reaches the fork in few steps, and the topic's first commit only through a long side branch.
    repo.git(&["checkout", "-q", "-b", "side", "topic"]);
    for _ in 0..70 {
        repo.git(&["commit", "-q", "--allow-empty", "-m", "Aside"]);
    }
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "-m", "Merge the side", "side"]);
    repo.git(&["checkout", "-q", "topic"]);
    let head = repo.commit("Go on");
    let lenders = [origin.clone_with("merge", &["--depth=1"]), origin.clone_with("main", &["--filter=blob:none"])];
    for store in lenders.iter().map(Repo::store).chain([origin.empty_store()]) {
        let tip = store.branch_tip(&remote, "main").unwrap().unwrap();
        assert_eq!(tip, repo.git(&["rev-parse", "main"]));
        assert_eq!(store.merge_base(&remote, &tip, &head).unwrap(), repo.git(&["merge-base", "main", "topic"]));
        assert_eq!(store.branch_tip(&remote, "gone").unwrap(), None);
    }
}

#[tokio::test]
async fn unrelated_histories_and_long_ids_are_explained() {
    let origin = Origin::start().await;
    origin.repo.git(&["checkout", "-q", "--orphan", "apart"]);
    let (apart, store) = (origin.repo.commit("Start again"), origin.empty_store());
    let error = store.merge_base(&origin.remote(), &apart, &origin.head).unwrap_err().to_string();
    assert!(error.contains("share no history"), "{error}");
    let error = store.fetch(&origin.remote(), &[&"1".repeat(64)]).unwrap_err().to_string();
    assert!(error.contains("SHA-256"), "{error}");
}

#[tokio::test]
async fn passing_faults_are_retried() {
    let origin = Origin::start().await;
    for (verb, fault) in
        [("GET", ResponseTemplate::new(503)), ("POST", ResponseTemplate::new(200).set_body_string("00"))]
    {
        let once = Mock::given(method(verb)).respond_with(fault).up_to_n_times(1).expect(1);
        once.with_priority(1).mount(&origin.server).await;
    }
    origin.fetch_into(&origin.empty_store());
    origin.server.verify().await;
    let requests = origin.server.received_requests().await.unwrap();
    let verbs: Vec<_> = requests.iter().map(|request| request.method.as_str()).collect();
    assert_eq!(verbs[..4], ["GET", "GET", "POST", "GET"], "each fault starts the fetch again");
}

#[tokio::test]
async fn refusals_are_explained_without_the_token() {
    let origin = Origin::start().await;
    let store = origin.empty_store();
    let url = origin.remote().url.replace("//", "//user:wrong-secret@");
    let wrong = Remote { url, token: Some("wrong-secret".into()), ..origin.remote() };
    let error = store.fetch(&wrong, &[&origin.head]).unwrap_err().to_string();
    assert!(error.contains("404") && error.contains("contents: read") && !error.contains("wrong-secret"), "{error}");
    assert_eq!(origin.server.received_requests().await.unwrap().len(), 1);

    let error = store.fetch(&origin.remote(), &[&"1".repeat(40)]).unwrap_err().to_string();
    assert!(error.contains("force-push"), "{error}");
}

#[tokio::test]
async fn redirects_are_followed_on_the_same_host_only() {
    let (origin, other) = (Origin::start().await, MockServer::start().await);
    Mock::given(any()).respond_with(ResponseTemplate::new(500)).expect(0).mount(&other).await;
    for (name, target, is_followed) in [("renamed", origin.server.uri(), true), ("elsewhere", other.uri(), false)] {
        let location = format!("{target}/repo/info/refs?service=git-upload-pack");
        let redirect = ResponseTemplate::new(301).insert_header("location", location);
        let mock = Mock::given(path(format!("/{name}/info/refs"))).respond_with(redirect);
        mock.with_priority(1).mount(&origin.server).await;
        let remote = Remote { url: format!("{}/{name}", origin.server.uri()), ..origin.remote() };
        assert_eq!(origin.empty_store().fetch(&remote, &[&origin.head]).is_ok(), is_followed);
    }
}
