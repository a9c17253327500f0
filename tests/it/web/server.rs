//! What the page's server lets in, sends and takes, and when it ends. No browser is needed.

use super::served::{Served, client, eventually};
use crate::dialogs::{CANCELLED, finding, on_pull, path_with};
use crate::harness::*;

fn posting(world: &World) -> Served {
    Served::start(world, on_pull(world, "pr", &["--post-comments"]))
}

/// The origin and the secret.
fn parts(served: &Served) -> (&str, &str) {
    served.address.trim_end_matches('/').rsplit_once('/').unwrap()
}

#[test]
fn every_request_needs_the_secret_which_is_new_each_time() {
    let world = finding(&[&rounding()]);
    let (served, other) = (posting(&world), posting(&world));
    let ((origin, secret), (_, other_secret)) = (parts(&served), parts(&other));
    assert!(origin.starts_with("http://127.0.0.1:") && secret.len() == 32 && secret != other_secret);
    served.follow().until("/question");
    let cancel = json!({"number": 1, "answer": "cancel"});
    for start in ["", "/", &format!("/{other_secret}"), &format!("/{}", &secret[..31]), &format!("/{secret}0")] {
        for path in ["", "main.js", "events", "colours/0", "answer", "close"] {
            let address = format!("{origin}{start}/{path}");
            for request in [client().get(&address), client().post(&address).json(&cancel)] {
                assert_eq!(request.send().unwrap().status(), 403, "{address}");
            }
        }
    }
    assert_eq!(served.post("answer", cancel), 200);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_secret() {
    let world = finding(&[&rounding()]);
    let served = posting(&world);
    served.follow().until("/question");
    let (origin, _) = parts(&served);
    let port = origin.rsplit_once(':').unwrap().1;
    let cancel = || client().post(format!("{}answer", served.address)).json(&json!({"number": 1, "answer": "cancel"}));
    let strangers = [
        ("host", format!("rebound.example:{port}")),
        ("host", "127.0.0.1".into()),
        ("origin", "null".into()),
        ("origin", "http://127.0.0.1".into()),
        ("origin", format!("{origin}.example")),
        ("origin", format!("http://rebound.example:{port}")),
    ];
    for (name, value) in strangers {
        for request in [client().get(&served.address), cancel()] {
            assert_eq!(request.header(name, &value).send().unwrap().status(), 403, "{name}: {value}");
        }
    }
    assert_eq!(cancel().header("origin", origin).send().unwrap().status(), 200);
}

#[test]
fn every_response_carries_a_policy_that_allows_only_our_own_files() {
    let world = finding(&[&rounding()]);
    let served = posting(&world);
    served.follow().until("/change");
    let paths = [("", 200), ("main.js", 200), ("events", 200), ("colours/0", 200), ("colours/9", 404), ("../", 403)];
    for (path, status) in paths.into_iter().chain([("..%2Fpackage.json", 404), ("answer", 404)]) {
        let response = client().get(format!("{}{path}", served.address)).send().unwrap();
        let header = |name| response.headers()[name].to_str().unwrap();
        assert_eq!(response.status(), status, "{path}");
        assert_eq!((header("x-content-type-options"), header("cache-control")), ("nosniff", "no-store"));
        let policy = header("content-security-policy");
        assert!(policy.starts_with("default-src 'none';") && policy.contains("frame-ancestors 'none'"), "{policy}");
        let mut sources = policy.split(';').flat_map(|directive| directive.split_whitespace().skip(1));
        assert!(sources.all(|source| ["'none'", "'self'", "'script'"].contains(&source)), "{policy}");
    }
}

#[test]
fn an_answer_counts_once_and_only_if_it_fits_the_open_question() {
    let world = finding(&[&rounding(), &bypass()]);
    let mut served = posting(&world);
    let answer = |number: u64, answer: Value| served.post("answer", json!({"number": number, "answer": answer}));
    served.follow().until("/question");
    let unfit = [json!({"choices": []}), json!({"choices": [[2, 0]]}), json!({"choices": [[0, 3]]}), json!("yes")];
    for unfit in unfit.into_iter().chain([json!({"confirm": true})]) {
        assert_eq!(answer(1, unfit.clone()), 400, "{unfit}");
    }
    assert_eq!(answer(2, json!({"confirm": true})), 409);
    assert_eq!(answer(1, json!({"choices": [[0, 2], [1, 0]]})), 200);
    assert_eq!(answer(1, json!("cancel")), 409);
    eventually("the preview is up", || (served.follow().until("/question")["question"]["number"] == 2).then_some(()));
    assert!(!world.wrote_to_github());
    assert_eq!(answer(2, json!({"confirm": true})), 200);
    served.exits(0);
    assert_eq!(world.threads().len(), 1);
}

#[test]
fn with_nothing_to_decide_it_stays_until_it_is_closed_and_keeps_its_exit_code() {
    let world = finding(&[&rounding()]);
    let endings: [fn(&Served); 2] =
        [|served| assert_eq!(served.post("close", Value::Null), 200), |served| served.signal("INT")];
    for end in endings {
        let mut served = Served::start(&world, on_pull(&world, "pr", &["--fail-on", "high", "--format", "json"]));
        let mut page = served.follow();
        assert_eq!(page.until("/ending")["ending"], json!({"exitCode": 3, "staysUp": true}));
        assert!(serde_json::from_str::<Value>(&served.printed("stdout")).is_ok(), "the report waits for the reader");
        end(&served);
        assert_eq!(page.forget("ending").until("/ending")["ending"]["staysUp"], false);
        drop(page);
        assert!(!served.exits(3).contains("interrupted"));
    }
}

#[test]
fn the_code_under_a_comment_is_left_out_if_its_file_is_excluded() {
    let world = World::new();
    world.github.comment(MAINTAINER, &rounding(), "Is this right?");
    let shown =
        |flags: &[&str]| Served::start(&world, on_pull(&world, "check", flags)).follow().until("/question").clone();
    assert!(shown(&[])["step"][1]["hunk"].as_str().unwrap().contains("items / 12"));
    assert!(!shown(&["--exclude", "*.rs"]).to_string().contains("items / 12"));
}

#[test]
fn a_notice_outlasts_the_start_of_the_next_step() {
    let world = finding(&[&rounding()]);
    let served = posting(&world);
    let mut page = served.follow();
    for (number, answer) in [(1, json!({"choices": [[0, 1]]})), (2, json!({"text": " "}))] {
        page.until("/question");
        assert_eq!(served.post("answer", json!({"number": number, "answer": answer})), 200);
        page.forget("question");
    }
    assert!(page.until("/question")["step"].to_string().contains("cannot be empty"));
}

#[test]
fn a_signal_cancels_the_open_question() {
    let world = finding(&[&rounding()]);
    let mut served = posting(&world);
    let mut page = served.follow();
    page.until("/question");
    served.signal("TERM");
    assert_eq!(page.until("/ending")["ending"]["exitCode"], CANCELLED);
    drop(page);
    served.exits(CANCELLED);
    assert!(!world.wrote_to_github());
}

#[test]
fn the_browser_gets_the_address_and_no_credential() {
    let world = finding(&[&rounding()]);
    let opened = world.folder("browser").join("opened");
    let path = path_with(&world, "browser", &format!("{{ env; echo \"opened $1\"; }} > {}", opened.display()));
    let served = Served::start(&world, on_pull(&world, "pr", &[]).env("PATH", &path).env("BROWSER", "browser"));
    let has_address = |text: &String| text.contains(&format!("opened {}", served.address));
    let seen = eventually("the browser is opened", || std::fs::read_to_string(&opened).ok().filter(has_address));
    assert!(!seen.contains(PERSONAL.secret) && !seen.contains(model::API_KEY), "{seen}");
}

#[test]
fn an_early_error_waits_for_nobody_and_other_commands_refuse_the_flag() {
    let world = World::new();
    assert!(world.cli(&["local", "--web"]).env("BROWSER", "true").run().exits(64).stderr.contains("URL=http://"));
    let refused = world.cli(&["rules", "list", "--web"]).run().exits(64);
    assert!(refused.stderr.contains("--web goes with") && !refused.stderr.contains("URL="), "{refused}");
    assert!(!on_pull(&world, "pr", &[]).run().exits(0).stderr.contains("URL="));
}
