//! Fetches over HTTP, answered by `git http-backend`.

use wiremock::{Request, ResponseTemplate};

use crate::harness::git::{Origin, command, output};
use crate::harness::server::header;

/// `service` is the part of the path after the repository, such as `/info/refs`.
pub fn respond(origin: &Origin, service: &str, request: &Request) -> ResponseTemplate {
    let mut backend = command(&origin.path);
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", &origin.path).env("GIT_HTTP_EXPORT_ALL", "1");
    backend.env("PATH_INFO", service).env("QUERY_STRING", request.url.query().unwrap_or_default());
    backend.env("REQUEST_METHOD", request.method.as_str()).env("CONTENT_LENGTH", request.body.len().to_string());
    let passed = [
        ("CONTENT_TYPE", "content-type"),
        ("HTTP_CONTENT_ENCODING", "content-encoding"),
        ("GIT_PROTOCOL", "git-protocol"),
    ];
    backend.envs(passed.map(|(variable, name)| (variable, header(&request.headers, name))));

    let answer = output(&mut backend, &request.body).stdout;
    let Some(end) = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n") else { return ResponseTemplate::new(500) };
    let head = String::from_utf8_lossy(&answer[..end]);
    let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
    let status = field("Status: ").map_or(200, |status| status[..3].parse().unwrap());
    ResponseTemplate::new(status).set_body_raw(&answer[end + 4..], field("Content-Type: ").unwrap_or("text/plain"))
}
