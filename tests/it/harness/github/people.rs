//! Who acts on the pull request, and with which rights.

pub const AUTHOR: &str = "devi";
/// Has write access.
pub const MAINTAINER: &str = "marta";
/// Has read access.
pub const READER: &str = "remy";
/// Has no access of their own.
pub const STRANGER: &str = "sven";
pub const ACTIONS: &str = "github-actions[bot]";

/// `GITHUB_TOKEN` with `pull-requests: write` and `security-events: write`.
pub const WRITE: Token = Token { secret: "ghs_test_write_83c1d0", login: ACTIONS, posts: true, resolves: false };
/// The same with `contents: write`, which resolving a thread needs.
pub const CONTENTS_WRITE: Token = Token { secret: "ghs_test_contents_27be44", resolves: true, ..WRITE };
/// What a fork's run gets.
pub const READ_ONLY: Token = Token { secret: "ghs_test_read_f09a51", posts: false, ..WRITE };
/// The token of a person who runs the product in a terminal.
pub const PERSONAL: Token = Token { secret: "ghp_test_personal_6d72e9", login: "pia", posts: true, resolves: true };
/// The token of a person who may review, and not push.
pub const OUTSIDER: Token = Token { secret: "ghp_test_outsider_41a7c3", login: "olga", posts: true, resolves: false };
/// What GitLab gives every job.
pub const JOB: Token = Token { secret: "glcbt-test-job-5e07b2", login: AUTHOR, posts: false, resolves: false };
pub(super) const ANONYMOUS: Token = Token { secret: "", login: "", posts: false, resolves: false };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub secret: &'static str,
    pub login: &'static str,
    pub posts: bool,
    pub resolves: bool,
}

impl Token {
    pub(super) fn find(secret: &str) -> Option<Self> {
        [WRITE, CONTENTS_WRITE, READ_ONLY, PERSONAL, OUTSIDER, JOB, ANONYMOUS]
            .into_iter()
            .find(|token| token.secret == secret)
    }
}

/// Whether one of the product's tokens acts as this login.
pub fn is_ours(login: &str) -> bool {
    [ACTIONS, PERSONAL.login, OUTSIDER.login].contains(&login)
}

pub(super) fn permission(login: &str) -> &'static str {
    match login {
        AUTHOR | MAINTAINER => "write",
        READER => "read",
        _ if login == PERSONAL.login => "admin",
        _ => "none",
    }
}

pub(super) fn writers() -> impl Iterator<Item = &'static str> {
    [AUTHOR, MAINTAINER, PERSONAL.login].into_iter()
}

/// A number that only this login has.
pub(super) fn id(login: &str) -> i64 {
    login.bytes().fold(0, |id, byte| (id * 31 + i64::from(byte)) % 1_000_003) + 1
}
