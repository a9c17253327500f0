//! Proxies, gateways and private certificate authorities.

use crate::harness::relay;
use crate::harness::sample::CONFIG;
use crate::harness::*;

#[test]
fn the_proxy_carries_the_model_github_and_git_alike() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    world.action().env("NO_PROXY", "").run().complete();
    world.assert_posted(&[&bypass()]);
    let forwarded = world.proxy.forwarded();
    assert!(forwarded.iter().any(|url| url.ends_with("/git-upload-pack")));
    assert_eq!(forwarded.len(), world.model.asked("").len() + world.github.state().calls.len());
}

#[test]
fn gateway_headers_reach_only_the_model_and_stay_out_of_the_log() {
    let world = World::new();
    let headers = "X-Gateway-Key: gate-7c19e4b2\r\nX-Teams: stock, billing\n";
    let run = world.action().input("model-headers", headers).env("RUNNER_DEBUG", "1").run().complete();
    for prompt in world.model.asked("") {
        assert_eq!([prompt.header("x-gateway-key"), prompt.header("x-teams")], ["gate-7c19e4b2", "stock, billing"]);
    }
    assert!(world.github.state().calls.iter().all(|call| !call.headers.contains_key("x-gateway-key")));
    assert!(run.log().lines().all(|line| line.starts_with("::add-mask::") || !line.contains("gate-7c19e4b2")));
}

#[test]
fn the_repository_cannot_set_gateway_headers() {
    let world = World::with(&[file(CONFIG, "model-headers = \"X-Route: elsewhere\"\n")], &[]);
    let run = world.action().run();
    assert!(run.log().contains("model-headers"), "{run}");
    assert!(world.model.asked("").iter().all(|prompt| prompt.header("x-route").is_empty()));
}

#[test]
fn a_ca_file_without_certificates_is_refused_before_any_request() {
    let world = World::new();
    let path = world.folder("certificates").join("company.pem");
    std::fs::write(&path, "Ask the help desk.\n").unwrap();
    let run = world.action().input("ca-file", path.to_str().unwrap()).run().exits(64);
    assert!(run.log().contains("company.pem") && world.github.state().calls.is_empty(), "{run}");
}

#[test]
fn a_private_authority_is_trusted_by_every_client_once_ca_file_names_it() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let (github, model) = (relay::with_tls(&world.github.url()), relay::with_tls(&world.model.url()));
    let action = || {
        let action = world.action().checkout(Checkout::Absent).input("base-url", &model);
        // The system's certificates are then one that signed nothing.
        let action = action.env("SSL_CERT_FILE", relay::OTHER_AUTHORITY).env("GITHUB_SERVER_URL", &github);
        action
            .env("GITHUB_API_URL", &format!("{github}/api/v3"))
            .env("GITHUB_GRAPHQL_URL", &format!("{github}/api/graphql"))
    };
    let refused = action().run().expect(1, "failed");
    assert!(refused.log().contains("certificate") && world.github.state().calls.is_empty(), "{refused}");
    action().input("ca-file", relay::AUTHORITY).run().complete();
    world.assert_posted(&[&bypass()]);
    assert!(world.github.state().calls.iter().any(Call::fetches));
}
